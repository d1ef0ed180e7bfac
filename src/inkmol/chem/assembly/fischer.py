"""Derives stereo from Fischer projections, in which horizontal bonds point towards the viewer.

Formulas without stereo are drawn with right angles too, so a cross is read only if it follows the
convention, and is reported if it only resembles it.
"""

from collections import Counter

from rdkit import Chem

from inkmol.chem.assembly.molecular_graph import MolecularGraph
from inkmol.chem.assembly.stereo import STEREO_KINDS, find_potential_centres, set_chiral_order
from inkmol.chem.assembly.stereo_thresholds import STEREO_THRESHOLDS
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

UP, RIGHT, DOWN, LEFT = _DIRECTIONS = -1j, 1 + 0j, 1j, -1 + 0j

type Cross = dict[complex, int]  # the neighbour in each direction that has a drawn bond


def resolve_fischer_projections(graph: MolecularGraph, mol: Chem.Mol) -> None:
    """Set `Atom.chiral_order` at each stereocentre of `mol` that `graph` draws as a Fischer projection."""
    if not (crosses := find_crosses(graph)):
        return
    crosses = {atom: crosses[atom] for atom in sorted(find_potential_centres(mol).intersection(crosses))}
    has_wedges = any(edge.kind in STEREO_KINDS for edge in graph.edges)
    for atom, cross in crosses.items():
        is_conventional, is_similar = _classify_cross(graph, atom, crosses)
        if is_conventional and not has_wedges and not mol.GetAtomWithIdx(atom).IsInRing():
            # A half turn preserves the configuration, and makes an implicit hydrogen the last neighbour.
            directions = (UP, RIGHT, DOWN, LEFT) if RIGHT in cross else (DOWN, LEFT, UP, RIGHT)
            set_chiral_order(
                graph, atom, [cross[direction] for direction in directions if direction in cross]
            )
        elif is_conventional or is_similar:
            graph.report_issue(IssueCode.AMBIGUOUS_FISCHER_PROJECTION, ())


def find_crosses(graph: MolecularGraph) -> dict[int, Cross]:
    """Return the unconfigured carbons that have plain bonds up and down, and no oblique one."""
    positions, min_cosine = graph.diagram.positions, STEREO_THRESHOLDS.fischer_cosine
    crosses: dict[int, Cross] = {}
    vectors = [
        (edge, positions[edge.points[1]] - positions[edge.points[0]])
        for edge in graph.edges
        if edge.kind is BondKind.SINGLE
    ]
    vertical_ends = [
        end for edge, z in vectors if abs(z.imag) > min_cosine * abs(z) for end in (edge.start, edge.end)
    ]
    for atom in (atom for atom, count in Counter(vertical_ends).items() if count == 2):
        cross = {
            direction: edge.get_neighbour(atom)
            for edge, vector in vectors
            if atom in (edge.start, edge.end)
            for direction in _DIRECTIONS
            if (vector / direction).real * (1 if atom == edge.start else -1) > min_cosine * abs(vector)
        }
        is_complete = {UP, DOWN} <= cross.keys() and len(cross) == sum(
            bool(edge.kind) for edge in graph.adjacency[atom]
        )
        if is_complete and graph.nodes[atom].atom.symbol == "C" and not graph.nodes[atom].atom.chiral_order:
            crosses[atom] = cross
    return crosses


def _classify_cross(graph: MolecularGraph, atom: int, crosses: dict[int, Cross]) -> tuple[bool, bool]:
    """Return whether the cross at `atom` follows the convention, and whether it at least resembles it."""

    def is_vertex(index: int) -> bool:
        return graph.diagram.is_vertex(graph.nodes[index].points[0])

    cross = crosses[atom]
    symbols = {direction: graph.nodes[neighbour].atom.symbol for direction, neighbour in cross.items()}
    chain = cross[UP], cross[DOWN]
    is_stacked = any(neighbour in crosses for neighbour in chain)
    has_carbonyl = any(
        edge.order == 2 and graph.nodes[edge.get_neighbour(end)].atom.symbol == "O"
        for end in chain
        for edge in graph.adjacency[end]
    )
    has_vertical_chain = {symbols[UP], symbols[DOWN]} <= {"C", "*"}
    has_side_hydrogen = len(cross) == 4 and "H" in (symbols.get(LEFT), symbols.get(RIGHT))
    if not is_vertex(atom):  # a written C is also the style of formulas that are typed along a line
        is_conventional = has_side_hydrogen and has_vertical_chain and (is_stacked or has_carbonyl)
        return is_conventional, has_side_hydrogen or is_stacked
    has_only_labels = all(neighbour in crosses or not is_vertex(neighbour) for neighbour in cross.values())
    if len(cross) == 4:
        is_conventional = (has_side_hydrogen and has_vertical_chain) or (
            has_only_labels and "*" not in symbols.values() and ("H" in symbols.values() or is_stacked)
        )
        return is_conventional, has_only_labels or is_stacked or "H" in symbols.values()
    is_conventional = (
        len(cross) == 3 and has_vertical_chain and has_only_labels and (is_stacked or has_carbonyl)
    )
    return is_conventional, has_only_labels or is_stacked
