"""Finds a speck at an atom that the network did not read: a radical's dot, a small sign or a short line.

The coverage mask hides such a speck, so it is found as a connected component that nothing accounts for.
"""

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.geometry import Box, normalise_vector
from inkmol.imaging.filters import estimate_stroke_width, threshold_above
from inkmol.recognise.graph.confidence.coverage import MASK_STYLE, compute_mask_scale
from inkmol.recognise.graph.thresholds import THRESHOLDS

# Some characters have several components, and a bracket's tip can be detached.
MULTIPART_SYMBOLS = (*'ij:;%="½±?⊕⊖', KeypointType.OPEN, KeypointType.CLOSE)
RADII_BONDS = {**MASK_STYLE.radii, **dict.fromkeys(MULTIPART_SYMBOLS, MASK_STYLE.default_radius)}
SIDE_SAMPLES = np.array(
    [-1, -0.8, -0.6, 0.6, 0.8, 1]
)  # across a bond, in half widths of a double bond's mask


def find_unread_speck(ink: Ink, drawing: Drawing, indices: set[int]) -> complex | None:
    """Return the position of an unread speck in `ink` near the points `indices` of `drawing`, or None.

    Specks are noise if there are also several far from those points.
    """
    bond_length = compute_mask_scale(drawing)
    mask = threshold_above(ink, THRESHOLDS.speck_edge_level)
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = (Box(*cv2.boundingRect(c)) for c in contours if cv2.contourArea(c, oriented=True) <= 0)  # no hole
    specks = [
        box
        for box in boxes
        if max(box[2:]) < THRESHOLDS.max_speck_bonds * bond_length
        and ink[box.to_slices()].max() > THRESHOLDS.speck_core_level
        and not _is_point(box, drawing, bond_length)
        and not _is_on_bond(box.centre, mask, drawing, bond_length)
    ]
    radius = THRESHOLDS.speck_radius_bonds * bond_length
    near = [
        box for box in specks if any(abs(drawing.points[i].position - box.centre) < radius for i in indices)
    ]
    if not near or len(specks) - len(near) >= THRESHOLDS.min_noise_speck_count:
        return None
    min_size = THRESHOLDS.min_speck_strokes * estimate_stroke_width(mask)
    return next((box.centre for box in near if max(box[2:]) >= min_size), None)


def _is_point(box: Box, drawing: Drawing, bond_length: float) -> bool:
    """Return whether the component in `box` is a character or a keypoint of `drawing`, or its part.

    A round dot is not a minus sign.
    """
    return any(
        abs(position - box.centre) < RADII_BONDS.get(symbol, THRESHOLDS.character_core_bonds) * bond_length
        for position, symbol in ((point.position, point.symbol) for point in drawing.points)
        if symbol != "-" or box.width > box.height
    )


def _is_on_bond(position: complex, mask: Ink, drawing: Drawing, bond_length: float) -> bool:
    """Return whether the component of `mask` at `position` is a line or a dash of a bond of `drawing`."""
    half_width = MASK_STYLE.other_bond_width / 2 * bond_length
    for start, end, kind, _ in drawing.bonds:
        vector = drawing.points[end].position - drawing.points[start].position
        offset = (position - drawing.points[start].position) / (vector or 1)  # real: along; imaginary: across
        overhang, distance = abs(offset.real - 0.5) - 0.5, abs(offset.imag * vector)
        if kind is not BondKind.SINGLE:
            if overhang < THRESHOLDS.bond_end_fraction and distance < half_width:
                return True
        elif overhang < -THRESHOLDS.bond_end_fraction and distance < half_width / 2:
            samples = position + 1j * normalise_vector(vector) * half_width * SIDE_SAMPLES
            rows, columns = np.clip((samples.imag, samples.real), 0, np.c_[[*mask.shape]] - 1).astype(int)
            return not mask[rows, columns].any()  # a single bond has no second line beside it
    return False
