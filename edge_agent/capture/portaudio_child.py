"""PortAudio, in a process of its own for each device.

PortAudio lists devices only when it starts, and restarting it closes every stream. It can also
hang or abort when a device is unplugged. A process for each keeps all that from the other sensors.

It writes one JSON line with the devices, reads one with the stream's arguments, and writes blocks:
a byte that says whether samples were lost before it, then the samples. It fails with a last line
on standard error. It runs as a script, so that it loads neither NumPy nor the agent.
"""

import json
import math
import os
import sys
from typing import Any, BinaryIO

BUFFER_S = 0.5


def send_blocks(stream: Any, block_length: int, output: BinaryIO) -> None:  # noqa: ANN401
    """Pass on only those blocks that are known to be unbroken."""
    held, lost = b"", False
    while True:
        block, overflowed = stream.read(block_length)
        if overflowed:
            # PortAudio may tell of an overflow one read late, so the held block goes as well.
            held, lost = b"", True
            continue
        if held:
            output.write(bytes([lost]) + held)
            output.flush()
            lost = False
        held = bytes(block)


def main() -> None:
    """List the devices, then read the one that the parent names."""
    os.environ.pop("PA_ALSA_PLUGHW", None)  # it would make ALSA resample
    try:
        import sounddevice
    except OSError:
        sys.exit("PortAudio is not installed. On Debian, run: sudo apt-get install libportaudio2")
    systems = [system["name"] for system in sounddevice.query_hostapis()]
    devices = [
        {
            "index": device["index"],
            "name": device["name"],
            "system": systems[device["hostapi"]],
            "channels": device["max_input_channels"],
            "usual_rate_hz": device["default_samplerate"],
        }
        for device in sounddevice.query_devices()
        if device["max_input_channels"]
    ]
    print(json.dumps(devices), flush=True)  # noqa: T201
    if not (line := sys.stdin.readline()):
        return
    wanted = json.loads(line)
    try:
        stream = sounddevice.RawInputStream(**wanted, latency=BUFFER_S, dither_off=True)
        if not math.isclose(stream.samplerate, wanted["samplerate"], rel_tol=1e-4):
            sys.exit(f"it runs at {stream.samplerate:g} Hz: set that rate")
        stream.start()
        send_blocks(stream, wanted["blocksize"], sys.stdout.buffer)
    except sounddevice.PortAudioError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
