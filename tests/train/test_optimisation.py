"""Losses, optimisers and schedules, against values derived from their equations."""

from math import log

import pytest
import torch

from inkmol.nets.layers import Classifier
from inkmol.train.config import Config
from inkmol.train.optimisers import LookaheadRAdam, Muon, make_optimisers
from inkmol.train.schedule import compute_schedule
from inkmol.train.sequence.losses import (
    AntiFocalLoss,
    BinaryCrossEntropyLoss,
    ClassBalancedLoss,
    CrossEntropyLoss,
    FocalLoss,
)

# The sigmoids are 3/4, 1/2 and 1/5; the softmax is 12/17, 4/17 and 1/17. The target is class 0.
LOGITS = torch.tensor([[log(3), 0, log(1 / 4)]])
TOKEN_COUNTS = torch.tensor([2.0, 1.0, 0.0])
FOCAL_TERMS = (-((1 / 4) ** 2) * log(3 / 4), -((1 / 2) ** 2) * log(1 / 2), -((1 / 5) ** 2) * log(4 / 5))
ANTI_FOCAL_TERMS = [-((1 + p / 17) ** 0.5) * log(p / 17) for p in (12, 4, 1)]


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (CrossEntropyLoss(), -log(12 / 17)),
        (BinaryCrossEntropyLoss(), -log(3 / 4) - log(1 / 2) - log(4 / 5)),
        (FocalLoss(), 0.25 * FOCAL_TERMS[0] + 0.75 * sum(FOCAL_TERMS[1:])),
        (ClassBalancedLoss(), (0.1 / 0.19) / ((0.1 / 0.19 + 1 + 1) / 3) * sum(FOCAL_TERMS)),
        (ClassBalancedLoss(beta=0), sum(FOCAL_TERMS)),
        (AntiFocalLoss(smoothing=0), ANTI_FOCAL_TERMS[0]),
        (AntiFocalLoss(), 0.9 * ANTI_FOCAL_TERMS[0] + 0.1 * sum(ANTI_FOCAL_TERMS) / 3),
    ],
)
def test_loss_matches_its_equation(loss, expected):
    assert loss(LOGITS, torch.tensor([0]), TOKEN_COUNTS).item() == pytest.approx(expected, rel=1e-5)


def test_anti_focal_weight_passes_no_gradient():
    logits = LOGITS.clone().requires_grad_()
    AntiFocalLoss(smoothing=0)(logits, torch.tensor([0]), TOKEN_COUNTS).backward()
    assert logits.grad[0].tolist() == pytest.approx([(29 / 17) ** 0.5 * p / 17 for p in (12 - 17, 4, 1)])


def test_lookahead_interpolates_halfway_every_fifth_step():
    actual, reference = (torch.ones(2, requires_grad=True) for _ in range(2))
    optimisers = LookaheadRAdam([actual], 0.1), torch.optim.RAdam([reference], 0.1)
    for step in range(1, 6):
        for weight, optimiser in zip((actual, reference), optimisers, strict=True):
            weight.grad = torch.tensor([1.0, -2.0])
            optimiser.step()
        assert actual.tolist() == pytest.approx((reference if step < 5 else (reference + 1) / 2).tolist())


def test_muon_matches_pytorch_muon():
    torch.manual_seed(0)
    actual, reference = (torch.zeros(40, 24, requires_grad=True) for _ in range(2))
    optimisers = (
        Muon([actual], 0.1, 0.1),
        torch.optim.Muon([reference], 0.1, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in torch.randn(3, 40, 24):
        for weight, optimiser in zip((actual, reference), optimisers, strict=True):
            weight.grad = gradient.clone()
            optimiser.step()
    assert (actual - reference).norm() < 0.05 * reference.norm()


def test_cosine_schedule_decays_from_peak_to_zero():
    _, get_rate = compute_schedule(
        Config(output="o", schedule="cosine", steps=100, learning_rate=5e-4, warmup_steps=0), []
    )
    assert [get_rate(step) for step in (0, 50, 100)] == pytest.approx([5e-4, 2.5e-4, 0])


@pytest.mark.parametrize(
    ("losses", "expected_size", "expected_rate"),
    [
        ([], 16, 1e-4),
        ([9, 8], 64, 4e-4),
        ([9, 8, 7, 6, 5, 4, 3, 2], 1024, 64e-4),
        # A plateau of three validations freezes the batch size and halves the rate.
        ([9, 8, 8, 8, 8], 256, 8e-4),
        ([9, 8, 8, 8, 8, 7, 7, 7, 7], 256, 4e-4),
    ],
)
def test_growing_batch_schedule_doubles_until_loss_plateaus(losses, expected_size, expected_rate):
    config = Config(output="o", schedule="growing-batch", learning_rate=1e-4, warmup_steps=0)
    batch_size, get_rate = compute_schedule(config, [{"loss": loss} for loss in losses])
    assert (batch_size, get_rate(7)) == (expected_size, pytest.approx(expected_rate))


def test_make_optimisers_gives_classifiers_to_adamw_whatever_their_name():
    model = torch.nn.ModuleDict({"classes": torch.nn.Linear(32, 32), "output": Classifier(32, 32)})
    muon, _ = make_optimisers(model, Config(output="o"))
    assert set(muon.param_groups[0]["params"]) == {model["classes"].weight}
