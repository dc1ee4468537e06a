"""National Instruments' TDMS, with the scaling that each channel states."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager
from numpy.typing import NDArray

from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.properties import stated_by
from bearingwatch.recordings.roles import Column
from bearingwatch.recordings.series import BLOCK
from bearingwatch.recordings.unpacking import Unpacked, parsing

log_manager.set_level(logging.ERROR)  # it would print its own words for a cut-off file


def read(path: Path) -> Contents:
    """Read every channel. Its own properties count before its group's and the file's."""
    unpacked, columns = Unpacked(path), []
    # Given a path, the library would trust an index file beside it, which may be stale.
    with path.open("rb") as file, parsing(path, "a TDMS file"), TdmsFile.open(file) as tdms:
        groups = tdms.groups()
        unpacked.expect(sum(8 * len(each) for group in groups for each in group.channels()))
        for group in groups:
            stated = stated_by(tdms.properties.items()) | stated_by(group.properties.items())
            columns += [
                _column(channel, stated, unpacked)
                for channel in group.channels()
                if channel.dtype.kind in "fiuM"
            ]
        is_cut = tdms.file_status.incomplete_final_segment
    return contents_of(columns, warnings=("it is cut off, and is read that far",) if is_cut else ())


def _column(channel: TdmsChannel, outer: dict[str, Any], unpacked: Unpacked) -> Column:
    about = channel.properties
    stated = outer | stated_by(about.items())
    axis = f"{about.get('wf_xname', '')} ({about.get('wf_xunit_string', '')})"
    if about.get("NI_Scaling_Status") == "unscaled" and channel.dtype.kind in "iu":
        stated.pop("unit_label", None)  # a kind of scale that the library does not apply
    return Column(
        name=f"{channel.group_name}/{channel.name}",
        label=channel.name,
        group=f"{channel.group_name}/",
        values=replace(unpacked.keep(_blocks(channel)), is_time=channel.dtype.kind == "M"),
        quantity="a spectrum" if labels.names_frequency(axis) else "",
        **stated,
    )


def _blocks(channel: TdmsChannel) -> Iterator[NDArray[Any]]:
    for chunk in channel.data_chunks():
        values = chunk[:]
        for start in range(0, len(values), BLOCK):
            yield values[start : start + BLOCK]
