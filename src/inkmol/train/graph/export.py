"""Exports a graph network as a model directory: ONNX files for reading, float16 weights for fine-tuning."""

import logging
from pathlib import Path

import torch
from torch.export import Dim

from inkmol.models.confidence import load_confidence_model, save_confidence_model
from inkmol.models.manifest import WEIGHTS_FILE, stage_model
from inkmol.models.sparse_cells import list_cells
from inkmol.nets.graph import LINE_CHANNELS, POINT_CHANNELS, GraphNet, SparseBackbone
from inkmol.nets.tensors import to_float16_state, write_tensors
from inkmol.train.graph.batches import DILATION_CHOICES, GraphBatches
from inkmol.train.graph.quantise import quantise_backbone
from inkmol.train.onnx import IMAGE_INPUTS, write_onnx
from inkmol.train.task import BatchKey

CALIBRATION_BATCH_COUNT, CALIBRATION_BATCH_SIZE = 8, 24

log = logging.getLogger(__name__)


def export_graph_model(
    network: GraphNet, batches: GraphBatches, directory: Path, *, int8: bool, start_model: Path | None = None
) -> None:
    """Write `network` to `directory`. With `int8`, quantise its backbone, calibrated on `batches`.

    The confidence model is adapted from that of `start_model` (None: the packaged model). The ONNX file and
    input names are part of the model format.
    """
    confidence_model = load_confidence_model(start_model)
    weights, network = to_float16_state(network), GraphNet().eval()
    network.load_state_dict(weights)
    samples, dynamic_rows = [], {0: Dim.DYNAMIC}
    for index in range(CALIBRATION_BATCH_COUNT):
        ink = batches[BatchKey("calibration", index, CALIBRATION_BATCH_SIZE)]["ink"].flatten(0, 1).numpy()
        samples.append(list_cells(ink, DILATION_CHOICES[index % len(DILATION_CHOICES)]).inputs)
    backbone_inputs = {name: (torch.from_numpy(array), dynamic_rows) for name, array in samples[0].items()}
    head_inputs = {
        "features": (torch.zeros(9, POINT_CHANNELS), dynamic_rows),
        "lines": (torch.zeros(9, LINE_CHANNELS), dynamic_rows),
        "numbers": (torch.zeros(16, 20, dtype=torch.int32), dynamic_rows | {1: Dim.DYNAMIC}),  # cell IDs
        "xy": (torch.zeros(7, 2), dynamic_rows),
        "pairs": (torch.zeros(11, 2, dtype=torch.long), dynamic_rows),
    }
    with stage_model(directory, "graph") as staging_directory:
        write_onnx(network.survey, IMAGE_INPUTS, staging_directory / "survey.onnx")
        write_onnx(SparseBackbone(network.trunk).eval(), backbone_inputs, staging_directory / "trunk.onnx")
        write_onnx(network.heads, head_inputs, staging_directory / "heads.onnx")
        if int8:
            quantise_backbone(staging_directory / "trunk.onnx", samples)
        write_tensors(weights, staging_directory / WEIGHTS_FILE)
    try:
        from inkmol.train.graph.confidence import adapt_confidence_model
    except ModuleNotFoundError as error:
        log.warning("Keeping the starting model's confidence model: fitting requires %s", error.name)
    else:
        confidence_model = adapt_confidence_model(confidence_model, directory, batches)
    save_confidence_model(confidence_model, directory)
