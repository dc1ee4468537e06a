import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.simulator import Scenario
from edge_agent.simulated import read_plant, simulate


def read(tmp_path, text):
    (tmp_path / "p.json").write_text(text, encoding="utf-8")
    return read_plant(tmp_path / "p.json")


def test_a_typed_file_reads_like_a_clean_one(tmp_path):
    text = '\ufeff[{"Sensor": "Ku\u0308hler", "fault": "Inner race", "bearing": 6203, "rpm": null}]'
    assert read(tmp_path, text) == [Scenario(sensor="Kühler", fault="inner_race", bearing="6203")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"sensor": "a"},\n]', "not valid JSON: .*line [12]"),
        ('{"sensor": "a"}', "not a list"),
        ('[{"sensor": "a"}, {"sensor": "b", "rpm": "1480,5"}]', "sensor 2 in .*rpm: .*decimal"),
        ('[{"sensor": "a", "speed": 1}]', "sensor 1 in .*speed: there is no such key"),
        ('[{"sensor": "a", "bearing": "9"}]', "sensor 1 in .*catalogue"),
        pytest.param(" " * 2_000_001, "2 MB", id="large"),
    ],
)
def test_a_slip_is_named_with_its_place(tmp_path, text, cause):
    with pytest.raises(BearingwatchError, match=cause):
        read(tmp_path, text)


def test_sensors_that_differ_only_in_letter_case_are_refused():
    with pytest.raises(BearingwatchError, match="named 2 times"):
        simulate([Scenario(sensor="Pump"), Scenario(sensor="pump")], 0, 1)
