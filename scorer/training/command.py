"""`bearingwatch train`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bearingwatch.cli import THREAD_VARIABLES
from bearingwatch.errors import BearingwatchError


class FrontEnd(StrEnum):
    """What the networks read."""

    ENVELOPE = "envelope"
    RAW = "raw"


def train(
    manifest: Annotated[
        Path | None, Argument(help="A table of recordings, with `label` and `bearing_id` columns.")
    ] = None,
    front_end: Annotated[
        FrontEnd, Option(help="envelope carries over to other machines; raw knows only its own.")
    ] = FrontEnd.ENVELOPE,
    simulated: Annotated[
        int | None,
        Option(metavar="FRAMES", min=100, max=2_000_000, help="Train on simulated frames instead."),
    ] = None,
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to save it.")] = Path("model.bwm"),
    seed: Annotated[
        int, Option(metavar="N", min=0, max=2**32, help="The same seed gives the same model.")
    ] = 0,
) -> None:
    """Train a model on your own recordings, or on simulated ones.

    \b
    Examples:
      bearingwatch train recordings/manifest.csv --out plant.bwm
      bearingwatch train recordings/manifest.csv --front-end raw --out rig.bwm
      bearingwatch train --simulated 50000 --out model.bwm
    """  # noqa: D301
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise BearingwatchError(f"a bundle cannot be saved as {out}")
    if manifest and not simulated:
        _train_own(manifest, front_end, out, seed)
    elif manifest or not simulated:
        raise BearingwatchError("give either a manifest or --simulated FRAMES")
    elif front_end is FrontEnd.RAW:
        raise BearingwatchError("a raw model knows only its own machines, so it needs a manifest")
    else:
        _train_simulated(simulated, out, seed)


def _train_simulated(frames: int, out: Path, seed: int) -> None:
    from bearingwatch.progress import progress_bars
    from scorer.models.bundle import write_bundle
    from scorer.training.default_model import simulate, train_default

    # For the simulating processes, one to a core. This one has read them already.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    with progress_bars() as bars:
        bundle = train_default(simulate(seed, frames, bars), seed, bars)
    write_bundle(out, bundle)
    typer.echo(f"Saved {bundle.model_id} as {out}")


def _train_own(manifest: Path, front_end: FrontEnd, out: Path, seed: int) -> None:
    from bearingwatch.manifest import read_manifest
    from bearingwatch.progress import progress_bars

    entries = read_manifest(manifest)
    inputs = (manifest, *(entry.path for entry in entries))
    if out.exists() and any(map(out.samefile, inputs)):
        raise BearingwatchError(f"saving the bundle as {out} would overwrite its training data")

    from scorer.evaluation.wording import describe
    from scorer.models.bundle import write_bundle
    from scorer.training.own_model import train_own

    with progress_bars() as bars:
        trained = train_own(entries, front_end.value, seed, bars)
    write_bundle(out, trained.bundle)
    for note in trained.notes:
        typer.echo(note)
    if trained.held_out:
        count = len({each.entry.bearing_id for each in trained.held_out.results})
        typer.echo(
            f"Held-out score: each of {count} bearings was judged by a model trained without it. "
            f"Its certainty is that of {count} trials, however many frames they hold.\n"
        )
        typer.echo(f"{describe(trained.held_out)}\n")
    else:
        typer.echo(f"No honest score can be given: {trained.no_score}.")
    classes = ", ".join(trained.bundle.card.classes)
    typer.echo(f"Saved {trained.bundle.model_id} as {out}, trained on every bearing: {classes}")
