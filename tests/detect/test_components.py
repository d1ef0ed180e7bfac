import cv2
import numpy as np
import pytest

from inkmol.imaging.components import label_components, select_long_runs


def make_mask(side):
    return (np.random.default_rng(side).random((side, side + 7)) < 0.4).view(np.uint8)


@pytest.mark.parametrize("side", [20, 200])
def test_components_have_statistics_of_opencv(side):
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask := make_mask(side))
    components = label_components(mask)
    assert np.array_equal(components.labels, labels)
    assert np.array_equal(np.column_stack((components.boxes, components.areas))[1:], stats[1:])


@pytest.mark.parametrize("shape", [(1, 5), (5, 1)])
def test_long_runs_equal_opening_with_line(shape):
    mask = 255 * make_mask(50)
    expected = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=0)
    assert np.array_equal(select_long_runs(mask, 5, is_vertical=shape[0] > 1), expected)
