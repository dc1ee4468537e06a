"""The `record` command."""

# ruff: noqa: ARG001 (flags that describe a sensor are read from the context)

import json
import logging
import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bearingwatch.errors import BearingwatchError
from bearingwatch.typed_text import as_seen
from edge_agent import sensor_flags as flags
from edge_agent.commands import Config, Json, check_positive

if TYPE_CHECKING:
    from bearingwatch.frame import Frame
    from edge_agent.recorder.takes import Takes
    from edge_agent.schedule import Due, Trouble

INPUT_PATIENCE_S = 5.0
BROKER_PATIENCE_S = 70.0  # more than the longest frame

log = logging.getLogger(__name__)


def record(
    context: typer.Context,
    path: Annotated[Path, Argument(help="A new WAV file.")],
    *,
    seconds: Annotated[float, Option(help="How much to record; inf goes on until Ctrl-C.")] = 10.0,
    sensor: Annotated[str | None, Option(help="Which sensor, if there are several.")] = None,
    from_broker: Annotated[
        bool, Option("--from-broker", help="Listen to a running agent, as the monitor does.")
    ] = False,
    rpm: Annotated[str, Option(help="The speed or range to state in the file.")] = "",
    bearing: Annotated[str | None, Option(help="The bearing to state in the file.")] = None,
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
    timeout: Annotated[
        float | None, Option(help="Give up after this many silent seconds. [default: 5, broker 70]")
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Save a sensor's frames as a WAV file.

    `diagnose` and `replay` then score them as they were scored live.

    \b
    Examples:
      bearingwatch record pump.wav --device 054454 --rpm 1480 --bearing 6205
      bearingwatch record pump.wav --from-broker --sensor pump-1 --seconds 60
    """  # noqa: D301
    from bearingwatch.bearing_text import parse_bearing
    from bearingwatch.number_text import parse_speed
    from bearingwatch.register import Register, read_register
    from bearingwatch.settings import load_settings
    from edge_agent.capture import capture
    from edge_agent.recorder.overheard import overhear
    from edge_agent.recorder.takes import Takes

    check_positive(seconds=seconds, timeout=timeout)
    sensor = sensor and as_seen(sensor)
    flagged = flags.flagged_settings(context.params)
    settings = load_settings(config, role="monitor" if from_broker else "agent")
    register = read_register(settings.register_path) if settings.register_path else Register()
    if from_broker:
        if flagged or not sensor:
            raise BearingwatchError("--from-broker needs --sensor, and takes no input's flags")
    else:
        names = [sensor] if sensor else ["recorded"] if device or pipe else []
        chosen, *others = flags.chosen_sensors(settings.agent.sensors, names, flagged)
        if others:
            raise BearingwatchError("several sensors are configured: choose one with --sensor")
        sensor = chosen.name
    kinematics = replace(parse_speed(rpm), orders=parse_bearing(bearing) if bearing else None)
    if entry := register.get(sensor):
        kinematics = kinematics.filled_from(entry.kinematics)
    takes = Takes(path, kinematics)
    if from_broker:
        _save(
            overhear(settings.broker, sensor, register, timeout or BROKER_PATIENCE_S),
            takes,
            seconds,
        )
    else:
        if not (chosen.slowest_rpm or chosen.frame_seconds or chosen.rpm_from):
            chosen = chosen.model_copy(update={"frame_seconds": kinematics.frame_seconds})
        _save(capture([chosen], seconds, timeout or INPUT_PATIENCE_S), takes, seconds)
    files = list(map(str, takes.paths))
    summary = {"files": files, "seconds": takes.seconds}
    typer.echo(json.dumps(summary) if as_json else _saved(takes))


def _save(
    source: "Generator[Frame | Due | Trouble | None]", takes: "Takes", seconds: float
) -> None:
    from bearingwatch.progress import progress_bars
    from bearingwatch.stopping import stop_request
    from edge_agent.schedule import Due, Trouble

    try:
        with stop_request() as stop, closing(source), closing(takes), progress_bars() as bars:
            task = bars.add_task("Recording", total=seconds if math.isfinite(seconds) else None)
            for item in source:
                if isinstance(item, Trouble):
                    log.warning("%s: %s", item.sensor, item.text or "mended")
                elif item:
                    takes.add(item.frame if isinstance(item, Due) else item)
                    bars.update(task, completed=takes.seconds)
                if stop.is_set() or takes.seconds >= seconds:
                    break
    except BearingwatchError as error:
        if not takes.seconds:
            raise
        raise BearingwatchError(f"{error}. {_saved(takes)}") from error
    if not takes.seconds:
        raise BearingwatchError("stopped before the first frame: nothing was saved")


def _saved(takes: "Takes") -> str:
    first, *others = takes.paths
    more = f" to {others[-1]}: {len(takes.paths)} files, each unbroken" if others else ""
    return f"Saved {takes.seconds:g} s in {first}{more}"
