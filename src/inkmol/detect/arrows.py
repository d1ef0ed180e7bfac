"""Detects reaction arrows: the network proposes them, and their pixels give their ends and direction."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box, normalise_vector
from inkmol.detect.arrow_shapes import decode_paths
from inkmol.detect.layout import Arrow
from inkmol.detect.segmentation import SegmentationMap
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.components import label_components
from inkmol.imaging.filters import make_square_kernel
from inkmol.imaging.pyramid import ScaledImage
from inkmol.models.layout_spec import STRUCTURE, Element


def detect_arrows(
    image: ScaledImage, segmentation: SegmentationMap, bond_length: float
) -> tuple[tuple[Arrow, ...], np.ndarray]:
    """Return the arrows in `image` that `segmentation` proposes, in page pixels, and their cells.

    `bond_length` is in pixels of `image`.
    """
    cells, arrows = np.zeros(segmentation.cell_ink.shape, bool), list[Arrow]()
    is_outside = segmentation.probabilities[STRUCTURE] < THRESHOLDS.structure_probability
    probabilities = segmentation.elements[Element.ARROW] * is_outside
    if probabilities.max() < THRESHOLDS.min_proposed_probability:
        return (), cells
    rows, columns = segmentation.compute_cell_indices(image)
    kernel = make_square_kernel(round(THRESHOLDS.max_dash_gap_bonds * bond_length) | 1)
    for cell_box, cluster in _find_cell_clusters(segmentation, probabilities):
        cell_rows, cell_columns = cell_window = cell_box.to_slices()
        top, bottom = np.searchsorted(rows, (cell_box.y, cell_box.bottom)).tolist()
        left, right = np.searchsorted(columns, (cell_box.x, cell_box.right)).tolist()
        foreground = cv2.inRange(image.ink[top:bottom, left:right], THRESHOLDS.arrow_level, 255)
        for is_repaired in (False, True):
            threshold = THRESHOLDS.element_probability if is_repaired else THRESHOLDS.min_proposed_probability
            proposed_cells = (cluster > threshold) & ~cells[cell_window]
            if not proposed_cells.any():
                break
            is_proposed = proposed_cells.take(columns[left:right] - cell_columns.start, axis=1)
            is_proposed = is_proposed[rows[top:bottom] - cell_rows.start]
            if is_repaired:  # joins dashes, and separates an arrow from the text or frame that it touches
                area = Box(*cv2.boundingRect(is_proposed.view(np.uint8))).expand_by(len(kernel)).to_slices()
                is_proposed, left, top = is_proposed[area], left + area[1].start, top + area[0].start
                foreground = cv2.morphologyEx(foreground[area] * is_proposed, cv2.MORPH_CLOSE, kernel)
            for box, mask in _find_proposed_components(foreground, is_proposed):
                x, y = int(box.x) + left, int(box.y) + top
                for path in decode_paths(mask, bond_length):
                    points = (path + complex(x, y)).tolist()
                    tail, *bends, head = (complex(*image.to_source(z.real, z.imag)) for z in points)
                    if not is_repaired or _has_predicted_ends(segmentation, tail, head):
                        arrows.append(Arrow(tail, head, tuple(bends)))
                        ys, xs = np.nonzero(mask)
                        cells[rows[ys + y], columns[xs + x]] = True
    return tuple(_merge_equilibria(arrows, bond_length / image.scale)), cells


def _find_cell_clusters(
    segmentation: SegmentationMap, probabilities: np.ndarray
) -> Iterator[tuple[Box, np.ndarray]]:
    """Yield the box of each cluster of cells with ink that may hold an arrow, and its own `probabilities`."""
    is_proposed = probabilities > THRESHOLDS.min_proposed_probability
    components = label_components((is_proposed | (segmentation.cell_ink > 0)).view(np.uint8))
    for label in np.unique(components.labels[is_proposed]):
        window = (box := components.get_box(label).expand_by(1)).to_slices()
        yield box, probabilities[window] * (components.labels[window] == label)


def _find_proposed_components(foreground: Ink, is_proposed: np.ndarray) -> Iterator[tuple[Box, np.ndarray]]:
    """A part suffices, because the middle of a long shaft is indistinguishable from a ruling line."""
    labels, _, areas = components = label_components(foreground)
    fractions = np.bincount(labels[is_proposed], minlength=len(areas)) / areas.clip(1)
    for label in (np.flatnonzero(fractions[1:] > THRESHOLDS.min_proposed_fraction) + 1).tolist():
        box = components.get_box(label)
        yield box, labels[box.to_slices()] == label


def _has_predicted_ends(segmentation: SegmentationMap, tail: complex, head: complex) -> bool:
    """Return whether the network agrees with `tail` and `head`, which are in page pixels."""
    windows = (
        Box(*segmentation.to_page.inverse(z.real, z.imag), 0, 0).expand_by(2).to_slices()
        for z in (tail, head)
    )
    elements = Element.ARROW_TAIL, Element.ARROW_HEAD
    return all(
        (segmentation.elements[e][window] > THRESHOLDS.element_probability).any()
        for e, window in zip(elements, windows, strict=True)
    )


def _merge_equilibria(arrows: Sequence[Arrow], bond_length: float) -> Iterator[Arrow]:
    """Yield `arrows`, with each adjacent antiparallel pair as one that points right, or else down."""
    remaining = sorted(arrows, key=lambda a: (a.tail - a.head).real + 0.5 * (a.tail - a.head).imag)
    while remaining:
        arrow = remaining.pop(0)
        reverse = next((other for other in remaining if _is_reverse(arrow, other, bond_length)), None)
        if reverse:
            remaining.remove(reverse)
        yield arrow._replace(is_reversible=bool(reverse))


def _is_reverse(arrow: Arrow, other: Arrow, bond_length: float) -> bool:
    cosine = (normalise_vector(arrow.head - arrow.tail) / normalise_vector(other.head - other.tail)).real
    centre_distance = abs(arrow.head + arrow.tail - other.head - other.tail) / 2
    return cosine < -0.95 and centre_distance < THRESHOLDS.max_equilibrium_gap_bonds * bond_length
