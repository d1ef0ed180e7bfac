"""Runs a sequence model in ONNX Runtime, or in PyTorch if its directory has no ONNX graphs."""

from typing import Protocol

import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.models.manifest import WEIGHTS_FILE, ModelDirectory
from inkmol.models.runtime import RuntimeOptions, open_session
from inkmol.recognise.sequence.reading_spec import ReadingSpec
from inkmol.recognise.sequence.resize import find_foreground_patches, stack_images
from inkmol.recognise.sequence.search import CachedStepper, Indices, Stepper

# These graphs have no weights of their own: they refer to the tensors in WEIGHTS_FILE.
ENCODER_FILE, DECODER_FILE = "encoder.onnx", "decoder.onnx"
STATE_PREFIX = "state"  # of the decoder's inputs that it updates at each step


class SequenceNetwork(Protocol):
    max_batch_size: int

    def create_stepper(self, inputs: list[Ink]) -> Stepper:
        """Encode up to `max_batch_size` prepared `inputs`, and return a decoder with one row for each."""


class OnnxNetwork:
    """The graphs of `model`, with int8 matrix products. Raises ValueError if they are damaged."""

    max_batch_size = 1

    def __init__(self, model: ModelDirectory, spec: ReadingSpec, options: RuntimeOptions) -> None:
        self._encoder, self._decoder = (
            open_session(model.path / name, options, WEIGHTS_FILE) for name in (ENCODER_FILE, DECODER_FILE)
        )
        self._stride, self._skip_blank = self._encoder.get_inputs()[0].shape[-1], spec.skip_blank
        self._input_names = [node.name for node in self._decoder.get_inputs()]
        self._output_names = [node.name for node in self._decoder.get_outputs()]
        self._state_count = sum(name.startswith(STATE_PREFIX) for name in self._input_names)

    def create_stepper(self, inputs: list[Ink]) -> Stepper:
        (ink,) = stack_images(inputs, self._stride)
        feed = {"patches": ink.reshape(len(ink) // self._stride, self._stride, -1, self._stride)}
        if self._skip_blank:
            feed["indices"] = np.flatnonzero(find_foreground_patches(ink, self._stride))
        outputs = self._encoder.run(None, feed)
        context = outputs[self._state_count :]

        def decode_step(tokens: Indices, state: list) -> tuple[Floats, list]:
            feed = dict(zip(self._input_names, (tokens, *state, *context), strict=True))
            log_probabilities, *state = self._decoder.run(self._output_names, feed)
            return log_probabilities, state

        return CachedStepper(decode_step, outputs[: self._state_count])


def load_network(model: ModelDirectory, spec: ReadingSpec, options: RuntimeOptions) -> SequenceNetwork:
    """Open `model`. Raises ValueError if it is damaged, or if it needs PyTorch and that is not installed."""
    if (model.path / DECODER_FILE).exists():
        return OnnxNetwork(model, spec, options)
    try:
        from inkmol.recognise.sequence.model import TorchNetwork
    except ModuleNotFoundError as error:
        problem = f"model {model.name} has no {DECODER_FILE}, so it requires {error.name}"
        raise ValueError(f"{problem}: run pip install '.[train]'") from error
    return TorchNetwork(model, options)
