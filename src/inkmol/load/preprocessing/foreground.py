"""Separates the ink of one region from its background, whatever their colours."""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging import filters
from inkmol.imaging.circles import find_pale_circles
from inkmol.imaging.filters import compute_channel_max, compute_channel_min, dilate_image, threshold_above
from inkmol.load.preprocessing.content import has_light_ink
from inkmol.load.preprocessing.hairlines import amplify_hairlines
from inkmol.load.preprocessing.highlights import remove_highlights
from inkmol.load.preprocessing.pale_drawings import amplify_pale_drawings
from inkmol.load.preprocessing.photos import correct_illumination, remove_texture
from inkmol.load.thresholds import THRESHOLDS

MIN_NOISE_LEVEL = 4.0


def extract_foreground(image: Pixels, mask: Pixels | None = None) -> Pixels:
    """Return the ink of an `image` with one polarity. Outside `mask`, `image` must be background colour."""
    if photo := correct_illumination(image, mask):
        return remove_texture(_remove_faint_ink(_stretch_contrast(*photo)))
    if image.ndim == 2 and not cv2.countNonZero(cv2.inRange(image, 1, 254)):  # bilevel: ink is the minority
        return image.copy() if 2 * cv2.countNonZero(image) < image.size else ~image
    image, noise_level = _normalise_background(~image if has_light_ink(image) else image)
    darkness = ~compute_channel_min(image)  # ink of any colour absorbs at least one channel
    circles = list(find_pale_circles(darkness, noise_level))  # the next steps erase them
    if (cleaned := remove_highlights(image, darkness)) is not image:
        darkness = ~compute_channel_min(cleaned)
    ink = _stretch_contrast(darkness, noise_level)
    if image.ndim == 3:
        ink = _normalise_colours(ink, chroma=compute_channel_max(cleaned) - ~darkness)
    for centre, radius in circles:
        centre_px, line_width = (round(centre.real), round(centre.imag)), max(1, round(radius / 20))
        cv2.circle(ink, centre_px, round(radius), 255, line_width, cv2.LINE_AA)
    # On scanned paper, a pale drawing may be the mirror image of one on the reverse side.
    is_clean = noise_level <= MIN_NOISE_LEVEL
    return _remove_faint_ink(amplify_hairlines(amplify_pale_drawings(ink)) if is_clean else ink)


def _remove_faint_ink(ink: Pixels) -> Pixels:
    return ink & dilate_image(threshold_above(ink, filters.STROKE_CORE_LEVEL), 3)


def _normalise_background(image: Pixels) -> tuple[Pixels, float]:
    """Divide out tint and illumination. Also return the noise level of the resulting white background."""
    sample = filters.subsample_image(image, 128)
    if np.mean(compute_channel_min(sample) > 252) > 0.6:
        return image, MIN_NOISE_LEVEL
    tint = np.median(sample, axis=(0, 1)).astype(np.uint8)
    background = np.full_like(sample, tint)
    is_uniform = np.mean(compute_channel_max(cv2.absdiff(sample, background)) <= 1) > 0.6
    background = np.maximum(background if is_uniform else cv2.blur(cv2.medianBlur(sample, 25), (3, 3)), 1)
    deviation = compute_channel_max(cv2.absdiff(sample, background))
    noise = np.median(deviation / np.maximum(compute_channel_min(background), 64)) * 255
    normalised = cv2.divide(image, cv2.resize(background, image.shape[1::-1]), scale=255)
    if image.ndim == 3:  # a channel that a saturated background lacks carries no information
        normalised[..., (tint < 64) & (tint < tint.max() // 2)] = 255
    return normalised, MIN_NOISE_LEVEL + 4 * float(noise)


def _stretch_contrast(darkness: Pixels, noise_level: float) -> Pixels:
    """Map `noise_level` to 0, and the level at the centre of the strokes to 255."""
    histogram = cv2.calcHist([filters.subsample_image(darkness, 800)], [0], None, [256], [0, 256]).ravel()
    histogram[: int(noise_level + THRESHOLDS.min_ink_level)] = 0
    if not histogram.any():
        return np.zeros_like(darkness)
    stroke_level = np.searchsorted(histogram.cumsum(), 0.95 * histogram.sum())
    lookup_table = np.interp(np.arange(256), [noise_level, stroke_level], [0, 255])
    return cv2.LUT(darkness, lookup_table.round().astype(np.uint8))


def _normalise_colours(ink: Pixels, chroma: Pixels) -> Pixels:
    """Scale each stroke that has `chroma` so that its centre is as strong as black ink."""
    stroke_width = filters.estimate_stroke_width(threshold_above(ink, THRESHOLDS.min_colour_level))
    local_max = dilate_image(ink, min(2 * round(stroke_width) + 1, 51))
    coloured = threshold_above(chroma, THRESHOLDS.min_chroma_level)
    coloured &= threshold_above(local_max, THRESHOLDS.min_colour_level)
    return cv2.copyTo(cv2.divide(ink, local_max, scale=255), coloured, ink)
