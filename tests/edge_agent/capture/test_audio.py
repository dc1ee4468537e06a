"""Real PortAudio, reading ALSA devices whose samples come from files."""

import json
import signal
import subprocess
from contextlib import closing

import numpy as np
import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.settings import Settings
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.units import Unit
from edge_agent.capture import audio, capture, devices, probe
from edge_agent.capture.devices import Device, choose
from edge_agent.schedule import Due, Trouble

FIRST = "333D01 11111113300065000240101"
SECOND = "333D01 12222223667971972240101"
RATE = 8000


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Make the given devices the only ones. Samples have the shape (count, channels)."""
    config = tmp_path / "asound.conf"
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(config))

    def plug(present):
        # PortAudio 19.6 aborts unless one entry cannot be opened, as some in every system's cannot.
        lines = ["pcm.null { type null }", "pcm.unusable { type file }"]
        for name, samples in present.items():
            if not (file := tmp_path / f"{name}.raw").exists():
                samples.tofile(file)
            lines.append(
                f'pcm."{name}" {{ type file; slave.pcm null; file "/dev/null"; infile "{file}" }}'
            )
        config.write_text("\n".join(lines))

    return plug


def counts(channels, bits=24, rate=RATE):
    limit = 2 ** (bits - 1)
    return np.random.default_rng(channels).integers(-limit, limit, (3 * rate, channels), np.int32)


def sensor(name, device, **more):
    return SensorSettings(name=name, device=device, **{"rate_hz": RATE} | more)


def frames_of(sensors, seconds):
    return [item.frame for item in capture(sensors, seconds, 30) if isinstance(item, Due)]


def test_a_digiducer_is_read_bit_for_bit_and_in_g(plug_in):
    sent = counts(2, rate=48_000)
    plug_in({FIRST: counts(2), SECOND: sent << 8})
    frames = frames_of([sensor("pump", "222222", rate_hz=48_000)], 2)
    assert np.array_equal(np.hstack([each.samples for each in frames])[0], sent[:96_000, 0])
    assert {(each.unit, each.sample_format) for each in frames} == {(Unit.G, SampleFormat.INT24)}
    assert frames[0].signal()[0] == pytest.approx(sent[:48_000, 0] / 36679 / 9.80665, rel=1e-6)


def test_sensors_share_the_channels_of_a_16_bit_interface(plug_in):
    sent = counts(4, bits=16)
    plug_in({"interface": sent.astype("<i2")})
    triaxial = {"channels": (0, 1, 3), "mv_per_g": (100, 50, 10), "full_scale_v": 5}
    sensors = [
        sensor("a", "interf", bits=16, **triaxial),
        sensor("b", "interf", bits=16, channels=2),
    ]
    a, b = frames_of(sensors, 1)
    assert a.signal() == pytest.approx((sent[:RATE, [0, 1, 3]] / 2**15 * [50, 100, 500]).T)
    assert (a.unit, b.unit) == (Unit.G, Unit.UNKNOWN)
    assert np.array_equal(b.samples[0], sent[:RATE, 2])


@pytest.mark.parametrize(
    ("fault", "words"), [(signal.SIGKILL, "PortAudio ended"), (signal.SIGSTOP, "nothing came")]
)
def test_a_lost_device_is_picked_up_again_and_the_other_goes_on(plug_in, monkeypatch, fault, words):
    children, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1]
    )
    monkeypatch.setattr(audio, "_PIPE_BYTES", 4096)  # a file would fill it with seconds of signal
    first, second = (np.full((120 * RATE, 2), level << 8, np.int32) for level in (1, 2))
    sensors = [sensor(name, name * 6, frame_seconds=0.25) for name in "21"]
    frames, troubles = {"1": [], "2": []}, []
    plug_in({FIRST: first})
    with closing(capture(sensors)) as source:

        def until(condition):
            while not condition():
                if isinstance(item := next(source), Due):
                    frames[item.frame.sensor].append(item.frame)
                elif item:
                    troubles.append(item)

        until(lambda: frames["1"] and troubles)
        assert troubles[0].sensor == "2"
        assert "unplugged" in troubles[0].text
        plug_in({SECOND: second, FIRST: first})  # found late, and under the other's index
        until(lambda: frames["2"] and Trouble("2", "") in troubles)
        children[-1].send_signal(fault)
        until(lambda: any(words in each.text for each in troubles))
        until(lambda: troubles[-1] == Trouble("2", ""))
        until(lambda: any(each.flags == Flags.OVERRUN for each in frames["2"]))
    assert all(child.poll() is not None for child in children)
    assert not any(each.flags for each in frames["1"])
    for name, own in frames.items():
        assert {int(each.samples.max()) for each in own} == {int(name)}
        assert [each.sequence for each in own] == list(range(len(own)))
        assert min(np.diff([each.start_ns for each in own])) > 0.24e9


OVERFLOWING_PORTAUDIO = """
import array
PortAudioError = OSError
query_hostapis = lambda: [{"name": "ALSA"}]
query_devices = lambda: [
    dict(index=0, name="Card (hw:91,0)", hostapi=0, max_input_channels=1, default_samplerate=8000)
]
class RawInputStream:
    def __init__(self, samplerate, **_):
        self.samplerate, self.reads, self.next = samplerate, 0, 0
    def start(self):
        pass
    def read(self, count):
        self.reads += 1
        values = list(range(self.next, self.next + count))
        if self.reads == 20:  # the gap lies within the last block of the second frame
            values[count // 2 :] = [value + 100 for value in values[count // 2 :]]
        self.next = values[-1] + 1
        return array.array("i", [value << 8 for value in values]), self.reads == 21
"""


def test_an_overflow_that_is_told_late_is_flagged_and_not_spliced(tmp_path, monkeypatch):
    """A file device cannot overflow, so this one test has a stand-in for PortAudio."""
    (tmp_path / "sounddevice.py").write_text(OVERFLOWING_PORTAUDIO)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    frames = frames_of([sensor("a", "Card")], 3)
    assert [each.flags for each in frames] == [Flags.NONE, Flags.OVERRUN, Flags.NONE]
    assert all((np.diff(each.samples) == 1).all() for each in frames)


def test_a_probe_gives_a_frame_or_a_remedy_for_each_sensor(plug_in):
    plug_in({FIRST: counts(2), SECOND: counts(2), "card": counts(1)})
    sensors = [
        sensor("good", "111111"),
        sensor("gone", "333333"),
        sensor("gains", "222222", channels=(0, 1)),
        sensor("volts", "card", mv_per_g=100),
    ]
    good, *others = probe(Settings(agent={"sensors": sensors}), 0.5)
    assert isinstance(good.result, Frame)
    assert (good.result.seconds, good.result.flags) == (0.5, Flags.NONE)
    assert "serial 111111, full scale 25.9 g" in good.description
    for found, words in zip(others, ("unplugged", "two gains", "full_scale_v"), strict=True):
        assert words in str(found.result)


def test_devices_lists_what_to_configure(plug_in):
    plug_in({FIRST: counts(2), "default": counts(2)})
    output = subprocess.check_output(bearingwatch_command("devices", "--json"))
    assert json.loads(output)["device"] == "111111"


def listed(*names, system="ALSA"):
    return [
        Device(index=index, name=name, system=system, channels=2, usual_rate_hz=44_100)
        for index, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    ("present", "wanted", "words"),
    [
        (listed(f"{FIRST}: USB Audio (hw:1,0)"), "333D01", "by its serial"),
        (listed(f"{FIRST}: USB Audio (hw:1,0)"), "330006", "unplugged"),
        (listed("Twin: Audio (hw:91,0)", "Twin: Audio (hw:92,0)"), "Twin", "matches 2"),
        (listed("Twin: Audio (hw:91,0)"), "hw:91", "no audio input"),
        (listed("pulse"), "pulse", "resamples"),
        (listed("Box", system="Core Audio"), "Box", "would resample"),
    ],
)
def test_a_choice_that_could_swap_or_resample_is_refused(present, wanted, words):
    with pytest.raises(BearingwatchError, match=words):
        choose(present, wanted, 48_000)


def test_twins_are_told_apart_by_their_usb_ports(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "SOUND_CARDS", tmp_path)
    for card, port in ((1, "1-1.3"), (2, "1-1.2")):
        (tmp_path / f"card{card}").mkdir()
        (tmp_path / f"card{card}" / "device").symlink_to(tmp_path / f"{port}:1.0")
    twins = listed("Twin: Audio (hw:1,0)", "Twin: Audio (hw:2,0)")
    assert choose(twins, "usb:1-1.2", 48_000) is twins[1]
