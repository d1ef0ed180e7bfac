"""Adapts dative bonds to InChI, which has none, and to the molfile valences that other toolkits expect."""

import re

from rdkit import Chem

_VARIABLE_VALENCE_METALS = frozenset("In Tl Sn Pb Sb Bi".split())
_DATIVE_BOND_QUERY = Chem.MolFromSmarts("*->*")


def find_dative_bonds(mol: Chem.Mol) -> list[tuple[int, int]]:
    """Return the atom indices (donor, acceptor) of each dative bond of `mol`."""
    bonds = (mol.GetBondBetweenAtoms(*ends) for ends in mol.GetSubstructMatches(_DATIVE_BOND_QUERY))
    return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds]


def disconnect_donors(mol: Chem.Mol) -> Chem.Mol:
    """Return `mol` without its dative bonds, as standard InChI describes a complex."""
    if not (dative_bonds := find_dative_bonds(mol)):
        return mol
    mol = Chem.RWMol(mol)
    for donor, acceptor in dative_bonds:
        neighbours = [atom.GetIdx() for atom in mol.GetAtomWithIdx(donor).GetNeighbors()]
        if neighbours[::-1].index(acceptor) % 2:  # the lone pair becomes the donor's last substituent
            mol.GetAtomWithIdx(donor).InvertChirality()
        mol.RemoveBond(donor, acceptor)
    Chem.SanitizeMol(mol, catchErrors=True)
    return mol


def add_hydride_atoms(mol: Chem.Mol) -> Chem.Mol:
    """Return `mol` with each acceptor's hydrogens as atoms, because toolkits disagree on its valence."""
    hydrides = [atom for _, atom in find_dative_bonds(mol) if mol.GetAtomWithIdx(atom).GetTotalNumHs()]
    return Chem.AddHs(mol, addCoords=True, onlyOnAtoms=hydrides) if hydrides else mol


def correct_acceptor_valences(molfile: str, mol: Chem.Mol) -> str:
    """Exclude dative bonds from the valences and radicals in the V3000 `molfile` of `mol`.

    RDKit counts them, and Indigo then adds a hydrogen for each. Only a hydride or a heavy p-block metal
    needs a valence, because toolkits infer the others.
    """
    acceptors = [acceptor for _, acceptor in find_dative_bonds(mol)]
    for atom in map(mol.GetAtomWithIdx, set(acceptors)):
        valence = atom.GetTotalValence() - acceptors.count(atom.GetIdx())
        field = f" VAL={valence or -1}" * (
            atom.GetSymbol() in _VARIABLE_VALENCE_METALS or atom.GetTotalNumHs(True) > 0
        )
        atom_line = rf"(?m)^(M  V30 {atom.GetIdx() + 1} {atom.GetSymbol()} .*?)( RAD=\d)?( MASS=\d+)? VAL=\d+"
        molfile = re.sub(atom_line, rf"\1\3{field}", molfile)
    return molfile
