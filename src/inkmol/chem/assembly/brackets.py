"""Detects tall brackets, and applies the multiplier or charge of a pair that encloses whole fragments."""

import itertools
import re
from typing import NamedTuple

from inkmol.chem.assembly.charges import parse_charge
from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.multipliers import apply_multiplier, apply_prefix_multiplier
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.labels.salts import MULTIPLIER
from inkmol.core.drawing import KeypointType
from inkmol.core.geometry import cross_product, intersects_segment
from inkmol.core.issues import IssueCode

MAX_TIP_COUNT = 40
_ION_COUNT = re.compile(r"[)\]]?([0-9]{1,2}|[xnm])")


class Bracket(NamedTuple):
    """One bracket: its point indices, and the positions of its two tips."""

    points: tuple[int, ...]
    top: complex
    bottom: complex
    is_opening: bool

    @property
    def normal(self) -> complex:
        """The unit vector towards the enclosed side. For a horizontal opening bracket it points down."""
        normal = (self.bottom - self.top) * 1j or 1
        return normal / abs(normal) * (1 if (normal.real + 0.3 * normal.imag > 0) == self.is_opening else -1)

    def find_crossed_edge(self, diagram: DiagramGraph) -> DiagramEdge | None:
        """Return the most central edge of `diagram` across the stem, or else across the tips' chord."""
        for shift in (-THRESHOLDS.bracket_depth_bonds * self.normal, 0):
            tips = self.top + shift, self.bottom + shift
            if edges := [edge for edge in diagram.edges if _is_crossing(diagram, edge, *tips)]:
                offsets = [abs(sum(diagram.positions[i] for i in edge.points) - sum(tips)) for edge in edges]
                return edges[offsets.index(min(offsets))]
        return None


class Enclosure(NamedTuple):
    """A pair of brackets that cross no bond."""

    left: Bracket
    right: Bracket

    def contains_point(self, position: complex) -> bool:
        """Return whether `position` is between the brackets, with a vertical margin of half a bond."""
        is_level = self.left.top.imag - 0.5 < position.imag < self.left.bottom.imag + 0.5
        return is_level and self.left.top.real < position.real < self.right.top.real


def find_brackets(diagram: DiagramGraph) -> tuple[list[Enclosure], dict[Bracket, DiagramEdge], list[Bracket]]:
    """Return the enclosures of `diagram`, the edge of each bracket that crosses one, and the rest."""
    opening, closing = _match_tips(diagram, KeypointType.OPEN), _match_tips(diagram, KeypointType.CLOSE)
    crossed = {bracket: edge for bracket in opening + closing if (edge := bracket.find_crossed_edge(diagram))}
    opening = [bracket for bracket in opening if bracket not in crossed]
    closing = [bracket for bracket in closing if bracket not in crossed]
    enclosures = []
    for left in sorted(opening, key=lambda bracket: -bracket.top.real):  # inner pairs first
        top, bottom = left.top.imag, left.bottom.imag
        overlapping = (right for right in closing if right.top.imag < bottom and top < right.bottom.imag)
        if candidates := [right for right in overlapping if right.top.real > left.top.real]:
            enclosures.append(Enclosure(left, min(candidates, key=lambda bracket: bracket.top.real)))
            opening.remove(left)
            closing.remove(enclosures[-1].right)
    return enclosures, crossed, opening + closing


def apply_bracket_charge(diagram: DiagramGraph, enclosure: Enclosure) -> None:
    """Assign a charge at the top right of `enclosure` to the enclosed atoms that need it, or to a metal.

    Does nothing if no annotation of `diagram` is a charge at that position.
    """
    signs = [label for label in diagram.annotations if parse_charge(label.text)]
    sign = _find_label_at_tip(diagram, enclosure.right.top, signs, enclosure)
    nodes = _find_enclosed_nodes(diagram, enclosure, diagram.find_fragments())
    if sign is None or not nodes:
        return
    drawn_charge = sum(diagram.parse_node(node).group.charge if node.text else node.charge for node in nodes)
    missing_charge = parse_charge(sign.text) - drawn_charge
    step = 1 if missing_charge > 0 else -1
    chargeable = [node for node in nodes if node.text and diagram.parse_node(node, step).is_valid]
    owners = [node for node in chargeable if not diagram.parse_node(node).is_valid]
    owners = owners or [node for node in chargeable if node.text == "O" and step < 0]
    metals = list(filter(diagram.is_metal, nodes))
    if missing_charge and len(owners) == abs(missing_charge):
        for node in owners:
            node.charge += step
    elif missing_charge and len(metals) == 1:
        metals[0].charge += missing_charge
    elif missing_charge:
        diagram.report_issue(IssueCode.UNASSIGNED_BRACKET_CHARGE, sign.points, sign.text)
    diagram.attach_modifier(sign, owners or metals or nodes)


def apply_bracket_multiplier(diagram: DiagramGraph, enclosure: Enclosure) -> None:
    """Multiply the contents of `enclosure` in `diagram` by a number at its bottom right, or else its left."""
    fragments, (left, right) = diagram.find_fragments() + [[salt] for salt in diagram.salts], enclosure
    if not (nodes := _find_enclosed_nodes(diagram, enclosure, fragments)):
        return
    diagram.auxiliary_points += left.points + right.points
    labels = [node for node in diagram.annotations if MULTIPLIER.fullmatch(node.text) and node.text[0] != "("]
    if label := _find_label_at_tip(diagram, right.bottom, labels, enclosure):
        apply_multiplier(diagram, label, label.text.rstrip("x)") or "x", nodes)
    else:
        apply_prefix_multiplier(diagram, nodes, (left.top + left.bottom) / 2, 2 * THRESHOLDS.same_line_bonds)


def resolve_unpaired_brackets(diagram: DiagramGraph, unpaired: list[Bracket]) -> None:
    """Multiply each salt of `diagram` by the count after its brackets, one of which is typed or undetected.

    Report each of the `unpaired` tall brackets that is near the structure and belongs to no such salt.
    """
    radius = THRESHOLDS.bracket_tip_radius_bonds
    for salt in diagram.salts:
        adjacent = [b for b in unpaired if diagram.compute_distance(salt, (b.top + b.bottom) / 2) < radius]
        text = diagram.drawing.get_label_text(salt.points)
        if not adjacent and not re.search(r"[][()]", text):
            continue
        diagram.auxiliary_points += (index for bracket in adjacent for index in bracket.points)
        for label in list(diagram.annotations) if salt.multiplier == 1 else ():
            offset = diagram.get_position(label) - diagram.positions[salt.points[-1]]
            is_subscript = (
                offset.real > 0 and offset.imag > 0 and abs(offset) < THRESHOLDS.ion_count_radius_bonds
            )
            if is_subscript and (match := _ION_COUNT.fullmatch(label.text)):
                apply_multiplier(diagram, label, match[1], [salt])
                break
    explained = set(diagram.auxiliary_points)
    for bracket in (bracket for bracket in unpaired if explained.isdisjoint(bracket.points)):
        if diagram.is_near_structure(DiagramNode(bracket.points), THRESHOLDS.residual_radius_bonds):
            diagram.report_issue(IssueCode.INCOMPLETE_BRACKET, bracket.points)


def _find_enclosed_nodes(
    diagram: DiagramGraph, enclosure: Enclosure, fragments: list[list[DiagramNode]]
) -> list[DiagramNode]:
    """Return all nodes of the `fragments` that are at least half inside, because an end can protrude."""
    nodes = []
    for fragment in fragments:
        inside_count = sum(enclosure.contains_point(diagram.compute_centre(node)) for node in fragment)
        nodes += fragment if 2 * inside_count >= len(fragment) else []
    return nodes


def _match_tips(diagram: DiagramGraph, tip_type: KeypointType) -> list[Bracket]:
    """Pair the tips of `tip_type` greedily, preferring close pairs that are vertical or cross a bond."""
    positions, is_opening, brackets = diagram.positions, tip_type is KeypointType.OPEN, []
    tips = sorted(diagram.find_keypoints(tip_type), key=lambda index: positions[index].imag)

    def compute_cost(bracket: Bracket) -> float:
        span = bracket.bottom - bracket.top
        return abs(span) + (1 if abs(span) < 2 and bracket.find_crossed_edge(diagram) else 5) * abs(span.real)

    pairs = itertools.combinations(tips[:MAX_TIP_COUNT], 2)
    candidates = (Bracket(pair, positions[pair[0]], positions[pair[1]], is_opening) for pair in pairs)
    for bracket in sorted(candidates, key=compute_cost):
        if set(bracket.points) <= set(tips):
            brackets.append(bracket)
            tips = [tip for tip in tips if tip not in bracket.points]
    if tips:
        diagram.report_issue(IssueCode.INCOMPLETE_BRACKET, tips)
    return brackets


def _is_crossing(diagram: DiagramGraph, edge: DiagramEdge, top: complex, bottom: complex) -> bool:
    """Return whether `edge` crosses the segment. A salt's bracket that grazes a terminal bond does not."""
    start, end = (diagram.positions[index] for index in edge.points)
    if not intersects_segment(top, bottom, start, end):
        return False
    terminals = [point for point, node in ((start, edge.start), (end, edge.end)) if len(node.edges) == 1]
    min_area = THRESHOLDS.bracket_graze_bonds * abs(bottom - top)
    return all(abs(cross_product(bottom - top, position - top)) > min_area for position in terminals)


def _find_label_at_tip(
    diagram: DiagramGraph, tip: complex, candidates: list[DiagramNode], enclosure: Enclosure
) -> DiagramNode | None:
    """Return the nearest of `candidates` right of `tip`, except the charge of an ion outside `enclosure`."""
    ions = [label for label in diagram.annotations if label not in candidates]
    ions = [ion for ion in ions if not enclosure.contains_point(diagram.compute_centre(ion))]
    for label in sorted(candidates, key=lambda label: abs(diagram.get_position(label) - tip)):
        position, charge = diagram.get_position(label), parse_charge(label.text)
        distance = abs(position - tip)
        if distance <= THRESHOLDS.bracket_tip_radius_bonds and position.real > tip.real - 0.1:
            nearer_ions = (ion for ion in ions if diagram.compute_distance(ion, position) < distance)
            if not charge or not any(diagram.parse_salts(ion, charge) for ion in nearer_ions):
                return label
    return None
