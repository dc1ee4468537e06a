"""The table of formats. To add one, write a module with `read(path) -> Contents` and list it."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import check_file, reading
from bearingwatch.manifest_columns import is_manifest
from bearingwatch.recordings.contents import Contents


@dataclass(frozen=True, slots=True)
class Format:
    """A reader's module, imported on first use, and its limit: None where it has none."""

    module: str
    suffixes: tuple[str, ...]
    max_megabytes: int | None


DELIMITED = Format("delimited", (".csv", ".tsv", ".txt", ".dat", ".asc"), max_megabytes=2000)
FORMATS = (
    Format("audio", (".wav", ".rf64", ".flac"), max_megabytes=None),
    Format("matlab", (".mat",), max_megabytes=2000),
    Format("numpy_files", (".npy", ".npz"), max_megabytes=2000),
    Format("parquet", (".parquet", ".pq"), max_megabytes=2000),
    Format("tdms", (".tdms",), max_megabytes=2000),
    Format("uff", (".uff", ".uff58", ".unv"), max_megabytes=200),  # its library reads it whole
    DELIMITED,
)
_EXTRA = {"h5py": "MATLAB 7.3", "pyarrow": "Parquet", "nptdms": "TDMS", "pyuff": "UFF"}
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}


def read_contents(path: Path) -> Contents:
    """Read a file with the reader that its name calls for."""
    found = _format_of(path) if path.suffix else DELIMITED
    check_file(path, max_megabytes=found.max_megabytes if found else None)
    if found is None:
        raise BearingwatchError(
            f"{path}: {path.suffix} is not a known kind of recording ({', '.join(_BY_SUFFIX)})"
        )
    if is_manifest(path):
        raise BearingwatchError(f"{path} is a manifest, not a recording: name the files it lists")
    try:
        with reading(path):
            contents: Contents = import_module(f"{__package__}.{found.module}").read(path)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA:
            raise
        raise BearingwatchError(
            f"{path}: reading {_EXTRA[error.name]} needs the extra `formats`. "
            'In the checkout, run: pip install ".[formats]"'
        ) from error
    return contents


def find_recordings(folder: Path | str) -> list[Path]:
    """List the recordings in and below a folder, numbers in order: 2 before 10.

    Manifests, hidden files and read-me files are left out.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise BearingwatchError(f"{folder} is not a folder")
    found = [
        path
        for path in folder.rglob("*")
        if _format_of(path)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.stem.lower() not in ("readme", "license", "licence")
        and not is_manifest(path)
    ]
    if not found:
        raise BearingwatchError(f"{folder} holds no recordings ({', '.join(_BY_SUFFIX)})")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _format_of(path: Path) -> Format | None:
    # Loggers name their text files by the time, such as 2004.02.17.07.12.39.
    named_by_time = re.fullmatch(r"[\d._-]+", path.name)
    return DELIMITED if named_by_time else _BY_SUFFIX.get(path.suffix.lower())
