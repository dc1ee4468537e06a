import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import find_recordings, open_recording

SIGNAL = np.random.default_rng(1).normal(0, 0.1, 3000).round(4).astype(np.float32)
LINES = [f"{index / 12000:.6f},{value:.4f}" for index, value in enumerate(SIGNAL)]


def saved(tmp_path, lines):
    (path := tmp_path / "a.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["a.wav", "a.FLAC"])
def test_audio_comes_in_whole_frames_of_the_chosen_channels(tmp_path, name):
    soundfile.write(tmp_path / name, np.c_[SIGNAL, -SIGNAL], 2000)
    (frame,) = open_recording(tmp_path / name, channel=[1, 0]).frames(1)
    np.testing.assert_allclose(frame, [-SIGNAL[:2000], SIGNAL[:2000]], atol=1e-4)
    with pytest.raises(BearingwatchError, match="--channel: 0, 1"):
        open_recording(tmp_path / name)
    with pytest.raises(BearingwatchError, match="recorded at 2000 Hz"):
        open_recording(tmp_path / name, channel=0, rate_hz=12000)


def test_cut_off_audio_is_named_and_not_padded(tmp_path):
    for path in (tmp_path / "a.wav", tmp_path / "a.flac"):
        soundfile.write(path, np.tile(SIGNAL, 10), 2000)
        path.write_bytes(path.read_bytes()[:20044])
    recording = open_recording(tmp_path / "a.wav")
    assert next(recording.frames(60)).shape == (1, 10000)
    assert "cut off" in recording.warnings[0]
    with pytest.raises(BearingwatchError, match="cut off"):
        list(open_recording(tmp_path / "a.flac").frames(1))


@pytest.mark.parametrize(
    "lines",
    [
        ["time_s,accel_g", *LINES],
        ["\ufeffPump 7", "", "Time;Accel", "s;g"]
        + [line.replace(",", ";").replace(".", ",") for line in LINES],
        ["Sample rate: 12 kHz", "accel (g)"] + [f"{x:.4f}".replace(".", ",") for x in SIGNAL],
        ["stamp,x [g]"] + [f"2024-01-01T10:00:0{line}" for line in LINES],
        ["t (ms)\tx (mg)"] + [f"{i / 12:.3f}\t{x * 1000:.1f}" for i, x in enumerate(SIGNAL)],
        ["time_s,accel_g", *LINES, "0.25"],
    ],
)
def test_text_as_people_save_it_reads_alike(tmp_path, lines):
    recording = open_recording(saved(tmp_path, lines))
    assert (recording.rate_hz, recording.unit) == (12000, "g")
    np.testing.assert_allclose(next(recording.frames(1)), [SIGNAL], atol=1e-6)


@pytest.mark.parametrize(("rate_hz", "digits"), [(25600, 4), (20480, 3), (48828, 6), (12000, 4)])
def test_rate_from_rounded_times(tmp_path, rate_hz, digits):
    lines = [f"{i / rate_hz:.{digits}f},{x}" for i, x in enumerate(np.tile(SIGNAL, 8))]
    assert open_recording(saved(tmp_path, lines)).rate_hz == rate_hz


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (LINES[:100] + LINES[200:], "gap in time before line 101"),
        (LINES + LINES, "backwards at line 3001"),
        ([*LINES[:9], "0.000750,NaN", *LINES[10:]], "not a number at line 10"),
        (["t,x", "n/a,0.1", *LINES[1:]], "line 2 has no readable time"),
        (["t,v (mm/s)", *LINES], "needs acceleration"),
        (["1,25", "3,75"] * 9, "decimal comma"),
        ([line.split(",")[0] for line in LINES], "no vibration"),
    ],
)
def test_bad_text_is_named(tmp_path, lines, cause):
    with pytest.raises(BearingwatchError, match=cause):
        open_recording(saved(tmp_path, lines))


def test_two_records_in_one_mat_keep_their_own_speeds(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, {"X098_DE_time": SIGNAL, "X099_DE_time": SIGNAL, "X099RPM": 1750, "fs": 48000})
    with pytest.raises(BearingwatchError, match=r"X098_DE_time.*X099_DE_time"):
        open_recording(path, channel="DE")
    assert [open_recording(path, channel=name).rpm for name in ("x098", "x099")] == [None, 1750]


def test_folders_list_recordings_in_order(tmp_path):
    for name in ("10.wav", "2.wav", "._2.wav", "README.txt", "manifest.csv"):
        (tmp_path / name).write_text("file\n2.wav\n")
    assert [path.name for path in find_recordings(tmp_path)] == ["2.wav", "10.wav"]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("2004.02.17.07.12.39", {"channel": 0, "rate_hz": 20480}, (20480, None, 20480)),
        ("cwru_209.mat", {"channel": "DE", "rate_hz": 12000}, (12000, 1797, 122136)),
        ("cwru_3001.mat", {"rate_hz": 12000}, (12000, None, 120801)),
        ("digiducer.wav", {"channel": 0}, (8000, None, 170325)),
        ("femto_acc_02700.csv", {"channel": 0}, (25600, None, 2560)),
        ("mfpt_inner.mat", {}, (48828, 1500, 146484)),
    ],
)
def test_published_files_open(real_data, name, options, expected):
    recording = open_recording(real_data / "originals" / name, **options)
    assert (recording.rate_hz, recording.rpm, recording.sample_count) == expected
    for option in options.keys() - ({"channel"} if name == "digiducer.wav" else set()):
        others = {key: value for key, value in options.items() if key != option}
        with pytest.raises(BearingwatchError, match=f"--{option.removesuffix('_hz')}"):
            open_recording(recording.path, **others)


def test_a_manifest_is_not_read_as_a_recording(tmp_path):
    with pytest.raises(BearingwatchError, match="is a manifest"):
        open_recording(saved(tmp_path, ["file,load", "a.wav,1", "b.wav,2"]), rate_hz=12000)
