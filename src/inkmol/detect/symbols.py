"""Decodes the plus signs and ruling lines of a page."""

from collections.abc import Iterator

import cv2
import numpy as np

from inkmol.core.geometry import Box
from inkmol.detect.lines import find_long_lines
from inkmol.detect.segmentation import SegmentationMap
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.components import select_long_runs
from inkmol.imaging.filters import find_runs
from inkmol.imaging.pyramid import ScaledImage
from inkmol.models.layout_spec import STRUCTURE, Element

MIN_LINE_CELL_COUNT = 3  # a line in the other direction is at most two cells thick


def detect_plus_signs(segmentation: SegmentationMap) -> Iterator[complex]:
    """Yield the centre of each plus sign between compounds in `segmentation`, in page pixels."""
    is_peak = segmentation.elements[Element.PLUS_SIGN] > THRESHOLDS.min_peak_plus_probability
    if not is_peak.any():
        return
    _, labels, _, centroids = cv2.connectedComponentsWithStats(
        segmentation.get_mask(Element.PLUS_SIGN).view(np.uint8)
    )
    for x, y in centroids[np.unique(labels[is_peak])].tolist():
        yield complex(*segmentation.to_page(x + 0.5, y + 0.5))


def find_ruling_cells(segmentation: SegmentationMap) -> np.ndarray:
    """Return the cells of `segmentation` on ruling lines: predicted, or far longer than any bond.

    The network can miss a line that touches structures. A chain of triple bonds is mostly structure.
    """
    predicted = segmentation.get_mask(Element.RULING_LINE) & (
        segmentation.probabilities[STRUCTURE] < THRESHOLDS.structure_probability
    )
    if not segmentation.bond_range_px:
        return predicted
    min_length_px = THRESHOLDS.min_ruling_bonds * segmentation.bond_range_px[1]
    lines = find_long_lines(segmentation.image.ink, min_length_px, tolerance_px=2)
    cells = cv2.resize(lines, predicted.shape[::-1], interpolation=cv2.INTER_AREA) > 0
    count, labels = cv2.connectedComponents(cells.view(np.uint8))
    structure_areas = np.bincount(labels[cells], segmentation.probabilities[STRUCTURE][cells], count)
    max_areas = THRESHOLDS.max_ruling_in_structure_fraction * np.bincount(labels[cells], minlength=count)
    return predicted | (cells & (structure_areas < max_areas)[labels])


def detect_ruling_lines(
    image: ScaledImage, segmentation: SegmentationMap, cells: np.ndarray, bond_length: float
) -> Iterator[Box]:
    """Yield the horizontal and vertical lines in `image` that lie on the ruling `cells` of `segmentation`.

    Cells are too coarse to locate a line between rows of text. `bond_length` is in pixels of `image`.
    """
    if not cells.any():
        return
    to_cells = segmentation.to_page.inverse
    length = round(THRESHOLDS.min_table_line_bonds * bond_length) | 1
    for across in (0, 1):
        for contour in _find_straight_contours(image, segmentation, cells, length, across):
            box = image.to_source.transform_box(Box(*cv2.boundingRect(contour)))
            window = cells[to_cells.transform_box(box).expand_by(0.6).to_slices()]
            is_thin = cv2.contourArea(
                contour
            ) < THRESHOLDS.max_ruling_width_bonds * bond_length * image.scale * max(box[2:])
            if is_thin and window.any(across).mean() > THRESHOLDS.min_ruling_cell_fraction:
                yield box


def _find_straight_contours(
    image: ScaledImage, segmentation: SegmentationMap, cells: np.ndarray, length_px: int, across: int
) -> Iterator[np.ndarray]:
    """Yield the strokes of `image` that are at least `length_px` long, and lie across the axis `across`.

    Only the strips of `image` in which some of `cells` adjoin in that direction are searched.
    """
    run = np.ones((MIN_LINE_CELL_COUNT, 1) if across else (1, MIN_LINE_CELL_COUNT), np.uint8)
    has_line = cv2.erode(cells.view(np.uint8), run, borderValue=0).any(1 - across)
    is_searched = (np.convolve(has_line, np.ones(3), "same") > 0)[
        segmentation.compute_cell_indices(image)[across]
    ]
    for start, stop in find_runs(is_searched):
        strip = image.ink[:, start:stop] if across else image.ink[start:stop]
        lines = select_long_runs(
            cv2.inRange(strip, THRESHOLDS.line_level, 255), length_px, is_vertical=bool(across)
        )
        offset = (start, 0) if across else (0, start)
        yield from cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=offset)[0]
