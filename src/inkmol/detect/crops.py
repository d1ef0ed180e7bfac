"""Crops the ink of regions from a page, without the ink of their neighbours."""

from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box, intersects_segment
from inkmol.detect.layout import PageLayout, StructureRegion, TextRegion
from inkmol.detect.lines import find_long_lines
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.filters import make_square_kernel


class PixelAssignment(IntEnum):
    """What a pixel belongs to, relative to the regions that are being cropped."""

    NONE = 0
    SURROUNDINGS = 1
    REGION = 2
    NEIGHBOUR = 3
    SYMBOL = 4  # an arrow or a plus sign


class Crop(NamedTuple):
    """`ink` at (`left`, `top`) in page pixels. It `is_isolated` if no omitted ink could be a part of it."""

    ink: Ink
    left: int
    top: int
    is_isolated: bool = True


def crop_structure(layout: PageLayout, regions: Collection[StructureRegion], erased: Sequence[Crop]) -> Crop:
    """Crop `regions` of `layout` and their text, without neighbours, prose, symbols and the `erased` ink."""
    bond_length = max(region.bond_length for region in regions)
    text_boxes = [text.box for text in layout.text_regions if text.is_owned and text.nearest in regions]
    box = Box.from_union([*(region.box for region in regions), *text_boxes])
    window_box = box.expand_by(THRESHOLDS.crop_margin_bonds * bond_length)
    cells = _assign_cells(layout, [region.region_id for region in regions], window_box, bond_length)
    window, assignments = _crop_window(layout, window_box, cells)
    core = Box.from_union(region.box for region in regions)
    core = core._replace(x=core.x - window.left, y=core.y - window.top)
    signs = np.array(layout.plus_signs, complex)
    for sign in signs[window_box.contains_points(signs)].tolist():
        _exclude_plus_sign(assignments, sign - complex(window.left, window.top), core, bond_length)
    ink, is_isolated = _select_structure_ink(_erase_crops(window, erased), assignments, bond_length)
    return window._replace(ink=ink, is_isolated=is_isolated)


def crop_text(layout: PageLayout, region: TextRegion) -> Crop:
    """Crop the connected components that make up the text `region` of `layout`."""
    window, is_text = _crop_window(layout, expand_text_box(layout, region), layout.text_mask)
    return window._replace(ink=_select_components(window.ink, is_text)[0]) if window.ink.size else window


def expand_text_box(layout: PageLayout, region: TextRegion) -> Box:
    """Return the box of `region` with room for a thin first or last letter outside its cells in `layout`."""
    return region.box.expand_by(1.5 * layout.segmentation.cell_size_px)


def has_separator(
    layout: PageLayout, first: Box, second: Box, bond_length: float, erased: Sequence[Crop] = ()
) -> bool:
    """Return whether an arrow, plus sign, line, prose or `erased` ink lies between `first` and `second`.

    Both are boxes on the page of `layout`. `bond_length`, in pixels, scales the minimum size of a separator.
    """
    gap_box = first.compute_gap_box(second)
    if max(first.compute_gaps(second)) <= 0:
        return False
    has_plus_sign = gap_box.contains_points(np.array(layout.plus_signs, complex)).any()
    if has_plus_sign or has_ruling_line(layout, first, second, bond_length):
        return True
    if not layout.page.ink[gap_box.to_slices()].any():
        return False
    window, is_other = _crop_window(layout, gap_box, layout.segmentation.other_mask)
    ink = _select_components(window.ink, is_other)[0] | (window.ink - _erase_crops(window, erased))
    contours = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    min_size_px = THRESHOLDS.min_separator_bonds * bond_length
    return any(max(cv2.boundingRect(contour)[2:]) > min_size_px for contour in contours)


def has_ruling_line(layout: PageLayout, first: Box, second: Box, bond_length: float) -> bool:
    """Return whether a line of `layout`, many times `bond_length`, passes between `first` and `second`."""
    return any(
        intersects_segment(first.centre, second.centre, complex(*line[:2]), complex(line.right, line.bottom))
        for line in _list_long_ruling_lines(layout, bond_length)
    )


def _assign_cells(
    layout: PageLayout, region_ids: Collection[int], box: Box, bond_length: float
) -> np.ndarray:
    """Return the `PixelAssignment` of the cells of `layout`, which is set only under the page's `box`."""
    to_cells, cells = layout.segmentation.to_page.inverse, np.zeros(layout.region_ids.shape, np.uint8)
    window = to_cells.transform_box(box).expand_by(2).to_slices()
    is_owned, is_region = (
        np.any([ids[window] == i for i in region_ids], 0) for ids in (layout.owner_ids, layout.region_ids)
    )
    cells[window] = is_owned
    for line in _list_long_ruling_lines(layout, bond_length):
        cells[to_cells.transform_box(line).to_slices()] = PixelAssignment.NONE
    cells[window][layout.region_ids[window] > 0] = PixelAssignment.NEIGHBOUR
    cells[window][layout.arrow_mask[window]] = PixelAssignment.SYMBOL
    cells[window][is_region] = PixelAssignment.REGION
    return cells


def _list_long_ruling_lines(layout: PageLayout, bond_length: float) -> list[Box]:
    return [line for line in layout.ruling_lines if max(line[2:]) > THRESHOLDS.min_ruling_bonds * bond_length]


def _crop_window(layout: PageLayout, box: Box, cells: np.ndarray) -> tuple[Crop, np.ndarray]:
    """Return the page's ink within `box`, and the value in `cells` at each of its pixels."""
    rows, columns = box.to_slices()
    ink, left, top = layout.page.ink[rows, columns], columns.start, rows.start
    return Crop(ink, left, top), layout.segmentation.upsample_cells(
        cells.view(np.uint8), left, top, ink.shape
    )


def _erase_crops(window: Crop, crops: Iterable[Crop]) -> Ink:
    ink = window.ink.copy()
    for crop in crops:
        x, y, (height, width) = crop.left - window.left, crop.top - window.top, crop.ink.shape
        if -width < x < ink.shape[1] and -height < y < len(ink):
            overlap = ink[Box(x, y, width, height).to_slices()]
            overlap[crop.ink[max(-y, 0) :, max(-x, 0) :][: len(overlap), : overlap.shape[1]] > 0] = 0
    return ink


def _exclude_plus_sign(assignments: np.ndarray, sign: complex, structure: Box, bond_length: float) -> None:
    """Mark the plus sign at `sign` in `assignments`, and the text in its row that is not at `structure`."""
    box = Box(sign.real, sign.imag, 0, 0).expand_by(THRESHOLDS.plus_radius_bonds * bond_length)
    rows, columns = box.to_slices()
    others = assignments[box.expand_by(box.height).to_slices()[0]]
    if structure.y < sign.imag < structure.bottom:
        others = (
            others[:, columns.stop :] if sign.real > structure.centre.real else others[:, : columns.start]
        )
    others[others == PixelAssignment.SURROUNDINGS] = PixelAssignment.NEIGHBOUR
    assignments[rows, columns] = PixelAssignment.SYMBOL


def _select_structure_ink(ink: Ink, assignments: np.ndarray, bond_length: float) -> tuple[Ink, bool]:
    """Return the ink and whether it is isolated. Adjacent ink is added: segmentation can miss a part."""
    is_symbol, is_region = (
        assignments == kind.value for kind in (PixelAssignment.SYMBOL, PixelAssignment.REGION)
    )
    if ink[is_symbol].any():
        ink = ink - _select_components(ink, is_symbol.view(np.uint8))[0]
    selected, core = _select_components(ink, assignments)
    omitted = ink - selected
    if not (_is_adjacent(core, omitted, bond_length) or omitted[is_region].any()):
        return selected, True
    rulings = find_long_lines(omitted, THRESHOLDS.min_crop_ruling_bonds * bond_length, tolerance_px=3)
    is_at_short_line = np.zeros_like(is_region)
    if rulings.any():
        # A short line that touches the structure can be the side of a box that is bonded to it.
        long_rulings = find_long_lines(omitted, THRESHOLDS.min_ruling_bonds * bond_length, tolerance_px=3)
        is_at_short_line = cv2.dilate(rulings & ~long_rulings, make_square_kernel(5)) > 0
        ink = ink * (cv2.dilate(rulings, make_square_kernel(3)) == 0)
        selected, core = _select_components(ink, assignments)
    kernel = make_square_kernel(round(THRESHOLDS.max_label_gap_bonds * bond_length) + 1)
    count, clusters = cv2.connectedComponents(cv2.dilate(ink, kernel))
    is_owned = np.zeros(count, bool)
    is_owned[clusters[is_region & (ink > 0)]] = True
    is_owned[clusters[assignments == PixelAssignment.NEIGHBOUR.value]] = False
    is_owned[_get_border_values(clusters)] = is_owned[0] = False
    selected = np.maximum(selected, ink * (is_owned.take(clusters) | is_region))
    core |= selected * is_region
    return selected, not (core[is_at_short_line].any() or _is_adjacent(core, ink - selected, bond_length))


def _select_components(ink: Ink, assignments: np.ndarray) -> tuple[Ink, Ink]:
    """Return the components that lie mostly in SURROUNDINGS or REGION, and those that also touch REGION."""
    count, labels = cv2.connectedComponents(ink)
    foreground = np.flatnonzero(ink > 0)
    pixel_labels, class_count = labels.ravel()[foreground], len(PixelAssignment)
    bins = pixel_labels * class_count + assignments.ravel()[foreground]
    areas = np.bincount(bins, minlength=class_count * count).reshape(count, class_count)
    min_fractions = np.full(count, 0.5)
    min_fractions[_get_border_values(labels)] = 0.95  # such a component may continue outside the window
    region_areas = areas[:, PixelAssignment.REGION]
    is_selected = areas[:, PixelAssignment.SURROUNDINGS] + region_areas > min_fractions * areas.sum(1)
    selected, core = np.zeros((2, *ink.shape), np.uint8)
    for output, is_included in ((selected, is_selected), (core, is_selected & (region_areas > 0))):
        pixels = foreground[is_included[pixel_labels]]
        output.ravel()[pixels] = ink.ravel()[pixels]
    return selected, core


def _is_adjacent(ink: Ink, other_ink: Ink, bond_length: float) -> bool:
    """Return whether more than a speck of `other_ink` is as near to `ink` as a label is to its bond."""
    radius = round(THRESHOLDS.max_label_gap_bonds * bond_length)
    window = Box(*cv2.boundingRect(ink)).expand_by(radius).to_slices()
    if not other_ink[window].any():
        return False
    dilated = cv2.dilate(ink[window], make_square_kernel(2 * radius + 1))
    return (
        cv2.countNonZero(cv2.min(dilated, other_ink[window]))
        > (THRESHOLDS.max_speck_bonds * bond_length) ** 2
    )


def _get_border_values(labels: np.ndarray) -> np.ndarray:
    return np.concatenate((labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()))
