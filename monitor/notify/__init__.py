"""Messages to people, through Apprise."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.context import Context


def notifying(context: "Context") -> AbstractContextManager[Callable[[], int]]:
    """Send messages while the block lasts. It yields a function that counts the undelivered."""
    from monitor.notify.service import running  # late: `--help` loads this package's command

    return running(context)
