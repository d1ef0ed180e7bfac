"""Checks atoms that are valid as recognised, but probably lack an l, r, i, a minus sign or a bond line."""

from dataclasses import replace

from inkmol.chem.assembly.molecular_graph import CARBON, AtomNode, BondEdge, MolecularGraph
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.elements import HALOGENS, MAIN_GROUP
from inkmol.chem.labels.groups import Atom
from inkmol.core.drawing import Bond, BondKind, Drawing, Point
from inkmol.core.issues import IssueCode

_AMBIGUOUS_VARIABLES = "AGTUVW"  # elements, or the first letters of Al, Ge, Ti and Tl
_ONIUM_ELEMENTS = HALOGENS | {"N", "O", "P", "S"}
_TERMINAL_ANIONS = (("O", 1), ("N", 2), ("C", 3))  # symbol and bond order: N-oxide, azide and isocyanide


def check_incomplete_labels(graph: MolecularGraph) -> None:
    """Report suspicious charges and one-letter labels in `graph`.

    Correct a missing minus sign, `S=O` or variable B.
    """
    diagram, nodes = graph.diagram, graph.nodes
    charges = [node.atom.charge for node in nodes]
    for index, (node, edges) in enumerate(zip(nodes, graph.adjacency, strict=True)):
        letter, name = diagram.drawing.points[node.points[0]].symbol, node.atom.name
        if node.atom.charge:
            _check_charge(graph, index, sum(charges))
        if name[:1] not in ("", "M") and graph.compute_valence(index) > THRESHOLDS.max_variable_valence_count:
            graph.report_issue(IssueCode.VARIABLE_VALENCE, [index], name)
        if len(node.points) > 1 or len(letter) > 1:
            continue
        neighbours = [nodes[edge.get_neighbour(index)].atom for edge in edges]
        terminal = (letter, edges[0].order) if len(edges) == 1 else None
        is_four_bonded_sulfur = letter == "S" and len(edges) == 4 == graph.compute_valence(index)
        may_be_silicon = is_four_bonded_sulfur and all(atom.symbol != "F" for atom in neighbours)
        oxo_edges = _find_implicit_hydroxyls(graph, index) if may_be_silicon else []
        if len(oxo_edges) == 2:
            graph.report_issue(IssueCode.ASSUMED_SULFONYL, [index])
            oxo_edges[0].order = oxo_edges[1].order = 2
        elif terminal == ("B", 1) and any(candidate.atom.name for candidate in nodes):
            node.atom = Atom("*", name="B")  # in a structure with variables, B is a variable too
        elif name == letter and letter in _AMBIGUOUS_VARIABLES and _is_sole_variable(graph, index):
            graph.report_issue(IssueCode.AMBIGUOUS_LABEL, [index], letter, "a variable")
        elif terminal in (("C", 1), ("B", 1)) or may_be_silicon:
            graph.report_issue(IssueCode.TRUNCATED_LABEL, [index], letter)
        elif terminal in _TERMINAL_ANIONS and (
            (neighbours[0].charge > 0 and sum(charges) > 0) or (letter == "O" and any(charges))
        ):
            graph.report_issue(IssueCode.MISSING_NEGATIVE_CHARGE, [index], letter)
            if sum(charges) > 0 and not node.atom.charge:
                graph.set_charge(index, -1)
                charges[index] = -1
    for label in diagram.annotations if sum(charges) > 0 else ():
        if label.text in HALOGENS:
            diagram.report_issue(IssueCode.UNCHARGED_COUNTERION, label.points, label.text)


def report_bare_pairs(graph: MolecularGraph) -> None:
    """Report each single bond of `graph` between two letters that both lack a hydrogen, as in `N—N`.

    Between large letters the second line of a double bond can shrink to a dot.
    """
    nodes = graph.nodes
    letters = {
        i for i, node in enumerate(nodes) if len(node.points) == 1 and node.atom.symbol in ("N", "P", "S")
    }
    for edge in graph.edges:
        ends = edge.start, edge.end
        if (
            edge.order == 1
            and letters.issuperset(ends)
            and all(_has_implicit_hydrogen(graph, i) for i in ends)
        ):
            graph.report_issue(IssueCode.MISSING_SECOND_LINE, ends, *(nodes[i].atom.symbol for i in ends))


def restore_missing_strokes(graph: MolecularGraph) -> Drawing:
    """Add to `graph` the axis-aligned bond lines that nearest-neighbour downsampling removed.

    Return the updated drawing. The toolkits that produce such images write every hydrogen on N, O and S, so
    one of those atoms with a free valence lacks a line. Returns the original `Drawing` object if nothing is
    added.
    """
    drawing, confidence = graph.diagram.drawing, THRESHOLDS.restored_probability
    for index, node in enumerate(list(graph.nodes)):
        is_heteroatom = len(node.points) == 1 and node.atom.symbol in ("N", "O", "S")
        if not is_heteroatom or not _has_implicit_hydrogen(graph, index):
            continue
        graph.report_issue(IssueCode.MISSING_STROKE_AT_ATOM, [index], node.atom.symbol)
        edges, point = graph.adjacency[index], node.points[0]
        vectors = [graph.compute_bond_vector(edge, index) for edge in edges]
        if not vectors or not all(vectors):
            continue
        vectors = [vector / abs(vector) for vector in vectors]
        zigzag_directions = [-vectors[0] * 1j ** (sign * 2 / 3) for sign in (1, -1)]
        free_directions = zigzag_directions if len(edges) == 1 else [-sum(vectors)]
        aligned = (edge for edge, vector in zip(edges, vectors, strict=True) if _is_axis_aligned(vector))
        singles = (edge for edge in aligned if edge.kind is BondKind.SINGLE)
        if edge := next((e for e in singles if _has_implicit_hydrogen(graph, e.get_neighbour(index))), None):
            edge.order, edge.kind = 2, BondKind.DOUBLE
            bonds = (b._replace(kind=BondKind.DOUBLE) if b[:2] == edge.points else b for b in drawing.bonds)
            drawing = replace(drawing, bonds=tuple(bonds))
        elif direction := next(filter(_is_axis_aligned, free_directions), None):
            direction /= abs(direction)
            graph.edges.append(BondEdge(index, len(graph.nodes), 1, confidence))
            graph.nodes.append(AtomNode(CARBON, node.position + direction, node.points, confidence))
            graph.index_edges()
            end = drawing.points[point].position + direction * (drawing.compute_bond_length() or 1)
            points = (*drawing.points, Point(end.real, end.imag, confidence=confidence))
            bond = Bond(point, len(drawing.points), confidence=confidence)
            drawing = replace(drawing, points=points, bonds=(*drawing.bonds, bond))
    return drawing


def _check_charge(graph: MolecularGraph, index: int, total_charge: int) -> None:
    atom, edges = graph.nodes[index].atom, graph.adjacency[index]
    if atom.name and len(edges) == 1 and total_charge:
        graph.report_issue(IssueCode.CHARGED_VARIABLE, [index], atom.name)
    elif atom.symbol == "*" and not atom.name:
        graph.report_issue(IssueCode.CHARGED_ATTACHMENT, [index])
    elif abs(atom.charge) > 1 and atom.symbol in MAIN_GROUP and {1, 2} <= {edge.order for edge in edges}:
        # RDKit marks a ring with such an atom as aromatic, and then fails to kekulise it.
        graph.report_issue(IssueCode.CHARGE_TOO_HIGH, [index], atom.symbol)
    elif atom.charge > 0 and atom.symbol in _ONIUM_ELEMENTS and graph.has_free_valence(index):
        symbols = {graph.diagram.drawing.points[point].symbol for point in graph.nodes[index].points}
        if atom.hydrogen_count is None and "H" not in symbols:  # the sign may be a speck, or a line is lost
            graph.report_issue(IssueCode.UNWRITTEN_HYDROGEN, [index], atom.symbol)


def _is_sole_variable(graph: MolecularGraph, index: int) -> bool:
    """Return whether atom `index` is the only variable, and branches like a metal atom."""
    return len(graph.adjacency[index]) > 2 and sum(bool(node.atom.name) for node in graph.nodes) == 1


def _find_implicit_hydroxyls(graph: MolecularGraph, index: int) -> list[BondEdge]:
    """Return the edges from atom `index` to oxygens whose hydrogen is not written."""
    edges = (e for e in graph.adjacency[index] if graph.nodes[e.get_neighbour(index)].atom.symbol == "O")
    return [edge for edge in edges if _has_implicit_hydrogen(graph, edge.get_neighbour(index))]


def _has_implicit_hydrogen(graph: MolecularGraph, index: int) -> bool:
    """Return whether atom `index` is neutral and has a free valence but no written hydrogen count."""
    atom = graph.nodes[index].atom
    return atom.hydrogen_count is None and not atom.charge and graph.has_free_valence(index)


def _is_axis_aligned(vector: complex) -> bool:
    return min(abs(vector.real), abs(vector.imag)) < THRESHOLDS.grid_sine * abs(vector)
