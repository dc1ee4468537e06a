"""A model bundle: a zip of an ONNX graph and the JSON that describes it. Nothing is pickled."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError

from bearingwatch.assessment import NOT_JUDGED, UNCLEAR
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import MEGABYTE, check_file, reading
from bearingwatch.whole_files import write_whole
from scorer.models.familiar import Familiar

FORMAT_VERSION = 1
FRONT_END_VERSIONS = {"envelope": 1, "raw": 1}
DEFAULT_BUNDLE = Path(__file__).with_name("default.bwm")
MAX_MEGABYTES = 50
MAX_CHANNELS = 3
RATE_TOLERANCE = 0.002
_CARD, _GRAPH, _FAMILIAR = "bundle.json", "ensemble.onnx", "familiar.json"


def check_classes(classes: tuple[str, ...]) -> tuple[str, ...]:
    """Raise `ValueError` unless each can be both a verdict and part of a field's name."""
    for name in classes:
        if not re.fullmatch(r"\w{1,64}", name):
            raise ValueError(f"a class has up to 64 letters, digits and underscores, not {name!r}")
        if name in (UNCLEAR, *NOT_JUDGED):
            raise ValueError(f"{name!r} is a verdict of its own, so it cannot be a class")
    if len(set(classes)) < len(classes):
        raise ValueError("a class is listed twice")
    return classes


class Card(BaseModel):
    """What a bundle takes and gives, and how it was made.

    Attributes:
        classes: In the order of the graph's outputs. They become field names in InfluxDB.
        rate_hz: The sample rate that it reads, and so the lowest that fits; None where any does.
        made: The command, data and versions behind it. Scoring never reads it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    front_end: Literal["envelope", "raw"]
    front_end_version: int
    classes: Annotated[tuple[str, ...], AfterValidator(check_classes)] = Field(min_length=2)
    channels: int = Field(default=1, ge=1, le=MAX_CHANNELS)
    rate_hz: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    made: dict[str, JsonValue] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Bundle:
    """A card, the ONNX graph that it describes, and for `raw` what its training data was like."""

    card: Card
    graph: bytes
    familiar: Familiar | None = None

    @property
    def model_id(self) -> str:
        """A short name that changes with the weights."""
        return f"{self.card.front_end}-{hashlib.sha256(self.graph).hexdigest()[:10]}"


def write_bundle(path: Path, bundle: Bundle) -> None:
    """Save a bundle. The same bundle gives the same bytes, and no reader sees half of one."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        members = {_CARD: bundle.card.model_dump_json(indent=2).encode(), _GRAPH: bundle.graph}
        if bundle.familiar:
            members[_FAMILIAR] = bundle.familiar.model_dump_json().encode()
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_whole(path, packed.getvalue())


def read_bundle(path: Path) -> Bundle:
    """Open a bundle, or say why it cannot be."""
    check_file(path, max_megabytes=MAX_MEGABYTES)
    try:
        with reading(path), zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MEGABYTES * MEGABYTE:
                raise BearingwatchError(f"{path} unpacks to more than {MAX_MEGABYTES} MB")
            fields = json.loads(archive.read(_CARD))
            _refuse_newer(path, fields["format_version"], FORMAT_VERSION)
            card = Card.model_validate(fields)
            _refuse_newer(path, card.front_end_version, FRONT_END_VERSIONS[card.front_end])
            familiar = None
            if _FAMILIAR in archive.namelist():
                familiar = Familiar.model_validate(json.loads(archive.read(_FAMILIAR)))
            return Bundle(card, archive.read(_GRAPH), familiar)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:1])) or error.title
        raise BearingwatchError(f"{path}: in the bundle's {place}: {first['msg']}") from error
    except (
        zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError
    ) as error:  # fmt: skip
        raise BearingwatchError(f"{path} is not a model bundle, or is damaged: {error}") from error


def _refuse_newer(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise BearingwatchError(f"{path} was made by a newer bearingwatch. Upgrade to use it")
