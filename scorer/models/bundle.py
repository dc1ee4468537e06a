"""A model bundle: a zip of `bundle.json` and `ensemble.onnx`. Nothing in it is pickled."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints, ValidationError

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import MEGABYTE, check_file, reading

FORMAT_VERSION = 1
FRONT_END_VERSIONS = {"envelope": 1, "raw": 1}
DEFAULT_BUNDLE = Path(__file__).with_name("default.bwm")
MAX_MEGABYTES = 50
MAX_CHANNELS = 3
CLASS_NAME = r"^\w{1,64}$"
_CARD, _GRAPH = "bundle.json", "ensemble.onnx"


class Card(BaseModel):
    """What a bundle takes and gives, and how it was made.

    Attributes:
        classes: In the order of the graph's outputs. They become field names in InfluxDB.
        rate_hz: The one sample rate that it fits; None where any does.
        made: The command, data and versions behind it. It is for people: scoring never reads it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    front_end: Literal["envelope", "raw"]
    front_end_version: int
    classes: tuple[Annotated[str, StringConstraints(pattern=CLASS_NAME)], ...] = Field(min_length=2)
    channels: int = Field(default=1, ge=1, le=MAX_CHANNELS)
    rate_hz: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    made: dict[str, JsonValue] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Bundle:
    """A card, and the ONNX graph that it describes."""

    card: Card
    graph: bytes

    @property
    def model_id(self) -> str:
        """A short name that changes with the weights."""
        return f"{self.card.front_end}-{hashlib.sha256(self.graph).hexdigest()[:10]}"


def write_bundle(path: Path, bundle: Bundle) -> None:
    """Save a bundle. The same bundle gives the same bytes, and no reader sees half of one."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        card = bundle.card.model_dump_json(indent=2).encode()
        for name, content in ((_CARD, card), (_GRAPH, bundle.graph)):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    unfinished = path.with_name(f"{path.name}.part")
    with reading(path):
        unfinished.write_bytes(packed.getvalue())
        unfinished.replace(path)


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
            return Bundle(card, archive.read(_GRAPH))
    except ValidationError as error:
        first = error.errors()[0]
        raise BearingwatchError(f"{path}: in {_CARD}, {first['loc'][0]}: {first['msg']}") from error
    except (
        zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError
    ) as error:  # fmt: skip
        raise BearingwatchError(f"{path} is not a model bundle, or is damaged: {error}") from error


def _refuse_newer(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise BearingwatchError(f"{path} was made by a newer bearingwatch. Upgrade to use it")
