"""The generated files, and the command that hands them out."""

import json
import re
import subprocess
from itertools import combinations

import pytest
import yaml

from bearingwatch.stack.child import bearingwatch_command
from dashboards.source.expansion import FOLDER
from dashboards.source.provisioning import provisioning_files
from dashboards.source.runbook import runbook_page

# What Grafana reads, in pkg/services/provisioning. It passes over any other key in silence.
KNOWN_KEYS = {
    "datasources": "name uid type access url basicAuth basicAuthUser jsonData secureJsonData",
    "providers": "name type folder options",
    "contactPoints": "name receivers",
    "receivers": "uid type settings disableResolveMessage",
    "policies": "receiver group_by group_wait group_interval repeat_interval routes",
    "groups": "name folder interval rules",
    "rules": "uid title condition data noDataState execErrState for keepFiringFor annotations "
    "labels notification_settings",
    "data": "refId datasourceUid relativeTimeRange model",
}
PAGES = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.rglob("*.json"))}


def rules_in(folder):
    text = (folder / "alerting" / "bearingwatch-rules.yaml").read_text()
    return yaml.safe_load(text)["groups"][0]["rules"]


def check_keys(parent):
    for name, items in parent.items():
        for item in items if name in KNOWN_KEYS else ():
            assert set(item) <= set(KNOWN_KEYS[name].split()), name
            check_keys(item)


def run_command(*arguments):
    command = bearingwatch_command("grafana", *arguments)
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_committed_files_are_current(pytestconfig):
    found = {
        path.relative_to(FOLDER).as_posix(): path.read_text()
        for path in FOLDER.rglob("*")
        if path.is_file()
    }
    assert found == provisioning_files(), "run: python -m dashboards"
    assert (pytestconfig.rootpath / "docs" / "runbook.md").read_text() == runbook_page()


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.yaml")), ids=lambda path: path.name)
def test_grafana_knows_every_key(path):
    content = yaml.safe_load(path.read_text())
    assert content.pop("apiVersion") == 1
    assert set(content) <= set(KNOWN_KEYS)
    check_keys(content)


def test_each_rule_has_a_severity_and_links_to_its_own_entry():
    rules = rules_in(FOLDER)
    entries = {panel["id"]: panel["title"] for panel in PAGES["bearingwatch-runbook"]["panels"]}
    assert len({rule["uid"] for rule in rules}) == 6
    for rule in rules:
        assert (
            entries[int(rule["annotations"]["runbook_url"].split("viewPanel=")[1])] == rule["title"]
        )
        severity = rule["labels"]["severity"]
        assert re.search("critical|warning", severity)
        assert "$" not in severity.replace("$$", ""), "the environment would be put in its place"
        steps = [(step["refId"], step["model"].get("expression")) for step in rule["data"]]
        assert steps == [("A", None), ("B", "A"), (rule["condition"], "B")]


@pytest.mark.parametrize("uid", PAGES)
def test_panels_do_not_overlap_and_links_and_variables_exist(uid):
    page = PAGES[uid]
    cells = [
        {
            (x, y)
            for x in range(at["x"], at["x"] + at["w"])
            for y in range(at["y"], at["y"] + at["h"])
        }
        for at in (panel["gridPos"] for panel in page["panels"])
    ]
    assert not any(one & other for one, other in combinations(cells, 2))
    assert max(x for each in cells for x, _ in each) == 23
    text = json.dumps(page)
    declared = {variable["name"] for variable in page["templating"].get("list", [])}
    assert set(re.findall(r"\$\{(\w+)", text)) <= declared | {"__data"}
    assert set(re.findall(r"/d/([\w-]+)", text)) <= set(PAGES)


def test_the_command_leaves_a_policy_tree_alone_unless_asked(tmp_path):
    policy = tmp_path / "alerting" / "bearingwatch-policy.yaml"
    told = run_command(tmp_path).stdout
    assert not policy.exists()
    assert {rule["notification_settings"]["receiver"] for rule in rules_in(tmp_path)} == {
        "bearingwatch"
    }
    assert len(list(tmp_path.rglob("*.json"))) == len(PAGES)
    for path in tmp_path.rglob("*.yaml"):
        assert all(name in told for name in re.findall(r"\$([A-Z_]{2,})", path.read_text()))

    for arguments in (["--replace-policies"], []):
        run_command(tmp_path, *arguments)
        assert policy.exists()
        assert rules_in(tmp_path) == rules_in(FOLDER)


def test_a_folder_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    result = run_command(tmp_path / "file")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "cannot write" in result.stderr
