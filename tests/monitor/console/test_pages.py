"""Statuses that take long to bring about, made up and drawn."""

from dataclasses import replace

import pytest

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
    assert 'href="bearing?sensor=pump+de"' in page
    assert "Order a spare" not in page


@pytest.mark.parametrize("state", [State.SILENT, State.BAD_SIGNAL])
def test_what_cannot_be_judged_is_not_called_sound(page_of, state):
    assert "No fault found" in page_of()
    page = page_of(state=state)
    assert "No fault found" not in page
    assert "a new fault would go unseen" in page
