import socket

import pytest

from bearingwatch.stack.enrolment import enrol_agent, own_files
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.tls_listener import TlsListener


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A stack with TLS on loopback, a scorer, and the agent `pi`, whose file is `.pi_config`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        tls = TlsListener.checked(["127.0.0.1"], probe.getsockname()[1], "127.0.0.1")
    with LocalStack(tmp_path_factory.mktemp("site") / "bearingwatch-data", tls=tls) as stack:
        enrol_agent(stack.path, "pi", own_files(stack.path, "pi"))
        stack.pi_config = own_files(stack.path, "pi") / "bearingwatch.toml"
        stack.scorer = stack.start_scorer()
        yield stack
