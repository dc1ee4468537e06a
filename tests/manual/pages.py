"""The manual's pages, and the commands in them."""

import re
import shlex
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_COMMAND = re.compile(r"^\s*(?:\w+=\S+ |.*\| |.*bin/)?bearingwatch (.+)", re.MULTILINE)


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page, *kinds):
    return [span for block in blocks(page) for span in block.children or () if span.type in kinds]


def commands_in(text):
    """Return the arguments of each `bearingwatch` command in lines of shell."""
    lines = _COMMAND.findall(text.replace("\\\n", " "))
    return [shlex.split(line, comments=True) for line in lines]


def is_shell(block):
    return block.type == "fence" and block.info in ("sh", "")
