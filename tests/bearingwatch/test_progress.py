import io
import logging
import sys

import pytest

from bearingwatch.progress import progress_bars


@pytest.mark.parametrize("is_terminal", [True, False])
def test_bars_show_only_on_a_terminal_and_spare_the_results(is_terminal, monkeypatch, capsys):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    handler = logging.StreamHandler(stream)
    with monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", stream)
        patch.setattr(logging.root, "handlers", [handler])
        with progress_bars() as bars:
            for result in bars.track(["a result"], description="Scoring"):
                sys.stdout.write(result)
                logging.getLogger(__name__).warning("a warning")
    assert ("Scoring" in stream.getvalue()) == is_terminal
    assert "a warning" in stream.getvalue()
    assert capsys.readouterr().out == "a result"
    assert handler.stream is stream
