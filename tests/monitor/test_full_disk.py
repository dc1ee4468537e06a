"""The monitor while no file can be written."""

import resource
import time
from contextlib import closing, contextmanager

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from benchmarks.faults.webhook import webhook
from monitor.events import Action, Event
from monitor.journal import Journal
from monitor.state_file import open_state
from monitor.status import NS, Key
from tests.waiting import wait_for

SCHEMA = "CREATE TABLE note (body BLOB)"
SEVERE = {"verdict": "inner_race", "p_inner_race": 0.99, "unit": "g", "rpm": 1500.0}
SEVERE |= {"rms_g": 0.1, "envelope_bpfi_g": 0.04}


@contextmanager
def full_disk(pid=0):
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


def count(state):
    return state.execute("SELECT count(*) FROM note").fetchone()[0]


@pytest.mark.parametrize("size", [10, 2**20], ids=["at the commit", "within the transaction"])
def test_a_transaction_that_meets_a_full_disk_is_kept_whole_and_saved_later(tmp_path, size):
    path = tmp_path / "state.sqlite"
    with closing(open_state(path, SCHEMA, 1)) as state, state:
        state.execute("INSERT INTO note VALUES (1)")
    with full_disk():
        state = open_state(path, SCHEMA, 1)
        with pytest.raises(BearingwatchError, match="another monitor"):
            open_state(path, SCHEMA, 1)
        with state:
            state.executemany("INSERT INTO note VALUES (?)", [[bytes(size)]] * 5)
        state.catch_up(at_once=True)
    assert "cannot write" in state.trouble
    assert count(state) == 6
    state.close()
    with closing(open_state(path, SCHEMA, 1)) as state:
        assert count(state) == 6


def test_an_event_is_refused_until_it_can_be_saved(tmp_path):
    event = Event(key=Key("pump"), action=Action.REPLACED, time_ns=1, row_ns=1)
    with closing(Journal(tmp_path)) as journal:
        with full_disk(), pytest.raises(BearingwatchError, match="nothing was recorded"):
            journal.append(event)
        journal.append(event)
    with closing(Journal(tmp_path)) as journal:
        assert journal.events() == [event]


def raise_alarm(store, sensor, titles):
    first_ns, tags = time.time_ns() - 20 * NS, {"sensor": sensor, "source": "live"}
    rows = [
        Row(measurement=FRAME, tags=tags, time_ns=first_ns + number * NS, fields=SEVERE)
        for number in range(20)
    ]
    store.write([*rows, arrival_row(rows, scorer="made up", time_ns=time.time_ns())])
    wait_for(lambda: any(sensor in title for title in titles))


def test_an_alarm_is_told_on_a_full_disk_and_not_again_after_a_restart(tmp_path):
    with (
        webhook() as (url, titles),
        LocalStack(tmp_path, Settings(monitor=MonitorSettings(notify=url))) as stack,
        Store(stack.scorer_settings.influx) as store,
    ):
        monitor = stack.start_monitor()
        with full_disk(monitor.pid):
            raise_alarm(store, "pump", titles)
        monitor.stop()
        monitor.start()
        raise_alarm(store, "marker", titles)
    assert [title.split()[-1] for title in titles] == ["pump", "marker"]
