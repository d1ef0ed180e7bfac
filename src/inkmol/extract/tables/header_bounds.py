"""Finds how far a header extends from one of its spans, the seed. `height` is that of the text, in pixels."""

import re
from collections.abc import Sequence

from inkmol.core.geometry import Box
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import (
    Element,
    Rulings,
    get_bounds,
    group_lines,
    has_x_overlap,
    is_on_same_line,
)
from inkmol.extract.tables.thresholds import THRESHOLDS


def find_extent(seed: Element, elements: Sequence[Element], rulings: Rulings, height: float) -> Box:
    """Return a box as wide as the table: from its `rulings`, or else from the `elements` beside `seed`."""
    max_offset = THRESHOLDS.max_header_offset_heights * height
    neighbours = [e for e in elements if abs(e.centre_y - seed.centre_y) < max_offset and e is not seed]
    ruled = _find_ruled_extent(seed, rulings, height)
    if ruled and any(ruled.x < neighbour.centre_x < ruled.right for neighbour in neighbours):
        return ruled
    extent = seed.box
    for sign in (1, -1):
        side = (e for e in neighbours if sign * (e.centre_x - seed.centre_x) > 0)
        for element in sorted(side, key=lambda e: e.box.compute_gaps(seed.box)[0]):
            is_distant = element.box.compute_gaps(extent)[0] > THRESHOLDS.max_column_gap_heights * height
            if is_distant or (element.is_prose and is_on_same_line(element, seed)):
                break
            is_header = element.text or vocabulary.is_key_header(seed.text)  # a scaffold can head a column
            if is_header and not element.is_prose and _has_cell_below(element, elements, height):
                extent = Box.from_union([extent, element.box])
    return extent.expand_by(THRESHOLDS.max_key_offset_heights * height)


def _find_ruled_extent(seed: Element, rulings: Rulings, height: float) -> Box | None:
    max_distance = THRESHOLDS.max_ruling_distance_heights * height
    lines = rulings.find_horizontal(seed.centre_x, seed.centre_y - max_distance, seed.centre_y + max_distance)
    if not lines:
        return None
    extent = Box.from_union(lines)
    # The lines under merged headers are pieces of one line, and each cell can have a piece of its own.
    for piece in sorted(rulings.horizontal, key=extent.compute_distance):
        is_collinear = any(line.compute_gaps(piece)[1] < height / 2 for line in lines)
        if is_collinear and has_x_overlap(piece, extent, THRESHOLDS.max_ruling_gap_heights * height):
            extent = Box.from_union([extent, piece])
    return extent


def _has_cell_below(span: Element, elements: Sequence[Element], height: float) -> bool:
    margin = THRESHOLDS.max_key_offset_heights * height
    below = (e for e in elements if e.box.y > span.centre_y and has_x_overlap(e.box, span.box, margin))
    nearest = next(below, None)
    max_y = span.box.bottom + THRESHOLDS.max_scaffold_heights * height
    return nearest is not None and nearest.box.y < max_y and not nearest.is_prose


def find_first_cell(key: Element, elements: Sequence[Element], height: float) -> Element | None:
    """Return the first of `elements` below `key` that is not a further line of it, such as `No.`."""
    margin = THRESHOLDS.max_key_offset_heights * height
    for element in elements:
        gap = element.box.y - key.box.bottom
        if element.box.y < key.centre_y or not has_x_overlap(element.box, key.box, margin):
            continue
        if element.is_prose or gap > THRESHOLDS.max_scaffold_heights * height:
            break
        is_further_line = vocabulary.is_key_header(element.text) or re.fullmatch(r"\(\D+\)\S?", element.text)
        is_in_next_column = not has_x_overlap(element.box, key.box) and any(
            is_on_same_line(other, key) and has_x_overlap(other.box, element.box) for other in elements
        )
        if not is_in_next_column and not (is_further_line and gap < margin):
            return element
    return None


def collect_spans(
    seed: Element,
    first_cell: Element,
    elements: Sequence[Element],
    rulings: Rulings,
    extent: Box,
    height: float,
) -> list[Element]:
    """Return the text of `elements` around `seed` that is between the table's top and its `first_cell`."""
    max_distance = THRESHOLDS.max_ruling_distance_heights * height
    top, bottom = seed.centre_y - max_distance, min(first_cell.centre_y, seed.centre_y + max_distance)
    if above := rulings.find_full_width(extent, top, seed.centre_y):
        top = above[-1].centre.imag
    below = rulings.find_full_width(extent, seed.centre_y, bottom)
    bottom = below[0].centre.imag if below else min(first_cell.box.y, bottom)
    lines = group_lines(e for e in elements if top < e.centre_y < bottom or e is seed)
    index = next(index for index, line in enumerate(lines) if seed in line)
    spans, max_gap = list(lines[index]), THRESHOLDS.max_line_gap_heights * height
    for line in lines[index + 1 :]:
        # A cell of several lines starts above the label that is centred on it.
        gap, body_gap = get_bounds(line).y - get_bounds(spans).bottom, bottom - get_bounds(line).bottom
        if below or (body_gap > 0 and gap < body_gap + max_gap):
            spans += line
    drawings = [element for element in elements if element.structure]
    is_boxed = above and not any(top < drawing.box.bottom < seed.centre_y for drawing in drawings)
    for line in reversed(lines[:index]):
        if any(span.is_prose or vocabulary.TITLE.match(span.text) for span in line):
            break
        if not is_boxed and not _is_upper_line(line, get_bounds(spans).y, drawings, rulings, height):
            break
        spans += line
    return spans


def _is_upper_line(
    line: Sequence[Element], header_y: float, drawings: Sequence[Element], rulings: Rulings, height: float
) -> bool:
    """Return whether `line` belongs to the header below it, and not to the `drawings` above it."""
    bounds, max_gap = get_bounds(line), THRESHOLDS.max_line_gap_heights * height
    if rulings.find_horizontal(line[-1].centre_x, bounds.centre.imag, header_y + height / 2):
        return header_y - bounds.bottom < 2 * max_gap
    is_caption = any(d.box.y < bounds.y and has_x_overlap(d.box, bounds) for d in drawings) and all(
        parse_compound_label(span.text)
        or any(d.box.y < span.box.y and d.box.compute_distance(span.box) < max_gap / 2 for d in drawings)
        for span in line
    )
    return header_y - bounds.bottom < max_gap and not is_caption
