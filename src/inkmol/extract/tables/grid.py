"""Assigns the elements of a section to rows and columns."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from inkmol.core.geometry import Box
from inkmol.extract.tables.body import Section
from inkmol.extract.tables.columns import split_at_columns
from inkmol.extract.tables.elements import Element, Grid, Rulings, get_bounds, group_lines, is_on_same_line
from inkmol.extract.tables.spanning import fill_spanning_cells
from inkmol.extract.tables.thresholds import THRESHOLDS


def build_grid(
    section: Section, columns: Sequence[Box], variable_columns: set[int], rulings: Rulings, height: float
) -> Grid:
    """Return the cells of `section`. Text in `variable_columns` may span rows without any ruling line.

    `height` is that of the text, in pixels.
    """
    parts = [part for element in section.elements for part in split_at_columns(element, columns)]
    keys = _add_missing_keys(section, len(columns), rulings, height)
    centred = _assign_rows(parts, keys, len(columns), rulings, _compute_centre_cost)
    top_aligned = _assign_rows(parts, keys, len(columns), rulings, partial(_compute_top_cost, height))
    centre_error = sum(
        abs(cell.centre.imag - key.centre.imag) for cell, key in _pair_with_keys(centred, keys)
    )
    top_error = sum(abs(cell.y - key.y) for cell, key in _pair_with_keys(top_aligned, keys))
    grid = centred if centre_error <= top_error else top_aligned
    filled = [
        fill_spanning_cells(grid, index, keys, columns, rulings, is_variable=index in variable_columns)
        for index in range(len(columns))
    ]
    return [list(row) for row in zip(*filled, strict=True)]


def _pair_with_keys(grid: Grid, keys: Sequence[Element]) -> Iterator[tuple[Box, Box]]:
    """Yield the box of each filled cell of `grid` with the box of its row's key cell."""
    for key, row in zip(keys, grid, strict=True):
        key_box = get_bounds(next((cell for cell in row if key in cell), [key]))
        yield from ((get_bounds(cell), key_box) for cell in row if cell)


def _add_missing_keys(section: Section, column_count: int, rulings: Rulings, height: float) -> list[Element]:
    """Add a key for each full line of text that has none, because its label is merged or was not read."""
    keys, drawings = list(section.keys), [element for element in section.elements if element.structure]
    x = keys[0].centre_x
    is_ruled = all(rulings.find_horizontal(x, a.centre_y, b.centre_y) for a, b in pairwise(keys))
    for line in group_lines(section.elements):
        bounds = get_bounds(line)
        cell_count = len(line) + sum(is_on_same_line(drawing, line[0]) for drawing in drawings)
        is_annotation = any(span.text[0] in "(±[" for span in line)
        is_separate = all(key.box.compute_gaps(bounds)[1] > 0.1 * height for key in keys)
        # Between the ruling lines of one row, the cells can have many lines of text.
        is_separate &= (
            len(section.keys) < 2
            or not is_ruled
            or all(
                rulings.find_horizontal(line[-1].centre_x, key.centre_y, bounds.centre.imag) for key in keys
            )
        )
        if cell_count >= max(2, column_count - 1) and is_separate and not is_annotation:
            keys.append(Element(keys[0].box._replace(y=bounds.y, height=bounds.height)))
    return sorted(keys, key=lambda key: key.centre_y)


def _compute_centre_cost(key: Element, element: Element) -> float:
    if key.structure and element.text and key.box.x < element.centre_x < key.box.right:
        return abs(element.box.y - key.box.bottom)  # a label is below its drawing
    return abs(key.centre_y - element.centre_y)


def _compute_top_cost(height: float, key: Element, element: Element) -> float:
    offset = element.box.y - key.box.y
    is_above = offset < -THRESHOLDS.alignment_tolerance_heights * height * (3 if element.structure else 1)
    return abs(offset) * (100 if is_above else 1)


def _assign_rows(
    parts: Sequence[tuple[int, Element]],
    keys: Sequence[Element],
    column_count: int,
    rulings: Rulings,
    compute_cost: Callable[[Element, Element], float],
) -> Grid:
    """Give each of `parts` to the cheapest of `keys` that no ruling line separates it from."""
    grid: Grid = [[[] for _ in range(column_count)] for _ in keys]
    for column_index, element in parts:
        costs = [
            (
                len(rulings.find_horizontal(element.centre_x, key.centre_y, element.centre_y)),
                compute_cost(key, element),
            )
            for key in keys
        ]
        grid[costs.index(min(costs))][column_index].append(element)
    return grid
