"""`.ci/run` goes on to the tests, whichever optional program is missing or fails."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("failing", [[], ["micromamba", "docker"], ["apt-get", "sudo"]])
def test_a_bare_machine_reaches_the_tests(program, tmp_path, failing):
    for folder in (".ci", "scripts", "bin"):
        (tmp_path / folder).mkdir()
    for name in (".ci/run", "scripts/setup.sh"):
        shutil.copy(ROOT / name, tmp_path / name)
    for name in ("bash", "dirname", "env", "id", "timeout"):
        (tmp_path / "bin" / name).symlink_to(program(name))
    scripts = {f"bin/{name}": "exit 1" for name in failing} | {"scripts/test": 'echo tests "$@"'}
    for name, text in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    done = subprocess.run(
        [tmp_path / ".ci/run", "-x"],
        env={"PATH": str(tmp_path / "bin")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (0, "tests -rs -x\n")
