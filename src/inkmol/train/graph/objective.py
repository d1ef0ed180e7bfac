"""The graph model's losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.models.graph_spec import BORDER_PX, HEATMAP_STRIDE, LINKS
from inkmol.nets.graph import GraphNet
from inkmol.train.graph.targets import IGNORE_INDEX
from inkmol.train.task import Batch, to_network_input

# Summed losses are divided by a typical count per crop, so that a point has the same weight in every batch.
TYPICAL_POINTS_PER_CROP = 16
HARD_NEGATIVES_PER_CROP = 2
BORDER_CELLS = BORDER_PX // HEATMAP_STRIDE


class GraphObjective(nn.Module):
    """Computes the total loss, and the metrics that checkpoints record.

    "heat", "symbol", "link" and "survey" are the losses of the heatmap, the point head, the pair head and the
    scale estimator. "symbols right" is the accuracy of the point head.
    """

    def __init__(self, network: GraphNet) -> None:
        super().__init__()
        self.net = network

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        heatmap, features, lines = self.net.trunk(to_network_input(batch["ink"]), batch["active_cells"])
        heatmap, interior = heatmap.float(), slice(BORDER_CELLS, -BORDER_CELLS)
        predicted, target = heatmap[:, interior, interior], batch["heatmap"][:, interior, interior]
        heatmap_loss = F.binary_cross_entropy_with_logits(predicted, target, reduction="sum")
        # Subtract the entropy of the soft targets, which no network can remove.
        heatmap_loss = heatmap_loss + (target.xlogy(target) + (1 - target).xlogy(1 - target)).sum()

        negatives, null_targets = _find_hard_negatives(heatmap.detach(), batch["heatmap"])
        xy, point_targets = torch.cat((batch["xy"], negatives)), torch.cat((batch["points"], null_targets))
        # The heads' shapes differ in every batch, and bfloat16 kernels would be rebuilt for each.
        with torch.autocast(heatmap.device.type, enabled=False):
            feature_rows = features.flatten(0, 2).float(), lines.flatten(0, 2).float()
            cell_ids = torch.arange(len(feature_rows[0]), device=xy.device).view(-1, features.shape[2])
            *point_logits, link_logits = self.net.heads(*feature_rows, cell_ids, xy, batch["pairs"])
        symbol_loss, script_loss, rotation_loss = (
            F.cross_entropy(logits, targets, reduction="sum")
            for logits, targets in zip(point_logits, point_targets.T, strict=True)
        )
        is_acceptable = F.one_hot(batch["links"], len(LINKS)).any(1)
        link_loss = -link_logits.log_softmax(1).masked_fill(~is_acceptable, -1e4).logsumexp(1).sum()

        count = len(heatmap) * TYPICAL_POINTS_PER_CROP
        losses = {"heat": heatmap_loss / count, "symbol": symbol_loss / count, "link": link_loss / count}
        losses["survey"] = self._compute_scale_loss(batch)
        loss = sum(losses.values()) + 0.3 * (script_loss + rotation_loss) / count
        symbols = batch["points"][:, 0]
        correct_count = (point_logits[0][: len(symbols)].argmax(1) == symbols).sum()
        return {"loss": loss, **losses, "symbols right": correct_count / (symbols != IGNORE_INDEX).sum()}

    def _compute_scale_loss(self, batch: Batch) -> Tensor:
        logits, log_bond_length = self.net.survey(to_network_input(batch["scale_ink"])).float().unbind(1)
        mask, target = batch["scale_mask"], batch["log_bond_length"][:, None, None]
        error = F.smooth_l1_loss(log_bond_length, target.expand_as(mask), reduction="none", beta=0.1)
        mask_loss = F.binary_cross_entropy_with_logits(logits, mask)
        return 0.3 * (mask_loss + (error * mask).sum() / (mask.sum() + 1))


def _find_hard_negatives(heatmap: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Return the positions and point targets of the strongest peaks at no true point.

    Weak peaks get IGNORE_INDEX, because removing them would synchronise the host with the device.
    """
    border, width = BORDER_CELLS + 1, heatmap.shape[2]
    false_peaks = heatmap.masked_fill((target > 0.02) | (heatmap < F.max_pool2d(heatmap, 3, 1, 1)), -99.0)
    false_peaks = F.pad(false_peaks[:, border:-border, border:-border], (border,) * 4, value=-99.0)
    logits, indices = false_peaks.flatten().topk(len(heatmap) * HARD_NEGATIVES_PER_CROP)
    targets = indices.new_full((len(indices), 3), IGNORE_INDEX)
    targets[:, 0] *= logits <= -3.5
    return (torch.stack((indices % width, indices // width), 1) + 0.5) * HEATMAP_STRIDE, targets
