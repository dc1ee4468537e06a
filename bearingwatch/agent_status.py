"""What an agent says of itself on its status topic."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MAX_TROUBLES = 20
MAX_TROUBLE_CHARACTERS = 300

_Count = Annotated[int, Field(ge=0, lt=2**48)]
_Text = Annotated[str, Field(max_length=MAX_TROUBLE_CHARACTERS)]


class AgentStatus(BaseModel):
    """docs/wire-format.md explains the keys. Unknown ones are ignored."""

    state: Literal["online", "offline"]
    frames_waiting: _Count | None = None
    frames_stored: _Count | None = None
    frames_rejected: _Count | None = None
    frames_dropped: _Count | None = None
    gaps: _Count | None = None
    gap_frames_max: _Count | None = None
    clock_known: bool | None = None
    clock_error_s: Annotated[float, Field(allow_inf_nan=False)] | None = None
    sensors_troubled: _Count | None = None
    troubles: Annotated[dict[_Text, _Text], Field(max_length=MAX_TROUBLES)] | None = None

    def encode(self) -> bytes:
        """Return the payload, a JSON object."""
        return self.model_dump_json(exclude_none=True).encode()
