"""Classifies what a region of a page shows."""

from enum import Enum

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging import filters
from inkmol.imaging.filters import filter_image, sample_pixels, subsample_image, threshold_above, to_grey
from inkmol.load.thresholds import THRESHOLDS


class Content(Enum):
    """Nothing, continuous tone (a photograph or micrograph), or line art in dark or light ink."""

    BLANK, CONTINUOUS_TONE, DARK_INK, LIGHT_INK = range(4)


def classify_content(image: Pixels, mask: Pixels) -> Content:
    """Classify the pixels of `image` in `mask`. Line art is uniform except at its sharp edges."""
    texture, edges = find_texture_and_edges(image, mask)
    if not texture.any():
        return Content.BLANK
    texture_fraction = cv2.countNonZero(texture) / cv2.countNonZero(mask)
    # A gradient fill has a wide range of levels, and a dense scheme much texture, but only a photo has both.
    level_range = np.ptp(np.percentile(sample_pixels(to_grey(image), mask & ~texture), [10, 90]))
    has_both = texture_fraction * level_range > THRESHOLDS.max_textured_range_level
    if has_both or texture_fraction > THRESHOLDS.max_texture_fraction or not edges.any():
        return Content.CONTINUOUS_TONE
    return Content.LIGHT_INK if has_light_ink(fill_outside(image, mask)) else Content.DARK_INK


def find_texture_and_edges(image: Pixels, mask: Pixels) -> tuple[Pixels, Pixels]:
    """Return the parts of `mask` where the local contrast of `image` is above noise, and far above it."""
    mask = filter_image(mask, cv2.MORPH_ERODE, 5)
    contrast = filters.compute_channel_max(filter_image(image, cv2.MORPH_GRADIENT, 5))
    noise_level = 2 * float(np.percentile(sample_pixels(contrast, mask), 20))
    texture = mask & threshold_above(contrast, noise_level + THRESHOLDS.texture_level)
    return texture, mask & threshold_above(contrast, noise_level + THRESHOLDS.edge_level)


def fill_outside(image: Pixels, mask: Pixels) -> Pixels:
    """Return a copy of `image` in which the median colour within `mask` replaces everything outside it."""
    return cv2.copyTo(image, mask, filters.fill_like(image, np.median(sample_pixels(image, mask), axis=0)))


def has_light_ink(image: Pixels) -> bool:
    """Return whether the strokes of `image` are lighter than its background."""
    sample = to_grey(subsample_image(image, 256))
    if 2 * cv2.countNonZero(threshold_above(sample, 235)) > sample.size:
        return False
    # Strokes are rare, large deviations from the local median, so they decide the sign of the skewness.
    deviation = sample.astype(np.float32) - cv2.medianBlur(sample, 31)
    return bool((deviation * deviation * deviation).sum() > 0)
