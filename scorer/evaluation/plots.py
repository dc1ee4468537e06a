"""An evaluation as PNG files. Figures are made without pyplot, so no display is needed."""

from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from bearingwatch.files import reading
from scorer.evaluation.evaluation import Evaluation, frames_of
from scorer.evaluation.metrics import Scores, against_the_rest

_PANEL_INCHES = 4.4
_LIMITS = (-0.02, 1.02)


def save_plots(evaluation: Evaluation, folder: Path) -> list[Path]:
    """Write the plots into a folder that exists, and return their paths."""
    verdicts = {"frames": evaluation.frame_verdicts, "recordings": evaluation.recording_verdicts}
    figures = {
        folder / "scores.png": _scores(evaluation.models),
        folder / "confusion.png": _confusions("Most probable class, by frame", evaluation.models),
        folder / "verdicts.png": _confusions("Verdicts", verdicts),
        folder / "roc.png": _rocs(evaluation),
        folder / "calibration.png": _calibration(evaluation.models),
    }
    for path, figure in figures.items():
        with reading(path):
            figure.savefig(path, dpi=110)
    return list(figures)


def _panels(title: str, count: int, inches: float = _PANEL_INCHES) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(count * inches * 1.1, inches), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(1, count, place + 1) for place in range(count)]


def _scores(models: dict[str, Scores]) -> Figure:
    figure = Figure(figsize=(9, _PANEL_INCHES), layout="constrained")
    axes = figure.add_subplot(title="Scores by frame", ylim=(0, 1.08))
    names = ("Accuracy", "Precision", "Recall", "F-measure", "AUC")
    for place, (model, each) in enumerate(models.items()):
        values = (each.accuracy, each.precision, each.recall, each.f_measure, each.auc)
        places = np.arange(len(names)) + 0.28 * (place - 1)
        bars = axes.bar(places, [value or 0 for value in values], 0.26, label=model)
        texts = ["none" if value is None else f"{value:.3f}" for value in values]
        axes.bar_label(bars, texts, fontsize=8)
    axes.set_xticks(range(len(names)), names)
    figure.legend(loc="outside lower center", ncols=len(models))
    return figure


def _confusions(title: str, scored: dict[str, Scores]) -> Figure:
    most = max(len(row) for each in scored.values() for row in each.confusion.values())
    figure, panels = _panels(title, len(scored), max(_PANEL_INCHES, 1.5 + 0.45 * most))
    for axes, (name, scores) in zip(panels, scored.items(), strict=True):
        rows = list(scores.confusion.values())
        counts = np.array([list(row.values()) for row in rows])
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
        axes.set_xticks(range(counts.shape[1]), list(rows[0]), rotation=35, ha="right")
        axes.set_yticks(range(len(rows)), list(scores.confusion))
        axes.set(title=f"{name}: {scores.accuracy:.1%} right", xlabel="Answer", ylabel="True class")
    return figure


def _rocs(evaluation: Evaluation) -> Figure:
    labels, frames = frames_of(evaluation.results)
    figure, panels = _panels("Each class against the rest, by frame", len(evaluation.models))
    for axes, (model, scores) in zip(panels, evaluation.models.items(), strict=True):
        for name, each in scores.classes.items():
            if sides := against_the_rest(labels, frames, model, name):
                axes.plot(*roc_curve(*sides)[:2], label=f"{name}, AUC {each.auc:.3f}")
        _finish_square(axes, "lower right", "It takes judged frames of two classes")
        axes.set(title=model, xlabel="False positive rate", ylabel="True positive rate")
    return figure


def _calibration(models: dict[str, Scores]) -> Figure:
    figure, panels = _panels("Calibration, with the number of frames at each point", len(models))
    for axes, (model, scores) in zip(panels, models.items(), strict=True):
        if points := [(each.confidence, each.accuracy) for each in scores.reliability]:
            label = f"error {scores.calibration_error:.3f}"
            axes.plot(*zip(*points, strict=True), marker="o", label=label)
        for point, each in zip(points, scores.reliability, strict=True):
            offset = (-4, -12 if each.accuracy > 0.9 else 6)
            axes.annotate(
                str(each.count), point, offset, textcoords="offset points", ha="right", fontsize=8
            )
        _finish_square(axes, "upper left", "No frame has probabilities")
        axes.set(title=model, xlabel="Probability of the answer", ylabel="Share right")
    return figure


def _finish_square(axes: Axes, corner: Literal["lower right", "upper left"], if_empty: str) -> None:
    if axes.lines:
        axes.legend(loc=corner)
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    else:
        axes.text(0.5, 0.5, if_empty, ha="center")
    axes.set(xlim=_LIMITS, ylim=_LIMITS)
