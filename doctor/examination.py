"""Chooses the checks that apply to the settings, and runs them side by side."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import Settings, load_settings
from bearingwatch.stack.logins import MONITOR_USER, SCORER_USER
from doctor.broker import check_broker
from doctor.finding import Finding, fail
from doctor.host import check_clock, check_model, check_privacy, check_register
from doctor.sensors import check_agent

# Each check has its own, shorter time-outs. This ends one that hangs in a driver or a resolver.
DEADLINE_S = 30.0

Check = Callable[[], Iterator[Finding]]


def examine(config: Path | None) -> Iterator[Finding]:
    """Yield all findings, in the order in which a frame travels."""
    try:
        checks = _checks_for(config)
    except BearingwatchError as error:
        yield fail("settings", str(error))
        return
    yield from run_checks(checks, DEADLINE_S)


def run_checks(checks: list[tuple[str, Check]], deadline_s: float) -> Iterator[Finding]:
    """Run all at once. One that breaks or hangs is a failure, and does not stop the others."""
    end_s = time.monotonic() + deadline_s
    for name, findings in [(name, _start(name, check)) for name, check in checks]:
        try:
            while finding := findings.get(timeout=max(end_s - time.monotonic(), 0)):
                yield finding
        except queue.Empty:
            yield fail(name, f"no answer in {deadline_s:g} s: it hangs, or this host is overloaded")


def _start(name: str, check: Check) -> queue.SimpleQueue[Finding | None]:
    findings: queue.SimpleQueue[Finding | None] = queue.SimpleQueue()

    def run() -> None:
        try:
            for finding in check():
                findings.put(finding)
        except (BearingwatchError, OSError) as error:
            findings.put(fail(name, str(error)))
        except Exception as error:  # noqa: BLE001
            findings.put(fail(name, f"the check itself broke: {error!r}"))
        findings.put(None)

    threading.Thread(target=run, name=name, daemon=True).start()
    return findings


def _checks_for(config: Path | None) -> list[tuple[str, Check]]:
    # The two differ only beside `up`, which keeps a file for each.
    first, last = load_settings(config, role="agent"), load_settings(config, role="scorer")
    checks: list[tuple[str, Check]] = [
        ("settings", partial(check_privacy, config)),
        ("clock", partial(check_clock, is_server=not _is_agent(last))),
    ]
    if _is_agent(first):
        checks += [
            ("agent", partial(check_agent, first)),
            ("broker", partial(check_broker, first, agent=first.agent.id)),
        ]
    if not _is_agent(last):
        checks.append(("broker", partial(check_broker, last, agent=None)))
    if not _is_agent(last) or "influx" in last.model_fields_set:
        # Imported here, before any thread starts, and never on an agent's host.
        from doctor.database import check_database

        checks.append(("database", partial(check_database, last.influx)))
    if last.register_path:
        checks.append(("register", partial(check_register, last.register_path, first)))
    if last.scorer.model or last.broker.username == SCORER_USER:
        checks.append(("model", partial(check_model, last.scorer.model)))
    return checks


def _is_agent(settings: Settings) -> bool:
    return settings.broker.username not in (SCORER_USER, MONITOR_USER)
