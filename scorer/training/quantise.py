"""Puts a `raw` graph's costly convolutions in 8-bit integers, where that costs no accuracy."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

from scorer.dsp.spectrum import Floats
from scorer.models.inputs import Inputs
from scorer.models.runtime import open_session

_MOST_MOVE = 0.05  # of any probability, a member's included


class _Feed:
    """Frames, as ONNX Runtime's calibration asks for them."""

    def __init__(self, frames: Sequence[Inputs]) -> None:
        self._frames = iter(frames)

    def get_next(self) -> dict[str, Floats] | None:
        frame = next(self._frames, None)
        return frame._asdict() if frame else None


def quantised(graph: bytes, frames: Sequence[Inputs]) -> bytes:
    """Return the graph in integers, with each layer's range taken from `frames`."""
    model = onnx.load_from_string(graph)
    # The first convolution is cheap, and rounding the waveform itself triples the error.
    convolutions = [node for node in model.graph.node if node.op_type == "Conv"][1:]
    outputs = {node.output[0] for node in convolutions}
    rectifiers = [node for node in model.graph.node if outputs.intersection(node.input)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "integers.onnx")
        logging.disable(logging.WARNING)  # it advises steps that the exporter has taken
        try:
            quantize_static(
                model,
                path,
                _Feed(frames),
                quant_format=QuantFormat.QOperator,
                nodes_to_quantize=[node.name for node in convolutions + rectifiers],
                activation_type=QuantType.QUInt8,
                weight_type=QuantType.QInt8,
                per_channel=True,
                # x86 without VNNI adds pairs of products in 16 bits: 7-bit weights always fit.
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()


def is_as_good(
    candidate: bytes, graph: bytes, frames: Sequence[Inputs], labels: Sequence[int]
) -> bool:
    """Say whether `candidate` names as many frames rightly as `graph`, and about as surely."""
    new, old = (
        np.concatenate([session.run(None, frame._asdict())[0] for frame in frames])
        for session in map(open_session, (candidate, graph))
    )
    right_new, right_old = (np.sum(each[:, 0].argmax(axis=1) == labels) for each in (new, old))
    return bool(right_new >= right_old and np.abs(new - old).max() <= _MOST_MOVE)
