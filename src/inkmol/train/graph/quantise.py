"""Quantises the exported backbone to 8-bit weights and activations."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import InferenceSession, SessionOptions, quantization

type Inputs = dict[str, np.ndarray]

BACKGROUND_WEIGHT = 0.5  # of the background cell in bias correction; all other cells share the rest


class _CalibrationReader(quantization.CalibrationDataReader):
    def __init__(self, samples: Sequence[Inputs]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> Inputs | None:
        return next(self._samples, None)


def quantise_backbone(path: Path, samples: Sequence[Inputs]) -> None:
    """Replace the ONNX model in `path` by a statically quantised one, calibrated on `samples`."""
    original = onnx.load(path)
    logging.disable(logging.WARNING)  # ONNX Runtime advises preprocessing that the exporter has already done
    try:
        quantization.quantize_static(
            path,
            path,
            _CalibrationReader(samples),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            reduce_range=True,  # full 8-bit weights overflow on processors without VNNI
        )
    finally:
        logging.disable(logging.NOTSET)
    quantised = onnx.load(path)
    _correct_biases(quantised, original, samples[0])
    onnx.save(quantised, path)


def _correct_biases(quantised: onnx.ModelProto, original: onnx.ModelProto, sample: Inputs) -> None:
    """Subtract from each convolution's bias the mean error on `sample` up to that layer.

    The background has the same rounding error everywhere, so its errors accumulate instead of cancelling.
    """
    initialisers = {tensor.name: tensor for tensor in quantised.graph.initializer}
    producers = {node.output[0]: node for node in quantised.graph.node}
    originals = {node.name: node for node in original.graph.node}
    for node in (node for node in quantised.graph.node if node.op_type == "Conv"):
        errors = _run_to_node(quantised, node, sample) - _run_to_node(original, originals[node.name], sample)
        offset = BACKGROUND_WEIGHT * errors[:, 0] + (1 - BACKGROUND_WEIGHT) * errors.mean(1)
        bias, scale = (initialisers[name] for name in producers[node.input[2]].input[:2])
        corrected = numpy_helper.to_array(bias) - np.round(offset / numpy_helper.to_array(scale))
        bias.CopyFrom(numpy_helper.from_array(corrected.astype(np.int32), bias.name))


def _run_to_node(model: onnx.ModelProto, node: onnx.NodeProto, sample: Inputs) -> np.ndarray:
    """Return the output of `node` (channels × cells) when `model` runs on `sample`."""
    model.graph.output.append(onnx.ValueInfoProto(name=node.output[0]))
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(model.SerializeToString(), options)
    model.graph.output.pop()
    return session.run(node.output[:1], sample)[0][0, :, :, 0]
