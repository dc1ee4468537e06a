"""Reading users' files, with the system's errors put in plain words."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bearingwatch.errors import BearingwatchError

MEGABYTE = 1_000_000


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a refusal that names it."""
    try:
        yield
    except OSError as error:
        raise BearingwatchError(f"{path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise BearingwatchError(
            f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"'
        ) from error


def check_file(path: Path, *, max_megabytes: int | None) -> None:
    """Refuse what is missing, empty, too large or no ordinary file."""
    with reading(path):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise BearingwatchError(f"{path} is not a file")
    if status.st_size == 0:
        raise BearingwatchError(f"{path} is empty")
    if max_megabytes and status.st_size > max_megabytes * MEGABYTE:
        raise _too_large(path, max_megabytes)


def read_text(path: Path, *, max_megabytes: int, advice: str = "Save it as UTF-8") -> str:
    """Return a small file's text, with plain line ends. `advice` is for one that is not UTF-8."""
    with reading(path), path.open("rb") as file:
        content = file.read(max_megabytes * MEGABYTE + 1)
    if len(content) > max_megabytes * MEGABYTE:
        raise _too_large(path, max_megabytes)
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BearingwatchError(f"{path} is not UTF-8 text, at line {line}. {advice}") from None


def _too_large(path: Path, limit: int) -> BearingwatchError:
    return BearingwatchError(f"{path} is too large: the limit for such a file is {limit} MB")
