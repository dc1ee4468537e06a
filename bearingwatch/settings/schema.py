"""What there is to set: each setting with its type, its default and its meaning."""

import os
import socket
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from pydantic.fields import FieldInfo

from bearingwatch.errors import BearingwatchError
from bearingwatch.sensor_settings import InAnyCase, SensorSettings

Key = tuple[str, ...]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, populate_by_name=True
    )


def is_loopback(host: str) -> bool:
    """Say whether a name or address surely means this machine. No name is looked up."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class BrokerSettings(_Section):
    """Where the MQTT broker is, and how to log in."""

    host: str = Field(
        default="127.0.0.1",
        pattern=r"^[^@/\s]+$",  # a pasted URL would bring its password into the logs
        description="Name or address, without `mqtt://` or a login.",
    )
    port: int = Field(default=1883, ge=1, le=65535, description="TCP port.")
    username: str = Field(default="", description="An agent's id, or `scorer`.")
    password: SecretStr = Field(default=SecretStr(""), description="That user's password.")
    ca_file: Path | None = Field(
        default=None, description="The certificate authority to trust. Setting it turns TLS on."
    )
    allow_plain_text: bool = Field(
        default=False, description="Log in to another host without TLS: for a container network."
    )

    def refuse_plain_text(self) -> None:
        """Raise if logging in would show the password to the network."""
        if self.password and not (self.ca_file or self.allow_plain_text or is_loopback(self.host)):
            raise BearingwatchError(
                f"the password would go to the broker at {self.host} in plain text: set "
                "broker.ca_file or, on a private container network, broker.allow_plain_text"
            )


class InfluxSettings(_Section):
    """Where InfluxDB is, and how to log in."""

    url: str = Field(
        default="http://127.0.0.1:8086",
        pattern=r"^https?://[^@\s]+$",
        description="Address of the HTTP API, from `http://` or `https://` on, without a login.",
    )
    database: str = Field(
        default="bearingwatch",
        pattern=r"^[\w-]+$",
        description="Database, or bucket: letters, digits, `_` and `-`.",
    )
    username: str = Field(default="scorer", description="User name. InfluxDB 2 and 3 take any.")
    password: SecretStr = Field(default=SecretStr(""), description="Password, or API token.")
    frame_retention_days: int = Field(
        default=14, ge=1, le=36_500, description="How long `frame` rows are kept."
    )
    timeout_s: float = Field(
        default=10.0, gt=0, le=3600, description="How long to wait for an answer."
    )
    ca_file: Path | None = Field(
        default=None, description="The certificate authority to trust, if it is not a public one."
    )
    allow_plain_text: bool = Field(
        default=False, description="Log in to another host without TLS: for a container network."
    )

    def refuse_plain_text(self) -> None:
        """Raise if logging in would show the password to the network."""
        try:
            url = urlsplit(self.url)
        except ValueError as error:
            raise BearingwatchError(f"bad setting influx.url: {error}") from None
        # HTTP clients end the host at a backslash, and urlsplit does not.
        is_local = is_loopback(url.hostname or "") and "\\" not in url.netloc
        if self.password and not (url.scheme == "https" or self.allow_plain_text or is_local):
            raise BearingwatchError(
                f"the password would go to {self.url} in plain text: use https in influx.url "
                "or, on a private container network, set influx.allow_plain_text"
            )


def _state_folder(name: str) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state) / "bearingwatch" / name


class AgentSettings(_Section):
    """What `agent` and `replay` need besides a broker."""

    id: str = Field(
        default_factory=lambda: socket.gethostname().partition(".")[0],
        min_length=1,
        description="Its name in topics.",
        json_schema_extra={"default_text": "`broker.username`, or else the host's name"},
    )
    spool_dir: Path = Field(
        default_factory=lambda: _state_folder("spool"),
        description="Where unacknowledged frames wait.",
        json_schema_extra={"default_text": "`~/.local/state/bearingwatch/spool`"},
    )
    spool_max_bytes: int = Field(default=2**30, gt=0, description="The spool's size limit.")
    sensors: tuple[SensorSettings, ...] = Field(
        default=(), description="A table for each [sensor](sensors.md). These have no variables."
    )


class ProbeSettings(_Section):
    """Where a scorer or the monitor serves its metrics and probes."""

    metrics_port: int | None = Field(
        default=None, ge=1, le=65535, description="Serves [metrics and probes](metrics.md)."
    )
    metrics_host: str = Field(
        default="127.0.0.1", min_length=1, description="Where that listens, with no login."
    )


class ScorerSettings(ProbeSettings):
    """What a scorer needs besides a broker and a database."""

    model: Path | None = Field(
        default=None, description="A bundle made by `train`. By default the shipped one."
    )
    batch_frames: int = Field(
        default=100, ge=1, le=5000, description="The most rows in one database write."
    )
    queue_max_bytes: int = Field(
        default=2**26, gt=0, description="The most bytes of frames that wait to be scored."
    )


class MonitorSettings(ProbeSettings):
    """What the monitor needs besides a broker and a database."""

    state_dir: Path = Field(
        default_factory=lambda: _state_folder("monitor"),
        description="Baselines, the event log, unsent messages and evidence.",
        json_schema_extra={"default_text": "`~/.local/state/bearingwatch/monitor`"},
    )
    learning_s: float = Field(
        default=3600.0, gt=0, le=1e8, description="The running time that a baseline is learned for."
    )
    notify: SecretStr = Field(
        default=SecretStr(""),
        description="[Apprise URLs](notifications.md), with spaces or line breaks between them.",
    )
    notify_level: Annotated[Literal["warning", "alarm"], InAnyCase] = Field(
        default="warning",
        description="The lowest level that is sent. Sensor and database trouble always is.",
    )
    evidence_max_bytes: int = Field(
        default=5 * 2**30,
        gt=0,
        description="The limit on disk for [evidence](evidence.md). 512 MiB are also left free.",
    )
    evidence_bytes_per_s: int = Field(
        default=3_000_000,
        gt=0,
        description="How much of the frames it listens to, on average: about 60 sensors at 12 kHz "
        "in floats. Up to three minutes of it can be saved for a burst.",
    )
    console_host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="Where the [console](console.md) listens. "
        "Beyond loopback, it needs a password, a certificate and its key.",
    )
    console_port: int = Field(default=8750, ge=1, le=65535, description="TCP port.")
    console_password: SecretStr = Field(
        default=SecretStr(""),
        description="For any user name. Once set, it is asked for on loopback too.",
    )
    console_cert_file: Path | None = Field(
        default=None, description="A PEM certificate, with its chain. Setting it turns TLS on."
    )
    console_key_file: Path | None = Field(
        default=None, description="That certificate's PEM key, without a passphrase."
    )
    console_url: str = Field(
        default="",
        pattern=r"^(https?://[^@\s]+)?$",
        description="The `http(s)://` address in links, if people reach the console by another.",
    )

    @property
    def console_address(self) -> str:
        """Where people reach the console."""
        host = self.console_host
        host = socket.getfqdn() if host in ("0.0.0.0", "::") else host  # noqa: S104
        host = f"[{host}]" if ":" in host else host
        scheme = "https" if self.console_cert_file else "http"
        return self.console_url.rstrip("/") or f"{scheme}://{host}:{self.console_port}"


class Settings(_Section):
    """All settings."""

    broker: BrokerSettings = Field(default_factory=BrokerSettings)
    influx: InfluxSettings = Field(default_factory=InfluxSettings)
    agent: AgentSettings = Field(default_factory=AgentSettings)
    scorer: ScorerSettings = Field(default_factory=ScorerSettings)
    monitor: MonitorSettings = Field(default_factory=MonitorSettings)
    # A field named `register` would shadow a method that every pydantic model has.
    register_path: Path | None = Field(
        default=None, alias="register", description="The [plant register](register.md)."
    )


def _fields() -> Iterator[tuple[Key, FieldInfo]]:
    for name, field in Settings.model_fields.items():
        if isinstance(section := field.annotation, type) and issubclass(section, _Section):
            yield from (((name, key), inner) for key, inner in section.model_fields.items())
        else:
            yield (field.alias or name,), field


FIELDS = dict(_fields())
