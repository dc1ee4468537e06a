"""Who gets in. Everything that listens here is on loopback."""

import socket
import subprocess
from types import SimpleNamespace

import pytest
import urllib3
from pydantic import SecretStr

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import MonitorSettings
from monitor.console import password
from monitor.console.guard import check_exposure

PASSWORD = "a long pässword"
TLS = {"console_cert_file": "cert.pem", "console_key_file": "key.pem"}
LOCKED = {"console_password": PASSWORD}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"console_host": "0.0.0.0"} | TLS, "console_password"),
        ({"console_host": "::", "console_password": "short"} | TLS, "12 characters"),
        ({"console_host": "plant.example"} | LOCKED, "needs TLS"),
        ({"console_url": "https://plant.example"}, "console_password"),
        ({"console_url": "http://plant.example"} | LOCKED, "https://"),
        ({"console_cert_file": "cert.pem"}, "both"),
    ],
)
def test_settings_that_would_expose_it_are_refused(options, complaint):
    with pytest.raises(BearingwatchError, match=complaint):
        check_exposure(MonitorSettings(**options))
    check_exposure(MonitorSettings(console_host="0.0.0.0", **TLS, **LOCKED))


def test_a_taken_port_and_a_bad_certificate_are_refused(plant, tmp_path):
    taken = socket.create_server(("127.0.0.1", 0))
    with taken, pytest.raises(BearingwatchError, match="address already in use"):
        plant.serve(console_port=taken.getsockname()[1])
    (junk := tmp_path / "junk.pem").write_text("junk")
    with pytest.raises(BearingwatchError, match="PEM certificate"):
        plant.serve(console_cert_file=junk, console_key_file=junk)


def test_other_names_other_sites_and_bad_posts_are_turned_away(plant):
    plant.send(sound=20, severe=30)
    plant.serve()
    page = plant.get("/", Host=f"localhost:{plant.port}")
    assert page.status == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    for host in ("rebound.example", "127.0.0.1.example", "["):
        assert plant.get("/", Host=host).status == 421
    seen = {"action": "acknowledged"}
    for origin in ("https://other.example", "http://127.0.0.1:1", "null", ""):
        assert plant.post(seen, Origin=origin).status == 403
    for deed in (
        {"action": "explode"},
        {"action": "shelved", "seconds": "nan"},
        {"action": "confirmed", "fault": "=1+1"},
        seen | {"note": "x" * 1001},
        [],
    ):
        assert plant.post(deed).status == 400
    assert plant.post(seen | {"note": "x" * 20_000}).status == 413
    assert plant.fleet.events() == []
    assert plant.post(seen).status == 204
    assert len(plant.fleet.events()) == 1
    assert plant.get("/static/base.html").status == 404
    assert plant.get("/bearing?sensor=gone").status == 404
    assert plant.get("/download?sensor=pump&exhibit=../journal.sqlite").status == 400


def test_behind_a_proxy_its_public_address_may_post(plant):
    plant.send(sound=20, severe=30)
    plant.serve(console_url="https://plant.example/bw", console_password=SecretStr(PASSWORD))
    login = urllib3.make_headers(basic_auth=f"any:{PASSWORD}".encode().decode("latin-1"))
    assert plant.get("/", Host="plant.example", **login).status == 200
    deed = {"action": "acknowledged"}
    assert plant.post(deed, Origin="https://plant.example").status == 401
    assert plant.post(deed, Origin="https://plant.example", **login).status == 204


def test_over_tls_every_address_needs_the_password(plant, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=console"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", cert, "-keyout", key], check=True)
    plant.settle()
    plant.serve(console_cert_file=cert, console_key_file=key, console_password=SecretStr("right"))
    with urllib3.HTTPSConnectionPool("127.0.0.1", plant.port, ca_certs=str(cert)) as pool:
        for path in ("/", "/parts/status?sensor=pump", "/confirmed-cases.zip", "/static/icon.svg"):
            for headers, expected in (
                ({}, 401),
                ({"Authorization": "Basic é"}, 401),
                (urllib3.make_headers(basic_auth="right:wrong"), 401),
                (urllib3.make_headers(basic_auth="anyone:right"), 200),
            ):
                assert pool.request("GET", path, headers=headers).status == expected


def test_guessing_is_cut_short_and_shuts_out_nobody_who_is_in(plant, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(password, "time", clock)
    plant.settle()
    plant.serve(console_password=SecretStr("right"))
    right, wrong = (urllib3.make_headers(basic_auth=f"any:{each}") for each in ("right", "wrong"))
    cookie = plant.get("/", **right).headers["Set-Cookie"].partition(";")[0]
    assert plant.get("/", Cookie=cookie).status == 401
    for _ in range(password.MOST_GUESSES):
        answer = plant.get("/", **wrong)
        assert (answer.status, answer.headers.get("Set-Cookie")) == (401, None)
    assert plant.get("/", **wrong).status == plant.get("/", **right).status == 429
    assert plant.get("/", Cookie=cookie + "é", **right).status == 429
    assert plant.get("/", Cookie=cookie, **right).status == 200
    assert plant.get("/", Cookie=cookie, **wrong).status == 401
    clock.monotonic = lambda: 60
    assert plant.get("/", **right).status == 200
