"""Measures the plausibility of a molecule. A misreading often makes a rare group or an extra fragment."""

import json
import math
from functools import cache
from pathlib import Path

from rdkit import Chem

from inkmol.chem.markush.variables import find_atoms
from inkmol.core.drawing import Drawing
from inkmol.recognise.graph.thresholds import THRESHOLDS

FREQUENCIES_PATH = Path(__file__).with_name(
    "environments.json"
)  # by scripts/evaluation/count_environments.py
CENTRE_PATTERN = Chem.MolFromSmarts("[!#0;!$([#6;+0;v4;!$(*(=*)=*);!$([R]#*)])]")  # all but ordinary carbons
CARBON_PATTERN, SALT_PATTERN = map(Chem.MolFromSmarts, ("[#6]", "[!+0,$([OH][C,S,P]=O)]"))  # ion or acid
HYDRIDE_PATTERN = Chem.MolFromSmarts("[N,O,S;!H0]")
BOND_SYMBOLS = {1.0: "-", 1.5: ":", 2.0: "=", 3.0: "#"}


def find_environments(mol: Chem.Mol) -> dict[str, int]:
    """Map each distinct environment in `mol`, such as `N+1 H0 #C -C`, to the index of an atom that has it.

    An environment is an atom with its charge, hydrogen count, bonds and neighbours. A variable counts as C.
    """
    environments = {}
    for (index,) in mol.GetSubstructMatches(CENTRE_PATTERN):
        atom = mol.GetAtomWithIdx(index)
        neighbours = sorted(
            BOND_SYMBOLS.get(bond.GetBondTypeAsDouble(), "-")
            + (other.GetSymbol() if (other := bond.GetOtherAtom(atom)).GetAtomicNum() else "C")
            for bond in atom.GetBonds()
        )
        centre = f"{atom.GetSymbol()}{atom.GetFormalCharge():+} H{atom.GetTotalNumHs()}"
        environments[" ".join((centre, *neighbours))] = index
    return environments


def list_rarities(mol: Chem.Mol) -> list[tuple[float, int]]:
    """Return the rarity of each uncommon environment in `mol`, with the index of its atom.

    The rarity is the logarithm of the factor by which it is less frequent than a common one.
    """
    frequencies, common = _load_frequencies(), THRESHOLDS.common_environment_fraction
    rarities = (
        (math.log(common / frequencies.get(environment, THRESHOLDS.unseen_environment_fraction)), index)
        for environment, index in find_environments(mol).items()
    )
    return [(rarity, index) for rarity, index in rarities if rarity > 0]


def measure_rarity(mol: Chem.Mol) -> tuple[float, int]:
    """Return the highest of `list_rarities(mol)`, or a rarity of 0."""
    return max(list_rarities(mol), default=(0.0, 0))


def has_bare_heteroatom(mol: Chem.Mol) -> bool:
    """Return whether the assembled `mol` has an oxygen, nitrogen or sulfur with implied hydrogens."""
    return any(atom.GetNumImplicitHs() for atom in find_atoms(mol, HYDRIDE_PATTERN))


def describe_group(mol: Chem.Mol, atom_index: int) -> str:
    """Return the SMILES of the atom at `atom_index` of `mol` with its neighbours."""
    neighbours = [atom.GetIdx() for atom in mol.GetAtomWithIdx(atom_index).GetNeighbors()]
    return str(Chem.MolFragmentToSmiles(mol, [atom_index, *neighbours], isomericSmiles=False))


def find_second_molecule(mol: Chem.Mol, drawing: Drawing) -> str:
    """Return the SMILES of a second organic fragment in `mol` that is no ion, acid or solvate, or "".

    Such a fragment is usually a caption or a neighbour. A solvate is marked by a dot in `drawing`.
    """
    if len(Chem.GetMolFrags(mol)) < 2 or any(point.symbol in ".·" for point in drawing.points):
        return ""
    fragments = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)
    organic = (fragment for fragment in fragments if fragment.HasSubstructMatch(CARBON_PATTERN))
    neutral = [fragment for fragment in organic if not fragment.HasSubstructMatch(SALT_PATTERN)]
    return str(Chem.MolToSmiles(min(neutral, key=Chem.Mol.GetNumAtoms))) if len(neutral) > 1 else ""


@cache
def _load_frequencies() -> dict[str, float]:
    return dict(json.loads(FREQUENCIES_PATH.read_bytes()))
