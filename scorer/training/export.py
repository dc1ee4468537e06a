"""Turns a trained ensemble into an ONNX graph."""

import logging
import warnings

import onnx
import torch

from scorer.models.inputs import Inputs
from scorer.training.fit import Examples
from scorer.training.networks import Ensemble

_OPSET = 18


def export_graph(ensemble: Ensemble, examples: Examples) -> bytes:
    """Return the graph, for any number of frames of any length."""
    # The exporter talks of torchvision and of its own deprecations, which no user can act on.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    for name in ("onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", ".*LeafSpec.*", FutureWarning)
    free = torch.export.Dim.DYNAMIC
    # The exporter takes an axis of size 1 for a fixed one.
    features = examples.features[:1, :1].repeat(2, 2, 1)
    program = torch.onnx.export(
        ensemble,
        (features, examples.sequence[:1].float().repeat(2, 1, 1)),
        input_names=Inputs._fields,
        output_names=["probabilities"],
        dynamic_shapes=({0: free, 1: free}, {0: free, 2: free}),
        opset_version=_OPSET,
        verbose=False,
    )
    if program is None:
        raise RuntimeError("the exporter returned no graph")
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, with this machine's paths in them.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    serialised: bytes = model.SerializeToString()
    return serialised
