"""Bearings known by designation. Only published geometry belongs here, never an estimate.

The figures are those of public test rigs, taken from others' quotations of the sources named.
The tests check them against the fault rates that the same sources publish.
"""

from bearingwatch.kinematics import FaultOrders

CATALOGUE = {
    # SKF 6203-2RS JEM, in inches: CWRU Bearing Data Center, "Bearing Information", fan end.
    # Some copies say 9 balls, but the published race orders add up to 8.
    "6203": FaultOrders.from_geometry(balls=8, ball_diameter=0.2656, pitch_diameter=1.122),
    # SKF 6205-2RS JEM, in inches: the same page, drive end.
    "6205": FaultOrders.from_geometry(balls=9, ball_diameter=0.3126, pitch_diameter=1.537),
    # Rexnord, the IMS rig, in inches: Sacerdoti et al., Applied Sciences 13 (2023) 5977, table 2.
    "ZA-2115": FaultOrders.from_geometry(
        balls=16, ball_diameter=0.331, pitch_diameter=2.815, contact_deg=15.17
    ),
}
