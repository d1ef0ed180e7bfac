"""A raster that records the ground truth of what is drawn on it. Positions and widths are in pixels."""

import cmath
import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from inkmol.core.drawing import UNKNOWN_CHARACTER, Bond, Drawing, KeypointType, Point
from inkmol.core.geometry import normalise_vector
from inkmol.render.typeset import BOND_PX, Glyph, compute_bounds, shift_glyphs

SUBPIXEL_BITS = 4
SEARCH_STEP_PX = 0.05 * BOND_PX
EQUIVALENT_SYMBOLS = {"−": "-", "–": "-", "′": "'", "•": "·", "×": "x", "・": "·", "{": "(", "}": ")"}
FULL_WIDTH_ASCII = range(0xFF01, 0xFF5F)


class Canvas:
    """A foreground image, `ink`, with the points, bonds and labels that have been drawn on it."""

    def __init__(self, width: int, height: int) -> None:
        self.ink = np.zeros((height, width), np.uint8)
        self.points: list[Point] = []
        self.bonds: list[Bond] = []
        self.labels: list[tuple[int, ...]] = []

    def to_drawing(self) -> Drawing:
        return Drawing(tuple(self.points), tuple(self.bonds), tuple(self.labels))

    def add_keypoint(self, position: complex, keypoint_type: KeypointType = KeypointType.VERTEX) -> int:
        """Add a `keypoint_type` at `position` to the ground truth, without drawing it; return its index."""
        self.points.append(Point(position.real, position.imag, keypoint_type))
        return len(self.points) - 1

    def draw_label(self, glyphs: list[Glyph]) -> int:
        """Draw `glyphs` as one label, and return the index of its first point."""
        first_index, (height, width) = len(self.points), self.ink.shape
        for character, script, centre, bitmap in glyphs:
            rows, columns = bitmap.shape
            left, top = round(centre.real - columns / 2), round(centre.imag - rows / 2)
            if -columns < left < width and -rows < top < height:
                region = self.ink[max(top, 0) : top + rows, max(left, 0) : left + columns]
                visible = bitmap[max(-top, 0) : height - top, max(-left, 0) : width - left]
                np.maximum(region, visible, out=region)
            self.points.append(Point(left + columns / 2, top + rows / 2, _to_symbol(character), script))
        self.labels.append(tuple(range(first_index, len(self.points))))
        return first_index

    def try_draw_label(self, glyphs: list[Glyph], margin: float) -> bool:
        """Draw `glyphs` unless there is ink within `margin` of them, and return whether they were drawn."""
        box = compute_bounds(glyphs).expand_by(margin)
        if has_space := self.is_blank(box.centre, complex(box.width, box.height) / 2):
            self.draw_label(glyphs)
        return has_space

    def try_draw_beside(
        self, glyphs: list[Glyph], origin: complex, direction: complex, margin: float, step_count: int = 7
    ) -> bool:
        """Draw `glyphs` where there is `margin` pixels of space around them; return whether there was any.

        `origin`, `direction` and `step_count` define the search, as in `find_blank_position`.
        """
        box = compute_bounds(glyphs).expand_by(margin)
        centre = self.find_blank_position(origin, direction, complex(box.width, box.height) / 2, step_count)
        if centre is not None:
            self.draw_label(shift_glyphs(glyphs, centre - box.centre))
        return centre is not None

    def find_blank_position(
        self, origin: complex, direction: complex, half_size: complex, step_count: int
    ) -> complex | None:
        """Return the centre of the nearest blank rectangle of `half_size` in the unit `direction`, or None.

        The search starts with `origin` on the rectangle's edge, and takes `step_count` steps outwards.
        """
        start = 1 / max(abs(direction.real) / half_size.real, abs(direction.imag) / half_size.imag)
        centres = (origin + direction * (start + step * SEARCH_STEP_PX) for step in range(step_count))
        return next((centre for centre in centres if self.is_blank(centre, half_size)), None)

    def contains_position(self, position: complex, margin: float = 0) -> bool:
        """Return whether `position` lies within the canvas expanded by `margin`."""
        height, width = self.ink.shape
        return -margin <= position.real < width + margin and -margin <= position.imag < height + margin

    def rotate_content(self, angle: float, size: complex) -> None:
        """Rotate the image and its points by `angle` radians about the centre, and crop or pad to `size`."""
        rotation = cmath.rect(1, angle)
        offset = (size - complex(*self.ink.shape[::-1]) * rotation) / 2
        shift = offset + (rotation - 1) * (0.5 + 0.5j)  # OpenCV's origin is the centre of the first pixel
        matrix = [[rotation.real, -rotation.imag, shift.real], [rotation.imag, rotation.real, shift.imag]]
        self.ink = cv2.warpAffine(self.ink, np.array(matrix), (round(size.real), round(size.imag)))
        for index, point in enumerate(self.points):
            position = point.position * rotation + offset
            self.points[index] = point._replace(x=position.real, y=position.imag)

    def is_blank(self, centre: complex, half_size: complex) -> bool:
        """Return whether the rectangle `centre` ± `half_size` overlaps the canvas and contains no ink."""
        corners = centre - half_size, centre + half_size
        left, top, right, bottom = (max(0, int(side)) for z in corners for side in (z.real, z.imag))
        region = self.ink[top:bottom, left:right]
        return bool(region.size) and not region.any()

    def fill_polygon(self, vertices: Sequence[complex], level: int = 255) -> None:
        """Fill the convex polygon through `vertices` with the grey `level`."""
        cv2.fillConvexPoly(self.ink, _to_fixed_point(vertices), level, cv2.LINE_8, SUBPIXEL_BITS)

    def draw_line(
        self, start: complex, end: complex, width: float, *, has_caps: bool = True, level: int = 255
    ) -> None:
        """Draw a line from `start` to `end`, `width` pixels wide, in the grey `level`.

        With `has_caps`, it extends by half its width at each end.
        """
        # OpenCV fills every pixel that an edge touches, which adds one pixel to the width.
        cap = normalise_vector(end - start) * max(width - 1, 0) / 2
        normal = cap * 1j
        if has_caps:
            vertices = [start + normal, end + normal, end + cap, end - normal, start - normal, start - cap]
        else:
            vertices = [start + normal, end + normal, end - normal, start - normal]
        self.fill_polygon(vertices, level)

    def draw_polyline(self, path: Sequence[complex], width: float) -> None:
        """Draw lines of `width` pixels through the points of `path`."""
        thickness = max(1, round(width - 1))
        cv2.polylines(self.ink, [_to_fixed_point(path)], False, 255, thickness, cv2.LINE_8, SUBPIXEL_BITS)


def make_circle(centre: complex, radius: float) -> list[complex]:
    """Return a closed path of 28 segments that approximates the circle of `radius` around `centre`."""
    return [centre + cmath.rect(radius, step * math.tau / 28) for step in range(29)]


def _to_fixed_point(path: Sequence[complex]) -> np.ndarray:
    coordinates = np.array([(z - (0.5 + 0.5j)) * (1 << SUBPIXEL_BITS) for z in path]).view(float)
    return np.rint(coordinates).astype(np.int32).reshape(-1, 2)


@cache
def _to_symbol(character: str) -> str:
    """Return the symbol that represents `character` in the ground truth."""
    if character in ("''", "′′"):
        return '"'
    if ord(character) in FULL_WIDTH_ASCII:
        return chr(ord(character) - FULL_WIDTH_ASCII.start + ord("!"))
    is_known = character.isascii() or character in "·½⊕⊖±°"
    return character if is_known else EQUIVALENT_SYMBOLS.get(character, UNKNOWN_CHARACTER)
