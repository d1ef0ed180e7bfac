"""Derives the stereo of rings from Haworth projections and chair conformations.

Both show the ring from above. Its `front` is the midpoint of its thick edges; if it has none, `front`
is None and the lowest edge is in front.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from rdkit import Chem

from inkmol.chem.assembly.bridged_rings import find_bridged_rings
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph, Ring
from inkmol.chem.assembly.stereo import MIN_TRANS_RING_SIZE, find_potential_centres, set_chiral_order
from inkmol.chem.assembly.stereo_thresholds import STEREO_THRESHOLDS
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.cxsmiles_features import find_stereocentres
from inkmol.core.drawing import BondKind
from inkmol.core.geometry import cross_product, intersects_segment
from inkmol.core.issues import IssueCode

_THICK_KINDS = (BondKind.WEDGE, BondKind.BOLD)

type Front = complex | None
type Vectors = dict[int, complex]  # from one ring atom to each of its substituents
type Heights = dict[int, float]  # of each substituent: positive above the ring, and 0 if ambiguous


def resolve_projections(graph: MolecularGraph, mol: Chem.Mol, rings: Sequence[Ring]) -> set[int]:
    """Set `Atom.chiral_order` in `graph` for the `rings` of `mol` that are drawn in perspective.

    Returns the indices of their atoms.
    """
    projected_atoms, ring_info = set[int](), mol.GetRingInfo()
    if not (candidates := _list_candidate_rings(graph, rings)):
        return projected_atoms
    get_centres = cache(lambda: find_potential_centres(mol))
    for ring in candidates:
        vertices = [graph.nodes[atom].position for atom in ring]
        vectors = [_compute_substituent_vectors(graph, atom, ring) for atom in ring]
        substituted = {atom for atom, row in zip(ring, vectors, strict=True) if row}
        is_chair = _is_chair(vertices)
        front = _find_front(graph, ring, is_chair)
        heteroatoms = [symbol for atom in ring if (symbol := graph.nodes[atom].atom.symbol) != "C"]
        is_haworth = len(substituted) >= THRESHOLDS.min_substituted_count and (
            heteroatoms == ["O"] or (front is not None and len(heteroatoms) < 2)
        )
        heights = []
        if is_chair or is_haworth:
            heights = (_compute_chair_heights if is_chair else _compute_haworth_heights)(
                vertices, vectors, front
            )
        if heights or is_chair or (is_haworth and front is not None):
            projected_atoms.update(ring)
            resolved = {
                ring[index] for index, row in enumerate(heights) if _set_chiral_order(graph, ring, index, row)
            }
            is_ambiguous = bool(substituted - resolved) and not get_centres().isdisjoint(
                substituted - resolved
            )
        else:
            min_count = STEREO_THRESHOLDS.min_perspective_count
            substituted = {i for i in substituted if ring_info.NumAtomRings(i) == 1}  # not merely fused
            is_ambiguous = (
                len(substituted) >= min_count
                and _is_in_perspective(vertices, vectors)
                and len(substituted & get_centres()) >= min_count
            )
        if is_ambiguous:
            graph.report_issue(IssueCode.AMBIGUOUS_PROJECTION, ring)
    return projected_atoms


def report_bridged_projections(graph: MolecularGraph, mol: Chem.Mol, all_rings: Sequence[Ring]) -> None:
    """Report those of `all_rings` of `mol` that are bridged, and show a substituent as endo or exo.

    Perspective alone shows that if one is a chair, or if two of their edges in `graph` cross.
    """
    small_rings = [ring for ring in all_rings if len(ring) < MIN_TRANS_RING_SIZE]
    if not (rings := find_bridged_rings(small_rings, max_shared_count=2)):
        return
    members = {atom for ring in rings for atom in ring}
    edges = (edge for edge in graph.edges if edge.start in members and edge.end in members)
    segments = [(graph.nodes[edge.start].position, graph.nodes[edge.end].position) for edge in edges]
    has_crossing = any(intersects_segment(*first, *second) for first, second in combinations(segments, 2))
    is_in_perspective = has_crossing or any(_is_chair([graph.nodes[i].position for i in r]) for r in rings)
    if is_in_perspective and _has_distinct_bridges(graph, mol, members):
        for atom in members & find_potential_centres(mol) - find_stereocentres(mol):
            substituents = _compute_substituent_vectors(graph, atom, tuple(members))
            if substituents and len(graph.adjacency[atom]) == len(substituents) + 2:  # not a bridgehead
                graph.report_issue(IssueCode.BRIDGED_PROJECTION, ())


def _has_distinct_bridges(graph: MolecularGraph, mol: Chem.Mol, members: set[int]) -> bool:
    """Return whether three different bridges meet at one of `members`. In quinuclidines two are equal."""
    ranks = Chem.CanonicalRankAtoms(mol, breakTies=False, includeChirality=False)
    return any(len({ranks[i] for i in members.intersection(graph.get_neighbours(m))}) > 2 for m in members)


def _list_candidate_rings(graph: MolecularGraph, rings: Sequence[Ring]) -> list[Ring]:
    """Return, clockwise, each saturated, unbridged ring of five or six atoms without a wedged substituent."""
    saturated = [
        ring
        for ring in rings
        if len(ring) in (5, 6)
        and all(_can_be_projected(edge, ring) for atom in ring for edge in graph.adjacency[atom])
    ]
    bridged = find_bridged_rings(rings if saturated else (), max_shared_count=2)
    return [
        ring if sum(_compute_turns([graph.nodes[atom].position for atom in ring])) > 0 else ring[::-1]
        for ring in saturated
        if ring not in bridged
    ]


def _can_be_projected(edge: BondEdge, ring: Ring) -> bool:
    if edge.start in ring and edge.end in ring:
        return edge.kind is BondKind.SINGLE or edge.kind in _THICK_KINDS
    return edge.kind in (BondKind.SINGLE, BondKind.WAVY, BondKind.DOUBLE, None)


def _find_front(graph: MolecularGraph, ring: Ring, is_chair: bool) -> Front:
    """Return the midpoint of three consecutive thick edges of `ring`. In a chair one is enough."""
    ends = [
        graph.nodes[atom].position
        for atom in ring
        for edge in graph.adjacency[atom]
        if edge.kind in _THICK_KINDS
    ]
    has_front = (len(ends) == 6 and len(set(ends)) == 4) or (is_chair and 0 < len(ends) < 6)
    return sum(ends) / len(ends) if has_front else None


def _is_in_perspective(vertices: list[complex], vectors: list[Vectors]) -> bool:
    """Detect a concave ring, such as a boat, or one whose substituents are all parallel to each other."""
    first, *others = [vector for row in vectors for vector in row.values()]
    are_parallel = all(abs(_compute_cosine(first, vector)) > THRESHOLDS.haworth_cosine for vector in others)
    are_radial = all(
        abs(_compute_cosine(vector, vertex - sum(vertices) / len(vertices))) > THRESHOLDS.bold_haworth_cosine
        for vertex, row in zip(vertices, vectors, strict=True)
        for vector in row.values()
    )
    return min(_compute_turns(vertices)) < 0 or (are_parallel and not are_radial)


def _compute_substituent_vectors(graph: MolecularGraph, atom: int, ring: Ring) -> Vectors:
    """Return {} unless `atom` is a carbon whose substituents all have plain single bonds."""
    edges = [edge for edge in graph.adjacency[atom] if edge.get_neighbour(atom) not in ring]
    is_defined = graph.nodes[atom].atom.symbol == "C" and all(edge.kind is BondKind.SINGLE for edge in edges)
    return {edge.get_neighbour(atom): graph.compute_bond_vector(edge, atom) for edge in edges if is_defined}


def _compute_haworth_heights(vertices: list[complex], vectors: list[Vectors], front: Front) -> list[Heights]:
    """Return [] unless the substituents are perpendicular to the front edge, unlike those of a flat ring."""
    edges = [(vertices[index - 1], vertex) for index, vertex in enumerate(vertices)]
    start, end = min(edges, key=lambda edge: -sum(edge).imag if front is None else abs(sum(edge) / 2 - front))
    up = (end - start) * 1j
    up *= 1 if _compute_cosine(up, sum(vertices) / len(vertices) - start) > 0 else -1
    cosines = [{atom: _compute_cosine(vector, up) for atom, vector in row.items()} for row in vectors]
    min_cosine = THRESHOLDS.haworth_cosine if front is None else THRESHOLDS.bold_haworth_cosine
    vertical_count = sum(any(abs(cosine) > min_cosine for cosine in row.values()) for row in cosines)
    are_opposite = all(len(row) < 2 or min(row.values()) < 0 < max(row.values()) for row in cosines)
    is_tilted = front is None and _compute_cosine(up, -1j) < THRESHOLDS.horizontal_cosine
    if vertical_count < THRESHOLDS.min_substituted_count or not are_opposite or is_tilted:
        return []
    min_height = THRESHOLDS.haworth_side_cosine
    return [{atom: cosine * (abs(cosine) > min_height) for atom, cosine in row.items()} for row in cosines]


def _is_chair(vertices: list[complex]) -> bool:
    concave_indices = [index for index, turn in enumerate(_compute_turns(vertices)) if turn < 0]
    return len(vertices) == 6 and len(concave_indices) == 2 and concave_indices[1] - concave_indices[0] == 3


def _compute_chair_heights(vertices: list[complex], vectors: list[Vectors], front: Front) -> list[Heights]:
    """Alternate atoms are displaced along the ring's axis, and have their axial bond on that side."""
    axis, up = sum(vertices[::2]) - sum(vertices[1::2]), -1j
    if front is not None:
        up = 1j * max((vertices[index] - vertices[index + 3] for index in range(3)), key=abs)
        up *= 1 if _compute_cosine(up, sum(vertices) / 6 - front) > 0 else -1
    if abs(axis_cosine := _compute_cosine(axis, up)) < THRESHOLDS.chair_axis_cosine:
        return []
    heights: list[Heights] = [{} for _ in vectors]
    for index, row in enumerate(vectors):
        for atom, vector in row.items():
            axial = _compute_cosine(vector, axis * (-1) ** index)
            equatorial = _compute_cosine(vector, vertices[index - 5] - vertices[index - 4])
            is_aligned = max(axial, equatorial) > THRESHOLDS.chair_bond_cosine
            heights[index][atom] = (axial - equatorial) * axis_cosine * (-1) ** index * is_aligned
    return heights


def _compute_cosine(first: complex, second: complex) -> float:
    return (first * second.conjugate()).real / max(abs(first * second), 1e-9)


def _compute_turns(vertices: list[complex]) -> list[float]:
    """Return the cross product of the two edges at each vertex; it is positive for a clockwise turn."""
    edges = [vertex - vertices[index - 1] for index, vertex in enumerate(vertices)]
    return list(map(cross_product, edges, edges[1:] + edges[:1]))


def _set_chiral_order(graph: MolecularGraph, ring: Ring, index: int, heights: Heights) -> bool:
    """Configure `ring[index]`. Return False if its substituents are ambiguous, or a fused ring disagrees."""
    above, below = ([atom for atom, height in heights.items() if height * sign > 0] for sign in (1, -1))
    if len(above) > 1 or len(below) > 1 or (heights and not above + below) or len(heights) > 2:
        return False
    if heights:
        previous, following = ring[index - 1], ring[(index + 1) % len(ring)]
        ambiguous = [atom for atom, height in heights.items() if not height]
        above, below = above or ambiguous, below or ambiguous
        order = [*above, previous, following, *below] if above else [following, previous, *below]
        return set_chiral_order(graph, ring[index], order)
    return True
