"""Measures how much of one molecule can come from others, without an atom mapping."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from inkmol.chem.comparison import parse_smiles

MAX_PATH_BOND_COUNT = 3
# Reactions change bond orders and hydrogen counts, so a path is only its sequence of elements.
_PATH_GENERATOR = rdFingerprintGenerator.GetRDKitFPGenerator(
    maxPath=MAX_PATH_BOND_COUNT, useHs=False, branchedPaths=False, useBondOrder=False, numBitsPerFeature=1
)


def compute_shared_fraction(smiles: str, sources: Iterable[str]) -> float:
    """Return the fraction (0 to 1) of the short paths of `smiles` that the SMILES `sources` contain."""
    paths = _count_paths(smiles)
    return (paths & sum(map(_count_paths, sources), Counter())).total() / max(paths.total(), 1)


def count_carbons(smiles: str) -> int:
    """Return the number of carbon atoms in `smiles`; 0 if it is empty or invalid."""
    return sum(atom.GetAtomicNum() == 6 for atom in (parse_smiles(smiles) or Chem.Mol()).GetAtoms())


@lru_cache(maxsize=1024)
def _count_paths(smiles: str) -> Counter[int]:
    mol = parse_smiles(smiles) or Chem.Mol()
    elements = [atom.GetAtomicNum() + 1 for atom in mol.GetAtoms()]
    return Counter(
        _PATH_GENERATOR.GetSparseCountFingerprint(mol, customAtomInvariants=elements).GetNonzeroElements()
    )
