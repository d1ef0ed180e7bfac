"""Finds the atoms of a molecule that a variable's value replaces."""

import re

from inkmol.chem.markush.editor import MolEditor
from inkmol.chem.markush.variable_names import match_variable, to_variable_key
from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms

_HYDROGENS = re.compile(r"(?<=^[A-Z])H+$|(?<=^[A-Z]\d)H+$")


def list_variable_atoms(editor: MolEditor) -> dict[int, tuple[str, str]]:
    """Return the key of each variable atom of `editor`, with the hydrogens that a label such as `XH` adds."""
    variables = {}
    for atom in find_dummy_atoms(editor.mol):
        if atom.HasProp(NAME_PROPERTY) and atom.GetIdx() not in editor.discarded:
            name = _HYDROGENS.sub("", label := atom.GetProp(NAME_PROPERTY))
            variables[atom.GetIdx()] = to_variable_key(name), label[len(name) :]
    return variables


def find_sites(editor: MolEditor, variable: str) -> list[list[int]]:
    """Return the atoms of each occurrence of `variable` in `editor`.

    `R1R2` occurs once, as both atoms in that order. `NR1R2` includes the nitrogen atom.
    """
    keys = {atom: key for atom, (key, _) in list_variable_atoms(editor).items()}
    if (match := match_variable(variable, set(keys.values()))) is None:
        return []
    atoms = [atom for key in match.keys for atom in keys if keys[atom] == key]
    if not match.element:
        is_single = len(match.keys) == 1
        return [[atom] for atom in atoms] if is_single else [atoms] * (len(atoms) == len(match.keys))
    sites: dict[int, list[int]] = {}
    for centre, atom in editor.list_boundary(atoms):
        if editor.mol.GetAtomWithIdx(centre).GetSymbol() == match.element:
            sites.setdefault(centre, [centre]).append(atom)
    return [site for site in sites.values() if len(site) > len(match.keys)]
