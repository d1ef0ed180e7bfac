"""Elementary operations on 8-bit images. A mask holds 0 and 255."""

from functools import reduce

import cv2
import numpy as np
from numpy.typing import ArrayLike

from inkmol.core.arrays import Pixels

STROKE_CORE_LEVEL = 48  # weaker ink counts only as the anti-aliased edge of ink above this level


def make_square_kernel(size: int) -> Pixels:
    """Return a structuring element of ones whose side is `size` pixels."""
    return np.ones((size, size), np.uint8)


def dilate_image(image: Pixels, size: int) -> Pixels:
    """Dilate `image` with a square kernel of `size` pixels."""
    return cv2.dilate(image, make_square_kernel(size))


def filter_image(image: Pixels, operation: int, size: int) -> Pixels:
    """Apply the `cv2.MORPH_*` `operation` to `image` with a square kernel of `size` pixels."""
    return cv2.morphologyEx(image, operation, make_square_kernel(size))


def subsample_image(image: Pixels, max_side_px: int) -> Pixels:
    """Take every nth pixel of `image`, so that no side exceeds `max_side_px`.

    Unlike averaging, this mixes no colours.
    """
    step = -(-max(image.shape[:2]) // max_side_px)
    if step == 1 or image.ndim == 2:
        return np.ascontiguousarray(image[::step, ::step])
    return cv2.merge([channel[:, ::step] for channel in cv2.split(image[::step])])  # NumPy is slow on pixels


def sample_pixels(image: Pixels, mask: Pixels) -> Pixels:
    """Return a regular sample of the pixels of `image` in `mask`, or its first pixel if there are none."""
    samples = subsample_image(image, 256)[subsample_image(mask, 256) > 0]
    return samples if samples.size else image[0, :1]


def fill_like(image: Pixels, colour: ArrayLike) -> Pixels:
    """Return an image like `image` in one `colour`. NumPy fills whole rows much faster than pixels."""
    return np.repeat(np.full_like(image[:1], colour), len(image), axis=0)


def find_runs(flags: np.ndarray) -> list[list[int]]:
    """Return the start and the stop index of each run of true values in the vector `flags`."""
    runs: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    )
    return runs


def get_borders(image: Pixels) -> tuple[Pixels, ...]:
    """Return the first and last row and the first and last column of `image`."""
    return image[0], image[-1], image[:, 0], image[:, -1]


def to_grey(image: Pixels) -> Pixels:
    """Return the luma of an RGB `image`. A greyscale image is returned without a copy."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def compute_channel_max(image: Pixels) -> Pixels:
    """Return the highest channel of each pixel of `image`, or `image` itself if it is greyscale."""
    return image if image.ndim == 2 else reduce(cv2.max, cv2.split(image))


def compute_channel_min(image: Pixels) -> Pixels:
    """Return the lowest channel of each pixel of `image`, or `image` itself if it is greyscale."""
    return image if image.ndim == 2 else reduce(cv2.min, cv2.split(image))


def threshold_above(image: Pixels, level: float) -> Pixels:
    """Return the mask of the pixels of `image` above `level`."""
    return cv2.threshold(image, level, 255, cv2.THRESH_BINARY)[1]


def estimate_stroke_width(mask: Pixels) -> float:
    """Return the mean stroke width of `mask` in pixels: twice its area divided by its perimeter."""
    area = cv2.countNonZero(mask)
    interior_area = cv2.countNonZero(cv2.erode(mask, make_square_kernel(3), borderValue=0))
    return 2 * area / max(area - interior_area, 1)
