"""Progress bars for long work."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Draw bars on standard error, if that is a terminal, and wipe them at the end."""
    terminal = sys.stderr
    hidden = not terminal.isatty()
    console = Console(stderr=True, quiet=hidden)
    bars = Progress(console=console, transient=True, redirect_stdout=False, disable=hidden)
    with bars, ExitStack() as restore:
        # Rich has replaced sys.stderr by a stream that writes above the bars.
        for handler in logging.root.handlers:
            if isinstance(handler, logging.StreamHandler) and handler.stream is terminal:
                handler.setStream(sys.stderr)
                restore.callback(handler.setStream, terminal)
        yield bars
