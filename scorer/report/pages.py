"""The template engine, which escapes every value."""

from collections.abc import Mapping

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from bearingwatch.assessment import CLASSES, FAULTS
from scorer.report.marks import SHAFT

_MEMBER_NAMES = {"ae_ffnn": "AE+FFNN", "cnn": "1D CNN"}


def templates(*packages: str) -> Environment:
    """Return an engine for the report's templates, and for those of `packages`."""
    engine = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "scorer.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    engine.filters |= {"words": words, "sentence": _sentence}
    engine.filters |= {"member": _MEMBER_NAMES.get, "in_class_order": _in_class_order}
    return engine


def words(name: str) -> str:
    """Return `Inner race` for `inner_race`."""
    return _sentence(name.replace("_", " "))


def family_to_mark(fault: str, probabilities: Mapping[str, float], *, has_orders: bool) -> str:
    """Return whose lines to mark at first: the named fault's, or else the likeliest one's."""
    if not has_orders:
        return SHAFT
    return fault if fault in FAULTS else max(FAULTS, key=lambda name: probabilities.get(name, 0))


def _in_class_order(probabilities: Mapping[str, float]) -> list[tuple[str, float]]:
    names = dict.fromkeys([*CLASSES, *probabilities])
    return [(name, probabilities[name]) for name in names if name in probabilities]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
