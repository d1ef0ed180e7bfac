"""Freehand drawing: distorted layouts, curved strokes and irregular letters.

`Style.roughness` scales every distortion. Positions are in canvas pixels, except in `distort_layout`.
"""

import cmath
import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import Script
from inkmol.core.geometry import normalise_vector
from inkmol.render.canvas import Canvas
from inkmol.render.depiction import Depiction
from inkmol.render.pen_letters import rasterise_letter, sample_letter_forms
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, Glyph

MAX_STRETCHED_BONDS = 30
# Each point of a stroke: its fraction of the length, and the first three sine harmonics there.
STROKE_HARMONICS = [(step / 8, *(math.sin(math.pi * k * step / 8) for k in (1, 2, 3))) for step in range(9)]
# The control points of a glyph's displacement field, as fractions of its size from its centre.
GRID_Y, GRID_X = np.mgrid[-0.4:0.4:5j, -0.4:0.4:5j]


class FreehandCanvas(Canvas):
    """A canvas that distorts what is drawn on it. The ground truth follows the displaced glyphs."""

    def __init__(self, width: int, height: int, style: Style, rng: Random) -> None:
        super().__init__(width, height)
        self.style, self.rng, self.noise_rng = style, rng, np.random.default_rng(rng.getrandbits(32))
        self.slant, self.overshoot = rng.gauss(0.05, 0.12), rng.gauss(0, 0.02) * BOND_PX
        self.has_hatched_wedges = rng.random() < 0.45
        self.text_stroke_width = style.line_width * BOND_PX * rng.uniform(0.8, 1.1)
        self.letter_forms = sample_letter_forms(rng.choice((0, 0.5, 1, 1)), rng)
        self.curvature = rng.choice((1, 1, 1.7))

    def draw_line(
        self, start: complex, end: complex, width: float, *, has_caps: bool = True, level: int = 255
    ) -> None:
        if level != 255:
            super().draw_line(start, end, width, has_caps=has_caps, level=level)
            return
        rng, roughness = self.rng, self.style.roughness
        length, direction = abs(end - start), normalise_vector(end - start)
        if not self.contains_position((start + end) / 2, margin=length / 2 + 0.15 * BOND_PX):
            return
        extension = direction * min(1.0, 0.35 + length / BOND_PX)
        start += self._sample_offset(0.016) - extension * rng.gauss(self.overshoot, 2.8 * roughness)
        end += self._sample_offset(0.016) + extension * rng.gauss(self.overshoot, 2.8 * roughness)
        normal = direction * 1j * length * roughness * self.curvature
        first, second, third = (normal * rng.gauss(0, sigma) for sigma in (0.028, 0.012, 0.005))
        path = [
            start + (end - start) * t + first * a + second * b + third * c for t, a, b, c in STROKE_HARMONICS
        ]
        is_long = length > 0.5 * BOND_PX
        if is_long and rng.random() < 0.08:  # a hook where the pen is lifted
            path.append(path[-1] + cmath.rect(rng.uniform(0.03, 0.08) * BOND_PX, rng.uniform(0, math.tau)))
        super().draw_polyline(path, width * rng.uniform(0.85, 1.2))
        if is_long and rng.random() < 0.03:  # a blot where the pen rests
            super().draw_polyline(path[-1:] * 2, min(width * rng.uniform(1.3, 2), 0.16 * BOND_PX))
        if is_long and rng.random() < 0.02:  # a retraced stroke
            super().draw_polyline([z + direction * 0.6j * width for z in path[rng.randrange(4) :]], width)

    def draw_polyline(self, path: Sequence[complex], width: float) -> None:
        offsets = [self._sample_offset(0.035) for _ in range(5)]
        displacements = np.interp(np.linspace(0, 4, len(path)), range(5), offsets)
        super().draw_polyline((np.array(path) + displacements).tolist(), width)

    def fill_polygon(self, vertices: Sequence[complex], level: int = 255) -> None:
        if level != 255:
            super().fill_polygon(vertices, level)
            return
        vertices = [vertex + self._sample_offset(0.018) for vertex in vertices]
        rng, width = self.rng, self.style.line_width * BOND_PX
        is_hatched = self.has_hatched_wedges and len(vertices) == 4  # only a wedge has four vertices
        super().draw_polyline([*vertices, vertices[0]], width if is_hatched else 0.7 * width)
        if not is_hatched:
            super().fill_polygon(vertices)
            return
        tip = (vertices[0] + vertices[3]) / 2
        for _ in range(rng.randint(1, 6)):
            end = vertices[1] + (vertices[2] - vertices[1]) * rng.random()
            super().draw_polyline([tip + (end - tip) * rng.uniform(0, 0.5), end], width)

    def draw_label(self, glyphs: list[Glyph]) -> int:
        return super().draw_label([self._distort_glyph(glyph) for glyph in glyphs])

    def _sample_offset(self, sigma_bonds: float) -> complex:
        return _sample_vector(sigma_bonds * BOND_PX * self.style.roughness, self.rng)

    def _distort_glyph(self, glyph: Glyph) -> Glyph:
        """Warp and displace `glyph`, and give it the stroke width of the pen."""
        if glyph.character == "•" or not self.contains_position(glyph.centre, max(glyph.bitmap.shape) / 2):
            return glyph
        font_style, strength = self.style.font_style, 0.4 + 0.6 * self.style.roughness
        cap_height = font_style.cap_height * BOND_PX
        height = cap_height * (1 if glyph.script is Script.BASE else font_style.script_scale)
        # These limits keep the counters of small letters open and the strokes of thin fonts connected.
        target_width = min(self.text_stroke_width, 0.2 * height, 0.24 * max(glyph.bitmap.shape))
        if form := self.letter_forms.get(glyph.character):
            rows, columns = glyph.bitmap.shape
            width = rows * 0.7 if glyph.character in "Il" else min(max(columns, 0.55 * rows), 1.1 * rows)
            size = complex(width * self.rng.uniform(0.8, 1.15), rows * self.rng.uniform(0.85, 1.12))
            bitmap = rasterise_letter(
                form, size, self.slant + self.rng.gauss(0, 0.07), target_width, self.rng
            )
        else:
            stroke_width = _measure_stroke_width(glyph.bitmap)
            radius = (max(target_width, 0.62 * stroke_width) - stroke_width) / 2
            bitmap = _resize_strokes(self._warp_bitmap(glyph.bitmap, strength), radius)
        left, top, columns, rows = cv2.boundingRect(bitmap)
        if not columns:
            return glyph
        offset = complex(self.rng.gauss(0, 0.035), self.rng.gauss(0, 0.06)) * cap_height * strength
        bitmap = bitmap[top : top + rows, left : left + columns]
        return glyph._replace(centre=glyph.centre + offset, bitmap=bitmap)

    def _warp_bitmap(self, bitmap: Ink, strength: float) -> Ink:
        """Return a padded copy of `bitmap` under a random affine map and a smooth displacement field."""
        gauss, size = self.rng.gauss, max(bitmap.shape)
        padding = 6 + size // 4
        bitmap = cv2.copyMakeBorder(bitmap, padding, padding, padding, padding, cv2.BORDER_CONSTANT)
        rows, columns = bitmap.shape
        angle, scale_y = gauss(0, 0.09) * strength, math.exp(gauss(0, 0.08) * strength)
        scale_x, xs, ys = scale_y * math.exp(gauss(0, 0.1) * strength), GRID_X * columns, GRID_Y * rows
        field = self.noise_rng.normal(0, 0.04 * strength * size, (5, 5, 2)).astype(np.float32)
        field[..., 0] += xs * (scale_x - 1) + ys * (self.slant + angle)
        field[..., 1] += ys * (scale_y - 1) - xs * angle
        dense_field = cv2.resize(field, (columns, rows), interpolation=cv2.INTER_CUBIC)
        dense_field[..., 0] += np.arange(columns, dtype=np.float32)
        dense_field[..., 1] += np.arange(rows, dtype=np.float32)[:, None]
        return cv2.remap(bitmap, dense_field, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


def distort_layout(depiction: Depiction, style: Style, rng: Random) -> None:
    """Lengthen the bonds to labels in `depiction`, then apply a shear, a smooth warp and noise to its nodes.

    The amounts scale with the cap height and the roughness of `style`.
    """
    nodes, roughness, neighbours = depiction.nodes, style.roughness, depiction.get_neighbours()
    stretch = rng.uniform(0.1, 1.1) * style.font_style.cap_height
    length_sigma = rng.choice((0.1, 0.1, 0.3)) * roughness
    ring_nodes = {index for ring in depiction.rings for index in ring}
    ring_scale = 1 + stretch * sum(bool(nodes[index].parts) for index in ring_nodes) / max(len(ring_nodes), 1)
    for node in nodes:  # a ring is drawn larger to make space for its labels
        node.position *= ring_scale
    for edge in rng.sample(depiction.edges, min(len(depiction.edges), MAX_STRETCHED_BONDS)):
        if ring_nodes.issuperset((edge.start, edge.end)):
            continue
        label_count = bool(nodes[edge.start].parts) + bool(nodes[edge.end].parts)
        extension = stretch * label_count * rng.uniform(0.5, 1.1) + rng.gauss(0, length_sigma)
        extension = max(extension, -0.15 if label_count else -0.45)
        vector = depiction.get_vector(edge.start, edge.end) / ring_scale
        shift = vector * (1 - ring_scale + extension)
        is_terminal = len(neighbours[edge.end]) == 1
        for index in [edge.end] if is_terminal else depiction.find_branch(edge.start, edge.end) or []:
            nodes[index].position += shift
    shear = complex(rng.gauss(0, 0.085), rng.gauss(0, 0.055)) * roughness
    frequencies = [cmath.rect(rng.uniform(0.4, 1.3), rng.uniform(0, math.tau)) for _ in range(3)]
    waves = [(frequency, rng.uniform(0, math.tau), _sample_vector(0.09, rng)) for frequency in frequencies]
    for node in nodes:
        z = node.position
        warp = sum(
            amplitude * math.sin((z * frequency).real + phase) for frequency, phase, amplitude in waves
        )
        node.position += z.conjugate() * shear + (warp + _sample_vector(0.07, rng)) * roughness


def _sample_vector(sigma: float, rng: Random) -> complex:
    return complex(rng.gauss(0, sigma), rng.gauss(0, sigma))


def _measure_stroke_width(bitmap: Ink) -> float:
    """Return the mean stroke width of `bitmap`, in pixels, from its area and perimeter."""
    mask = (bitmap > 127).view(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    perimeter = sum(cv2.arcLength(contour, True) for contour in contours)
    return 2 * cv2.countNonZero(mask) / max(perimeter, 2)


def _resize_strokes(bitmap: Ink, radius: float) -> Ink:
    """Binarise `bitmap` and dilate it by `radius` pixels; if that is negative, erode all but its ridges."""
    mask = (bitmap > 110).view(np.uint8)
    if radius >= 0:
        is_foreground = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) <= radius + 0.3
    else:
        distances = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        is_ridge = (distances >= cv2.dilate(distances, np.ones((3, 3), np.uint8)) - 0.5) & (mask > 0)
        is_foreground = (distances > 0.5 - radius) | is_ridge
    return is_foreground.view(np.uint8) * np.uint8(255)
