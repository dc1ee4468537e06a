"""`bearingwatch evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bearingwatch.files import reading


def evaluate(
    manifest: Annotated[Path, Argument(help="A table of recordings, with a `label` column.")],
    model: Annotated[Path | None, Option(help="A model bundle. Default: the one shipped.")] = None,
    plots: Annotated[Path | None, Option(metavar="DIR", help="Save plots in this folder.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Score a model on labelled recordings.

    \b
    Examples:
      bearingwatch evaluate recordings/manifest.csv
      bearingwatch evaluate recordings/manifest.csv --model plant.bwm --plots plots
    """  # noqa: D301
    from bearingwatch.manifest import read_manifest
    from bearingwatch.progress import progress_bars
    from scorer.assessor import Assessor
    from scorer.evaluation.evaluation import Evaluation, assess_entry, labelled
    from scorer.evaluation.provenance import seen_in_training
    from scorer.evaluation.wording import class_notes, describe, listed

    everything = read_manifest(manifest)
    entries, assessor = labelled(everything), Assessor(model)
    if plots:
        with reading(plots):
            plots.mkdir(parents=True, exist_ok=True)
    with progress_bars() as bars:
        tracked = bars.track(entries, description="Scoring")
        evaluation = Evaluation.of([assess_entry(entry, assessor) for entry in tracked])

    notes = class_notes([entry.label for entry in entries], assessor.classes)
    if skipped := len(everything) - len(entries):
        notes.append(f"Rows skipped for a blank label: {skipped}.")
    bearings, files = seen_in_training(assessor.card, entries)
    if bearings or files:
        notes.insert(
            0,
            f"NOT A FAIR TEST: the model was trained on {len(files)} of these files and "
            f"{len(bearings)} of these bearings ({listed(bearings or files)}). "
            "The scores say nothing of other bearings.",
        )
    if as_json:
        about = {
            "model": assessor.model_id,
            "notes": notes,
            "unlabelled": skipped,
            "seen_in_training": {"bearings": bearings, "files": files},
        }
        typer.echo(json.dumps(about | evaluation.as_dict()))
    else:
        typer.echo("\n".join([f"{assessor.model_id} on {manifest}", *notes, ""]))
        typer.echo(describe(evaluation))
    if plots:
        from scorer.evaluation.plots import save_plots

        typer.echo(f"Saved {len(save_plots(evaluation, plots))} plots in {plots}", err=True)
