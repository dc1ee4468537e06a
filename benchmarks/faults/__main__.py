"""The long fault-injection run. It exits with 1 if the guarantee is broken.

python -m benchmarks.faults [--seed 1] [--faults 225] [--seconds 600] [--dir NEW_FOLDER]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.faults.audit import Findings
from benchmarks.faults.run import Plan, run


def _show(findings: Findings) -> None:
    spans, losses = findings.spans, findings.losses()
    at_once = [sum(b <= began_s < e for *_, b, e in spans) for *_, began_s, _ in spans]
    lost = [each for _, each in losses if each]
    of_a_sensor = [max(Counter(capture.sensor for capture in each).values()) for each in lost]
    figures = {
        "faults": len(spans),
        "  begun during another": sum(count > 1 for count in at_once),
        "  most at once": max(at_once),
        "frames captured": sum(len(life.captures) for life in findings.lives),
        "rows stored": len(findings.rows),
        "  never announced": sum(not row.is_announced for row in findings.rows),
        "rows that the monitor took in": sum(findings.judged.values()),
        "agents killed": sum(life.was_killed for life in findings.lives),
        "  gaps that they counted": sum(findings.gaps.values()),
        "frames lost": sum(map(len, lost)),
        "  most of one sensor in one kill": max(of_a_sensor, default=0),
        "  longest held, s": round(max((max(each.values()) for each in lost), default=0), 2),
        "messages": findings.titles,
    }
    for name, (seconds, before_mb, after_mb) in sorted(findings.memory.items()):
        figures[f"memory of {name}"] = f"{before_mb:.1f}, then {after_mb:.1f} MB ({seconds} s)"
    for name, figure in figures.items():
        print(f"{name:40}{figure}")


def main() -> None:
    """Run, and print the figures and the breaches."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=225)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--dir", type=Path, help="keeps the logs, the ledgers and the database")
    options = parser.parse_args()
    plan = Plan(
        seed=options.seed,
        faults=options.faults,
        seconds=options.seconds,
        longest_s=30,  # past MQTT's keep-alive and the database's time-out
        agents=4,
        sensors_each=50,
    )
    with tempfile.TemporaryDirectory() as scratch:
        findings = run(plan, options.dir or Path(scratch))
    _show(findings)
    sys.exit("\n".join(findings.breaches()) or 0)


if __name__ == "__main__":
    main()
