"""The `agent`, `devices` and `replay` commands."""

# ruff: noqa: ARG001 (flags that describe a sensor are read from the context)

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bearingwatch.errors import BearingwatchError
from edge_agent import sensor_flags as flags

if TYPE_CHECKING:
    from edge_agent.delivery import Outcome

MAX_BEARINGS = 10_000

Config = Annotated[Path | None, Option(help="Settings file. [default: bearingwatch.toml]")]
Json = Annotated[bool, Option("--json", help="End with one line of JSON.")]
_Seconds = Annotated[float | None, Option(help="Stop after this much signal for each sensor.")]
_Timeout = Annotated[
    float, Option(help="Give up after waiting this many seconds for an ack; inf never does.")
]


def agent(
    context: typer.Context,
    *,
    sensor: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A sensor; repeat for more. [default: all configured]"),
    ] = None,
    device: flags.Device = None,
    pipe: flags.Pipe = None,
    sample_format: flags.Format = None,
    bits: flags.Bits = None,
    rate_hz: flags.Rate = None,
    channels: flags.Channels = None,
    input_channels: flags.InputChannels = None,
    mv_per_g: flags.MvPerG = None,
    full_scale_v: flags.FullScaleV = None,
    counts_per_g: flags.CountsPerG = None,
    slowest_rpm: flags.SlowestRpm = None,
    rpm_from: flags.RpmFrom = None,
    simulate: Annotated[bool, Option("--simulate", help="Send a simulated signal.")] = False,
    fault: Annotated[
        str | None, Option(help="Simulate normal, inner_race, outer_race or ball.")
    ] = None,
    severity: Annotated[float | None, Option(help="Its final size, from 0 to 1.")] = None,
    onset: Annotated[float | None, Option(help="Seconds until it begins.")] = None,
    growth: Annotated[float | None, Option(help="Seconds that it then takes to grow.")] = None,
    rpm: Annotated[float | None, Option(help="The simulated speed. [default: 1797]")] = None,
    rpm_end: Annotated[float | None, Option(help="Ramp between --rpm and this speed.")] = None,
    ramp: Annotated[float | None, Option(help="Seconds for one ramp. [default: 30]")] = None,
    bearing: Annotated[str | None, Option(help="The simulated bearing. [default: 6205]")] = None,
    seed: Annotated[int | None, Option(help="The first sensor's seed; the next count up.")] = None,
    simulate_plant: Annotated[
        Path | None, Option(help="A JSON list of scenarios, in place of the options above.")
    ] = None,
    seconds: _Seconds = None,
    timeout: _Timeout = 20.0,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Publish sensors, keeping each frame until it is stored.

    \b
    Examples:
      bearingwatch agent    # the [[agent.sensors]] of the settings
      bearingwatch agent --sensor pump-1 --device 054454
      bearingwatch agent --sensor pump-1 --fault outer_race --onset 10 --growth 30
    """  # noqa: D301
    from bearingwatch.settings import load_settings
    from edge_agent.choice import choose_source
    from edge_agent.delivery import run_agent

    check_positive(seconds=seconds, timeout=timeout)
    settings = load_settings(config)
    with choose_source(settings.agent.sensors, context.params) as source:
        outcome = run_agent(settings, source, timeout_s=timeout)
    _finish(outcome, as_json)


def devices(*, as_json: Annotated[bool, Option("--json", help="A line for each.")] = False) -> None:
    """List the free audio inputs, and what to give as --device.

    \b
    Example:
      bearingwatch devices
    """  # noqa: D301
    from edge_agent.capture.audio import list_devices

    found = [each for each in list_devices() if not each.is_converter]
    if not found:
        raise BearingwatchError(
            "no free audio input: check the cable, stop a running agent, "
            "and see that this user is in the group audio"
        )
    for each in found:
        fields = {"device": each.selectors[0], "name": each.name, "channels": each.channels}
        line = f"device = {json.dumps(each.selectors[0], ensure_ascii=False)}  # {each.describe()}"
        typer.echo(json.dumps(fields) if as_json else line)


def replay(
    paths: Annotated[
        list[Path],
        Argument(
            help=(
                "WAV, FLAC, CSV, MATLAB, NumPy, Parquet, TDMS or UFF files, folders, or manifests."
            )
        ),
    ],
    *,
    speed: Annotated[
        str, Option(metavar="N|max", help="Times real time; max is as fast as acks allow.")
    ] = "1",
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    seconds: _Seconds = None,
    bearings: Annotated[
        int | None,
        Option(
            metavar="N", min=1, max=MAX_BEARINGS, help="Copy the recordings to N sensors in all."
        ),
    ] = None,
    sensor: Annotated[
        str | None, Option(help="Play everything in turn as this sensor. [default: file names]")
    ] = None,
    recorded_times: Annotated[
        bool, Option("--recorded-times", help="Stamp frames with the manifest's recorded_at.")
    ] = False,
    as_live: Annotated[
        bool, Option("--as-live", help="Enter the live plant's history, and send its messages.")
    ] = False,
    rpm: Annotated[str, Option(help="Shaft speed, or a range, in place of the file's.")] = "",
    rate: Annotated[float | None, Option(help="Sample rate in Hz, if the file has none.")] = None,
    channel: Annotated[str | None, Option(help="A channel's name, or its index from 0.")] = None,
    unit: Annotated[str | None, Option(help="g or m/s2, if not in the file.")] = None,
    write_register: Annotated[
        Path | None, Option(help="Write plant.csv rows for these sensors, and send nothing.")
    ] = None,
    bearing: Annotated[str | None, Option(help="For --write-register: such as 6205.")] = None,
    orders: Annotated[
        str | None, Option(help="For --write-register: bpfo=..,bpfi=..,bsf=..,ftf=..")
    ] = None,
    timeout: _Timeout = 20.0,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Publish recordings as if they were sensors. Succeeds only when every frame is stored.

    \b
    Examples:
      bearingwatch replay pump.wav --bearing 6205 --write-register bearingwatch-data/plant.csv
      bearingwatch replay pump.wav --rpm 1480 --speed max
      bearingwatch replay incident/ --sensor pump-1      # in turn, with that sensor's bearing
    """  # noqa: D301
    from bearingwatch.progress import progress_bars
    from bearingwatch.recording_flags import flagged_entries
    from bearingwatch.settings import load_settings
    from edge_agent.clips import find_clips
    from edge_agent.clock import now_s
    from edge_agent.delivery import run_replay
    from edge_agent.playback import Playback
    from edge_agent.tracks import arrange

    playback = Playback(
        speed=_parse_pace(speed),
        loop=loop,
        seconds=seconds or math.inf,
        recorded_times=recorded_times,
        as_live=as_live,
    )
    check_positive(speed=playback.speed, seconds=seconds, timeout=timeout)
    given = flagged_entries(
        paths, rpm=rpm, bearing=bearing, orders=orders, rate_hz=rate, channel=channel, unit=unit
    )
    if (bearing or orders) and not write_register:
        raise BearingwatchError(
            "the scorer takes a sensor's bearing from the register, not from its frames: "
            "add --write-register PATH to write its row, then replay without it"
        )
    settings = load_settings(config)
    clips = find_clips(given)
    tracks = arrange(clips, sensor=sensor, bearings=bearings)
    if write_register:
        from edge_agent.register_rows import save_register

        # Before the first `up`, the id is only the host's name, which the replay will not use.
        agent_id = settings.agent.id if "id" in settings.agent.model_fields_set else ""
        count = save_register(write_register, tracks, agent_id)
        typer.echo(json.dumps({"sensors": count}) if as_json else f"Wrote {count} sensors")
        return
    playback.check(tracks, now_s())
    with progress_bars() as bars:
        total = playback.frame_count(tracks)
        outcome = run_replay(
            settings,
            lambda start_s: bars.track(
                playback.frames(tracks, start_s), total, description="Sending"
            ),
            timeout_s=timeout,
            endless=loop and seconds is None,
        )
    _finish(outcome, as_json)
    typer.echo("`bearingwatch status` and the console show the result.", err=True)


def _parse_pace(text: str) -> float:
    try:
        return math.inf if text.lower() == "max" else float(text)
    except ValueError:
        raise BearingwatchError(f"--speed is a number or max, not {text!r}") from None


def check_positive(**options: float | None) -> None:
    """Refuse an option that was given and is not above 0."""
    for name, value in options.items():
        if value is not None and not value > 0:
            raise BearingwatchError(f"--{name} must be above 0, not {value:g}")


def _finish(outcome: "Outcome", as_json: bool) -> None:
    tally = outcome.tally
    if as_json:
        typer.echo(json.dumps(tally.summary()))
    elif tally.sent:
        typer.echo(f"{tally.stored} of {tally.sent} frames stored")
    if outcome.failure:
        raise BearingwatchError(outcome.failure)
