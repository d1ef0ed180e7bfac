"""A sequence model's text loss and auxiliary losses."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.nets.layers import Classifier
from inkmol.nets.sequence.encoder_decoder import EncoderDecoder
from inkmol.nets.sequence.protocols import Memory
from inkmol.recognise.sequence.notation.tokens import PAD
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.sequence.samples import ATOM_CLASS_COUNTS, INDEX_LENGTH, TOPOLOGY_CLASS_COUNTS
from inkmol.train.task import Batch

ATTENTION_SIGMA_STRIDES = 0.5  # of the Gaussian attention target around an atom, in encoder token strides
MAX_ATOM_DISTANCE_STRIDES = 0.65  # an encoder token must classify the nearest atom within this distance


class SequenceObjective(nn.Module):
    """Computes the total loss, and the metrics that checkpoints record.

    "text", "attention", "atoms", "names" and "topology" are the terms of the loss; "tokens right" and "texts
    right" are the token and sequence accuracy under teacher forcing. `atom_classes` is the auxiliary
    classifier of encoder tokens, whose last output is whether there is an atom at all. No operation waits
    for the device.
    """

    def __init__(self, network: EncoderDecoder, config: SequenceConfig, token_counts: Tensor) -> None:
        super().__init__()
        self.net, self.text_loss, self.auxiliary = network, config.loss, config.aids
        self.token_counts = nn.Buffer(token_counts, persistent=False)
        output_count = sum(ATOM_CLASS_COUNTS) + 1
        self.atom_classes = Classifier(network.encoder.width, output_count) if config.aids.atoms else None
        topology_count = sum(TOPOLOGY_CLASS_COUNTS)
        self.topology_classes = (
            Classifier(network.encoder.width, topology_count) if config.aids.topology else None
        )
        self._is_shifted, self._update_count = config.augment.shift, 0
        self._norms: list[Any] = [layer for layer in network.modules() if hasattr(layer, "running_var")]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Return the loss of `batch`, its text and auxiliary terms, and the token accuracy."""
        if self.training:
            self._count_update()
            batch = _shift_images(batch, self.net.encoder.stride) if self._is_shifted else batch
        memory, targets = (
            self.net.encode_images(batch["ink"], len(batch["token_slots"])),
            batch["target_tokens"],
        )
        supervised_head_count = 2 if self.auxiliary.attention else 0
        logits, attention = self.net.decoder(memory, batch["input_tokens"], supervised_head_count)
        is_text, is_correct = targets != PAD, logits.argmax(-1) == targets
        losses = self.text_loss(logits.flatten(0, 1).float(), targets.flatten(), self.token_counts)
        metrics = {"text": _compute_masked_mean(losses, is_text.flatten())}
        with torch.autocast(targets.device.type, enabled=False):
            offsets = batch["atom_positions"][:, :, None] - memory.positions[:, None]
            squared_distances = (offsets / self.net.encoder.stride).square().sum(-1)  # B × atoms × N
            if attention is not None:
                metrics["attention"] = _compute_attention_loss(attention, batch, squared_distances)
            metrics |= self._compute_atom_losses(memory, batch, squared_distances)
        weights = self.auxiliary.model_dump() | {"text": 1.0}
        loss = torch.stack([weights[name] * term for name, term in metrics.items()]).sum()
        metrics["tokens right"] = _compute_masked_mean(is_correct.float(), is_text)
        metrics["texts right"] = (is_correct | ~is_text).all(1).float().mean()
        return {"loss": loss, **metrics}

    def _count_update(self) -> None:
        """Freeze BatchNorm when it is due, because the statistics of a batch depend on its padding."""
        if not self._update_count:  # a resumed run continues the count of its BatchNorm layers
            self._update_count = max((int(norm.num_batches_tracked) for norm in self._norms), default=0)
        self._update_count += 1
        if 0 < self.auxiliary.frozen_norms_after < self._update_count:
            for norm in self._norms:
                norm.eval()

    def _compute_atom_losses(
        self, memory: Memory, batch: Batch, squared_distances: Tensor
    ) -> dict[str, Tensor]:
        """Return the losses of classifying each encoder token's atom, over the samples with known atoms."""
        squared_distance, nearest = squared_distances.min(1)
        is_known = (batch["attention_targets"] >= 0).flatten(1).any(1, keepdim=True).expand_as(nearest)
        if memory.mask is not None:
            is_known = is_known & memory.mask
        has_atom, classes = (
            is_known & (squared_distance < MAX_ATOM_DISTANCE_STRIDES**2),
            batch["atom_classes"],
        )
        targets = classes.gather(1, nearest[..., None].expand(-1, -1, classes.shape[-1]))
        atom_targets, topology_targets = targets.split(
            [len(ATOM_CLASS_COUNTS), len(TOPOLOGY_CLASS_COUNTS)], -1
        )
        tokens, terms = memory.tokens.float(), {}
        if self.atom_classes is not None:
            logits, presence = self.atom_classes(tokens).split([sum(ATOM_CLASS_COUNTS), 1], -1)
            losses = _compute_cross_entropies(logits, atom_targets, ATOM_CLASS_COUNTS)
            presence_losses = F.binary_cross_entropy_with_logits(
                presence[..., 0], has_atom.float(), reduction="none"
            )
            terms["atoms"] = _compute_masked_mean(presence_losses + losses.sum(-1) * has_atom, is_known)
            if self.auxiliary.names:
                has_index = has_atom & (atom_targets[..., -INDEX_LENGTH] > 0)
                terms["names"] = _compute_masked_mean(losses[..., -INDEX_LENGTH:].sum(-1), has_index)
        if self.topology_classes is not None:
            losses = _compute_cross_entropies(
                self.topology_classes(tokens), topology_targets, TOPOLOGY_CLASS_COUNTS
            )
            terms["topology"] = _compute_masked_mean(losses.sum(-1), has_atom)
        return terms


def _shift_images(batch: Batch, stride: int) -> Batch:
    """Translate the images and atoms of `batch` by a random offset of less than `stride` pixels."""
    dx, dy = torch.randint(stride, (2,)).tolist()
    x, y = batch["atom_positions"].unbind(-1)
    return batch | {
        "ink": batch["ink"].roll((dy, dx), (1, 2)),
        "atom_positions": torch.stack((x + dx, y + dy), -1),
    }


def _compute_masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def _compute_cross_entropies(logits: Tensor, targets: Tensor, class_counts: list[int]) -> Tensor:
    """Return a loss for each of `targets` (B × N × properties); `logits` are split by `class_counts`."""
    pairs = zip(logits.flatten(0, 1).split(class_counts, 1), targets.flatten(0, 1).unbind(1), strict=True)
    return torch.stack([F.cross_entropy(*pair, reduction="none") for pair in pairs], 1).view_as(targets)


def _compute_attention_loss(attention: Tensor, batch: Batch, squared_distances: Tensor) -> Tensor:
    """Return the loss that directs one head to the text's current atom, and another to the next atom.

    The first third of the layers is exempt, since those cannot yet know where the atoms are. Exponents are
    clamped, because exponentials that underflow are very slow on a CPU.
    """
    attention = attention[:, attention.shape[1] // 3 :]
    atoms = batch["attention_targets"][:, -attention.shape[2] :]
    excess = squared_distances - squared_distances.amin(-1, keepdim=True)
    gaussians = (-excess / (2 * ATTENTION_SIGMA_STRIDES**2)).clamp(min=-30).exp()
    targets = gaussians[torch.arange(len(atoms), device=atoms.device)[:, None, None], atoms]
    log_overlap = (attention.clamp(min=-30).exp() * targets[:, None]).sum(-1).log().mean(1)
    return -_compute_masked_mean(log_overlap, atoms >= 0)
