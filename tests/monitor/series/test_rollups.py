"""Minute and hour rows on real InfluxDB. Each `roll` is a new start of the monitor."""

import random
import time
from contextlib import closing
from statistics import fmean

import pytest

from bearingwatch.schema import FRAME, LIVE, REPLAY, Row, arrival_row
from bearingwatch.store import StoreError
from monitor.series import rollups
from monitor.series.summaries import HOUR_NS, MINUTE_NS
from monitor.status import NS

HOUR = time.time_ns() // HOUR_NS * HOUR_NS - 5 * HOUR_NS


@pytest.fixture
def roll(store, tmp_path, monkeypatch):
    monkeypatch.setattr(rollups, "_BUDGET_S", 1000)

    def send_and_roll(*frames):
        if frames:
            store.write(frames)
            store.write([arrival_row(frames, scorer="a", time_ns=time.time_ns())])
        with closing(rollups.Rollups(store, tmp_path)) as running:
            running.update()

    return send_and_roll


def frame(time_ns, rms_g, sensor="a", source=LIVE):
    fields = {"verdict": "normal", "rms_g": rms_g, "p_wear": rms_g / 2}
    tags = {"sensor": sensor, "source": source}
    return Row(measurement=FRAME, tags=tags, time_ns=time_ns, fields=fields)


def rolled(store, measurement):
    return {
        (row["sensor"], row["source"], row["time"]): pytest.approx(
            (row["frames"], row["rms_g"], 2 * row["p_wear"], row["max_rms_g"])
        )
        for row in store.query(f"SELECT * FROM history.{measurement}")
    }


def test_frames_in_any_order_give_the_rows_worked_out_by_hand(roll, store, monkeypatch):
    monkeypatch.setattr(rollups, "_PLANNED_ROWS", 50)
    chance = random.Random(1)
    frames = [
        frame(start_ns + second * NS, chance.random(), sensor, source)
        for sensor, source, start_ns in [
            ("a", LIVE, HOUR),
            ("ü 1.b", LIVE, HOUR),
            ("a", REPLAY, HOUR),
            ("a", REPLAY, 300_000 * HOUR_NS),
        ]
        for second in chance.sample(range(7200), 100)
    ]
    chance.shuffle(frames)
    for first in (0, 100, 200, 0, 300):
        roll(*frames[first : first + 100])

    levels, parts = {}, {}
    for each in frames:
        place = *each.tags.values(), each.time_ns // MINUTE_NS * MINUTE_NS
        levels.setdefault(place, []).append(each.fields["rms_g"])
    minutes = {place: (len(v), fmean(v), fmean(v), max(v)) for place, v in levels.items()}
    assert rolled(store, "frame_1m") == minutes
    for (*key, time_ns), minute in minutes.items():
        parts.setdefault((*key, time_ns // HOUR_NS * HOUR_NS), []).append(minute)
    assert rolled(store, "frame_1h") == {
        place: tuple(
            how(column)
            for how, column in zip((sum, fmean, fmean, max), zip(*each, strict=True), strict=True)
        )
        for place, each in parts.items()
    }


def test_rollups_outlive_their_frames_and_a_straggler(roll, store):
    roll(frame(HOUR, 1.0), frame(HOUR + NS, 3.0))
    store.query("DELETE FROM frame")
    roll(frame(HOUR + 2 * NS, 50.0))
    for measurement in ("frame_1m", "frame_1h"):
        assert rolled(store, measurement) == {("a", LIVE, HOUR): (2, 2, 2, 3)}


def test_a_minute_waits_for_its_end(roll, store):
    roll(frame(time.time_ns() + 5 * MINUTE_NS, 1.0))
    assert rolled(store, "frame_1m") == {}


def test_a_failed_write_is_made_up_for(roll, store, services, monkeypatch):
    def stop_first(*arguments, **options):
        services.database.stop()
        save(*arguments, **options)

    save = rollups.save
    with monkeypatch.context() as patch:
        patch.setattr(rollups, "save", stop_first)
        with pytest.raises(StoreError):
            roll(frame(HOUR, 1.0))
    services.database.start()
    roll()
    assert rolled(store, "frame_1h") == {("a", LIVE, HOUR): (1, 1, 1, 1)}
