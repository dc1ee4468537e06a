"""Reads the public recordings, and cuts them into examples."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from scipy.signal import resample_poly
from torch import Tensor

from bearingwatch.assessment import CLASSES
from bearingwatch.recordings import open_recording
from scorer.dsp.spectrum import Floats

Labelled = tuple[Tensor, Tensor]  # inputs, and the index of each one's class


@dataclass(frozen=True, slots=True)
class Record:
    """One recording, in its publisher's unit. `label` is an index into `CLASSES`."""

    signal: Floats
    rate_hz: int
    label: int

    def resampled(self, rate_hz: int) -> "Record":
        """Return the same vibration at another sample rate."""
        signal = resample_poly(self.signal, rate_hz, self.rate_hz).astype(np.float32)
        return replace(self, signal=signal, rate_hz=rate_hz)


def read_records(folder: Path, column: str, wanted: tuple[str, ...]) -> list[Record]:
    """Return the recordings that have one of the `wanted` values in a column of the manifest."""
    with (folder / "manifest.csv").open(newline="", encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row[column] in wanted]
    if missing := set(wanted) - {row[column] for row in rows}:
        raise FileNotFoundError(f"{folder}: no recording has the {column} {min(missing)}")
    records = []
    for row in rows:
        recording = open_recording(folder / row["file"], channel=row["channel"])
        signal = next(recording.frames(recording.seconds))[0] * float(row["scale"])
        records.append(Record(signal, round(recording.rate_hz), CLASSES.index(row["label"])))
    return records


def cut(records: list[Record], length: int, hop: int) -> Labelled:
    """Return pieces of `length` samples that start `hop` apart. None spans two records."""
    pieces = [torch.from_numpy(record.signal).unfold(0, length, hop) for record in records]
    counts = torch.tensor([len(each) for each in pieces])
    labels = torch.tensor([record.label for record in records]).repeat_interleave(counts)
    return torch.cat(pieces), labels


def hold_out_ends(records: list[Record], share: float) -> tuple[list[Record], list[Record]]:
    """Split each record in time, so that overlapping windows cannot leak across the split."""
    starts, ends = [], []
    for record in records:
        start, end = np.split(record.signal, [round((1 - share) * len(record.signal))])
        starts.append(replace(record, signal=start))
        ends.append(replace(record, signal=end))
    return starts, ends
