"""Reads and writes placeholder SMILES, with variable names in brackets (`C[R1]`), which RDKit rejects."""

import re

from rdkit import Chem, rdBase

from inkmol.chem.export import get_output_order
from inkmol.chem.markush import variables
from inkmol.core.drawing import PLACEHOLDER

PLACEHOLDER_ATOM = re.compile(rf"\[({PLACEHOLDER.pattern})\]")
VARIABLE_ATOM = re.compile(rf"{PLACEHOLDER_ATOM.pattern}|\*|\[\d*#0")  # a placeholder or any dummy atom


def assign_placeholder_names(mol: Chem.Mol, smiles: str) -> None:
    """Name the dummy atoms of `mol`, which was parsed from `smiles` with each placeholder replaced by one."""
    for dummy, name in zip(variables.find_dummy_atoms(mol), VARIABLE_ATOM.findall(smiles), strict=False):
        if name:
            dummy.SetProp(variables.NAME_PROPERTY, name)


def parse_placeholder_smiles(smiles: str) -> Chem.Mol | None:
    """Parse `smiles`, which may also be plain SMILES or CXSMILES. Return None if it is empty or invalid."""
    unnamed_smiles = PLACEHOLDER_ATOM.sub("[*]", smiles)
    with rdBase.BlockLogs():
        if "*" not in unnamed_smiles:
            return Chem.MolFromSmiles(smiles) if smiles.strip() else None
        if (mol := Chem.MolFromSmiles(unnamed_smiles, sanitize=False)) is None:
            return None
        assign_placeholder_names(mol, smiles)
        is_valid = variables.sanitise_mol(mol)
        if not is_valid or not variables.sanitise_mol(mol := Chem.RemoveHs(mol, sanitize=False)):
            return None
        variables.assign_stereo(mol)
    return mol


def to_placeholder_smiles(mol: Chem.Mol) -> tuple[str, list[int]]:
    """Return the canonical Kekulé placeholder SMILES of `mol`, and its atom indices in output order."""
    with rdBase.BlockLogs(), variables.make_variables_distinct(mol := Chem.Mol(mol)) as names:
        smiles = Chem.MolToSmiles(mol, kekuleSmiles=True)
    for isotope, name in enumerate(names, variables.FIRST_ISOTOPE):
        smiles = smiles.replace(f"[{isotope}*]", f"[{name}]").replace(f"[{isotope}*", "[*")
    return smiles, get_output_order(mol)
