"""A scorer's answer to a frame."""

import hashlib
import json
from dataclasses import dataclass, field
from enum import StrEnum

from bearingwatch.errors import BearingwatchError
from bearingwatch.wire import MAX_START_NS, peek_id

MAX_REASON_CHARACTERS = 300
MAX_ACK_BYTES = 8192
_DIGEST_CHARACTERS = 16


class AckStatus(StrEnum):
    """What became of a frame."""

    STORED = "stored"
    REJECTED = "rejected"
    RETRY = "retry"


def payload_digest(payload: bytes) -> str:
    """Name a payload by its bytes: the first 16 hex digits of its SHA-256."""
    return hashlib.sha256(payload).hexdigest()[:_DIGEST_CHARACTERS]


@dataclass(frozen=True, kw_only=True, slots=True)
class Ack:
    """One answer. Its topic names the sensor.

    Attributes:
        boot_id: With `sequence`, None where the frame was too broken to read them.
        digest: `payload_digest` of a payload that was refused. Such a payload's ids may be
            missing or may be another frame's, so where there is a digest, it names the frame.
        time_s: The scorer's clock as it answered, since the Unix epoch; None if it did not say.
    """

    boot_id: int | None
    sequence: int | None
    status: AckStatus
    reason: str = ""
    digest: str | None = None
    time_s: float | None = field(default=None, compare=False)

    @classmethod
    def rejecting(cls, payload: bytes, reason: str) -> "Ack":
        """Reject a payload, however broken it is."""
        _, boot_id, sequence = peek_id(payload) or (None, None, None)
        return cls(
            boot_id=boot_id,
            sequence=sequence,
            status=AckStatus.REJECTED,
            reason=reason,
            digest=payload_digest(payload),
        )

    def encode(self) -> bytes:
        """Return the ack's payload, a JSON object."""
        fields: dict[str, object] = {"boot_id": self.boot_id, "sequence": self.sequence}
        fields["status"] = self.status
        if self.reason:
            fields["reason"] = self.reason[:MAX_REASON_CHARACTERS]
        if self.digest:
            fields["digest"] = self.digest
        if self.time_s is not None:
            fields["time_s"] = round(self.time_s, 3)
        return json.dumps(fields).encode()

    @classmethod
    def decode(cls, payload: bytes | bytearray) -> "Ack":
        """Read a payload. Unknown keys are ignored, so that later releases can add some."""
        try:
            fields = json.loads(payload[:MAX_ACK_BYTES])
            ack = cls(
                boot_id=fields["boot_id"],
                sequence=fields["sequence"],
                status=AckStatus(fields["status"]),
                reason=str(fields.get("reason", ""))[:MAX_REASON_CHARACTERS],
                digest=fields.get("digest"),
                time_s=_time_s(fields.get("time_s")),
            )
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise BearingwatchError(f"malformed ack: {error!r}") from error
        ids_fit = all(type(n) is int and -(2**63) <= n < 2**63 for n in (ack.boot_id, ack.sequence))
        no_ids = ack.boot_id is None and ack.sequence is None
        digest_fits = ack.digest is None or (
            isinstance(ack.digest, str) and len(ack.digest) <= _DIGEST_CHARACTERS
        )
        if not (digest_fits and (ids_fit or (no_ids and ack.digest))):
            raise BearingwatchError("malformed ack: it names no frame")
        return ack


def _time_s(value: object) -> float | None:
    if isinstance(value, int | float) and 0 < value < MAX_START_NS / 1e9:
        return float(value)
    return None
