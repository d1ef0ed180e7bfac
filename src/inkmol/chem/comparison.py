"""Canonical keys by which two molecules are compared."""

import re
from collections.abc import Container
from typing import NamedTuple

from rdkit import Chem, rdBase

from inkmol.chem.cxsmiles_features import describe_features
from inkmol.chem.export import to_cxsmiles
from inkmol.chem.markush import placeholders
from inkmol.chem.markush.variables import NAME_PROPERTY, XENON, find_dummy_atoms

_NUMBERED_DUMMY = re.compile(r"\[\d*\*(?::\d+)?\]")


class ComparisonKeys(NamedTuple):
    """Canonical forms of one molecule. InChI has no dummy atom, so xenon, which drawings lack, replaces it.

    Attributes:
        exact: Standard InChI. It distinguishes stereo, charges and counter-ions, but few tautomers.
        strict: Canonical SMILES, which also distinguishes tautomers.
        graph: `exact` without stereo.
        named: Canonical Kekulé SMILES with variable names in brackets, as in `C[R1]`.
        names: The variable names.
        generic: Canonical CXSMILES if there are repeat units, position variation or stereo groups, else "".
    """

    exact: str
    strict: str
    graph: str
    named: str
    names: frozenset[str]
    generic: str = ""


def parse_smiles(smiles: str) -> Chem.Mol | None:
    """Parse `smiles` with every variable as an unnamed `*`, ignoring any title or CXSMILES extension.

    `[Y]` is yttrium unless `smiles` has another placeholder. Returns None if it is empty or invalid.
    """
    text = _extract_plain_smiles(smiles)
    has_placeholders = set(placeholders.PLACEHOLDER_ATOM.findall(text)) - {"Y"}
    return _parse_silently(placeholders.PLACEHOLDER_ATOM.sub("*", text) if has_placeholders else text)


def parse_named_smiles(smiles: str) -> Chem.Mol | None:
    """Parse like `parse_smiles`, but keep the names from placeholders or CXSMILES. `[Y]` is a variable."""
    text = _extract_plain_smiles(smiles)
    unnamed_text = placeholders.PLACEHOLDER_ATOM.sub("*", text)
    mol = _parse_silently(unnamed_text)
    if mol is None or "*" not in unnamed_text:
        return mol
    # The extension is parsed separately and only its names are copied, so it cannot change the molecule.
    extension = re.search(r"\s\|.*\|", smiles)
    labelled_mol = (extension and _parse_silently(unnamed_text + extension[0])) or mol
    for dummy in find_dummy_atoms(mol):
        labelled_atom = labelled_mol.GetAtomWithIdx(dummy.GetIdx())
        if name := labelled_atom.HasProp(NAME_PROPERTY) and labelled_atom.GetProp(NAME_PROPERTY):
            dummy.SetProp(NAME_PROPERTY, name.removeprefix("_"))  # ChemAxon writes R1 as `_R1`
    placeholders.assign_placeholder_names(mol, text)
    return mol


def convert_inchi_to_smiles(inchi: str) -> str:
    """Return the canonical SMILES of `inchi`, or "" if it is invalid."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromInchi(inchi) if inchi.isascii() else None
        return "" if mol is None else str(Chem.MolToSmiles(mol))


def comparison_keys(smiles: str, known_names: Container[str] | None = None) -> ComparisonKeys | None:
    """Return the keys of `smiles`, or None if it is empty or invalid.

    If `known_names` is given, variables with any other name are treated as unnamed.
    """
    if (mol := parse_smiles(smiles)) is None:
        return None
    has_variables = placeholders.VARIABLE_ATOM.search(smiles)
    named_mol = (has_variables and parse_named_smiles(smiles)) or Chem.Mol(mol)
    names = set()
    for dummy in find_dummy_atoms(named_mol) if has_variables else ():
        name = dummy.HasProp(NAME_PROPERTY) and dummy.GetProp(NAME_PROPERTY)
        if name and (known_names is None or name in known_names):
            names.add(name)
        else:
            dummy.ClearProp(NAME_PROPERTY)
    with rdBase.BlockLogs():
        strict_key = Chem.MolToSmiles(mol)
        try:
            Chem.Kekulize(mol, clearAromaticFlags=True)
            named_key, _ = placeholders.to_placeholder_smiles(named_mol)
        except Chem.KekulizeException:
            return None
        for dummy in find_dummy_atoms(mol) if "*" in strict_key else ():
            dummy.SetAtomicNum(XENON)
        exact_key = Chem.MolToInchi(mol) or strict_key
        Chem.RemoveStereochemistry(mol)
        graph_key = Chem.MolToInchi(mol) or Chem.MolToSmiles(mol)
        extended_mol = placeholders.parse_placeholder_smiles(smiles) if "|" in smiles else None
        features_key = to_cxsmiles(extended_mol) if extended_mol and describe_features(extended_mol) else ""
    return ComparisonKeys(exact_key, strict_key, graph_key, named_key, frozenset(names), features_key)


def _extract_plain_smiles(smiles: str) -> str:
    """Return the first word of `smiles`, without isotopes and map numbers on dummy atoms."""
    return _NUMBERED_DUMMY.sub("*", next(iter(smiles.split()), ""))


def _parse_silently(smiles: str) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles) if smiles else None
