import json

import numpy as np
import soundfile

from bearingwatch.assessment import Assessment
from scorer.diagnose import diagnose
from scorer.diagnose.frame_log import PAGE_FRAMES, FrameLog


def test_it_reads_like_the_frames_it_was_given():
    frames = [Assessment(verdict="normal", rpm=float(n)) for n in range(2 * PAGE_FRAMES + 3)]
    log = FrameLog(iter(frames))
    assert (len(log), list(log)) == (len(frames), frames)
    assert (log[PAGE_FRAMES], log[-1], log[::100]) == (
        frames[PAGE_FRAMES],
        frames[-1],
        frames[::100],
    )


def test_json_in_pieces_is_the_whole_diagnosis(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 36000), 12000)
    found = diagnose(tmp_path / "a.wav", rpm=1797, bearing="6205")
    assert "".join(found.json_pieces()) == json.dumps(found.as_dict())
