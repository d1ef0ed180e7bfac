"""Sanitisation and stereo perception for molecules with variable groups, which are named dummy atoms.

RDKit treats all dummy atoms as equal, so it drops the stereo of C(R1)(R2). It also lets a dummy atom in a
ring be any element, so it marks the ring aromatic and then moves its double bonds or fails to kekulise it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from rdkit import Chem

NAME_PROPERTY = "atomLabel"  # the atom property in which CXSMILES stores a variable's name
FIRST_ISOTOPE = 300  # above any isotope with which an input SMILES numbers its dummy atoms
XENON = 54  # a temporary atomic number for dummy atoms: it is never aromatic
_DUMMY_ATOM_QUERY = Chem.MolFromSmarts("[#0]")
_RING_HYDROGEN_QUERY = Chem.MolFromSmarts("[R;!H0;!#6,!+0]")  # other than a neutral carbon


def find_atoms(mol: Chem.Mol, query: Chem.Mol) -> list[Chem.Atom]:
    """Return the atoms of `mol` that match the one-atom `query`, in index order, faster than a loop can."""
    matches = mol.GetSubstructMatches(query, maxMatches=mol.GetNumAtoms())
    return [mol.GetAtomWithIdx(index) for (index,) in matches]


def find_dummy_atoms(mol: Chem.Mol) -> list[Chem.Atom]:
    """Return the dummy atoms of `mol`, named or not, in index order."""
    return find_atoms(mol, _DUMMY_ATOM_QUERY)


def sanitise_mol(mol: Chem.Mol) -> bool:
    """Sanitise `mol` in place, keeping the bond orders of rings with a variable. Return False if invalid."""
    if not (dummies := find_dummy_atoms(mol)):
        return not Chem.SanitizeMol(mol, catchErrors=True)
    if Chem.SanitizeMol(mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_SETAROMATICITY, catchErrors=True):
        return False
    ring_dummies = [dummy for dummy in dummies if dummy.IsInRing()]
    for dummy in ring_dummies:
        dummy.SetAtomicNum(XENON)
    hydrogen_counts = [(atom, atom.GetTotalNumHs()) for atom in find_atoms(mol, _RING_HYDROGEN_QUERY)]
    Chem.SetAromaticity(mol)
    for dummy in ring_dummies:
        dummy.SetAtomicNum(0)
    for atom, hydrogen_count in hydrogen_counts:
        if hydrogen_count and atom.GetIsAromatic():
            atom.SetNumExplicitHs(hydrogen_count)  # an aromatic NH, as in pyrrole, has no implicit hydrogen
    mol.UpdatePropertyCache(strict=False)
    return True


@contextmanager
def make_variables_distinct(mol: Chem.Mol) -> Iterator[list[str]]:
    """Yield the sorted variable names of `mol`, which is modified until the context exits.

    Inside the context, each variable's isotope is FIRST_ISOTOPE + the index of its name.
    """
    variables = [(atom, atom.GetIsotope()) for atom in find_dummy_atoms(mol) if atom.HasProp(NAME_PROPERTY)]
    names = sorted({atom.GetProp(NAME_PROPERTY) for atom, _ in variables})
    for atom, _ in variables:
        atom.SetIsotope(FIRST_ISOTOPE + names.index(atom.GetProp(NAME_PROPERTY)))
    try:
        yield names
    finally:
        for atom, original_isotope in variables:
            atom.SetIsotope(original_isotope)


def assign_stereo(mol: Chem.Mol) -> None:
    """Perceive the stereo of `mol` in place, treating differently named variables as different groups."""
    with make_variables_distinct(mol):
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
