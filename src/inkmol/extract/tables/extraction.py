"""Recovers the tables of a page from its text, drawings and ruling lines."""

import re
from collections.abc import Iterable, Sequence
from functools import cmp_to_key

from inkmol.chem import Structure
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.body import Section, find_sections
from inkmol.extract.tables.columns import find_columns, read_headers
from inkmol.extract.tables.elements import (
    Element,
    Grid,
    Rulings,
    get_bounds,
    group_lines,
    has_x_overlap,
    join_text,
    make_elements,
    make_rulings,
)
from inkmol.extract.tables.grid import build_grid
from inkmol.extract.tables.header import Header, find_headers, list_seeds
from inkmol.extract.tables.labels import correct_serial_letters, find_label_column, transpose_compound_columns
from inkmol.extract.tables.table import Table, TableCell
from inkmol.extract.tables.thresholds import THRESHOLDS


def extract_tables(
    spans: Iterable[TextSpan],
    structures: Iterable[Structure],
    ruling_lines: Iterable[Box],
    quarter_turns: int = 0,
) -> tuple[Table, ...]:
    """Return the tables of a page that is `quarter_turns` anticlockwise from upright.

    Each section of a table, and each of its side-by-side column groups, is a `Table` of its own.
    """
    elements, rulings = (
        make_elements(spans, structures, quarter_turns),
        make_rulings(ruling_lines, quarter_turns),
    )
    tables: list[Table] = []
    for seed in list_seeds(elements, rulings):
        for header in find_headers(seed, elements, rulings) if seed in elements else ():
            if new_tables := build_tables(header, elements, rulings):
                area = Box.from_union(table.box for table in new_tables)
                elements = [
                    e for e in elements if max(area.compute_gaps(Box(e.centre_x, e.centre_y, 0, 0))) > 0
                ]
                tables += new_tables
    return tuple(
        table.rotate_upright(-quarter_turns) for table in sorted(tables, key=cmp_to_key(_compare_positions))
    )


def _compare_positions(first: Table, second: Table) -> int:
    """Order tables as text in columns is read."""
    is_stacked = has_x_overlap(first.box, second.box, -0.1 * min(first.box.width, second.box.width))
    return round(first.box.y - second.box.y if is_stacked else first.box.x - second.box.x)


def build_tables(header: Header, elements: Sequence[Element], rulings: Rulings) -> list[Table]:
    """Return a table for each section of the rows that `elements` form below `header`, if they form any."""
    sections = find_sections(header, elements, rulings)
    if not sections:
        return []
    cells = [element for section in sections for element in section.elements]
    columns = find_columns(header, cells)
    headers = read_headers(header, columns, rulings)
    variable_columns = {
        i for i, text in enumerate(headers) if vocabulary.is_header(vocabulary.VARIABLE_HEADER, text)
    }
    grids = [
        build_grid(section, columns, variable_columns, rulings, header.text_height) for section in sections
    ]
    all_rows = [row for grid in grids for row in grid]
    if not _is_table(header, headers, all_rows):
        return []
    label_column, title = find_label_column(headers, all_rows), _find_title(header, elements)
    footnotes = _find_footnotes(header, get_bounds(cells), elements)
    header_boxes = [column._replace(y=header.box.y, height=header.box.height) for column in columns]
    tables: list[Table] = []
    for section, grid in zip(sections, grids, strict=True):
        bounds = get_bounds(section.elements)
        top = bounds.y if tables or any(element.structure for element in section.heading) else header.box.y
        box = Box.from_corners(header.box.x, top, header.box.right, bounds.bottom)
        rows = tuple(_make_row(row, columns) for row in grid)
        table = Table(box, headers, rows, label_column, _join_title(title, section), footnotes)
        tables.append(correct_serial_letters(transpose_compound_columns(table, header_boxes)))
    return tables


def _is_table(header: Header, headers: Sequence[str], rows: Grid) -> bool:
    """Without a key header, a table needs legible words or variables above several well-filled rows."""
    if vocabulary.is_key_header(header.key.text):
        return len(headers) > 1
    if len([text for text in headers if text]) < 2 and any(
        len(span.text) > THRESHOLDS.max_lone_header_length for span in header.spans
    ):
        return False  # a heading beside a patent's line numbers
    cells = [cell for row in rows for cell in row]
    legible = [
        cell for cell in cells if cell and min(e.confidence for e in cell) > THRESHOLDS.min_legible_confidence
    ]
    has_text_column = any(
        all(cell and not any(e.structure for e in cell) for cell in column[:2])
        for column in zip(*rows, strict=True)
    )
    name_count = sum(
        bool(re.fullmatch(r"(?!\d)[^=]*[A-Za-z]{2}[^=]*", text)) or vocabulary.is_identity_header(text)
        for text in headers
    )
    return (
        min(len(rows), len(headers)) > 1
        and len(legible) > THRESHOLDS.min_filled_fraction * len(cells)
        and has_text_column
        and name_count >= THRESHOLDS.min_filled_fraction * (len(headers) - (not header.key.text))
    )


def _make_row(row: Sequence[Sequence[Element]], columns: Sequence[Box]) -> tuple[TableCell, ...]:
    bounds = get_bounds(
        min(
            (cell for cell in row if cell),
            key=lambda cell: get_bounds(cell).height,
            default=[Element(columns[0])],
        )
    )
    return tuple(
        _make_cell(cell) if cell else TableCell("", column._replace(y=bounds.y, height=bounds.height))
        for cell, column in zip(row, columns, strict=True)
    )


def _make_cell(elements: Sequence[Element]) -> TableCell:
    drawings = sorted((e for e in elements if e.structure), key=lambda e: e.box.width * e.box.height)
    confidence = min(element.confidence for element in elements)
    if len(drawings) > 1:
        confidence = THRESHOLDS.ambiguous_cell_confidence
    structure = drawings[-1].structure if drawings else None
    return TableCell(
        join_text(elements), get_bounds(elements), confidence, structure.index if structure else None
    )


def _find_title(header: Header, elements: Sequence[Element]) -> str:
    """Return the paragraph above `header` that starts with a word such as `Table`."""
    min_y = header.box.y - THRESHOLDS.max_scaffold_heights * header.text_height
    above = [e for e in elements if min_y < e.centre_y < header.box.y and has_x_overlap(e.box, header.box)]
    lines = group_lines(above)
    starts = [index for index, line in enumerate(lines) if vocabulary.TITLE.match(line[0].text)]
    return _read_paragraph(lines[starts[-1] :], header.text_height) if starts else ""


def _find_footnotes(header: Header, body: Box, elements: Sequence[Element]) -> str:
    lines = group_lines(e for e in elements if e.centre_y > body.bottom and has_x_overlap(e.box, header.box))
    is_close = (
        lines
        and lines[0][0].box.y - body.bottom < THRESHOLDS.max_ruling_distance_heights * header.text_height
    )
    paragraph = _read_paragraph(lines, header.text_height) if is_close else ""
    return paragraph if vocabulary.FOOTNOTE.match(paragraph) else ""


def _read_paragraph(lines: Sequence[Sequence[Element]], height: float) -> str:
    paragraph = list(lines[0])
    for line in lines[1:]:
        if get_bounds(line).y - get_bounds(paragraph).bottom > THRESHOLDS.max_line_gap_heights * height:
            break
        paragraph += line
    return join_text(paragraph)


def _join_title(title: str, section: Section) -> str:
    return "\n".join(filter(None, (title, join_text(section.heading))))
