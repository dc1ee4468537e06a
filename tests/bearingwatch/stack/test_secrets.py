"""`up --host`, `enrol`, an agent and `revoke`, as a user runs them."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile

from bearingwatch.settings import load_settings
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.stack.commands import _listener
from bearingwatch.stack.folder import lock_folder

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="reads /proc")


@contextmanager
def running_up(cwd, *arguments):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "umask": 0}
    with subprocess.Popen(bearingwatch_command("up", *arguments), cwd=cwd, **options) as up:
        try:
            said = ""
            while "bearingwatch status" not in said:
                line = up.stdout.readline()
                assert line, said
                said += line
            yield up, said
        finally:
            up.terminate()


def test_no_secret_is_shown_logged_or_left_open_to_others(tmp_path, new_listener):
    def run(*arguments, status=0):
        command = bearingwatch_command(*arguments)
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=False, umask=0
        )
        assert done.returncode == status, done
        return done.stdout + done.stderr

    folder, config = tmp_path / "bearingwatch-data", "pi/bearingwatch.toml"
    folder.mkdir(mode=0o755)  # as a user may have made it
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 8000), 8000)
    flags = "--host=localhost", "--listen=127.0.0.1", f"--tls-port={new_listener().port}"
    with running_up(tmp_path, *flags) as (up, welcome):
        shown = welcome + run("enrol", "pi", "--out", "pi")
        assert "takes it now" in shown
        assert run("enrol", "--list") == "pi\n"
        shown += run("replay", "a.wav", "--config", config)
        shown += run("doctor", "--config", config, "--json")
        children = Path(f"/proc/{up.pid}/task/{up.pid}/children").read_text().split()
        shown += "".join(Path(f"/proc/{pid}/cmdline").read_text() for pid in children)
        shown += run("revoke", "pi") + run("doctor", "--config", config, status=1)
        assert "has shut it out" in shown
    shown += "".join(log.read_text() for log in (folder / "logs").iterdir())

    secrets = [
        *json.loads((folder / "stack.json").read_text())["passwords"].values(),
        load_settings(tmp_path / config).broker.password.get_secret_value(),
        "PRIVATE KEY",
    ]
    assert len(secrets) == 8
    assert [secret for secret in secrets if secret in shown] == []
    holders = [
        path
        for path in tmp_path.rglob("*")
        if path.is_file() and any(secret.encode() in path.read_bytes() for secret in secrets)
    ]
    assert tmp_path / config in holders
    assert [path for path in holders if path.stat().st_mode & 0o007] == []
    assert [path for path in holders if secrets[-2] in path.read_text()] == [tmp_path / config]


def test_flags_left_out_keep_enrolled_agents_connected(tmp_path):
    assert _listener(tmp_path, None, None, None) is None
    with lock_folder(tmp_path) as folder:
        folder.state.tls = before = _listener(tmp_path, ["old.test"], 9883, "127.0.0.1")
        folder.save()
    assert _listener(tmp_path, None, None, None) == before
    renamed = before.model_copy(update={"hosts": ("new.test", "old.test")})
    assert _listener(tmp_path, ["New.test"], None, None) == renamed
