"""Reports stereochemistry that is drawn but absent from the SMILES.

These issues name no points. The search edits the points of an issue, and would remove it with the wedge.
"""

from collections import Counter

from rdkit import Chem

from inkmol.chem.assembly.axial import resolve_chiral_axes
from inkmol.chem.assembly.molecular_graph import BondEdge, MolecularGraph
from inkmol.chem.assembly.stereo import STEREO_KINDS, find_potential_centres
from inkmol.chem.cxsmiles_features import find_stereocentres
from inkmol.chem.layout import WEDGE_PROPERTY
from inkmol.chem.markush.variables import make_variables_distinct
from inkmol.core.components import find_connected_components
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

# The metals whose isomers are stable. With four donors only a square planar complex has any.
_MIN_DONOR_COUNTS = dict.fromkeys("Cr Mo W Mn Tc Re Fe Ru Os Co".split(), 5)
_MIN_DONOR_COUNTS |= dict.fromkeys("Rh Ir Ni Pd Pt Au".split(), 4)
_KIND_NAMES: dict[BondKind | None, str] = {
    BondKind.WEDGE: "wedged",
    BondKind.HASH: "hashed",
    BondKind.DASHED: "dashed",
}


def report_unused_stereo_bonds(graph: MolecularGraph, mol: Chem.Mol, projected_atoms: set[int]) -> None:
    """Report the stereo bonds of `graph` that configure no atom of `mol`, unless they only show perspective.

    `mol` has the atoms of `graph`, and gains its chiral axes. Edges between `projected_atoms` are skipped.
    """
    edges = [edge for edge in graph.edges if edge.kind in STEREO_KINDS]
    edges = [edge for edge in edges if not {edge.start, edge.end} <= projected_atoms]
    if not (edges := [edge for edge in edges if not _defines_centre(mol, edge)]):
        return
    defined = find_stereocentres(mol)
    undefined = find_potential_centres(mol) - defined
    for edge in resolve_chiral_axes(graph, mol, edges):
        has_undefined_end = not undefined.isdisjoint((edge.start, edge.end))
        if edge.kind is BondKind.BOLD:
            if has_undefined_end:
                graph.report_issue(IssueCode.AMBIGUOUS_BOLD_BOND, ())
        elif has_undefined_end or not (
            not defined.isdisjoint((edge.start, edge.end)) or _is_perspective(graph, mol, edge)
        ):
            graph.report_issue(IssueCode.UNUSED_STEREO_BOND, (), _KIND_NAMES[edge.kind])


def _defines_centre(mol: Chem.Mol, edge: BondEdge) -> bool:
    bond = mol.GetBondBetweenAtoms(edge.start, edge.end)
    return bool(bond.HasProp(WEDGE_PROPERTY) and bond.GetBeginAtom().GetChiralTag())


def _is_perspective(graph: MolecularGraph, mol: Chem.Mol, edge: BondEdge) -> bool:
    """Return whether `edge` is a wedge in a ring, or one of a wedged and hashed pair at an sp3 atom."""
    kinds = [other.kind for other in graph.adjacency[edge.start]]
    if len(kinds) == 4 and BondKind.WEDGE in kinds and not {BondKind.HASH, BondKind.DASHED}.isdisjoint(kinds):
        return True
    return edge.kind is not BondKind.DASHED and mol.GetBondBetweenAtoms(edge.start, edge.end).IsInRing()


def report_metal_geometry(graph: MolecularGraph, mol: Chem.Mol) -> None:
    """Report each metal whose drawn ligands could be arranged as another isomer, as cisplatin's can.

    `mol` is the molecule of `graph`, which receives the issues.
    """
    for metal in [index for index, node in enumerate(graph.nodes) if node.atom.symbol in _MIN_DONOR_COUNTS]:
        donors = {edge.get_neighbour(metal) for edge in graph.adjacency[metal] if edge.kind}
        if len(donors) >= _MIN_DONOR_COUNTS[graph.nodes[metal].atom.symbol] and _has_isomers(
            graph, mol, metal, donors
        ):
            graph.report_issue(IssueCode.METAL_GEOMETRY, ())


def _has_isomers(graph: MolecularGraph, mol: Chem.Mol, metal: int, donors: set[int]) -> bool:
    with make_variables_distinct(copy := Chem.Mol(mol)):
        ranks = Chem.CanonicalRankAtoms(copy, breakTies=False, includeChirality=False)
    ligands = find_connected_components(donors, lambda atom: set(graph.get_neighbours(atom)) - {metal})
    chelates = [chelate for ligand in ligands if len(chelate := donors.intersection(ligand)) > 1]
    for chelate in chelates:  # one that takes most sites fixes the rest, as does a symmetric one in a square
        if len(chelate) > len(donors) / 2 or (
            len(donors) == 4 and len({ranks[atom] for atom in chelate}) == 1
        ):
            return False
    return len(chelates) > 1 or max(Counter(ranks[atom] for atom in donors).values()) < len(donors) - 1
