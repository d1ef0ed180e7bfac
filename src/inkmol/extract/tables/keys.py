"""Finds the cells of a table's key column, each of which starts a row."""

import re
import statistics
from collections.abc import Sequence

from inkmol.extract.tables.elements import Element, get_bounds, has_x_overlap, is_on_same_line
from inkmol.extract.tables.header import Header
from inkmol.extract.tables.thresholds import THRESHOLDS


def find_keys(header: Header, candidates: Sequence[Element]) -> list[Element]:
    """Return the first of `candidates` in each cell below the key of `header`: its drawing or first line."""
    column = _select_key_column(header, candidates)
    drawings = [element for element in column if element.structure]
    if 2 * len(drawings) >= len(column) - len(drawings) and len(drawings) > 1:
        return drawings
    keys: list[Element] = []
    for span in sorted((element for element in column if element.text), key=lambda span: span.centre_y):
        if not keys or not _is_same_cell(keys[-1], span, candidates, header.text_height):
            keys.append(span)
    return keys


def find_specks(header: Header, candidates: Sequence[Element]) -> list[Element]:
    """Return the `candidates` below the key of `header` that are pieces of lines, read as characters."""
    spans = [element for element in _select_key_column(header, candidates) if element.text]
    height, ratio = (
        statistics.median([span.box.height for span in spans] or [0]),
        THRESHOLDS.max_key_height_ratio,
    )
    return [s for s in spans if len(s.text) == 1 and not height / ratio < s.box.height < height * ratio]


def _select_key_column(header: Header, candidates: Sequence[Element]) -> list[Element]:
    leaves, margin = header.leaves, THRESHOLDS.max_key_offset_heights * header.text_height
    column = []
    for element in candidates:
        # A long name can extend below the next headers too.
        start = (
            element.box
            if element.structure
            else element.box._replace(width=min(element.box.width, 2 * margin))
        )
        nearest = min(leaves, key=lambda leaf: leaf.box.compute_gaps(start)[0])
        if has_x_overlap(element.box, header.key.box, margin) and has_x_overlap(nearest.box, header.key.box):
            column.append(element)
    return column


def _is_same_cell(upper: Element, lower: Element, candidates: Sequence[Element], height: float) -> bool:
    """Return whether the span `lower` continues the key `upper`, and does not start a row."""
    gap, bounds = lower.box.y - upper.box.bottom, get_bounds([upper, lower])
    if gap > THRESHOLDS.max_line_gap_heights * height:
        return False
    if is_on_same_line(upper, lower) or re.search(r"\w-$", upper.text):
        return True
    if re.fullmatch(r"\(.*\)", lower.text) and not upper.text.startswith("("):
        return True
    tolerance = THRESHOLDS.alignment_tolerance_heights * height
    ys = [e.centre_y for e in candidates if e.text and not has_x_overlap(e.box, bounds)]
    has_own_cells = any(abs(y - lower.centre_y) < tolerance / 2 for y in ys)
    return gap < tolerance and not has_own_cells and any(bounds.y < y < bounds.bottom for y in ys)
