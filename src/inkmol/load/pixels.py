"""Converts every pixel format to opaque 8-bit grey or RGB."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkmol.core.arrays import Pixels
from inkmol.load.limits import LoadError, check_image_size

STRIP_HEIGHT_PX = 128
MAX_GREY_CHANNEL_DIFFERENCE = 8


def convert_image(image: Image.Image) -> Pixels:
    """Return the pixels of `image`, of any mode."""
    if image.mode.startswith(("I", "F")):  # Pillow's conversion clips these modes at 255
        return convert_array(np.asarray(image))
    if image.has_transparency_data:
        return _flatten_alpha(np.asarray(image.convert("RGBA")))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def convert_array(array: NDArray[Any]) -> Pixels:
    """Return the pixels of a grey, grey and alpha, RGB or RGBA `array`, channels last. Raises LoadError."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))):
        raise LoadError(f"array shape must be (height, width) or (height, width, 1 to 4), not {array.shape}")
    if array.dtype.kind not in "buif":
        raise LoadError(f"array dtype must be boolean, integer or float, not {array.dtype}")
    check_image_size(array.shape[1], array.shape[0])
    if array.ndim == 2 or array.shape[2] == 3:
        return _to_uint8(array)
    # The two are scaled separately, because 12-bit colour comes with 16-bit alpha.
    colour, alpha = _to_uint8(array[..., :-1]), _to_uint8(array[..., -1])
    return _flatten_alpha(np.dstack([np.broadcast_to(colour, (*alpha.shape, 3)), alpha]))


def reduce_channels(image: Pixels) -> Pixels:
    """Return one channel of an RGB `image` that has no colour, and any other `image` unchanged."""
    if image.ndim == 2:
        return image
    grey = np.empty(image.shape[:2], np.uint8)
    for top in range(0, len(image), STRIP_HEIGHT_PX):  # a strip fits in the CPU cache, and allows early exit
        red, green, blue = cv2.split(image[top : top + STRIP_HEIGHT_PX])
        if max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) > MAX_GREY_CHANNEL_DIFFERENCE:
            return image
        grey[top : top + STRIP_HEIGHT_PX] = green
    return grey


def _to_uint8(array: NDArray[Any]) -> Pixels:
    """Infer the range from the values: floats may end at 1 or 255, and 16-bit integers may hold 12 bits."""
    if array.dtype == np.uint8 and array.max() > 1:
        return np.ascontiguousarray(array)
    values = array.astype(np.float32, order="C")
    if not np.isfinite(values).all():
        raise LoadError("the image has values that are not finite numbers")
    values -= min(float(values.min()), 0)
    max_value = float(values.max())
    white_value = max(max_value, 1) if max_value < 2 else max(255, 2 ** int(max_value).bit_length() - 1)
    return cv2.convertScaleAbs(values, alpha=255 / white_value)


def _flatten_alpha(rgba: Pixels) -> Pixels:
    colour, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3)
    if alpha.min() == 255:
        return colour
    composite = Image.new("RGB", alpha.shape[::-1], _choose_background_colour(colour, alpha))
    composite.paste(Image.fromarray(colour), mask=Image.fromarray(alpha))
    return np.asarray(composite)


def _choose_background_colour(colour: Pixels, alpha: Pixels) -> tuple[int, ...]:
    is_opaque = alpha > alpha.max() // 2
    opaque = colour[is_opaque]
    _, _, width, height = cv2.boundingRect(is_opaque.view(np.uint8))
    if len(opaque) > 0.8 * width * height:  # only the margins or corners are transparent: extend the page
        return tuple(int(level) for level in np.median(opaque[:: len(opaque) // 10_000 + 1], axis=0))
    white_count, black_count = (opaque.min(axis=1) > 170).sum(), (opaque.max(axis=1) < 100).sum()
    # Black drawings can have white patches behind their labels, so white ink needs a large majority.
    return (0, 0, 0) if white_count > 8 * black_count else (255, 255, 255)
