"""Parquet, with a column for each signal."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow.parquet import ParquetFile

from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.properties import stated_by
from bearingwatch.recordings.roles import Column
from bearingwatch.recordings.series import BLOCK
from bearingwatch.recordings.text_table import times_of_day
from bearingwatch.recordings.timebase import past_midnight
from bearingwatch.recordings.unpacking import Unpacked, parsing

_BUFFER_BYTES = 2**18


def read(path: Path) -> Contents:
    """Read every column of numbers or times. Metadata may state the rate, speed and unit."""
    unpacked = Unpacked(path)
    with path.open("rb") as file, parsing(path, "a Parquet file"):
        table = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        schema, about = table.schema_arrow, table.metadata
        fields = [each for each in schema if _is_number(each.type) or _is_time(each)]
        stored = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        unpacked.expect(max(stored, 8 * about.num_rows * len(fields)))
        stated, columns = _stated(about.metadata), []
        for field in fields:
            values = replace(unpacked.keep(_blocks(table, field)), is_time=_is_time(field))
            own = stated | _stated(field.metadata)
            columns.append(Column(name=field.name, label=field.name, values=values, **own))
    contents = contents_of(columns, lambda row: f"row {row}")
    nested = [
        f"{each.name!r} holds lists or structs: save one sample a row"
        for each in schema
        if pa.types.is_nested(each.type)
    ]
    return replace(contents, passed_over=(*contents.passed_over, *nested))


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _is_time(field: pa.Field) -> bool:
    if _is_text(field.type):
        return labels.names_time(field.name)
    return bool(pa.types.is_temporal(field.type) and not pa.types.is_date(field.type))


def _blocks(table: ParquetFile, field: pa.Field) -> Iterator[NDArray[Any]]:
    """Return blocks of numbers, with NaN for null, and times in seconds."""
    batches = table.iter_batches(BLOCK, columns=[field.name], use_threads=False)
    blocks = (_numbers(batch.column(0)) for batch in batches if batch.num_rows)
    return past_midnight(blocks) if _is_text(field.type) else blocks


def _numbers(cells: pa.Array) -> NDArray[Any]:
    if _is_text(cells.type):
        return times_of_day(cells.fill_null("").to_numpy(zero_copy_only=False).astype("S48"))
    if not pa.types.is_temporal(cells.type):
        return np.asarray(cells.cast(pa.float64(), safe=False))
    ticks = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
    return np.asarray(ticks, np.float64) * labels.SECONDS_IN[cells.type.unit]


def _stated(metadata: dict[bytes, bytes] | None) -> dict[str, Any]:
    texts = {
        name.decode(errors="replace"): value.decode(errors="replace")
        for name, value in (metadata or {}).items()
    }
    return stated_by([*texts.items(), *json.loads(texts.get("PANDAS_ATTRS", "{}")).items()])
