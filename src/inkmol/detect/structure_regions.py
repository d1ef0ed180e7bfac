"""Groups the cells of the class STRUCTURE into regions."""

from statistics import median

import cv2
import numpy as np

from inkmol.core.geometry import Box
from inkmol.detect.layout import StructureRegion
from inkmol.detect.segmentation import SegmentationMap
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.filters import make_square_kernel
from inkmol.models.layout_spec import STRIDE, STRUCTURE, Element

SEPARATORS = [Element.BOUNDARY, Element.PLUS_SIGN, Element.ARROW]


def detect_structure_regions(
    segmentation: SegmentationMap, ruling_mask: np.ndarray
) -> tuple[tuple[StructureRegion, ...], np.ndarray]:
    """Return the regions of `segmentation`, and each cell's region ID or 0. None crosses `ruling_mask`."""
    region_ids, regions = _label_components(segmentation, ruling_mask), []
    rows, columns = np.nonzero(region_ids)
    ids = region_ids[rows, columns]
    order = np.argsort(ids, kind="stable")
    for members in filter(len, np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)):
        cells = rows[members], columns[members]
        bond_cells = median(segmentation.bond_lengths[cells].tolist())
        is_large = len(members) > THRESHOLDS.min_region_area_square_bonds * bond_cells**2
        peak_probability = segmentation.probabilities[STRUCTURE][cells].max()
        if is_large and peak_probability > THRESHOLDS.min_peak_structure_probability:
            cell_box = Box(*cv2.boundingRect(np.column_stack(cells[::-1]).astype(np.int32)))
            box = segmentation.to_page.transform_box(cell_box)
            regions.append(StructureRegion(int(ids[members[0]]), box, bond_cells * segmentation.cell_size_px))
        else:
            region_ids[cells] = 0
    return tuple(regions), region_ids


def _label_components(segmentation: SegmentationMap, ruling_mask: np.ndarray) -> np.ndarray:
    """Near components with ink between them are merged, unless a boundary, symbol or line separates them."""
    if not segmentation.bond_range_px:
        return np.zeros(segmentation.cell_ink.shape, np.int32)
    is_separator = ruling_mask | (segmentation.elements[SEPARATORS].max(0) > THRESHOLDS.separator_probability)
    is_structure = (segmentation.probabilities[STRUCTURE] > THRESHOLDS.structure_probability) & ~is_separator
    kernel_size = 1 + round(THRESHOLDS.region_gap_bonds * segmentation.bond_range_px[0] / STRIDE)
    dilated = cv2.dilate(is_structure.view(np.uint8), make_square_kernel(kernel_size))
    can_connect = is_structure | (segmentation.foreground_mask & ~is_separator)
    return cv2.connectedComponents(dilated * can_connect)[1] * is_structure
