"""The `agent` and `replay` commands."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bearingwatch.errors import BearingwatchError
from bearingwatch.number_text import parse_speed

if TYPE_CHECKING:
    from edge_agent.delivery import Outcome

MAX_BEARINGS = 10_000

_Config = Annotated[Path | None, Option(help="Settings file. [default: bearingwatch.toml]")]
_Json = Annotated[bool, Option("--json", help="End with one line of JSON.")]
_Seconds = Annotated[float | None, Option(help="Stop after this much signal for each sensor.")]
_Timeout = Annotated[
    float, Option(help="Give up after waiting this many seconds for an ack; inf never does.")
]


def agent(
    *,
    sensor: Annotated[
        list[str] | None, Option(help="A sensor's name; repeat for more. [default: simulated]")
    ] = None,
    fault: Annotated[str, Option(help="normal, inner_race, outer_race or ball.")] = "normal",
    severity: Annotated[float, Option(help="The fault's final size, from 0 to 1.")] = 1.0,
    onset: Annotated[float, Option(help="Seconds until the fault begins.")] = 0.0,
    growth: Annotated[float, Option(help="Seconds that it then takes to grow.")] = 0.0,
    rpm: Annotated[float, Option(help="Shaft speed.")] = 1797.0,
    rpm_end: Annotated[float | None, Option(help="Ramp between --rpm and this speed.")] = None,
    ramp: Annotated[float, Option(help="Seconds for one ramp.")] = 30.0,
    bearing: Annotated[str, Option(help="The simulated bearing.")] = "6205",
    rate: Annotated[float, Option(help="Sample rate in Hz.")] = 12000.0,
    seed: Annotated[int, Option(help="The first sensor's seed; the next ones count up.")] = 0,
    simulate_plant: Annotated[
        Path | None, Option(help="A JSON list of scenarios, in place of the options above.")
    ] = None,
    seconds: _Seconds = None,
    timeout: _Timeout = 20.0,
    config: _Config = None,
    as_json: _Json = False,
) -> None:
    """Publish simulated sensors, keeping each frame until it is stored.

    \b
    Example:
      bearingwatch agent --sensor pump-1 --fault outer_race --onset 10 --growth 30
    """  # noqa: D301
    from bearingwatch.settings import load_settings
    from bearingwatch.simulator import Scenario
    from edge_agent.delivery import run_agent
    from edge_agent.simulated import read_plant, simulate

    _check_positive(seconds=seconds, timeout=timeout)
    scenarios = [
        Scenario(
            sensor=name,
            seed=seed + index,
            fault=fault,
            severity=severity,
            onset_s=onset,
            growth_s=growth,
            rpm=rpm,
            rpm_end=rpm_end,
            ramp_s=ramp,
            bearing=bearing,
            rate_hz=rate,
        )
        for index, name in enumerate(sensor or ["simulated"])
    ]
    if simulate_plant:
        if scenarios != [Scenario(sensor="simulated")]:
            raise BearingwatchError("--simulate-plant describes every sensor: give it alone")
        scenarios = read_plant(simulate_plant)
    outcome = run_agent(
        load_settings(config),
        lambda start_s: simulate(scenarios, start_s, seconds or math.inf),
        timeout_s=timeout,
    )
    _finish(outcome, as_json)


def replay(
    paths: Annotated[
        list[Path], Argument(help="WAV, FLAC, .mat or CSV recordings, folders, or manifests.")
    ],
    *,
    speed: Annotated[
        str, Option(metavar="N|max", help="Times real time; max is as fast as acks allow.")
    ] = "1",
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    seconds: _Seconds = None,
    bearings: Annotated[
        int | None, Option(min=1, max=MAX_BEARINGS, help="Copy the recordings to N sensors in all.")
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
    config: _Config = None,
    as_json: _Json = False,
) -> None:
    """Publish recordings as if they were sensors. Succeeds only when every frame is stored.

    \b
    Examples:
      bearingwatch replay pump.wav --bearing 6205 --write-register bearingwatch-data/plant.csv
      bearingwatch replay pump.wav --rpm 1480 --speed max
    """  # noqa: D301
    from bearingwatch.bearing_text import parse_bearing
    from bearingwatch.manifest import ManifestEntry
    from bearingwatch.recordings.labels import parse_unit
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
    _check_positive(speed=playback.speed, seconds=seconds, timeout=timeout)
    if bearing and orders:
        raise BearingwatchError("give --bearing or --orders, not both")
    if (bearing or orders) and not write_register:
        raise BearingwatchError(
            "the scorer takes a sensor's bearing from the register, not from its frames: "
            "add --write-register PATH to write its row, then replay without it"
        )
    settings = load_settings(config)
    options = ManifestEntry(
        path=Path(),
        rate_hz=rate,
        channel=channel,
        unit=parse_unit(unit) if unit else None,
        kinematics=replace(
            parse_speed(rpm), orders=parse_bearing(text) if (text := bearing or orders) else None
        ),
    )
    clips = find_clips([replace(options, path=path) for path in paths])
    tracks = arrange(clips, sensor=sensor, bearings=bearings)
    if write_register:
        from edge_agent.register_rows import save_register

        # Before the first `up`, the id is only the host's name, which the replay will not use.
        agent_id = settings.agent.id if "id" in settings.agent.model_fields_set else ""
        count = save_register(write_register, tracks, agent_id)
        typer.echo(json.dumps({"sensors": count}) if as_json else f"Wrote {count} sensors")
        return
    playback.check(tracks, now_s())
    outcome = run_replay(
        settings,
        lambda start_s: playback.frames(tracks, start_s),
        timeout_s=timeout,
        endless=loop and seconds is None,
    )
    _finish(outcome, as_json)


def _parse_pace(text: str) -> float:
    try:
        return math.inf if text.lower() == "max" else float(text)
    except ValueError:
        raise BearingwatchError(f"--speed is a number or max, not {text!r}") from None


def _check_positive(**options: float | None) -> None:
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
