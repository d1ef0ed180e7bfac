"""Small ink at an atom that a drawing does not account for."""

import cv2
import numpy as np
import pytest

from inkmol.core.drawing import Bond, BondKind, Drawing, KeypointType, Point
from inkmol.recognise.graph.confidence.coverage import measure_coverage
from inkmol.recognise.graph.confidence.specks import find_unread_speck
from inkmol.recognise.graph.thresholds import THRESHOLDS

VERTICES = ((40, 70), (66, 55), (92, 70), (118, 55))
INDICES = set(range(len(VERTICES)))


def draw_chain(*dots, kind=BondKind.SINGLE):
    """Return the ink of a chain with `dots`, and the drawing of the chain alone."""
    ink = cv2.polylines(np.zeros((160, 200), np.uint8), [np.array(VERTICES)], False, 255, 1, cv2.LINE_AA)
    for x, y in dots:
        ink[y : y + 2, x : x + 2] = 255
    bonds = Bond(0, 1), Bond(1, 2, kind), Bond(2, 3)
    return ink, Drawing(tuple(Point(*vertex) for vertex in VERTICES), bonds)


@pytest.mark.parametrize("dot", [(65, 46), (124, 51), (81, 58)], ids=["vertex", "free end", "second line"])
def test_speck_at_atom_is_found(dot):
    assert find_unread_speck(*draw_chain(dot), INDICES) == pytest.approx(complex(*dot), abs=2)


@pytest.mark.parametrize("dots", [[], [(20, 140)], [(65, 46), (20, 140), (180, 20)]])
def test_distant_specks_and_noise_are_ignored(dots):
    assert find_unread_speck(*draw_chain(*dots), INDICES) is None


@pytest.mark.parametrize("kind", [BondKind.SINGLE, BondKind.DOUBLE])
def test_short_stroke_from_vertex_is_unexplained(kind):
    ink, drawing = draw_chain(kind=kind)
    assert measure_coverage(ink, (), drawing, INDICES).residual_length_bonds == 0
    cv2.line(ink, VERTICES[1], (66, 43), 255, 1)
    length = measure_coverage(ink, (), drawing, INDICES).residual_length_bonds
    assert length > THRESHOLDS.min_reported_residual_bonds


@pytest.mark.parametrize("is_filled", [False, True])
def test_disc_is_not_explained_by_aromatic_circle(is_filled):
    ink, drawing = draw_chain()
    cv2.circle(ink, (66, 90), 18, 255, cv2.FILLED if is_filled else 1)
    drawing = Drawing((*drawing.points, Point(66, 90, KeypointType.CIRCLE)), drawing.bonds)
    length = measure_coverage(ink, (), drawing, {*INDICES, len(VERTICES)}).residual_length_bonds
    assert (length > THRESHOLDS.min_reported_residual_bonds) == is_filled
