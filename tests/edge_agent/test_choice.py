from pathlib import Path

import pytest

from bearingwatch.cli import main
from bearingwatch.settings import load_settings

PUMP = '[[agent.sensors]]\nname = "pump"\ndevice = "054454"\n'


@pytest.mark.parametrize(
    ("settings", "arguments", "words"),
    [
        ("", "", "no sensor is configured"),
        ("", "--sensor pump --rpm 1480 --seconds 1", "'pump' is not configured"),
        ("", "--device x", "one --sensor"),
        ("", "--sensor a --device x --fault ball", "or of a simulated one"),
        ("", "--sensor a --device x --rate 96000", "8000 to 48000"),
        ("", "--sensor a --device x --channels 0,1,2,3", "at most 3"),
        ("", "--sensor a --pipe - --format s16le", "its rate"),
        (PUMP, "--sensor pump --fault ball", "is a real sensor"),
        (PUMP.replace("pump", "Kühler"), "--sensor Ku\u0308hler --fault ball", "a real sensor"),
        (PUMP, "--rate 8000", "set rate_hz in"),
        (PUMP, "--rpm 1480", "in the register"),
        (PUMP + "rate = 8000", "", "rate: unknown setting"),
        (PUMP + "counts_per_g = [1, 2]", "", "one for each channel"),
        ('[agent.sensors]\nname = "pump"', "", "start each sensor with"),
    ],
)
def test_an_agent_does_not_guess(tmp_path, capsys, settings, arguments, words):
    (config := tmp_path / "agent.toml").write_text(settings)
    with pytest.raises(SystemExit):
        main(["agent", "--config", str(config), *arguments.split()])
    assert words in capsys.readouterr().err


def test_a_sensors_paths_start_from_the_settings_file(tmp_path):
    (config := tmp_path / "agent.toml").write_text(
        '[[agent.sensors]]\nname = "a"\npipe = "-"\nformat = "s16le"\nrate_hz = 8000\n'
        'rpm_from = "speed"'
    )
    (sensor,) = load_settings(config).agent.sensors
    assert (sensor.pipe, sensor.rpm_from) == (Path("-"), tmp_path / "speed")
