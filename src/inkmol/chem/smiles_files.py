"""Streams SMILES from SMILES files, from PubChem's `CID-SMILES`, and from tables with a SMILES column."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem, rdBase

from inkmol.core import table

_WORD = re.compile(rf"[^\s\"'{table.SEPARATORS}]+")  # a SMILES contains none of the excluded characters
_SMILES_COLUMN = re.compile(r"(\w*?)smiles")
_PREFERRED_PREFIXES = ("isomeric", "")  # PubChem's "canonical" and "connectivity" columns have no stereo


class SmilesRecord(NamedTuple):
    path: Path
    line_number: int
    smiles: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line_number}: {self.smiles[:60]!r}"


def read_smiles_records(path: Path, max_cid: int | None = None) -> Iterator[SmilesRecord]:
    """Yield the records of `path`, up to the first whose PubChem CID exceeds `max_cid`.

    CIDs must be in ascending order. Raises ValueError if `path` is not a readable text file.
    """
    for line_number, first_cell, smiles in _iter_rows(path):
        if max_cid is not None and first_cell.isdecimal() and int(first_cell) > max_cid:
            return
        yield SmilesRecord(path, line_number, smiles)


def _iter_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield (line number, first cell, SMILES). Without a header, the SMILES is the first non-CID word."""
    head, lines = table.peek_head(table.read_text_lines(path))
    header, column = _find_smiles_column(head)
    if header and (column or (header.separator not in " \t" and len(header.column_names) > 1)):
        for line_number, cells in table.iter_rows(header, lines, path):
            yield line_number, cells[0], _get_first_word(cells[column])
        return
    for line_number, line in enumerate(lines, 1):
        words = _WORD.findall(line)
        if words and not words[0].startswith("#") and line_number > (header.line_number if header else 0):
            yield line_number, words[0], words[len(words) > 1 and words[0].isdecimal()]


def _find_smiles_column(head: list[str]) -> tuple[table.Header | None, int]:
    """Return the header and the column index. A title can mention SMILES too, so the cells must parse."""
    for header in table.iter_header_candidates(head, table.SEPARATORS + " "):
        matches = map(_SMILES_COLUMN.fullmatch, header.column_names)
        if columns := {match[1].strip("_"): column for column, match in enumerate(matches) if match}:
            column = next(columns[prefix] for prefix in (*_PREFERRED_PREFIXES, *columns) if prefix in columns)
            rows = (table.split_cells(line, header.separator) for line in head[header.line_number :])
            if _is_smiles_column([_get_first_word(cells[column]) for cells in rows if column < len(cells)]):
                return header, column
    return None, 0


def _is_smiles_column(words: list[str]) -> bool:
    """Return whether half of `words` parse: rows can be malformed, and a name such as CO is valid SMILES."""
    with rdBase.BlockLogs():
        mols = [word.isascii() and Chem.MolFromSmiles(word, sanitize=False) for word in words if word]
    return any(mols) and 2 * sum(map(bool, mols)) >= len(mols)


def _get_first_word(cell: str) -> str:
    return match[0] if (match := _WORD.search(cell)) else ""
