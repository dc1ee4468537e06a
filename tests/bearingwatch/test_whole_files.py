import errno
import os
import stat

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.whole_files import replacing, write_private, write_whole


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left")

    write_whole(path := tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BearingwatchError, match="file: No space left"):
        write_whole(path, b"new")
    with pytest.raises(OSError, match="No space left"):
        write_private(path, "new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_two_writers_at_once_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "file") as slow:
        slow.write(b"slow")
        write_whole(path, b"quick, and longer")
    assert path.read_bytes() == b"slow"


@pytest.mark.parametrize(("keep_access", "mode"), [(False, 0o600), (True, 0o640)])
def test_a_private_file_is_closed_to_others_whatever_the_old_one_was(tmp_path, keep_access, mode):
    write_whole(path := tmp_path / "file", b"")
    path.chmod(0o644)
    write_private(path, "secret", keep_access=keep_access)
    assert stat.S_IMODE(path.stat().st_mode) == mode
