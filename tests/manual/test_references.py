"""What the manual and `--help` point at exists: pages, headings, commands, options, settings."""

import re
from urllib.parse import urlsplit

import pytest
import typer

from bearingwatch.cli import application
from bearingwatch.help_sections import SECTIONS
from bearingwatch.settings import Settings
from tests.manual.pages import PAGES, ROOT, blocks, commands_in, is_shell, spans

PROGRAM = typer.main.get_command(application())
COMMANDS = PROGRAM.commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    tokens = blocks(page)
    titles = [tokens[n + 1].content for n, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for span in spans(page, "link_open", "image"):
        url = urlsplit(span.attrs.get("href") or span.attrs["src"])
        if not url.scheme:
            yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def options(*commands):
    return {"--help", *(name for each in commands for one in each.params for name in one.opts)}


def parse(arguments):
    """Raise where the command would exit with 2."""
    name, *rest = arguments
    if "--help" not in arguments:
        COMMANDS[name].make_context(name, rest)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


@each_page
def test_commands_in_blocks_are_understood(page):
    for block in filter(is_shell, blocks(page)):
        for arguments in commands_in(block.content):
            parse(arguments)


@each_page
def test_commands_options_and_settings_in_the_text_exist(page):
    benchmarks = "".join(path.read_text() for path in ROOT.glob("benchmarks/**/*.py"))
    known = options(PROGRAM, *COMMANDS.values()) | set(re.findall(r'"(--[\w-]+)"', benchmarks))
    for text in (span.content for span in spans(page, "code_inline")):
        name, *rest = text.removeprefix("bearingwatch ").split()
        given = {word for word in (name, *rest) if word.startswith("--")}
        if name.startswith("--"):
            assert given <= known, text
        elif name in COMMANDS or text.startswith("bearingwatch "):
            assert given <= options(COMMANDS[name]), text
        elif key := re.fullmatch(r"(broker|influx|agent|scorer|monitor)\.(?!toml|log)(\w+)", name):
            assert key[2] in Settings.model_fields[key[1]].annotation.model_fields, text


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_are_understood(name):
    examples = commands_in(COMMANDS[name].help)
    assert name in [arguments[0] for arguments in examples]
    for arguments in [*examples, *commands_in(PROGRAM.help)]:
        parse(arguments)


def test_every_command_has_its_place_in_the_help_and_the_manual():
    assert sorted(name for names in SECTIONS.values() for name in names) == sorted(COMMANDS)
    listed = {span.content for span in spans(ROOT / "docs" / "commands.md", "code_inline")}
    assert set(COMMANDS) <= listed
