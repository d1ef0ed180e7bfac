"""The papers' text losses, each a config that can be called.

Each maps `logits` (n × vocabulary size) and `targets` (n token IDs) to n losses. `token_counts` holds the
frequency of each token of the vocabulary in the training data.
"""

from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from inkmol.core.settings import Settings


class CrossEntropyLoss(Settings):
    kind: Literal["cross-entropy"] = "cross-entropy"
    smoothing: float = Field(default=0.0, ge=0, lt=1)

    def __call__(self, logits: Tensor, targets: Tensor, token_counts: Tensor) -> Tensor:
        return F.cross_entropy(logits, targets, reduction="none", label_smoothing=self.smoothing)


class AntiFocalLoss(Settings):
    """Raunak et al., 2020: confident tokens get a larger weight, through which no gradient passes."""

    kind: Literal["anti-focal"] = "anti-focal"
    gamma: float = Field(default=0.5, ge=0)
    smoothing: float = Field(default=0.1, ge=0, lt=1)

    def __call__(self, logits: Tensor, targets: Tensor, token_counts: Tensor) -> Tensor:
        log_probabilities = logits.log_softmax(1)
        terms = -((1 + log_probabilities.detach().exp()) ** self.gamma) * log_probabilities
        return terms.gather(1, targets[:, None])[:, 0].lerp(terms.mean(1), self.smoothing)


class BinaryCrossEntropyLoss(Settings):
    kind: Literal["bce"] = "bce"

    def __call__(self, logits: Tensor, targets: Tensor, token_counts: Tensor) -> Tensor:
        return _compute_focal_terms(logits, targets, 0)[0].sum(1)


class FocalLoss(Settings):
    """Lin et al., 2017."""

    kind: Literal["focal"] = "focal"
    alpha: float = Field(default=0.25, gt=0, lt=1)
    gamma: float = Field(default=2.0, ge=0)

    def __call__(self, logits: Tensor, targets: Tensor, token_counts: Tensor) -> Tensor:
        terms, is_target = _compute_focal_terms(logits, targets, self.gamma)
        return (terms * self.alpha).where(is_target, terms * (1 - self.alpha)).sum(1)


class ClassBalancedLoss(Settings):
    """Cui et al., 2019. The weights are rescaled to a mean of 1."""

    kind: Literal["class-balanced"] = "class-balanced"
    beta: float = Field(default=0.9, ge=0, lt=1)
    gamma: float = Field(default=2.0, ge=0)

    def __call__(self, logits: Tensor, targets: Tensor, token_counts: Tensor) -> Tensor:
        weights = (1 - self.beta) / (1 - self.beta ** token_counts.clamp(min=1))
        terms, _ = _compute_focal_terms(logits, targets, self.gamma)
        return (weights / weights.mean())[targets] * terms.sum(1)


AnyLoss = CrossEntropyLoss | AntiFocalLoss | BinaryCrossEntropyLoss | FocalLoss | ClassBalancedLoss
Loss = Annotated[AnyLoss, Field(discriminator="kind")]


def _compute_focal_terms(logits: Tensor, targets: Tensor, gamma: float) -> tuple[Tensor, Tensor]:
    """Return −(1 − p)^γ log p for each class, and the one-hot mask of `targets`.

    p is the probability that the class's sigmoid assigns to the correct answer.
    """
    is_target = F.one_hot(targets, logits.shape[1]).bool()
    margins = logits.where(is_target, -logits)
    return -(gamma * F.logsigmoid(-margins)).exp() * F.logsigmoid(margins), is_target
