"""Answers with part of a file that is in memory. Safari plays no sound without this."""

import re
from http import HTTPStatus

from fastapi import Response

_ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")


def ranged_response(content: bytes, media_type: str, wanted: str) -> Response:
    """Honour a `Range` header of one range. Any other gets the whole, as RFC 9110 allows."""
    headers, size = {"Accept-Ranges": "bytes"}, len(content)
    first, last = match.groups() if (match := _ONE_RANGE.fullmatch(wanted)) else ("", "")
    if not (first or last):
        return Response(content, HTTPStatus.OK, headers, media_type)
    start = int(first) if first else max(size - int(last), 0)
    stop = min(int(last) + 1, size) if first and last else size
    if start >= stop:
        headers["Content-Range"] = f"bytes */{size}"
        return Response(b"", HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers)
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return Response(content[start:stop], HTTPStatus.PARTIAL_CONTENT, headers, media_type)
