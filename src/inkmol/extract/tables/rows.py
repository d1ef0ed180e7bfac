"""Gives the label and the values of each table row to the compound that the row describes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from inkmol.chem import Structure
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.attachments import set_confidence
from inkmol.extract.tables.elements import has_attachment, is_scaffold
from inkmol.extract.tables.table import Table, TableCell
from inkmol.extract.tables.thresholds import THRESHOLDS

_CITATION = re.compile(r"(?<=\S)(?:[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻]*| \[\d[\d,–-]*\])$")


def get_row_label(table: Table, row: Sequence[TableCell]) -> str:
    """Return the compound label of `row`, without footnote marks and citations, or an empty string."""
    if table.label_column is None:
        return ""
    text = _CITATION.sub("", vocabulary.remove_footnote_marks(row[table.label_column].text))
    return parse_compound_label(text) or text


def get_row_properties(table: Table, row: Sequence[TableCell]) -> dict[str, str]:
    """Return the typed values of `row` by header, except its label."""
    return {
        header or f"column {index + 1}": cell.text
        for index, (header, cell) in enumerate(zip(table.headers, row, strict=True))
        if cell.text and index != table.label_column
    }


def find_row_properties(tables: Iterable[Table], label: str) -> dict[str, str]:
    """Return the values of the rows of `tables` that have `label` and no drawing; the first value wins."""
    properties: dict[str, str] = {}
    for table in tables if label else ():
        for row in table.rows:
            if get_row_label(table, row) == label and all(cell.structure_index is None for cell in row):
                properties |= get_row_properties(table, row) | properties
    return properties


def find_scaffolds(
    table: Table, structures: Sequence[Structure], tables: Sequence[Table]
) -> tuple[Structure, ...]:
    """Return the `structures` with variables that are above `table`, with none of `tables` in between.

    A section without any drawing above it has the scaffolds of the section before it.
    """
    above, previous = [], None
    for structure in (structure for structure in structures if structure.box and not structure.parent):
        assert structure.box
        box, upright = (b.rotate_upright(structure.turn) for b in (structure.box, table.box))
        # A scaffold can be in the header.
        first_row_y = max(upright.y, min(cell.box.rotate_upright(structure.turn).y for cell in table.rows[0]))
        if box.compute_gaps(upright)[0] < 0 and box.centre.imag < first_row_y:
            others = ((other.box.rotate_upright(structure.turn), other) for other in tables)
            between = [
                (o.y, t) for o, t in others if o.compute_gaps(upright)[0] < 0 and box.y < o.bottom < upright.y
            ]
            above += [] if between else [structure]
            previous = max(between, key=lambda pair: pair[0])[1] if between else previous
    if not above and previous and (previous.headers, previous.footnotes) == (table.headers, table.footnotes):
        return find_scaffolds(previous, structures, tables) or table.scaffolds
    return tuple(filter(is_scaffold, above)) or table.scaffolds


def apply_table_rows(structures: Sequence[Structure], tables: Sequence[Table]) -> tuple[Structure, ...]:
    """Return `structures` with the labels and values of their rows, and drawn substituents as uncertain."""
    structures = [_remove_header_issues(structure, tables) for structure in structures]
    by_index = {structure.index: structure for structure in structures}
    updated: dict[int, Structure] = {}
    for table in tables:
        scaffolds = find_scaffolds(table, structures, tables)
        # The nearest text below a scaffold is often the header.
        words = {word for word in " ".join(table.headers).split() if not word[0].isdigit()}
        updated |= {s.index: _remove_label(s) for s in scaffolds if s.label in words and s in structures}
        drawings = (by_index.get(cell.structure_index or 0) for row in table.rows for cell in row)
        has_marks = any(map(has_attachment, filter(None, drawings)))
        for row in table.rows:
            compounds = []
            for header, cell in zip(table.headers, row, strict=True):
                if (structure := by_index.get(cell.structure_index or 0)) is None:
                    continue
                if _is_substituent(structure, header, scaffolds, has_marks):
                    unlabelled = _remove_label(structure)
                    updated[structure.index] = unlabelled.mark_uncertain(IssueCode.SUBSTITUENT_DRAWING)
                elif "*" not in structure.smiles:
                    compounds.append(structure)
            # In a row with a substrate and a product, the values are the product's.
            for structure in compounds[-1:]:
                updated.setdefault(structure.index, _apply_row(structure, table, row))
    return tuple(
        updated.get(s.index)
        or _add_properties(s, find_row_properties(tables, s.label) if "*" not in s.smiles else {})
        for s in structures
    )


def _remove_header_issues(structure: Structure, tables: Sequence[Table]) -> Structure:
    """Return `structure` without warnings about an unbonded label that is a header of one of `tables`."""

    def is_header(issue: Issue) -> bool:
        if issue.code is not IssueCode.UNBONDED_LABEL or not structure.drawing:
            return False
        key = to_variable_key(str(issue.arguments[0]))
        positions = np.array([structure.drawing.points[index].position for index in issue.point_indices])
        return any(
            table.box.contains_points(positions).any() and key in map(to_variable_key, table.headers)
            for table in tables
        )

    if not any(map(is_header, structure.issues)):
        return structure
    explained = structure.replace_issues(structure.status, *filterfalse(is_header, structure.issues))
    return set_confidence(explained, structure.uncapped_confidence)


def _is_substituent(
    structure: Structure, header: str, scaffolds: Sequence[Structure], has_marks: bool
) -> bool:
    """An open bond looks like a methyl. A table `has_marks` if its substituents have wavy lines instead."""
    if has_attachment(structure):
        return True
    is_variable = vocabulary.is_header(vocabulary.VARIABLE_HEADER, header)
    if is_scaffold(structure) or not structure.mol:
        return is_variable
    atom_count = structure.mol.GetNumAtoms()
    is_smaller = any(scaffold.mol and atom_count < scaffold.mol.GetNumAtoms() for scaffold in scaffolds)
    if is_variable:  # an analogue with another core is drawn whole, across the columns of the variables
        return is_smaller or not (has_marks and scaffolds) or atom_count < THRESHOLDS.min_analogue_atom_count
    return is_smaller and not vocabulary.MOLECULE_HEADER.search(header)


def _remove_label(structure: Structure) -> Structure:
    return replace(structure, label="", label_confidence=None, properties={})


def _apply_row(structure: Structure, table: Table, row: Sequence[TableCell]) -> Structure:
    label = get_row_label(table, row)
    if (
        table.label_column is not None
        and label
        and (not structure.label or row[table.label_column].confidence > THRESHOLDS.min_legible_confidence)
    ):
        structure = replace(structure.apply_label(label), label_confidence=row[table.label_column].confidence)
    return _add_properties(structure, get_row_properties(table, row))


def _add_properties(structure: Structure, properties: dict[str, str]) -> Structure:
    return replace(structure, properties=structure.properties | properties) if properties else structure
