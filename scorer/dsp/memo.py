"""Remembers windows and layouts, within one limit in bytes for all of them."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

MAX_BYTES = 64 * 2**20
_ENTRY_BYTES = 2048  # so that the number of small results is bounded too

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Memo:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[object, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> object | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def keep(self, key: Hashable, result: object) -> None:
        size = _ENTRY_BYTES + _array_bytes(result)
        with self._lock:
            if size > MAX_BYTES or key in self._entries:
                return
            self._entries[key] = result, size
            self._bytes += size
            while self._bytes > MAX_BYTES:
                self._bytes -= self._entries.popitem(last=False)[1][1]


_MEMO = _Memo()


def remembered(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache a pure function that returns arrays, alone or in a tuple or dataclass."""

    @wraps(function)
    def recall(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        key = function, args, *kwargs.items()
        if (result := _MEMO.get(key)) is None:
            _MEMO.keep(key, result := function(*args, **kwargs))
        return cast("_Result", result)

    return recall


def _array_bytes(value: Any) -> int:  # noqa: ANN401
    if is_dataclass(value):
        value = tuple(getattr(value, each.name) for each in fields(value))
    return (
        sum(map(_array_bytes, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)
    )
