"""Detects chiral axes, which wedges mark in biaryls and allenes, and configures those of biaryls."""

from rdkit import Chem

from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph
from inkmol.chem.assembly.stereo import MIN_TRANS_RING_SIZE, STEREO_KINDS
from inkmol.chem.assembly.stereo_thresholds import STEREO_THRESHOLDS
from inkmol.chem.cxsmiles_features import CHIRAL_AXIS_PROPERTY
from inkmol.chem.markush.variables import make_variables_distinct
from inkmol.core.drawing import BondKind
from inkmol.core.geometry import cross_product
from inkmol.core.issues import IssueCode

MIN_AXIS_RING_SIZE = 7  # as in the cyclic phosphates of BINOL; a smaller ring is nearly flat
_SINGLE_BOND_AXIS = Chem.MolFromSmarts("[#6,#7;D3;^2]-[#6,#7;D3;^2;R]")
_ALLENE_AXIS = Chem.MolFromSmarts("[#6X3]=[#6X2]=[#6X3]")


def resolve_chiral_axes(graph: MolecularGraph, mol: Chem.Mol, unused_edges: list[BondEdge]) -> list[BondEdge]:
    """Configure each chiral axis of `mol` that `unused_edges` mark, and return the edges that mark none.

    `mol` has the atoms of `graph`. An axis that is undefined, or that RDKit cannot represent, is reported.
    """
    if not unused_edges:
        return []
    with make_variables_distinct(copy := Chem.Mol(mol)):
        ranks = list(Chem.CanonicalRankAtoms(copy, breakTies=False))
    axes = [(start, end, end, start) for start, end in mol.GetSubstructMatches(_SINGLE_BOND_AXIS)]
    axes += [(start, end, centre, centre) for start, centre, end in mol.GetSubstructMatches(_ALLENE_AXIS)]
    remaining = unused_edges
    for start, end, *inner_atoms in axes:
        sides = [
            sorted(set(graph.get_neighbours(atom)) - {inner})
            for atom, inner in zip((start, end), inner_atoms, strict=True)
        ]
        if any(len(side) == 2 and ranks[side[0]] == ranks[side[1]] for side in sides):
            continue
        bond, ortho_atoms = mol.GetBondBetweenAtoms(start, end), sides[0] + sides[1]
        ortho_count = sum(len(graph.adjacency[atom]) > 2 for atom in ortho_atoms)
        ring_size = mol.GetRingInfo().MinBondRingSize(bond.GetIdx()) if bond else 0
        if bond and (ortho_count < STEREO_THRESHOLDS.min_ortho_count or 0 < ring_size < MIN_AXIS_RING_SIZE):
            continue
        atoms = {start, end, *(ortho_atoms if bond else ())}
        edges = [edge for edge in unused_edges if not atoms.isdisjoint((edge.start, edge.end))]
        if any(not bond or not _is_highlight(mol, edge) for edge in edges):
            remaining = [edge for edge in remaining if edge not in edges]
            if not bond or 0 < ring_size < MIN_TRANS_RING_SIZE or not _configure_axis(graph, bond):
                graph.report_issue(IssueCode.AXIAL_CHIRALITY, ())
    return remaining


def _is_highlight(mol: Chem.Mol, edge: BondEdge) -> bool:
    """Return whether `edge` is bold but outside the rings of a biaryl, and so marks a newly formed bond."""
    return edge.kind is BondKind.BOLD and not mol.GetBondBetweenAtoms(edge.start, edge.end).GetIsAromatic()


def _configure_axis(graph: MolecularGraph, bond: Chem.Bond) -> bool:
    """Set the sense of rotation of `bond`. Return False if the wedges at its atoms leave it undefined."""
    start, end = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
    axis = graph.nodes[end].position - graph.nodes[start].position
    references, projections = [], []
    for atom, opposite in ((start, end), (end, start)):
        edges = [edge for edge in graph.adjacency[atom] if edge.get_neighbour(atom) != opposite]
        edges.sort(key=lambda edge: edge.get_neighbour(atom))  # RDKit refers to the lowest atom index
        first, second = (_project_bond(graph, edge, atom, axis) for edge in edges)
        references.append(edges[0].get_neighbour(atom))
        projections.append(first - second)
    if sense := cross_product(*projections):
        bond.GetOwningMol().SetBoolProp(CHIRAL_AXIS_PROPERTY, True)
        bond.SetStereoAtoms(*references)
        bond.SetStereo(Chem.BondStereo.STEREOATROPCW if sense < 0 else Chem.BondStereo.STEREOATROPCCW)
    return bool(sense)


def _project_bond(graph: MolecularGraph, edge: BondEdge, atom: int, axis: complex) -> complex:
    """Return `edge` from `atom` as seen along `axis`: its side is the real part, its height the imaginary."""
    area = cross_product(axis, graph.compute_bond_vector(edge, atom))
    height = 0 if edge.kind not in STEREO_KINDS else 1 if edge.kind in (BondKind.WEDGE, BondKind.BOLD) else -1
    is_reversed = edge.kind is BondKind.WEDGE and edge.end == atom
    return complex((area > 0) - (area < 0), -height if is_reversed else height)
