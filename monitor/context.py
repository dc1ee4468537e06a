"""What the monitor's parts are given."""

from dataclasses import dataclass
from urllib.parse import quote

from bearingwatch.schema import LIVE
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
        source = "" if key.source == LIVE else f"&source={quote(key.source, safe='')}"
        sensor = quote(key.sensor, safe="")
        return f"{self.settings.monitor.console_address}/bearing?sensor={sensor}{source}"
