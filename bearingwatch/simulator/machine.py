"""One simulated machine: a structure, its nuisances and at most one defect."""

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import CLASSES, NORMAL
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import FaultOrders
from bearingwatch.simulator.defects import defect
from bearingwatch.simulator.motion import Motion, amplitude
from bearingwatch.simulator.nuisances import Surroundings
from bearingwatch.simulator.structure import BACKGROUND, BEARING, Structure

_BACKGROUND_G = 0.03
_FIRST_SIGN_DB = -10.0
_SEVERE_DB = 22.0


class SimulatedMachine:
    """A machine drawn at random from `seed`. Its fault changes nothing else about it.

    Args:
        seed: The same seed gives the same machine and the same signal.
        orders: The bearing's true orders, slip included.
        rpm: The highest speed that it will run at.
        rate_hz: The sample rate.
        count: Samples in a frame.
        fault: One of `CLASSES`.
        harsh: Admit the rare nuisances and ragged defects that training needs.

    Attributes:
        known_orders: Its gear mesh and vane pass, as an analyst would list them.
    """

    def __init__(  # noqa: PLR0913
        self,
        *,
        seed: int,
        orders: FaultOrders,
        rpm: float,
        rate_hz: float,
        count: int,
        fault: str = NORMAL,
        harsh: bool = False,
    ) -> None:
        if fault not in CLASSES:
            raise BearingwatchError(f"a fault is one of {', '.join(CLASSES)}, not {fault!r}")
        self._rng, defect_rng = np.random.default_rng(seed).spawn(2)
        self._structure = Structure(self._rng, rate_hz, count)
        surroundings = Surroundings(
            rng=self._rng,
            structure=self._structure,
            orders=orders,
            shaft_hz=rpm / 60,
            rate_hz=rate_hz,
            harsh=harsh,
        )
        self.known_orders = surroundings.known_orders
        self._tones, self._forces = list(surroundings.tones()), surroundings.forces()
        self._din = surroundings.din
        self._defect = None if fault == NORMAL else defect(defect_rng, fault, orders, harsh=harsh)
        self._elapsed_s = np.arange(count + 1) / rate_hz
        self._turns = self._seconds = 0.0

    def run(self, rpm: float, rpm_end: float, severity: float) -> NDArray[np.float32]:
        """Return the next frame in g, with the speed going evenly from `rpm` to `rpm_end`.

        At `severity` 0 the defect is absent. Just above, it is 10 dB below the steady noise in its
        best band; at 1 it is 22 dB above.
        """
        elapsed_s = self._elapsed_s
        mean_hz = (rpm + (rpm_end - rpm) / (2 * elapsed_s[-1]) * elapsed_s) / 60
        motion = Motion(self._turns + mean_hz * elapsed_s, self._seconds + elapsed_s)
        self._turns, self._seconds = motion.turns[-1], motion.seconds[-1]

        forces = np.zeros((3, motion.count), np.float32)
        forces[BACKGROUND] = self._rng.standard_normal(motion.count, np.float32)
        if not rpm and not rpm_end:
            return self._structure.respond(forces) * np.float32(0.02 * _BACKGROUND_G)
        for path, source in self._forces:
            forces[path] += source.render(motion)
        if self._defect:
            level_db = _FIRST_SIGN_DB + (_SEVERE_DB - _FIRST_SIGN_DB) * severity
            self._defect.gain = amplitude(level_db) * self._din if severity > 0 else 0.0
            forces[BEARING] += self._defect.render(motion)
        felt = self._structure.respond(forces) + sum(tones.render(motion) for tones in self._tones)
        return np.asarray(felt * np.float32(_BACKGROUND_G))
