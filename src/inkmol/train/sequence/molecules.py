"""Lays out a new variant of a molecule for each sample, so that no layout is seen twice."""

import bisect
import re
from random import Random

from rdkit import Chem, rdBase

from inkmol.core.molecule_layout import Layout
from inkmol.render.layout_generation import generate_layout
from inkmol.render.molecules import load_file_samples
from inkmol.train.sequence.config import SequenceDataConfig

HELD_OUT_INTERVAL = 50
MIN_CANDIDATE_COUNT = 2000  # a range of atom counts with fewer molecules is extended to smaller ones
PROTIUM_MASS = 1  # marks the hydrogens to draw, because RDKit removes those without a mass number
ISOTOPE_MASSES = {"C": (13, 13, 14, 11), "N": (15,), "O": (18,), "F": (18,), "I": (123, 125, 131)}
CHIRAL_TAGS = Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW
SP3_BRANCH_POINT = Chem.MolFromSmarts("[CX4;D3,D4]")
ATOM_PATTERN = re.compile(r"\[[^\]]*\]|[A-Zbcnops]")


class MoleculeSource:
    """The molecules of `data.molecules`, by atom count. Raises ValueError if there is none."""

    def __init__(self, data: SequenceDataConfig) -> None:
        self._data = data
        smiles = [text for sample in load_file_samples(data.molecules) for text in sample.smiles]
        self._smiles = sorted(smiles, key=_count_atoms)

    def __len__(self) -> int:
        return len(self._smiles)

    def sample_layout(self, rng: Random, is_held_out: bool, atom_range: tuple[float, float]) -> Layout | None:
        """Lay out a training or held-out molecule with an atom count in `atom_range`; None on failure."""
        start, stop = (bisect.bisect(self._smiles, count, key=_count_atoms) for count in atom_range)
        index = rng.randrange(max(0, min(start, stop - MIN_CANDIDATE_COUNT)), max(stop, 1))
        if is_held_out:
            index -= index % HELD_OUT_INTERVAL
        elif index % HELD_OUT_INTERVAL == 0:
            return None
        with rdBase.BlockLogs():
            if not (mol := Chem.MolFromSmiles(self._smiles[index])):
                return None
            smiles = Chem.MolToSmiles(self._vary_molecule(mol, rng), canonical=False)
        if not (layout := generate_layout(smiles, rng, markush=rng.random() < self._data.markush_share)):
            return None
        atoms = [atom._replace(isotope=0) if atom.isotope == PROTIUM_MASS else atom for atom in layout.atoms]
        return layout._replace(atoms=atoms)

    def _vary_molecule(self, mol: Chem.Mol, rng: Random) -> Chem.Mol:
        variants = self._data.variants
        if rng.random() < variants.inchi_tautomer:
            mol = Chem.rdinchi.InchiToMol(Chem.rdinchi.MolToInchi(mol)[0], False, True)[0] or mol
            mol.UpdatePropertyCache(strict=False)
        if rng.random() < variants.stereocentres:
            for (index,) in mol.GetSubstructMatches(SP3_BRANCH_POINT):
                mol.GetAtomWithIdx(index).SetChiralTag(rng.choice(CHIRAL_TAGS))
            Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
        if rng.random() < variants.drawn_hydrogens:
            atoms = (mol.GetAtomWithIdx(index) for (index,) in mol.GetSubstructMatches(SP3_BRANCH_POINT))
            centres = [atom.GetIdx() for atom in atoms if atom.GetChiralTag() in CHIRAL_TAGS]
            mol = _add_hydrogens(mol, centres, PROTIUM_MASS)
        if rng.random() < variants.isotopes:
            atom = mol.GetAtomWithIdx(rng.randrange(mol.GetNumAtoms()))
            if atom.GetSymbol() == "C" and rng.random() < 0.7:
                return _add_hydrogens(mol, [atom.GetIdx()], rng.choice((2, 2, 2, 3)))
            atom.SetIsotope(rng.choice(ISOTOPE_MASSES.get(atom.GetSymbol(), (atom.GetIsotope(),))))
        return mol


def _count_atoms(smiles: str) -> int:
    return len(ATOM_PATTERN.findall(smiles))


def _add_hydrogens(mol: Chem.Mol, atom_indices: list[int], mass: int) -> Chem.Mol:
    """Return `mol` with the hydrogens of `atom_indices` as atoms of the mass number `mass`."""
    result = Chem.AddHs(mol, onlyOnAtoms=atom_indices) if atom_indices else mol
    for index in range(mol.GetNumAtoms(), result.GetNumAtoms()):
        result.GetAtomWithIdx(index).SetIsotope(mass)
    return result
