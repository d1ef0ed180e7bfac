"""Repeats the content of a cell that spans rows in each of those rows."""

from collections.abc import Sequence
from itertools import pairwise

from inkmol.core.geometry import Box
from inkmol.extract.tables.elements import Cell, Element, Grid, Rulings, get_bounds, is_scaffold
from inkmol.extract.tables.thresholds import THRESHOLDS


def fill_spanning_cells(
    grid: Grid,
    index: int,
    keys: Sequence[Element],
    columns: Sequence[Box],
    rulings: Rulings,
    *,
    is_variable: bool,
) -> list[Cell]:
    """Return column `index` of `grid`, whose rows have `keys`, with each spanning cell repeated.

    Without ruling lines only drawings span rows, and text if the column `is_variable`.
    """
    cells = _fill_ruled([row[index] for row in grid], keys, index, columns, rulings)
    drawings = [element.structure for cell in cells for element in cell if element.structure]
    if all(cells) or not (is_variable or drawings):
        return cells
    rows = [
        get_bounds([key, *(e for cell in row[:index] + row[index + 1 :] for e in cell)])
        for key, row in zip(keys, grid, strict=True)
    ]
    if filled := _fill_centred(cells, rows, min(key.box.height for key in keys)):
        return filled
    if not drawings or not all(map(is_scaffold, drawings)):
        return cells
    # Every row has a scaffold, but of several, the nearest is only a guess.
    confidence = 1.0 if len(drawings) == 1 else THRESHOLDS.ambiguous_cell_confidence
    contents = [cell for cell in cells if any(element.structure for element in cell)]
    nearest = (min(contents, key=lambda cell: get_bounds(cell).compute_gaps(key.box)[1]) for key in keys)
    return [
        cell or [element._replace(confidence=confidence) for element in guess]
        for cell, guess in zip(cells, nearest, strict=True)
    ]


def _fill_ruled(
    cells: list[Cell], keys: Sequence[Element], index: int, columns: Sequence[Box], rulings: Rulings
) -> list[Cell]:
    """Join the `cells` of rows that a ruling line separates in other `columns`, but not in column `index`."""
    groups = [[cells[0]]]
    for cell, (upper, lower) in zip(cells[1:], pairwise(keys), strict=True):
        is_ruled = [
            bool(rulings.find_horizontal(c.centre.real, upper.centre_y, lower.centre_y)) for c in columns
        ]
        if is_ruled[index] or not any(is_ruled):
            groups.append([])
        groups[-1].append(cell)
    filled = []
    for group in groups:
        contents = [cell for cell in group if cell]
        filled += contents * len(group) if len(contents) == 1 else group
    return filled


def _fill_centred(cells: list[Cell], rows: Sequence[Box], height: float) -> list[Cell]:
    """Repeat `cells` if each is centred on a run of `rows`, and the runs cover them all; else return []."""
    filled: list[Cell] = []
    for index, cell in enumerate(cells):
        if not cell:
            continue
        box, top = get_bounds(cell), rows[len(filled)].y
        ends = [end for end in range(index, len(rows)) if not any(cells[index + 1 : end + 1])]
        error, end = min((abs((top + rows[end].bottom) / 2 - box.centre.imag), end) for end in ends)
        if error > THRESHOLDS.alignment_tolerance_heights * max(height, box.height / 3):
            return []
        filled += [cell] * (end + 1 - len(filled))
    return filled if len(filled) == len(cells) else []
