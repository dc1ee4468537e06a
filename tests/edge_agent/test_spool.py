import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.parcel import FrameId, Parcel
from edge_agent.spool import open_spool
from edge_agent.spool_file import SpoolError

CAP = 2**20


def parcel(sequence, sensor="pump"):
    return Parcel(FrameId(sensor, 1, sequence), bytes(8000), float(sequence))


@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(st.dictionaries(st.integers(-(2**63), 2**63 - 1), st.binary(), max_size=5))
def test_frames_survive_a_restart_in_order(tmp_path_factory, payloads):
    path = tmp_path_factory.mktemp("spool") / "new" / "a.sqlite"
    parcels = [Parcel(FrameId("Süd", 1, key), value, 0.5) for key, value in payloads.items()]
    with open_spool(path, CAP) as spool:
        spool.add(parcels)
    with open_spool(path, CAP) as spool:
        assert len(spool) == len(parcels)
        assert [spool.next_except(()) for _ in parcels] == parcels


def test_a_full_spool_thins_every_sensor_evenly_and_counts(tmp_path):
    path = tmp_path / "a.sqlite"
    with open_spool(path, CAP) as spool:
        thinned = spool.add(parcel(n, sensor) for n in range(1000) for sensor in "ab")
        assert thinned == spool.counter("thinned") == 2000 - len(spool)
        assert 0.9 * CAP < path.stat().st_size < 1.01 * CAP
        for sensor in "ab":
            kept = [n for n in range(1000) if spool.get(FrameId(sensor, 1, n))]
            assert kept[0] == 0
            assert kept[-10:] == list(range(990, 1000))
            assert np.diff(kept).max() <= 32


def test_quarantine_keeps_the_newest_within_its_share(tmp_path):
    path = tmp_path / "a.sqlite"
    with open_spool(path, CAP) as spool:
        for sequence in range(20):
            spool.quarantine(parcel(sequence), "bad")
        assert spool.counter("quarantine_dropped") == 7
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT sequence, reason FROM quarantine").fetchall()
    assert rows == [(sequence, "bad") for sequence in range(7, 20)]


def test_a_second_agent_is_kept_out(tmp_path):
    path = tmp_path / "a.sqlite"
    with (
        open_spool(path, CAP),
        pytest.raises(SpoolError, match="another agent"),
        open_spool(path, CAP),
    ):
        pass


def test_a_later_format_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "later"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    before = path.read_bytes()
    with pytest.raises(SpoolError, match="upgrade"), open_spool(path, CAP):
        pass
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "fewest_saved"),
    [
        pytest.param(lambda _: b"junk" * 2000, 0, id="header"),
        pytest.param(lambda data: data[: 4096 * 110], 40, id="cut off"),
        pytest.param(lambda data: data[:81920] + b"\xff" * 12288 + data[94208:], 50, id="pages"),
    ],
)
def test_a_damaged_spool_gives_up_its_readable_frames_and_works_on(tmp_path, damage, fewest_saved):
    path = tmp_path / "a.sqlite"
    with open_spool(path, CAP) as spool:
        spool.add(map(parcel, range(60)))
    path.write_bytes(damage(path.read_bytes()))
    saved = set()
    with open_spool(path, CAP) as spool:
        counted = len(spool)
        for _ in range(70):
            with suppress(SpoolError):
                if (found := spool.next_except(())) and spool.remove([found.id]):
                    saved.add(found.id)
        assert (len(spool), len(saved) + spool.lost) == (0, counted)
        spool.add([parcel(99)])
        assert spool.next_except(()) == parcel(99)
    assert fewest_saved <= len(saved) < 60
    assert {each.name for each in tmp_path.iterdir()} == {"a.sqlite", "a.sqlite.damaged"}
