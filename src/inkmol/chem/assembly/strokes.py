"""Normalises what is not a plain bond: attachment marks, dashes in text, arrows and coordinate bonds."""

import re

from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.core.drawing import BondKind, KeypointType
from inkmol.core.geometry import cross_product
from inkmol.core.issues import IssueCode

_COMPOUND_NUMBER = re.compile(r"[(\[]?\d+[a-z]?[)\]]?$|\d+[)(]")
_STARRED_ATOMS, _DOTTED_ATOMS = ("C*", "CH*", "N*", "P*", "S*", "Si*"), ("O.", "S.")
_STACKED_LABEL_OWNERS = {"O2": "S", "F2": "C"}


def resolve_attachments(diagram: DiagramGraph) -> None:
    """Convert each marked bond end of `diagram` to an attachment point.

    The mark is a line across the bond, an arrowhead or an asterisk.
    """
    vertices = (node for node in diagram.nodes if not node.text)
    for node in [node for node in vertices if len(node.edges) > 2 or not diagram.is_vertex(node.points[0])]:
        if diagram.is_vertex(node.points[0]) and not _remove_attachment_line(diagram, node):
            continue
        node.mark_attachment()
        if diagram.drawing.points[node.points[0]].symbol in (KeypointType.OPEN, KeypointType.CLOSE):
            diagram.report_issue(IssueCode.BOND_TO_BRACKET, node.points)
            continue
        stubs = [edge for edge in node.edges if diagram.is_free_end(edge.get_neighbour(node))]
        stubs.sort(key=lambda edge: abs(diagram.get_position(edge.start) - diagram.get_position(edge.end)))
        _remove_stubs(diagram, node, stubs[: len(node.edges) - 1])

    for edge in diagram.edges:
        is_open_arrow = edge.kind is BondKind.DATIVE and diagram.is_free_end(edge.end)
        if is_open_arrow and not diagram.is_free_end(edge.start) and not diagram.is_metal(edge.start):
            edge.kind = BondKind.SINGLE
            edge.end.mark_attachment()

    bonded = {node.points[0] for node in diagram.nodes}
    wavy_marks = [index for index in diagram.find_keypoints(KeypointType.ATTACHMENT) if index not in bonded]
    for index in wavy_marks + [label.points[0] for label in diagram.annotations if label.text == "*"]:
        position = diagram.positions[index]
        nearest = min(diagram.nodes, key=lambda node: diagram.compute_distance(node, position))
        if diagram.compute_distance(nearest, position) > THRESHOLDS.attachment_radius_bonds:
            continue
        if diagram.is_free_end(nearest):
            nearest.mark_attachment()
            nearest.modifier_indices = (index,)
        elif index in wavy_marks:  # an asterisk beside any other atom is reported as an annotation
            diagram.report_issue(IssueCode.MISPLACED_ATTACHMENT, (index,))


def remove_caption_dashes(diagram: DiagramGraph) -> None:
    """Remove edges of `diagram` that are dashes in a compound number, as in `(Y—1)`, or in text."""
    for edge in list(diagram.edges):
        if len(edge.start.edges) > 1 or len(edge.end.edges) > 1 or len(diagram.edges) == 1 or edge.order > 1:
            continue
        ends = edge.start, edge.end
        is_number = any(_COMPOUND_NUMBER.match(node.text) and diagram.parse_node(node).issue for node in ends)
        origin, height = diagram.compute_centre(edge.start), THRESHOLDS.text_height_bonds
        offsets = (diagram.compute_centre(label) - origin for label in diagram.annotations)
        word_count = sum(abs(z.imag) < height and abs(z.real) < THRESHOLDS.text_radius_bonds for z in offsets)
        if is_number or (word_count >= THRESHOLDS.min_word_count and edge.start.text and edge.end.text):
            diagram.remove_edge(edge)


def remove_isolated_lines(diagram: DiagramGraph) -> None:
    """Report each edge with two free ends, and remove it unless `diagram` has only such edges."""
    is_free_end = diagram.is_free_end
    lines = [edge for edge in diagram.edges if is_free_end(edge.start) and is_free_end(edge.end)]
    has_molecule = len(lines) < len(diagram.edges)
    for edge in lines:
        if has_molecule:
            diagram.report_issue(IssueCode.ISOLATED_LINE_OMITTED, edge.points)
            diagram.remove_edge(edge)
        else:
            diagram.report_issue(IssueCode.SINGLE_LINE, edge.points)


def report_collinear_vertices(diagram: DiagramGraph) -> None:
    """Report each vertex of `diagram` between collinear single bonds, which are more likely one long bond."""
    for node in diagram.nodes:
        edges = node.edges
        if len(edges) == 2 and not node.text and edges[0].kind is edges[1].kind is BondKind.SINGLE:
            origin = diagram.positions[node.points[0]]
            first, second = [diagram.positions[edge.points[edge.start is node]] - origin for edge in edges]
            if abs(first) + abs(second) < THRESHOLDS.collinear_detour_fraction * abs(first - second):
                diagram.report_issue(IssueCode.COLLINEAR_CARBON, node.points)


def join_stacked_labels(diagram: DiagramGraph) -> None:
    """Append an annotation of `diagram` to the label above or below it, as `O2` to the `S` of a sulfone."""
    for label in [label for label in diagram.annotations if label.text in _STACKED_LABEL_OWNERS]:
        for node in diagram.nodes:
            offset = diagram.get_position(label) - diagram.get_position(node)
            is_owner = node.text == _STACKED_LABEL_OWNERS[label.text] and len(node.edges) == 2
            is_aligned = abs(offset.real) < THRESHOLDS.same_line_bonds
            if is_owner and is_aligned and abs(offset.imag) < THRESHOLDS.charge_radius_bonds:
                node.points += label.points
                node.text, node.scripts = node.text + label.text, node.scripts + label.scripts
                diagram.annotations.remove(label)
                break


def split_atom_marks(diagram: DiagramGraph) -> None:
    """Make an annotation of the mark in a label such as `P*` or `O.`: it is no atom and no punctuation."""
    for node in diagram.nodes:
        if node.text in _DOTTED_ATOMS or (node.text in _STARRED_ATOMS and len(node.edges) > 2):
            diagram.annotations.append(node.remove_characters(slice(-1, None)))


def resolve_coordination(diagram: DiagramGraph) -> None:
    """Remove the hydrogen bonds of `diagram`, and rewrite its oxide arrows and ligand bonds.

    Each ligand's bond becomes dative, from its donor.
    """
    candidates = (node for node in diagram.nodes if len(node.text) > 1 or len(node.edges) > 4)
    metals = set(filter(diagram.is_metal, candidates))
    for edge in list(diagram.edges):
        start, end = edge.start, edge.end
        if edge.kind is BondKind.DASHED and any(n.text == "H" and len(n.edges) > 1 for n in (start, end)):
            diagram.remove_edge(edge)
        elif edge.kind is BondKind.DATIVE and end.text in ("O", "S") and len(end.edges) == 1:
            edge.kind = BondKind.SINGLE if start.text == "N" else BondKind.DOUBLE
            if start.text == "N":
                start.charge, end.charge = 1, -1
        elif (start in metals) != (end in metals):
            donor = end if start in metals else start
            is_drawn_dative = edge.kind in (BondKind.DASHED, BondKind.DATIVE)
            if is_drawn_dative or _is_valid_only_as_donor(diagram, donor, edge):
                edge.kind = BondKind.DATIVE
                if donor is end:
                    edge.start, edge.end, edge.points = end, start, edge.points[::-1]
            elif not donor.text and all(bond.order == 1 for bond in donor.edges):
                initials = [bond.get_neighbour(donor).text[:1] for bond in donor.edges if bond is not edge]
                if initials == ["N", "N"]:
                    diagram.report_issue(IssueCode.METAL_CARBENE, edge.points)


def report_haptic_bonds(diagram: DiagramGraph) -> None:
    """Report each metal's bond in `diagram` to the middle of an alkene or of an allyl ligand."""
    for edge in diagram.edges:
        for metal, end in ((edge.start, edge.end), (edge.end, edge.start)):
            if metal.text and not end.text and _is_haptic(diagram, metal, end):
                diagram.report_issue(IssueCode.HAPTIC_BOND, edge.points)


def _is_haptic(diagram: DiagramGraph, metal: DiagramNode, end: DiagramNode) -> bool:
    """Return whether the bond from `metal` to the vertex `end` stops at a ligand, or inside an allyl's V."""
    tip = diagram.get_position(end)
    direction = (diagram.get_position(metal) - tip).conjugate()
    offsets = (diagram.get_position(edge.get_neighbour(end)) - tip for edge in end.edges)
    faces_metal = len(end.edges) != 2 and all((offset * direction).real > 0 for offset in offsets)
    if not (faces_metal and (metal.text == "M" or diagram.is_metal(metal))):
        return False
    if len(end.edges) > 2:
        return True
    bonded = {metal, *(edge.get_neighbour(metal) for edge in metal.edges)}
    others = (edge.points for edge in diagram.edges if not bonded.issuperset((edge.start, edge.end)))
    centres = (sum(diagram.positions[index] for index in points) / 2 for points in others)
    return any(abs(centre - tip) < THRESHOLDS.haptic_radius_bonds for centre in centres)


def _remove_attachment_line(diagram: DiagramGraph, node: DiagramNode) -> bool:
    """Remove a dashed or wavy line across the bond at `node`, if it was detected as two collinear bonds."""
    stubs = [edge for edge in node.edges if diagram.is_free_end(edge.get_neighbour(node))]
    halves = [edge for edge in stubs if edge.kind in (BondKind.DASHED, BondKind.WAVY)]
    if len(halves) != 2 or len(node.edges) - len(stubs) > 1:
        return False
    edges, origin = [*halves, next(e for e in node.edges if e not in halves)], diagram.compute_centre(node)
    first, second, bond = (diagram.compute_centre(edge.get_neighbour(node)) - origin for edge in edges)
    line = first - second
    is_bent = abs(first) + abs(second) > THRESHOLDS.cut_detour_fraction * abs(line)
    if is_bent or abs(cross_product(line, bond)) < THRESHOLDS.cut_sine * abs(line * bond):
        return False
    _remove_stubs(diagram, node, halves)
    return True


def _remove_stubs(diagram: DiagramGraph, node: DiagramNode, stubs: list[DiagramEdge]) -> None:
    """Remove the edges `stubs` of `node`, and keep their free ends as auxiliary points."""
    for edge in stubs:
        diagram.auxiliary_points += edge.get_neighbour(node).points
        diagram.remove_edge(edge)


def _is_valid_only_as_donor(diagram: DiagramGraph, node: DiagramNode, edge: DiagramEdge) -> bool:
    """Detect a neutral ligand, such as `NH3` or `PPh3`, that is drawn with a plain bond."""
    if not node.text or edge.kind is BondKind.DOUBLE:
        return False
    covalent, drawn_kind, edge.kind = diagram.parse_node(node), edge.kind, BondKind.DATIVE
    dative, edge.kind = diagram.parse_node(node), drawn_kind
    # With a covalent bond, `PCy3` is valid only because Cy3 parses as a variable.
    has_dummy = [any(atom.symbol == "*" for atom in parsed.group.atoms) for parsed in (covalent, dative)]
    return dative.is_valid and (not covalent.is_valid or has_dummy == [True, False])
