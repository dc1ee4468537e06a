import pytest

from bearingwatch.register_watcher import MAY_BE_CUT_SECONDS, RegisterWatcher

WHOLE = "sensor,rpm\np1,900\np2,1480\n"


class Watched:
    def __init__(self, path):
        self.path, self.now_s = path, 0.0
        self.watcher = RegisterWatcher(path, clock=lambda: self.now_s)

    def speeds_after(self, seconds, text=None):
        if text is not None:
            self.path.write_text(text)
        self.watcher.current()
        self.now_s += seconds
        return [entry.kinematics.rpm for entry in self.watcher.current()]


@pytest.fixture
def watched(tmp_path):
    watched = Watched(tmp_path / "plant.csv")
    assert watched.speeds_after(0) == []
    assert watched.speeds_after(0, WHOLE) == [900, 1480]
    return watched


def test_the_last_good_version_stays_with_one_complaint(watched, caplog):
    version = watched.watcher.current().version
    assert watched.speeds_after(1, "sensor,rpm\np1,fast\n") == [900, 1480]
    assert watched.speeds_after(60) == [900, 1480]
    assert caplog.text.count("row 2, column rpm") == 1
    assert watched.speeds_after(1, WHOLE.replace("900", "12000")) == [12000, 1480]
    assert watched.watcher.current().version != version


def test_a_save_that_stalls_at_any_byte_is_never_used(watched):
    for length in range(len(WHOLE) + 1):
        assert watched.speeds_after(MAY_BE_CUT_SECONDS - 1, WHOLE[:length]) == [900, 1480]


@pytest.mark.parametrize("text", ["sensor,rpm\np1,900\n", "sensor,rpm\np1,900"])
def test_a_removed_sensor_goes_once_the_file_has_stood_still(watched, text):
    assert watched.speeds_after(1, text) == [900, 1480]
    assert watched.speeds_after(MAY_BE_CUT_SECONDS) == [900]
