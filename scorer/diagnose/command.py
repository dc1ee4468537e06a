"""`bearingwatch diagnose`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bearingwatch.cli import print_refusal
from bearingwatch.errors import BearingwatchError
from scorer.diagnose.diagnosis import diagnose_recording
from scorer.diagnose.wording import describe


def diagnose(
    files: Annotated[
        list[Path],
        Argument(
            help=(
                "WAV, FLAC, CSV, MATLAB, NumPy, Parquet, TDMS or UFF files, folders, or manifests."
            )
        ),
    ],
    rpm: Annotated[str, Option(help="Shaft speed, or a range such as 700-1000.")] = "",
    bearing: Annotated[
        str, Option(help="A designation, or geometry: balls=9,ball=7.94,pitch=39.04,angle=0.")
    ] = "",
    orders: Annotated[
        str, Option(help="Instead of --bearing: bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398.")
    ] = "",
    ignore_orders: Annotated[str, Option(help="Gear mesh or vane pass, such as 7,23.")] = "",
    rate: Annotated[float | None, Option(help="Sample rate in Hz, if not in the file.")] = None,
    channel: Annotated[str | None, Option(help="A name, or an index from 0.")] = None,
    unit: Annotated[str | None, Option(help="g or m/s2, if not in the file.")] = None,
    frame_seconds: Annotated[
        float | None, Option(help="Frame length. Default: 1, or longer for a slow shaft.")
    ] = None,
    model: Annotated[Path | None, Option(help="A model bundle. Default: the one shipped.")] = None,
    as_json: Annotated[bool, Option("--json", help="One line of JSON for each file.")] = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", help="Also write the plots, as one HTML file.")
    ] = None,
) -> None:
    """Name the bearing fault in recordings, with no server.

    \b
    Examples:
      bearingwatch diagnose pump.wav --rpm 1480 --bearing 6205 --report pump.html
      bearingwatch diagnose 209.mat --rate 12000 --channel DE --bearing 6205 --json
    """  # noqa: D301
    from bearingwatch.progress import progress_bars
    from bearingwatch.recording_flags import flagged_entries
    from bearingwatch.sources import entries_of
    from scorer.assessor import Assessor

    given = flagged_entries(
        files,
        rpm=rpm,
        bearing=bearing,
        orders=orders,
        ignore_orders=ignore_orders,
        rate_hz=rate,
        channel=channel,
        unit=unit,
    )
    entries = [entry for each in given for entry in entries_of(each)]
    pages = None
    if report:
        from scorer.report.report import Report

        pages = Report(report, recordings=len(entries))
    assessor = Assessor(model)
    refused = False
    for entry in entries:
        try:
            with progress_bars() as bars:
                track = partial(bars.track, task_id=bars.add_task("Scoring", total=None))
                found = diagnose_recording(
                    entry.open(),
                    entry.kinematics,
                    assessor,
                    frame_seconds=frame_seconds,
                    track=track,
                )
            if pages:
                pages.add(found)
        except BearingwatchError as error:
            print_refusal(str(error))
            if pages:
                pages.add_refusal(str(error))
            refused = True
        else:
            sys.stdout.writelines(found.json_pieces() if as_json else [describe(found)])
            typer.echo()
    if pages:
        pages.write()
    if refused:
        raise typer.Exit(1)
