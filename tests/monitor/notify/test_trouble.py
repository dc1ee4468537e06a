"""Silent sensors, bad signals and a missing database."""

from monitor.status import NS, Level, State


def set_all(plant, state):
    for sensor in plant.bearings:
        plant.set(sensor, state=state)


def test_silence_is_told_once_and_neither_clears_nor_repeats_an_alarm(plant):
    plant.change("pump", Level.ALARM)
    assert plant.headings() == ["Alarm"]
    plant.set("pump", state=State.SILENT, state_reason="no frame for 2 min")
    (message,) = plant.run(200)
    assert message.title == "Silent: the sensor at North, Pump 1, drive end"
    assert "Still standing: the raised level of 1 bearing" in message.lines
    plant.restart()
    plant.set("pump", state=State.BAD_SIGNAL)
    assert plant.headings() == []
    plant.set("pump", state=State.RUNNING)
    assert plant.headings(400) == ["Working again"]


def test_a_loose_cable_does_not_flap(plant):
    heard = []
    for _ in range(20):
        plant.set("pump", state=State.BAD_SIGNAL)
        heard += plant.headings(100)
        plant.set("pump", state=State.RUNNING)
        heard += plant.headings(400)
    assert heard == ["Bad signal", "Working again", "Bad signal"]
    assert plant.headings(1000) == ["Working again"]


def test_what_needs_nobody_is_not_told(plant):
    for sensor in ("new", "stray", "shelved", "catching up"):
        plant.add(sensor)
    set_all(plant, State.SILENT)
    plant.set("new", last_row_ns=None)
    plant.set("stray", registered=False)
    plant.set("shelved", shelved_until_ns=1)
    for _ in range(10):
        plant.set("catching up", last_row_ns=(plant.now_s - 5000) * NS)
        assert plant.run(40) == []
        plant.set("pump", state=State.STOPPED)


def test_a_silent_site_or_agent_is_one_message_and_so_is_its_return(plant):
    for column, name in (("site", "South"), ("agent", "pi-7")):
        sensors = [f"{name}-{number}" for number in range(20)]
        for sensor in sensors:
            plant.add(sensor, **{column: name})
        for state, heading in ((State.SILENT, "Silent"), (State.RUNNING, "Working again")):
            messages = []
            for sensor in sensors:
                plant.set(sensor, state=state)
                messages += plant.run(1)
            titles = [each.title for each in messages + plant.run(400)]
            assert titles == [f"{heading}: all 20 sensors of {column} {name}"]


def test_a_missing_database_is_one_message_and_no_silent_sensor(plant):
    for number in range(200):
        plant.add(f"s{number}")
    plant.trouble = "cannot reach InfluxDB"
    set_all(plant, State.SILENT)
    (message,) = plant.run(200)
    assert "Evidence: cannot reach InfluxDB" in message.lines
    plant.restart()
    assert plant.run(200) == []
    plant.trouble = ""
    assert plant.run(40) == []
    set_all(plant, State.RUNNING)
    titles = [each.title for each in plant.run(400)]
    assert titles == ["Working again: the monitor is judging"]


def test_a_full_disk_is_told_once_and_so_is_its_end(plant):
    plant.disk_trouble = "cannot write journal.sqlite (database or disk is full)"
    assert plant.headings(600) == ["Disk trouble"]
    plant.disk_trouble = ""
    assert plant.headings(600) == ["Working again"]
