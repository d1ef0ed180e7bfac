"""Compares a drawing with the ink, to find the structure's bounds and the ink that is not explained."""

from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import KEYPOINT_TYPES, BondKind, Drawing, KeypointType
from inkmol.core.geometry import Box, normalise_vector
from inkmol.imaging.circles import Circles
from inkmol.imaging.drawing_mask import MaskStyle, rasterise_drawing
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.recognise.graph.decode import BRACKET_TIPS
from inkmol.recognise.graph.thresholds import THRESHOLDS

CENTRE_WINDOW_PX = np.arange(-2, 3)  # the offsets around the middle of a bond at which its level is sampled
RADII_BONDS = {KeypointType.CIRCLE: 0.9, KeypointType.ATTACHMENT: 0.7, "-": 0.2}
# The mask of a single bond is narrow enough to exclude a second line that was missed.
MASK_STYLE = MaskStyle(0.3, 0.62, 0.4, {**dict.fromkeys(KEYPOINT_TYPES, 0), **RADII_BONDS})


class Coverage(NamedTuple):
    """`box` bounds the structure's ink. The residual is the largest relevant unexplained component."""

    box: Box
    residual_length_bonds: float
    residual_position: complex


def compute_mask_scale(drawing: Drawing) -> float:
    """Return the bond length, in pixels, that scales a mask of `drawing` at the network's resolution."""
    return max(drawing.compute_bond_length() or 0, BOND_LENGTH_PX * 0.8)


def measure_coverage(ink: Ink, circular_holes: Circles, drawing: Drawing, indices: set[int]) -> Coverage:
    """Compare `ink` and its `circular_holes` with the structure that consists of the points `indices`.

    The other points of `drawing` are captions, which also explain ink. A hole inside a ring is a residual:
    an aromatic circle that was missed can be too pale, or too close to its ring, to remain after masking.
    """
    bond_length, pixels = compute_mask_scale(drawing), [(int(p.x), int(p.y)) for p in drawing.points]
    ends = [pixels[start] + pixels[end] for start, end, *_ in drawing.bonds if {start, end} <= indices]
    centres = np.array([(y + y2) // 2 * ink.shape[1] + (x + x2) // 2 for x, y, x2, y2 in ends], np.intp)
    window = (CENTRE_WINDOW_PX[:, None] * ink.shape[1] + CENTRE_WINDOW_PX).reshape(-1, 1)
    bond_levels = ink.take(window + centres, mode="clip").max(0).tolist()
    min_level = THRESHOLDS.residual_level_fraction * max(median(bond_levels or [255]), 20)
    foreground = cv2.threshold(ink, min_level, 255, cv2.THRESH_BINARY)[1]
    explained = _rasterise_structure(np.zeros_like(ink), drawing, bond_length, indices)
    box = Box(*cv2.boundingRect(cv2.bitwise_and(foreground, explained)))
    caption_points = tuple(point for index, point in enumerate(drawing.points) if index not in indices)
    rasterise_drawing(explained, Drawing(caption_points), bond_length, MASK_STYLE)
    half_width = round(bond_length * THRESHOLDS.bracket_half_width_bonds)
    for x in (pixels[index][0] for index in indices if drawing.points[index].symbol in BRACKET_TIPS):
        explained[:, max(0, x - half_width) : x + half_width] = 255
    atoms = np.array([complex(*pixels[index]) for index in indices])
    min_radius, max_radius = THRESHOLDS.aromatic_radius_range_bonds
    for centre, radius in circular_holes:
        distances = abs(atoms - centre)
        is_in_ring = (distances < radius + 0.7 * bond_length).sum() >= 4 and distances.min() > radius / 2
        if is_in_ring and min_radius < radius / bond_length < max_radius:
            return Coverage(box, 2 * radius / bond_length, centre)
    for centre in (point.position for point in drawing.points if point.symbol == KeypointType.CIRCLE):
        interior = Box(centre.real, centre.imag, 0, 0).expand_by(min_radius * bond_length).to_slices()
        if foreground[interior].mean() > 255 * THRESHOLDS.filled_circle_fraction:  # a disc, not a circle
            return Coverage(box, 2 * min_radius, centre)
    return _find_largest_residual(cv2.subtract(foreground, explained), atoms, box, bond_length)


def _rasterise_structure(mask: Ink, drawing: Drawing, bond_length: float, indices: set[int]) -> Ink:
    """Return `mask` with the points `indices` of `drawing`. At a vertex, every bond's mask is narrow."""
    narrow_style = MASK_STYLE._replace(other_bond_width=MASK_STYLE.single_bond_width)
    width, points = round(MASK_STYLE.other_bond_width * bond_length), drawing.points
    for start, end, kind, _ in drawing.bonds:
        if kind is not BondKind.SINGLE and start in indices and end in indices:
            first, second = points[start].position, points[end].position
            trim = normalise_vector(second - first) * THRESHOLDS.wide_mask_trim_bonds * bond_length
            cv2.line(mask, *((int(z.real), int(z.imag)) for z in (first + trim, second - trim)), 255, width)
    return rasterise_drawing(mask, drawing, bond_length, narrow_style, indices)


def _find_largest_residual(residual: Ink, atoms: np.ndarray, box: Box, bond_length: float) -> Coverage:
    """A component is relevant if it is near `atoms`, or is large and either inside `box` or not a line."""
    largest = Coverage(box, 0.0, 0)
    for contour in cv2.findContours(residual, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, _ = cv2.minAreaRect(contour)
        thickness, length = sorted(side / bond_length for side in sides)
        distances = abs((contour[:, 0] @ (1, 1j))[:, None] - atoms) / bond_length
        distances = distances[:, distances.min(0).argmin()]  # from the nearest atom
        if distances.min() < THRESHOLDS.stub_radius_bonds:
            length = max(length, distances.max())
        if length <= largest.residual_length_bonds:
            continue
        is_inside = box.x < x < box.right and box.y < y < box.bottom
        is_ruling_line = not is_inside and thickness <= THRESHOLDS.max_ruling_line_thickness_bonds
        is_figure = length > THRESHOLDS.min_figure_length_bonds and not is_ruling_line
        if is_figure or distances.min() < THRESHOLDS.max_residual_distance_bonds:
            largest = Coverage(box, length, complex(x, y))
    return largest
