"""Finds long lines and straight arrows in the pixels of a crop, which has no segmentation."""

from collections.abc import Iterator

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.components import label_components, select_long_runs


def find_long_lines(ink: Ink, min_length_px: float, tolerance_px: int) -> Ink:
    """Return a mask of the horizontal and vertical lines of `ink` that drift by under `tolerance_px`.

    Lines shorter than `min_length_px` are omitted.
    """
    foreground, mask = cv2.inRange(ink, THRESHOLDS.line_level, 255), np.zeros_like(ink)
    for is_vertical, shape in ((False, (tolerance_px, 1)), (True, (1, tolerance_px))):
        dilated = cv2.dilate(foreground, np.ones(shape, np.uint8))
        mask |= select_long_runs(dilated, round(min_length_px) | 1, is_vertical=is_vertical)
    return mask


def find_arrow_components(ink: Ink, bond_length: float) -> Iterator[Box]:
    """Yield the box of each thin component of `ink` that has a head at one end.

    `bond_length`, in pixels of `ink`, scales the limits on length and width.
    """
    labels, boxes, _ = label_components(cv2.inRange(ink, THRESHOLDS.component_level, 255))
    widths, lengths = np.sort(boxes[:, 2:]).T
    min_lengths = np.maximum(THRESHOLDS.min_arrow_bonds * bond_length, 2.5 * widths)
    is_elongated = (lengths > min_lengths) & (widths < bond_length)
    for label in np.flatnonzero(is_elongated[1:]) + 1:
        box = Box(*boxes[label].tolist())
        component, is_vertical = labels[box.to_slices()] == label, box.height > box.width
        thickness = component.sum(int(is_vertical))
        head_length, shaft_width = (
            round(min(0.6 * bond_length, 0.45 * len(thickness))) + 1,
            np.median(thickness),
        )
        is_head = [
            end.max() > 1.5 * shaft_width for end in (thickness[:head_length], thickness[-head_length:])
        ]
        if len(thickness) < THRESHOLDS.min_blunt_arrow_bonds * bond_length:
            # Unlike a wedge or a letter, a short arrow tapers to a tip, stands alone and is horizontal.
            from_tip = thickness[::-1] if is_head[1] else thickness
            is_tapered = from_tip.argmax() > 1 and from_tip[0] < 0.6 * from_tip.max()
            surroundings = labels[box.expand_by(THRESHOLDS.min_arrow_gap_bonds * bond_length).to_slices()]
            if is_vertical or not is_tapered or np.count_nonzero(surroundings) > thickness.sum():
                continue
        if shaft_width < 0.25 * bond_length and sum(is_head) == 1:  # a tall bracket is thick at both ends
            yield box
