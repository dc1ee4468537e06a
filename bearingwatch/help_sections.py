"""The commands in `bearingwatch --help`, by task, in the order in which a new user meets them."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Try it": ("demo", "diagnose"),
    "Run a plant": ("up", "status", "doctor", "notify-test"),
    "Sensors and recordings": ("devices", "agent", "record", "replay"),
    "Several hosts": ("enrol", "revoke", "deploy", "scorer", "monitor", "grafana"),
    "Your own model": ("evaluate", "train"),
}


class CommandsByTask(TyperGroup):
    """Lists the commands under the headings of `SECTIONS`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:  # noqa: ANN401, ARG002
        """Write each heading that has a command. Another package's commands come last."""
        left = dict(self.commands)
        width = max(map(len, left))
        for heading, names in (SECTIONS | {"Other": tuple(left)}).items():
            rows = [
                (name.ljust(width), left.pop(name).get_short_help_str(formatter.width))
                for name in names
                if name in left
            ]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
