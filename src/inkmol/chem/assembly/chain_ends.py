"""Resolves the text at a chain's end: an atom number is no atom, and a label beyond a wide gap is one."""

import re
from dataclasses import replace

from inkmol.chem.assembly.charges import parse_charge
from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.core.issues import IssueCode

ATOM_NUMBER = re.compile(r"""([0-9]{1,2})[a-d]?['"]*""")
_HOMOGLYPHS = str.maketrans("Il", "11")
_GAP = "bonded across a gap"
_NON_ATOM_MARKS = ("I", "*")  # an atom number, and an asterisk that `resolve_attachments` reads


def resolve_atom_numbers(diagram: DiagramGraph) -> None:
    """Make each terminal label a carbon if it is a number that the atom numbering of `diagram` lacks.

    `I` counts as 1, and is reported, only if its neighbour is atom 2.
    """
    numbers = [label for label in diagram.annotations if ATOM_NUMBER.fullmatch(label.text)]
    numbers = [label for label in numbers if diagram.is_near_structure(label, THRESHOLDS.number_offset_bonds)]
    for node in diagram.nodes if len(numbers) >= THRESHOLDS.min_atom_number_count else ():
        text = node.text.translate(_HOMOGLYPHS)
        if len(node.edges) > 1 or not ATOM_NUMBER.fullmatch(text) or any(n.text == text for n in numbers):
            continue
        if text != node.text:
            neighbour = diagram.get_position(node.edges[0].get_neighbour(node))
            twos = (label for label in numbers if label.text == text.replace("1", "2"))
            if all(diagram.compute_distance(two, neighbour) > THRESHOLDS.number_offset_bonds for two in twos):
                continue
            diagram.report_issue(IssueCode.AMBIGUOUS_LABEL, node.points, node.text, "an atom number")
        node.text = node.scripts = ""


def close_label_gaps(diagram: DiagramGraph) -> None:
    """Extend each bond of `diagram` that stops short of a label which can accept it, and report that.

    A bond that merely retraces one to the same label is removed, and reported too.
    """
    targets: dict[DiagramNode, list[tuple[DiagramNode, int]]] = {}
    for end in filter(diagram.is_free_end, diagram.nodes):
        if target := _find_label_ahead(diagram, end):
            targets.setdefault(target[0], []).append((end, target[1]))
    for label, ends in targets.items():
        extended: dict[DiagramEdge, DiagramEdge] = {}
        for end, point in ends:
            edge, parent = end.edges[0], end.edges[0].get_neighbour(end)
            if any(bond.get_neighbour(label) is parent for bond in label.edges):
                diagram.report_issue(IssueCode.AMBIGUOUS_LABEL, label.points + end.points, label.text, _GAP)
                diagram.remove_edge(edge)
            elif edge.start is end:
                extended[edge] = replace(edge, start=label, points=(point, edge.points[1]))
            else:
                extended[edge] = replace(edge, end=label, points=(edge.points[0], point))
        if extended and _can_accept_edges(diagram, label, list(extended.values())):
            diagram.report_issue(IssueCode.AMBIGUOUS_LABEL, label.points, label.text, _GAP)
            for edge, replacement in extended.items():
                diagram.add_edge(replacement)
                diagram.remove_edge(edge)


def _find_label_ahead(diagram: DiagramGraph, end: DiagramNode) -> tuple[DiagramNode, int] | None:
    """Return the label, and its point, at which the bond of the free `end` points from a short distance."""
    edge, tip = end.edges[0], diagram.get_position(end)
    direction = tip - diagram.positions[edge.points[edge.start is end]]
    for label in diagram.nodes + diagram.annotations:
        for point in label.points if label.text and edge not in label.edges else ():
            if (distance := abs(gap := diagram.positions[point] - tip)) < THRESHOLDS.label_gap_bonds and (
                (gap * direction.conjugate()).real > THRESHOLDS.label_gap_cosine * distance * abs(direction)
            ):
                return label, point
    return None


def _can_accept_edges(diagram: DiagramGraph, label: DiagramNode, edges: list[DiagramEdge]) -> bool:
    """Return whether `label` is valid with `edges` added, and is no mark, ion or complete group."""
    position, radius = diagram.compute_centre(label), THRESHOLDS.charge_radius_bonds
    signs = (sign for sign in diagram.annotations if parse_charge(sign.text))
    if label.text in _NON_ATOM_MARKS or any(diagram.compute_distance(s, position) < radius for s in signs):
        return False
    drawn_edges, label.edges = label.edges, label.edges + edges
    parsed, label.edges = diagram.parse_node(label), drawn_edges
    is_heteroatom = len(parsed.group.atoms) == 1 and parsed.group.atoms[0].symbol != "*"
    return parsed.is_valid and (not label.edges or is_heteroatom or not diagram.parse_node(label).is_valid)
