"""Restores a short bond that rasterising at a low resolution made much fainter than its neighbours."""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging.filters import STROKE_CORE_LEVEL, dilate_image, threshold_above
from inkmol.load.thresholds import THRESHOLDS

MAX_IMAGE_PIXELS = 1_000_000  # a larger image has longer bonds, which `pale_drawings` handles
LENGTH_RANGE_PX = range(6, 20)
MAX_WIDTH_PX, CLEARANCE_PX = 2, 2
RESTORED_LEVEL = 112


def amplify_hairlines(ink: Pixels) -> Pixels:
    """Strengthen each faint horizontal or vertical line of `ink` between two strokes, in place; return `ink`.

    Only such a line can straddle two rows of pixels along its whole length.
    """
    if ink.size > MAX_IMAGE_PIXELS:
        return ink
    strokes = threshold_above(ink, STROKE_CORE_LEVEL)
    faint = threshold_above(ink, THRESHOLDS.min_ink_level) & ~dilate_image(strokes, 3)
    for contour in cv2.findContours(faint, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        box = Box(*cv2.boundingRect(contour))
        if max(box[2:]) in LENGTH_RANGE_PX and min(box[2:]) <= MAX_WIDTH_PX:
            has_stroke = strokes[box.expand_by(CLEARANCE_PX).to_slices()].any(int(box.height > box.width))
            if has_stroke[0] and has_stroke[-1] and not has_stroke[3:-3].any():  # a halo runs beside one
                line = ink[box.expand_by(1).to_slices()]
                np.maximum(line, RESTORED_LEVEL, out=line, where=line > THRESHOLDS.min_ink_level)
    return ink
