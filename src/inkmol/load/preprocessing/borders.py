"""Removes frames and scanner borders."""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging.components import label_components
from inkmol.imaging.filters import estimate_stroke_width, get_borders, threshold_above
from inkmol.load.thresholds import THRESHOLDS


def remove_frame(ink: Pixels) -> Pixels:
    """Return `ink` without a box around the drawing, and without thick bars along the image's borders."""
    x, y, width, height = cv2.boundingRect(ink)
    if min(width, height) < THRESHOLDS.frame_side_px:
        return ink
    cropped, span_fraction = ink[y : y + height, x : x + width], THRESHOLDS.frame_span_fraction
    depth = 3 + min(width, height) // 50  # allows for the skew of a scanned frame
    sides = cropped[:depth], cropped[-depth:], cropped.T[:depth], cropped.T[-depth:]
    is_boxed = all(side.any(axis=0).mean() > THRESHOLDS.frame_side_fraction for side in sides)
    if not (is_boxed or any(np.count_nonzero(line) > span_fraction * len(line) for line in get_borders(ink))):
        return ink

    labels, boxes, _ = label_components(cropped)
    sizes = boxes[:, 2:]
    is_frame = (sizes > span_fraction * np.array([width, height])).any(axis=1)
    is_frame &= np.isin(np.arange(len(boxes)), np.concatenate(get_borders(labels)))
    is_frame[labels[height // 4 : -height // 4, width // 4 : -width // 4]] = False  # it avoids the centre
    is_frame[0] = False
    # Cyclobutane is a box too, but it encloses nothing, or only the second lines of double bonds.
    enclosed = sizes[1:][~is_frame[1:]]
    has_content = (enclosed.min(axis=1) > THRESHOLDS.frame_content_fraction * enclosed.max(axis=1)).any()
    if not (is_frame.any() and has_content):
        return ink
    frame, strokes = is_frame[labels].astype(np.uint8) * 255, threshold_above(cropped, 127)
    # In a tight crop, a tall bracket also runs along the border, but it is no thicker than the bonds.
    if not is_boxed and estimate_stroke_width(frame & strokes) < 2 * estimate_stroke_width(~frame & strokes):
        return ink
    result = np.zeros_like(ink)
    result[y : y + height, x : x + width] = cropped & ~frame
    return result
