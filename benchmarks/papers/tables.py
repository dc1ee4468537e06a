"""The figures in a table of results, and its Markdown."""

from torch import Tensor


def percent_right(answers: Tensor, labels: Tensor) -> float:
    """Return the accuracy, from 0 to 100."""
    return 100 * int((answers == labels).sum()) / len(labels)


def table(header: list[str], rows: list[list[str]]) -> str:
    """Return a Markdown table."""
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *rest])
