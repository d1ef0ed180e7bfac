"""The structures, text, arrows and plus signs of a page, upright and in units of its bond length."""

import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.core.geometry import AffineTransform, Box, normalise_vector
from inkmol.core.text import TextSpan
from inkmol.detect.layout import Arrow
from inkmol.extract.captions import parse_caption, parse_compound_label
from inkmol.extract.content import PageContent
from inkmol.extract.reactions.terms import is_term_text
from inkmol.extract.reactions.thresholds import THRESHOLDS


@dataclass(frozen=True, eq=False)
class Node:
    """A drawn `structure` or a `span` of text.

    Text `is_term` if it is a formula or a compound label. Its `owner` is the node that it is a caption of.
    """

    box: Box
    structure: Structure | None = None
    span: TextSpan | None = None
    is_term: bool = False
    owner: "Node | None" = None

    @property
    def text(self) -> str:
        return self.span.text if self.span else ""

    @cached_property
    def circle(self) -> tuple[complex, float]:
        """The centre of the box, and a radius that contains every result of `Ray.project_box`."""
        return self.box.centre, self.box.width + self.box.height


class Ray(NamedTuple):
    """A half-line from `origin` along the unit vector `direction`."""

    origin: complex
    direction: complex

    def project_point(self, position: complex) -> complex:
        """Return `position` with x along the ray and y across it."""
        return (position - self.origin) / self.direction

    def project_box(self, box: Box) -> Box:
        """Return the bounding box of `box` with x along the ray and y across it."""
        corners = [self.project_point(complex(x, y)) for x in (box.x, box.right) for y in (box.y, box.bottom)]
        return Box.from_points((corner.real, corner.imag) for corner in corners)


class Scheme(NamedTuple):
    """The `nodes` outside tables, the `arrows` and the `plus_signs` of a page. `to_page` gives its pixels."""

    nodes: tuple[Node, ...]
    arrows: tuple[Arrow, ...]
    plus_signs: tuple[complex, ...]
    to_page: AffineTransform


def build_scheme(content: PageContent, abbreviations: Abbreviations) -> Scheme:
    """Return the scheme of `content`, whose typed formulas may use `abbreviations`."""
    to_scheme = _compute_transform(content)
    axis, drawn = to_scheme.x_axis, list_drawn_nodes(content)
    heads = [
        arrow.head
        for arrow in content.arrows
        if abs((arrow.head - arrow.tail) * axis) > THRESHOLDS.max_false_arrow_bonds
    ]
    tables = [t.box for t in content.tables if not any(_contains_point(t.box, head) for head in heads)]
    spans = [
        span for span in content.spans if not any(_contains_point(table, span.box.centre) for table in tables)
    ]
    texts = [
        Node(to_scheme.transform_box(span.box), span=span, is_term=is_term_text(span.text, abbreviations))
        for span in spans
        if span.text.strip("+- ") and span.confidence >= THRESHOLDS.min_character_confidence ** len(span.text)
    ]
    texts = _remove_line_numbers(texts)
    owners = [*drawn, *(node for node in texts if node.is_term and not parse_compound_label(node.text))]
    texts = [replace(node, owner=owner) if (owner := _find_owner(node, owners)) else node for node in texts]
    arrows = [
        Arrow(tail * axis, head * axis, tuple(bend * axis for bend in bends), is_reversible)
        for tail, head, bends, is_reversible in content.arrows
    ]
    arrows = [
        arrow
        for arrow in arrows
        if sum(abs(end - start) for start, end in list_segments(arrow)) > THRESHOLDS.max_false_arrow_bonds
        or not _is_within_node(compute_arrow_box(arrow).centre, drawn + texts, to_scheme)
    ]
    positions = [*content.plus_signs, *(span.box.centre for span in spans if span.text == "+")]
    plus_signs = [z * axis for z in positions if not _is_within_node(z * axis, drawn + texts, to_scheme)]
    plus_signs += [position for node in texts if node.is_term for position in _list_edge_plus_signs(node)]
    return Scheme((*drawn, *texts), tuple(arrows), tuple(plus_signs), to_scheme.inverse)


def list_drawn_nodes(content: PageContent) -> list[Node]:
    """Return a node for each drawn structure of `content`."""
    to_scheme = _compute_transform(content)
    drawn = (s for s in content.structures if not s.parent and s.status is not Status.NO_STRUCTURE)
    return [Node(to_scheme.transform_box(structure.box), structure) for structure in drawn if structure.box]


def select_nearby(nodes: Iterable[Node], position: complex, radius_bonds: float) -> list[Node]:
    """Return the `nodes` that may be within `radius_bonds` of `position`. That is cheaper than projecting."""
    return [node for node in nodes if abs(node.circle[0] - position) < radius_bonds + node.circle[1]]


def list_segments(arrow: Arrow) -> list[tuple[complex, complex]]:
    """Return the start and end of each straight part of `arrow`, from its tail."""
    return list(pairwise((arrow.tail, *arrow.bends, arrow.head)))


def compute_arrow_box(arrow: Arrow) -> Box:
    """Return the bounding box of `arrow`."""
    return Box.from_points((point.real, point.imag) for point in (arrow.tail, *arrow.bends, arrow.head))


def get_end_rays(arrow: Arrow) -> tuple[Ray, Ray]:
    """Return the rays that point outwards from the tail and from the head of `arrow`."""
    points = arrow.tail, *arrow.bends, arrow.head
    tail_ray = Ray(arrow.tail, normalise_vector(arrow.tail - points[1]))
    return tail_ray, Ray(arrow.head, normalise_vector(arrow.head - points[-2]))


def compute_axis_offset(projected: Box) -> float:
    """Return the distance from the result of `Ray.project_box` to the ray's line; 0 if they cross."""
    return max(projected.y, -projected.bottom, 0)


def group_lines(nodes: Iterable[Node]) -> list[list[Node]]:
    """Return `nodes` in lines from top to bottom, each from left to right."""
    lines: list[list[Node]] = []
    for node in sorted(nodes, key=lambda node: node.box.centre.imag):
        if lines and node.box.centre.imag < lines[-1][0].box.bottom:
            lines[-1].append(node)
        else:
            lines.append([node])
    return [sorted(line, key=lambda node: node.box.x) for line in lines]


def _compute_transform(content: PageContent) -> AffineTransform:
    lengths = [s.drawing.compute_bond_length() for s in content.structures if s.drawing and not s.parent]
    lengths += content.exact_bond_lengths
    heights = [span.box.rotate_upright(content.quarter_turns).height for span in content.spans]
    from_text = [THRESHOLDS.bond_length_lines * height for height in heights]
    bond_length = statistics.median([*filter(None, lengths)] or [*filter(None, from_text)] or [1.0])
    axis = 1j**content.quarter_turns / bond_length
    return AffineTransform(0, axis, axis * 1j)


def _remove_line_numbers(texts: Sequence[Node]) -> list[Node]:
    """Remove the columns of multiples of five that number the lines of a patent."""
    numbers = [node for node in texts if re.fullmatch(r"5|[1-6][05]", node.text)]
    columns = {n: {m.text for m in numbers if n.box.compute_gaps(m.box)[0] < 0} for n in numbers}
    return [node for node in texts if len(columns.get(node, ())) < THRESHOLDS.min_line_number_count]


def _contains_point(box: Box, position: complex) -> bool:
    return box.x < position.real < box.right and box.y < position.imag < box.bottom


def _is_within_node(position: complex, nodes: Iterable[Node], to_scheme: AffineTransform) -> bool:
    """Return whether `position` is in the text of one of `nodes`, or at an atom within a drawing's box."""
    for node in nodes:
        if _contains_point(node.box, position):
            drawing = node.structure.drawing if node.structure else None
            atoms = drawing.transform_points(to_scheme).points if drawing else ()
            distance = min((abs(atom.position - position) for atom in atoms), default=0)
            if distance < THRESHOLDS.max_charge_distance_bonds:
                return True
    return False


def _list_edge_plus_signs(node: Node) -> list[complex]:
    """Return a position just outside `node` for a plus sign that starts or ends its text, as in `+ CO2`."""
    edges = [(node.text.startswith("+ "), node.box.x), (node.text.endswith(" +"), node.box.right)]
    return [complex(x, node.box.centre.imag) for has_sign, x in edges if has_sign]


def _find_owner(text: Node, candidates: Sequence[Node]) -> Node | None:
    """Return the nearest of the drawn or typed `candidates` that `text` is a caption of."""
    label = parse_caption(text.text).label

    def is_owner(node: Node) -> bool:
        gap_x, gap_y = node.box.compute_gaps(text.box)
        if gap_x >= 0 or gap_y >= THRESHOLDS.max_caption_gap_bonds or node is text:
            return False
        if node.structure and (
            text.text in node.structure.caption or _contains_point(node.box, text.box.centre)
        ):
            return True
        return (
            bool(label) and text.box.centre.imag > node.box.bottom and gap_y < THRESHOLDS.max_label_gap_bonds
        )

    nearby = select_nearby(candidates, text.circle[0], text.circle[1] + THRESHOLDS.max_caption_gap_bonds)
    return min(filter(is_owner, nearby), key=lambda node: node.box.compute_distance(text.box), default=None)
