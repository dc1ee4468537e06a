import itertools
import math
from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags
from bearingwatch.manifest import ManifestEntry
from edge_agent.clips import find_clips
from edge_agent.clock import now_s
from edge_agent.playback import Playback
from edge_agent.tracks import arrange


def record(path, seconds=3, channels=1):
    path.parent.mkdir(exist_ok=True)
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (8000 * seconds, channels))
    soundfile.write(path, noise, 8000)
    return path


def tracks_of(*paths, **naming):
    return arrange(find_clips([ManifestEntry(path=path) for path in paths]), **naming)


def names(tracks):
    return [name for track in tracks for name in track.sensors]


def manifest(folder, *rows):
    record(folder / "rig.wav", channels=2)
    path = folder / "manifest.csv"
    path.write_text("\n".join(["file,channel,label,bearing_id,rpm,recorded_at", *rows]))
    return path


def test_sensors_are_named_after_files_and_never_alike(tmp_path):
    files = [record(tmp_path / name) for name in ("a/p#1.wav", "b/p#1.wav", "fan.flac")]
    assert names(tracks_of(*files)) == ["p_1", "p_1.2", "fan"]
    assert names(tracks_of(*files, bearings=4)) == ["p_1-1", "p_1-2", "p_1.2-1", "fan-1"]
    assert names(tracks_of(*files, sensor="one")) == ["one"]
    with pytest.raises(BearingwatchError, match="leave out"):
        tracks_of(*files, bearings=2)


def test_sensors_are_named_as_the_register_reads_them(tmp_path):
    files = [record(tmp_path / name) for name in ("a/Ku\u0308hler.wav", "b/kühler.wav")]
    assert names(tracks_of(*files)) == ["Kühler", "kühler.2"]


def test_a_folder_is_read_through_its_manifest(tmp_path):
    manifest(tmp_path, "rig.wav,0,normal,b1,1500,", "rig.wav,1,normal,b2,1500,")
    assert names(tracks_of(tmp_path)) == ["rig-ch0", "rig-ch1"]


@pytest.mark.parametrize("speed", [0.5, 1, 7, math.inf])
def test_looped_frames_follow_on_and_never_leave_before_they_end(tmp_path, speed):
    tracks, start_s = tracks_of(record(tmp_path / "a.wav")), now_s()
    played = list(Playback(speed=speed, loop=True, seconds=10).frames(tracks, start_s))
    assert [frame.sequence for _, frame in played] == list(range(10))
    assert set(np.diff([frame.start_ns for _, frame in played])) == {10**9}
    for at_s, frame in played:
        assert frame.flags == Flags.REPLAY
        assert frame.start_ns / 1e9 + frame.seconds <= max(at_s, start_s) + 1e-6
    assert max(played[-1].at_s, start_s) == pytest.approx(start_s + 10 / speed, abs=1e-3)


def test_an_endless_fast_loop_slows_to_real_time_at_the_present(tmp_path, monkeypatch):
    monkeypatch.setattr("edge_agent.playback.ENDLESS_HEAD_START_S", 5.0)
    start_s = now_s() + 1000
    frames = Playback(speed=100, loop=True).frames(tracks_of(record(tmp_path / "a.wav")), start_s)
    due_s = [at_s - start_s for at_s, _ in itertools.islice(frames, 7)]
    assert due_s == pytest.approx([0.01, 0.02, 0.03, 0.04, 0.05, 1, 2], abs=1e-3)


def test_sensors_take_turns_at_full_speed(tmp_path):
    tracks = tracks_of(record(tmp_path / "a.wav"), record(tmp_path / "b.wav"))
    played = Playback(speed=math.inf, loop=True).frames(tracks, now_s())
    assert [frame.sensor for _, frame in itertools.islice(played, 4)] == ["a", "b", "a", "b"]


def test_recorded_times_are_kept_in_order(tmp_path):
    rows = [f"rig.wav,0,normal,b1,1500,2004-02-12T10:{minute}:00Z" for minute in (42, 32)]
    played = Playback(recorded_times=True).frames(tracks_of(manifest(tmp_path, *rows)), now_s())
    first_s = int(datetime(2004, 2, 12, 10, 32, tzinfo=UTC).timestamp())
    assert [(frame.sensor, frame.rpm, frame.start_ns) for _, frame in played] == [
        ("b1", 1500, (first_s + offset_s) * 10**9) for offset_s in (0, 1, 2, 600, 601, 602)
    ]


@pytest.mark.parametrize(
    ("times", "reason"),
    [
        (["2004-02-12T10:32:00", "2004-02-12T10:32:02"], "overwrite"),
        (["2200-01-01T00:00:00"], "future"),
        ([""], "has none"),
    ],
)
def test_recorded_times_that_cannot_be_stored_are_refused(tmp_path, times, reason):
    tracks = tracks_of(manifest(tmp_path, *(f"rig.wav,0,normal,b1,1500,{each}" for each in times)))
    with pytest.raises(BearingwatchError, match=reason):
        Playback(recorded_times=True).check(tracks, now_s())
