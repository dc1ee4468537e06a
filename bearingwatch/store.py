"""InfluxDB through `/write` and `/query`, the two paths that versions 1.6 to 3 all have."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus
from typing import Any, Self

from influxdb_client import InfluxDBClient, Point
from influxdb_client.rest import ApiException
from urllib3.exceptions import HTTPError

from bearingwatch.errors import BearingwatchError
from bearingwatch.schema import HISTORY, RECENT, FieldValue, Row
from bearingwatch.settings import InfluxSettings

_NS_PER_DAY = 86_400 * 10**9
_BAD_LINES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_REMEDIES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "check influx.username and influx.password",
    HTTPStatus.FORBIDDEN: "give influx.username the right to read and write the database",
    HTTPStatus.NOT_FOUND: "check influx.url, and create influx.database",
}


class StoreError(BearingwatchError):
    """InfluxDB could not be reached, or refused. `blames_rows` says that the data is at fault."""

    def __init__(self, message: str, *, blames_rows: bool = False) -> None:
        super().__init__(message)
        self.blames_rows = blames_rows


class Fate(Enum):
    """What became of a row."""

    STORED = auto()
    REFUSED = auto()
    """It can never be stored as it is."""
    HELD = auto()
    """It may not be stored, through no fault of its own: write it again later."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """A row's fate and, unless it was stored, the reason."""

    fate: Fate
    reason: str = ""


class Store:
    """A connection to one database."""

    def __init__(self, settings: InfluxSettings) -> None:
        settings.refuse_plain_text()
        self._settings = settings
        self._client = InfluxDBClient(
            url=settings.url.rstrip("/"),
            token=f"{settings.username}:{settings.password.get_secret_value()}",
            auth_basic=True,
            ssl_ca_cert=settings.ca_file and str(settings.ca_file),
            timeout=round(settings.timeout_s * 1000),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def prepare(self) -> None:
        """Create the database and its retention policies on InfluxDB 1, as an administrator."""
        database = f'"{self._settings.database}"'
        recent = f"DURATION {self._settings.frame_retention_days}d REPLICATION 1 SHARD DURATION 1d"
        if {"name": self._settings.database} not in self.query("SHOW DATABASES"):
            self.query(f'CREATE DATABASE {database} WITH {recent} NAME "{RECENT}"')
        self.query(f'ALTER RETENTION POLICY "{RECENT}" ON {database} {recent} DEFAULT')
        self.query(f'CREATE RETENTION POLICY "{HISTORY}" ON {database} DURATION INF REPLICATION 1')

    def version(self) -> str:
        """Return the server's version as it gives it, such as `v2.7.1`; blank if it does not."""
        try:
            return str(self._client.version())
        except (ApiException, HTTPError):  # a proxy may pass only /write and /query
            return ""

    def query(self, influxql: str, **parameters: FieldValue) -> list[dict[str, Any]]:
        """Run one statement; return its rows, each with its series' tags and `time` in ns.

        Pass users' text as `$name` parameters, never inside the statement.
        """
        _, body = self._post(
            "/query",
            {"epoch": "ns"},
            "application/x-www-form-urlencoded",
            post_params=[("q", influxql), ("params", json.dumps(parameters))],
        )
        try:
            result = json.loads(body)["results"][0]
        except (ValueError, LookupError, TypeError):
            raise self._not_influx() from None
        if "error" in result:  # comes with HTTP 200
            raise StoreError(f"InfluxDB refused a query: {result['error']}")
        return [
            series.get("tags", {}) | dict(zip(series["columns"], values, strict=True))
            for series in result.get("series", [])
            for values in series.get("values", [])
        ]

    def horizon_ns(self) -> int:
        """Return the time before which rows of the default retention policy may have expired."""
        return time.time_ns() - self._settings.frame_retention_days * _NS_PER_DAY

    def write(self, rows: Sequence[Row], *, for_ever: bool = False) -> list[Outcome]:
        """Write rows and return the outcome of each. A bad row never holds up the others.

        A row goes to `HISTORY` if it is `for_ever`, or too old for the default retention policy.
        """
        oldest_ns = self.horizon_ns()
        by_policy: dict[str | None, dict[int, str]] = {}
        for index, row in enumerate(rows):
            policy = HISTORY if for_ever or row.time_ns < oldest_ns else None
            by_policy.setdefault(policy, {})[index] = line_of(row)
        outcomes: dict[int, Outcome] = {}
        for policy, lines in by_policy.items():
            outcomes.update(zip(lines, self.write_lines([*lines.values()], policy), strict=True))
        return [outcomes[index] for index in range(len(rows))]

    def write_lines(self, lines: list[str], policy: str | None) -> list[Outcome]:
        """Write rows that `line_of` has spelt out, to a retention policy or the default one."""
        try:
            status, _ = self._post(
                "/write",
                {"precision": "ns", "rp": policy} if policy else {"precision": "ns"},
                "text/plain; charset=utf-8",
                body="\n".join(lines).encode(),
            )
        except StoreError as error:
            if not error.blames_rows:
                return [Outcome(Fate.HELD, str(error))] * len(lines)
            if half := len(lines) // 2:
                first, second = lines[:half], lines[half:]
                return self.write_lines(first, policy) + self.write_lines(second, policy)
            if policy is None and "retention policy" in str(error):
                return self.write_lines(lines, HISTORY)  # the server keeps less than we were told
            return [Outcome(Fate.REFUSED, str(error))]
        if status != HTTPStatus.NO_CONTENT:  # such as a proxy's login page
            return [Outcome(Fate.HELD, str(self._not_influx()))] * len(lines)
        return [Outcome(Fate.STORED)] * len(lines)

    def _post(
        self, path: str, query: Mapping[str, str], content_type: str, **content: object
    ) -> tuple[int, bytes]:
        # The client's own write API gets 404 from InfluxDB 1.6, and only logs it.
        try:
            response = self._client.api_client.call_api(
                path,
                "POST",
                query_params=[("db", self._settings.database), *query.items()],
                header_params={"Content-Type": content_type},
                _preload_content=False,
                _return_http_data_only=True,
                **content,
            )
            answer = response.status, response.data
        except ApiException as error:
            raise self._refusal(error.status, error.body or error.reason) from None
        except HTTPError as error:
            raise StoreError(f"cannot reach InfluxDB at {self._settings.url}: {error}") from None
        return answer

    def _refusal(self, status: int, body: bytes | str) -> StoreError:
        try:
            answer = json.loads(body)
            detail, from_influx = answer.get("error") or answer["message"], True
        except (ValueError, KeyError, AttributeError):
            detail, from_influx = body, False
        remedy = f": {_REMEDIES[status]}" if status in _REMEDIES else ""
        # A 400 from something else, such as a TLS port spoken to in plain, is not the rows' fault.
        return StoreError(
            f"InfluxDB answered {status} ({detail!s:.180}){remedy}",  # all fits in an ack
            blames_rows=status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            or (from_influx and status in _BAD_LINES),
        )

    def _not_influx(self) -> StoreError:
        return StoreError(f"what answers at {self._settings.url} is not InfluxDB: check influx.url")


def line_of(row: Row) -> str:
    """Return a row in InfluxDB's line protocol."""
    point = Point(row.measurement).time(row.time_ns)
    for name, text in row.tags.items():
        point.tag(name, text)
    for name, value in row.fields.items():
        point.field(name, value)
    return str(point.to_line_protocol())
