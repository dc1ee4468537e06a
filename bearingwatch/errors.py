"""The one exception that users are meant to see."""


class BearingwatchError(Exception):
    """A refusal. Its message names the cause and, where there is one, the remedy."""
