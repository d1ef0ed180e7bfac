"""Samples the ink between pairs of points, where the network alone would miss a bond or add a false one."""

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Indices, Ink
from inkmol.core.drawing import BondKind
from inkmol.imaging.filters import make_square_kernel, threshold_above
from inkmol.models.graph_spec import LINKS, MAX_PAIR_DISTANCE_PX, find_nearby_pairs
from inkmol.recognise.graph.thresholds import THRESHOLDS

MAX_LONG_STROKE_POINTS = 500  # the search for long strokes is quadratic, and a page of text has none
# Sample positions, as fractions of the distance from the first point of a pair to the second:
PAIR_SAMPLES = np.linspace(0.25, 0.75, 6)
LONG_STROKE_SAMPLE_STAGES = (np.array([0.5]), np.array([0.3, 0.4, 0.6, 0.7]), np.linspace(0.14, 0.86, 24))
BOND_SAMPLES = np.linspace(0.3, 0.7, 13)
NORMAL_OFFSETS_PX = np.arange(-5, 6)
SINGLE_BOND_CLASS = LINKS.index((BondKind.SINGLE, False))


def find_candidate_pairs(ink: Ink, xy: Floats) -> Indices:
    """Return the pairs of the points `xy` (n × 2) to classify, as m × 2 with the lower index first.

    Points that are not close are paired only if `ink` joins them, with at most a small gap.
    """
    positions, pairs = xy @ np.array((1, 1j), np.complex64), find_nearby_pairs(xy)
    start, end = positions[pairs.T, None]
    dilated = cv2.dilate(ink, None)
    levels = _sample_ink(cv2.dilate(dilated, None, iterations=2), start + (end - start) * PAIR_SAMPLES)
    has_stroke = (levels > THRESHOLDS.blank_level).sum(1) >= len(PAIR_SAMPLES) - 1
    pairs = pairs[(np.abs(end - start)[:, 0] < THRESHOLDS.close_pair_distance_px) | has_stroke]
    if len(xy) > MAX_LONG_STROKE_POINTS:
        return pairs
    return np.vstack((pairs, _find_long_strokes(dilated, positions)))


def _find_long_strokes(ink: Ink, positions: np.ndarray) -> Indices:
    """Return the pairs beyond MAX_PAIR_DISTANCE_PX that a straight stroke joins, with no point between."""
    pairs = np.argwhere(np.triu(np.abs(positions[:, None] - positions) >= MAX_PAIR_DISTANCE_PX, 1))
    for fractions in LONG_STROKE_SAMPLE_STAGES:  # few samples at first, since nearly every pair fails
        start, end = positions[pairs.T, None]
        pairs = pairs[(_sample_ink(ink, start + (end - start) * fractions) > THRESHOLDS.stroke_level).all(1)]
    start, end = positions[pairs.T, None]
    lengths, clearance = np.abs(end - start), THRESHOLDS.long_stroke_clearance_px
    offsets = (positions - start) / (end - start) * lengths  # real: along the stroke; imaginary: across it
    is_between = np.abs(offsets.real - lengths / 2) < lengths / 2 - 4 * clearance
    return pairs[~(is_between & (np.abs(offsets.imag) < clearance)).any(1)]


def has_aliased_hairlines(ink: Ink) -> bool:
    """Return whether `ink` is bilevel with lines of one pixel, which downsampling can have removed whole."""
    area, interior_area = (cv2.countNonZero(image) for image in (ink, cv2.erode(ink, make_square_kernel(2))))
    is_thin = interior_area < THRESHOLDS.hairline_interior_fraction * area
    return is_thin and cv2.countNonZero(threshold_above(ink, 254)) == area


def suppress_blank_bonds(ink: Ink, endpoints: Floats, links: Floats) -> tuple[Floats, bool]:
    """Return `links` with bonds across blank background suppressed, and whether `ink` is degraded.

    The network is trained to restore missing strokes, which is correct only if many strokes have gaps;
    `links` is then returned unchanged. `endpoints` (m × 2 × 2) are the positions of m pairs of vertices,
    in pixels, and `links` their class probabilities.
    """
    rows = np.flatnonzero(links[:, 0] < 0.999)
    start, end = (endpoints[rows] @ np.array((1, 1j))).T[..., None, None]
    normal_offsets = 1j * (end - start) / (np.abs(end - start) + 1e-6) * NORMAL_OFFSETS_PX
    band_levels = _sample_ink(ink, start + (end - start) * BOND_SAMPLES[:, None] + normal_offsets)
    axis_levels = band_levels[..., np.abs(NORMAL_OFFSETS_PX) <= 2].max(2)
    is_axis_blank = axis_levels.max(1) < THRESHOLDS.blank_level
    strokes = axis_levels[~is_axis_blank & (links[rows, SINGLE_BOND_CLASS] > 0.5)]
    gap_count = (strokes.min(1) < THRESHOLDS.gap_level_fraction * strokes.max(1)).sum()
    if gap_count > THRESHOLDS.degraded_stroke_fraction * len(strokes):
        return links, len(strokes) >= THRESHOLDS.min_degraded_stroke_count
    links = links.copy()
    links[rows[is_axis_blank], SINGLE_BOND_CLASS] *= THRESHOLDS.blank_bond_odds
    # The two lines of a double bond can lie on either side of the axis, so other classes need a blank band.
    links[rows[band_levels.max((1, 2)) < THRESHOLDS.blank_level], 1:] *= THRESHOLDS.blank_bond_odds
    return links / links.sum(1, keepdims=True), False


def _sample_ink(ink: Ink, positions: np.ndarray) -> Ink:
    return ink[positions.imag.astype(int), positions.real.astype(int)]
