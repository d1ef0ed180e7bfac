"""Resamples a foreground image at any scale and quarter turn, for the networks."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import AffineTransform

SIZE_MULTIPLE = 16  # of the sides of every network's input, in pixels
MARGIN_PX = 20
MAX_SCALED_PIXELS = 6_000_000
MIN_DESPECKLED_PIXELS = 4_000_000
DESPECKLE_CELL_PX = 16


class ScaledImage(NamedTuple):
    """Padded `ink`, rotated clockwise by `quarter_turns`; `to_source` maps its pixels to the source's."""

    ink: Ink
    quarter_turns: int
    to_source: AffineTransform

    @property
    def scale(self) -> float:
        return 1 / abs(self.to_source.x_axis)


class ImagePyramid:
    """Crops `source` to its foreground as `ink`, and caches its halvings for every stage that resamples it.

    `origin` is the position of the top left corner of `source`, in pixels.
    """

    def __init__(self, source: Ink, origin: complex = 0) -> None:
        left, top, width, height = _find_foreground_bounds(source)
        self.source, self.origin, self.is_blank = source, origin + complex(left, top), not width
        self.ink = source[top : top + height, left : left + width]
        self._levels = [self.ink]

    def resample(self, scale: float, quarter_turns: int = 0, margin_px: int = MARGIN_PX) -> ScaledImage:
        """Resize by `scale`, within MAX_SCALED_PIXELS, rotate clockwise by `quarter_turns`, and pad.

        Each edge gets `margin_px`, and the bottom and right get more to make the sides multiples of
        SIZE_MULTIPLE.
        """
        max_thin_scale = MAX_SCALED_PIXELS / (2 * margin_px + SIZE_MULTIPLE) / max(self.ink.shape)
        scale = min(scale, math.sqrt(MAX_SCALED_PIXELS / self.ink.size), max_thin_scale)
        level = max(0, math.floor(-math.log2(scale) + 1e-9))
        halved = self._get_level(level)
        ink, origin = rescale_ink(halved, scale * 2**level), self.origin
        x_axis = 2**level * halved.shape[1] / ink.shape[1] + 0j
        y_axis = 2**level * halved.shape[0] / ink.shape[0] * 1j
        for _ in range(quarter_turns):
            origin, x_axis, y_axis = origin + y_axis * len(ink), -y_axis, x_axis
            ink = cv2.rotate(ink, cv2.ROTATE_90_CLOCKWISE)
        bottom, right = (margin_px + -(side + 2 * margin_px) % SIZE_MULTIPLE for side in ink.shape)
        ink = cv2.copyMakeBorder(ink, margin_px, bottom, margin_px, right, cv2.BORDER_CONSTANT)
        origin -= margin_px * (x_axis + y_axis)
        return ScaledImage(ink, quarter_turns, AffineTransform(origin, x_axis, y_axis))

    def _get_level(self, level: int) -> Ink:
        """Exact halving is many times faster than any other area resize."""
        while len(self._levels) <= level:
            ink = self._levels[-1]
            ink = cv2.copyMakeBorder(ink, 0, ink.shape[0] % 2, 0, ink.shape[1] % 2, cv2.BORDER_CONSTANT)
            self._levels.append(cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[level]


def rescale_ink(ink: Ink, scale: float) -> Ink:
    """Resize `ink` by `scale` and stretch its maximum to 255, since downscaling fades thin lines."""
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    return ink if (peak := int(ink.max())) == 255 else cv2.convertScaleAbs(ink, alpha=255 / max(peak, 8))


def rotate_sample(ink: Ink, drawing: Drawing, quarter_turns: int) -> tuple[Ink, Drawing]:
    """Rotate `ink` and its `drawing` anticlockwise by `quarter_turns`."""
    for _ in range(quarter_turns % 4):
        ink = cv2.rotate(ink, cv2.ROTATE_90_COUNTERCLOCKWISE)
        drawing = drawing.transform_points(AffineTransform(len(ink) * 1j, -1j, 1))
    return ink, drawing


def _find_foreground_bounds(ink: Ink) -> tuple[int, int, int, int]:
    """In a large image this excludes isolated specks, which would make every resampling mostly margin."""
    left, top, width, height = cv2.boundingRect(ink)
    cell = DESPECKLE_CELL_PX
    if width * height < MIN_DESPECKLED_PIXELS or min(width, height) < 16 * cell:
        return left, top, width, height
    whole_cells = ink[: len(ink) // cell * cell, : ink.shape[1] // cell * cell]
    # A cell's mean level approximates its number of foreground pixels.
    levels = cv2.resize(whole_cells, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA)
    density = cv2.boxFilter(levels, cv2.CV_32F, (9, 9), normalize=False, borderType=cv2.BORDER_CONSTANT)
    x, y, dx, dy = (cell * side for side in cv2.boundingRect(cv2.inRange(density, 40, np.inf)))
    if not dx:
        return left, top, width, height
    left, top, width, height = cv2.boundingRect(ink[y : y + dy + cell, x : x + dx + cell])
    return x + left, y + top, width, height
