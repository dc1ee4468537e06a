"""What goes first when room is short, and what a restart finds."""

import shutil

import pytest

from bearingwatch.errors import BearingwatchError
from monitor.events import Action, Event
from monitor.evidence import archive
from monitor.evidence.archive import NOW, Archive, Kept, NoRoomError
from monitor.evidence.cases import reviews_of, worth_of
from monitor.status import Change, Key, Level

PUMP, SIZE = Key("pump"), 20_000


def kept(start_ns, kind, raised_ns=0):
    return Kept(start_ns, kind, 1, start_ns, raised_ns, SIZE)


def event(action, row_ns):
    return Event(key=PUMP, action=action, time_ns=row_ns, row_ns=row_ns, fault="ball")


def change(time_ns, level):
    return Change(time_ns=time_ns, level=level, fault="ball", reason="")


def opened(folder, files=100, events=()):
    def ranked(everything):
        for key, own in everything.items():
            for rank, each in zip(worth_of(key, own, (), events), own, strict=True):
                yield rank, each, key

    found = Archive(folder, files * SIZE, ranked)
    found.load()
    return found


def fill(store, *files, key=PUMP):
    for each in files:
        store.add(key, each, bytes(SIZE))


def on_disk(folder):
    return sorted(int(path.name.split("-")[0]) for path in folder.rglob("*.wav"))


@pytest.fixture(autouse=True)
def _any_disk(monkeypatch):
    monkeypatch.setattr(archive, "LEFT_FREE_BYTES", 0)
    monkeypatch.setattr(archive, "_SPARE_SHARE", 0)


def test_snapshots_go_first_and_baselines_and_cases_stay(tmp_path):
    store = opened(tmp_path, 5, [event(Action.CONFIRMED, 3)])
    fill(store, kept(1, "baseline"), kept(2, "alarm", 2), kept(4, "alarm", 4))
    fill(store, kept(5, "snapshot"), kept(6, "snapshot"), kept(7, "snapshot"))
    assert on_disk(tmp_path) == [1, 2, 4, 6, 7]
    fill(store, *(kept(start_ns, "alarm", 4) for start_ns in (8, 9, 10)))
    assert on_disk(tmp_path) == [1, 2, 8, 9, 10]
    with pytest.raises(NoRoomError):
        fill(store, kept(11, "snapshot"))
    with pytest.raises(NoRoomError):
        fill(store, kept(12, "alarm", 12), key=Key("pump", "replay"))
    assert (on_disk(tmp_path), store.size) == ([1, 2, 8, 9, 10], 5 * SIZE)
    fill(store, kept(13, NOW))
    assert on_disk(tmp_path) == [1, 2, 9, 10, 13]


def test_it_leaves_room_on_a_nearly_full_disk(tmp_path, monkeypatch):
    store = opened(tmp_path)
    fill(store, kept(1, "baseline"))
    monkeypatch.setattr(archive, "LEFT_FREE_BYTES", shutil.disk_usage(tmp_path).total)
    with pytest.raises(NoRoomError, match="nearly full"):
        fill(store, kept(2, "alarm", 2))
    assert on_disk(tmp_path) == [1]


def test_a_restart_finds_the_files_and_clears_what_was_unfinished(tmp_path):
    store, key = opened(tmp_path), Key("Pümpe 1.a..")
    fill(store, kept(1, "baseline"), kept(2, NOW), key=key)
    folder = store.path(key, kept(1, "baseline")).parent
    (folder / ".3-alarm-1-3-3.wav.draft").touch()
    (folder / "my notes.txt").touch()
    assert opened(tmp_path).of(key) == (kept(1, "baseline"),)
    assert {path.name for path in folder.iterdir()} == {"1-baseline-1-1-0.wav", "my notes.txt"}


@pytest.mark.parametrize("key", [Key("../pump"), Key("a/b"), Key(".."), Key("pump", "..")])
def test_a_name_cannot_leave_the_folder(tmp_path, key):
    with pytest.raises(BearingwatchError):
        fill(opened(tmp_path / "evidence"), kept(1, "baseline"), key=key)
    assert on_disk(tmp_path) == []


@pytest.mark.parametrize("forgotten", [0, 2, 4])
def test_a_review_covers_its_own_spell_and_baseline_alone(forgotten):
    changes = [change(*each) for each in ((10, Level.WARNING), (20, 0), (30, Level.ALARM), (40, 0))]
    baseline, lead_in, case = kept(1, "baseline"), kept(29, "alarm"), kept(30, "alarm", 30)
    files = [baseline, kept(10, "alarm", 10), lead_in, case, kept(50, "snapshot")]
    events = [event(Action.CONFIRMED, 35), event(Action.REJECTED, 40)]
    found = reviews_of(files, changes[forgotten:], events)
    assert found == {baseline: events[1], case: events[1]}
