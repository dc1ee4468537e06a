"""MQTT topics, and the names that may stand in them."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from bearingwatch.errors import BearingwatchError

ROOT = "bearingwatch/v1"
ALL_FRAMES = f"{ROOT}/+/+/frame"
MAX_NAME_BYTES = 128


class Topic(NamedTuple):
    """A topic taken apart. `kind` is frame, ack or status; a status has no sensor."""

    agent: str
    sensor: str | None
    kind: str


def fits_in_name(character: str) -> bool:
    """Say whether a character stays plain text in a topic, an ACL and line protocol."""
    return character in "_-. " or unicodedata.category(character)[0] in "LMN"


@lru_cache(maxsize=16384)
def check_name(name: str, what: str = "sensor") -> str:
    """Return the name of a sensor or agent (`what` says which), or refuse it."""
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise BearingwatchError(
            f"the {what} name {name[:40]!r}... is longer than {MAX_NAME_BYTES} bytes"
        )
    if not name[:1].isalnum() or name.endswith(" ") or not all(map(fits_in_name, name)):
        raise BearingwatchError(
            f"the {what} name {name!r} cannot be used: start with a letter or digit, "
            "and go on with letters, digits, '_', '-', '.' and inner spaces"
        )
    return name


def check_sensor_names(names: Iterable[str]) -> None:
    """Refuse a bad name, and two that the register would take for one."""
    for name, times in Counter(check_name(each).casefold() for each in names).items():
        if times > 1:
            raise BearingwatchError(
                f"the sensor {name!r} is named {times} times (letter case aside)"
            )


def frame_topic(agent: str, sensor: str) -> str:
    """Where an agent publishes a sensor's frames."""
    return f"{_agent_root(agent)}/{check_name(sensor)}/frame"


def ack_topic(agent: str, sensor: str) -> str:
    """Where scorers answer a sensor's frames."""
    return f"{_agent_root(agent)}/{check_name(sensor)}/ack"


def ack_topic_for(topic: str) -> str:
    """Where to answer a message that matched `ALL_FRAMES`, even if its names are refused."""
    return topic.removesuffix("frame") + "ack"


def ack_filter(agent: str) -> str:
    """The subscription that brings an agent all of its acks."""
    return f"{_agent_root(agent)}/+/ack"


def status_topic(agent: str) -> str:
    """Where an agent's retained status stands."""
    return f"{_agent_root(agent)}/status"


def shared_frames_filter(group: str = "scorers") -> str:
    """The subscription through which scorers share all frames."""
    return f"$share/{check_name(group, 'group')}/{ALL_FRAMES}"


def secret_group(password: str) -> str:
    """Name the scorers' group so that only who has their password can join it.

    Mosquitto's ACL lets any user join any group. A member who may not read is still dealt its
    share of the frames, which then reaches no scorer.
    """
    return "scorers-" + hashlib.pbkdf2_hmac("sha256", password.encode(), b"group", 1000, 16).hex()


def parse_topic(topic: str) -> Topic:
    """Take a topic apart, or refuse it."""
    match topic.split("/"):
        case ["bearingwatch", "v1", agent, sensor, "frame" | "ack" as kind]:
            return Topic(check_name(agent, "agent"), check_name(sensor), kind)
        case ["bearingwatch", "v1", agent, "status"]:
            return Topic(check_name(agent, "agent"), None, "status")
    raise BearingwatchError(f"{topic[:200]!r} is not a bearingwatch topic")


def _agent_root(agent: str) -> str:
    return f"{ROOT}/{check_name(agent, 'agent')}"
