"""What a bundle notes of its training data, so that no score on that data passes for a test."""

import hashlib
from collections.abc import Sequence

from pydantic import JsonValue

from bearingwatch.files import MEGABYTE, reading
from bearingwatch.manifest import ManifestEntry
from scorer.models.bundle import Card


def fingerprint(entry: ManifestEntry) -> str:
    """Name a file by its size and its start, so that a moved or renamed one is still known."""
    with reading(entry.path), entry.path.open("rb") as file:
        digest = hashlib.sha256(b"%d " % entry.path.stat().st_size + file.read(MEGABYTE))
    return digest.hexdigest()[:12]


def provenance(entries: Sequence[ManifestEntry]) -> dict[str, JsonValue]:
    """Return the keys for `Card.made`."""
    return {
        "bearings": [*sorted({entry.bearing_id for entry in entries if entry.bearing_id})],
        "files": [*sorted({fingerprint(entry) for entry in entries})],
    }


def seen_in_training(card: Card, entries: Sequence[ManifestEntry]) -> tuple[list[str], list[str]]:
    """Return the bearings and the files that the model was trained on."""
    bearings, files = _noted(card, "bearings"), _noted(card, "files")
    return (
        sorted(bearings.intersection(entry.bearing_id for entry in entries)),
        sorted({str(entry.path) for entry in entries if files and fingerprint(entry) in files}),
    )


def _noted(card: Card, key: str) -> set[str]:
    noted = card.made.get(key)
    return set(map(str, noted)) if isinstance(noted, list) else set()
