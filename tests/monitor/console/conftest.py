"""A console on a real database, with made-up rows, and a real browser."""

import shutil
import socket
import time
from contextlib import ExitStack, closing

import pytest
import urllib3
from selenium import webdriver
from selenium.common import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, LIVE, Row, arrival_row
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from monitor import tracker
from monitor.console import serving_console
from monitor.context import Context
from monitor.evidence import keeping_evidence
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.status import NS, Key

SOUND = {"verdict": "normal", "p_normal": 0.99, "p_inner_race": 0.01, "unit": "g", "rpm": 1500.0}
SOUND |= {"rms_g": 0.1, "envelope_bpfi_g": 0.002, "velocity_mm_s": 1.0}
SEVERE = SOUND | {"verdict": "inner_race", "p_inner_race": 0.99, "envelope_bpfi_g": 0.04}


class Plant:
    """A fleet on an emptied database. Nothing updates it but `settle`."""

    def __init__(self, stack, folder, cleanup):
        self.stack, self._cleanup = stack, cleanup
        settings = stack.monitor_settings
        monitor = settings.monitor.model_copy(update={"state_dir": folder})
        self.settings = settings.model_copy(update={"monitor": monitor})
        self.store = cleanup.enter_context(Store(settings.influx))
        self.store.query("DROP SERIES FROM /.*/")
        self._journal = cleanup.enter_context(closing(Journal(folder)))
        self.register(RegisterEntry(sensor="pump", machine="Pump 1", iso_class="medium_rigid"))

    def register(self, *entries):
        write_register(self.stack.register_path, entries)
        self.fleet = Fleet(self.settings, self.store, self._journal)

    def send(self, sensor="pump", *, sound=0, severe=0, source=LIVE, ago_s=0, every_s=1):
        fields = [SOUND] * sound + [SEVERE] * severe
        first_ns = time.time_ns() - (ago_s + len(fields) * every_s) * NS
        tags = {"sensor": sensor, "source": source}
        rows = [
            Row(measurement=FRAME, tags=tags, time_ns=first_ns + n * every_s * NS, fields=row)
            for n, row in enumerate(fields)
        ]
        self.store.write(rows)
        self.store.write([arrival_row(rows, scorer="a", time_ns=time.time_ns())])
        self.settle()
        return self.fleet.status(Key(sensor, source))

    def settle(self):
        self.fleet.update()
        while not self.fleet.is_settled:
            self.fleet.update()

    def serve(self, **options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            options = {"console_port": free.getsockname()[1]} | options
        monitor = self.settings.monitor.model_copy(update=options)
        context = Context(self.settings.model_copy(update={"monitor": monitor}), self.fleet)
        self.serving = self._cleanup.enter_context(ExitStack())
        evidence = self.serving.enter_context(keeping_evidence(context))
        self.serving.enter_context(serving_console(context, evidence))
        self.port = monitor.console_port
        self.url = f"http://127.0.0.1:{self.port}"

    def get(self, path, **headers):
        return urllib3.request("GET", self.url + path, headers=headers, retries=False, timeout=60)

    def post(self, deed, **headers):
        headers = {name: text for name, text in ({"Origin": self.url} | headers).items() if text}
        url = f"{self.url}/act?sensor=pump"
        return urllib3.request("POST", url, json=deed, headers=headers, retries=False, timeout=60)


class Browser(webdriver.Chrome):
    def until(self, condition):
        ignored = (NoSuchElementException, StaleElementReferenceException)
        return WebDriverWait(self, 90, 0.1, ignored).until(lambda _: condition())

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return [" ".join(text.split()) for text in self.execute_script(script, selector)]

    def wait_for(self, selector, words):
        self.until(lambda: words in self.one(selector).text)

    def press(self, selector):
        self.until(lambda: self.one(selector).is_enabled() and not self.one(selector).click())

    def fits(self, width):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        needed = self.execute_script("return document.documentElement.scrollWidth")
        self.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        return needed <= width

    def errors(self):
        return [entry["message"] for entry in self.get_log("browser")]


@pytest.fixture(scope="module")
def console_stack(tmp_path_factory):
    with LocalStack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture
def plant(console_stack, tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "_SETTLE_S", 0)
    monkeypatch.setattr("monitor.fleet._STALL_S", 3600)
    with ExitStack() as cleanup:
        yield Plant(console_stack, tmp_path / "state", cleanup)


@pytest.fixture(scope="module")
def chromium():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("no chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless=new",
        "--no-sandbox",  # which cannot start as root
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with Browser(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.fixture
def browser(chromium):
    chromium.errors()
    yield chromium
    chromium.get("about:blank")
