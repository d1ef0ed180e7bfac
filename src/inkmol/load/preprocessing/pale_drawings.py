"""Raises the contrast of a pale drawing that shares its page with much darker ink."""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging.components import label_components, select_long_runs
from inkmol.imaging.filters import dilate_image, estimate_stroke_width, threshold_above
from inkmol.load.thresholds import THRESHOLDS

MIN_PIXEL_COUNT, MIN_LENGTH_PX = 24, 8  # less is compression noise
MAX_SUBSTITUENT_LEVEL = 64  # a stronger stroke is recognised as it is
SUBSTITUENT_RANGE_STROKES = (4, 35)  # the length of a letter or a few bonds, in widths of the dark strokes
MAX_LABEL_HEIGHT_STROKES = 16
MIN_END_OFFSET_FRACTION = 0.6


def amplify_pale_drawings(ink: Pixels) -> Pixels:
    """Scale each pale line drawing in `ink` to full strength, in place, and return `ink`.

    Watermarks, rules and the halos of dark strokes stay pale: they are thick or rectilinear, or they cross or
    follow dark ink.
    """
    visible, core = (
        threshold_above(ink, level) for level in (THRESHOLDS.min_ink_level, THRESHOLDS.min_colour_level)
    )
    dark = dilate_image(core, 9)
    if cv2.countNonZero(pale := visible & ~dark) < MIN_PIXEL_COUNT:
        return ink
    area = Box(*cv2.boundingRect(pale)).expand_by(THRESHOLDS.pale_gap_px).to_slices()
    groups = dilate_image(pale[area], THRESHOLDS.pale_gap_px)
    labels, boxes, _ = label_components(groups)
    for label in np.flatnonzero(boxes[1:, 2:].max(axis=1) > THRESHOLDS.pale_gap_px + MIN_LENGTH_PX) + 1:
        window = Box(*boxes[label].tolist()).to_slices()
        is_member, levels = labels[window] == label, ink[area][window]
        strokes, dark_strokes = pale[area][window] * is_member, core[area][window] * is_member
        stroke_level = np.percentile(levels[strokes > 0], 80)
        if dark_strokes.any():
            is_drawing = stroke_level < MAX_SUBSTITUENT_LEVEL and _is_substituent(strokes, dark_strokes)
        else:
            is_large = boxes[label, 2:].min() > 2 * THRESHOLDS.pale_gap_px
            is_drawing = (
                is_large
                and cv2.countNonZero(strokes) >= THRESHOLDS.min_pale_drawing_pixel_count
                and _is_line_drawing(strokes)
            )
        if is_drawing:
            is_member &= dilate_image(dark_strokes, 3) == 0
            levels[is_member] = cv2.convertScaleAbs(levels, alpha=255 / stroke_level)[is_member]
    return ink


def _is_substituent(strokes: Pixels, dark_strokes: Pixels) -> bool:
    """Return whether the pale `strokes` are a label beside `dark_strokes`, or bonds that end at them."""
    width = max(1.0, estimate_stroke_width(dark_strokes))
    length = label_components(strokes).boxes[:, 2:].max()
    is_long = length >= max(MIN_LENGTH_PX, SUBSTITUENT_RANGE_STROKES[0] * width)
    if not is_long or estimate_stroke_width(strokes) > 2 * width:
        return False
    pixels, contacts = (
        np.argwhere(mask) @ (1j, 1) for mask in (strokes, strokes & dilate_image(dark_strokes, 11))
    )
    if not len(contacts):
        return bool(np.ptp(pixels.imag) < MAX_LABEL_HEIGHT_STROKES * width)
    radius = 3 * (width + MIN_LENGTH_PX)
    for contact in contacts:  # a line that crosses or passes the dark stroke has pixels on both sides
        offsets = pixels[abs(pixels - contact) < radius] - contact
        if abs(offsets.mean()) < MIN_END_OFFSET_FRACTION * abs(offsets).mean():
            return False
    return bool(length < SUBSTITUENT_RANGE_STROKES[1] * width) or _is_line_drawing(strokes)


def _is_line_drawing(strokes: Pixels) -> bool:
    """Return whether the largest component of `strokes` is long, thin and not mainly axis-aligned."""
    labels, boxes, areas = label_components(strokes)
    label = areas.argmax()
    component, (width, height), pixel_count = (labels == label).view(np.uint8), boxes[label, 2:], areas[label]
    if min(width, height) < THRESHOLDS.min_pale_drawing_strokes * max(1, estimate_stroke_width(component)):
        return False
    rules = select_long_runs(component, width // 3 | 1, is_vertical=False)
    rules |= select_long_runs(component, height // 3 | 1, is_vertical=True)
    return bool(cv2.countNonZero(rules) < THRESHOLDS.max_pale_rule_fraction * pixel_count)
