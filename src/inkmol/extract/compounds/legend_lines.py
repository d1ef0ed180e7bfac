"""Joins the spans of legends into lines, and the lines into blocks. All boxes are upright."""

from collections.abc import Sequence
from typing import NamedTuple

from inkmol.chem import Structure
from inkmol.core.components import find_connected_components
from inkmol.core.geometry import Box
from inkmol.extract.box_index import BoxIndex
from inkmol.extract.compounds.legend_items import Item
from inkmol.extract.compounds.thresholds import THRESHOLDS

type Drawings = Sequence[tuple[Box, Structure]]


class Line(NamedTuple):
    box: Box
    items: list[Item]

    @property
    def variables(self) -> list[str]:
        return [item.variable for item in self.items if item.variable]

    @property
    def is_open(self) -> bool:
        """Whether the line ends with an equals sign."""
        return bool(self.items[-1].variable) and not (self.items[-1].value or self.items[-1].drawing)

    @property
    def has_label(self) -> bool:
        return any(item.label for item in self.items)

    @property
    def has_data(self) -> bool:
        return any(item.label or item.properties for item in self.items)


def group_blocks(spans: Sequence[Line], drawings: Drawings) -> list[list[Line]]:
    """Return the blocks of lines that `spans` form, each from the top. A value may be one of `drawings`."""
    lines = _join_lines([_attach_drawing(span, drawings) for span in spans if span.items])
    lines = [line for line in lines if line.variables or line.has_data]
    boxes = BoxIndex(line.box for line in lines)

    def list_stacked(index: int, max_gap_lines: float = THRESHOLDS.max_line_gap_lines) -> list[int]:
        box = lines[index].box
        near = boxes.find_near(box, 0, max_gap_lines * box.height)
        return [i for i in near if _are_stacked(box, lines[i].box, max_gap_lines)]

    # Entries that arrows join are spaced more widely.
    singles = {
        index
        for index, line in enumerate(lines)
        if line.variables and line.has_label and not any(lines[i].variables for i in list_stacked(index))
    }

    def list_linked(index: int) -> list[int]:
        distant = list_stacked(index, THRESHOLDS.max_entry_gap_lines) if index in singles else []
        return list_stacked(index) + [other for other in distant if other in singles]

    blocks = find_connected_components(range(len(lines)), list_linked)
    return [sorted((lines[index] for index in block), key=lambda line: line.box.y) for block in blocks]


def _are_stacked(first: Box, second: Box, max_gap_lines: float) -> bool:
    (gap_x, gap_y), height = first.compute_gaps(second), min(first.height, second.height)
    return -gap_x > min(first.width, second.width) / 2 and -height / 2 < gap_y < max_gap_lines * height


def _find_neighbour(box: Box, others: Sequence[Box], direction: int, max_gap_lines: float) -> int | None:
    """Return the index of the nearest of `others` on the line of `box`, on the right if `direction` is 1."""
    gaps = [
        (gap_x, index)
        for index, other in enumerate(others)
        for gap_x, gap_y in [box.compute_gaps(other)]
        if (other.centre.real - box.centre.real) * direction > 0
        and -gap_y > min(box.height, other.height) / 2
        and gap_x < max_gap_lines * box.height
    ]
    return min(gaps)[1] if gaps else None


def _attach_drawing(line: Line, drawings: Drawings) -> Line:
    """If `line` ends with an equals sign, extend it by the one of `drawings` that follows."""
    boxes = [box for box, _ in drawings] if line.is_open else []
    if (index := _find_neighbour(line.box, boxes, 1, THRESHOLDS.max_drawn_value_gap_lines)) is None:
        return line
    items = [*line.items[:-1], line.items[-1]._replace(drawing=drawings[index][1])]
    return Line(line.box._replace(width=boxes[index].right - line.box.x), items)


def _join_lines(lines: list[Line]) -> list[Line]:
    """Extend each of `lines` that has a definition by its neighbours, while they are about one compound."""
    remaining, joined = sorted(lines, key=lambda line: line.box.x), []
    while (line := next((line for line in remaining if line.variables), None)) is not None:
        remaining.remove(line)
        for direction in (-1, 1):
            while (index := _find_extension(line, remaining, direction)) is not None:
                line = _concatenate_lines(*(line, remaining.pop(index))[::direction])
        joined.append(line)
    return joined + remaining


def _find_extension(line: Line, others: list[Line], direction: int) -> int | None:
    """Return the index of the one of `others` that continues `line`; on the left only a label does."""
    boxes = [other.box for other in others]
    if (index := _find_neighbour(line.box, boxes, direction, THRESHOLDS.max_item_gap_lines)) is None:
        return None
    other = others[index]
    if (line.has_label and other.has_label) or set(line.variables) & set(other.variables):
        return None
    is_label = all(item.label and not (item.properties or item.value) for item in other.items)
    can_follow = direction > 0 and (other.variables or other.has_data or line.is_open)
    return index if is_label or can_follow else None


def _concatenate_lines(left: Line, right: Line) -> Line:
    last, items = left.items[-1], right.items
    if left.is_open and not items[0].variable:
        last = last._replace(text=last.text + items[0].text, value=items[0].value or items[0].label)
        items = items[1:]
    items = [*left.items[:-1], last._replace(text=last.text + " "), *items]
    return Line(Box.from_union([left.box, right.box]), items)
