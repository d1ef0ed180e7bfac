"""Corrects the illumination of a photographed page, and removes the surface under it.

The paper's outline is not detected, since a hard shadow resembles it and would cut drawings off. A plain
surface is divided out like a shadow, and a patterned one is recognised by its texture.
"""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging import filters
from inkmol.imaging.filters import filter_image, subsample_image, threshold_above, to_grey
from inkmol.load.thresholds import THRESHOLDS

WORKING_SIDE_PX = 800
TEXTURE_WINDOW_PX = 31
LONG_SIDE_CELL_COUNT = 50


def can_be_photo(image: Pixels, mask: Pixels | None = None) -> bool:
    """Return whether `image` is large and lacks, within `mask`, the uniform background of most scans."""
    if min(image.shape[:2]) < THRESHOLDS.photo_side_px:
        return False
    sample_mask = None if mask is None else subsample_image(mask, 128)
    counts = cv2.calcHist([to_grey(subsample_image(image, 128))], [0], sample_mask, [256], [0, 256]).ravel()
    return bool(np.convolve(counts, np.ones(3)).max() < THRESHOLDS.photo_mode_fraction * counts.sum())


def correct_illumination(image: Pixels, mask: Pixels | None = None) -> tuple[Pixels, float] | None:
    """Return the darkness of the print and its noise level, or None unless `image` is a photo of dark ink.

    `mask` is the area of the paper, if it is known.
    """
    if not can_be_photo(image, mask):
        return None
    grey = to_grey(image)  # a camera's chroma noise and fringes would be mistaken for coloured ink
    step, size = -(-max(grey.shape) // WORKING_SIDE_PX), grey.shape[::-1]
    reduced = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    deviation = reduced.astype(np.float32) - cv2.medianBlur(reduced, 15)
    if (deviation * deviation * deviation).sum() >= 0:  # light ink, or none
        return None

    stroke_width = max(1.5, filters.estimate_stroke_width((deviation < -24).view(np.uint8)))
    # Closing removes the strokes and, unlike a blur, keeps the edges of shadows in position.
    kernel_size = 2 * round(THRESHOLDS.photo_ink_strokes * stroke_width / 2) + 1
    illumination = filter_image(reduced, cv2.MORPH_CLOSE, kernel_size)
    if mask is None:
        mask = cv2.resize(_find_paper_mask(illumination - reduced), size, interpolation=cv2.INTER_NEAREST)
    min_divisor = max(1, int(THRESHOLDS.photo_shadow_fraction * int(illumination.max())))
    # At a step as sharp as the paper's edge the darker side is used, or upscaling would leave a line.
    local_min = filter_image(illumination, cv2.MORPH_ERODE, 3)
    illumination = cv2.resize(np.where(local_min < 0.85 * illumination, local_min, illumination), size)
    darkness = cv2.divide(cv2.subtract(illumination, grey), np.maximum(illumination, min_divisor), scale=255)
    # The noise is estimated from the lighter half of the pixels, which has no ink.
    lower, median = np.percentile(filters.sample_pixels(darkness, mask), [16, 50])
    return darkness & mask, float(median + 4 * (median - lower) + 8)


def remove_texture(ink: Pixels) -> Pixels:
    """Erase the areas of a photo's `ink` with hardly any strong pixels: a patterned surface, or creases."""
    grid_size = [max(1, LONG_SIDE_CELL_COUNT * side // max(ink.shape)) for side in ink.shape[::-1]]
    masks = threshold_above(ink, THRESHOLDS.photo_print_level), threshold_above(ink, 0)
    grids = (cv2.resize(mask, grid_size, interpolation=cv2.INTER_AREA) for mask in masks)
    strong_density, density = (cv2.blur(grid.astype(np.float32), (3, 3)) for grid in grids)
    printed = cv2.compare(strong_density, density * THRESHOLDS.photo_print_fraction, cv2.CMP_GT)
    printed = filters.dilate_image(printed, 3)
    return ink & cv2.resize(printed, ink.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _find_paper_mask(darkness: Pixels) -> Pixels:
    """Return the convex hull of the large smooth areas. Strokes are sparse, so printed paper is smooth."""
    texture = cv2.medianBlur(darkness, TEXTURE_WINDOW_PX)
    smooth = ~threshold_above(texture, 2 * float(np.percentile(texture, 10)) + 3)
    contours = cv2.findContours(smooth, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    min_area = THRESHOLDS.photo_paper_fraction * darkness.size
    if not (large := [contour for contour in contours if cv2.contourArea(contour) > min_area]):
        return np.full_like(darkness, 255)
    return cv2.fillConvexPoly(np.zeros_like(darkness), cv2.convexHull(np.vstack(large)), 255)
