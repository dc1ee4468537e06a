"""The columns for bearing and speed, which the register and manifests share."""

from dataclasses import replace
from functools import lru_cache, partial

from bearingwatch.bearing_text import ORDER_KEYS, parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.number_text import parse_number, parse_order_list, parse_speed
from bearingwatch.table_rows import Row

KINEMATICS_COLUMNS = ("bearing", *ORDER_KEYS, "rpm", "ignore_orders")
KINEMATICS_ALIASES = {
    **dict.fromkeys(
        ("speed", "speed_rpm", "rpm_range", "speed_range", "shaft_speed", "shaft_speed_rpm"), "rpm"
    ),
    **dict.fromkeys(("bearing_type", "bearing_model", "designation"), "bearing"),
    "orders_to_ignore": "ignore_orders",
}

_parse_bearing = lru_cache(maxsize=1024)(parse_bearing)  # a plant has few kinds of bearing


def kinematics_of(row: Row) -> Kinematics:
    """Return what a row says of bearing, speed and orders to ignore."""
    ignored = row.parse("ignore_orders", partial(parse_order_list, decimal_comma=None))
    speed = row.parse("rpm", parse_speed) or Kinematics()
    return replace(speed, orders=_orders(row), ignore_orders=ignored or ())


def _orders(row: Row) -> FaultOrders | None:
    """Stated orders win: beside them, `bearing` is only a name."""
    orders = {
        key: value for key in ORDER_KEYS if (value := row.parse(key, parse_number)) is not None
    }
    if not orders:
        return row.parse("bearing", _parse_bearing)
    if missing := [key for key in ORDER_KEYS if key not in orders]:
        raise row.refusal(missing[0], f"give all of {', '.join(ORDER_KEYS)}, or none")
    try:
        return FaultOrders(**orders)
    except BearingwatchError as error:
        raise row.refusal("bpfo to ftf", str(error)) from error
