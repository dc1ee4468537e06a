"""Which of a file's channels the user means. Where that is not certain, they are listed."""

import re
from collections.abc import Sequence

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.contents import Channel, Contents
from bearingwatch.units import Unit

MAX_LISTED_CHANNELS = 24
MAX_LISTED_REASONS = 4

ChannelChoice = int | str | Sequence[int | str] | None


def choose(contents: Contents, choice: ChannelChoice) -> list[int]:
    """Return the indices of the channels meant."""
    if not (channels := contents.channels):
        reasons = "; ".join(contents.passed_over[:MAX_LISTED_REASONS])
        raise BearingwatchError(f"it holds no vibration signal{reasons and ': '}{reasons}")
    if isinstance(choice, str) and all(choice != each.name for each in channels):
        choice = [part for part in choice.split(",") if part.strip()]
    wanted = [choice] if isinstance(choice, int | str) else list(choice or ())
    if wanted:
        return [_find(channels, str(each).strip()) for each in wanted]
    candidates = [index for index, each in enumerate(channels) if not each.quantity]
    if len(candidates) == 1 and channels[candidates[0]].unit is not Unit.UNKNOWN:
        return candidates
    if len(channels) > 1 and candidates:
        raise BearingwatchError(
            f"it has {len(channels)} channels. Choose with --channel: "
            + _listed(channels, range(len(channels)))
        )
    return [0]


def _find(channels: Sequence[Channel], wanted: str) -> int:
    everything = range(len(channels))
    if wanted.isdecimal():
        matches = [index for index in everything if str(index) == wanted]
    else:
        word = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", re.IGNORECASE)
        matches = [index for index in everything if word.fullmatch(channels[index].name)] or [
            index for index in everything if word.search(channels[index].name)
        ]
    if len(matches) == 1:
        return matches[0]
    problem = "more than one channel matches" if matches else "it has no channel"
    raise BearingwatchError(
        f"{problem} {wanted!r}. Choose from: {_listed(channels, matches or everything)}"
    )


def _listed(channels: Sequence[Channel], indices: Sequence[int]) -> str:
    names = []
    for index in indices[:MAX_LISTED_CHANNELS]:
        name, quantity = channels[index].name, channels[index].quantity
        about = ", ".join(filter(None, ["" if name == str(index) else name, quantity]))
        names.append(f"{index} ({about})" if about else str(index))
    return ", ".join(names) + (" and more" if len(indices) > len(names) else "")
