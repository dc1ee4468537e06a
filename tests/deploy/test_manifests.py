"""The systemd unit, the Kubernetes manifests and the image's build context."""

import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from bearingwatch.settings import load_settings

ROOT = Path(__file__).parents[2]
UNIT = ROOT / "deploy/systemd/bearingwatch-agent.service"
BUILD = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
PACKAGES = BUILD["targets"]["wheel"]["packages"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_unit_is_valid_and_hardened(program, tmp_path):
    unit = tmp_path / UNIT.name  # the program that it names must exist
    unit.write_text(UNIT.read_text().replace("/opt/bearingwatch", sys.prefix))
    run(program("systemd-analyze"), "verify", unit)
    run(program("systemd-analyze"), "security", "--offline=true", "--threshold=25", unit)


@pytest.mark.parametrize(
    ("devices", "group", "driver"),
    [
        ("alsa rw", "audio", "snd"),
        ("ttyUSB r", "dialout", "usbserial"),
        ("ttyACM r", "dialout", "cdc_acm"),
    ],
)
def test_the_unit_allows_a_device_that_is_plugged_in_later(devices, group, driver):
    pairs = (line.partition("=") for line in UNIT.read_text().splitlines())
    words = {(key, word) for key, _, value in pairs for word in (value, *value.split())}
    loader = f"modprobe@{driver}.service"
    assert {("DeviceAllow", f"char-{devices}"), ("SupplementaryGroups", group)} <= words
    assert {("Wants", loader), ("After", loader)} <= words


def test_the_units_spool_is_where_it_may_write(monkeypatch):
    keys = dict(line.split("=", 1) for line in UNIT.read_text().splitlines() if "=" in line)
    monkeypatch.setenv(*keys["Environment"].split("="))
    assert load_settings().agent.spool_dir.is_relative_to(f"/var/lib/{keys['StateDirectory']}")


@pytest.fixture(scope="module")
def objects(program):
    text = run(program("kubectl"), "kustomize", ROOT / "deploy/kubernetes")
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text)}


@pytest.mark.parametrize("role", ["scorer", "monitor"])
def test_a_pod_is_probed_where_its_settings_make_it_listen(objects, role, monkeypatch):
    template = objects["Deployment", f"bearingwatch-{role}"]["spec"]["template"]
    pod = template["spec"]
    (container,) = pod["containers"]
    for variable in container["env"]:
        monkeypatch.setenv(variable["name"], variable["value"])
    settings = getattr(load_settings(), role)
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    for probe, path in (("liveness", "/live"), ("readiness", "/ready")):
        asked = container[f"{probe}Probe"]["httpGet"]
        assert (asked["path"], ports[asked["port"]]) == (path, settings.metrics_port)
    assert settings.metrics_host == "0.0.0.0"
    assert template["metadata"]["annotations"]["prometheus.io/port"] == str(settings.metrics_port)
    assert container["image"] == f"bearingwatch:{version('bearingwatch')}"
    assert {each["name"] for each in container["volumeMounts"]} == {
        each["name"] for each in pod["volumes"]
    }
    assert pod["securityContext"]["runAsNonRoot"]
    assert pod["enableServiceLinks"] is False
    guarded = objects["NetworkPolicy", "bearingwatch"]["spec"]["podSelector"]["matchLabels"]
    assert guarded.items() <= template["metadata"]["labels"].items()


def test_scorers_scale_and_the_monitor_is_never_doubled(objects):
    target = objects["HorizontalPodAutoscaler", "bearingwatch-scorer"]["spec"]["scaleTargetRef"]
    scorers = objects[target["kind"], target["name"]]["spec"]
    assert "replicas" not in scorers  # each apply would undo the scaling
    assert scorers["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"]
    monitor = objects["Deployment", "bearingwatch-monitor"]["spec"]
    assert (monitor["replicas"], monitor["strategy"]["type"]) == (1, "Recreate")


def build_context(root):
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    assert lines[0] == "*"
    found = (path for line in lines[1:] for path in root.glob(line.removeprefix("!")))
    return {str(each.relative_to(root)) for path in found for each in (path, *path.rglob("*"))}


def test_the_build_context_has_all_that_the_packages_need(program):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    tracked = set(run(program("git"), "ls-files", *PACKAGES, cwd=ROOT).splitlines())
    unneeded = ("deploy/Dockerfile", "deploy/kubernetes/", "deploy/systemd/")
    left_out = tracked - build_context(ROOT)
    assert [n for n in left_out if not n.startswith(unneeded) and not n.endswith("py.typed")] == []


def test_the_build_context_has_no_secret_wherever_the_site_is(site, tmp_path):
    site.deploy()
    checkout = tmp_path / "checkout"
    (checkout / "deploy").mkdir(parents=True)
    for place in ("bearingwatch-data", "plant", "deploy/plant", "deploy/bearingwatch-data"):
        site.path = site.path.rename(checkout / place)
        assert build_context(checkout) == set()
