"""Numbers, speeds and lists of orders as people type them."""

import math
import re

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_MAY_BE_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SURELY_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?=[.,])(\1\d{3})*((?!\1)[.,]\d+)?")
_RANGE_MARK = re.compile(r"(?<=\d)\s*(?:[-\u2010-\u2014\u2212\u2026]|\.{2,3}|[Tt][Oo])\s*(?=\d)")


def parse_number(text: str) -> float:
    """Read a small number, with a decimal point or a decimal comma."""
    text = text.strip()
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
        return number
    raise BearingwatchError(f"{text!r} is not a number")


def parse_large_number(text: str, unit: str) -> float:
    """Read a speed or a rate, where `1,480` may as well be 1480 as 1.48. `unit` may follow it."""
    text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}\b)", "", text.strip())
    text = re.sub(rf"(?<=\d)\s*{unit}$", "", text, flags=re.IGNORECASE)
    if grouped := _SURELY_GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return parse_factor(text, decimal_mark=None)


def parse_factor(text: str, *, decimal_mark: str | None) -> float:
    """Read a number of any size. `1,480` and `1.480` pass only with the expected decimal mark."""
    if _MAY_BE_GROUPED.fullmatch(text) and text[-4] != decimal_mark:
        whole, rest = re.split("[.,]", text)
        raise BearingwatchError(
            f"{text!r} can be read two ways: write {whole}{rest}, "
            f"or {whole}.{rest}0 if the mark is a decimal one"
        )
    return parse_number(text)


def parse_speed(text: str) -> Kinematics:
    """Read a speed in rpm (`1480`) or a range (`700-1000`). Blank is unknown."""
    if not text.strip():
        return Kinematics()
    speeds = [parse_large_number(part, "rpm") for part in _RANGE_MARK.split(text, maxsplit=1)]
    if len(speeds) == 1:
        return Kinematics(rpm=speeds[0])
    return Kinematics(rpm_range=(speeds[0], speeds[1]))


def format_speed(kinematics: Kinematics) -> str:
    """Write the speed so that `parse_speed` reads it back."""
    speeds = kinematics.rpm_range or () if kinematics.rpm is None else (kinematics.rpm,)
    texts = map(format_number, speeds)
    # "to", because a spreadsheet turns some ranges with a dash into dates.
    return " to ".join(f"{text}0" if _MAY_BE_GROUPED.fullmatch(text) else text for text in texts)


def format_number(number: float) -> str:
    """Write a number in full, without a needless `.0`."""
    return repr(float(number)).removesuffix(".0")


def parse_order_list(text: str, *, decimal_comma: bool | None = False) -> tuple[float, ...]:
    """Read orders set apart by spaces, semicolons or commas.

    Args:
        text: The list.
        decimal_comma: Whether `7,5` is one order or two; None where that is not known.
    """
    orders: list[float] = []
    for item in filter(None, re.split(r",?[\s;]+", text.strip(" ,"))):
        either_way = re.fullmatch(r"\d+,\d+", item)
        if either_way and decimal_comma is None:
            raise BearingwatchError(
                f"{item!r} can be read two ways: write {item.replace(',', ' ')} for two orders, "
                f"or {item.replace(',', '.')} for one"
            )
        orders += map(parse_number, [item] if either_way and decimal_comma else item.split(","))
    return Kinematics(ignore_orders=tuple(orders)).ignore_orders
