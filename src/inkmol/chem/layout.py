"""Computes coordinates for implied atoms, and restores the wedges that agree with the stereochemistry.

An implied atom comes from expanding a label or a repeat unit, so it has no position in the drawing.
IMPLIED_ATOMS_PROPERTY lists a molecule's implied atoms, and WEDGE_PROPERTY holds a bond's drawn `BondDir`.
Positions are complex numbers in ångströms. `ideal` positions are those of RDKit's own layout.
"""

import cmath
import math
from itertools import combinations

from rdkit import Chem, rdBase
from rdkit.Geometry import Point3D

from inkmol.chem import export
from inkmol.chem.cxsmiles_features import find_stereocentres
from inkmol.core.components import find_connected_components

IMPLIED_ATOMS_PROPERTY, WEDGE_PROPERTY = "_inkmolImplied", "_inkmolWedge"
BOND_LENGTH_ANGSTROMS = 1.5
BRACKET_MARGIN_ANGSTROMS = 0.7  # from a bond or an atom to the tip of its bracket
COLLINEAR_COSINE = 0.95
MIN_CLEARANCE_ANGSTROMS = 1.3  # between atoms that are not bonded
MIN_IMPROVEMENT_ANGSTROMS = 0.05  # of the total overlap, for a later candidate to replace an earlier one
_ROTATIONS = [cmath.rect(1, math.radians(degrees)) for degrees in (0, 30, -30, 60, -60, 90, -90)]

type Positions = list[complex]


def complete_layout(mol: Chem.Mol) -> Chem.Mol:
    """Return a copy of `mol` with coordinates for all atoms and for the brackets of its repeat units."""
    mol = _lay_out_atoms(mol)
    positions = _get_positions(mol)
    for index in range(len(Chem.GetMolSubstanceGroups(mol))):
        group = Chem.GetMolSubstanceGroupWithIdx(mol, index)  # iteration would yield copies
        if group.GetProp("TYPE") == "SRU" and not group.GetBrackets():
            for tips in _compute_brackets(mol, group, positions):
                group.AddBracket([Point3D(z.real, z.imag, 0) for z in (*tips, 0j)])  # the third is unused
    return mol


def _compute_brackets(mol: Chem.Mol, group: Chem.SubstanceGroup, positions: Positions) -> list[Positions]:
    """Return the tips of a bracket across each of the two bonds of `group`, or else on each side of it."""
    if len(bonds := [mol.GetBondWithIdx(index) for index in group.GetBonds()]) == 2:
        ends = [(positions[bond.GetBeginAtomIdx()], positions[bond.GetEndAtomIdx()]) for bond in bonds]
        axes = [
            ((start + end) / 2, _to_direction(end - start) * BRACKET_MARGIN_ANGSTROMS * 1j)
            for start, end in ends
        ]
        return [[centre - offset, centre + offset] for centre, offset in axes]
    xs, ys = zip(*((positions[atom].real, positions[atom].imag) for atom in group.GetAtoms()), strict=True)
    margin = BRACKET_MARGIN_ANGSTROMS
    return [
        [complex(x, min(ys) - margin), complex(x, max(ys) + margin)]
        for x in (min(xs) - margin, max(xs) + margin)
    ]


def _lay_out_atoms(mol: Chem.Mol) -> Chem.Mol:
    """Return a copy of `mol` that keeps as much of the drawn layout as round-trips through a molfile."""
    from rdkit.Chem import rdDepictor

    mol = Chem.Mol(mol)
    with rdBase.BlockLogs():
        if not mol.GetNumConformers():
            rdDepictor.Compute2DCoords(mol)
        elif mol.HasProp(IMPLIED_ATOMS_PROPERTY):
            rdDepictor.Compute2DCoords(ideal_mol := Chem.Mol(mol))
            implied_atoms = set(map(int, mol.GetProp(IMPLIED_ATOMS_PROPERTY).split()))
            _move_implied_atoms(mol, _get_positions(ideal_mol), implied_atoms)
            mol.ClearProp(IMPLIED_ATOMS_PROPERTY)

        smiles = export.to_smiles(mol)
        if "@" in smiles and _has_absolute_centre(mol):
            mol.SetIntProp("_MolFileChiralFlag", 1)  # without it other toolkits read the wedges as racemic
        if "@" in smiles and _has_t_shaped_centre(mol):
            rdDepictor.Compute2DCoords(mol)
            return mol
        wedged_mol = _restore_wedges(mol)
        if not any(symbol in smiles for symbol in "@/\\=") or _can_round_trip(wedged_mol, smiles):
            return wedged_mol
        if _can_round_trip(mol, smiles):
            return mol
        rdDepictor.Compute2DCoords(mol)
        return mol if _can_round_trip(mol, smiles) else wedged_mol


def _has_absolute_centre(mol: Chem.Mol) -> bool:
    absolute = Chem.StereoGroupType.STEREO_ABSOLUTE
    groups = [group for group in mol.GetStereoGroups() if group.GetGroupType() != absolute]
    return bool(find_stereocentres(mol) - {atom.GetIdx() for group in groups for atom in group.GetAtoms()})


def _has_t_shaped_centre(mol: Chem.Mol) -> bool:
    """Detect a Fischer cross without its hydrogen: toolkits disagree on what a wedge there means."""
    positions = _get_positions(mol)
    for atom in map(mol.GetAtomWithIdx, find_stereocentres(mol)):
        if atom.GetDegree() == 3 and not any(bond.HasProp(WEDGE_PROPERTY) for bond in atom.GetBonds()):
            directions = [
                _to_direction(positions[other.GetIdx()] - positions[atom.GetIdx()])
                for other in atom.GetNeighbors()
            ]
            if any(
                (first / second).real < -COLLINEAR_COSINE for first, second in combinations(directions, 2)
            ):
                return True
    return False


def _can_round_trip(mol: Chem.Mol, expected_smiles: str) -> bool:
    parsed = Chem.MolFromMolBlock(export.to_molfile(mol))
    return parsed is not None and expected_smiles in (Chem.MolToSmiles(parsed), export.to_smiles(parsed))


def _restore_wedges(mol: Chem.Mol) -> Chem.Mol:
    """Return a copy with the drawn wedges at defined stereocentres and the wavy bonds at other atoms."""
    mol = Chem.Mol(mol)
    for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
        if bond.HasProp(WEDGE_PROPERTY) and bond.GetBondDir() == Chem.BondDir.NONE:
            direction = Chem.BondDir.values[bond.GetIntProp(WEDGE_PROPERTY)]
            is_stereocentre = bond.GetBeginAtom().GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED
            if is_stereocentre != (direction == Chem.BondDir.UNKNOWN):
                bond.SetBondDir(direction)
    return mol


def _get_positions(mol: Chem.Mol) -> Positions:
    return [complex(x, y) for x, y, _ in mol.GetConformer().GetPositions().tolist()]


def _move_implied_atoms(mol: Chem.Mol, ideal: Positions, implied: set[int]) -> None:
    """Move each connected cluster of `implied` atoms from the `ideal` layout into the drawn one."""
    positions = _get_positions(mol)
    neighbours = [[neighbour.GetIdx() for neighbour in atom.GetNeighbors()] for atom in mol.GetAtoms()]
    fixed_atoms = set(range(len(positions))) - implied
    implied_neighbours = {atom: sorted(implied.intersection(neighbours[atom])) for atom in implied}
    for cluster in find_connected_components(sorted(implied), implied_neighbours.__getitem__):
        anchors = sorted({neighbour for atom in cluster for neighbour in neighbours[atom]} - set(cluster))
        if not anchors:
            candidates = _list_fragment_layouts(cluster, positions, ideal)
        elif len(anchors) == 1:
            fixed_neighbours = [atom for atom in neighbours[anchors[0]] if atom in fixed_atoms]
            candidates = _list_substituent_layouts(cluster, anchors[0], fixed_neighbours, positions, ideal)
        else:
            candidates = _list_linker_layouts(cluster, anchors[0], anchors[-1], positions, ideal)
        obstacles = [positions[atom] for atom in fixed_atoms.difference(anchors)]
        best, min_overlap = candidates[0], math.inf
        for candidate in candidates:
            overlap = sum(max(MIN_CLEARANCE_ANGSTROMS - abs(a - b), 0) for a in candidate for b in obstacles)
            if overlap < min_overlap - MIN_IMPROVEMENT_ANGSTROMS:
                best, min_overlap = candidate, overlap
            if not overlap:
                break
        for atom, position in zip(cluster, best, strict=True):
            positions[atom] = position
            mol.GetConformer().SetAtomPosition(atom, (position.real, position.imag, 0.0))
        fixed_atoms.update(cluster)


def _list_fragment_layouts(cluster: list[int], positions: Positions, ideal: Positions) -> list[Positions]:
    """Return layouts of an unbonded `cluster`: centred on its label, then at increasing offsets."""
    shift = positions[cluster[0]] - sum(ideal[atom] for atom in cluster) / len(cluster)
    offsets = [axis * steps * BOND_LENGTH_ANGSTROMS for steps in range(6) for axis in (1, -1, -1j, 1j)][3:]
    return [[ideal[atom] + shift + offset for atom in cluster] for offset in offsets]


def _list_substituent_layouts(
    cluster: list[int], anchor: int, neighbours: list[int], positions: Positions, ideal: Positions
) -> list[Positions]:
    """Return layouts of `cluster`: opposite the other `neighbours` of `anchor`, then mirrored or rotated."""
    origin = positions[anchor]
    drawn_axis = _to_direction(sum(_to_direction(positions[atom] - origin) for atom in neighbours))
    ideal_axis = _to_direction(sum(_to_direction(ideal[atom] - ideal[anchor]) for atom in neighbours))
    offsets = [(ideal[atom] - ideal[anchor]) / ideal_axis for atom in cluster]
    shapes = (offsets, [offset.conjugate() for offset in offsets])
    variants = ((shape, rotation) for rotation in _ROTATIONS for shape in shapes)
    return [[origin + offset * drawn_axis * rotation for offset in shape] for shape, rotation in variants]


def _list_linker_layouts(
    cluster: list[int], start: int, end: int, positions: Positions, ideal: Positions
) -> list[Positions]:
    """Return both mirror images of `cluster`, scaled lengthwise to fit between atoms `start` and `end`."""
    drawn_span, ideal_span = positions[end] - positions[start], ideal[end] - ideal[start]
    scale = max(abs(drawn_span) / max(abs(ideal_span), 0.01), 0.1)
    offsets = [(ideal[atom] - ideal[start]) / _to_direction(ideal_span) for atom in cluster]
    shapes = ([complex(offset.real * scale, offset.imag * sign) for offset in offsets] for sign in (1, -1))
    return [[positions[start] + offset * _to_direction(drawn_span) for offset in shape] for shape in shapes]


def _to_direction(vector: complex) -> complex:
    """Return `vector` with length 1, or the y axis if it is nearly 0."""
    return vector / abs(vector) if abs(vector) > 1e-3 else 1j
