"""Resolves aromatic circles and delocalised bonds into single and double bonds."""

import cmath
import math

from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.elements import METALS
from inkmol.core.components import find_connected_components
from inkmol.core.drawing import BondKind, KeypointType
from inkmol.core.issues import IssueCode

MAX_RING_SIZE = 10
MAX_SEARCH_STEPS = 5000  # bounds the ring search and the matching on a pathological drawing
MAX_UNMATCHED_COUNT = 4


def mark_circled_rings(diagram: DiagramGraph) -> None:
    """Make the single bonds around each circle of `diagram` aromatic, or report that there is no ring."""
    for circle in diagram.find_keypoints(KeypointType.CIRCLE):
        for edge in (ring := find_enclosing_ring(diagram, circle)):
            if edge.order == 1:
                edge.kind = BondKind.AROMATIC
                edge.confidence = min(edge.confidence, diagram.drawing.points[circle].confidence)
        if ring:
            diagram.auxiliary_points.append(circle)
        elif diagram.is_near_structure(DiagramNode((circle,)), THRESHOLDS.residual_radius_bonds):
            diagram.report_issue(IssueCode.CIRCLE_WITHOUT_RING, (circle,))


def find_enclosing_ring(diagram: DiagramGraph, point_index: int) -> list[DiagramEdge]:
    """Return the edges of the tightest cycle of `diagram` that winds once around `point_index`, or []."""
    min_radius, max_radius = THRESHOLDS.ring_radius_bonds
    centre, offsets = diagram.positions[point_index], {}
    for node in diagram.nodes:
        offset = min((diagram.positions[index] - centre for index in node.points), key=abs)
        if min_radius < abs(offset) < max_radius:
            offsets[node] = offset

    rings = []
    roots = sorted(offsets, key=lambda node: abs(offsets[node]))[:3]
    queue = [(root, root, 0.0, list[DiagramEdge]()) for root in roots]
    for root, node, angle, path in queue:
        for edge in node.edges:
            neighbour = edge.get_neighbour(node)
            step = cmath.phase(offsets[neighbour] / offsets[node]) if neighbour in offsets else 0.0
            if step <= 0 or angle + step > math.tau + 0.01:
                continue
            if neighbour is root:
                rings.append([*path, edge])
            elif len(path) + 1 < MAX_RING_SIZE and len(queue) < MAX_SEARCH_STEPS:
                queue.append((root, neighbour, angle + step, [*path, edge]))
    sizes = [sum(abs(offsets[edge.start]) + abs(offsets[edge.end]) for edge in ring) for ring in rings]
    return rings[sizes.index(min(sizes))] if rings else []


def kekulise_rings(graph: MolecularGraph) -> None:
    """Make alternate aromatic bonds of `graph` double, and report each ring system where that fails."""
    if not (edges := [edge for edge in graph.edges if edge.kind is BondKind.AROMATIC]):
        return
    cyclic = {atom for edge in edges for atom in (edge.start, edge.end)}
    while leaves := {atom for atom in cyclic if sum(n in cyclic for n in graph.get_neighbours(atom)) < 2}:
        cyclic -= leaves
    if acyclic := [edge for edge in edges if edge.start not in cyclic or edge.end not in cyclic]:
        points = (index for edge in acyclic for index in edge.points)
        graph.diagram.report_issue(IssueCode.ACYCLIC_AROMATIC_BOND, points)

    def get_neighbours(atom: int) -> list[int]:
        return sorted(edge.get_neighbour(atom) for edge in _get_aromatic_edges(graph, atom, cyclic))

    for system in find_connected_components(sorted(cyclic), get_neighbours):
        double_bonds = _choose_double_bonds(graph, system)
        if double_bonds is None and _is_cyclopentadienide(graph, system):
            graph.set_charge(system[0], -1)
            double_bonds = _choose_double_bonds(graph, system)
        if double_bonds is None:
            graph.report_issue(IssueCode.KEKULISATION_FAILED, system)
        for edge in double_bonds or ():
            edge.order = 2


def _get_aromatic_edges(graph: MolecularGraph, atom: int, targets: set[int]) -> list[BondEdge]:
    edges = graph.adjacency[atom]
    return [edge for edge in edges if edge.kind is BondKind.AROMATIC and edge.get_neighbour(atom) in targets]


def _is_cyclopentadienide(graph: MolecularGraph, system: list[int]) -> bool:
    """Require a metal cation: without one, a circled five-carbon ring more likely lacks a heteroatom."""
    is_carbocycle = len(system) == 5 and all(graph.nodes[index].atom[:2] == ("C", 0) for index in system)
    has_metal = any(node.atom.symbol in METALS for node in graph.nodes)
    return is_carbocycle and has_metal and sum(node.atom.charge for node in graph.nodes) > 0


def _choose_double_bonds(graph: MolecularGraph, system: list[int]) -> list[BondEdge] | None:
    """Return a Kekulé structure of `system` with the fewest unmatched atoms, such as pyrrole's N, or None."""
    required, optional = set(), set()
    for index in system:
        atom, valence = graph.nodes[index].atom, graph.compute_valence(index)
        if any(edge.order > 1 for edge in graph.adjacency[index]):
            if atom[:2] == ("N", 0) and valence == 4:
                required.add(index)  # an N-oxide drawn as N=O
        elif atom.symbol == "*":
            optional.add(index)
        elif graph.has_free_valence(index):
            can_add_hydrogen = atom.symbol == "C" if atom.charge else atom.symbol in ("N", "P", "B")
            (optional if can_add_hydrogen and atom.hydrogen_count is None else required).add(index)
        elif atom[:2] == ("N", 0) and valence == 3 and sum(node.atom.charge for node in graph.nodes) < 0:
            optional.add(index)  # a pyridinium drawn with its anion but without its plus sign
    for max_unmatched in range(min(len(optional), MAX_UNMATCHED_COUNT) + 1):
        if (matching := _find_matching(graph, required | optional, optional, max_unmatched)) is not None:
            return matching
    return None


def _find_matching(
    graph: MolecularGraph, atoms: set[int], optional: set[int], max_unmatched: int
) -> list[BondEdge] | None:
    """Pair `atoms` along aromatic bonds by backtracking, skipping at most `max_unmatched` of `optional`."""
    stack = [(atoms, max_unmatched, list[BondEdge]())]
    for _ in range(MAX_SEARCH_STEPS):
        if not stack:
            break
        unmatched, skips_left, matching = stack.pop()
        if not unmatched:
            return matching
        if len(unmatched) % 2 and not skips_left:
            continue
        options = {atom: _get_aromatic_edges(graph, atom, unmatched) for atom in unmatched}
        # Substituted nitrogens come first, because they are the most likely to have no double bond.
        ranks = {n: (n not in optional, -graph.compute_valence(n)) for n in unmatched} if skips_left else {}
        atom = min(unmatched, key=lambda n: (ranks.get(n, ()), len(options[n]), n))
        for edge in options[atom]:
            stack.append((unmatched - {edge.start, edge.end}, skips_left, [*matching, edge]))
        if skips_left and atom in optional:
            stack.append((unmatched - {atom}, skips_left - 1, matching))
    return None
