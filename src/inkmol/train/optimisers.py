"""The optimisers that a config can name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer, RAdam

from inkmol.nets.layers import Classifier
from inkmol.train.config import Config
from inkmol.train.distributed import has_bfloat16

NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)  # Jordan et al., 2024
MIN_HIDDEN_CHANNELS = 16


def make_optimisers(model: nn.Module, config: Config) -> list[Optimizer]:
    """Return the optimisers of `model` for `config.optimiser`.

    Checkpoints depend on the order of their weights. Muon takes only the hidden layers: AdamW does better on
    input and output layers and on embeddings.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    if config.optimiser == "radam-lookahead":
        return [LookaheadRAdam(weights, config.learning_rate, (0.9, 0.99), weight_decay=config.weight_decay)]
    if config.optimiser == "adamw":
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in weights if weight.ndim > 1]},
            {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        return [AdamW(groups, config.learning_rate, weight_decay=config.weight_decay, fused=True)]
    hidden_weights = [
        weight
        for layer in model.modules()
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.LSTMCell) and not isinstance(layer, Classifier)
        for weight in layer.parameters(recurse=False)
        if weight.ndim > 1 and min(weight.shape[:2]) >= MIN_HIDDEN_CHANNELS
    ]
    hidden_set = set(hidden_weights)
    other_weights = [weight for weight in weights if weight not in hidden_set]
    adam = AdamW(other_weights, config.learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    return [Muon(hidden_weights, config.learning_rate, config.weight_decay), adam] if hidden_set else [adam]


class Muon(Optimizer):
    """Orthogonalised momentum. Unlike PyTorch's, it accepts convolution kernels and batches equal shapes."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.95})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        weights_by_shape = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                weights_by_shape[weight.shape].append(weight)
                self.state[weight] = self.state[weight] or {"momentum": torch.zeros_like(weight)}
        for shape, weights in weights_by_shape.items():
            gradients = [weight.grad for weight in weights]
            momenta = [self.state[weight]["momentum"] for weight in weights]
            torch._foreach_lerp_(momenta, gradients, 1 - group["momentum"])
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            nesterov_momenta = torch._foreach_lerp(gradients, momenta, group["momentum"])
            updates = _orthogonalise_matrices(torch.stack(nesterov_momenta).flatten(2))
            scale = 0.2 * max(updates.shape[1:]) ** 0.5  # matches the RMS of an AdamW update
            torch._foreach_sub_(weights, updates.view(-1, *shape).unbind(), alpha=group["lr"] * scale)


def _orthogonalise_matrices(matrices: Tensor) -> Tensor:
    """Approximately orthogonalise a batch of `matrices` by five Newton–Schulz iterations."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    x = x.to(torch.bfloat16 if has_bfloat16(x.device) else x.dtype).contiguous()
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return (x.mT if is_tall else x).to(matrices.dtype).contiguous()


class LookaheadRAdam(RAdam):
    """RAdam inside Lookahead (Zhang et al., 2019)."""

    SYNC_PERIOD, SLOW_STEP_SIZE = 5, 0.5

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        weights = [weight for weight in group["params"] if weight.grad is not None]
        initial_values = {weight: weight.clone() for weight in weights if not self.state[weight]}
        super().step()
        for weight in weights:
            slow_weight = self.state[weight].setdefault("slow", initial_values.get(weight))
            if self.state[weight]["step"] % self.SYNC_PERIOD == 0:
                weight.copy_(slow_weight.lerp_(weight, self.SLOW_STEP_SIZE))
