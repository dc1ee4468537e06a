"""The assessments of a recording's frames, in a temporary file once they are many."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import overload

from bearingwatch.assessment import Assessment
from bearingwatch.recordings.series import Scratch

PAGE_FRAMES = 256


class FrameLog(Sequence[Assessment]):
    """Reads like a tuple, with one page of frames in memory."""

    def __init__(self, frames: Iterable[Assessment]) -> None:
        self._pages, self._edges, self._length = Scratch(), [0], 0
        self._open: tuple[int, list[Assessment]] = (-1, [])
        frames = iter(frames)
        while page := list(islice(frames, PAGE_FRAMES)):
            self._open = (len(self._edges) - 1, page)
            self._pages.append(pickle.dumps(page))
            self._edges.append(self._pages.size)
            self._length += len(page)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Assessment]:
        for number in range(len(self._edges) - 1):
            yield from self._page(number)

    @overload
    def __getitem__(self, index: int) -> Assessment: ...

    @overload
    def __getitem__(self, index: slice) -> list[Assessment]: ...

    def __getitem__(self, index: int | slice) -> Assessment | list[Assessment]:
        chosen = range(self._length)[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self._page(chosen // PAGE_FRAMES)[chosen % PAGE_FRAMES]

    def _page(self, number: int) -> list[Assessment]:
        held, page = self._open
        if held != number:
            # Only this object has written to the file, which has no name.
            page = pickle.loads(self._pages.read(*self._edges[number : number + 2]))  # noqa: S301
            self._open = (number, page)
        return page
