"""Applies the CIP descriptor of a typed value, such as `(E)-PhCH=CH`, once the whole compound is known."""

import re

from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

from inkmol.chem.cxsmiles_features import find_stereocentres
from inkmol.chem.markush.editor import set_bond_directions
from inkmol.chem.markush.variables import assign_stereo

_PROPERTY = "_inkmolDescriptor"  # on each atom of the value: its first atom index, descriptor and variable


def mark_descriptor(mol: Chem.Mol, first_atom: int, descriptor: str, variable: str) -> None:
    """Record any `descriptor` on the atoms of `mol` from `first_atom`, which are the value of `variable`."""
    for index in range(first_atom, mol.GetNumAtoms()) if descriptor else ():
        mol.GetAtomWithIdx(index).SetProp(_PROPERTY, f"{first_atom} {descriptor} {variable}")


def apply_descriptors(mol: Chem.Mol) -> list[str]:
    """Configure each marked value in `mol`. Return the variables of those that lack one stereo element."""
    values: dict[str, set[int]] = {}
    for atom in (atom for atom in mol.GetAtoms() if atom.HasProp(_PROPERTY)):
        values.setdefault(atom.GetProp(_PROPERTY), set()).add(atom.GetIdx())
    failed = []
    for mark, atoms in values.items():
        _, descriptor, variable = mark.split(" ", 2)
        failed += [] if apply_descriptor(mol, atoms, descriptor) else [variable]
    return failed


def apply_descriptor(mol: Chem.Mol, atoms: set[int], descriptor: str) -> bool:
    """Configure the one stereo element among `atoms` of `mol` as `descriptor` says; return whether it is so.

    A list such as `1R,2S` is not applied, but only compared with the defined stereocentres.
    """
    if descriptor in ("E", "Z"):
        return _set_geometry(mol, atoms, descriptor)
    if not re.fullmatch(r"(?:\d*[a-z]?'*[RS],? ?)+", descriptor):
        return False
    if len(letters := re.findall("[RS]", descriptor)) == 1:
        return _set_chirality(mol, atoms, letters[0])
    rdCIPLabeler.AssignCIPLabels(mol)
    centres = map(mol.GetAtomWithIdx, atoms & find_stereocentres(mol))
    return sorted(letters) == sorted(atom.GetProp("_CIPCode") for atom in centres if atom.HasProp("_CIPCode"))


def _find_elements(mol: Chem.Mol, stereo_type: Chem.StereoType) -> list[int]:
    return [info.centeredOn for info in Chem.FindPotentialStereo(Chem.Mol(mol)) if info.type == stereo_type]


def _has_descriptor(mol: Chem.Mol, element: Chem.Atom | Chem.Bond, descriptor: str) -> bool:
    rdCIPLabeler.AssignCIPLabels(mol)
    return bool(element.HasProp("_CIPCode") and element.GetProp("_CIPCode") == descriptor)


def _set_chirality(mol: Chem.Mol, atoms: set[int], descriptor: str) -> bool:
    """Give the one undefined stereocentre among `atoms` of `mol` its `descriptor`; return whether it has it.

    If there is none, a single defined one must agree.
    """
    centres = atoms.intersection(_find_elements(mol, Chem.StereoType.Atom_Tetrahedral))
    if len(centres) == 1 and centres <= find_stereocentres(mol):
        return _has_descriptor(mol, mol.GetAtomWithIdx(centres.pop()), descriptor)
    if len(centres := centres - find_stereocentres(mol)) != 1:
        return False
    (centre := mol.GetAtomWithIdx(centres.pop())).SetChiralTag(Chem.ChiralType.CHI_TETRAHEDRAL_CW)
    if not _has_descriptor(mol, centre, descriptor):
        centre.InvertChirality()
    assign_stereo(mol)
    return True


def _set_geometry(mol: Chem.Mol, atoms: set[int], descriptor: str) -> bool:
    bonds = map(mol.GetBondWithIdx, _find_elements(mol, Chem.StereoType.Bond_Double))
    if len(candidates := [b for b in bonds if {b.GetBeginAtomIdx(), b.GetEndAtomIdx()} <= atoms]) != 1:
        return False
    bond = candidates[0]
    ends = bond.GetBeginAtom(), bond.GetEndAtom()
    end_indices = [end.GetIdx() for end in ends]
    references = [[n.GetIdx() for n in end.GetNeighbors() if n.GetIdx() not in end_indices] for end in ends]
    if not all(references):
        return False
    for geometry in (Chem.BondStereo.STEREOTRANS, Chem.BondStereo.STEREOCIS):
        bond.SetStereoAtoms(references[0][0], references[1][0])
        bond.SetStereo(geometry)
        if _has_descriptor(mol, bond, descriptor):
            break
    set_bond_directions(mol)
    assign_stereo(mol)
    return True
