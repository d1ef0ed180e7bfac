"""Continues the last table of a page on the next page."""

import re

from inkmol.core.geometry import Box
from inkmol.extract.content import PageContent
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import (
    Element,
    Rulings,
    estimate_text_height,
    group_lines,
    has_x_overlap,
    is_on_same_line,
    make_elements,
)
from inkmol.extract.tables.extraction import build_tables
from inkmol.extract.tables.header import Header
from inkmol.extract.tables.rows import apply_table_rows, find_scaffolds
from inkmol.extract.tables.table import Table
from inkmol.extract.tables.thresholds import THRESHOLDS


def continue_tables(previous: PageContent | None, content: PageContent) -> PageContent:
    """Return `content` with the headers and scaffolds that its first table has on the `previous` page."""
    if previous is None or not previous.tables:
        return content
    last = previous.tables[-1]
    scaffolds = find_scaffolds(last, previous.structures, previous.tables)
    tables = [*_find_headerless_tables(last.rotate_upright(previous.quarter_turns), content), *content.tables]
    for index, table in enumerate(tables):
        if not _is_continuation(table, last) or has_drawing_above(table, content):
            break
        tables[index] = table._replace(scaffolds=scaffolds)
    if tuple(tables) == content.tables:
        return content
    return content._replace(structures=apply_table_rows(content.structures, tables), tables=tuple(tables))


def _is_continuation(table: Table, last: Table) -> bool:
    """Return whether `table` has the headers of `last`, and no title with another number."""
    numbers = {match[0] for title in (table.title, last.title) if (match := re.search(r"\d+", title[:12]))}
    first, second = ("".join(t.headers) for t in (table, last))
    return len(numbers) < 2 and vocabulary.is_similar(first, second)


def has_drawing_above(table: Table, content: PageContent) -> bool:
    """Any drawing counts, because a new scaffold that was misread must not be replaced by an old one."""
    box = table.box.rotate_upright(content.quarter_turns)
    drawings = make_elements((), content.structures, content.quarter_turns)
    return any(has_x_overlap(drawing.box, box) and drawing.centre_y < box.y for drawing in drawings)


def _find_headerless_tables(last: Table, content: PageContent) -> list[Table]:
    """Return the rows at the top of `content` that fit the columns of the upright table `last`."""
    if last.footnotes:
        return []
    elements = make_elements(content.spans, content.structures, content.quarter_turns)
    top = min((t.box.rotate_upright(content.quarter_turns).y for t in content.tables), default=float("inf"))
    elements = [element for element in elements if element.centre_y < top]
    key_index = last.label_column or 0
    last_key = last.rows[-1][key_index]
    for line in group_lines(elements)[: THRESHOLDS.max_continuation_line_count]:
        keys = (span for span in line if _is_successor(span.text, last_key.text))
        if key := min(keys, key=lambda span: span.box.compute_gaps(last_key.box)[0], default=None):
            # Facing pages have different margins.
            header = _move_header(last, key_index, key.centre_x - last_key.box.centre.real, key, elements)
            tables = build_tables(header, elements, Rulings())
            if tables and _is_filled_alike(tables[0], last):
                tables = [
                    t._replace(headers=last.headers, label_column=last.label_column, title=last.title)
                    for t in tables
                ]
                return [table.rotate_upright(-content.quarter_turns) for table in tables]
    return []


def _is_successor(label: str, previous: str) -> bool:
    """Return whether `label` is in the series of `previous` and not before it, as `IIa-10b` after `IIa-9`."""
    new, old = (
        re.fullmatch(r"(\D*)(\d{1,9})[a-z]{0,2}", vocabulary.remove_footnote_marks(t))
        for t in (label, previous)
    )
    return bool(new and old and new[1] == old[1] and int(new[2]) >= int(old[2]))


def _move_header(last: Table, key_index: int, dx: float, key: Element, elements: list[Element]) -> Header:
    """Return a header with the columns of `last`, moved by `dx` and to just above the row of `key`."""
    height = estimate_text_height(elements, key)
    y = min(element.box.y for element in elements if is_on_same_line(element, key)) - 2 * height
    columns = (Box.from_union(cell.box for cell in cells) for cells in zip(*last.rows, strict=True))
    spans = tuple(
        Element(Box(column.centre.real + dx - height, y, 2 * height, height), text)
        for column, text in zip(columns, last.headers, strict=True)
    )
    return Header(spans, spans[key_index], Box(last.box.x + dx, y, last.box.width, height), height)


def _is_filled_alike(table: Table, last: Table) -> bool:
    counts = [sum(bool(c.text or c.structure_index) for c in row) for row in (table.rows[0], last.rows[-1])]
    return len(table.headers) == len(last.headers) and counts[0] >= max(
        2, THRESHOLDS.min_filled_fraction * counts[1]
    )
