"""Repeat units: the atoms between two brackets that each cross a bond, or a bracketed terminal branch."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from inkmol.chem.assembly.brackets import MAX_TIP_COUNT, Bracket
from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.fischer import find_crosses
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph, Ring
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.cxsmiles_features import Repeat
from inkmol.chem.elements import get_valences
from inkmol.chem.labels.tokens import REPEAT_COUNT
from inkmol.core.components import find_connected_components
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

MAX_EXPANDED_ATOM_COUNT = 400  # the layout of a larger molecule takes seconds
_COUNT = re.compile(rf"{REPEAT_COUNT.pattern}|\d{{1,3}}")
_SMALL_BRACKET = re.compile(rf"[(\[]|[)\]]({_COUNT.pattern})?")
_BRANCH_CENTRES = ("B", "C", "N", "O", "Si", "P", "S")
_NON_STEREO_KINDS = (None, BondKind.SINGLE, BondKind.DOUBLE, BondKind.TRIPLE, BondKind.AROMATIC)


class Crossing(NamedTuple):
    """A bracket across `edge`, with the edge's nodes on each side of it."""

    bracket: Bracket
    edge: DiagramEdge
    inner: DiagramNode
    outer: DiagramNode
    repeat_count: str  # if it is part of the bracket's label, as in `)n`


def find_repeats(diagram: DiagramGraph, crossed: dict[Bracket, DiagramEdge], unpaired: list[Bracket]) -> None:
    """Fill `diagram.repeats`, given the tall brackets with their `crossed` edges and the `unpaired` ones."""
    crossings = [_make_crossing(diagram, bracket, edge) for bracket, edge in crossed.items()]
    crossings += _extract_small_brackets(diagram)
    pairs = [
        (nodes, first, last)
        for first in crossings
        for last in crossings
        if first.bracket.is_opening and not last.bracket.is_opening and (nodes := _find_unit(first, last))
    ]
    for nodes, first, last in sorted(pairs, key=lambda pair: len(pair[0])):
        if first in crossings and last in crossings:
            crossings = [crossing for crossing in crossings if crossing not in (first, last)]
            diagram.auxiliary_points += first.bracket.points + last.bracket.points
            count = last.repeat_count or _extract_count(diagram, last.bracket)
            diagram.repeats.append((count or "n", nodes))
            # Bonds that end just outside both brackets denote the rest of a polymer, not methyls.
            has_free_ends = diagram.is_free_end(first.outer) and diagram.is_free_end(last.outer)
            if has_free_ends and len(nodes) > 1 and not count.isdigit():
                first.outer.mark_attachment()
                last.outer.mark_attachment()
    for crossing in crossings:
        diagram.auxiliary_points += crossing.bracket.points
        if not _add_repeated_branch(diagram, crossing, unpaired):
            diagram.report_issue(IssueCode.UNPAIRED_BRACKET, crossing.bracket.points)


def expand_repeats(graph: MolecularGraph, rings: Sequence[Ring]) -> None:
    """Replace each unit of `graph` with a numeric count by copies, unless stereo depends on their layout.

    A unit that contains a saturated one of `rings` is not expanded, because that ring may be a sugar.
    """
    for repeat in sorted(graph.repeats, key=lambda repeat: len(repeat.atoms)):
        edges = [edge for edge in graph.edges if not repeat.atoms.isdisjoint((edge.start, edge.end))]
        boundary = [edge for edge in edges if not repeat.atoms.issuperset((edge.start, edge.end))]
        outside = {end for edge in boundary for end in (edge.start, edge.end)} - repeat.atoms
        if outside and outside <= {variation.dummy_atom for variation in graph.variations}:
            continue
        if (
            repeat.repeat_count.isdigit()
            and (len(boundary) == 2 or (len(boundary) == 1 and _can_complete(graph, min(outside), repeat)))
            and _can_copy(graph, repeat, edges, boundary)
            and not any(repeat.atoms.issuperset(ring) and _is_saturated(graph, ring) for ring in rings)
        ):
            _add_copies(graph, repeat, [edge for edge in edges if edge not in boundary], boundary)
            graph.repeats.remove(repeat)
        elif len(boundary) != 2:
            graph.report_issue(IssueCode.NONLINEAR_REPEAT, repeat.atoms)


def _make_crossing(diagram: DiagramGraph, bracket: Bracket, edge: DiagramEdge, count: str = "") -> Crossing:
    start, end = (diagram.positions[index] for index in edge.points)
    inner = edge.end if ((end - start) / bracket.normal).real > 0 else edge.start
    return Crossing(bracket, edge, inner, edge.get_neighbour(inner), count)


def _extract_small_brackets(diagram: DiagramGraph) -> list[Crossing]:
    """Remove letter-sized brackets on a bond from the annotations. Any over the limit are reported later."""
    crossings, half_height = list[Crossing](), THRESHOLDS.small_bracket_radius_bonds * 1j
    for label in list(diagram.annotations):
        if len(crossings) < MAX_TIP_COUNT and (match := _SMALL_BRACKET.fullmatch(label.text)):
            centre = diagram.get_position(label)
            bracket = Bracket(label.points, centre - half_height, centre + half_height, label.text in "([")
            if edge := bracket.find_crossed_edge(diagram):
                diagram.annotations.remove(label)
                crossings.append(_make_crossing(diagram, bracket, edge, match[1] or ""))
    return crossings


def _find_unit(first: Crossing, last: Crossing) -> frozenset[DiagramNode]:
    """Return the nodes between two crossings; none unless only their edges join those nodes to the rest."""
    cut_edges = first.edge, last.edge
    (nodes,) = find_connected_components(
        [first.inner], lambda node: [edge.get_neighbour(node) for edge in node.edges if edge not in cut_edges]
    )
    is_enclosed = last.inner in nodes and first.outer not in nodes and last.outer not in nodes
    return frozenset(nodes if is_enclosed else ())


def _add_repeated_branch(diagram: DiagramGraph, crossing: Crossing, unpaired: list[Bracket]) -> bool:
    """Record the branch inside `crossing` as bonded repeatedly to the outer atom; return whether it is."""
    nodes, bracket = _find_unit(crossing, crossing), crossing.bracket
    partners = [
        partner
        for partner in unpaired
        if partner.is_opening != bracket.is_opening
        and all(((diagram.compute_centre(node) - partner.top) / partner.normal).real > 0 for node in nodes)
    ]
    if not nodes or not crossing.outer.text or len(partners) != 1:
        return False
    closing_bracket = partners[0] if bracket.is_opening else bracket
    if count := crossing.repeat_count or _extract_count(diagram, closing_bracket):
        diagram.auxiliary_points += partners[0].points
        diagram.repeats.append((count, nodes))
    return bool(count)


def _extract_count(diagram: DiagramGraph, bracket: Bracket) -> str:
    """Remove the repeat count of the closing `bracket` from the annotations and return it, or return ""."""

    def compute_distance(label: DiagramNode) -> float:
        position, upper_tip_cost = diagram.get_position(label), THRESHOLDS.upper_tip_cost_bonds
        return min(abs(position - bracket.bottom), abs(position - bracket.top) + upper_tip_cost)

    label = min(diagram.annotations, key=compute_distance, default=None)
    if label is None or (distance := compute_distance(label)) > THRESHOLDS.count_radius_bonds:
        return ""
    # A more distant number could be an atom number or a compound number.
    is_distant_number = label.text.isdigit() and distance > THRESHOLDS.number_radius_bonds
    if is_distant_number or not _COUNT.fullmatch(label.text):
        diagram.report_issue(IssueCode.AMBIGUOUS_REPEAT_COUNT, label.points, label.text)
        return ""
    diagram.annotations.remove(label)
    diagram.auxiliary_points += label.points
    return label.text


def _can_complete(graph: MolecularGraph, centre: int, repeat: Repeat) -> bool:
    """Return whether the copies of the branch `repeat` exactly complete the valence of atom `centre`."""
    atom, valence = graph.nodes[centre].atom, graph.compute_valence(centre) + int(repeat.repeat_count) - 1
    is_branch_centre = atom.hydrogen_count is None and atom.symbol in _BRANCH_CENTRES
    return is_branch_centre and valence in get_valences(atom.symbol, atom.charge)


def _can_copy(graph: MolecularGraph, repeat: Repeat, edges: list[BondEdge], boundary: list[BondEdge]) -> bool:
    termini = {end for edge in boundary for end in (edge.start, edge.end)} & repeat.atoms
    chain_termini = [atom for atom in termini if len(graph.adjacency[atom]) == 2]
    return (
        0 < int(repeat.repeat_count) * len(repeat.atoms) <= MAX_EXPANDED_ATOM_COUNT - len(graph.nodes)
        and all(edge.order != 2 for atom in chain_termini for edge in graph.adjacency[atom])  # no cis/trans
        and all(edge.kind in _NON_STEREO_KINDS for edge in edges)
        and not any(len(cross) == 4 for atom, cross in find_crosses(graph).items() if atom in repeat.atoms)
        and all(edge.order == 1 for edge in boundary)
        and all(other is repeat or other.atoms.isdisjoint(repeat.atoms) for other in graph.repeats)
    )


def _is_saturated(graph: MolecularGraph, ring: Ring) -> bool:
    return all(e.order == 1 for atom in ring for e in graph.adjacency[atom] if e.get_neighbour(atom) in ring)


def _add_copies(graph: MolecularGraph, unit: Repeat, inner: list[BondEdge], boundary: list[BondEdge]) -> None:
    """Append the copies at the unit's own positions, so that the outgoing bond keeps its direction."""
    incoming, outgoing = boundary[0], boundary[-1]
    head, tail = (edge.start if edge.start in unit.atoms else edge.end for edge in (incoming, outgoing))
    last_tail = tail
    for _ in range(int(unit.repeat_count) - 1):
        copies = {atom: index for index, atom in enumerate(sorted(unit.atoms), len(graph.nodes))}
        graph.nodes += [replace(graph.nodes[atom], is_drawn=False) for atom in copies]
        graph.edges += [replace(edge, start=copies[edge.start], end=copies[edge.end]) for edge in inner]
        previous = incoming.get_neighbour(head) if incoming is outgoing else last_tail
        graph.edges.append(BondEdge(previous, copies[head], 1, outgoing.confidence))
        last_tail = tail if incoming is outgoing else copies[tail]
    outgoing.start, outgoing.end = (last_tail if i == tail else i for i in (outgoing.start, outgoing.end))
    graph.index_edges()
