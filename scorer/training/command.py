"""`bearingwatch train`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bearingwatch.cli import THREAD_VARIABLES
from bearingwatch.errors import BearingwatchError


def train(
    simulated: Annotated[
        int, Option(metavar="FRAMES", min=100, max=2_000_000, help="Train on simulated frames.")
    ],
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to save it.")] = Path("model.bwm"),
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Train a model bundle.

    \b
    Examples:
      bearingwatch train --simulated 50000 --out model.bwm
    """  # noqa: D301
    from rich.console import Console
    from rich.progress import Progress

    from scorer.models.bundle import write_bundle
    from scorer.training.default_model import simulate, train_default

    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise BearingwatchError(f"a bundle cannot be saved as {out}")
    # For the simulating processes, one to a core. This one has read them already.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    with Progress(console=Console(stderr=True)) as bars:
        bundle = train_default(simulate(seed, simulated, bars), seed, bars)
    write_bundle(out, bundle)
    typer.echo(f"Saved {bundle.model_id} as {out}")
