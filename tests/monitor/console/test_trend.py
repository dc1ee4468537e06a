import time

import numpy as np
import pytest

from bearingwatch.schema import REPLAY, Row
from monitor.console.trend import read_trend
from monitor.console.trend_charts import trend_charts
from monitor.series.names import HOURS
from monitor.status import NS

DAY_S = 86_400


def test_an_old_replay_ends_at_its_last_row(plant):
    status = plant.send(sound=100, severe=44, source=REPLAY, ago_s=7000 * DAY_S, every_s=600)
    whole, hour = (read_trend(plant.store, status, span_s) for span_s in (None, 3600))
    assert whole.last_ns == hour.last_ns == status.last_row_ns
    assert whole.last_ns - whole.first_ns == 143 * 600 * NS
    assert whole.levels["envelope_bpfi_g"][[0, -1]] == pytest.approx([0.002, 0.04])
    assert hour.levels["p_inner_race"] == pytest.approx([0.99] * 7)


def test_a_long_span_joins_rollups_to_the_newest_frames_and_shows_the_gap(plant):
    hour_ns, tags = time.time_ns() // (3600 * NS) * 3600 * NS, {"sensor": "pump", "source": "live"}
    fields = {"frames": 3600, "rms_g": 0.5}
    plant.store.write(
        [
            Row(measurement=HOURS, tags=tags, time_ns=hour_ns - ago * 3600 * NS, fields=fields)
            for ago in range(20 * 24, 60 * 24)
        ]
    )
    trend = read_trend(plant.store, plant.send(sound=20), None)
    assert (trend.last_ns - trend.first_ns) / NS / DAY_S == pytest.approx(60, abs=0.1)
    assert trend.levels["rms_g"][[0, -1]] == pytest.approx([0.5, 0.1])
    assert np.isnan(trend.levels["rms_g"]).sum() == 1


def test_charts_show_the_baseline_the_zones_and_the_alarm(plant):
    status = plant.send(sound=150, severe=30, every_s=30)
    charts = trend_charts(read_trend(plant.store, status, None), status)
    _, impacts, velocity, _ = charts
    assert [each.at for each in impacts.levels] == pytest.approx([0.002])
    assert [band.low for band in velocity.bands] == [0, 1.4, 2.8, 4.5]
    assert velocity.marks[-1].style == "alarm"


def test_a_silent_sensor_has_no_recent_trend(plant):
    assert read_trend(plant.store, plant.send(sound=20, ago_s=7200), 600) is None
