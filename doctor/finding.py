"""What one check found."""

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    """`FAIL` keeps frames from being stored or judged, or leaks a secret. `WARN` does not."""

    OK = "ok"
    SKIP = "skip"
    WARN = "warn"
    FAIL = "fail"


class Finding(NamedTuple):
    """A result. `detail` says what was seen and, where something is wrong, how to mend it."""

    check: str
    status: Status
    detail: str


def ok(check: str, detail: str) -> Finding:
    """All is well."""
    return Finding(check, Status.OK, detail)


def skip(check: str, detail: str) -> Finding:
    """It could not be looked at."""
    return Finding(check, Status.SKIP, detail)


def warn(check: str, detail: str) -> Finding:
    """It works, but not as well as it should."""
    return Finding(check, Status.WARN, detail)


def fail(check: str, detail: str) -> Finding:
    """It does not work."""
    return Finding(check, Status.FAIL, detail)
