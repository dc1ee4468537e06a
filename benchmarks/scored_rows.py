"""Rows of simulated frames, scored once, to fill a database faster than scorers could."""

from dataclasses import replace

from plant_load import MACHINES, SIGNALS_EACH, Plant

from bearingwatch.register import read_register
from bearingwatch.schema import Row
from bearingwatch.stack.local import LocalStack
from bearingwatch.topics import frame_topic
from bearingwatch.wire import encode
from scorer.assessor import Assessor
from scorer.worker.inbox import Message
from scorer.worker.rows import score_message


class ScoredRows:
    """Every field that a scorer writes, for each bearing of a `Plant`."""

    def __init__(self, stack: LocalStack, plant: Plant) -> None:
        assessor, register = Assessor(None), read_register(stack.register_path)
        self._sensors = plant.sensors
        self._scored: dict[str, list[Row]] = {name: [] for name in plant.sensors[:MACHINES]}
        for _, frame in plant.frames(1.7e9, SIGNALS_EACH):
            if frame.sensor in self._scored:
                message = Message(frame_topic("local", frame.sensor), encode(frame))
                self._scored[frame.sensor].append(score_message(message, assessor, register)[1])

    def row(self, index: int, time_ns: int) -> Row:
        """Return one of a bearing's rows, under another time."""
        row = self._scored[self._sensors[index % MACHINES]][time_ns // 10**9 % SIGNALS_EACH]
        return replace(row, tags=row.tags | {"sensor": self._sensors[index]}, time_ns=time_ns)
