import math
from array import array

import pytest

from inkmol.evaluate.statistics import compute_wilson_interval, friedman


def test_wilson_interval_matches_reference_values():
    assert compute_wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert compute_wilson_interval(10, 10) == pytest.approx((10 / (10 + 1.96**2), 1), abs=1e-4)
    assert compute_wilson_interval(0, 10)[0] == pytest.approx(0)


def test_friedman_matches_reference_without_ties():
    # Rank sums 4, 8 and 12: 12 / (4·3·4) · (16 + 64 + 144) - 3·4·4 = 8.
    statistic, p_value, ranks = friedman([[0, 1, 2, 3], [4, 5, 6, 7], [9, 9, 9, 9]])
    assert (statistic, p_value, ranks) == (8, pytest.approx(math.exp(-4)), (1, 2, 3))


def test_friedman_corrects_for_ties():
    # Rank sums 5.5, 8 and 10.5 give 3.125. The ties, 24 + 6 + 6, divide that by 1 - 36 / 96.
    result = friedman([[0, 0, 0, 1], [0, 0, 2, 2], [0, 5, 2, 3]])
    assert (result.statistic, result.mean_ranks) == (pytest.approx(5), (1.375, 2, 2.625))


def test_friedman_ignores_fully_tied_images():
    distances = [[0, 3, 1], [2, 4, 1], [5, 5, 0], [7, 1, 9]]
    padded = [array("I", [0] * 9_999 + row) for row in distances]
    assert friedman(padded)[:2] == pytest.approx(friedman(distances)[:2])
    assert friedman([[1, 2], [1, 2]]) == (0, 1, (1.5, 1.5))


def test_friedman_of_two_models_equals_sign_test():
    assert friedman([[0] * 4, [1] * 4])[:2] == pytest.approx((4, 0.0455), abs=1e-4)


@pytest.mark.parametrize("distances", [[[1, 2]], [[1, 2], [1]], [[], []]])
def test_friedman_rejects_unpaired_distances(distances):
    with pytest.raises(ValueError, match="Friedman"):
        friedman(distances)
