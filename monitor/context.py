"""What the monitor's parts are given."""

from dataclasses import dataclass

from bearingwatch.settings import Settings
from monitor.fleet import Fleet
from monitor.status import Key


@dataclass(frozen=True, slots=True)
class Context:
    """Each part keeps its own files in `settings.monitor.state_dir`, and its own connections."""

    settings: Settings
    fleet: Fleet

    def link_to(self, key: Key) -> str:
        """Return the address of a bearing's page in the console."""
        return f"{self.settings.monitor.console_address}/bearing?{key.query()}"
