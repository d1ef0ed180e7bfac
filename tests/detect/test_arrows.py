import cv2
import numpy as np
import pytest

from inkmol.core.geometry import AffineTransform
from inkmol.detect.arrows import detect_arrows
from inkmol.detect.segmentation import SegmentationMap
from inkmol.imaging.pyramid import ScaledImage
from inkmol.models.layout_spec import STRIDE, Element
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Label, Sprite
from inkmol.render.pages.symbols import ArrowStyle, render_arrow

STYLE = ArrowStyle(line_width=0.05, head_length=0.5, head_width=0.3, notch=0)
SIDE_PX = 320


def detect_paths(paths, style=STYLE, is_reversible=False, probability=1):
    """Render `paths`, and return the points of the arrows, in bond lengths, given an exact segmentation."""
    sprite = Sprite.from_size(SIDE_PX, SIDE_PX)
    sprite.paste_sprite(render_arrow(paths, style, is_reversible=is_reversible), 0, 0)
    labels, size = sprite.ground_truth, (SIDE_PX // STRIDE,) * 2
    elements = np.zeros((len(Element), *size), np.float32)
    for element, mask in (
        (Element.ARROW, labels > 0),
        (Element.ARROW_TAIL, labels == Label.ARROW_TAIL),
        (Element.ARROW_HEAD, labels == Label.ARROW_HEAD),
    ):
        elements[element] = cv2.resize(mask * np.float32(probability), size, interpolation=cv2.INTER_AREA)
    image = ScaledImage(sprite.ink, 0, AffineTransform())
    segmentation = SegmentationMap(image, np.zeros((3, *size)), np.ones(size), elements)
    arrows, _ = detect_arrows(image, segmentation, BOND_LENGTH_PX)
    assert all(arrow.is_reversible == is_reversible for arrow in arrows)
    points = [[z / BOND_LENGTH_PX - (0.3 + 0.3j) for z in (a.tail, *a.bends, a.head)] for a in arrows]
    return sorted(points, key=lambda path: path[0].imag + path[-1].imag)


@pytest.mark.parametrize(
    "paths",
    [
        pytest.param([[0, 1.2]], id="short"),
        pytest.param([[5j, 0]], id="upward"),
        pytest.param([[4, 3j]], id="slanted"),
        pytest.param([[0, 4j, 6 + 4j]], id="bent"),
        pytest.param([[2j, 3 + 2j, 3, 7], [2j, 3 + 2j, 3 + 4j, 7 + 4j]], id="branching"),
        pytest.param([[0, 3, 3 + 2j, 7 + 2j], [4j, 3 + 4j, 3 + 2j, 7 + 2j]], id="merging"),
    ],
)
def test_arrow_runs_from_each_tail_to_each_head(paths):
    assert detect_paths(paths) == [pytest.approx(path, abs=0.4) for path in paths]


def test_dashes_form_one_arrow():
    assert detect_paths([[0, 5]], STYLE._replace(is_dashed=True)) == [pytest.approx([0, 5], abs=0.4)]


def test_equilibrium_is_one_arrow_to_the_right():
    assert detect_paths([[4, 0]], is_reversible=True) == [pytest.approx([0, 4], abs=0.4)]


def test_shape_that_network_does_not_propose_is_no_arrow():
    assert detect_paths([[0, 5]], probability=0) == []
