"""The ways in which hand-drawn bonds differ from printed ones. Positions are in canvas pixels."""

import cmath
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import normalise_vector
from inkmol.render.canvas import Canvas
from inkmol.render.pen import Pen, Segment, Stroke
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX

# By kind: the probability that a bond is detached from its vertices, and the largest gap relative to it.
DETACHMENTS = {
    BondKind.SINGLE: (0.03, 0.12),
    BondKind.DOUBLE: (0.2, 0.28),
    BondKind.TRIPLE: (0.55, 0.3),
    BondKind.HASH: (0.5, 0.25),
}


class FreehandPen(Pen):
    """A pen with uneven gaps, detached bonds, unequal parallel lines, coarse hashes and large arrowheads."""

    MIN_STROKE_LENGTH_PX = 0.22 * BOND_PX

    def __init__(self, canvas: Canvas, style: Style, rng: Random) -> None:
        super().__init__(canvas, style, rng)
        self.hash_width = min(self.width, 0.5 * style.hash_spacing * BOND_PX)

    def sample_label_margin(self) -> float:
        return max(
            0, super().sample_label_margin() + self.rng.gauss(0, 0.07) * self.style.roughness * BOND_PX
        )

    def draw_bond(self, kind: BondKind, stroke: Stroke) -> None:
        rng, vector = self.rng, stroke.end - stroke.start
        probability, max_gap = DETACHMENTS.get(kind, (0, 0))
        if rng.random() < probability:
            start_gap, end_gap = (rng.uniform(0.03, max_gap) * is_trimmed for is_trimmed in stroke.is_trimmed)
            stroke = stroke._replace(
                start=stroke.start + vector * start_gap, end=stroke.end - vector * end_gap
            )
        if kind is not BondKind.TRIPLE or rng.random() < 0.25:
            super().draw_bond(kind, stroke)
            return
        self.canvas.draw_line(stroke.start, stroke.end, self.width)
        vector = stroke.end - stroke.start
        scale = rng.choice((0.2, 1, 1))
        trims = [vector * scale * rng.uniform(0, 0.3 if is_inner else 0.15) for is_inner in stroke.is_trimmed]
        gap = max(self.double_gap, rng.choice((0, 0, rng.uniform(0.15, 0.33))) * BOND_PX)
        for side in (1j, -1j):
            offset = normalise_vector(vector) * side * gap * rng.uniform(0.75, 1.15)
            self.canvas.draw_line(
                stroke.start + offset + trims[0], stroke.end + offset - trims[1], self.width
            )

    def draw_arrow(self, start: complex, end: complex) -> None:
        rng = self.rng
        head = normalise_vector(end - start) * min(rng.uniform(0.18, 0.45) * BOND_PX, 0.6 * abs(end - start))
        barb = head * 1j * rng.uniform(0.35, 0.7)
        self.canvas.draw_line(start, end, self.width)
        if rng.random() < 0.65:
            self.canvas.fill_polygon((end, end - head + barb, end - head - barb))
        else:
            self.canvas.draw_polyline((end - head + barb, end, end - head - barb), self.width)

    def _compute_line_pair(self, stroke: Stroke) -> tuple[Segment, Segment]:
        """Vary the length of the second line, and its distance from the first at each end."""
        first, (start, end) = super()._compute_line_pair(stroke)
        rng, vector = self.rng, end - start
        outwards = normalise_vector(vector) * 1j * (stroke.side or -1)
        clearance = self.double_gap - self.width
        start += outwards * clearance * rng.uniform(-0.7, 0.4) + vector * rng.uniform(-0.06, 0.14)
        max_spread, max_overhang = (0.4, 0.06) if stroke.is_trimmed[1] else (0.9, 0.15)
        end += outwards * clearance * rng.uniform(-0.4, max_spread) - vector * rng.uniform(
            -max_overhang, 0.16
        )
        return first, (start, end)

    def _draw_hashes(self, start: complex, end: complex, start_length: float, end_length: float) -> None:
        rng, vector = self.rng, end - start
        count = max(3, round(abs(vector) / (self.style.hash_spacing * BOND_PX) * rng.uniform(0.75, 1.15)))
        normal = normalise_vector(vector) * cmath.rect(0.5, rng.gauss(0, 0.2)) * 1j
        start_length = max(start_length, end_length * rng.uniform(0, 0.45))
        for index in range(count):
            fraction = (index + 0.6) / (count - 0.4)
            centre = start + vector * fraction
            offset = normal * (start_length + (end_length - start_length) * fraction) * rng.uniform(0.9, 1.15)
            self.canvas.draw_line(centre - offset, centre + offset, self.hash_width)
