"""Features that plain SMILES cannot express: repeat units, position variation, stereo groups and chiral axes.

Each is stored on the molecule in the form that RDKit's molfile and CXSMILES parsers use.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from rdkit import Chem

from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms

RACEMIC, RELATIVE = Chem.StereoGroupType.STEREO_AND, Chem.StereoGroupType.STEREO_OR
CHIRAL_AXIS_PROPERTY = "_inkmolChiralAxis"  # on the molecule, which saves a slow scan of its bonds
_ENDPOINTS_PROPERTY = "_MolFileBondEndPts"

type StereoGroup = tuple[Chem.StereoGroupType, Collection[int]]


class Repeat(NamedTuple):
    repeat_count: str  # as printed: `n`, `4` or `1-3`
    atoms: frozenset[int]


class Variation(NamedTuple):
    dummy_atom: int  # represents any one of `positions`, which are ring atom indices
    positions: frozenset[int]


def add_repeat(mol: Chem.Mol, repeat: Repeat) -> None:
    """Add `repeat` to `mol` as a head-to-tail structural repeat unit (SRU)."""
    group = Chem.CreateMolSubstanceGroup(mol, "SRU")
    group.SetProp("LABEL", repeat.repeat_count)
    group.SetProp("CONNECT", "HT")
    for atom in sorted(repeat.atoms):
        group.AddAtomWithIdx(atom)
        for bond in mol.GetAtomWithIdx(atom).GetBonds():
            if bond.GetOtherAtomIdx(atom) not in repeat.atoms:
                group.AddBondWithIdx(bond.GetIdx())


def get_repeats(mol: Chem.Mol) -> list[Repeat]:
    """Return the repeat units of `mol`; a missing count is `n`."""
    return [
        Repeat(group.GetProp("LABEL") if group.HasProp("LABEL") else "n", frozenset(group.GetAtoms()))
        for group in Chem.GetMolSubstanceGroups(mol) or ()  # an iteration ends with a slow C++ exception
        if group.GetProp("TYPE") == "SRU"
    ]


def add_variation(mol: Chem.Mol, variation: Variation) -> None:
    """Store `variation` on the only bond of its dummy atom in `mol`."""
    (bond,) = mol.GetAtomWithIdx(variation.dummy_atom).GetBonds()
    fields = [len(variation.positions), *(atom + 1 for atom in sorted(variation.positions))]
    bond.SetProp(_ENDPOINTS_PROPERTY, f"({' '.join(map(str, fields))})")
    bond.SetProp("_MolFileBondAttach", "ANY")


def get_variations(mol: Chem.Mol) -> list[Variation]:
    """Return the position variations of `mol`."""
    variations = {}
    # If the substituent is a named variable, both ends are dummy atoms: the unnamed one sorts last and wins.
    for dummy in sorted(find_dummy_atoms(mol), key=lambda atom: not atom.HasProp(NAME_PROPERTY)):
        if dummy.GetDegree() == 1 and (bond := dummy.GetBonds()[0]).HasProp(_ENDPOINTS_PROPERTY):
            atom_numbers = bond.GetProp(_ENDPOINTS_PROPERTY).strip("()").split()[1:]
            variations[bond.GetIdx()] = Variation(dummy.GetIdx(), frozenset(int(n) - 1 for n in atom_numbers))
    return list(variations.values())


def connect_variations(mol: Chem.Mol) -> Chem.Mol:
    """Return a copy of `mol` in which zero-order bonds join each variable substituent to its ring."""
    mol = Chem.RWMol(mol)
    for dummy_atom, positions in get_variations(mol):
        mol.AddBond(dummy_atom, min(positions), Chem.BondType.ZERO)
    return mol


def find_stereocentres(mol: Chem.Mol) -> set[int]:
    """Return the indices of the atoms of `mol` that have a defined configuration."""
    unspecified = Chem.ChiralType.CHI_UNSPECIFIED
    return {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetChiralTag() != unspecified}


def add_stereo_groups(mol: Chem.Mol, new_groups: Iterable[StereoGroup]) -> Chem.Mol:
    """Return a copy of `mol` with `new_groups`, restricted to stereocentres that no earlier group has."""
    mol = Chem.RWMol(mol)
    groups = list(mol.GetStereoGroups())
    ungrouped = find_stereocentres(mol) - {atom.GetIdx() for group in groups for atom in group.GetAtoms()}
    for group_type, atoms in new_groups:
        if centres := ungrouped.intersection(atoms):
            ungrouped -= centres
            groups.append(Chem.CreateStereoGroup(group_type, mol, sorted(centres)))
    mol.SetStereoGroups(groups)
    return mol.GetMol()


def describe_features(mol: Chem.Mol) -> str:
    """Return a phrase that lists the features of `mol`, or "" if it has none. Variable names are not one."""
    group_types = {group.GetGroupType() for group in mol.GetStereoGroups()}
    features = {
        "a repeat unit": get_repeats(mol),
        "a bond to any position of a ring": get_variations(mol),
        "a chiral axis": mol.HasProp(CHIRAL_AXIS_PROPERTY),
        "racemic stereo": RACEMIC in group_types,
        "relative stereo": RELATIVE in group_types,
    }
    return " and ".join(description for description, is_present in features.items() if is_present)
