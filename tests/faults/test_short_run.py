"""Every kind of fault once on real processes, and proof that the audit sees each breach."""

from dataclasses import replace

import pytest

from benchmarks.faults.audit import Memory
from benchmarks.faults.faults import KINDS
from benchmarks.faults.run import Plan, run

pytestmark = pytest.mark.timeout(600)
# With this seed, the agent is killed over 3 s into an outage, so it has frames to lose.
PLAN = Plan(seed=112, faults=len(KINDS), seconds=14, longest_s=4, agents=2, sensors_each=5)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return run(PLAN, tmp_path_factory.mktemp("faults"))


def breached(findings, **changes):
    return {each.partition(":")[0] for each in replace(findings, **changes).breaches()}


def without(findings, capture):
    return [row for row in findings.rows if row.name != capture.name]


def test_each_frame_is_stored_and_judged_once_and_the_alarm_is_told_once(findings):
    assert sorted((role, action) for role, action, *_ in findings.spans) == sorted(KINDS)
    assert len(findings.rows) > 100
    assert findings.breaches() == []


def test_only_a_killed_agent_may_lose_frames_and_only_its_last(findings):
    life = max(findings.lives, key=lambda each: len(each.captures))
    killed = [life._replace(was_killed=True)]
    first, last = life.captures[0], life.captures[-1]
    assert "lost" in breached(findings, lives=[life], rows=without(findings, last))
    assert "lost" in breached(findings, lives=killed, rows=without(findings, first))
    assert "lost" not in breached(findings, lives=killed, rows=without(findings, last))


def test_the_audit_sees_a_row_too_many_or_out_of_place(findings):
    row, *rest = findings.rows
    later = row._replace(time_ns=row.time_ns + 10**9)
    assert "stored twice" in breached(findings, rows=[row, later, *rest])
    assert "at the wrong time" in breached(findings, rows=[later, *rest])
    assert "never captured" in breached(findings, rows=[row._replace(name=("a", 1, 1)), *rest])


def test_the_audit_sees_a_monitor_that_fails_and_a_leak(findings):
    for step in (-1, 1):  # this sensor's agent is never killed, so all its rows are announced
        judged = findings.judged | {"sound-0-0": findings.judged["sound-0-0"] + step}
        assert "not judged once" in breached(findings, judged=judged)
    assert "gaps miscounted" in breached(findings, gaps=dict.fromkeys(findings.gaps, 0))
    assert "not one alarm" in breached(findings, titles=[])
    assert "not one alarm" in breached(findings, titles=2 * findings.titles)
    leaking = Memory.of([60 + 0.05 * second for second in range(600)])
    assert "memory grew" in breached(findings, memory={"agent-0": leaking})
