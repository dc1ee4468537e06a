"""`diagnose --report`: one HTML file that needs nothing else."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bearingwatch.assessment import NORMAL, NOT_JUDGED, UNCLEAR
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from scorer.diagnose.diagnosis import Diagnosis
from scorer.diagnose.wording import headline, missing
from scorer.report.chart import Chart, Line, linear_axis
from scorer.report.marks import families_of
from scorer.report.pages import family_to_mark, templates, words
from scorer.report.plots import plots_of
from scorer.report.views import FEWEST_SAMPLES, spikiest_channel, views_of

MOST_RECORDINGS = 200
_TONES = {NORMAL: "ok", UNCLEAR: "warning"} | dict.fromkeys(NOT_JUDGED, "unknown")


class _Section(NamedTuple):
    name: str
    headline: str
    tone: str
    html: str


class Report:
    """Gathers diagnoses. A path that will not do is refused before any is made."""

    def __init__(self, path: Path, *, recordings: int) -> None:
        # `--report a.wav b.wav` must not overwrite a recording.
        with reading(path):
            is_folder = path.is_dir()
        if path.suffix.lower() not in (".html", ".htm") or is_folder:
            raise BearingwatchError(f"--report takes a file name that ends in .html, not {path}")
        if not path.parent.is_dir():
            raise BearingwatchError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise BearingwatchError(f"cannot write {path}: permission denied")
        if recordings > MOST_RECORDINGS:
            raise BearingwatchError(
                f"a report holds up to {MOST_RECORDINGS} recordings, not {recordings}"
            )
        self._path = path
        self._templates = templates()
        self._sections: list[_Section] = []
        self._refusals: list[str] = []

    def add(self, found: Diagnosis) -> None:
        """Draw the frame that shows the verdict best."""
        recording, orders = found.recording, found.kinematics.orders
        number = max(
            range(len(found.frames)),
            key=lambda n: (
                found.frames[n].verdict == found.verdict,
                found.frames[n].probabilities.get(found.verdict, 0),
            ),
        )
        frame = next(islice(recording.frames(found.frame_seconds), number, None))
        channel, charts = spikiest_channel(frame), []
        if frame.shape[-1] >= FEWEST_SAMPLES:
            rpm = recording.rpm_at(number * frame.shape[-1], found.kinematics.rpm)
            kinematics = replace(found.kinematics, rpm=rpm)
            views = views_of(frame[channel], recording.rate_hz, recording.unit, kinematics)
            charts = [chart for (chart,) in plots_of([views], orders, found.verdict)]
        if found.probabilities and len(found.frames) > 1:
            charts.append(_probabilities_chart(found))
        tone = _TONES.get(found.verdict, "alarm")
        html = self._templates.get_template("diagnosis.html").render(
            found=found,
            number=len(self._sections),
            headline=headline(found),
            tone=tone,
            hints=missing(found),
            start_s=number * found.frame_seconds,
            channel=recording.channels[channel],
            charts=charts,
            families=families_of(orders),
            marked=family_to_mark(found.verdict, found.probabilities, has_orders=bool(orders)),
        )
        name = f"{recording.path.name}, channel {', '.join(recording.channels)}"
        self._sections.append(_Section(name, headline(found), tone, html))

    def add_refusal(self, message: str) -> None:
        """List a file that could not be read, so that nobody takes it for sound."""
        self._refusals.append(message)

    def write(self) -> None:
        """Write the file, unless every recording was refused."""
        if not self._sections:
            return
        page = self._templates.get_template("report.html")
        html = page.render(sections=self._sections, refusals=self._refusals)
        try:
            self._path.write_text(html, encoding="utf-8", errors="replace")
        except OSError as error:
            raise BearingwatchError(f"cannot write {self._path}: {error.strerror}") from None


def _probabilities_chart(found: Diagnosis) -> Chart:
    middles_s = (np.arange(len(found.frames)) + 0.5) * found.frame_seconds
    return Chart(
        title="Fault probability, frame by frame",
        x=linear_axis("seconds", 0, len(found.frames) * found.frame_seconds, ticks=5),
        y=linear_axis("%", 0, 100, ticks=2),
        lines=[
            Line(
                middles_s,
                100 * np.array([each.probabilities.get(name, np.nan) for each in found.frames]),
                f"trend {name}",
                words(name),
            )
            for name in found.probabilities
            if name != NORMAL
        ],
    )
