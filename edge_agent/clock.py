"""This machine's time: a scale that never steps, and what is known of the wall clock."""

import ctypes
import sys
import time
from pathlib import Path

EARLIEST_S = 1_767_225_600  # 2026: a clock that shows less was never set
EPOCH_OFFSET_S = time.time() - time.monotonic()

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_BATTERY_CLOCK = Path("/sys/class/rtc/rtc0")
_TIMEX_BYTES = 512  # more than any `struct timex`; all zeros asks and changes nothing
_UNSYNCHRONISED = (-1, 5)  # a failed call, and TIME_ERROR


def now_s() -> float:
    """Return the wall time at start-up plus the monotonic time since."""
    return EPOCH_OFFSET_S + time.monotonic()


def stepped_s() -> float:
    """Return how far the wall clock has moved away from `now_s`."""
    return time.time() - now_s()


def is_synchronised() -> bool:
    """Say whether the kernel knows that NTP keeps the wall clock. A container asks its host's."""
    if sys.platform != "linux":
        return False
    state = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return state not in _UNSYNCHRONISED


def machine_boot() -> str:
    """Name the span in which monotonic times can be compared; blank if the system does not."""
    return _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else ""


def trouble() -> str:
    """Say why this machine's clock is not believable; blank if it is."""
    if time.time() < EARLIEST_S:
        return "the clock shows a date from before this release: set it, or turn NTP on"
    if _BATTERY_CLOCK.parent.is_dir() and not (_BATTERY_CLOCK.exists() or is_synchronised()):
        return "the clock has neither a battery nor NTP: run `timedatectl set-ntp true`"
    return ""
