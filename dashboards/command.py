"""`bearingwatch grafana`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bearingwatch.errors import BearingwatchError

_PROVISIONING = Path(__file__).parent / "provisioning"
_RULES, _POLICY = "alerting/bearingwatch-rules.yaml", "alerting/bearingwatch-policy.yaml"
_NEXT = """\
Wrote {count} files into {folder}. Before Grafana starts, set in its environment:

  GF_PATHS_PROVISIONING  this folder, as Grafana sees it
  BW_ALERT_TYPE          email, webhook, slack, teams, discord or googlechat
  BW_ALERT_EMAIL         the addresses, or else
  BW_ALERT_URL           the hook's URL. With neither, Grafana does not start
  BW_INFLUX_URL, BW_INFLUX_DATABASE, BW_INFLUX_USERNAME, BW_INFLUX_PASSWORD
                         a login that can only read. `up` keeps one in its folder, in grafana.env"""


def grafana(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Grafana's provisioning folder.")],
    replace_policies: Annotated[
        bool,
        Option(
            "--replace-policies",
            help="Route through a policy tree, which replaces the one that Grafana has.",
        ),
    ] = False,
) -> None:
    """Write Grafana's dashboards, alert rules and data source.

    Only files named bearingwatch are written, and none holds a secret. Run it again after an
    upgrade.

    \b
    Example:
      bearingwatch grafana /etc/grafana/provisioning
    """  # noqa: D301
    count = write_provisioning(folder, replace_policies=replace_policies)
    typer.echo(_NEXT.format(count=count, folder=folder))


def write_provisioning(folder: Path, *, replace_policies: bool) -> int:
    """Write the files into Grafana's provisioning folder, and return how many they are."""
    files = {
        path.relative_to(_PROVISIONING).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(_PROVISIONING.rglob("bearingwatch*.*"))
    }
    try:
        # A tree from an earlier run stays in force in Grafana, so the rules go on using it.
        if not replace_policies and not (folder / _POLICY).exists():
            files[_RULES] = _with_own_routes(files[_RULES], files.pop(_POLICY))
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BearingwatchError(f"cannot write {error.filename}: {error.strerror}") from None
    return len(files)


def _with_own_routes(rules_yaml: str, policy_yaml: str) -> str:
    """Put the policy into each rule: Grafana has one tree, and a file replaces all of it."""
    import yaml

    rules, (policy,) = yaml.safe_load(rules_yaml), yaml.safe_load(policy_yaml)["policies"]
    for group in rules["groups"]:
        for rule in group["rules"]:
            rule["notification_settings"] = policy | {"group_by": [*policy["group_by"]]}
    return yaml.safe_dump(rules, sort_keys=False, width=100)
