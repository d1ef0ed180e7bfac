"""Exports a network for ONNX Runtime."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

OPSET = 18
IMAGE_INPUTS = {"ink": (torch.zeros(1, 1, 64, 96), {2: Dim.DYNAMIC, 3: Dim.DYNAMIC})}  # one image of any size


def write_onnx(module: nn.Module, inputs: dict[str, tuple[Tensor, Any]], path: Path) -> None:
    """Export `module` to `path`. `inputs` maps each input name to an example tensor and its dynamic axes."""
    examples, shapes = tuple(example for example, _ in inputs.values()), torch.export.ShapesCollection()
    for example, dynamic_axes in inputs.values():
        shapes[example] = dynamic_axes
    options = {"input_names": list(inputs), "dynamic_shapes": shapes.dynamic_shapes(module, examples)}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module, examples, opset_version=OPSET, verbose=False, **options)
    assert program is not None
    model = program.model_proto
    # The exporter records source lines, including file paths of the machine that it ran on.
    for element in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del element.metadata_props[:]
    onnx.save(model, path)
