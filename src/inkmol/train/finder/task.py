"""The page finder's config, loss and export."""

from pathlib import Path
from typing import Literal, Self

import torch
from pydantic import model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.models.layout_spec import NETWORK_FILE, STRUCTURE, TEXT, Element
from inkmol.nets.finder import FinderNet
from inkmol.train.auxiliary import export_network, initialise_network
from inkmol.train.config import Config
from inkmol.train.finder.batches import FinderBatches
from inkmol.train.layouts import load_layouts
from inkmol.train.task import Batch, to_network_input

TEXT_LOSS_WEIGHT = 1.5  # text regions are rare, and a missed one can be a counter-ion
# The weights of the small elements offset how few cells they cover.
ELEMENT_LOSS_WEIGHTS = {
    Element.PLUS_SIGN: 8,
    Element.ARROW: 3,
    Element.ARROW_TAIL: 8,
    Element.ARROW_HEAD: 8,
    Element.BOUNDARY: 4,
    Element.RULING_LINE: 1,
    Element.PROSE: 0.5,
    Element.FIGURE_TEXT: 0.5,
}


class FinderConfig(Config):
    model: Literal["finder"]

    @model_validator(mode="after")
    def _validate_start_from(self) -> Self:
        if self.start_from in ("mpocsr", "icmdt"):
            raise ValueError(f'start_from="{self.start_from}" is a sequence model, not a page finder')
        return self


class FinderObjective(nn.Module):
    """Its metrics are the losses on "classes", bond length ("scale") and "elements", and IoUs of cells."""

    element_weights: Tensor

    def __init__(self, network: FinderNet) -> None:
        super().__init__()
        self.net = network
        weights = torch.tensor([ELEMENT_LOSS_WEIGHTS[element] for element in Element])
        self.register_buffer(
            "element_weights", weights.to(next(network.parameters()).device), persistent=False
        )

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Return the loss of `batch` and its terms; in evaluation, also the IoU of each output."""
        outputs = self.net(to_network_input(batch["ink"])).float()
        logits, log_bond_length, element_logits = outputs.split((3, 1, len(Element)), 1)
        target, elements = batch["classes"] / 255, batch["elements"] / 255
        structure = target[:, STRUCTURE]
        divergence = (torch.xlogy(target, target) - target * logits.log_softmax(1)).sum(1)
        class_loss = (divergence * (1 + (TEXT_LOSS_WEIGHT - 1) * target[:, TEXT])).mean()
        expected_length = batch["log_bond_length"].float()
        error = F.smooth_l1_loss(log_bond_length[:, 0], expected_length, reduction="none", beta=0.1)
        scale_loss = (error * structure).sum() / (structure.sum() + 1)
        entropies = F.binary_cross_entropy_with_logits(element_logits, elements, reduction="none")
        element_loss = (entropies.mean((0, 2, 3)) * self.element_weights).sum()
        loss = class_loss + 0.05 * scale_loss + 0.5 * element_loss
        metrics = {"loss": loss, "classes": class_loss, "scale": scale_loss, "elements": element_loss}
        if self.training:
            return metrics
        metrics["structure overlap"] = _compute_iou(logits.argmax(1) == STRUCTURE, structure > 0.5)
        for element in Element:
            name = f"{element.name.lower().replace('_', ' ')} overlap"
            metrics[name] = _compute_iou(element_logits[:, element] > 0, elements[:, element] > 0.5)
        return metrics


def _compute_iou(predicted: Tensor, expected: Tensor) -> Tensor:
    return (predicted & expected).sum() / (predicted | expected).sum().clamp(min=1)


class FinderTask:
    def __init__(self, config: FinderConfig, device: torch.device) -> None:
        self.network = FinderNet()
        initialise_network(self.network, "finder", config, device)
        if config.compile:
            self.network.compile()
        self.objective, self.batches = FinderObjective(self.network), FinderBatches(load_layouts(config))

    def export_model(self, directory: Path) -> None:
        from inkmol.train.onnx import IMAGE_INPUTS

        export_network(self.network, "finder", IMAGE_INPUTS, directory / NETWORK_FILE)
