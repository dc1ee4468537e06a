import numpy as np
import pytest
import soundfile

from bearingwatch.digiducer import calibration_in
from bearingwatch.errors import BearingwatchError
from bearingwatch.manifest import ManifestEntry
from bearingwatch.recordings import open_recording
from bearingwatch.recordings.chunks import chunk
from bearingwatch.units import Unit


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("Microphone (2- 333D01 10544543667971972140623)", (36679 * 9.80665, 71972 * 9.80665)),
        ("333D01 00544543667971972: USB Audio (hw:1,0)", (36679 * 9.80665, 71972 * 9.80665)),
        ("485B39 205445408388600838000240101", (838860, 838000)),
        ("485B39 305445400419430041900240: USB Audio", (20 * 41943, 20 * 41900)),
    ],
)
def test_a_name_states_the_calibration(name, counts):
    found = calibration_in(name)
    assert (found.serial, found.is_accelerometer) == ("054454", "333D" in name)
    assert found.full_scale == pytest.approx(2**23 / np.array(counts))


@pytest.mark.parametrize("name", ["TMS 333D", "333D01 10544540000071972140623", "333D01 1054454"])
def test_other_names_state_none(name):
    assert calibration_in(name) is None


def test_a_recording_is_one_sensor_in_g(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.full((800, 2), [33000 << 8, 65000 << 8], np.int32), 8000, "PCM_24")
    calibration = chunk(b"CAL1", b"333D01  111111    11111113300065000240101  ")
    path.write_bytes(path.read_bytes().replace(b"data", calibration + b"data", 1))
    for channel in (None, "B"):
        recording = open_recording(path, channel=channel)
        assert recording.unit is Unit.G
        assert next(recording.frames(0.1)) == pytest.approx(np.full((1, 800), 1 / 9.80665))
    with pytest.raises(BearingwatchError, match="two gains"):
        open_recording(path, channel="0,1")
    with pytest.raises(BearingwatchError, match="own calibration"):
        ManifestEntry(path=path, scale=26.0).open()


def test_both_gains_of_the_makers_recording_agree(real_data):
    path = real_data / "originals" / "digiducer.wav"
    a, b = (next(open_recording(path, channel=each).frames(5)).std() for each in "AB")
    assert a == pytest.approx(0.75, abs=0.01)
    assert b == pytest.approx(a, rel=0.01)
