"""The four plots of a frame. Frames that are drawn together share their scales."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image

from bearingwatch.kinematics import FaultOrders
from scorer.report.chart import Chart, Line, linear_axis, log_axis
from scorer.report.marks import Family, families_of
from scorer.report.views import Envelope, Views

_HEADROOM = 1.15
_SPECTROGRAM_RANGE_DB = 60
_SPECTRUM_RANGE = 1e4
_FLAT_DB = -400.0  # keeps a flat signal dark


def plots_of(frames: Sequence[Views], orders: FaultOrders | None, fault: str) -> list[list[Chart]]:
    """Return a row for each kind of plot, with a chart for each frame. Later ones are grey."""
    return [
        _envelope_spectra(frames, orders, fault),
        _waveforms(frames),
        _spectra(frames, orders, fault),
        _spectrograms(frames),
    ]


def _style(index: int) -> str:
    return "reference" if index else "signal"


def _families(envelope: Envelope | str, orders: FaultOrders | None, fault: str) -> list[Family]:
    """Only the named fault's marks follow its comb: another's could settle on a sideband."""
    if isinstance(envelope, str):
        return []
    return families_of(orders, {fault: envelope.found[fault]} if fault in envelope.found else {})


def _envelope_spectra(
    frames: Sequence[Views], orders: FaultOrders | None, fault: str
) -> list[Chart]:
    envelopes = [each.envelope for each in frames if isinstance(each.envelope, Envelope)]
    top_order = max((float(each.orders[-1]) for each in envelopes), default=10)
    peak = max((float(each.amplitudes.max()) for each in envelopes), default=1)
    charts = []
    for index, frame in enumerate(frames):
        envelope, lines = frame.envelope, []
        if isinstance(envelope, str):
            note = f"None: {envelope}."
        else:
            lines = [Line(envelope.orders, envelope.amplitudes, _style(index))]
            note = f"1X is {envelope.rpm / 60:.1f} Hz, {envelope.rpm:.0f} rpm"
            note += ", estimated from the signal." if envelope.is_estimate else "."
            if index == 0 and (order := envelope.found.get(fault)):
                note += f" The impacts are at {order:.2f}X, {order * envelope.rpm / 60:.1f} Hz."
        families = _families(envelope, orders, fault)
        charts.append(
            Chart(
                title="Envelope spectrum",
                x=linear_axis("orders of shaft speed", 0, top_order, ticks=7),
                y=linear_axis(f"{frame.unit} RMS", 0, _HEADROOM * peak),
                lines=lines,
                marks=[mark for each in families for mark in each.sidebands() + each.harmonics()],
                note=note,
            )
        )
    return charts


def _waveforms(frames: Sequence[Views]) -> list[Chart]:
    peak = _HEADROOM * max(float(np.abs(each.samples).max()) for each in frames) or 1
    return [
        Chart(
            title="Waveform",
            x=linear_axis("seconds", 0, len(frame.samples) / frame.rate_hz, ticks=5),
            y=linear_axis(frame.unit, -peak, peak, ticks=5),
            lines=[
                Line(np.arange(len(frame.samples)) / frame.rate_hz, frame.samples, _style(index))
            ],
        )
        for index, frame in enumerate(frames)
    ]


def _spectra(frames: Sequence[Views], orders: FaultOrders | None, fault: str) -> list[Chart]:
    top = 2 * max(float(each.amplitudes.max()) for each in frames) or 1
    x = log_axis(
        "frequency, Hz",
        5 * min(float(each.hz[0]) for each in frames),
        max(f.rate_hz for f in frames) / 2,
    )
    return [
        Chart(
            title="Spectrum",
            x=x,
            y=log_axis(f"{frame.unit} RMS", top / _SPECTRUM_RANGE, top),
            lines=[Line(frame.hz, frame.amplitudes, _style(index))],
            marks=[
                mark
                for family in _families(frame.envelope, orders, fault)
                if isinstance(frame.envelope, Envelope)
                for mark in family.harmonics(frame.envelope.rpm / 60, count=3)
            ],
        )
        for index, frame in enumerate(frames)
    ]


def _spectrograms(frames: Sequence[Views]) -> list[Chart]:
    top_db = max(_FLAT_DB, *(float(each.spectrogram_db.max()) for each in frames))
    return [
        Chart(
            title="Spectrogram",
            x=linear_axis("seconds", 0, len(frame.samples) / frame.rate_hz, ticks=5),
            y=linear_axis("Hz", 0, frame.rate_hz / 2),
            image=_picture(1 + (frame.spectrogram_db[::-1] - top_db) / _SPECTROGRAM_RANGE_DB),
            note=f"Brighter is louder, over {_SPECTROGRAM_RANGE_DB} dB.",
        )
        for frame in frames
    ]


def _picture(brightness: NDArray[np.floating]) -> str:
    colours = np.asarray(colormaps["magma"](brightness, bytes=True))[..., :3]
    jpeg = io.BytesIO()
    Image.fromarray(colours).save(jpeg, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
