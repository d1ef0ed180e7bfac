"""MPOCSR's method of deriving a Markush structure from any molecule."""

from random import Random

from rdkit import Chem

from inkmol.chem.markush.variables import NAME_PROPERTY

MAX_VARIABLES = 4


def add_variables(mol: Chem.Mol, rng: Random) -> Chem.Mol:
    """Return a copy of `mol` in which up to MAX_VARIABLES neutral C or H atoms are variables."""
    mol = Chem.AddHs(mol)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    sites = [atom for atom in mol.GetAtoms() if atom.GetAtomicNum() in (1, 6) and not atom.GetFormalCharge()]
    for atom in rng.sample(sites, min(len(sites), rng.randint(1, MAX_VARIABLES))):
        atom.SetAtomicNum(0)
        atom.SetIsotope(0)
        atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
        atom.SetProp(NAME_PROPERTY, _sample_variable_name(rng))
    options = Chem.RemoveHsParameters()
    options.removeDummyNeighbors = options.removeDefiningBondStereo = True
    mol = Chem.RemoveHs(mol, options, sanitize=False)
    for atom in mol.GetAtoms():
        if not atom.GetAtomicNum():
            atom.SetNumExplicitHs(0)
    # RDKit perceives some rings with variables as aromatic, and then fails to kekulise them.
    Chem.SanitizeMol(mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_SETAROMATICITY)
    return mol


def _sample_variable_name(rng: Random) -> str:
    name = rng.choice("RXYZ")
    if rng.random() < 4 / 5:
        name += str(rng.randint(1, 20)) + (rng.choice("abcdef") if rng.random() < 1 / 3 else "")
    return name
