"""`bearingwatch scorer`."""

from pathlib import Path
from typing import Annotated

import typer


def scorer(
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings file.")] = None,
    register: Annotated[
        Path | None, typer.Option(metavar="PLANT.csv", help="The plant register.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="BUNDLE", help="A model made by `train`.")
    ] = None,
) -> None:
    """Score frames from the broker into InfluxDB.

    A scorer uses one core. Start more, here or on other hosts, and they share the frames.

    \b
    Examples:
      bearingwatch scorer        # one more beside `bearingwatch up`
      bearingwatch scorer --config site.toml --register plant.csv
    """  # noqa: D301
    from bearingwatch.settings import load_settings
    from bearingwatch.stopping import stop_request
    from scorer.worker.service import Worker

    settings = load_settings(config, role="scorer", register=register, scorer__model=model)
    with stop_request() as stop:
        Worker(settings).run(stop.is_set)
