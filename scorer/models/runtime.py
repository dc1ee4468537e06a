"""Runs a bundle's graph on one thread."""

import onnxruntime

from bearingwatch.assessment import MEMBERS
from bearingwatch.errors import BearingwatchError
from scorer.dsp.spectrum import Floats
from scorer.models.bundle import Bundle
from scorer.models.inputs import Inputs


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """Load an ONNX graph for one core: more cores are better spent on more scorers."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised too
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Runtime:
    """A loaded ensemble."""

    def __init__(self, bundle: Bundle) -> None:
        try:
            self._session = open_session(bundle.graph)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise BearingwatchError(f"the model's graph cannot be loaded: {error}") from error
        takes = tuple(each.name for each in self._session.get_inputs())
        gives = {each.name: each.shape[1:] for each in self._session.get_outputs()}
        expected = [1 + len(MEMBERS), len(bundle.card.classes)]
        if takes != Inputs._fields or gives.get("probabilities") != expected:
            raise BearingwatchError("the model's graph is not the one that its bundle describes")

    def probabilities(self, inputs: Inputs) -> Floats:
        """Return shape (frames, the ensemble and then each of `MEMBERS`, classes)."""
        probabilities: Floats = self._session.run(["probabilities"], inputs._asdict())[0]
        return probabilities
