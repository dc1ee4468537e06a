"""An evaluation in words and tables, for the terminal."""

from collections.abc import Sequence

from scorer.evaluation.evaluation import Evaluation
from scorer.evaluation.metrics import ENSEMBLE, Scores, in_order

_MOST_LISTED = 8


def describe(evaluation: Evaluation) -> str:
    """Return the scores, and the confusion matrices behind them."""
    frames, recordings = evaluation.frame_verdicts, evaluation.recording_verdicts
    rows = evaluation.models | {"frame verdicts": frames, "recording verdicts": recordings}
    parts = [
        _table(
            ["", "Count", "Accuracy", "Precision", "Recall", "F-measure", "AUC", "Calib. error"],
            [_overall(name, scores) for name, scores in rows.items()],
        ),
        "\n".join(
            f"{what} given no class, which count as wrong: "
            + ", ".join(f"{count} {verdict}" for verdict, count in scores.unanswered.items())
            for what, scores in (("Frames", frames), ("Recordings", recordings))
            if scores.unanswered
        ),
        _table(
            ["ensemble, by class", "Frames", "Precision", "Recall", "F-measure", "AUC"],
            [
                [
                    name,
                    str(each.count),
                    *(f"{share:.1%}" for share in (each.precision, each.recall, each.f_measure)),
                    _figure(each.auc),
                ]
                for name, each in evaluation.models[ENSEMBLE].classes.items()
            ],
        ),
        "Each row below is a true class, and each column an answer.",
        *(_confusion(name, scores) for name, scores in rows.items()),
    ]
    return "\n\n".join(part for part in parts if part)


def class_notes(labels: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Say where a manifest's classes and a model's differ."""
    notes = []
    if foreign := in_order(set(labels) - set(classes)):
        notes.append(f"The model has no class {listed(foreign)}, so it cannot name those right.")
    if absent := [name for name in classes if name not in labels]:
        notes.append(f"No recording is labelled {listed(absent)}: the means leave that out.")
    return notes


def listed(names: Sequence[str]) -> str:
    """Join names, and cut a long list short."""
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _overall(name: str, scores: Scores) -> list[str]:
    shares = (scores.accuracy, scores.precision, scores.recall, scores.f_measure)
    return [
        name,
        str(scores.count),
        *(f"{share:.1%}" for share in shares),
        _figure(scores.auc),
        _figure(scores.calibration_error),
    ]


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _confusion(name: str, scores: Scores) -> str:
    return _table(
        [name, *next(iter(scores.confusion.values()))],
        [[label, *map(str, counts.values())] for label, counts in scores.confusion.items()],
    )


def _table(header: list[str], rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(max(first, 18)), *map(str.rjust, cells, widths)])
        for name, *cells in (header, *rows)
    )
