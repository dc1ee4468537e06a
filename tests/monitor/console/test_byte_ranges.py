import pytest

from monitor.console.byte_ranges import ranged_response


@pytest.mark.parametrize(
    ("wanted", "status", "body", "stated"),
    [
        ("bytes=0-1", 206, b"01", "bytes 0-1/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=8-99", 206, b"89", "bytes 8-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=0-1,4-5", 200, b"0123456789", None),
        ("", 200, b"0123456789", None),
    ],
)
def test_a_range_gets_its_bytes(wanted, status, body, stated):
    answer = ranged_response(b"0123456789", "audio/wav", wanted)
    assert (answer.status_code, answer.body) == (status, body)
    assert answer.headers.get("Content-Range") == stated
