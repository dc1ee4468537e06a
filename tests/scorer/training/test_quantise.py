"""The integer graph, on untrained networks and noise."""

import numpy as np
import onnx
import pytest
import torch

from scorer.models.inputs import WINDOW, waveform_inputs
from scorer.models.runtime import open_session
from scorer.training.export import export_graph
from scorer.training.fit import Examples
from scorer.training.networks import AutoencoderFeedForward, Convolutional, Ensemble
from scorer.training.quantise import is_as_good, quantised

NOISE = np.random.default_rng(0).standard_normal((8, 1, 1200), np.float32)
FRAMES = [waveform_inputs(each) for each in NOISE]
LOUD = [waveform_inputs(300 * each) for each in NOISE]


@pytest.fixture(scope="module")
def plain():
    torch.manual_seed(0)
    ensemble = Ensemble(AutoencoderFeedForward(WINDOW, 3), Convolutional(1, 3)).eval()
    return export_graph(ensemble, Examples(*map(torch.from_numpy, FRAMES[0]), torch.zeros(1)))


def named_by(graph, frames):
    session = open_session(graph)
    return [session.run(None, each._asdict())[0][0, 0].argmax() for each in frames]


def test_no_pair_of_products_can_overflow_16_bits(plain):
    graph = onnx.load_from_string(quantised(plain, FRAMES)).graph
    weights = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    used = [weights[node.input[3]] for node in graph.node if node.op_type == "QLinearConv"]
    assert len(used) == 3
    assert all(2 * 255 * np.abs(each.astype(int)).max() < 2**15 for each in used)


def test_integers_pass_only_where_they_agree_with_floats(plain):
    fast = quantised(plain, FRAMES)
    assert is_as_good(fast, plain, FRAMES, named_by(plain, FRAMES))
    assert not is_as_good(fast, plain, LOUD, named_by(plain, LOUD))
