import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.ack import Ack, AckStatus, payload_digest
from bearingwatch.errors import BearingwatchError

INT64 = st.integers(-(2**63), 2**63 - 1)


@settings(derandomize=True, deadline=None, database=None)
@given(INT64, INT64, st.sampled_from(AckStatus), st.text(max_size=300))
def test_an_ack_survives_the_wire(boot_id, sequence, status, reason):
    ack = Ack(boot_id=boot_id, sequence=sequence, status=status, reason=reason)
    assert Ack.decode(ack.encode()) == ack


def test_a_payload_with_no_id_is_named_by_its_digest():
    ack = Ack.decode(Ack.rejecting(b"junk", "😀" * 10_000).encode())
    assert (ack.boot_id, ack.status, ack.digest) == (None, "rejected", payload_digest(b"junk"))


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff",
        b"[]",
        pytest.param(b"[" * 8000, id="nested"),
        b'{"boot_id": 1, "sequence": 2, "status": "fine"}',
        b'{"boot_id": [], "sequence": 2, "status": "stored"}',
        b'{"boot_id": null, "sequence": null, "status": "stored"}',
    ],
)
def test_a_malformed_ack_is_refused(payload):
    with pytest.raises(BearingwatchError, match="malformed ack"):
        Ack.decode(payload)
