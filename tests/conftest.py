"""Real services on free loopback ports, and real recordings."""

import os
from pathlib import Path

import pytest

from bearingwatch.settings import ENV_PREFIX
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store

TEST_DATA = Path(
    os.environ.get("BEARINGWATCH_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data"
).absolute()


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """Keep the developer's settings, stack and spool out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(ENV_PREFIX)]:
            patch.delenv(name)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture
def services(tmp_path_factory):
    """A `LocalStack` with a broker and a database, and no scorer.

    `.agent_config` and `.scorer_config` are settings files, `.agent_settings` and
    `.scorer_settings` their contents. `.broker` and `.database` have `stop()` and `start()`.
    """
    with LocalStack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture
def stack(services):
    """The same with a scorer, whose register is at `.register_path`."""
    services.start_scorer()
    return services


@pytest.fixture
def store(services):
    """The database of `services` or `stack`."""
    with Store(services.scorer_settings.influx) as connected:
        yield connected


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings."""
    if not TEST_DATA.is_dir():
        pytest.skip(f"no real recordings in {TEST_DATA}: set BEARINGWATCH_TEST_DATA")
    return TEST_DATA
