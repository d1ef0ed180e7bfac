"""Position variation: a bond that ends inside a ring denotes a bond to any of its substitutable atoms."""

from collections.abc import Sequence

from inkmol.chem.assembly.aromatic import MAX_RING_SIZE
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph, Ring
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.cxsmiles_features import Variation
from inkmol.chem.elements import METALS
from inkmol.chem.labels.groups import Atom
from inkmol.core.drawing import KeypointType
from inkmol.core.geometry import intersects_segment
from inkmol.core.issues import IssueCode


def find_variations(graph: MolecularGraph, rings: Sequence[Ring]) -> None:
    """Record each bond of `graph` into one of `rings`.

    Its inner end, otherwise a methyl, becomes a dummy atom.
    """
    interiors = {ring: _compute_interior(graph, ring) for ring in rings if len(ring) <= MAX_RING_SIZE}
    for end, edges in enumerate(graph.adjacency if rings else ()):
        if len(edges) != 1 or not edges[0].kind or not graph.diagram.is_vertex(graph.nodes[end].points[0]):
            continue
        position = graph.nodes[end].position
        enclosing = {ring for ring, (centre, radius) in interiors.items() if abs(position - centre) < radius}
        # A bond that passes through fused rings can be attached to any of them.
        crossed = [ring for ring in rings if enclosing and _intersects_ring(graph, edges[0], ring)]
        crossed = [ring for ring in crossed if not _is_bonded_near(graph, end, ring)]
        if enclosing.intersection(crossed):
            atoms = {atom for ring in crossed for atom in ring}
            graph.nodes[end].atom = Atom("*")
            substitutable = {atom for atom in atoms if _is_substitutable(graph, atom)}
            graph.variations.append(Variation(end, frozenset(substitutable or atoms)))
            if graph.nodes[edges[0].get_neighbour(end)].atom.symbol in METALS:
                graph.diagram.report_issue(IssueCode.HAPTIC_BOND, edges[0].points)


def report_bonded_circles(graph: MolecularGraph) -> None:
    """Report each circle's centre in `graph` that remains a carbon atom, which it never is."""
    circles = graph.diagram.find_keypoints(KeypointType.CIRCLE)
    for node in graph.nodes if circles else ():
        if node.atom.symbol == "C" and node.points[0] in circles:
            graph.diagram.report_issue(IssueCode.BOND_TO_RING_CENTRE, node.points)


def _compute_interior(graph: MolecularGraph, ring: Ring) -> tuple[complex, float]:
    """Return the centre and the radius of a disc that is clearly inside `ring`."""
    vertices = [graph.nodes[index].position for index in ring]
    centre = sum(vertices) / len(ring)
    return centre, THRESHOLDS.ring_interior_fraction * min([abs(vertex - centre) for vertex in vertices])


def _intersects_ring(graph: MolecularGraph, edge: BondEdge, ring: Ring) -> bool:
    start, end, *vertices = (graph.nodes[index].position for index in (edge.start, edge.end, *ring))
    return any(intersects_segment(start, end, vertices[i - 1], vertices[i]) for i in range(len(ring)))


def _is_bonded_near(graph: MolecularGraph, atom: int, ring: Ring) -> bool:
    """Return whether a short path joins `atom` to `ring`: a cage's methyls often lie inside its rings."""
    visited = {atom}
    for _ in range(THRESHOLDS.own_ring_path_count):
        visited |= {neighbour for index in visited for neighbour in graph.get_neighbours(index)}
    return not visited.isdisjoint(ring)


def _is_substitutable(graph: MolecularGraph, index: int) -> bool:
    if (atom := graph.nodes[index].atom).symbol == "*":
        return len(graph.adjacency[index]) < 3
    return bool(atom.hydrogen_count) or graph.has_free_valence(index)
