"""Statuses that take long to bring about, made up and drawn."""

from dataclasses import replace

import pytest

from bearingwatch.register import RegisterEntry
from monitor.console.pages import Pages
from monitor.status import Forecast, Level, State


@pytest.fixture
def page_of(plant):
    status, pages = plant.send(sound=20), Pages(plant.fleet, None, plant.store)
    return lambda **changes: pages.bearing("bearing.html", replace(status, **changes))


def test_a_forecast_has_its_interval(page_of):
    forecast = Forecast(hours=30, earliest_hours=12, latest_hours=96)
    page = page_of(level=Level.WARNING, fault="ball", forecast=forecast)
    assert "about 30 h of running" in page
    assert "(12 h to 4 days)" in page


def test_a_neighbour_points_at_the_source_and_not_at_a_spare(page_of):
    page = page_of(level=Level.WARNING, fault="ball", heard_from="pump de")
    assert 'href="bearing?sensor=pump%20de"' in page
    assert "Order a spare" not in page


@pytest.mark.parametrize("state", [State.SILENT, State.BAD_SIGNAL])
def test_what_cannot_be_judged_is_not_called_sound(page_of, state):
    assert "No fault found" in page_of()
    page = page_of(state=state)
    assert "No fault found" not in page
    assert "a new fault would go unseen" in page


def test_the_fleet_gives_a_forecast_with_its_interval_too(plant, monkeypatch):
    forecast = Forecast(hours=30, earliest_hours=12, latest_hours=96)
    status = replace(plant.send(sound=20), level=Level.WARNING, fault="ball", forecast=forecast)
    monkeypatch.setattr(plant.fleet, "statuses", lambda: [status])
    assert "(12 h to 4 days)" in Pages(plant.fleet, None, plant.store).fleet(
        "fleet.html", "", "", 1
    )


def test_the_heading_has_a_designation_but_no_list_of_orders(page_of):
    assert "bearing 6205" in page_of(entry=RegisterEntry(sensor="pump", bearing="6205"))
    orders = "bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398"
    assert "bpfo=" not in page_of(entry=RegisterEntry(sensor="pump", bearing=orders))
