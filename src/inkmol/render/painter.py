"""Rasterisation of a depiction onto a canvas."""

import cmath
import math
from dataclasses import replace
from random import Random

import cv2

from inkmol.core.drawing import Bond, BondKind, KeypointType
from inkmol.core.geometry import Box, cross_product, find_largest_angular_gap, normalise_vector
from inkmol.render.annotations import try_draw_text
from inkmol.render.attachments import draw_attachment_mark, draw_disconnection_mark, draw_shaded_disc
from inkmol.render.brackets import draw_repeat
from inkmol.render.canvas import Canvas, make_circle
from inkmol.render.depiction import Depiction, Edge
from inkmol.render.freehand_pen import FreehandPen
from inkmol.render.hand_drawn import FreehandCanvas
from inkmol.render.labels import clip_at_disc, clip_bond, format_charge, typeset_label
from inkmol.render.pen import Pen, Segment, Stroke
from inkmol.render.sampling import sample_bernoulli
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, Glyph, compute_bounds, shift_glyphs, typeset_line

TWO_LINE_KINDS = (BondKind.DOUBLE, BondKind.AROMATIC, BondKind.CROSSED)
MAX_LABEL_DISC_RADIUS_PX = 0.65 * BOND_PX


class Painter:
    """Draws `depiction` on a new canvas, which shows the `viewport`, in bond lengths.

    `point_indices` maps a node's index to its first point on the canvas, and `glyphs` to its label.
    `discs` maps it to the centre and radius of the disc behind that label, if there is one.
    """

    def __init__(self, depiction: Depiction, viewport: Box, style: Style, rng: Random) -> None:
        self.depiction, self.style, self.rng = depiction, style, rng
        self.origin = complex(viewport.x, viewport.y)
        self.nodes, self.neighbours = depiction.nodes, depiction.get_neighbours()
        size = round(viewport.width * BOND_PX), round(viewport.height * BOND_PX)
        self.canvas = FreehandCanvas(*size, style, rng) if style.roughness else Canvas(*size)
        self.pen = self.bold_pen = (FreehandPen if style.roughness else Pen)(self.canvas, style, rng)
        bold_width = min(style.line_width * 1.7, style.double_gap - 0.06, 0.08)
        if depiction.bold_nodes and bold_width > style.line_width:
            self.bold_pen = Pen(self.canvas, replace(style, line_width=bold_width), rng)
        self.point_indices: dict[int, int] = {}
        self.glyphs: dict[int, list[Glyph]] = {}
        self.discs: dict[int, tuple[complex, float]] = {}

    def draw_depiction(self) -> Canvas:
        """Draw the nodes and edges that are on or near the canvas, and return the canvas."""
        depiction, nodes, style, rng = self.depiction, self.nodes, self.style, self.rng
        visible = {index for index, node in enumerate(nodes) if self._is_near_canvas(node.position)}
        edges = [edge for edge in depiction.edges if edge.start in visible or edge.end in visible]
        indices = sorted(visible.union(*((edge.start, edge.end) for edge in edges)))
        labelled = [index for index in indices if nodes[index].parts]
        charge_in_label = {index for index in labelled if rng.random() >= style.loose_charges}
        for ring in depiction.tinted_rings:
            outline = [self._to_pixels(nodes[index].position) for index in ring]
            self.canvas.fill_polygon(outline, rng.randint(15, 110))
        if depiction.shaded_nodes:
            self._draw_shading(edges)
        for index in indices:
            self._draw_node(index, nodes[index].charge if index in charge_in_label else 0)
        rng.shuffle(edges)
        for drawn_count, edge in enumerate(edges):
            if style.has_crossing_gaps:
                self._erase_crossings(edge, edges[:drawn_count])
            self._draw_edge(edge)
        if sample_bernoulli(style.sampling.disconnection_probability, rng):
            self._draw_disconnection(edges)
        for ring in depiction.circled_rings:
            self._draw_aromatic_circle(ring)
        for index in indices:
            if nodes[index].attachment:
                bond = depiction.get_vector(index, self.neighbours[index][0]) * BOND_PX
                draw_attachment_mark(self.pen, self._to_pixels(nodes[index].position), bond, rng)
            if nodes[index].charge and index not in charge_in_label:
                self._draw_detached_charge(index)
        for bonds, repeat_count in depiction.repeats:
            segments = [self._get_segment(Edge(*bond)) for bond in bonds]
            draw_repeat(self.canvas, segments, repeat_count, style, rng)
        for ring, markup in depiction.ring_labels:
            centre = self._to_pixels(depiction.get_ring_centre(ring))
            try_draw_text(self.canvas, markup, style.font_style, centre, 0.02)
        return self.canvas

    def _to_pixels(self, position: complex) -> complex:
        return (position - self.origin) * BOND_PX

    def _is_near_canvas(self, position: complex) -> bool:
        (height, width), pixel = self.canvas.ink.shape, self._to_pixels(position)
        margin_x, margin_y = 1.5 * BOND_PX, 0.7 * BOND_PX
        return -margin_x < pixel.real < width + margin_x and -margin_y < pixel.imag < height + margin_y

    def _get_directions(self, index: int) -> list[complex]:
        return self.depiction.get_directions(index, self.neighbours[index])

    def _get_segment(self, edge: Edge) -> Segment:
        """Return the pixel positions of the ends of `edge`, before clipping at labels."""
        start, end = self.nodes[edge.start], self.nodes[edge.end]
        return self._to_pixels(start.get_anchor(end)), self._to_pixels(end.get_anchor(start))

    def _draw_shading(self, edges: list[Edge]) -> None:
        """Draw grey discs at the shaded nodes, grey bands along those of `edges` that join them, or both."""
        rng, shaded_nodes = self.rng, self.depiction.shaded_nodes
        level, radius, width = rng.randint(25, 135), rng.uniform(0.15, 0.36), rng.uniform(0.16, 0.45)
        has_discs, has_bands = rng.choice(((True, True), (True, True), (True, False), (False, True)))
        for index in shaded_nodes if has_discs else ():
            centre = self._to_pixels(self.nodes[index].position)
            self.canvas.fill_polygon(make_circle(centre, radius * BOND_PX), level)
        for edge in edges if has_bands else ():
            if edge.start in shaded_nodes and edge.end in shaded_nodes:
                self.canvas.draw_line(*self._get_segment(edge), width * BOND_PX, level=level)

    def _draw_node(self, index: int, charge: int) -> None:
        node, style, rng = self.nodes[index], self.style, self.rng
        position = self._to_pixels(node.position)
        if not node.parts:
            keypoint_type = KeypointType.VERTEX if node.circle_gap is None else KeypointType.CIRCLE
            keypoint_type = KeypointType.ATTACHMENT if node.attachment else keypoint_type
            self.point_indices[index] = self.canvas.add_keypoint(position, keypoint_type)
            return
        charge_markup = format_charge(charge, style, rng) if charge else ""
        sigma = 0.035 * style.roughness
        position += complex(rng.gauss(0, 0.012 + sigma), rng.gauss(0, 0.02 + sigma)) * BOND_PX
        glyphs = typeset_label(node, self._get_directions(index), charge_markup, style, rng)
        self.glyphs[index] = glyphs = shift_glyphs(glyphs, position)
        if len(self.neighbours[index]) == 1 and sample_bernoulli(style.sampling.label_disc_probability, rng):
            self._draw_label_disc(index)
        elif sample_bernoulli(style.sampling.pale_label_probability, rng):
            gain = rng.uniform(0.45, 0.9)
            glyphs = [_scale_intensity(glyph, gain) for glyph in glyphs]
        if sample_bernoulli(self.pen.dropout_rate, rng):
            glyphs = [_scale_intensity(glyph, 0) if glyph.character in "li" else glyph for glyph in glyphs]
        self.point_indices[index] = self.canvas.draw_label(glyphs)

    def _draw_label_disc(self, index: int) -> None:
        """Draw a flat or shaded disc behind the label of the node `index`, unless the label is too wide."""
        box, rng = compute_bounds(self.glyphs[index]), self.rng
        radius = math.hypot(box.width, box.height) / 2 + rng.uniform(0.02, 0.14) * BOND_PX
        if radius < MAX_LABEL_DISC_RADIUS_PX:
            draw_shaded_disc(self.pen, box.centre, radius, rng)
            self.discs[index] = box.centre, radius

    def _draw_edge(self, edge: Edge) -> None:
        start, end = self._get_segment(edge)
        tips, point_indices, is_trimmed = [], [], []
        for index, anchor, target in ((edge.start, start, end), (edge.end, end, start)):
            glyphs, circle_gap = self.glyphs.get(index), self.nodes[index].circle_gap or 0
            tip, glyph_index = (
                clip_bond(glyphs, anchor, target, self.pen.sample_label_margin()) if glyphs else (anchor, 0)
            )
            if index in self.discs:
                tip = clip_at_disc(tip, normalise_vector(target - anchor), *self.discs[index])
            tips.append(tip + normalise_vector(target - anchor) * circle_gap * BOND_PX)
            point_indices.append(self.point_indices[index] + glyph_index)
            is_trimmed.append(not glyphs and len(self.neighbours[index]) > 1)
        direction = normalise_vector(end - start)
        if ((tips[1] - tips[0]) / direction).real < self.pen.MIN_STROKE_LENGTH_PX:
            tips = [sum(tips) / 2 + direction * self.pen.MIN_STROKE_LENGTH_PX * sign / 2 for sign in (-1, 1)]
        side = ring_size = 0
        if edge.kind in TWO_LINE_KINDS:
            rings = [ring for ring in self.depiction.rings if edge.start in ring and edge.end in ring]
            side, ring_size = self._choose_side(edge, direction, rings), min(map(len, rings), default=0)
        pen = self.bold_pen if self.depiction.bold_nodes.issuperset((edge.start, edge.end)) else self.pen
        is_between_labels = edge.start in self.glyphs and edge.end in self.glyphs
        overhang = self.style.second_line_overhang * BOND_PX * is_between_labels
        stroke = Stroke(tips[0], tips[1], side, (is_trimmed[0], is_trimmed[1]), overhang, ring_size)
        pen.draw_bond(edge.kind, stroke)
        self.canvas.bonds.append(Bond(point_indices[0], point_indices[1], edge.kind))

    def _choose_side(self, edge: Edge, direction: complex, rings: list[list[int]]) -> int:
        """Return the `Stroke.side` of a second line: inside one of `rings`, or towards more neighbours."""
        rng, ends = self.rng, (edge.start, edge.end)
        if rings:
            to_centre = self.depiction.get_ring_centre(rng.choice(rings)) - self.nodes[edge.start].position
            inner_side = 1 if cross_product(direction, to_centre) > 0 else -1
            return inner_side if rng.random() < 0.98 else rng.choice((0, -inner_side))
        bias = sum(cross_product(direction, bond) for index in ends for bond in self._get_directions(index))
        min_degree, max_degree = sorted(len(self.neighbours[index]) for index in ends)
        is_symmetric = (min_degree == 1 and max_degree != 2) or all(index in self.glyphs for index in ends)
        if (is_symmetric or self.style.has_centred_double_bonds) and rng.random() < 0.9:
            return 0
        return 1 if bias + rng.uniform(-0.3, 0.3) > 0 else -1

    def _erase_crossings(self, edge: Edge, drawn_edges: list[Edge]) -> None:
        """Erase a gap in each of `drawn_edges` where `edge` crosses it."""
        start, end = self._get_segment(edge)
        nodes, ends = self.nodes, (edge.start, edge.end)
        for other in drawn_edges:
            is_distant = abs(nodes[other.start].position - nodes[edge.start].position) > 2.5
            if is_distant or other.start in ends or other.end in ends:
                continue
            other_start, other_end = self._get_segment(other)
            other_vector = other_end - other_start
            if determinant := cross_product(end - start, other_vector):
                fraction = cross_product(other_start - start, other_vector) / determinant
                other_fraction = cross_product(other_start - start, end - start) / determinant
                if 0 < fraction < 1 and 0.15 < other_fraction < 0.85:
                    centre = other_start + other_vector * other_fraction
                    extent = normalise_vector(other_vector) * self.rng.uniform(0.08, 0.17) * BOND_PX
                    width = self.pen.width + 3
                    self.canvas.draw_line(centre - extent, centre + extent, width, level=0, has_caps=False)

    def _draw_disconnection(self, edges: list[Edge]) -> None:
        """Mark the first of `edges` that is a single bond between two unlabelled inner atoms."""
        for edge in edges:
            is_inner = all(
                len(self.neighbours[i]) > 1 and i not in self.glyphs for i in (edge.start, edge.end)
            )
            if is_inner and edge.kind is BondKind.SINGLE:
                draw_disconnection_mark(self.pen, *self._get_segment(edge), self.rng)
                return

    def _draw_aromatic_circle(self, ring: list[int]) -> None:
        """Draw the circle as an ellipse with the foreshortening of `ring`."""
        centre, size = self.depiction.get_ring_centre(ring), len(ring)
        if not self._is_near_canvas(centre):
            return
        min_fraction = 0.3 if self.style.roughness else 0.5  # of the ring's inradius
        scale = BOND_PX * math.cos(math.pi / size) * self.rng.triangular(min_fraction, 0.97, 0.65) / size
        # The Fourier coefficients of the ring's vertices at frequencies 1 and -1 define its ellipse.
        phasors = {index: cmath.rect(1, math.tau * step / size) for step, index in enumerate(ring)}
        forward, backward = (
            scale * sum((self.nodes[index].position - centre) * phasors[index] ** power for index in ring)
            for power in (-1, 1)
        )
        outline = [self._to_pixels(centre) + forward * z + backward / z for z in make_circle(0, 1)]
        self.canvas.draw_polyline(outline, self.pen.width)
        if all(node.circle_gap is None or abs(node.position - centre) > 0.3 for node in self.nodes):
            self.canvas.add_keypoint(self._to_pixels(centre), KeypointType.CIRCLE)

    def _draw_detached_charge(self, index: int) -> None:
        """Draw a node's charge as a separate label in blank space nearby, if there is any."""
        node, rng = self.nodes[index], self.rng
        glyphs = typeset_line(format_charge(node.charge, self.style, rng), self.style.font_style)
        origin = self._to_pixels(node.position) - compute_bounds(glyphs).centre
        free_direction, _ = find_largest_angular_gap(self._get_directions(index))
        for attempt in range(12):
            jitter = complex(rng.gauss(0, 0.3), rng.gauss(-0.2, 0.3)) * (1 + attempt / 3)
            distance = BOND_PX * (rng.uniform(0.25, 0.45) + 0.02 * attempt)
            offset = origin + normalise_vector(free_direction + jitter) * distance
            if self.canvas.try_draw_label(shift_glyphs(glyphs, offset), 0.03 * BOND_PX):
                return


def _scale_intensity(glyph: Glyph, gain: float) -> Glyph:
    return glyph._replace(bitmap=cv2.convertScaleAbs(glyph.bitmap, alpha=gain))
