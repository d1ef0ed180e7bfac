from random import Random

import pytest

from inkmol.core.geometry import AffineTransform, Box


@pytest.mark.parametrize("seed", range(20))
def test_inverse_transform_restores_box(seed):
    rng = Random(seed)
    rotation, origin = 1j ** rng.randrange(4), complex(rng.uniform(-99, 99), rng.uniform(-99, 99))
    transform = AffineTransform(origin, rotation * rng.uniform(0.1, 9), rotation * rng.uniform(0.1, 9) * 1j)
    box = Box(*(rng.uniform(1, 500) for _ in range(4)))
    assert transform.inverse.transform_box(transform.transform_box(box)) == pytest.approx(box)


def test_box_gaps_distance_and_union():
    first, second = Box(0, 0, 10, 10), Box(13, 14, 5, 5)
    assert (first.compute_gaps(second), first.compute_distance(second)) == ((3, 4), 5)
    assert first.compute_gap_box(second) == Box(10, 10, 3, 4)
    assert Box.from_union((first, second)) == Box(0, 0, 18, 19)
    assert first.compute_distance(first.expand_by(2)) == 0
