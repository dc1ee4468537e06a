"""Runs the writers, each on a thread of its own so that none holds up the heartbeat."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from bearingwatch.background import repeating
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.store import Store
from monitor.context import Context
from monitor.notify.service import Lookout
from monitor.series.alarm_log import AlarmLog
from monitor.series.health import HealthWriter
from monitor.series.outages import Outages
from monitor.series.pipeline import ALL_STATUSES, STEP_S, PipelineWriter
from monitor.series.rollups import Rollups

_LONGEST_STATUS_BYTES = 16_384


@contextmanager
def writing_series(context: Context, lookout: Lookout) -> Iterator[None]:
    """Write while the block lasts."""
    settings, folder = context.settings, context.settings.monitor.state_dir
    with ExitStack() as stack:
        store = stack.enter_context(Store(settings.influx))
        outages = stack.enter_context(closing(Outages(folder)))
        health = HealthWriter(context, store, outages, lookout)
        alarm_log = stack.enter_context(closing(AlarmLog(context.fleet, store, folder)))
        rollups = stack.enter_context(closing(Rollups(store, folder)))
        pipeline = PipelineWriter(store)
        link = stack.enter_context(
            connect(
                settings.broker,
                on_connect=lambda client: client.subscribe(ALL_STATUSES),
                on_message=pipeline.hear,
                on_disconnect=pipeline.forget,
                max_packet_bytes=_LONGEST_STATUS_BYTES,
            )
        )
        with suppress(BearingwatchError):  # the first row should not call a sound broker away
            link.wait_connected(1.0)
        chores: dict[str, tuple[Callable[[], None], float]] = {
            "health rows": (health.write, 1.0),
            "alarm log": (alarm_log.write, 2.0),
            "rollups": (rollups.update, 3.0),
            "pipeline rows": (lambda: pipeline.write(broker_connected=link.connected), STEP_S),
        }
        for name, (chore, every_s) in chores.items():
            stack.enter_context(repeating(chore, name=name, every_s=every_s))
        yield
