"""Audio inputs, and which of them a sensor's `device` means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bearingwatch.digiducer import Calibration, calibration_in
from bearingwatch.errors import BearingwatchError

SOUND_CARDS = Path("/sys/class/sound")
_CARD = re.compile(r" \(hw:(\d+),\d+\)")  # the number changes with the order of plugging in
_USB_INTERFACE = re.compile(r"(\d+-[\d.]+):\d+\.\d+")
_CONVERTERS = re.compile(
    r"(sys)?default|pulse|pipewire|jack|oss|lavrate|samplerate|speex(rate)?|upmix|vdownmix"
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Device:
    """An input as PortAudio lists it. `system` is ALSA, Core Audio or the like."""

    index: int
    name: str
    system: str
    channels: int
    usual_rate_hz: float

    @property
    def calibration(self) -> Calibration | None:
        """What a Digiducer's name states."""
        return calibration_in(self.name)

    @property
    def is_plugin(self) -> bool:
        """Whether ALSA's software stands between us and the hardware."""
        return self.system == "ALSA" and not _CARD.search(self.name)

    @property
    def is_converter(self) -> bool:
        """Whether it is one of the system's mixers, which resample and follow a volume control."""
        return self.is_plugin and bool(_CONVERTERS.fullmatch(self.name))

    @property
    def selectors(self) -> list[str]:
        """What names it whatever the order of plugging in, the surest first."""
        if self.calibration:
            return [self.calibration.serial]
        name = _CARD.sub("", self.name)
        if card := _CARD.search(self.name):
            interface = (SOUND_CARDS / f"card{card[1]}" / "device").resolve()
            if port := _USB_INTERFACE.fullmatch(interface.name):
                return [f"usb:{port[1]}", name]
        return [name]

    def describe(self) -> str:
        """Return its name, with what is known of its calibration."""
        if not (found := self.calibration):
            return self.name
        unit = "g" if found.is_accelerometer else "V"
        ranges = " and ".join(f"{each:.1f} {unit}" for each in found.full_scale)
        return f"Digiducer {found.model}, serial {found.serial}, full scale {ranges}"


def choose(devices: Sequence[Device], wanted: str, rate_hz: float) -> Device:
    """Return the one device that `wanted` means, or say how to mend the setting."""
    matches = [each for each in devices if wanted in each.selectors]
    if not matches and not wanted.isdecimal():  # a serial's digits may occur in another's name
        part = wanted.casefold()
        matches = [each for each in devices if part in _CARD.sub("", each.name).casefold()]
    if not matches:
        raise BearingwatchError(
            f"no audio input matches {wanted!r}: it is unplugged, in use by another program, or "
            "this user is not in the group audio. `bearingwatch devices` lists the free ones"
        )
    device, choices = matches[0], " or ".join(repr(each.selectors[0]) for each in matches)
    if len(matches) > 1:
        raise BearingwatchError(f"{wanted!r} matches {len(matches)} inputs: choose {choices}")
    if device.calibration and device.calibration.serial not in wanted:
        raise BearingwatchError(
            f"name a Digiducer by its serial number, {choices}, so that no other can take its place"
        )
    if device.is_converter:
        raise BearingwatchError(
            f"{device.name!r} resamples and changes levels: choose the hardware itself "
            "from `bearingwatch devices`"
        )
    if device.system != "ALSA" and rate_hz != device.usual_rate_hz:
        raise BearingwatchError(
            f"{device.system} would resample {device.name!r} from {device.usual_rate_hz:g} Hz: "
            "use that rate, or change it in the system's sound settings"
        )
    return device
