"""A moment too brief for the random runs to hit."""

import signal

import numpy as np

from bearingwatch.frame import Frame, SampleFormat
from edge_agent.delivery import run_agent
from edge_agent.schedule import Due, to_ns


def test_a_frame_that_comes_with_the_signal_to_stop_is_kept(stack):
    def source(start_s):
        frame = Frame(
            sensor="pump",
            boot_id=1,
            sequence=0,
            start_ns=to_ns(start_s - 1),
            rate_hz=4000,
            samples=np.ones((1, 4000), dtype=np.int16),
            sample_format=SampleFormat.INT16,
        )
        signal.raise_signal(signal.SIGTERM)
        yield Due(start_s, frame)

    tally, failure = run_agent(stack.agent_settings, source, timeout_s=60)
    assert (tally.sent, failure) == (1, "")
