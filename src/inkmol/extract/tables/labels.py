"""Finds and corrects the compound labels of a table."""

import re
import statistics
from collections.abc import Iterable, Sequence
from itertools import pairwise

from inkmol.core.geometry import Box
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import Cell, Grid, join_text
from inkmol.extract.tables.table import Table, TableCell
from inkmol.extract.tables.thresholds import THRESHOLDS

HOMOGLYPHS = {"b": "6", "g": "9q", "i": "1l", "l": "1I", "o": "0O", "q": "9g", "s": "5S", "z": "2Z"}
_CHEMICAL_SHIFT_HEADER = re.compile(r"δ ?[HC]\b|\b(?:HMBC|COSY|[NR]OESY|mult)\b|\bJ in Hz")


def find_label_column(headers: Sequence[str], rows: Grid) -> int | None:
    """Return the index of the column of `rows` that most probably holds labels, by it and its header."""
    if sum(bool(_CHEMICAL_SHIFT_HEADER.search(header)) for header in headers) > 1:
        return None  # its rows are the numbered atoms of a compound
    ranks = {
        index: _rank_column(header, [row[index] for row in rows], index)
        for index, header in enumerate(headers)
    }
    return min(((rank, index) for index, rank in ranks.items() if rank is not None), default=(0, None))[1]


def _rank_column(header: str, cells: Sequence[Cell], index: int) -> int | None:
    """Return 0 for the most probable labels, and None for none, such as entries that count from 1."""
    texts = [vocabulary.remove_footnote_marks(join_text(cell)) for cell in cells]
    has_labels = _is_majority(bool(parse_compound_label(t)) and not re.match(r"\d+\.\d", t) for t in texts)
    is_bold = _is_majority(any(element.is_bold for element in cell) for cell in cells)
    is_count = not is_bold and (texts[0] == "1" or _is_majority(t == str(n) for n, t in enumerate(texts, 1)))
    words = header.split()
    if any(vocabulary.is_header(vocabulary.LABEL_HEADER, " ".join(words[i:])) for i in range(len(words))):
        # A systematic name is a property, and no label.
        if not _is_majority(0 < len(text) <= THRESHOLDS.max_label_length for text in texts):
            return None
        return 3 if not has_labels else 2 if is_count else 0
    if not has_labels or is_count or vocabulary.is_header(vocabulary.VARIABLE_HEADER, header):
        return None
    if re.fullmatch(r"(?i:product|structure)\S?", header):
        return 1
    if is_bold or not _is_majority(map(str.isdecimal, texts)):
        return 4 if index == 0 or not header else None
    # Numbers in the first column are labels, unless they are a quantity that is varied.
    numbers = [int(text) for text in texts if text.isdecimal()]
    is_serial = _is_majority([b == a + 1 for a, b in pairwise(numbers)] or [False]) and "(" not in header
    return 4 if index == 0 and (is_serial or not header or vocabulary.is_key_header(header)) else None


def _is_majority(flags: Iterable[bool]) -> bool:
    return statistics.mean(flags) > 0.5


def correct_serial_letters(table: Table) -> Table:
    """Return `table` with each label that was misread in a series corrected, such as `71` after `7k`."""
    if (index := table.label_column) is None:
        return table
    rows = list(table.rows[:1])
    for row in table.rows[1:]:
        cell = row[index]
        if cell.confidence < 1 and (match := re.fullmatch(r"(.*\d)([a-y])", rows[-1][index].text)):
            stem, letter = match[1], chr(ord(match[2]) + 1)
            if cell.text in (stem + homoglyph for homoglyph in HOMOGLYPHS.get(letter, "")):
                cell = cell._replace(text=stem + letter)
        rows.append((*row[:index], cell, *row[index + 1 :]))
    return table._replace(rows=tuple(rows))


def transpose_compound_columns(table: Table, header_boxes: Sequence[Box]) -> Table:
    """Return `table` with a row for each compound, if its headers, at `header_boxes`, are compound labels."""
    first_header, *labels = table.headers
    first_texts = [row[0].text for row in table.rows]
    has_label_headers = all(re.match(r"\d", label) and parse_compound_label(label) for label in labels)
    if not has_label_headers or _is_majority(text[:1].isdecimal() or not text for text in first_texts):
        return table
    columns = list(zip(*table.rows, strict=True))
    rows = tuple(
        (TableCell(label, box), *cells)
        for label, box, cells in zip(labels, header_boxes[1:], columns[1:], strict=True)
    )
    headers = vocabulary.make_distinct(map(vocabulary.clean_header, (first_header, *first_texts)))
    return table._replace(headers=headers, rows=rows, label_column=0)
