"""The `bearingwatch` command: finds a subcommand by its entry point and loads only that one."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import entry_points, version
from typing import Annotated

import typer

from bearingwatch.errors import BearingwatchError
from bearingwatch.help_sections import CommandsByTask

ENTRY_POINT_GROUP = "bearingwatch.commands"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
MULTI_THREADED_COMMANDS = ("train",)
REMEDY_FOR_MISSING_MODULE = {
    "onnxruntime": (
        "scoring needs ONNX Runtime, which is not installed. It has no build for 32-bit ARM: "
        "run only the agent there and score on a 64-bit system. "
        "Elsewhere, run: pip install onnxruntime"
    ),
    **dict.fromkeys(
        ("sklearn", "matplotlib"),
        "evaluating needs scikit-learn and Matplotlib. Run: pip install scikit-learn matplotlib",
    ),
    **dict.fromkeys(
        ("torch", "onnx", "onnxscript"),
        'training needs PyTorch and ONNX. In the checkout, run: pip install ".[train]"',
    ),
}
_EXIT_CODES = (
    "Exit codes: 0 done, whatever the verdicts; 1 refused or failed, with the reason; "
    "2 wrong usage; 130 interrupted."
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. A refusal exits with 1, and wrong usage with 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    called = arguments[0] if arguments else None
    if called not in MULTI_THREADED_COMMANDS:
        # Frames are small, so thread pools only fight over the cores. NumPy reads these on import.
        for variable in THREAD_VARIABLES:
            os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names that the terminal cannot show
    logging.basicConfig(
        level=logging.INFO,
        format="%(asctime)s %(levelname)s %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S",
    )
    try:
        application(called)(args=arguments, prog_name="bearingwatch")
    except BearingwatchError as error:
        print_refusal(str(error))
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in REMEDY_FOR_MISSING_MODULE:
            raise
        print_refusal(REMEDY_FOR_MISSING_MODULE[package])
    else:
        return
    raise SystemExit(1)


def print_refusal(message: str) -> None:
    """Print why something was not done, on standard error."""
    typer.echo(f"bearingwatch: {message}", err=True)


def application(called: str | None = None) -> typer.Typer:
    """Return the program with the command that is called, or else with all."""
    # Plain help text: it keeps examples as written, and Rich takes long to import.
    program = typer.Typer(
        cls=CommandsByTask,
        epilog=_EXIT_CODES,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback()(_root)
    commands = {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}
    for name in [called] if called in commands else commands:
        program.command(name)(commands[name].load())
    return program


def _print_version(wanted: bool) -> None:  # noqa: FBT001
    if wanted:
        typer.echo(f"bearingwatch {version('bearingwatch')}")
        raise typer.Exit


def _root(
    *,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Watch rolling bearings: vibration in, fault probabilities out.

    \b
    Examples:
      bearingwatch demo
      bearingwatch diagnose pump.wav --rpm 1480 --bearing 6205
      bearingwatch up
      bearingwatch replay --help
    """  # noqa: D301
