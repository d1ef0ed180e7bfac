#!/usr/bin/env python3
"""Print the molecules of a SMILES file that a training file lacks, even as a stereoisomer or a tautomer."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rdkit import Chem, rdBase
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from inkmol.chem.smiles_files import read_smiles_records
from inkmol.dataset.examples import compute_molecule_key


def compute_formula(smiles: str) -> str | None:
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles, sanitize=False)
    if mol is None:
        return None
    mol.UpdatePropertyCache(strict=False)
    return CalcMolFormula(mol)


def filter_unseen(molecules: Sequence[str], training_path: Path) -> list[str]:
    """Return the SMILES in `molecules` that match no molecule of the SMILES file `training_path`."""
    formulas = set(map(compute_formula, molecules))  # a prefilter, since a formula is far faster than a key
    training_smiles = (record.smiles for record in read_smiles_records(training_path))
    seen_keys = {compute_molecule_key(s) for s in training_smiles if compute_formula(s) in formulas}
    return [smiles for smiles in molecules if compute_molecule_key(smiles) not in seen_keys]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("molecules", type=Path, help="the SMILES file to filter")
    parser.add_argument("training", type=Path, help="the SMILES file of the molecules to exclude")
    arguments = parser.parse_args()
    molecules = [record.smiles for record in read_smiles_records(arguments.molecules)]
    print(*filter_unseen(molecules, arguments.training), sep="\n")


if __name__ == "__main__":
    main()
