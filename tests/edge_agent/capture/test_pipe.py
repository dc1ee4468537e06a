import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from bearingwatch import wire
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags
from bearingwatch.sensor_settings import SensorSettings
from edge_agent.capture import capture, rate_check
from edge_agent.capture.tachometer import Tachometer
from edge_agent.clock import now_s
from edge_agent.schedule import Due, Trouble


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(path := tmp_path / "samples")
    return path


def sensor(fifo, **more):
    return SensorSettings(**{"name": "a", "pipe": fifo, "format": "s16le", "rate_hz": 100} | more)


def first(source, kind):
    return next(item for item in source if isinstance(item, kind))


def first_frame(settings, content):
    with ThreadPoolExecutor() as pool, closing(capture([settings])) as source:
        pool.submit(settings.pipe.write_bytes, content)
        return wire.decode(wire.encode(first(source, Due).frame))


@pytest.mark.parametrize("form", ["s16le", "s24le", "s32le", "f32le"])
def test_each_format_arrives_in_g(fifo, form):
    bits = int(form[1:3])
    values = np.random.default_rng(0).integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (100, 2))
    raw = b"".join(int(each).to_bytes(bits // 8, "little", signed=True) for each in values.flat)
    raw = values.astype("<f4").tobytes() if form == "f32le" else raw
    frame = first_frame(sensor(fifo, format=form, channels=1, counts_per_g=250), raw)
    assert frame.signal()[0] == pytest.approx(values[:, 1] / 250, rel=1e-6)


def test_a_slow_shaft_gets_twenty_revolutions(fifo, tmp_path):
    assert first_frame(sensor(fifo, slowest_rpm=120), bytes(2000)).seconds == 10
    (meter := tmp_path / "hz").write_text("4\n")
    assert first_frame(sensor(fifo, rpm_from=meter, rpm_factor=60), bytes(1000)).seconds == 5


def test_a_nan_breaks_the_frame(fifo):
    values = np.arange(200, dtype="<f4")
    values[55] = np.nan
    frame = first_frame(sensor(fifo, format="f32le"), values.tobytes())
    assert (frame.flags, frame.samples[0, 0]) == (Flags.OVERRUN, 60)


def test_a_stall_and_a_new_writer_are_reported_and_bytes_stay_in_step(fifo):
    raw = np.arange(400, dtype="<i2").tobytes()
    with closing(capture([sensor(fifo)])) as source:
        next(source)
        with fifo.open("wb", buffering=0) as writer:
            writer.write(raw[:307])
            assert first(source, Due).frame.flags == Flags.NONE
            assert "nothing came" in first(source, Trouble).text
            writer.write(raw[307:551])
            frame = first(source, Due).frame
            assert (frame.flags, list(frame.samples[0])) == (Flags.OVERRUN, [*range(153, 253)])
        while "has ended" not in first(source, Trouble).text:
            pass
        fifo.write_bytes(raw[:200])
        frame = first(source, Due).frame
        assert (frame.flags, list(frame.samples[0])) == (Flags.OVERRUN, [*range(100)])


def test_a_second_reader_takes_no_samples_from_the_first(fifo):
    with closing(capture([sensor(fifo)])) as source, closing(capture([sensor(fifo)])) as second:
        next(source)
        with fifo.open("wb", buffering=0) as writer:
            writer.write(bytes(200))
            first(source, Due)
            assert "in use" in first(second, Trouble).text


def test_a_stale_speed_is_reported_and_not_sent(fifo, tmp_path):
    (meter := tmp_path / "rpm").write_text("1480\n")
    os.utime(meter, (0, time.time() - 100))
    with closing(capture([sensor(fifo, rpm_from=meter, rpm_max_age_s=0.1)])) as source:
        assert "no speed" in first(source, Trouble).text
        fifo.write_bytes(bytes(200))
        assert first(source, Due).frame.rpm is None


@pytest.mark.parametrize("is_pipe", [True, False])
def test_a_tachometer_gives_its_last_whole_line_until_that_is_stale(tmp_path, is_pipe):
    path = tmp_path / "rpm"
    if is_pipe:
        os.mkfifo(path)
    with closing(Tachometer(path)) as meter:
        meter.poll()
        path.write_text("1400\r\n-1480.5\r\n14")
        while meter.latest(60) is None:
            meter.poll()
        assert meter.during(now_s(), now_s() + 1, 60) == 1480.5
        assert meter.during(now_s() + 60, now_s() + 61, 60) is None
        path.write_text("nan\n")
        while not meter.problem:
            meter.poll()
        assert meter.latest(60) == 1480.5


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"channels": 1}, "named 2 times"),
        ({"name": "b"}, "its own channels"),
        ({"name": "b", "channels": 1, "rate_hz": 200}, "same rate_hz"),
    ],
)
def test_sensors_that_clash_are_refused(fifo, other, words):
    with pytest.raises(BearingwatchError, match=words):
        next(capture([sensor(fifo), sensor(fifo, **other)]))


def test_frames_at_a_wrong_rate_are_flagged(fifo, monkeypatch):
    monkeypatch.setattr(rate_check, "WINDOW_S", 0.2)
    with closing(capture([sensor(fifo)])) as source:
        next(source)
        with fifo.open("wb", buffering=0) as writer:
            for _ in range(10):
                writer.write(bytes(20))
                time.sleep(0.15)
            assert first(source, Due).frame.flags == Flags.WRONG_RATE
