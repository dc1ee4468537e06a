"""The pages in Chromium."""

import io
import json
import subprocess
import threading
import zipfile
from itertools import islice

import numpy as np
import soundfile
import urllib3
from pydantic import SecretStr
from selenium.webdriver.support.select import Select

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.simulator import Scenario
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.local import LocalStack
from monitor.events import Action
from monitor.status import NS
from scorer.diagnose import diagnose

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}"
NAMES = "a.row > :nth-child(2) > b"


def manifest_at(url):
    with zipfile.ZipFile(io.BytesIO(urllib3.request("GET", url).data)) as bundle:
        return bundle.read("manifest.csv")


def test_a_large_fleet_is_live_worst_first_filtered_and_paged(plant, browser):
    plant.register(
        *(RegisterEntry(sensor=f"s{n}", machine=f"Fan {n:04}", site=MARKUP) for n in range(2000))
    )
    plant.send("s7", sound=20)
    plant.serve()
    browser.get(plant.url)
    assert browser.texts("h1") == ["1,999 sensors give no data"]
    plant.send("s1500", sound=20, severe=30)
    browser.wait_for("h1", "1 bearing needs attention")
    assert (browser.texts(NAMES)[0], len(browser.texts(NAMES))) == ("Fan 1500", 50)
    browser.press("#next")
    browser.wait_for("footer", "Page 2 of 40")
    browser.one("[name=find]").send_keys("FAN 0123")
    browser.until(lambda: browser.texts(NAMES) == ["Fan 0123"])
    assert browser.texts("#tile-alarm b") == ["1"]
    assert MARKUP in browser.one("a.row").text
    browser.get(plant.url)
    browser.press("#tile-alarm")
    browser.until(lambda: browser.texts(NAMES) == ["Fan 1500"])
    assert browser.fits(360)
    assert browser.errors() == []


def test_each_action_is_logged_and_a_refresh_keeps_a_half_typed_note(plant, browser):
    plant.register(RegisterEntry(sensor="pump", machine=MARKUP))
    plant.send(sound=20, ago_s=40)
    plant.serve(console_password=SecretStr("secret"))
    browser.get(f"http://anyone:secret@127.0.0.1:{plant.port}/bearing?sensor=pump")
    assert browser.texts("h1") == [MARKUP]
    assert not browser.one("#acknowledged").is_enabled()
    browser.one("#note").send_keys(MARKUP[:9])
    plant.send(severe=30)
    browser.wait_for("#finding", "Inspect the bearing this shift")
    browser.switch_to.active_element.send_keys(MARKUP[9:])
    browser.press("#acknowledged")
    browser.wait_for("#history", MARKUP)

    def answer(action, words, choice=None):
        browser.press(f"#{action}")
        if choice:
            Select(browser.one("dialog[open] select")).select_by_visible_text(choice)
        browser.press("dialog[open] .primary")
        browser.wait_for("#history", words)

    browser.press("#replaced")
    browser.press("dialog[open] button")  # Cancel
    answer("shelved", "Shelved until", "1 day")
    browser.press("#unshelved")
    answer("confirmed", "Confirmed: ball fault", "Ball fault")
    answer("rejected", "Rejected")
    answer("rebaselined", "New baseline")
    answer("replaced", "Marked as replaced")
    seen, shelved, *_ = events = plant.fleet.events()
    assert sorted(each.action for each in events) == sorted(Action)
    assert (seen.note, shelved.note) == (MARKUP, "")
    assert shelved.until_ns - shelved.time_ns == 86_400 * NS
    browser.press("[name=span][value='1 week']")
    assert browser.current_url.endswith("&span=1+week")
    assert browser.fits(360)
    assert browser.errors() == []


def test_a_lost_database_or_monitor_is_never_shown_as_calm(plant, browser):
    plant.send(sound=20)
    plant.serve()
    browser.get(plant.url)
    assert browser.texts("h1") == ["No warnings or alarms"]
    plant.stack.database.stop()
    try:
        plant.fleet.update()
        browser.wait_for("#trouble", "The database cannot be read")
        assert browser.texts("h1") == ["The fleet's state is not known"]
        assert b"database cannot be read" in plant.get("/parts/trend?sensor=pump").data
    finally:
        plant.stack.database.start()
    plant.settle()
    browser.wait_for("h1", "No warnings or alarms")
    assert browser.one("main").value_of_css_property("filter") == "none"
    plant.serving.close()
    browser.wait_for("#lost", "The monitor does not answer")
    assert browser.one("main").value_of_css_property("filter") == "grayscale(1)"
    plant.serve(console_port=plant.port)
    browser.until(lambda: not browser.one("#lost").is_displayed())


def test_a_hung_update_is_never_shown_as_calm(plant, browser, monkeypatch):
    plant.send(sound=20)
    plant.serve()
    browser.get(plant.url)
    hung, freed = threading.Event(), threading.Event()
    update = threading.Thread(target=plant.fleet.update)
    with monkeypatch.context() as patch:
        patch.setattr("monitor.tracker.Tracker.update", lambda *_: hung.set() or freed.wait())
        patch.setattr("monitor.fleet._STALL_S", 0.5)
        update.start()
        try:
            hung.wait()
            browser.wait_for("#trouble", "The monitor is stuck")
            assert browser.texts("h1") == ["The fleet's state is not known"]
            assert b"the monitor is stuck" in plant.post({"action": "replaced"}).data
        finally:
            freed.set()
            update.join()
    browser.wait_for("h1", "No warnings or alarms")
    assert plant.fleet.events() == []


def test_a_simulated_fault_is_seen_heard_downloaded_and_exported(browser, tmp_path):
    known = Kinematics(orders=parse_bearing("6205"), rpm=1797)
    story = tmp_path / "story.json"
    story.write_text(json.dumps([{"sensor": "pump", "fault": "inner_race", "onset_s": 7}]))
    with LocalStack(tmp_path / "stack", Settings(monitor=MonitorSettings(learning_s=5))) as stack:
        write_register(stack.register_path, [RegisterEntry(sensor="pump", kinematics=known)])
        stack.start_scorer()
        stack.start_monitor()
        url = stack.monitor_settings.monitor.console_address
        browser.get(url)
        browser.press("a.row")
        agent = ("agent", "--config", stack.agent_config, "--simulate-plant", story)
        stack.adopt(Child("The agent", bearingwatch_command(*agent), log=stack.log("agent")))

        browser.wait_for("#finding h2", "Inner race fault")
        browser.until(lambda: len(browser.texts("#frame figure")) == 8)
        browser.wait_for("#frame", "The impacts are at 5.")
        browser.wait_for("#frame", "BPFI")
        browser.press("[name=marks][value=outer_race]")
        browser.until(lambda: "BPFI" not in browser.one("#frame").text)
        browser.wait_for("#scoring", "AE+FFNN")
        browser.wait_for("#trend", "Baseline")
        browser.press("#listen")
        browser.until(lambda: browser.one("audio").get_property("currentTime") > 0)
        sound = f"{url}/sound?sensor=pump&at="
        heard = urllib3.request("GET", f"{sound}1").data
        browser.until(lambda: urllib3.request("GET", f"{sound}0").data != heard)
        rest = urllib3.request("GET", f"{sound}1", headers={"Range": "bytes=2-"})
        assert (rest.status, rest.data) == (206, heard[2:])
        download = urllib3.request("GET", f"{url}/download?sensor=pump")
        (tmp_path / "frame.wav").write_bytes(download.data)
        assert diagnose(tmp_path / "frame.wav").verdict == "inner_race"

        browser.wait_for("#exhibit", "Alarm,")
        browser.press("#exhibit [value^=baseline]")
        browser.until(lambda: browser.texts(".captions b") == ["Baseline", "Baseline"])
        browser.press("#confirmed")
        browser.press("dialog[open] .primary")
        cases = browser.until(lambda: browser.one("#export").get_attribute("href"))
        browser.until(lambda: b'"inner_race"' in manifest_at(cases))
        assert browser.fits(360)
        assert browser.errors() == []
        browser.get("about:blank")


def test_a_report_opens_offline_with_its_marks(browser, tmp_path):
    frames = islice(Scenario(sensor="x", fault="outer_race", seed=1).frames(), 2)
    recording = tmp_path / f"{MARKUP}.wav"
    soundfile.write(recording, np.hstack([each for each, _ in frames]), 12000, subtype="FLOAT")
    options = ("--rpm", "1797", "--bearing", "6205", "--report", tmp_path / "out.html")
    subprocess.run(bearingwatch_command("diagnose", recording, *options), check=True)
    browser.get((tmp_path / "out.html").as_uri())
    assert browser.texts("h2") == [recording.name]
    assert len(browser.texts("figure")) == 5
    assert "BPFO" in browser.one("figure").text
    browser.press("[value=ball]")
    assert "BPFO" not in browser.one("figure").text
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.fits(360)
    assert browser.errors() == []
