"""Finds the queries in the generated files and fills them in as Grafana does, to try them out."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

FOLDER = Path(__file__).parents[1] / "provisioning"
_POINTS = 1000
_SPECIAL_IN_REGEX = re.compile(r"[\\^$*+?.()|[\]{}/]")


def all_queries() -> Iterator[tuple[str, str]]:
    """Yield the name, such as `Bearing/Speed/A`, and the text of each."""
    for path in sorted(FOLDER.rglob("*.json")):
        page = json.loads(path.read_text(encoding="utf-8"))
        for variable in page["templating"].get("list", []):
            if variable["type"] == "query":
                yield f"{page['title']}/${variable['name']}", variable["query"]
        for panel in page["panels"]:
            for target in panel.get("targets", []):
                yield f"{page['title']}/{panel['title']}/{target['refId']}", target["query"]
    rules = yaml.safe_load((FOLDER / "alerting" / "bearingwatch-rules.yaml").read_bytes())
    for rule in rules["groups"][0]["rules"]:
        yield f"Rule/{rule['title']}", rule["data"][0]["model"]["query"]


def expand(query: str, *, range_s: int, ago_s: int = 0, **variables: str) -> str:
    """Return a query for the time range that ended `ago_s` ago."""
    to_ms = time.time_ns() // 10**6 + 1 - 1000 * ago_s
    values = {
        "$timeFilter": f"time >= {to_ms - 1000 * range_s}ms and time <= {to_ms}ms",
        "$__interval": f"{max(range_s // _POINTS, 1)}s",
    }
    for name, value in variables.items():
        values[f"${{{name}:raw}}"] = value
        values[f"${{{name}:regex}}"] = _SPECIAL_IN_REGEX.sub(r"\\\g<0>", value)
    return re.sub(r"\$\{.*?\}|\$\w+", lambda found: values[found[0]], query)
