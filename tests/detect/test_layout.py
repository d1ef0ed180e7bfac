import numpy as np
import pytest
from page_canvas import PageCanvas

from inkmol.detect.pipeline import detect_layout
from inkmol.detect.segmentation import LayoutSegmenter
from inkmol.load import load_pages
from inkmol.models.runtime import RuntimeOptions

SEGMENTER = LayoutSegmenter(RuntimeOptions())
ASPIRIN, CAFFEINE = "CC(=O)Oc1ccccc1C(=O)O", "Cn1c(=O)c2c(ncn2C)n(C)c1=O"


def detect_image_layout(image):
    return detect_layout(next(load_pages(image)), SEGMENTER)


@pytest.fixture(scope="module")
def scheme():
    canvas = PageCanvas(1200, 500)
    canvas.draw_molecule(ASPIRIN, 220, 250)
    canvas.draw_molecule(CAFFEINE, 980, 250)
    canvas.draw_arrow(450, 750, 250)
    canvas.draw_text("HCl", 600, 226)
    return canvas.image


@pytest.mark.parametrize(
    ("degrees", "tail", "head"),
    [(0, 450 + 250j, 756 + 250j), (90, 250 + 750j, 250 + 444j), (180, 750 + 250j, 444 + 250j)],
)
def test_arrow_has_direction(scheme, degrees, tail, head):
    layout = detect_image_layout(scheme.rotate(degrees, expand=True))
    assert len(layout.structure_regions) == 2
    assert [arrow[:2] for arrow in layout.arrows] == [pytest.approx((tail, head), abs=10)]
    assert layout.ruling_lines == ()


def test_reaction_conditions_have_no_owner(scheme):
    owned = [region for region in detect_image_layout(scheme).text_regions if region.is_owned]
    assert not any(region.box.contains_points(np.array(600 + 226j)) for region in owned)


def test_ruled_table_has_ruling_lines():
    canvas, xs, ys = PageCanvas(1300, 900), (100, 300, 900, 1200), (100, 420, 740)
    for top, smiles in zip(ys, (ASPIRIN, CAFFEINE), strict=False):
        canvas.draw_molecule(smiles, 600, top + 160)
    for x in xs:
        canvas.draw.line((x, ys[0], x, ys[-1]), 0, 2)
    for y in ys:
        canvas.draw.line((xs[0], y, xs[-1], y), 0, 2)
    lines = detect_image_layout(canvas.image).ruling_lines
    assert sorted(line.y for line in lines if line.width > line.height) == pytest.approx(ys, abs=4)
    assert sorted(line.x for line in lines if line.width < line.height) == pytest.approx(xs, abs=4)


def test_layout_arrays_are_read_only(scheme):
    with pytest.raises(ValueError, match="read-only"):
        detect_image_layout(scheme).owner_ids[0, 0] = 1
