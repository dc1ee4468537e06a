"""Messages to people, through Apprise."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.context import Context
    from monitor.notify.service import Lookout


def notifying(context: "Context") -> AbstractContextManager["Lookout"]:
    """Decide what is news, and send it, while the block lasts."""
    from monitor.notify.service import running  # late: `--help` loads this package's command

    return running(context)
