"""Collects the elements below a header that belong to its table, and divides them into sections."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import (
    Element,
    Rulings,
    get_bounds,
    has_attachment,
    has_x_overlap,
    is_on_same_line,
    is_scaffold,
)
from inkmol.extract.tables.header import Header
from inkmol.extract.tables.keys import find_keys, find_specks
from inkmol.extract.tables.thresholds import THRESHOLDS


class Section(NamedTuple):
    """Consecutive rows: one of `keys` for each, and all their `elements`. The `heading` is above them."""

    heading: list[Element]
    keys: list[Element]
    elements: list[Element]


def find_sections(header: Header, elements: Sequence[Element], rulings: Rulings) -> list[Section]:
    """Return the rows below `header`, divided at each subheading or scaffold between them."""
    candidates = list(_iter_candidates(header, elements))
    specks = find_specks(header, candidates)
    candidates = [element for element in candidates if element not in specks]
    keys = find_keys(header, candidates)
    headings = _find_headings(keys, candidates, header)
    cells = [element for element in candidates if element not in headings]
    keys = _trim_keys([key for key in keys if key in cells], cells, header, rulings)
    if not keys:
        return []
    sections: list[Section] = []
    heading: list[Element] = []
    for element in sorted(headings + _trim_cells(cells, keys[-1], header, rulings), key=lambda e: e.centre_y):
        if element in headings:
            heading.append(element)
            continue
        if heading or not sections:
            sections.append(Section(heading, [], []))
            heading = []
        sections[-1].elements.append(element)
        if element in keys:
            sections[-1].keys.append(element)
    return [section for section in sections if section.keys]


def _count_covered_columns(element: Element, header: Header) -> int:
    return sum(element.box.x < leaf.centre_x < element.box.right for leaf in header.leaves)


def _iter_candidates(header: Header, elements: Sequence[Element]) -> Iterator[Element]:
    """Yield the elements below `header`, down to prose, a title, another header or a wide gap."""
    bottom, extent = header.box.bottom, header.box
    for element in elements:
        if element.centre_y < extent.bottom or not has_x_overlap(element.box, extent):
            continue
        is_wide = _count_covered_columns(element, header) > 1
        if (
            element.box.y - bottom > THRESHOLDS.max_row_gap_heights * header.text_height
            or (is_wide and (element.is_prose or vocabulary.FOOTNOTE.match(element.text)))
            or vocabulary.TITLE.match(element.text)
            or (element.text and element.text == header.key.text and vocabulary.is_key_header(element.text))
        ):
            return
        if extent.x < element.centre_x < extent.right:
            bottom = max(bottom, element.box.bottom)
            yield element


def _find_headings(keys: Sequence[Element], candidates: Sequence[Element], header: Header) -> list[Element]:
    """Return the scaffolds and phrases between the rows, with the text beside those scaffolds."""
    min_count = min(3, len(header.leaves))
    row_keys = [key for key in keys if _count_row_cells(key, candidates) >= min_count]
    in_rows = [e for e in candidates if any(is_on_same_line(e, key) for key in row_keys)]
    headings = []
    for element in (candidate for candidate in candidates if candidate not in in_rows):
        neighbours = [e for e in candidates if e is not element and is_on_same_line(e, element)]
        if not element.structure:
            is_phrase = re.search(r"[A-Za-z]{4}|=", element.text) and not neighbours
            if is_phrase and (element in keys or _count_covered_columns(element, header) > 1):
                headings.append(element)
        elif not has_attachment(element.structure) and not any(e in in_rows for e in neighbours):
            # Even a misread scaffold ends a section, so that the next rows do not get the previous one.
            is_row = not is_scaffold(element.structure) and (
                len(neighbours) > 1 or any(e in keys for e in (element, *neighbours))
            )
            has_own_column = any(leaf.box.right < header.key.box.x for leaf in header.leaves)
            if not is_row and not (has_own_column and element.box.right < header.key.box.x):
                headings += [element, *neighbours]
    return headings


def _count_row_cells(key: Element, cells: Sequence[Element]) -> int:
    margin = 0.3 * key.box.height if key.text else 0
    return sum(cell.box.compute_gaps(key.box)[1] < margin for cell in cells)


def _trim_keys(
    keys: Sequence[Element], cells: Sequence[Element], header: Header, rulings: Rulings
) -> list[Element]:
    """Return `keys` down to the last row of the table."""
    rows = list(keys[:1])
    for index, key in enumerate(keys[1:], 1):
        # The row of a reference compound is nearly empty, but a full one follows it.
        cell_count = max(_count_row_cells(other, cells) for other in keys[index : index + 2])
        if not _is_next_row(key, cell_count, rows, cells, header, rulings):
            break
        rows.append(key)
    while rows and _count_row_cells(rows[-1], cells) < 2:
        rows.pop()
    return rows


def _is_next_row(
    key: Element,
    cell_count: int,
    rows: Sequence[Element],
    cells: Sequence[Element],
    header: Header,
    rulings: Rulings,
) -> bool:
    """After a closing line or a gap, `key` must resemble the keys of `rows` to continue the table."""
    previous, height = rows[-1], header.text_height
    bottom = get_bounds(cell for cell in cells if is_on_same_line(cell, previous)).bottom
    top = get_bounds(cell for cell in cells if is_on_same_line(cell, key)).y
    lines = rulings.find_full_width(header.box, rows[0].centre_y, key.centre_y)
    is_closed = bool(lines) and lines[-1].y > previous.centre_y and len(lines) < max(2, len(rows) - 1)
    is_aligned = has_x_overlap(key.box, get_bounds(rows), height / 2)
    is_full = cell_count >= max(2, THRESHOLDS.min_filled_fraction * len(header.leaves))
    is_alike = bool(re.search(r"\d", key.text)) == bool(re.search(r"\d", previous.text))
    if top - bottom < THRESHOLDS.max_plain_gap_heights * height:
        is_tabular = is_alike or all(
            _count_covered_columns(c, header) < 2 for c in cells if is_on_same_line(c, key)
        )
        return not is_closed or (is_aligned and is_full and is_tabular)
    return is_aligned and is_alike and (is_full or (not is_closed and _count_row_cells(key, cells) > 1))


def _trim_cells(
    cells: Sequence[Element], last_key: Element, header: Header, rulings: Rulings
) -> list[Element]:
    """Return `cells` down to the end of the row of `last_key`."""
    trimmed: list[Element] = []
    bottom = last_key.box.bottom
    for cell in cells:
        is_distant = cell.box.y - bottom > THRESHOLDS.max_line_gap_heights * header.text_height
        if cell.box.y > last_key.centre_y and (
            is_distant or rulings.find_full_width(header.box, last_key.centre_y, cell.centre_y)
        ):
            break
        trimmed.append(cell)
        bottom = max(bottom, cell.box.bottom)
    return trimmed
