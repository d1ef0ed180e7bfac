"""Preprocesses a foreground image for a sequence model, identically in training and in inference."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from inkmol.core.arrays import Floats, Ink
from inkmol.core.geometry import Box
from inkmol.core.settings import Settings
from inkmol.imaging.filters import STROKE_CORE_LEVEL
from inkmol.imaging.pyramid import rescale_ink
from inkmol.models.sequence_spec import MIN_PATCH_FOREGROUND_LEVEL

MARGIN_PX = 4  # around an image that is scaled by its bond length


class ResizeConfig(Settings):
    """Stretches an image to a square of `size` pixels, or crops it and scales its bonds to `bond_length`.

    Before that, `denoise` removes isolated pixels, `crop` removes the margins, and `pad` makes it square.
    """

    size: int | None = Field(default=None, ge=32, le=2048)
    bond_length: float | None = Field(default=None, ge=4, le=100)
    denoise: bool = False
    crop: bool = False
    pad: bool = False

    @model_validator(mode="after")
    def _validate_mode(self) -> Self:
        if (self.size is None) == (self.bond_length is None):
            raise ValueError(f"set exactly one of size={self.size} and bond_length={self.bond_length}")
        return self


class ResizedImage(NamedTuple):
    """The resized `ink`, and the (x, y) `scale` and `offset` that map source pixels to it."""

    ink: Ink
    scale: Floats
    offset: Floats

    def transform_position(self, xy: Floats) -> Floats:
        """Map the source positions `xy` (n × 2) to the resized image."""
        return xy * self.scale + self.offset


def resize_image(ink: Ink, config: ResizeConfig, bond_length: float | None = None) -> ResizedImage:
    """Apply `config` to `ink`, whose `bond_length` in pixels is required if `config.bond_length` is set."""
    origin = np.zeros(2, np.float32)
    if config.denoise:
        ink = denoise_image(ink)
    if config.crop or config.bond_length:
        box = find_foreground_box(denoise_image(ink) if config.crop else ink)  # noise would widen the crop
        if box.width:
            ink, origin = ink[box.to_slices()], np.add(origin, (box.x, box.y))
    if config.pad:
        ink, padding = _pad_to_square(ink)
        origin = origin - padding
    if config.bond_length:
        assert bond_length is not None
        resized, margin = rescale_ink(ink, config.bond_length / bond_length), MARGIN_PX
    else:
        resized, margin = cv2.resize(ink, (config.size, config.size), interpolation=cv2.INTER_AREA), 0
    scale = np.divide(resized.shape, ink.shape, dtype=np.float32)[::-1]
    padded = cv2.copyMakeBorder(resized, *[margin] * 4, cv2.BORDER_CONSTANT)
    return ResizedImage(padded, scale, (margin - origin * scale).astype(np.float32))


def find_foreground_box(ink: Ink) -> Box:
    """Return the bounding box of the strokes in `ink`, in pixels; it is all zeros for a blank image."""
    return Box(*cv2.boundingRect(cv2.inRange(ink, STROKE_CORE_LEVEL, 255)))


def denoise_image(ink: Ink) -> Ink:
    """Return `ink` without the foreground pixels that have no foreground neighbour."""
    foreground = cv2.inRange(ink, STROKE_CORE_LEVEL, 255) // 255
    window_counts = cv2.boxFilter(foreground, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.where((foreground == 1) & (window_counts == 1), 0, ink)


def _pad_to_square(ink: Ink) -> tuple[Ink, tuple[int, int]]:
    """Pad `ink` symmetrically with the median of its centre. Return it with the left and top padding."""
    height, width = ink.shape
    fill = np.median(ink[height // 4 : height - height // 4, width // 4 : width - width // 4])
    dy, dx = max(width - height, 0), max(height - width, 0)
    borders = (dy // 2, dy - dy // 2, dx // 2, dx - dx // 2)
    return cv2.copyMakeBorder(ink, *borders, cv2.BORDER_CONSTANT, value=float(fill)), (dx // 2, dy // 2)


def find_foreground_patches(ink: Ink, stride: int) -> NDArray[np.bool_]:
    """Return which patches of `stride` pixels have foreground, in raster order, for each image of `ink`.

    The sides of `ink` (… × H × W) must be multiples of `stride`.
    """
    *batch_shape, height, width = ink.shape
    rows = ink.reshape(*batch_shape, height // stride, stride, width).max(-2)
    maxima = rows.reshape(*batch_shape, -1, stride).max(-1)
    return maxima >= maxima.max(-1, keepdims=True).clip(max=MIN_PATCH_FOREGROUND_LEVEL)


def stack_images(images: list[Ink], size_multiple: int | Sequence[int], margin_px: int = 0) -> Ink:
    """Stack `images`, padded at the bottom and right by at least `margin_px`.

    The sides become multiples of `size_multiple`, which is one number or one for height and one for width.
    """
    sides = np.max([image.shape for image in images], axis=0) + margin_px
    batch = np.zeros((len(images), *(sides + -sides % size_multiple)), np.uint8)
    for padded, image in zip(batch, images, strict=True):
        padded[: image.shape[0], : image.shape[1]] = image
    return batch
