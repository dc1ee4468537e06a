"""InfluxDB: the login, the retention policies, a write, and the monitor's heartbeat."""

import time
from collections.abc import Iterator

from bearingwatch.health import STALE_S, is_monitor_running
from bearingwatch.schema import HISTORY, RECENT, Row
from bearingwatch.settings import InfluxSettings
from bearingwatch.store import Fate, Store, StoreError
from doctor.finding import Finding, fail, ok, skip, warn
from doctor.transport import TIMEOUT_S

MEASUREMENT = "doctor"
_HOUR_NS = 3600 * 10**9
_FOR_EVER = "0s"


def check_database(influx: InfluxSettings) -> Iterator[Finding]:
    """Do what a scorer and the monitor do."""
    with Store(influx.model_copy(update={"timeout_s": min(influx.timeout_s, TIMEOUT_S)})) as store:
        try:
            policies = store.query("SHOW RETENTION POLICIES")
        except StoreError as error:
            remedy = "InfluxDB must run, and [influx] must give its address, database and login"
            yield fail("database", f"{error}. {remedy}")
            return
        is_version_2 = store.version().lstrip("v").startswith("2.")
        if is_version_2 and not policies:  # it leaves out what the token may not read
            remedy = f"make it and {influx.database}/{HISTORY}, and let the token read and write"
            yield fail("database", f"no bucket {influx.database} can be read: {remedy}")
            return
        yield ok("database", f"{influx.url}, {influx.database}: accepted as {influx.username}")
        durations = {each["name"]: each["duration"] for each in policies}
        default = next((each["name"] for each in policies if each["default"]), None)
        if is_version_2:
            yield _check_buckets(influx, durations, default)
        else:
            yield from _check_retention(influx, durations, default)
        yield _check_write(store)
        if is_monitor_running(store):
            yield ok("monitor", "it is writing")
        else:
            silence = f"none has written for {STALE_S} s, so no alarm is raised"
            yield warn("monitor", f"{silence}: start `bearingwatch monitor`")


def _check_buckets(
    influx: InfluxSettings, durations: dict[str, str], default: str | None
) -> Finding:
    """InfluxDB 2 gives `0s` for every bucket, and takes no statement that changes one."""
    history = f"{influx.database}/{HISTORY}"
    for bucket, is_there in ((influx.database, default), (history, HISTORY in durations)):
        if not is_there:
            return fail("retention", f"make the bucket {bucket}, and let the token read and write")
    return skip(
        "retention",
        f"both buckets are there. `influx bucket list` should show {influx.frame_retention_days} "
        f"days for {influx.database}, and no end for {history}",
    )


def _check_retention(
    influx: InfluxSettings, durations: dict[str, str], default: str | None
) -> Iterator[Finding]:
    days, on = influx.frame_retention_days, f'ON "{influx.database}"'
    for_ever = f'RETENTION POLICY "{HISTORY}" {on} DURATION INF REPLICATION 1'
    if HISTORY not in durations:
        yield fail("retention", f"rollups and old frames have no place: run `CREATE {for_ever}`")
    elif durations[HISTORY] != _FOR_EVER:
        yield warn("retention", f"the history ends after {durations[HISTORY]}: `ALTER {for_ever}`")
    verb = "ALTER" if (name := default or RECENT) in durations else "CREATE"
    remedy = f'`{verb} RETENTION POLICY "{name}" {on} DURATION {days}d REPLICATION 1 DEFAULT`'
    if default is None:
        yield fail("retention", f"there is no default policy: run {remedy}")
    elif durations[default] == f"{24 * days}h0m0s":
        yield ok("retention", f"frame rows are kept for {days} days")
    else:
        kept = "ever" if durations[default] == _FOR_EVER else durations[default]
        yield warn(
            "retention",
            f"the server says that it keeps frame rows for {kept}, and "
            f"influx.frame_retention_days is {days}: change that, or run {remedy}",
        )


def _check_write(store: Store) -> Finding:
    # Apart from the plant's series. Runs in one hour share a row, and it expires.
    time_ns = time.time_ns() // _HOUR_NS * _HOUR_NS
    (outcome,) = store.write(
        [Row(measurement=MEASUREMENT, tags={}, time_ns=time_ns, fields={"ok": 1})]
    )
    if outcome.fate is Fate.STORED:
        return ok("write", "a row was stored")
    return fail("write", f"{outcome.reason}. InfluxDB's log may say more")
