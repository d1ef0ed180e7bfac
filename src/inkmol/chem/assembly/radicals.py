"""Assigns separately drawn dots to atoms, as unpaired electrons."""

import re

from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

_RADICAL_ION = re.compile("[·.][-+⊕⊖]|[-+⊕⊖][·.]")


def split_radical_ions(diagram: DiagramGraph) -> None:
    """Split each annotation such as `·+` into a dot and a charge sign."""
    for label in [label for label in diagram.annotations if _RADICAL_ION.fullmatch(label.text)]:
        diagram.annotations.remove(label)
        diagram.annotations += [label.slice_label(slice(1)), label.slice_label(slice(1, None))]


def assign_radicals(diagram: DiagramGraph) -> None:
    """Attach each dot to the adjacent atom, if that has a free valence; report the dot if it is doubtful.

    A dot is doubtful if it is one of a pair, is at an unlabelled carbon, where it may be a speck, is equally
    near two atoms, or is classed as a full stop.
    A dot at a complete atom remains an annotation, because it may precede a salt.
    """
    dots: dict[DiagramNode, list[DiagramNode]] = {}
    for dot in (label for label in diagram.annotations if label.text in ("·", ".")):
        position = diagram.get_position(dot)
        node = min(diagram.nodes, key=lambda node: diagram.compute_distance(node, position))
        if diagram.compute_distance(node, position) <= THRESHOLDS.radical_radius_bonds:
            dots.setdefault(node, []).append(dot)
    for node, (dot, *other_dots) in dots.items():
        if not _has_free_valence(diagram, node):
            continue
        position = diagram.get_position(dot)
        nearest, second = sorted(diagram.compute_distance(other, position) for other in diagram.nodes)[:2]
        is_adjacent = THRESHOLDS.coincident_dot_bonds < nearest < THRESHOLDS.dot_distance_fraction * second
        node.is_radical = not other_dots and (dot.text == "·" or bool(node.text))
        if other_dots or dot.text == "." or not (is_adjacent and node.text):
            diagram.report_issue(IssueCode.RADICAL_DOT, dot.points)
        for mark in dots[node]:
            diagram.attach_modifier(mark, [node])


def _has_free_valence(diagram: DiagramGraph, node: DiagramNode) -> bool:
    """Return whether `node` is valid with an unpaired electron."""
    if not node.text:
        is_saturated = all(edge.order == 1 and edge.kind is not BondKind.AROMATIC for edge in node.edges)
        return node.valence + abs(node.charge) < 4 and is_saturated  # a dot at an arene usually marks a site
    return diagram.parse_node(node, adds_dot=True).is_valid
