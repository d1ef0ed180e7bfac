"""Removes highlights, marker pen and ring fills, and keeps wedges and bold strokes of any colour.

Neither width nor colour separates the two. Darker strokes cross a highlight, but nothing crosses a wedge.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging import filters
from inkmol.imaging.components import label_components
from inkmol.imaging.filters import compute_channel_max, filter_image, make_square_kernel, threshold_above
from inkmol.load.pixels import STRIP_HEIGHT_PX
from inkmol.load.thresholds import THRESHOLDS

WORKING_SIDE_PX = 1000
MAX_DARK_HIGHLIGHT_LEVEL = 160  # a paler highlight leaves too little contrast for a light stroke
LIGHT_STROKE_LEVEL = 50  # above its highlight
MIN_LIGHT_STROKE_ASPECT = 5


def remove_highlights(image: Pixels, darkness: Pixels) -> Pixels:
    """Whiten the highlights of a dark-on-white `image`, in a copy; return `image` itself if it has none.

    `darkness` is the inverse of the minimum of its channels.
    """
    x, y, width, height = cv2.boundingRect(threshold_above(darkness, 14))
    if not width:
        return image
    window = np.s_[y : y + height, x : x + width]
    sample, background = filters.subsample_image(image[window], WORKING_SIDE_PX), None
    for colour in _find_fill_colours(sample):
        if (highlight := _find_highlight_mask(sample, colour)) is not None:
            background = np.full_like(sample, 255) if background is None else background
            cv2.copyTo(cv2.min(background, filters.fill_like(sample, colour)), highlight, background)
    if background is None:
        return image
    result, light_strokes = image.copy(), _find_light_strokes(sample, background)
    background = cv2.resize(background, (width, height), interpolation=cv2.INTER_NEAREST)
    for top in range(0, height, STRIP_HEIGHT_PX):  # a strip fits in the CPU cache, and most have no fill
        rows = np.s_[top : top + STRIP_HEIGHT_PX]
        if background[rows].min() < 255:
            result[window][rows] = ~_compute_absorption(image[window][rows], background[rows])
    if light_strokes.any():
        result[window][cv2.resize(light_strokes, (width, height)) > 127] = 0
    return result


def _find_light_strokes(image: Pixels, background: Pixels) -> Pixels:
    """Return the mask of the thin strokes of `image` that lie on a darker highlight in `background`."""
    highlight = filters.dilate_image(filters.to_grey(background), 11)  # without its margin and its edge
    strokes = threshold_above(cv2.subtract(filters.to_grey(image), highlight), LIGHT_STROKE_LEVEL)
    strokes &= ~threshold_above(highlight, MAX_DARK_HIGHLIGHT_LEVEL)
    if not strokes.any():
        return strokes
    components = label_components(strokes)
    for label, box in enumerate(components.list_boxes(), 1):
        component = components.labels[box.to_slices()] == label
        width = filters.estimate_stroke_width(component.view(np.uint8))
        strokes[box.to_slices()][component] = 255 * (max(box[2:]) >= MIN_LIGHT_STROKE_ASPECT * width)
    return strokes


def _compute_absorption(image: Pixels, background: Pixels) -> Pixels:
    """Return the fraction of `background` that each channel of `image` has lost, scaled to 255."""
    divisor = cv2.max(background, (THRESHOLDS.fill_divisor_level,) * 4)
    return cv2.divide(cv2.subtract(background, image), divisor, scale=255)


def _find_fill_colours(image: Pixels) -> Iterator[Pixels]:
    """Yield the colours of uniform areas that are neither white nor black, by descending area."""
    tinted = threshold_above(compute_channel_max(image), 64)
    tinted &= ~threshold_above(filters.compute_channel_min(image), 240)
    fill = cv2.erode(tinted, make_square_kernel(3), borderValue=0)
    if cv2.countNonZero(fill) < THRESHOLDS.fill_pixel_count:
        return
    fill &= ~threshold_above(compute_channel_max(filter_image(image, cv2.MORPH_GRADIENT, 2)), 10)
    pixels = np.atleast_3d(image)[fill > 0]
    # Every blurred or compressed stroke has a few uniform pixels.
    min_count = max(THRESHOLDS.fill_pixel_count, cv2.countNonZero(tinted) // 100)
    for _ in range(THRESHOLDS.fill_colour_count):
        if len(pixels) < min_count:
            return
        bins = (pixels // 32) @ 8 ** np.arange(pixels.shape[1])
        colour = np.median(pixels[bins == np.bincount(bins).argmax()], axis=0)
        is_match = np.abs(pixels - colour.astype(np.int16)).max(axis=1) <= THRESHOLDS.fill_tolerance_level
        if is_match.sum() < min_count:
            return
        yield colour.astype(np.uint8)
        pixels = pixels[~is_match]


def _find_highlight_mask(image: Pixels, colour: Pixels) -> Pixels | None:
    """Return where `colour` lies behind the drawing, or None if `colour` is itself ink."""
    uniform = filters.fill_like(image, colour)
    absorption = compute_channel_max(_compute_absorption(image, uniform))
    strokes = threshold_above(absorption, THRESHOLDS.fill_stroke_level)
    # Adjacent fills of other colours are also darker than `colour`, but they are not thin.
    strokes &= threshold_above(filter_image(filters.to_grey(image), cv2.MORPH_BLACKHAT, 21), 40)
    if not cv2.countNonZero(strokes):
        return None
    stroke_width = filters.estimate_stroke_width(strokes)
    tolerance = min(THRESHOLDS.fill_tolerance_level, (255 - int(colour.min())) // 2)  # never matches white
    matches = ~threshold_above(compute_channel_max(cv2.absdiff(image, uniform)), tolerance)
    # With an even kernel, MORPH_OPEN shifts its result by one pixel, on to the adjacent strokes.
    fill = cv2.dilate(cv2.erode(matches, make_square_kernel(2)), make_square_kernel(2), anchor=(0, 0))
    # A hairline that straddles two pixel rows is also uniform and pale, but narrower than any highlight.
    fill &= cv2.morphologyEx(matches | strokes, cv2.MORPH_OPEN, make_square_kernel(3), borderValue=0)
    closed = filter_image(fill, cv2.MORPH_CLOSE, 2 * round(stroke_width) + 5)
    has_ink = cv2.countNonZero(closed & strokes) > THRESHOLDS.fill_overlap_fraction * cv2.countNonZero(fill)
    fill_width = 2 * cv2.distanceTransform(fill, cv2.DIST_L2, 3).max()
    if not (has_ink or fill_width > THRESHOLDS.max_wedge_strokes * stroke_width):
        return None
    # In a small image only slivers of a highlight show beside its bond. Anti-aliasing can give the same
    # colour, pink beside red or grey beside black, but never pink beside black.
    if np.ptp(colour) > 2 * THRESHOLDS.fill_tolerance_level:
        dark = ~threshold_above(compute_channel_max(image), int(colour.max()) // 2)
        closed |= matches & filters.dilate_image(dark, 5)
    return filters.dilate_image(closed, 7)
