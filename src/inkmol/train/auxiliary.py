"""Initialises and exports the auxiliary networks, each of which is one ONNX file: the finder and the OCR."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from inkmol.models.manifest import PACKAGED_DIRECTORY, WEIGHTS_FILE, stage_model
from inkmol.nets.tensors import to_float16_state, write_tensors
from inkmol.train.config import Config
from inkmol.train.task import load_initial_weights


def initialise_network(network: nn.Module, name: str, config: Config, device: torch.device) -> None:
    """Load `config.start_from` into `network` and move it to `device`. `name` is its packaged model."""
    if config.start_from != "scratch":
        directory = PACKAGED_DIRECTORY / name if config.start_from == "default" else config.start_from
        load_initial_weights(network, Path(directory))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def export_network(network: nn.Module, name: str, inputs: dict[str, Any], path: Path) -> None:
    """Write `network` as the model `name`: an ONNX file of `inputs` at `path`, with its weights."""
    from inkmol.train.onnx import write_onnx

    weights, rounded = to_float16_state(network), type(network)().eval()
    rounded.load_state_dict(weights)
    with stage_model(path.parent, name) as staging_directory:
        write_tensors(weights, staging_directory / WEIGHTS_FILE)
        write_onnx(rounded, inputs, staging_directory / path.name)
