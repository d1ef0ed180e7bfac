"""Plane geometry with y pointing down. A position or vector is a complex number, x + yj."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import add
from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """An axis-aligned rectangle from its top left corner, in pixels or, on a PDF page, in points."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_corners(cls, left: float, top: float, right: float, bottom: float) -> Box:
        """Return the box from the corner (`left`, `top`) to the corner (`right`, `bottom`)."""
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def from_points(cls, points: Iterable[tuple[float, float]]) -> Box:
        """Return the bounding box of `points`, which must not be empty."""
        xs, ys = zip(*points, strict=True)
        return cls.from_corners(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def from_union(cls, boxes: Iterable[Box]) -> Box:
        """Return the bounding box of `boxes`, which must not be empty."""
        xs, ys, widths, heights = zip(*boxes, strict=True)
        return cls.from_corners(min(xs), min(ys), max(map(add, xs, widths)), max(map(add, ys, heights)))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        x, y, width, height = self
        return x, y, x + width, y + height

    @property
    def centre(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    def contains_points(self, positions: np.ndarray) -> np.ndarray:
        """Return whether each of the complex `positions` is strictly inside."""
        x, y = positions.real, positions.imag
        return (self.x < x) & (x < self.right) & (self.y < y) & (y < self.bottom)

    def expand_by(self, margin: float) -> Box:
        """Return the box with `margin` added on every side."""
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def compute_gaps(self, other: Box) -> tuple[float, float]:
        """Return the horizontal and vertical gap to `other`; a gap is negative where the two overlap."""
        (x, y, width, height), (other_x, other_y, other_width, other_height) = self, other
        gap_x = max(x, other_x) - min(x + width, other_x + other_width)
        return gap_x, max(y, other_y) - min(y + height, other_y + other_height)

    def compute_distance(self, other: Box) -> float:
        """Return the shortest distance to `other`, or 0 if the two overlap."""
        gap_x, gap_y = self.compute_gaps(other)
        return math.hypot(max(gap_x, 0), max(gap_y, 0))

    def compute_gap_box(self, other: Box) -> Box:
        """Return the strip between this box and `other`."""
        start = max(self.x, other.x), max(self.y, other.y)
        return Box.from_points((start, (min(self.right, other.right), min(self.bottom, other.bottom))))

    def rotate_upright(self, quarter_turns: int) -> Box:
        """Return the box rotated clockwise about the origin by `quarter_turns`."""
        if not quarter_turns:
            return self
        return AffineTransform(0, 1j**quarter_turns, 1j ** (quarter_turns + 1)).transform_box(self)

    def to_slices(self) -> tuple[slice, slice]:
        """Return the row and column slices of an array, rounded and clipped at 0."""
        left, top, right, bottom = map(round, self.corners)
        return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))


@dataclass(frozen=True, slots=True)
class AffineTransform:
    """Maps (x, y) to `origin + x * x_axis + y * y_axis`. The two axes must be perpendicular."""

    origin: complex = 0
    x_axis: complex = 1
    y_axis: complex = 1j

    @classmethod
    def from_scale(cls, scale_x: float, scale_y: float) -> AffineTransform:
        """Return the transform that multiplies x by `scale_x` and y by `scale_y`."""
        return cls(0, scale_x, scale_y * 1j)

    def __call__(self, x: float, y: float) -> tuple[float, float]:
        position = self.origin + self.x_axis * x + self.y_axis * y
        return position.real, position.imag

    @property
    def inverse(self) -> AffineTransform:
        x_row, y_row = 1 / self.x_axis, 1 / self.y_axis
        origin, *axes = (complex((z * x_row).real, (z * y_row).real) for z in (-self.origin, 1, 1j))
        return AffineTransform(origin, *axes)

    def transform_box(self, box: Box) -> Box:
        """Return the image of `box`; any rotation must be a multiple of 90°."""
        (x, y), (end_x, end_y) = self(box.x, box.y), self(box.right, box.bottom)
        return Box.from_corners(min(x, end_x), min(y, end_y), max(x, end_x), max(y, end_y))


def cross_product(first: complex, second: complex) -> float:
    """Return the z component of `first` × `second`: positive if `second` is clockwise, with y downwards."""
    return first.real * second.imag - first.imag * second.real


def intersects_segment(a: complex, b: complex, c: complex, d: complex) -> bool:
    """Return whether the segment from `a` to `b` properly crosses the segment from `c` to `d`."""
    straddles_ab = cross_product(b - a, c - a) * cross_product(b - a, d - a) < 0
    return straddles_ab and cross_product(d - c, a - c) * cross_product(d - c, b - c) < 0


def normalise_vector(vector: complex) -> complex:
    """Return `vector` with length 1, or the x axis if it is 0."""
    return vector / abs(vector) if vector else 1


def find_largest_angular_gap(directions: Sequence[complex]) -> tuple[complex, float]:
    """Return the unit bisector of the largest angle between `directions`, and that angle in radians."""
    if not directions:
        return 1, math.tau
    angles = sorted(map(cmath.phase, directions))
    gap, start = max((b - a, a) for a, b in zip(angles, [*angles[1:], angles[0] + math.tau], strict=True))
    return cmath.rect(1, start + gap / 2), gap


def compute_segment_distances(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the n × m distances from `points` (n × 2) to the segments from `starts` to `ends` (m × 2)."""
    vectors = (ends - starts) @ (1, 1j)
    offsets = (points @ (1, 1j))[:, None] - starts @ (1, 1j)
    fractions = ((offsets * vectors.conj()).real / (np.abs(vectors) ** 2 + 1e-12)).clip(0, 1)
    return np.abs(offsets - fractions * vectors)
