"""Splits recordings by physical bearing, so that none is both trained on and tested."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bearingwatch.manifest import ManifestEntry
from scorer.evaluation.wording import listed

_MOST_FOLDS = 3


def folds_of(labelled_bearings: Iterable[tuple[str, str]]) -> list[set[str]]:
    """Deal bearings into folds, given (label, bearing) pairs. Without any one, each class remains.

    A bearing that cannot be held out, such as the only one of its class, is in no fold.
    """
    bearings_of, labels_of = defaultdict(set), defaultdict(set)
    for label, bearing in labelled_bearings:
        bearings_of[label].add(bearing)
        labels_of[bearing].add(label)
    count = min(_MOST_FOLDS, max(map(len, bearings_of.values())))
    folds: list[set[str]] = [set() for _ in range(count)]
    # Bearings that ran from health to failure fit in the fewest places, so they go first.
    for bearing in sorted(filter(None, labels_of), key=lambda each: (-len(labels_of[each]), each)):
        kin = [bearings_of[label] for label in labels_of[bearing]]
        allowed = [fold for fold in folds if all(each - fold - {bearing} for each in kin)]
        if allowed:
            crowding = [(sum(len(each & fold) for each in kin), len(fold)) for fold in allowed]
            allowed[crowding.index(min(crowding))].add(bearing)
    return [fold for fold in folds if fold]


def why_no_score(entries: Sequence[ManifestEntry]) -> str:
    """Say why no honest score can be had; empty if one can."""
    if blank := sum(not entry.bearing_id for entry in entries):
        return (
            f"the bearing_id is blank in {blank} of {len(entries)} rows, "
            "so one bearing could be both trained on and tested"
        )
    pairs = {(entry.label, entry.bearing_id) for entry in entries}
    counts = Counter(label for label, _ in pairs)
    if alone := sorted(label for label, count in counts.items() if count < 2):
        return (
            "there are too few bearings. Each class needs two or more, one to train on and one "
            f"to test, and there is only one for {listed(alone)}"
        )
    tested = set().union(*folds_of(pairs))
    if untested := sorted({bearing for _, bearing in pairs} - tested):
        return f"there are too few bearings to hold out {listed(untested)} and keep every class"
    return ""
