"""Finds structures that segmentation missed because their bonds are far from the page's usual length."""

import statistics
from collections.abc import Sequence

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box
from inkmol.detect.crops import Crop
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.detection import StructureDetection, make_detection
from inkmol.extract.false_positives import is_probable_molecule
from inkmol.extract.recognition import CropRecogniser
from inkmol.extract.text_reader import PageTextReader
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.filters import dilate_image, threshold_above


def add_missed_structures(
    detections: Sequence[StructureDetection], reader: PageTextReader, recogniser: CropRecogniser
) -> list[StructureDetection]:
    """Return `detections`, and the structures with a ring of another size in the page of `reader`."""
    if not (result := list(detections)):
        return result
    letters, ink, to_page = reader.letters, recogniser.page.ink, reader.to_upright.inverse
    usual_length = statistics.median(detection.bond_length for detection in detections)
    short_sides, long_sides = np.sort(letters.boxes[:, 2:] - letters.boxes[:, :2]).T
    is_large = short_sides > THRESHOLDS.min_ring_size_px
    if is_large.sum() > DETECTION_THRESHOLDS.sparse_component_count:  # too many letters to test each
        is_large &= long_sides > 2 * letters.letter_height
    for box in (to_page.transform_box(Box.from_corners(*row)) for row in letters.boxes[is_large].tolist()):
        if any(box.compute_distance(detection.box) == 0 for detection in result):
            continue
        side = _measure_ring_side(ink[box.to_slices()])
        if side and max(side / usual_length, usual_length / side) > THRESHOLDS.min_missed_scale_ratio:
            structure, crop = recogniser.recognise_crop(_crop_cluster(ink, box, side))
            if structure.box and is_probable_molecule(structure):
                result.append(make_detection(structure, crop, side))
    return result


def _measure_ring_side(ink: Ink) -> float | None:
    """Return the side, in pixels, of a hole in `ink` that is a regular pentagon or hexagon."""
    mask = threshold_above(ink, DETECTION_THRESHOLDS.line_level)
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (area := cv2.contourArea(contour, oriented=True)) > THRESHOLDS.min_ring_size_px**2 / 2:
            polygon = cv2.approxPolyDP(
                contour, THRESHOLDS.ring_tolerance_fraction * cv2.arcLength(contour, True), True
            )
            sides = np.hypot(*(polygon - np.roll(polygon, 1, 0))[:, 0].T)
            is_regular = len(sides) in (5, 6) and sides.max() < THRESHOLDS.max_ring_side_ratio * sides.min()
            if (
                is_regular
                and abs(cv2.contourArea(polygon) / area - 1) < THRESHOLDS.max_ring_area_error_fraction
            ):
                return float(sides.mean())
    return None


def _crop_cluster(ink: Ink, box: Box, bond_length: float) -> Crop:
    """Crop the `ink` that gaps no wider than a label's connect to the largest cluster in `box`."""
    rows, columns = window = box.expand_by(THRESHOLDS.max_missed_extent_bonds * bond_length).to_slices()
    size = round(2 * DETECTION_THRESHOLDS.max_label_gap_bonds * bond_length) | 1
    labels = cv2.connectedComponents(dilate_image(ink[window], size))[1]
    inner = labels[box._replace(x=box.x - columns.start, y=box.y - rows.start).to_slices()]
    return Crop(ink[window] * (labels == np.bincount(inner[inner > 0]).argmax()), columns.start, rows.start)
