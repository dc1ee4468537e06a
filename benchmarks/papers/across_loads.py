"""The first paper's experiment: train at one of CWRU's loads, and test at each of the others."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from benchmarks.papers.as_written import SHORTENED, UNABRIDGED, Stopping, fit_as_written
from benchmarks.papers.improved import fit_improved
from benchmarks.papers.records import Labelled, Record, cut, hold_out_ends, read_records
from benchmarks.papers.tables import percent_right, table
from scorer.models.inputs import WINDOW

# The paper's Table 1, for 0, 1 and 2 hp: healthy, and the three faults of 0.021 in.
RECORD_NUMBERS = ((97, 209, 222, 234), (98, 210, 223, 235), (99, 211, 224, 236))
FAULT_RATE_HZ = 12_000
_VALIDATION_SHARE = 0.1

Predictor = Callable[[Tensor], Tensor]
# Takes training records, validation windows and a seed. A name comes once for each setting.
Method = Callable[[list[Record], Labelled, int], Iterable[tuple[str, Predictor]]]


def windows_of(records: list[Record]) -> Labelled:
    """Return the paper's windows: side by side, and not scaled."""
    return cut(records, WINDOW, hop=WINDOW)


def classical(training: list[Record], _: Labelled, seed: int) -> Iterator[tuple[str, Predictor]]:
    """Fit the six classifiers."""
    from benchmarks.papers.classical import candidates

    windows, labels = windows_of(training)
    for name, settings in candidates(seed).items():
        for each in settings:
            each.fit(windows.numpy(), labels.numpy())
            yield name, lambda test, fitted=each: torch.from_numpy(fitted.predict(test.numpy()))


def networks(how: str, fit: Callable[[list[Record], Labelled], Iterable[nn.Module]]) -> Method:
    """Return the method that trains the plain FFNN and the AE+FFNN with `fit`."""

    def method(
        training: list[Record], validation: Labelled, seed: int
    ) -> Iterator[tuple[str, Predictor]]:
        torch.manual_seed(seed)
        for name, network in zip(("FFNN", "AE+FFNN"), fit(training, validation), strict=True):
            yield f"{name}, {how}", lambda test, fitted=network: fitted(test).argmax(dim=1)

    return method


def accuracies(
    loads: list[list[Record]], methods: Iterable[Method], seed: int
) -> dict[str, dict[tuple[int, int], float]]:
    """Return percent right, by model and by (load trained at, load tested at).

    Of a model's settings, the best on the test loads counts, as in the paper.
    """
    results: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    tests = [windows_of(records) for records in loads]
    for method, (trained, records) in itertools.product(methods, enumerate(loads)):
        training, validation = hold_out_ends(records, _VALIDATION_SHARE)
        settings = defaultdict(list)
        for name, predict in method(training, windows_of(validation), seed):
            settings[name].append(
                {
                    (trained, tested): percent_right(predict(windows), labels)
                    for tested, (windows, labels) in enumerate(tests)
                    if tested != trained
                }
            )
        for name, scores in settings.items():
            results[name] |= max(scores, key=lambda pairs: fmean(pairs.values()))
    return results


def report(data: Path, seed: int) -> Iterator[str]:
    """Yield a table for the paper's reading of the healthy records, and one for the true one."""
    loads = _read_loads(data)
    methods = [classical, _as_written("shortened", SHORTENED), networks("improved", fit_improved)]
    yield _table("Healthy records read as 12 kHz", accuracies(loads, methods, seed))
    loads = [[record.resampled(FAULT_RATE_HZ) for record in records] for records in loads]
    yield _table("Healthy records resampled to 12 kHz", accuracies(loads, methods, seed))


def report_unabridged(data: Path, seed: int) -> Iterator[str]:
    """Yield the table for the paper's networks with all of its epochs."""
    results = accuracies(_read_loads(data), [_as_written("as written", UNABRIDGED)], seed)
    yield _table("Healthy records read as 12 kHz", results)


def _as_written(how: str, stopping: Stopping) -> Method:
    return networks(how, lambda records, held: fit_as_written(windows_of(records), held, stopping))


def _read_loads(data: Path) -> list[list[Record]]:
    return [
        read_records(data / "cwru", "file", tuple(f"{number}.flac" for number in numbers))
        for numbers in RECORD_NUMBERS
    ]


def _table(title: str, results: dict[str, dict[tuple[int, int], float]]) -> str:
    pairs = list(next(iter(results.values())))
    rows = [
        [name, *(f"{scores[pair]:.2f}" for pair in pairs), f"{fmean(scores.values()):.2f}"]
        for name, scores in results.items()
    ]
    return table([title, *(f"{trained}→{tested}" for trained, tested in pairs), "Mean"], rows)
