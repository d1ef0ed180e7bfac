"""Confidence intervals and the Friedman test."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

TAIL_PROBABILITY = 0.025  # on each side of a 95% interval
RANKING_BLOCK_SIZE = 10_000  # images; bounds the memory used for ranking


class FriedmanResult(NamedTuple):
    """`mean_ranks` is in the order of the models, and 1 is the best rank."""

    statistic: float
    p_value: float
    mean_ranks: tuple[float, ...]


def compute_wilson_interval(successes: int, total: int) -> tuple[float, float]:
    """Return the 95% interval of `successes` / `total`. Unlike a bootstrap's, it has a width at 0 and 1."""
    z = NormalDist().inv_cdf(1 - TAIL_PROBABILITY)
    centre, margin = successes + z**2 / 2, z * math.sqrt(successes * (total - successes) / total + z**2 / 4)
    return max(0.0, (centre - margin) / (total + z**2)), min(1.0, (centre + margin) / (total + z**2))


def friedman(distances: Sequence[Sequence[float]]) -> FriedmanResult:
    """Test whether models differ, with tie correction, from each one's `distances` on the same images.

    Raises ValueError for fewer than two models, or for rows that are empty or differ in length.
    """
    if (model_count := len(distances)) < 2:
        raise ValueError(f"the Friedman test needs distances of at least 2 models, not {model_count}")
    lengths = [len(row) for row in distances]
    if not (image_count := lengths[0]) or len(set(lengths)) > 1:
        raise ValueError(f"the Friedman test needs distances of equal, non-zero lengths, not {lengths}")
    rank_sums, sum_of_squares = np.zeros(model_count), 0.0
    for start in range(0, image_count, RANKING_BLOCK_SIZE):
        block = np.array([row[start : start + RANKING_BLOCK_SIZE] for row in distances], float)
        centred_ranks = np.sign(block[:, None] - block[None]).sum(axis=1) / 2  # ties get their mean rank
        rank_sums += centred_ranks.sum(axis=1)
        sum_of_squares += float((centred_ranks**2).sum())
    statistic = (model_count - 1) * float(rank_sums @ rank_sums) / sum_of_squares if sum_of_squares else 0.0
    mean_ranks = tuple(((model_count + 1) / 2 + rank_sums / image_count).tolist())
    return FriedmanResult(statistic, _compute_chi_square_tail(statistic, model_count - 1), mean_ranks)


def _compute_chi_square_tail(statistic: float, degrees_of_freedom: int) -> float:
    """Sum the upper incomplete gamma function's series, which is finite for integer `degrees_of_freedom`."""
    if not statistic:
        return 1.0
    half, parity = statistic / 2, degrees_of_freedom % 2
    powers = (index / 2 for index in range(parity, degrees_of_freedom, 2))
    series = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, series + (math.erfc(math.sqrt(half)) if parity else 0.0))
