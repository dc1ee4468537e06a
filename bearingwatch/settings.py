"""Settings: `bearingwatch.toml`, then `BEARINGWATCH_*` variables, then flags. The last wins."""

import os
import socket
import tomllib
from collections.abc import Iterator, Mapping
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from bearingwatch.errors import BearingwatchError
from bearingwatch.sensor_settings import SensorSettings, sensors_from

CONFIG_FILE = Path("bearingwatch.toml")
DATA_DIR = Path("bearingwatch-data")
ENV_PREFIX = "BEARINGWATCH_"

Role = Literal["agent", "scorer", "monitor"]
_Key = tuple[str, ...]

_CONFIG_VARIABLE = f"{ENV_PREFIX}CONFIG"
_TEST_PREFIX = f"{ENV_PREFIX}TEST_"
_ADDRESSES = {("broker", "host"), ("broker", "port"), ("influx", "url")}
_PATHS = {
    ("register",),
    ("broker", "ca_file"),
    ("influx", "ca_file"),
    ("agent", "spool_dir"),
    ("scorer", "model"),
    ("monitor", "state_dir"),
    ("monitor", "console_cert_file"),
    ("monitor", "console_key_file"),
}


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

    host: str = Field(default="127.0.0.1", min_length=1, description="Name or address.")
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
        description="Address of the HTTP API, without a login.",
    )
    database: str = Field(
        default="bearingwatch", pattern=r"^[\w-]+$", description="Database, or bucket."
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
        description="Its name in topics. By default `broker.username`, or else the host's name.",
    )
    spool_dir: Path = Field(
        default_factory=lambda: _state_folder("spool"),
        description="Where unacknowledged frames wait.",
    )
    spool_max_bytes: int = Field(default=2**30, gt=0, description="The spool's size limit.")
    sensors: tuple[SensorSettings, ...] = Field(
        default=(), description="An `[[agent.sensors]]` table for each sensor."
    )


class ProbeSettings(_Section):
    """Where a scorer or the monitor serves its metrics and probes."""

    metrics_port: int | None = Field(
        default=None, ge=1, le=65535, description="Serves `/metrics`, `/live` and `/ready`."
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
    )
    learning_s: float = Field(
        default=3600.0, gt=0, le=1e8, description="The running time that a baseline is learned for."
    )
    notify: SecretStr = Field(
        default=SecretStr(""), description="Apprise URLs, with spaces or line breaks between them."
    )
    notify_level: Literal["warning", "alarm"] = Field(
        default="warning", description="The lowest level that is sent."
    )
    evidence_max_bytes: int = Field(
        default=5 * 2**30, gt=0, description="The size limit of the recordings kept as evidence."
    )
    evidence_bytes_per_s: int = Field(
        default=3_000_000, gt=0, description="How much of the frames it listens to, on average."
    )
    console_host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="Beyond loopback, it needs a password, a certificate and its key.",
    )
    console_port: int = Field(default=8750, ge=1, le=65535, description="TCP port.")
    console_password: SecretStr = Field(default=SecretStr(""), description="For any user name.")
    console_cert_file: Path | None = Field(
        default=None, description="A PEM certificate, with its chain. Setting it turns TLS on."
    )
    console_key_file: Path | None = Field(default=None, description="That certificate's PEM key.")
    console_url: str = Field(
        default="",
        pattern=r"^(https?://[^@\s]+)?$",
        description="The address in links, where people reach the console by another.",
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
        default=None, alias="register", description="The plant register, `plant.csv`."
    )


class _Given(NamedTuple):
    value: Any
    origin: str


def local_config(folder: Path, role: Role) -> Path:
    """Return the settings file that `up` writes into its data folder for one role."""
    return folder / f"{role}.toml"


def settings_file(config: Path | None) -> Path | None:
    """Return the user's settings file, given the `--config` flag; None if there is none."""
    if named := config or os.environ.get(_CONFIG_VARIABLE):
        return Path(named)
    return CONFIG_FILE if CONFIG_FILE.exists() else None


def load_settings(
    config: Path | None = None, *, role: Role | None = "agent", **overrides: object
) -> Settings:
    """Read the settings.

    Args:
        config: A settings file. By default `BEARINGWATCH_CONFIG`, or else `./bearingwatch.toml`.
        role: Whose login to take from `./bearingwatch-data`, where no file and no server is
            named. None takes nothing from there.
        **overrides: Flags, as `broker={"port": 1884}` or `broker__port=1884`. None is ignored.
    """
    is_named = config or os.environ.get(_CONFIG_VARIABLE)
    given: dict[_Key, _Given] = {}
    if path := settings_file(config):
        given.update(_from_file(path))
    given.update(_from_environment())
    given.update((key, _Given(value, "the command line")) for key, value in _flatten(overrides))
    # The local stack's passwords are never sent to a server that the user named.
    if role and not is_named and not _ADDRESSES & given.keys():
        local = local_config(DATA_DIR, role)
        if os.access(local, os.R_OK):
            given = dict(_from_file(local)) | given
    if username := given.get(("broker", "username")):
        given.setdefault(("agent", "id"), username)
    return _validate(given)


def _flatten(tree: Mapping[str, object], prefix: _Key = ()) -> Iterator[tuple[_Key, Any]]:
    for name, value in tree.items():
        key = (*prefix, *name.split("__"))
        if isinstance(value, Mapping):
            yield from _flatten(value, key)
        elif value is not None:
            yield key, value


def _from_file(path: Path) -> Iterator[tuple[_Key, _Given]]:
    try:
        tree = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BearingwatchError(f"cannot read the settings in {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BearingwatchError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise BearingwatchError(f"{path} is not valid TOML: {error}") from None
    for key, value in _flatten(tree):
        if key[:2] == ("agent", "sensors"):
            yield key[:2], _Given(sensors_from(value, path), str(path))
            continue
        is_path = key in _PATHS and isinstance(value, str)
        yield key, _Given(path.parent / Path(value).expanduser() if is_path else value, str(path))


def _from_environment() -> Iterator[tuple[_Key, _Given]]:
    for name, value in os.environ.items():
        is_setting = name != _CONFIG_VARIABLE and not name.startswith(_TEST_PREFIX)
        if name.startswith(ENV_PREFIX) and is_setting and value:
            key = tuple(name.removeprefix(ENV_PREFIX).lower().split("__"))
            yield key, _Given(value, f"the variable {name}")


def _known_keys() -> Iterator[_Key]:
    for name, field in Settings.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, _Section):
            yield from ((name, inner) for inner in field.annotation.model_fields)
        else:
            yield (field.alias or name,)


def _unknown(key: _Key, origin: str) -> BearingwatchError:
    from difflib import get_close_matches

    name = ".".join(key)
    hint = ""
    for match in get_close_matches(name, [".".join(known) for known in _known_keys()], n=1):
        variable = ENV_PREFIX + match.replace(".", "__").upper()
        hint = f": did you mean {variable if ENV_PREFIX in origin else match}?"
    return BearingwatchError(f"unknown setting {name} in {origin}{hint}")


def _validate(given: Mapping[_Key, _Given]) -> Settings:
    known = set(_known_keys())
    tree: dict[str, Any] = {}
    for key, (value, origin) in given.items():
        if key not in known:
            raise _unknown(key, origin)
        (tree.setdefault(key[0], {}) if len(key) > 1 else tree)[key[-1]] = value
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        # Neither the value nor the cause is passed on: either may hold a password.
        fault = error.errors()[0]
        key = tuple(map(str, fault["loc"][:2]))
        raise BearingwatchError(
            f"bad setting {'.'.join(key)} in {given[key].origin}: {fault['msg']}"
        ) from None
