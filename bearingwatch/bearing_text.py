"""A bearing as people write it: a designation, its geometry or its fault orders."""

import re

from bearingwatch.catalogue import CATALOGUE
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import FaultOrders
from bearingwatch.number_text import format_number, parse_number

MAX_LENGTH = 200
ORDER_KEYS = ("bpfo", "bpfi", "bsf", "ftf")
GEOMETRY_KEYS = ("balls", "ball", "pitch", "angle")
MAKERS = "SKF|FAG|INA|NSK|NTN|SNR|KOYO|NACHI|TIMKEN|ZKL|NKE|REXNORD"
# Seals, shields, snap rings, clearance and cages. Any other suffix may change the inside.
SUFFIXES = (
    r"2?RS[HLR12]?|2?RZ|2?ZR?|ZZ|DDU?|VV|LL[BHU]|2?[EBH]RS|2NSE9?|EE|NR?|C[2-5MN]|P[056]|JEM|J|M"
)
_OTHER_WAYS = (
    "Give its geometry (balls=9,ball=7.94,pitch=39.04,angle=0) "
    "or its orders (bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398), which its maker publishes"
)


def parse_bearing(text: str) -> FaultOrders:
    """Return the fault orders of a bearing.

    Args:
        text: A designation (`SKF 6205-2Z/C3`), geometry (`balls=9,ball=7.94,pitch=39.04,angle=0`,
            both diameters in one unit) or orders (`bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398`).
    """
    if len(text) > MAX_LENGTH:
        raise BearingwatchError(f"a bearing is described in at most {MAX_LENGTH} characters")
    if "=" not in text:
        return _look_up(text)
    values = _named_numbers(text)
    if values.keys() & set(ORDER_KEYS):
        _require(values, ORDER_KEYS)
        return FaultOrders(**values)
    values.setdefault("angle", 0.0)
    _require(values, GEOMETRY_KEYS)
    if not values["balls"].is_integer():
        raise BearingwatchError(f"balls is a count, so it cannot be {values['balls']:g}")
    return FaultOrders.from_geometry(
        balls=int(values["balls"]),
        ball_diameter=values["ball"],
        pitch_diameter=values["pitch"],
        contact_deg=values["angle"],
    )


def format_orders(orders: FaultOrders) -> str:
    """Write orders so that `parse_bearing` reads them back exactly."""
    return ",".join(f"{key}={format_number(getattr(orders, key))}" for key in ORDER_KEYS)


def describes(text: str, orders: FaultOrders) -> bool:
    """Whether `text` reads as exactly these orders."""
    try:
        return parse_bearing(text) == orders
    except BearingwatchError:
        return False


def _look_up(text: str) -> FaultOrders:
    gap = r"[\s./\u2010-\u2014-]*"
    designation = re.sub(r"[.,]0+$", "", text.strip().upper())  # a spreadsheet's 6205.0
    designation = re.sub(r"^(\d\d?)[\s.,'](\d{3})$", r"\1\2", designation)  # and its 6,205
    for name, orders in CATALOGUE.items():
        pattern = rf"(?:(?:{MAKERS}){gap})?{name.replace('-', gap)}(?:{gap}(?:{SUFFIXES})){{0,6}}"
        if re.fullmatch(rf"{pattern}(?:{gap}(?:{MAKERS}))?", designation):
            return orders
    raise BearingwatchError(
        f"the bearing {text.strip()!r} is not in the catalogue ({', '.join(CATALOGUE)}). "
        + _OTHER_WAYS
    )


def _named_numbers(text: str) -> dict[str, float]:
    values: dict[str, float] = {}
    # Splitting only before a name leaves decimal commas alone.
    for pair in re.split(r"[,;\s]+(?=[a-z_]+\s*=)", text.lower().strip(",; \t")):
        key, _, value = (part.strip() for part in pair.partition("="))
        if key not in ORDER_KEYS + GEOMETRY_KEYS:
            raise BearingwatchError(f"{key!r} says nothing known about a bearing. {_OTHER_WAYS}")
        if key in values:
            raise BearingwatchError(f"{key} is given twice")
        try:
            values[key] = parse_number(value)
        except BearingwatchError as error:
            raise BearingwatchError(f"{key}: {error}") from error
    return values


def _require(values: dict[str, float], keys: tuple[str, ...]) -> None:
    if values.keys() - set(keys):
        raise BearingwatchError("give a bearing's geometry or its orders, not some of each")
    if missing := [key for key in keys if key not in values]:
        raise BearingwatchError(f"the bearing lacks {', '.join(missing)}. {_OTHER_WAYS}")
