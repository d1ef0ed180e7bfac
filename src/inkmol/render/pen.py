"""The strokes of each kind of bond. Positions and widths are in canvas pixels."""

import math
from random import Random
from typing import NamedTuple

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import normalise_vector
from inkmol.render.canvas import Canvas, make_circle
from inkmol.render.style import MIN_HASH_SPACING_BONDS, Style
from inkmol.render.typeset import BOND_PX

type Segment = tuple[complex, complex]


class Stroke(NamedTuple):
    """The visible part of a bond.

    Attributes:
        side: 1 or -1 for the side of a second line, or 0 for two lines symmetric about the axis.
        is_trimmed: whether further lines are shortened, at the start and at the end.
        overhang: how much longer a second line on one `side` is at each end.
        ring_size: the atom count of the smallest ring that contains the bond, or 0.
    """

    start: complex
    end: complex
    side: int
    is_trimmed: tuple[bool, bool]
    overhang: float = 0.0
    ring_size: int = 0

    def make_parallel(self, offset: complex, trim: complex) -> Segment:
        """Return the stroke shifted by `offset`, and shortened by `trim` at each trimmed end."""
        return self.start + offset + trim * self.is_trimmed[0], self.end + offset - trim * self.is_trimmed[1]


class Pen:
    """Draws bonds and related symbols on `canvas`, with proportions that are sampled once for `style`."""

    MIN_STROKE_LENGTH_PX = 0.1 * BOND_PX

    def __init__(self, canvas: Canvas, style: Style, rng: Random) -> None:
        self.canvas, self.style, self.rng = canvas, style, rng
        self.width, self.double_gap = style.line_width * BOND_PX, style.double_gap * BOND_PX
        self.wedge_width, self.inner_trim = style.wedge_width * BOND_PX, style.inner_trim * BOND_PX
        self.hash_width = min(self.width * rng.uniform(0.55, 1.1), 0.55 * style.hash_spacing * BOND_PX)
        self.tip_width = self.width * rng.choice((0.3, 1, 1))
        dropout_rates = style.sampling.line_dropout_rates
        self.dropout_rate = rng.choice(dropout_rates) if dropout_rates else 0

    def sample_label_margin(self) -> float:
        """Return the distance from a label to the end of the centre line of one of its bonds."""
        return (self.style.label_margin + self.style.line_width / 2) * BOND_PX

    def draw_bond(self, kind: BondKind, stroke: Stroke) -> None:
        """Draw the lines of a bond of `kind` along `stroke`."""
        start, end, canvas, rng = stroke.start, stroke.end, self.canvas, self.rng
        direction = normalise_vector(end - start)
        normal = direction * 1j
        half_tip, half_base = normal * self.tip_width / 2, normal * self.wedge_width / 2
        match kind:
            case BondKind.SINGLE:
                self._draw_solid_line(start, end)
            case BondKind.DOUBLE | BondKind.AROMATIC:
                first, second = self._compute_line_pair(stroke)
                self._draw_solid_line(*first)
                (self._draw_solid_line if kind is BondKind.DOUBLE else self.draw_dashed_line)(*second)
            case BondKind.TRIPLE:
                self._draw_solid_line(start, end)
                trim = direction * rng.choice((0, 0, self.inner_trim))
                for offset in (normal * self.double_gap * 0.9, normal * self.double_gap * -0.9):
                    canvas.draw_line(*stroke.make_parallel(offset, trim), self.width)
            case BondKind.CROSSED:
                first, second = self._compute_line_pair(stroke)
                canvas.draw_line(first[0], second[1], self.width)
                canvas.draw_line(second[0], first[1], self.width)
            case BondKind.WEDGE if rng.random() < 0.03:  # unfilled
                canvas.draw_polyline([start, end + half_base, end - half_base, start], self.width * 0.8)
            case BondKind.WEDGE:
                canvas.fill_polygon([start + half_tip, end + half_base, end - half_base, start - half_tip])
            case BondKind.HASH if self.style.hash_spacing < MIN_HASH_SPACING_BONDS:
                canvas.fill_polygon([start, end + half_base, end - half_base], rng.randint(60, 150))
            case BondKind.HASH:
                self._draw_hashes(start, end, self.tip_width + 1, self.wedge_width * rng.uniform(1, 1.25))
            case BondKind.BOLD:
                canvas.draw_line(start, end, max(self.width * 2.4, self.wedge_width * 0.7), has_caps=False)
            case BondKind.DASHED if rng.random() < 0.45:
                hash_length = self.wedge_width * rng.uniform(0.7, 1)
                self._draw_hashes(start, end, hash_length, hash_length)
            case BondKind.DASHED if rng.random() < 0.25:
                dot_count = max(4, round(abs(end - start) / (self.width * rng.uniform(2.2, 3.5) + 3)))
                for index in range(dot_count):
                    centre = start + (end - start) * index / (dot_count - 1)
                    canvas.fill_polygon(make_circle(centre, 0.6 * self.width))
            case BondKind.DASHED:
                self.draw_dashed_line(start, end)
            case BondKind.WAVY:
                self.draw_wavy_line(start, end)
            case BondKind.DATIVE:
                self.draw_arrow(start, end)

    def draw_dashed_line(self, start: complex, end: complex, scale: float = 1.0) -> None:
        """Draw at least three dashes from `start` to `end`. `scale` multiplies their random length."""
        dash_count = max(3, round(abs(end - start) / (self.rng.uniform(0.15, 0.28) * scale * BOND_PX)))
        duty_cycle = self.rng.uniform(0.45, 0.65)
        period = (end - start) / (dash_count - 1 + duty_cycle)
        for index in range(dash_count):
            dash = start + period * index, start + period * (index + duty_cycle)
            self.canvas.draw_line(*dash, self.width, has_caps=False)

    def draw_wavy_line(self, start: complex, end: complex) -> None:
        """Draw a wave of random period and amplitude from `start` to `end`."""
        rng, normal = self.rng, normalise_vector(end - start) * 1j
        half_period = max(rng.uniform(0.08, 0.17) * BOND_PX, self.width * 1.8)
        step_count = 6 * max(3, round(abs(end - start) / half_period))
        amplitude = normal * rng.uniform(0.04, 0.12) * BOND_PX * rng.choice((1, -1))
        is_tapered, exponent = rng.random() < 0.2, rng.choice((0.5, 0.7, 1))
        path = []
        for step in range(step_count + 1):
            fraction, sine = step / step_count, math.sin(step * math.pi / 6)
            height = math.copysign(abs(sine) ** exponent, sine) * (0.3 + 1.2 * fraction if is_tapered else 1)
            path.append(start + (end - start) * fraction + amplitude * height)
        self.canvas.draw_polyline(path, self.width)

    def draw_arrow(self, start: complex, end: complex) -> None:
        """Draw an arrow from `start`, with a filled head whose tip is at `end`."""
        head = normalise_vector(end - start) * self.rng.uniform(0.2, 0.32) * BOND_PX
        barb = head * 0.3j + normalise_vector(head) * 1j * self.width / 2
        self.canvas.draw_line(start, end - head / 2, self.width)
        self.canvas.fill_polygon((end, end - head + barb, end - head - barb))

    def _draw_solid_line(self, start: complex, end: complex) -> None:
        """Draw a line, or omit an axis-aligned one, which decimation can lose between rows or columns."""
        vector = end - start
        if min(abs(vector.real), abs(vector.imag)) > 2 or self.rng.random() >= self.dropout_rate:
            self.canvas.draw_line(start, end, self.width)

    def _compute_line_pair(self, stroke: Stroke) -> tuple[Segment, Segment]:
        """Return the two lines of a double bond."""
        direction = normalise_vector(stroke.end - stroke.start)
        offset = direction * 1j * self.double_gap
        if stroke.side:
            length = abs(stroke.end - stroke.start)
            trim = direction * min(self.inner_trim, length / 4)
            if stroke.ring_size in (3, 4) and self.inner_trim:  # the line ends on the corners' bisectors
                trim = direction * min(self.double_gap * math.tan(math.pi / stroke.ring_size), 0.36 * length)
            start, end = stroke.make_parallel(offset * stroke.side, trim)
            overhang = direction * stroke.overhang
            return (stroke.start, stroke.end), (start - overhang, end + overhang)
        # Some programs extend both lines to meet the adjacent bonds.
        extension = direction * self.double_gap * self.rng.choice((0, 0.29))
        return stroke.make_parallel(offset / 2, -extension), stroke.make_parallel(-offset / 2, -extension)

    def _draw_hashes(self, start: complex, end: complex, start_length: float, end_length: float) -> None:
        """Draw transverse lines whose length changes linearly from `start_length` to `end_length`."""
        count = max(3, round(abs(end - start) / (self.style.hash_spacing * BOND_PX)))
        first, last = self.rng.choice((0, 1, 1)), self.rng.choice((count, count, count - 0.5))
        for index in range(first, count + 1):
            fraction = index / count * last / count
            length = start_length + (end_length - start_length) * fraction
            centre, offset = start + (end - start) * fraction, normalise_vector(end - start) * 0.5j * length
            self.canvas.draw_line(centre - offset, centre + offset, self.hash_width, has_caps=False)
