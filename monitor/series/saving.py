"""Writes rows for a chore that is tried again when it raises."""

import logging
from collections.abc import Sequence

from bearingwatch.schema import Row
from bearingwatch.store import Fate, Store, StoreError

log = logging.getLogger(__name__)


def save(store: Store, rows: Sequence[Row], *, for_ever: bool = False) -> None:
    """Raise if any row must be written again. One that can never be stored is logged."""
    reasons = {each.fate: each.reason for each in store.write(rows, for_ever=for_ever)}
    if Fate.HELD in reasons:
        raise StoreError(reasons[Fate.HELD])
    if Fate.REFUSED in reasons:
        log.warning("a row was left out: %s", reasons[Fate.REFUSED])
