"""Reads what enumeration needs from a structure's `Drawing`: its open bonds and its printed locants."""

import cmath
from collections import defaultdict

from rdkit import Chem

from inkmol.chem import export
from inkmol.chem.assembly.chain_ends import ATOM_NUMBER
from inkmol.chem.assembly.diagram import DiagramGraph
from inkmol.chem.assembly.interpretation import attach_annotations, normalise_bonds
from inkmol.chem.assembly.molecular_graph import MolecularGraph
from inkmol.chem.assembly.pipeline import assemble
from inkmol.chem.cxsmiles_features import get_variations
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.markush.thresholds import THRESHOLDS
from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING, Structure
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.geometry import AffineTransform, normalise_vector
from inkmol.core.issues import IssueCode

# What is suspect in a compound, but expected of a substituent.
_EXPECTED_CODES = {
    IssueCode.SUBSTITUENT_DRAWING,
    IssueCode.LOW_CONFIDENCE,
    IssueCode.NEEDS_CXSMILES,
    IssueCode.TOO_FEW_BONDS,
    IssueCode.TYPED_FORMULA,
    IssueCode.POSSIBLE_LOGO,
    IssueCode.UNUSED_STEREO_BOND,
}
_MARKED_KINDS = (BondKind.DASHED, BondKind.WAVY)


def find_ports(mol: Chem.Mol) -> list[Chem.Atom]:
    """Return the dummy atoms of `mol` that end its open bonds, in the order of their map numbers."""
    inner_ends = {variation.dummy_atom for variation in get_variations(mol)}
    dummies = (atom for atom in find_dummy_atoms(mol) if atom.GetIdx() not in inner_ends)
    ports = [atom for atom in dummies if atom.GetDegree() == 1 and not atom.HasProp(NAME_PROPERTY)]
    return sorted(ports, key=Chem.Atom.GetAtomMapNum)


def read_drawn_substituent(
    variable: str,
    structure: Structure,
    port_count: int,
    abbreviations: Abbreviations,
    expects_marks: bool = False,
) -> Substituent:
    """Return `structure` as the value of `variable`, which has `port_count` bonds.

    Where it has too few attachment marks, bonds that end without a label are open bonds rather than methyls.
    If it has some, or the caller `expects_marks`, the others were probably misread, and are guessed.
    """
    if not structure.packed_mol:
        return Substituent(variable, confidence=0.0)
    mol, ambiguity = Chem.Mol(structure.packed_mol), ""
    if structure.drawing and (missing_count := port_count - len(find_ports(mol))) > 0:
        expects_marks |= missing_count < port_count
        drawing, is_clear = _mark_open_bonds(rotate_upright(structure), missing_count, expects_marks)
        mol = assemble(drawing, abbreviations).mol or mol
        ambiguity = "" if is_clear else "an open bond is not clearly marked"
    ports, angles = find_ports(mol), []
    if len(ports) > 1 and mol.GetNumConformers():
        positions = [complex(*mol.GetConformer().GetPositions()[port.GetIdx(), :2]) for port in ports]
        angles = [round(cmath.phase(position - sum(positions) / len(ports)), 2) for position in positions]
        for map_number, port in enumerate(ports, 1):
            port.SetAtomMapNum(map_number)
    confidence = max(structure.uncapped_confidence, structure.confidence)
    codes = {issue.code for issue in structure.issues}
    if IssueCode.SUBSTITUENT_DRAWING in codes:  # the table's rows separate it from its neighbours
        codes.discard(IssueCode.ADJACENT_MOLECULE)
    if codes - _EXPECTED_CODES:
        confidence = min(confidence, MAX_CONFIDENCE_WITH_WARNING)
    return Substituent(variable, "", export.to_cxsmiles(mol), confidence, ambiguity, tuple(angles))


def find_printed_locants(structure: Structure, abbreviations: Abbreviations) -> dict[int, str]:
    """Return the numbers that are printed beside the ring atoms of `structure`, by atom index."""
    if structure.drawing is None:
        return {}
    diagram = DiagramGraph(rotate_upright(structure), abbreviations)
    if not diagram.edges or not any(ATOM_NUMBER.fullmatch(label.text) for label in diagram.annotations):
        return {}
    normalise_bonds(diagram)
    attach_annotations(diagram)
    graph, mol, locants = MolecularGraph(diagram), Chem.Mol(structure.packed_mol), {}
    # Assembly removes hydrogens, so a node's atom is found by its coordinates.
    nodes, atoms = graph.to_conformer().GetPositions(), mol.GetConformer().GetPositions()
    node_indices = {
        atom.GetIdx(): int(abs(nodes - atoms[atom.GetIdx()]).sum(axis=1).argmin())
        for atom in mol.GetAtoms()
        if atom.IsInRing()
    }
    for label in diagram.annotations if node_indices else ():
        centre = diagram.compute_centre(label)
        distance, atom = min((abs(graph.nodes[n].position - centre), a) for a, n in node_indices.items())
        if (match := ATOM_NUMBER.fullmatch(label.text)) and distance <= THRESHOLDS.locant_radius_bonds:
            locants[atom] = match[1]
    return locants


def rotate_upright(structure: Structure) -> Drawing:
    """Return the drawing of `structure`, which must have one, as `Box.rotate_upright` rotates its box."""
    assert structure.drawing is not None
    return structure.drawing.transform_points(
        AffineTransform(0, 1j**structure.turn, 1j ** (structure.turn + 1))
    )


def _mark_open_bonds(drawing: Drawing, count: int, expects_marks: bool) -> tuple[Drawing, bool]:
    """Make `count` bond ends of `drawing` attachment marks. Also return whether there was no other choice.

    If the caller `expects_marks`, points that look like a misread mark come first.
    """
    points, ranks = list(drawing.points), dict[int, tuple[int, float]]()
    neighbours: dict[int, list[int]] = defaultdict(list)
    for start, end, *_ in drawing.bonds:
        neighbours[start].append(end)
        neighbours[end].append(start)
    long_length = THRESHOLDS.long_bond_ratio * (drawing.compute_bond_length() or 0)
    for bond in (bond for bond in drawing.bonds if bond.kind not in (BondKind.DOUBLE, BondKind.TRIPLE)):
        is_long = abs(points[bond.start].position - points[bond.end].position) > long_length
        for end in bond[:2]:
            if len(neighbours[end]) == 1 and points[end].symbol == KeypointType.VERTEX:
                ranks[end] = 1 if bond.kind in _MARKED_KINDS else 2 if is_long else 3, points[end].x
    is_marked = count == sum(rank == 1 for rank, _ in ranks.values())
    is_clear = is_marked or (not expects_marks and count == len(ranks))
    for index, others in neighbours.items() if not is_clear and (expects_marks or len(ranks) < count) else ():
        stubs = [normalise_vector(points[i].position - points[index].position) for i in others if i in ranks]
        is_crossed = len(stubs) == 2 and (stubs[0] / stubs[1]).real < THRESHOLDS.max_mark_cosine
        if is_crossed or (points[index].symbol == "I" and (index,) in drawing.labels):
            ranks[index] = 0, points[index].x
    ends = sorted(ranks, key=ranks.__getitem__)
    if count == 2 and not is_clear and ends:  # a linker's ends are far apart
        ends[1:] = sorted(ends[1:], key=lambda end: (ranks[end][0], -ranks[end][1]))
    for end in ends[:count]:
        points[end] = points[end]._replace(symbol=KeypointType.ATTACHMENT)
    labels = tuple(label for label in drawing.labels if label[0] not in ends[:count])
    return Drawing(tuple(points), drawing.bonds, labels), is_clear
