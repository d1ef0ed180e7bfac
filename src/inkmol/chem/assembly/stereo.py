"""Assigns stereochemistry from wedges and from the layout, never beyond what is drawn."""

from collections.abc import Sequence
from itertools import combinations

from rdkit import Chem

from inkmol.chem.assembly.bridged_rings import find_bridged_rings
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.labels.groups import PORT_OFFSET
from inkmol.chem.layout import WEDGE_PROPERTY
from inkmol.chem.markush.variables import make_variables_distinct
from inkmol.core.drawing import BondKind
from inkmol.core.geometry import cross_product
from inkmol.core.issues import IssueCode

MIN_TRANS_RING_SIZE = 8
STEREO_KINDS = frozenset((BondKind.WEDGE, BondKind.HASH, BondKind.BOLD, BondKind.DASHED))
_BOND_DIRECTIONS: dict[BondKind | None, Chem.BondDir] = {
    BondKind.WEDGE: Chem.BondDir.BEGINWEDGE,
    BondKind.BOLD: Chem.BondDir.BEGINWEDGE,
    BondKind.HASH: Chem.BondDir.BEGINDASH,
    BondKind.DASHED: Chem.BondDir.BEGINDASH,
    BondKind.WAVY: Chem.BondDir.UNKNOWN,
}

type Geometry = tuple[int, int, bool]  # a substituent of each end of a double bond, and whether they are cis


def find_potential_centres(mol: Chem.Mol) -> set[int]:
    """Return the indices of the atoms of `mol` that can be tetrahedral stereocentres.

    A variable cannot, since its geometry is unknown and CXSMILES does not keep its configuration.
    """
    with make_variables_distinct(copy := Chem.Mol(mol)):
        elements = Chem.FindPotentialStereo(copy)
    centres = (element.centeredOn for element in elements if element.type == Chem.StereoType.Atom_Tetrahedral)
    return {index for index in centres if mol.GetAtomWithIdx(index).GetAtomicNum()}


def set_chiral_order(graph: MolecularGraph, centre: int, neighbours: list[int]) -> bool:
    """Configure the atom `centre` of `graph`, and return False if it had the opposite configuration.

    Seen from the first of `neighbours`, the others and then any implicit hydrogen run anticlockwise.
    """
    node, order = graph.nodes[centre], tuple(neighbour - centre for neighbour in neighbours)
    previous, node.atom = node.atom.chiral_order, node.atom._replace(chiral_order=order)
    return sorted(previous) != sorted(order) or not _is_odd_permutation(previous, order)


def _is_odd_permutation(original: Sequence[int], permuted: Sequence[int]) -> bool:
    return sum(a > b for a, b in combinations(map(original.index, permuted), 2)) % 2 == 1


def orient_wedges(graph: MolecularGraph, mol: Chem.Mol, projected_atoms: set[int]) -> tuple[list[int], bool]:
    """Find the stereo bonds of `graph` that define a stereocentre of `mol`, and make it the start of each.

    Bonds between `projected_atoms` only show perspective, and are skipped. Returns the edge indices, and
    whether any edge was reversed, in which case `mol` must be rebuilt.
    """
    edges = {index: edge for index, edge in enumerate(graph.edges) if edge.kind in _BOND_DIRECTIONS}
    edges = {index: edge for index, edge in edges.items() if not {edge.start, edge.end} <= projected_atoms}
    if not edges:
        return [], False
    centres, rings = find_potential_centres(mol), mol.GetRingInfo()
    skipped_edges = _find_perspective_edges(edges, rings) | _find_possible_highlights(
        graph, edges, centres, rings
    )
    wedge_starts = {edge.start for edge in edges.values() if edge.kind in (BondKind.WEDGE, BondKind.HASH)}

    wedges, has_reversed_edges = [], False
    for index, edge in edges.items():
        ends = [atom for atom in (edge.start, edge.end) if atom in centres]
        if edge.kind is BondKind.WEDGE or (edge.kind is BondKind.HASH and edge.start in centres):
            ends = [atom for atom in ends if atom == edge.start]
        elif len(ends) == 2:
            ends = [atom for atom in ends if rings.NumAtomRings(atom)] or ends
            ends = [atom for atom in ends if atom not in wedge_starts] or ends
            if len(ends) == 2 and edge.kind is not BondKind.WAVY:
                if not rings.NumBondRings(index):
                    graph.diagram.report_issue(IssueCode.AMBIGUOUS_STEREO_BOND, edge.points)
                continue
        if ends and index not in skipped_edges:
            wedges.append(index)
            if ends[0] != edge.start:
                edge.start, edge.end, has_reversed_edges = edge.end, edge.start, True
    return wedges, has_reversed_edges


def _find_possible_highlights(
    graph: MolecularGraph, edges: dict[int, BondEdge], centres: set[int], rings: Chem.RingInfo
) -> set[int]:
    """Return the indices of the bold bonds in `edges` that may only mark a newly formed bond.

    Bold means up if the drawing has bonds that point down and no wedge for those that point up. Otherwise
    it does only from a ring's stereocentre to an alkyl group, as in patents, if no other is a highlight.
    """
    kinds = {edge.kind for edge in edges.values()}
    if BondKind.WEDGE not in kinds and not kinds.isdisjoint((BondKind.HASH, BondKind.DASHED)):
        return set()

    def is_ring_alkyl(centre: int, substituent: int) -> bool:
        is_alkyl = graph.nodes[substituent].atom.symbol in ("C", "H") and all(
            edge.order == 1 for edge in graph.adjacency[substituent]
        )
        return (
            centre in centres
            and rings.NumAtomRings(centre) > 0
            and is_alkyl
            and not rings.NumAtomRings(substituent)
        )

    bold_edges = {
        index: (edge.start, edge.end) for index, edge in edges.items() if edge.kind is BondKind.BOLD
    }
    are_alkyls = all(
        is_ring_alkyl(start, end) or is_ring_alkyl(end, start) for start, end in bold_edges.values()
    )
    return set() if are_alkyls else set(bold_edges)


def _find_perspective_edges(edges: dict[int, BondEdge], rings: Chem.RingInfo) -> set[int]:
    """Return the indices of the bold and wedged ring bonds in `edges` that only show a ring's front."""
    ring_edges = {index: edge for index, edge in edges.items() if rings.NumBondRings(index)}
    if not (bold_edges := {index: edge for index, edge in ring_edges.items() if edge.kind is BondKind.BOLD}):
        return set()
    small_rings = [ring for ring in rings.BondRings() if len(ring) < MIN_TRANS_RING_SIZE]
    cage_edges = {index for ring in find_bridged_rings(small_rings, max_shared_count=1) for index in ring}
    wedge_ends = {index: edge.end for index, edge in ring_edges.items() if edge.kind is BondKind.WEDGE}
    perspective_edges = set()
    for index, edge in bold_edges.items():
        adjoining_wedges = [wedge for wedge, end in wedge_ends.items() if end in (edge.start, edge.end)]
        if adjoining_wedges or index in cage_edges:
            perspective_edges.update([index, *adjoining_wedges])
    return perspective_edges


def assign_stereocentres(graph: MolecularGraph, mol: Chem.Mol, wedges: list[int]) -> None:
    """Set the chiral tags of `mol` from the edge indices `wedges` of `graph` and `Atom.chiral_order`.

    `mol` needs a conformer.
    """
    wavy_starts = {graph.edges[index].start for index in wedges if graph.edges[index].kind is BondKind.WAVY}
    bonds = []
    for index in wedges:
        edge, bond = graph.edges[index], mol.GetBondWithIdx(index)
        if edge.start not in wavy_starts and _prepare_centre(graph, mol, edge.start):
            bond.SetBondDir(_BOND_DIRECTIONS[edge.kind])
            bonds.append(bond)
        elif edge.kind is not BondKind.WAVY:
            continue
        bond.SetIntProp(WEDGE_PROPERTY, int(_BOND_DIRECTIONS[edge.kind]))
    if bonds:
        Chem.AssignChiralTypesFromBondDirs(mol)
    for bond in bonds:
        bond.SetBondDir(Chem.BondDir.NONE)
        if bond.GetBeginAtom().GetChiralTag() == Chem.ChiralType.CHI_UNSPECIFIED:
            points = (index for edge in graph.adjacency[bond.GetBeginAtomIdx()] for index in edge.points)
            graph.diagram.report_issue(IssueCode.CONFLICTING_WEDGES, sorted(points))
    for index, node in enumerate(graph.nodes):
        if node.atom.chiral_order:
            _apply_chiral_order(graph, mol, index)


def _prepare_centre(graph: MolecularGraph, mol: Chem.Mol, centre: int) -> bool:
    """Return whether the drawn bonds determine `centre`. An implied neighbour is moved opposite them."""
    vectors = [graph.compute_bond_vector(edge, centre) for edge in graph.adjacency[centre] if edge.kind]
    if len(vectors) < 3 or min(map(abs, vectors)) < 0.01:
        return False
    for edge in (edge for edge in graph.adjacency[centre] if edge.kind is None):
        if graph.nodes[neighbour := edge.get_neighbour(centre)].is_drawn:
            return abs(graph.compute_bond_vector(edge, centre)) > 0.01
        if abs(offset := -sum(vector / abs(vector) for vector in vectors)) < 0.1:
            return False
        origin = mol.GetConformer().GetAtomPosition(centre)
        mol.GetConformer().SetAtomPosition(neighbour, (origin.x + offset.real, origin.y - offset.imag, 0.0))
    return True


def _apply_chiral_order(graph: MolecularGraph, mol: Chem.Mol, centre: int) -> None:
    """Give `centre` the configuration that its abbreviation or its projection defines."""
    expected = graph.nodes[centre].atom.chiral_order
    offsets = (neighbour - centre for neighbour in graph.get_neighbours(centre))
    actual = [offset if offset in expected else PORT_OFFSET for offset in offsets]
    if sorted(actual) == sorted(set(expected)):
        is_odd = _is_odd_permutation(expected, actual)
        tag = Chem.ChiralType.CHI_TETRAHEDRAL_CW if is_odd else Chem.ChiralType.CHI_TETRAHEDRAL_CCW
        mol.GetAtomWithIdx(centre).SetChiralTag(tag)


def assign_double_bonds(graph: MolecularGraph, mol: Chem.Mol) -> bool:
    """Set the cis or trans geometry of the double bonds of `mol` from `graph`; return whether any has one."""
    rings, undefined_bonds, has_geometry = mol.GetRingInfo(), [], False
    for index, edge in enumerate(graph.edges):
        if edge.order != 2 or len(graph.adjacency[edge.start]) < 2 or len(graph.adjacency[edge.end]) < 2:
            continue
        is_in_small_ring = 0 < rings.MinBondRingSize(index) < MIN_TRANS_RING_SIZE
        if is_in_small_ring or (bond := mol.GetBondWithIdx(index)).GetBondType() != Chem.BondType.DOUBLE:
            continue
        if geometry := (_measure_geometry if edge.kind else _get_abbreviation_geometry)(graph, edge):
            has_geometry = True
            bond.SetStereoAtoms(*geometry[:2])
            bond.SetStereo(Chem.BondStereo.STEREOCIS if geometry[2] else Chem.BondStereo.STEREOTRANS)
        else:
            undefined_bonds.append(bond)
    if has_geometry:
        for bond in undefined_bonds:  # otherwise it inherits a geometry from the adjacent bond directions
            bond.SetStereo(Chem.BondStereo.STEREOANY)
        Chem.SetDoubleBondNeighborDirections(mol)
    return has_geometry


def _measure_geometry(graph: MolecularGraph, double_bond: BondEdge) -> Geometry | None:
    """Return the geometry that the layout shows, or None if it is ambiguous."""
    axis = graph.compute_bond_vector(double_bond, double_bond.start)
    if double_bond.kind is not BondKind.DOUBLE or not axis:
        return None
    references = []
    for atom in (double_bond.start, double_bond.end):
        edges = [edge for edge in graph.adjacency[atom] if edge is not double_bond]
        if len(edges) > 2 or any(edge.order > 1 or edge.kind is BondKind.WAVY for edge in edges):
            return None
        substituent_by_side = {}
        for edge in (edge for edge in edges if edge.kind and edge.order):
            area = cross_product(axis, vector := graph.compute_bond_vector(edge, atom))
            is_collinear = abs(area) <= THRESHOLDS.collinear_sine * abs(axis) * abs(vector)
            if is_collinear or (area > 0) in substituent_by_side:
                return None
            substituent_by_side[area > 0] = edge.get_neighbour(atom)
        if not substituent_by_side:
            return None
        references.append(next(iter(substituent_by_side.items())))
    (start_side, start_substituent), (end_side, end_substituent) = references
    return start_substituent, end_substituent, start_side == end_side


def _get_abbreviation_geometry(graph: MolecularGraph, double_bond: BondEdge) -> Geometry | None:
    """Return the geometry that the SMILES of the bond's abbreviation defines, or None."""
    start, atom = double_bond.start, graph.nodes[double_bond.start].atom
    if not (path := atom.cis_path or atom.trans_path) or start + path[1] != double_bond.end:
        return None
    substituents = []
    for index, offset in ((start, path[0]), (double_bond.end, path[2])):
        edges = [edge for edge in graph.adjacency[index] if edge is not double_bond]
        port_edges = [edge for edge in edges if edge.kind] or edges
        if offset == PORT_OFFSET and len(port_edges) != 1:
            return None
        substituents.append(port_edges[0].get_neighbour(index) if offset == PORT_OFFSET else start + offset)
    return substituents[0], substituents[1], bool(atom.cis_path)
