"""Sorts named series of numbers into clocks, speeds and vibration, for any tabular format."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.contents import RATE_TOLERANCE, Channel, Contents, Samples
from bearingwatch.recordings.quantities import SPECTRUM, other_quantity, unit_of
from bearingwatch.recordings.roles import Column, Role, role_of, seconds_in
from bearingwatch.recordings.series import Numbers
from bearingwatch.recordings.timebase import MIN_PLAUSIBLE_RATE_HZ, Place, rate_from_times

STEADY_SPREAD = 0.03
MOST_SPEEDS = 200_000

Roles = dict[Role, list[Column]]


def contents_of(
    columns: Sequence[Column], place: Place = "sample {}".format, warnings: tuple[str, ...] = ()
) -> Contents:
    """Return the vibration among `columns`. `place` names a sample in a message."""
    roles: Roles = defaultdict(list)
    for column in columns:
        roles[role_of(column)].append(column)
    signals = roles.pop(Role.SIGNAL, [])
    passed_over = tuple(f"{each.name!r} is {role}" for role in roles for each in roles[role])
    shared: dict[tuple[str, int], Channel] = {}
    channels = []
    for column in signals:
        if (key := (column.group, column.values.length)) not in shared:
            shared[key] = _from_neighbours(column, roles, place)
        channels.append(_channel(column, shared[key]))
    return Contents(
        channels=channels,
        read_blocks=partial(_blocks, signals),
        find_holes=lambda index: _holes(signals[index], place),
        warnings=warnings,
        passed_over=passed_over,
    )


def _from_neighbours(column: Column, roles: Roles, place: Place) -> Channel:
    """Return what the columns beside a signal say of it."""
    length = column.values.length

    def beside(role: Role) -> list[Column]:
        return _nearest(column, [each for each in roles[role] if each.values.length == length])

    found = Channel(
        name=column.name,
        sample_count=length,
        rpm=_steady(beside(Role.SPEED) or _nearest(column, roles[Role.SPEED])),
        quantity=SPECTRUM if beside(Role.FREQUENCY) else "",
    )
    try:
        rate_hz = _clock_rate(beside(Role.TIME), place) or _clock_rate(beside(Role.CLOCK), place)
    except BearingwatchError as error:
        return replace(found, flaw=str(error))
    return replace(found, rate_hz=rate_hz or _steady(beside(Role.RATE)))


def _nearest(column: Column, others: Sequence[Column]) -> list[Column]:
    """Return those in a column's own group, or else in the closest group around it."""
    around = [each for each in others if column.group.startswith(each.group)]
    depth = max((len(each.group) for each in around), default=0)
    return [each for each in around if len(each.group) == depth]


def _channel(column: Column, shared: Channel) -> Channel:
    flaw, stated, timed = shared.flaw, column.rate_hz, shared.rate_hz
    if stated and timed and not math.isclose(stated, timed, rel_tol=RATE_TOLERANCE):
        flaw = f"it states a rate of {stated:g} Hz, but its times give {timed:g} Hz"
    own = column.quantity or other_quantity(column.name, column.label, column.unit_label)
    return replace(
        shared,
        name=column.name,
        rate_hz=stated or timed,
        unit=unit_of(column.label, column.unit_label)[0],
        rpm=shared.rpm if column.rpm is None else column.rpm,
        quantity=shared.quantity or own,
        flaw=flaw,
    )


def _clock_rate(clocks: Sequence[Column], place: Place) -> float | None:
    """Return the rate that the sound clocks agree on. A coarse one may stand beside a fine one."""
    rates, errors = [], []
    for clock in clocks:
        try:
            rate = rate_from_times(clock.values, place)
        except BearingwatchError as error:
            errors.append(error)
            continue
        if rate and (seconds := seconds_in(clock)):
            rates.append(round(rate / seconds, 6))
        elif rate and rate >= MIN_PLAUSIBLE_RATE_HZ:
            rates.append(rate)
    if errors and not rates:
        raise errors[0]
    agree = rates and math.isclose(min(rates), max(rates), rel_tol=RATE_TOLERANCE)
    return rates[0] if agree else None


def _steady(columns: Sequence[Column]) -> float | None:
    if len(columns) != 1 or not columns[0].values.length:
        return None
    step = 1 + columns[0].values.length // MOST_SPEEDS
    spread = np.concatenate([block[::step].copy() for _, block in columns[0].values.blocks()])
    if not (spread := spread[np.isfinite(spread)]).size:  # a slow channel has blanks between
        return None
    low, middle, high = np.percentile(spread, [1, 50, 99])
    return float(middle) if middle > 0 and high - low <= STEADY_SPREAD * middle else None


def _blocks(signals: Sequence[Column], indices: Sequence[int], length: int) -> Iterator[Samples]:
    chosen = [signals[index] for index in indices]
    scales = [unit_of(column.label, column.unit_label)[1] for column in chosen]
    for start in range(0, chosen[0].values.length, length):
        parts = (column.values.part(start, start + length) for column in chosen)
        yield np.stack(list(map(_samples, parts, scales)))


def _samples(values: Numbers, scale: float) -> Samples:
    with np.errstate(over="ignore", invalid="ignore"):
        return (values * scale).astype(np.float32)


def _holes(column: Column, place: Place) -> str:
    first, count, scale = 0, 0, unit_of(column.label, column.unit_label)[1]
    for start, block in column.values.blocks():
        if (bad := np.flatnonzero(~np.isfinite(_samples(block, scale)))).size:
            first, count = first if count else start + int(bad[0]), count + bad.size
    if count:
        return (
            f"{column.name!r} is blank, NaN or not a number at {place(first)}"
            f"{f' and {count - 1} more' if count > 1 else ''}. "
            "Missing samples are not made up: keep an unbroken stretch"
        )
    return ""
