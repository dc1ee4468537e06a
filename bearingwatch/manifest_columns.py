"""What makes a table a manifest. Apart from `manifest`, as finding recordings needs it too."""

from pathlib import Path

from bearingwatch.kinematics_columns import KINEMATICS_ALIASES, KINEMATICS_COLUMNS
from bearingwatch.table_rows import Columns
from bearingwatch.tables import find_header

HEAD_CHARACTERS = 16_384
MANIFEST_COLUMNS = Columns(
    key="file",
    optional=(
        *("channel", "label", "bearing_id", "rate_hz", "unit", "scale", "load"),
        *("recorded_at", "notes", *KINEMATICS_COLUMNS),
    ),
    aliases={
        **dict.fromkeys(("rate", "sample_rate", "sample_rate_hz"), "rate_hz"),
        **dict.fromkeys(("sampling_rate", "sampling_rate_hz"), "rate_hz"),
        "note": "notes",
        **KINEMATICS_ALIASES,
    },
    verbatim=("file", "channel"),
    grouping=("bearing_id", "load"),
)


def is_manifest(path: Path | str) -> bool:
    """Whether a file is a table with a `file` column, and so no recording itself."""
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = file.read(HEAD_CHARACTERS)
    except OSError:
        return False  # whoever opens it next says why it cannot be read
    if (found := find_header(head, MANIFEST_COLUMNS)) is None:
        return False
    # A recording's preamble may have a line such as "File,run 7", but then numbers follow.
    last_lines = head.splitlines()[found[1] :][-3:]
    return not last_lines or any(set(line) - set("0123456789eE+-.,;:TZ \t") for line in last_lines)
