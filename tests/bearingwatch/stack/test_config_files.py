import tomllib
from pathlib import Path

import pytest
from pydantic import SecretStr

from bearingwatch.stack.config_files import write_toml


@pytest.mark.parametrize("text", ['a"b\\c\n[d]', "pömp 😀", "\x7f\x00"])
def test_any_text_reads_back_in_its_own_section(tmp_path, text):
    section = {"password": SecretStr(text), "file": Path("a b"), "unset": None}
    write_toml(path := tmp_path / "a.toml", {"broker": section, "name": text})
    read = tomllib.loads(path.read_text(encoding="utf-8"))
    assert read == {"broker": {"password": text, "file": "a b"}, "name": text}
