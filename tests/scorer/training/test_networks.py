import pytest
from torch import nn

from scorer.training.networks import AutoencoderFeedForward, Convolutional


@pytest.mark.parametrize(("blocks", "parameters"), [(4, 38_531), (3, 25_923)])
def test_the_cnn_has_the_papers_parameters(blocks, parameters):
    values = Convolutional(1, 3, blocks).state_dict().values()
    assert sum(each.numel() for each in values if each.is_floating_point()) == parameters


def test_the_ae_ffnn_has_the_papers_layers():
    layers = [each for each in AutoencoderFeedForward(120, 4).modules() if type(each) is nn.Linear]
    assert [(each.in_features, each.out_features) for each in layers] == [
        *[(120, 60), (60, 120)],
        *[(121, 242), (242, 121), (121, 60), (60, 4)],
    ]
