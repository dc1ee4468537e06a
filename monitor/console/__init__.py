"""The console: the fleet and each bearing's evidence, in a browser."""

from monitor.console.server import serving_console

__all__ = ["serving_console"]
