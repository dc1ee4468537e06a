"""A seeded, physical simulation of a machine's vibration, with or without a bearing defect."""

from bearingwatch.simulator.machine import SimulatedMachine
from bearingwatch.simulator.scenario import Scenario

__all__ = ["Scenario", "SimulatedMachine"]
