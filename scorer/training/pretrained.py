"""The default model as torch networks again, refitted for other classes and more channels.

Its layers are read from the shipped graph, in which batch norm is folded into the convolutions.
"""

from collections.abc import Sequence

import onnx
import torch
from torch import Tensor, nn

from scorer.models.bundle import DEFAULT_BUNDLE, read_bundle
from scorer.training.networks import AutoencoderFeedForward, Convolutional, Ensemble


class EachChannel(nn.Module):
    """Runs one headless network on each channel, and classifies by all that it finds."""

    def __init__(self, body: nn.Module, head: nn.Linear, channels: int, axis: int) -> None:
        super().__init__()
        self.body, self.head, self.channels, self.axis = body, head, channels, axis

    def forward(self, inputs: Tensor) -> Tensor:
        """Take the channels one below the other along `axis`."""
        found = [self.body(each) for each in inputs.chunk(self.channels, dim=self.axis)]
        logits: Tensor = self.head(torch.cat(found, dim=-1))
        return logits


def pretrained(classes: Sequence[str], channels: int) -> Ensemble:
    """Return an ensemble that starts with what the default model knows of any of `classes`."""
    bundle = read_bundle(DEFAULT_BUNDLE)
    known = bundle.card.classes
    graph = onnx.load_from_string(bundle.graph).graph
    values = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    rows = values["cnn.blocks.0.weight"].shape[1]

    ae_ffnn = AutoencoderFeedForward(rows, len(known))
    # The exporter transposes and renames these weights, but keeps their order and their biases.
    weights = [values[node.input[1]].T for node in graph.node if node.op_type == "MatMul"]
    names = [name for name in ae_ffnn.state_dict() if name.endswith("weight")]
    values |= {f"ae_ffnn.{name}": each for name, each in zip(names, weights, strict=True)}
    cnn = Convolutional(rows, len(known))
    for place, layer in enumerate(cnn.blocks):
        if isinstance(layer, nn.BatchNorm1d):
            cnn.blocks[place] = nn.Identity()
    for prefix, network in (("ae_ffnn", ae_ffnn), ("cnn", cnn)):
        network.load_state_dict({name: values[f"{prefix}.{name}"] for name in network.state_dict()})
    ae_ffnn.autoencoder.requires_grad_(requires_grad=False)

    heads = [
        _head(old.state_dict(), known, classes, channels)
        for old in (ae_ffnn.classifier[-1], cnn.classifier)
    ]
    ae_ffnn.classifier[-1] = cnn.classifier = nn.Identity()
    return Ensemble(
        EachChannel(ae_ffnn, heads[0], channels, axis=-1),
        EachChannel(cnn, heads[1], channels, axis=1),
    ).eval()


def _head(
    old: dict[str, Tensor], known: Sequence[str], classes: Sequence[str], channels: int
) -> nn.Linear:
    """A known class starts as the mean of the channels' logits, a new one as the mean class."""
    mixture = torch.tensor(
        [[name == each if name in known else 1 / len(known) for each in known] for name in classes]
    ).float()
    weight = (mixture @ old["weight"]).repeat(1, channels) / channels
    head = nn.Linear(weight.shape[1], len(classes))
    head.load_state_dict({"weight": weight, "bias": mixture @ old["bias"]})
    return head
