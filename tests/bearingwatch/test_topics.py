import pytest

from bearingwatch import topics
from bearingwatch.errors import BearingwatchError


@pytest.mark.parametrize("name", ["209", "Pumpe Süd", "pump_1.de-x", "पंप"])
def test_a_name_survives_a_topic(name):
    assert topics.parse_topic(topics.frame_topic(name, name)) == (name, name, "frame")
    assert topics.parse_topic(topics.status_topic(name)) == (name, None, "status")
    assert topics.ack_topic_for(topics.frame_topic("pi", name)) == topics.ack_topic("pi", name)


@pytest.mark.parametrize(
    "name", ["", " a", "a ", "..", "-a", "a" * 129, *(f"a{each}b" for each in "/+#$,=\"'\\\n\0:<")]
)
def test_a_name_that_cannot_stay_text_is_refused_by_name(name):
    with pytest.raises(BearingwatchError) as refusal:
        topics.frame_topic("pi", name)
    assert f"sensor name {name[:40]!r}" in str(refusal.value)


@pytest.mark.parametrize("topic", ["", "bearingwatch/v2/a/b/frame", "bearingwatch/v1/a/b/other"])
def test_a_foreign_topic_is_refused(topic):
    with pytest.raises(BearingwatchError, match="not a bearingwatch topic"):
        topics.parse_topic(topic)
