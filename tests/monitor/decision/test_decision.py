"""The decision, on made-up rows and with no clock."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.kinematics import FaultOrders, Kinematics
from monitor.decision.bearing import Bearing
from monitor.decision.forecast import forecast_of
from monitor.decision.reading import Reading
from monitor.decision.signs import zone_of
from monitor.decision.sources import heard_from
from monitor.events import Action, Event
from monitor.journal import Checkpoint
from monitor.status import NS, Key, Level, State

SOUND = {
    "verdict": "normal",
    "unit": "g",
    "rpm": 1500,
    "p_normal": 0.9,
    "p_outer_race": 0.06,
    "rms_g": 0.1,
    "velocity_mm_s": 1,
    "envelope_bpfo_g": 0.004,
    "envelope_bpfi_g": 0.002,
}
WORN = {"verdict": "outer_race", "p_normal": 0.02, "p_outer_race": 0.98, "envelope_bpfo_g": 0.015}
SEVERE = WORN | {"envelope_bpfo_g": 0.04}
STOPPED = {"verdict": "stopped", "rms_g": 0.0005}
OK, WARNING, ALARM = Level


def run(bearing, frames, row=None, *, every_s=1, iso_class=""):
    for _ in range(frames):
        time_ns = (bearing.position_ns or 0) + round(every_s * NS)
        reading = Reading.of(SOUND | (row or {}) | {"time": time_ns})
        bearing.step(reading, iso_class=iso_class, learning_s=3600)
    return bearing


def learned(row=None):
    return run(Bearing(), 200, row, every_s=20)


def story(bearing):
    return [(change.level, change.fault) for change in bearing.changes]


def reset(bearing, action):
    bearing.reset(Event(key=Key("s"), action=action, time_ns=0, row_ns=bearing.position_ns))


@pytest.mark.parametrize(("every_s", "frames"), [(1, 13), (600, 3), (14400, 3)])
def test_a_fault_takes_both_running_time_and_frames(every_s, frames):
    bearing = run(Bearing(), 5, every_s=every_s)
    assert run(bearing, frames - 1, WORN, every_s=every_s).level is OK
    assert story(run(bearing, 1, WORN, every_s=every_s)) == [(WARNING, "outer_race")]


def test_an_outage_is_not_running_time():
    bearing = run(Bearing(), 50)
    for gap_s in (60, 600, 6000):
        run(bearing, 1, WORN, every_s=gap_s)
    assert bearing.level is OK


def test_damage_on_install_day_is_one_alarm_and_no_baseline():
    bearing = learned(SEVERE)
    assert story(bearing) == [(ALARM, "outer_race")]
    assert not any(band.frames for band in bearing.bands)


def test_a_level_escalates_and_never_steps_down():
    bearing = learned()
    for row in (WORN, SEVERE, WORN, SOUND, SEVERE, WORN):
        run(bearing, 120, row)
    assert story(bearing) == [(WARNING, "outer_race"), (ALARM, "outer_race")]


def test_a_fault_that_comes_and_goes_is_raised_and_a_rare_one_is_not():
    fitful, rare = Bearing(), Bearing()
    for _ in range(100):
        run(run(fitful, 4, WORN), 6)
        run(run(rare, 4, WORN), 26)
    assert (story(fitful), story(rare)) == ([(WARNING, "outer_race")], [])


@pytest.mark.parametrize(
    ("row", "state"),
    [
        (STOPPED, State.STOPPED),
        ({"rms_g": 0.004}, State.STOPPED),  # called normal, but it only hears its neighbours
        ({"verdict": "bad_signal"}, State.BAD_SIGNAL),
    ],
)
@pytest.mark.parametrize("start", [Bearing, learned])
def test_what_cannot_be_judged_holds_an_alarm(start, row, state):
    bearing = run(run(start(), 30, SEVERE), 2000, row, every_s=20)
    assert (bearing.level, bearing.state) == (ALARM, state)


def test_it_clears_when_quiet_and_later_if_it_came_back():
    bearing = run(learned(), 30, SEVERE)
    assert run(bearing, 500).level is ALARM
    assert run(bearing, 200).level is OK
    assert run(run(bearing, 30, SEVERE), 2000).level is ALARM


def test_a_rise_at_a_fault_order_warns_before_the_model_is_sure():
    risen = {"envelope_bpfo_g": 0.01}
    assert story(run(learned(), 20, risen)) == [(WARNING, "outer_race")]
    assert run(learned(), 999, risen | {"rms_g": 0.25}).level is OK  # more load
    assert run(learned(), 999, risen | {"rpm": 1800}).level is OK  # another speed band


def test_slow_wear_is_not_absorbed():
    bearing = learned()
    for day in range(60):
        run(bearing, 24, {"envelope_bpfo_g": 0.004 * 1.02**day}, every_s=3600)
    assert story(bearing) == [(WARNING, "outer_race")]


def test_broadband_rise_is_raised_but_not_over_a_baseline_learned_at_rest():
    assert story(run(learned(), 200, {"rms_g": 0.4})) == [(WARNING, "vibration_rise")]
    assert run(learned({"rms_g": 0.004}), 999).level is OK


@pytest.mark.parametrize(
    ("iso_class", "limits"),
    [
        ("medium_rigid", (1.4, 2.8, 4.5)),
        ("medium_flexible", (2.3, 4.5, 7.1)),
        ("large_rigid", (2.3, 4.5, 7.1)),
        ("large_flexible", (3.5, 7.1, 11.0)),
    ],
)
def test_iso_zones(iso_class, limits):
    velocities = [limit + step for limit in limits for step in (-0.01, 0.01)]
    assert "".join(zone_of(each, iso_class) for each in velocities) == "ABBCCD"
    levels = [
        run(Bearing(), 150, {"velocity_mm_s": v}, iso_class=iso_class).level for v in velocities
    ]
    assert levels == [OK, OK, OK, WARNING, WARNING, ALARM]


def test_a_rejected_fault_becomes_the_baseline_and_only_its_growth_counts():
    bearing = learned(WORN)
    reset(bearing, Action.REJECTED)
    assert run(bearing, 300, WORN, every_s=20).level is OK
    assert run(bearing, 20, SEVERE).level is ALARM


def test_a_replaced_bearing_that_is_still_damaged_is_raised_again():
    bearing = learned(SEVERE)
    reset(bearing, Action.REPLACED)
    assert (bearing.level, bearing.state) == (OK, State.LEARNING)
    assert run(bearing, 20, SEVERE).level is ALARM


def test_a_class_of_the_users_own_is_raised_by_its_name():
    row = {"verdict": "cage", "p_cage": 0.99, "p_normal": None}
    assert story(run(Bearing(), 20, row)) == [(WARNING, "cage")]


def test_the_source_is_where_the_fault_is_strongest():
    machine = {
        "first": run(Bearing(), 300, WORN),
        "source": run(run(Bearing(), 100), 200, SEVERE),
        "other fault": run(Bearing(), 300, {"verdict": "inner_race", "p_inner_race": 0.99}),
        "sound": run(Bearing(), 300),
    }
    assert heard_from(machine) == {"first": "source"}


@pytest.mark.parametrize(("every_s", "silent_after_s"), [(1, 60), (600, 1800)])
def test_silence_is_measured_by_the_sensors_own_pace(every_s, silent_after_s):
    bearing = run(Bearing(), 10, every_s=every_s)
    run(bearing, 1, every_s=86_400)
    assert run(bearing, 1, every_s=every_s).cadence.silent_after_s == silent_after_s


def test_a_real_trend_is_forecast_and_noise_or_a_step_is_not():
    hours, made = np.arange(40.0), []
    for seed in range(30):
        noise = np.random.default_rng(seed).normal(0, 0.5, 40)
        forecast = forecast_of(list(zip(hours, 12 - 0.2 * hours + noise, strict=True)))
        assert forecast.earliest_hours < 21 < forecast.latest_hours
        assert 12 < forecast.hours < 50
        made += [
            forecast_of(list(zip(hours, levels + noise, strict=True)))
            for levels in (8, np.where(hours < 12, 12, 6))
        ]
    assert sum(each is not None for each in made) <= 1


@pytest.mark.parametrize(
    "heard",
    [
        WORN | {"envelope_bpfo_g": 0.002},
        {"verdict": "unclear", "p_normal": 0.01, "envelope_bpfo_g": 0.0002},
    ],
)
def test_a_machine_at_rest_is_not_blamed_for_its_neighbours_fault(heard):
    bearing = run(learned(), 600, heard | {"rms_g": 0.006})
    assert (bearing.level, bearing.state) == (OK, State.STOPPED)


def test_impacts_above_their_baseline_count_however_quiet_the_rest_is():
    assert run(learned(), 20, WORN | {"rms_g": 0.017, "envelope_bpfo_g": 0.009}).level is ALARM


@pytest.mark.parametrize("sign", [{"envelope_bpfo_g": 0.01}, {"velocity_mm_s": 5}])
def test_a_night_at_another_speed_does_not_clear_a_level(sign):
    bearing = run(learned(), 200, sign, iso_class="medium_rigid")
    level, slow = bearing.level, {"rpm": 900}
    assert run(bearing, 12 * 180, slow, every_s=20, iso_class="medium_rigid").level is level > OK
    assert run(bearing, 13 * 180, slow, every_s=20, iso_class="medium_rigid").level is OK


@pytest.mark.parametrize("rms_g", [0.1, 0.015])
def test_knocks_neither_restart_the_learning_nor_discard_a_faint_baseline(rms_g):
    bearing = Bearing()
    for _ in range(8):
        run(run(bearing, 600, {"rms_g": rms_g}), 30, {"rms_g": 10 * rms_g})
    assert [(band.complete, band.began_ns) for band in bearing.bands] == [(True, NS)]
    assert (bearing.level, bearing.state) == (OK, State.RUNNING)


def test_a_loud_start_does_not_hide_a_fault():
    assert run(run(Bearing(), 200, {"rms_g": 1}), 20, WORN).level is WARNING


def test_a_standing_zone_c_does_not_keep_another_faults_alarm():
    rough = {"velocity_mm_s": 3}
    bearing = run(learned(rough), 200, rough | SEVERE, iso_class="medium_rigid")
    run(bearing, 2000, rough, iso_class="medium_rigid")
    assert story(bearing) == [(ALARM, "outer_race"), (WARNING, "iso_zone")]


@pytest.mark.parametrize(
    "row", [WORN | {"rms_g": 0}, {"rpm": -1500}, {"seconds": -1e6}, {"verdict": None}]
)
def test_an_odd_row_breaks_nothing(row):
    bearing = run(run(learned(), 30, SEVERE), 1, row, every_s=86_400)
    assert Checkpoint.of(bearing).bearing().level is ALARM


def test_rows_with_no_verdict_clear_nothing():
    assert run(run(learned(), 30, SEVERE), 2000, {"verdict": None}).level is ALARM


def test_an_early_frame_does_not_make_a_slow_sensor_silent():
    bearing = run(run(Bearing(), 10, every_s=600), 1, every_s=30)
    assert bearing.cadence.silent_after_s > 600


def test_two_nearly_equal_bearings_do_not_take_turns_as_the_source():
    machine, random, sources = {"a": Bearing(), "b": Bearing()}, np.random.default_rng(0), []
    for _ in range(3600):
        for name, level in (("a", 0.04), ("b", 0.04 * 10 ** (3 / 20))):
            run(machine[name], 1, WORN | {"envelope_bpfo_g": level * random.lognormal(0, 0.1)})
        sources += heard_from(machine).values()
    assert sum(one != next_one for one, next_one in pairwise(sources)) <= 5


def source_and_echoes():
    levels = {"source": 0.09, "near": 0.05, "far": 0.03}
    return {
        name: run(Bearing(), 300, WORN | {"envelope_bpfo_g": level})
        for name, level in levels.items()
    }


def test_replacing_the_source_does_not_put_the_blame_on_those_that_heard_it():
    machine = source_and_echoes()
    reset(machine["source"], Action.REPLACED)
    assert heard_from(machine) == {"near": "source", "far": "source"}
    run(machine["near"], 5, WORN | {"envelope_bpfo_g": 0.05})
    assert heard_from(machine) == {"far": "near"}


@pytest.mark.parametrize("order", [1, -1])
def test_after_a_repair_that_nobody_marked_the_source_stays_until_all_have_cleared(order):
    machine = source_and_echoes()
    for _ in range(1500):
        for name, bearing in [*machine.items()][::order]:
            run(bearing, 1, {"envelope_bpfo_g": 0.002 if name == "source" else 0.005})
            raised = {name for name, each in machine.items() if each.level}
            assert heard_from(machine) == dict.fromkeys(raised - {"source"}, "source")
    assert not raised


@pytest.mark.parametrize(
    ("bpfo", "rpm", "heard"), [(3.6, 1500, True), (3.05, 1500, False), (3.6, 500, False)]
)
def test_faults_at_two_rates_are_two_faults(bpfo, rpm, heard):
    machine = source_and_echoes()
    kinematics = {
        name: Kinematics(orders=FaultOrders(bpfo=order, bpfi=5.4, bsf=2.4, ftf=0.4), rpm=speed)
        for name, order, speed in [("source", 3.58, 1500), ("near", bpfo, rpm)]
    }
    assert ("near" in heard_from(machine, kinematics)) is heard


ROWS = st.sampled_from([SOUND, WORN, SEVERE, STOPPED, {"rpm": 900}, {"unit": "unknown"}])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 90), ROWS, st.sampled_from([1, 600])), max_size=8))
def test_going_on_from_a_checkpoint_changes_nothing(spells):
    whole, resumed = Bearing(), Bearing()
    for frames, row, every_s in spells:
        run(whole, frames, row, every_s=every_s)
        resumed = Checkpoint.of(run(resumed, frames, row, every_s=every_s)).bearing()
    assert resumed == whole
