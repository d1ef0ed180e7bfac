"""The numbered skeleton that ends a substituent's name: `phenyl`, `pyridin-3-yl`, `2-thienyl`, `but-3-enyl`.

In `parents.csv` a SMILES with `*` is a complete group. One without is a ring system, whose names are stems
that take a locant and `yl`. Rows that share a name are tautomers. Ring atoms, or else carbon atoms, are
numbered in SMILES order, without fusion carbons; an atom map number overrides that.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem, rdBase

from inkmol.chem.labels.alkyls import CHAIN_STEMS, match_alkyl_chains
from inkmol.chem.labels.groups import Group, Port, parse_group_smiles
from inkmol.core.table import read_table

TABLE_PATH = Path(__file__).with_name("parents.csv")
LETTER_LOCANTS = {"o": "2", "m": "3", "p": "4", "α": "1", "β": "2"}
MIN_CASELESS_LENGTH = 4  # a shorter name is an abbreviation, whose letter case matters

_RING_SUFFIX = re.compile(r"(?:e?-?(?P<locant>\d\d?)-?yl|yl|[eo]|)$")
_LEADING_LOCANT = re.compile(r"(?<![A-Za-z\d)])(\d\d?|[Nompαβ])-$")
_CHAIN = re.compile(
    rf"(?P<cyclo>cyclo-?|c-)?(?P<stem>{'|'.join(CHAIN_STEMS)})"
    r"(?:(?:-(?P<bond_locant>\d)-)?(?P<bond>en|yn)|ane?)?(?:(?:-(?P<locant>\d)-)?(?P<ending>o?yl)|(?<=ane))$",
    re.IGNORECASE,
)


class Parent(NamedTuple):
    """A `group` whose name begins at index `start` of the text, with the atom index of each locant."""

    start: int
    group: Group
    atom_indices: dict[str, int]


@lru_cache(maxsize=4096)
def list_parents(text: str) -> tuple[Parent, ...]:
    """Return each parent whose name ends `text`, the longest name first."""
    parents = [*_match_table(text), *_match_chain(text)]
    for start in range(len(text)):
        chains = match_alkyl_chains(text, start)
        parents += [Parent(start, group, {}) for stop, group in chains if stop == len(text)]
    return tuple(sorted(parents, key=lambda parent: parent.start))


def _match_table(text: str) -> Iterator[Parent]:
    table, suffix = _load_table(), _RING_SUFFIX.search(text)
    assert suffix is not None
    for stop, locant in dict.fromkeys([(len(text), None), (suffix.start(), suffix["locant"])]):
        for start in (index for index in range(stop) if text[index] != "-"):
            for smiles, default_locant in table.get(_to_key(text[start:stop]), ()):
                group, atom_indices = _number_atoms(smiles)
                if group.ports:
                    yield from [Parent(start, group, atom_indices)] * (stop == len(text))
                    continue
                leading = None if locant else _LEADING_LOCANT.search(text, 0, start)
                attachment = LETTER_LOCANTS.get(leading[1], leading[1]) if leading else locant
                if (index := atom_indices.get(attachment or default_locant)) is not None:
                    attached = group._replace(ports=(Port(index),))
                    yield Parent(leading.start() if leading else start, attached, atom_indices)


def _match_chain(text: str) -> Iterator[Parent]:
    """Yield the chain or cycloalkyl that ends `text`. A leading locant is that of its multiple bond."""
    if (match := _CHAIN.search(text)) is None:
        return
    carbon_count, start = CHAIN_STEMS.index(match["stem"].capitalize()) + 1, match.start()
    locant, bond_locant = match["locant"], match["bond_locant"]
    if (leading := _LEADING_LOCANT.search(text, 0, start)) and leading[1].isdigit():
        if match["bond"] and not bond_locant:
            start, bond_locant = leading.start(), leading[1]
        elif not locant:
            start, locant = leading.start(), leading[1]
    atoms = ["C(=O)" if match["ending"] == "oyl" else "C"] + ["C"] * (carbon_count - 1)
    if match["bond"]:
        bond_index = int(bond_locant or (1 if carbon_count == 2 or match["cyclo"] else 0))
        if not 0 < bond_index < carbon_count:
            return
        atoms[bond_index] = ("=" if match["bond"].lower() == "en" else "#") + "C"
    if match["cyclo"]:
        atoms[0], atoms[-1] = atoms[0] + "1", atoms[-1] + "1"
    is_possible = not (match["cyclo"] and carbon_count < 3) and not (match["bond"] and "O" in atoms[0])
    if is_possible and 0 < int(locant or 1) <= carbon_count:
        group, atom_indices = _number_atoms("".join(atoms))
        yield Parent(start, group._replace(ports=(Port(atom_indices[locant or "1"]),)), atom_indices)


def _to_key(name: str) -> str:
    key = name.replace("-", "").replace("[", "").replace("]", "")
    return key.lower() if len(key) >= MIN_CASELESS_LENGTH else key


@cache
def _load_table() -> dict[str, list[tuple[str, str]]]:
    """Return the SMILES and the default locant of each row, by the key of each of its names."""
    table: dict[str, list[tuple[str, str]]] = {}
    for _, row in read_table(TABLE_PATH, ("names", "smiles", "default_locant")):
        for name in row["names"].split():
            table.setdefault(_to_key(name), []).append((row["smiles"], row["default_locant"]))
    return table


@cache
def _number_atoms(smiles: str) -> tuple[Group, dict[str, int]]:
    """Return the group of `smiles`, with implicit hydrogens, and the atom index of each locant."""
    with rdBase.BlockLogs():
        mol, group = Chem.MolFromSmiles(smiles), parse_group_smiles(smiles)
    atom_indices, locant, has_ring = dict[str, int](), 0, mol.GetRingInfo().NumRings() > 0
    for index, atom in enumerate(atom for atom in mol.GetAtoms() if atom.GetAtomicNum()):
        is_carbon, ring_bond_count = atom.GetAtomicNum() == 6, sum(b.IsInRing() for b in atom.GetBonds())
        is_numbered = ring_bond_count == 2 or (ring_bond_count and not is_carbon) if has_ring else is_carbon
        if atom.GetAtomMapNum() or is_numbered:
            locant = atom.GetAtomMapNum() or locant + 1
            atom_indices[str(locant)] = index
        if atom.GetAtomicNum() == 7:
            atom_indices.setdefault("N", index)
    atoms = tuple(atom._replace(hydrogen_count=None) for atom in group.atoms)
    return group._replace(atoms=atoms), atom_indices
