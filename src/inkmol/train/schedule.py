"""The schedules of batch size and learning rate."""

import math
from collections.abc import Callable, Sequence

from inkmol.train.config import Config, GrowingBatchConfig


def compute_schedule(config: Config, history: list[dict[str, float]]) -> tuple[int, Callable[..., float]]:
    """Return the batch size per process, and a function from step and elapsed seconds to learning rate.

    Both hold until the validation that follows those in `history`. The "ramp" schedule is constant until its
    final decay, so that `config.steps` or `config.time_limit` can be raised during a run.
    """
    growth, plateau_factor = 1, 1.0
    if config.schedule == "growing-batch":
        growth, plateau_factor = _compute_growth(config.growing_batch, [row["loss"] for row in history])

    def get_learning_rate(step: int, seconds: float = 0.0) -> float:
        progress = config.compute_progress(step, seconds)
        warmup_factor = (step + 1) / (config.warmup_steps + 1)
        decay_factor = {
            "ramp": (1 - progress) / config.decay_share,
            "cosine": (1 + math.cos(math.pi * progress)) / 2,
            "growing-batch": plateau_factor,
        }[config.schedule]
        return config.learning_rate * growth * min(warmup_factor, 1.0, decay_factor)

    return config.batch_size * growth, get_learning_rate


def _compute_growth(config: GrowingBatchConfig, losses: Sequence[float]) -> tuple[int, float]:
    """Return the factor on batch size and rate, and the rate's decay factor, after validation `losses`."""
    doubling_count, decay_count, best_loss, stale_count = 0, 0, math.inf, 0
    for validation_count, loss in enumerate(losses, 1):
        is_improved = loss < best_loss * (1 - config.least_gain)
        best_loss, stale_count = (loss, 0) if is_improved else (best_loss, stale_count + 1)
        if stale_count == config.patience:
            decay_count, stale_count = decay_count + 1, 0
        if not decay_count:
            doubling_count = min(validation_count // config.double_every, config.doublings)
    return 2**doubling_count, config.decay**decay_count
