import numpy as np
import pytest
import pyuff

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import open_recording

SIGNAL = np.random.default_rng(1).normal(0, 0.1, 3001)
TIMES = np.arange(len(SIGNAL)) / 12000


@pytest.fixture(params=[0, 1], ids=["ascii", "binary"])
def save(request, tmp_path):
    usual = {
        "type": 58,
        "binary": request.param,
        "func_type": 1,
        "rsp_node": 1,
        "rsp_dir": 3,
        "ref_node": 0,
        "ref_dir": 0,
        "abscissa_spacing": 1,
        "abscissa_spec_data_type": 17,
        "ordinate_spec_data_type": 12,
        "orddenom_spec_data_type": 0,
        "x": TIMES,
        "data": SIGNAL,
    }

    def write(*datasets):
        (path := tmp_path / "a.uff").unlink(missing_ok=True)
        whole = [each if "type" in each else usual | each for each in datasets]
        pyuff.UFF(str(path)).write_sets(whole, mode="add")
        return path

    return write


@pytest.mark.parametrize("spacing", [0, 1], ids=["listed times", "even"])
def test_rate_unit_and_speed_come_from_the_dataset(save, spacing):
    stated = {"ordinate_axis_units_lab": "g", "id4": "RPM: 1480", "abscissa_spacing": spacing}
    recording = open_recording(save(stated))
    assert (recording.rate_hz, recording.unit, recording.rpm) == (12000, "g", 1480)
    np.testing.assert_allclose(next(recording.frames(1)), [SIGNAL], atol=1e-7)


def test_the_units_dataset_and_a_speed_channel_count(save):
    units = {"type": 164, "units_code": 5, "length": 1e3, "force": 1e3, "temp": 1, "temp_offset": 0}
    speed = {"ordinate_spec_data_type": 19, "data": 1480 + SIGNAL}
    recording = open_recording(save(units, speed, {}))
    assert (recording.unit, round(recording.rpm)) == ("m/s2", 1480)
    np.testing.assert_allclose(next(recording.frames(1)), [SIGNAL / 1000], atol=1e-9)


def test_a_choice_is_listed(save):
    path = save({"id1": "DE"}, {"rsp_node": 2, "rsp_dir": -1}, {"ordinate_spec_data_type": 13})
    with pytest.raises(BearingwatchError, match=r"0 \(DE node 1 Z\), 1 \(node 2 -X\), 2 .*a force"):
        open_recording(path)
    assert open_recording(path, channel="de").channels == ("DE node 1 Z",)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ordinate_spec_data_type": 8}, "is a displacement"),
        ({"ordinate_spec_data_type": 11}, "is a velocity"),
        ({"ordinate_spec_data_type": 0, "ordinate_axis_units_lab": "N"}, "is a force"),
        ({"func_type": 9, "abscissa_spec_data_type": 18}, "is a spectrum"),
        ({"func_type": 4, "data": 1j * SIGNAL}, "is a spectrum"),
        ({"abscissa_spacing": 0, "x": TIMES + (TIMES > 0.1) / 100}, "gap in time"),
        ({"data": TIMES, "ordinate_spec_data_type": 0}, "no vibration"),
    ],
)
def test_what_cannot_be_scored_is_named(save, fields, cause):
    with pytest.raises(BearingwatchError, match=cause):
        open_recording(save(fields))


def test_a_cut_off_file_does_not_lose_a_channel_in_silence(save):
    first = len(save({}).read_bytes())
    whole = (path := save({}, {})).read_bytes()
    for content in (whole[:-500], whole[: first + 7], whole[:-500] + whole[-100:]):
        path.write_bytes(content)
        with pytest.raises(BearingwatchError, match="cut off"):
            open_recording(path, channel=0)


def test_a_nan_is_named(save):
    path = save({"data": np.r_[SIGNAL[:9], 7.0, SIGNAL[10:]]})  # the writer would make a NaN 0
    content = path.read_bytes().replace(b"7.00000000000e+00", b"NaN".rjust(17))
    path.write_bytes(content.replace(np.float64(7).tobytes(), np.float64("nan").tobytes()))
    with pytest.raises(BearingwatchError, match="not a number at sample 9"):
        open_recording(path)
