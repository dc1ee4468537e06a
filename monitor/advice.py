"""What a person should do. Messages, the console and the runbook all give these words."""

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE, UNCLEAR
from monitor.status import RISE, ZONE, Level, State

_REPLACE = (
    "Inspect the bearing this shift, and replace it at the first chance. "
    "Stop the machine if its noise, heat or vibration is rising."
)
# For a warning, and for an alarm.
_BY_FAULT = {
    INNER_RACE: (
        (
            "Check the lubrication and the fit on the shaft within a day or two. Order a spare and "
            "plan the change for the next stop: inner race damage often grows fast."
        ),
        f"{_REPLACE} Check the shaft seat for wear when the bearing is off.",
    ),
    OUTER_RACE: (
        (
            "Check the lubrication, the alignment and the load this week. "
            "Order a spare, plan the change for a coming stop, and watch the trend."
        ),
        f"{_REPLACE} Check the housing bore and the alignment when the bearing is out.",
    ),
    BALL: (
        (
            "Check the lubricant for dirt and metal within a day or two. Order a spare and plan "
            "the change for the next stop: a damaged ball or roller can break the cage."
        ),
        f"{_REPLACE} Flush out the old lubricant and check the seals.",
    ),
    UNCLEAR: (
        (
            "Listen to the bearing this week, and check its lubrication and the sensor's mounting. "
            "Check its type and speed in the register: with a wrong one, no fault can be named."
        ),
        (
            "Inspect the bearing this shift, and have an analyst read its envelope spectrum. "
            "Stop the machine if its noise, heat or vibration is rising."
        ),
    ),
    RISE: (
        (
            "Find what has changed this week: load, lubrication, loose bolts, or the sensor's "
            "mounting. If the change is meant, learn a new baseline in the console."
        ),
        (
            "Inspect the machine this shift for looseness, rubbing and a dry or hot bearing. "
            "Stop it if the vibration is still rising."
        ),
    ),
    ZONE: (
        (
            "The machine is not fit to run like this for long. "
            "Check its balance, alignment and mounting bolts this week, and plan the repair."
        ),
        (
            "Vibration this high damages the machine. Reduce the load or stop it as soon as that "
            "is safe, and check its balance, alignment and mounting bolts."
        ),
    ),
}
_OWN_CLASS = (
    "Inspect the machine for this fault this week, plan the repair, and watch the trend.",
    (
        "Inspect the machine for this fault this shift, and repair it at the first chance. "
        "Stop it if its noise, heat or vibration is rising."
    ),
)
_BY_STATE = {
    State.SILENT: (
        "Check the agent's power and network, and that the broker and a scorer are running. "
        "Until frames come again, a new fault would go unseen."
    ),
    State.BAD_SIGNAL: (
        "Check the sensor's cable, mounting, supply and range, and its row in the register. "
        "Until the signal can be judged, a new fault would go unseen."
    ),
}


def advice_for(fault: str, level: Level) -> str:
    """Return what to do about a fault, also a custom model's. Blank at `Level.OK`."""
    if level == Level.OK:
        return ""
    on_warning, on_alarm = _BY_FAULT.get(fault, _OWN_CLASS)
    return on_alarm if level == Level.ALARM else on_warning


def advice_for_state(state: State) -> str:
    """Return what to do about a silent sensor or a bad signal. Blank for any other state."""
    return _BY_STATE.get(state, "")
