"""Writes a sequence model's directory: float16 weights, and ONNX graphs that refer to them.

The graphs quantise the weights themselves, which ONNX Runtime evaluates once, when it loads them. So one
file serves both reading and further training.
"""

import copy
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from inkmol.models.manifest import WEIGHTS_FILE, stage_model
from inkmol.nets.layers import Classifier
from inkmol.nets.sequence.encoder_decoder import EncoderDecoder
from inkmol.nets.sequence.protocols import TokenSelection
from inkmol.nets.tensors import to_float16_state, write_tensors
from inkmol.recognise.sequence.network import DECODER_FILE, ENCODER_FILE, STATE_PREFIX
from inkmol.recognise.sequence.spec import ModelSpec
from inkmol.train.onnx import write_onnx

MAX_WEIGHT_LEVEL = 63  # with 8 bits, products saturate on processors without VNNI
MIN_QUANTISED_WIDTH = 64  # narrower layers gain no speed
HEADER_SIZE_BYTES = 8  # a safetensors file starts with the length of its JSON header
EXAMPLE_SIZES = 3, 4  # the axes that differ between the example inputs of these two sizes are dynamic


def save_model(net: EncoderDecoder, spec: ModelSpec, directory: Path, *, with_onnx: bool = True) -> None:
    """Write `net` and `spec` to the existing `directory`, named after the paper of its encoder."""
    name_prefix = {"mpvit": "mpocsr", "tnt": "icmdt"}.get(spec.encoder.kind, "baseline")
    with stage_model(directory, name_prefix, spec.model_dump(mode="json")) as staging:
        write_tensors(to_float16_state(net), staging / WEIGHTS_FILE)
        if with_onnx:
            _write_graphs(copy.deepcopy(net).cpu().eval(), spec, staging)
        for name in (ENCODER_FILE, DECODER_FILE):
            (directory / name).unlink(missing_ok=True)


@torch.no_grad()
def _write_graphs(net: EncoderDecoder, spec: ModelSpec, directory: Path) -> None:
    def start_decoding(patches: Tensor, indices: Tensor | None = None) -> tuple[list[Tensor], list[Tensor]]:
        selection = None if indices is None else TokenSelection(indices[None], None)
        return net.decoder.start_decoding(
            net.encode_selection(patches.flatten(2).flatten(0, 1)[None], selection)
        )

    def encode_image(*inputs: Tensor) -> list[Tensor]:
        state, context = start_decoding(*inputs)
        return [*state, *context]

    def decode_step(tokens: Tensor, *tensors: Tensor) -> list[Tensor]:
        logits, state = net.decoder.decode_step(tokens, tensors[:state_count], tensors[state_count:])
        return [logits.log_softmax(-1), *state]

    stride, side, encoder_examples, decoder_examples = net.encoder.stride, spec.framing.size, [], []
    for size in EXAMPLE_SIZES:
        rows, columns = (side // stride,) * 2 if side else (size + 2, size + 4)
        inputs = {"patches": torch.full((rows, stride, columns, stride), 255, dtype=torch.uint8)}
        inputs |= {"indices": torch.arange(rows * columns - size + 2)} if spec.skip_blank else {}
        (state, context), tokens = start_decoding(*inputs.values()), torch.ones(size, dtype=torch.long)
        state = [tensor.repeat_interleave(size, 0) for tensor in state]
        for _ in range(size - 1):
            state = net.decoder.decode_step(tokens, state, context)[1]
        encoder_examples.append(inputs)
        decoder_examples.append(
            {"tokens": tokens} | _name_tensors(STATE_PREFIX, state) | _name_tensors("context", context)
        )
    state_count = len(state)
    for layer in net.modules():
        is_wide = isinstance(layer, nn.Linear) and layer.in_features >= MIN_QUANTISED_WIDTH
        if is_wide and type(layer) in (nn.Linear, Classifier):
            layer.__class__ = QuantisedLinear
    _write_graph(BoundFunction(net, encode_image), encoder_examples, directory / ENCODER_FILE)
    _write_graph(BoundFunction(net, decode_step), decoder_examples, directory / DECODER_FILE)


def _name_tensors(prefix: str, tensors: list[Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}{index}": tensor.contiguous().clone() for index, tensor in enumerate(tensors)}


class QuantisedLinear(nn.Linear):
    """Exports as an int8 product, with a scale for each output channel. It cannot run in PyTorch."""

    def forward(self, input: Tensor) -> Tensor:
        scales = self.weight.abs().amax(1).clamp(min=1e-8) / MAX_WEIGHT_LEVEL
        levels = (self.weight.T / scales).round().to(torch.int8)
        operands = input, levels, scales, None, self.bias
        shape = *input.shape[:-1], self.out_features
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul", operands, dtype=input.dtype, shape=shape, version=1
        )


class BoundFunction(nn.Module):
    """A module whose `forward` is `function`, which uses the weights of `net`."""

    def __init__(self, net: nn.Module, function: Callable[..., list[Tensor]]) -> None:
        super().__init__()
        self.net, self.function = net, function

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self.function(*inputs)


def _write_graph(module: BoundFunction, examples: list[dict[str, Tensor]], path: Path) -> None:
    """Export `module` to `path`, with its weights as references to the WEIGHTS_FILE beside it.

    `examples` has two sets of its inputs, by name. The weights are exported as further inputs, so that the
    exporter cannot fold them into constants.
    """
    inputs = {}
    for name, tensor in examples[0].items():
        axes = (axis for axis, size in enumerate(examples[1][name].shape) if size != tensor.shape[axis])
        inputs[name] = tensor, dict.fromkeys(axes, Dim.DYNAMIC)
    weights = {
        name: tensor for name, tensor in to_float16_state(module.net).items() if tensor.is_floating_point()
    }

    def call_with_weights(*tensors: Tensor) -> list[Tensor]:
        pairs = zip(weights, tensors[len(inputs) :], strict=True)
        state = {f"net.{name}": tensor.float() for name, tensor in pairs}
        return torch.func.functional_call(module, state, tensors[: len(inputs)])

    weight_inputs: dict[str, tuple[Tensor, Any]] = {
        name: (tensor.contiguous(), {}) for name, tensor in weights.items()
    }
    write_onnx(BoundFunction(nn.Identity(), call_with_weights).eval(), inputs | weight_inputs, path)
    model, ranges = onnx.load(path), _read_byte_ranges(path.with_name(WEIGHTS_FILE))
    used_names = {name for node in model.graph.node for name in node.input}
    for name in filter(used_names.__contains__, weights):
        tensor = model.graph.initializer.add(name=name, dims=weights[name].shape)
        tensor.data_type, tensor.data_location = onnx.TensorProto.FLOAT16, onnx.TensorProto.EXTERNAL
        for key, value in zip(("location", "offset", "length"), (WEIGHTS_FILE, *ranges[name]), strict=True):
            tensor.external_data.add(key=key, value=str(value))
    del model.graph.input[len(inputs) :]
    path.write_bytes(model.SerializeToString())


def _read_byte_ranges(path: Path) -> dict[str, tuple[int, int]]:
    """Return the offset and the length of each tensor in the safetensors file `path`."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(HEADER_SIZE_BYTES), "little")))
        data_offset = file.tell()
    bounds = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
    return {name: (data_offset + start, end - start) for name, (start, end) in bounds.items()}
