"""Divides the ink of a table's column among its rows, at blank strips."""

from collections.abc import Iterable
from itertools import pairwise

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import Box
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.tables.table import Table
from inkmol.extract.tables.thresholds import THRESHOLDS


def erase_ruling_lines(ink: Ink, ruling_lines: tuple[Box, ...]) -> Ink:
    """Return a copy of `ink` without `ruling_lines` and their blurred edges."""
    erased = ink.copy()
    for line in ruling_lines:
        erased[line.expand_by(THRESHOLDS.ruling_margin_px).to_slices()] = 0
    return erased


def make_foreground_mask(ink: Ink, drawings: Iterable[Drawing]) -> np.ndarray:
    """Return the foreground of `ink`, with the bonds of `drawings` as solid lines.

    A drawing then has no gap at an atom label, or between the strokes of a hashed bond.
    """
    mask = (ink > DETECTION_THRESHOLDS.component_level).astype(np.uint8)
    for drawing in drawings:
        for bond in drawing.bonds:
            start, end = ((round(drawing.points[i].x), round(drawing.points[i].y)) for i in bond[:2])
            cv2.line(mask, start, end, 1)
    return mask.astype(bool)


def find_cell_areas(mask: np.ndarray, table: Table, index: int, text_height: float) -> list[Box | None]:
    """Return the box of the ink in each cell of column `index`; None if it is blank or touches another.

    `table` is upright, in the pixels of the foreground `mask`, which has no ruling lines.
    """
    centres = [np.median([cell.box.centre.real for cell in cells]) for cells in zip(*table.rows, strict=True)]
    key_boxes = [_get_key_box(table, row_index, index) for row_index in range(len(table.rows))]
    # The strip is at first too narrow for a wide drawing, but holds no other column's ink.
    edges = [table.box.x, *((a + b) / 2 for a, b in pairwise(centres)), table.box.right]
    half_width = min(centres[index] - edges[index], edges[index + 1] - centres[index])
    strip = mask[:, max(0, round(centres[index] - half_width)) : round(centres[index] + half_width)].any(1)
    top = min(cell.box.y for cell in table.rows[0]) - text_height / 2
    bottom = max(cell.box.bottom for cell in table.rows[-1]) + text_height / 2
    row_edges = [
        _find_nearest_gap(strip, top, -1, text_height),
        *(
            _find_split_position(strip, upper.centre.imag, lower.centre.imag)
            for upper, lower in pairwise(key_boxes)
        ),
        _find_nearest_gap(strip, bottom, 1, text_height),
    ]
    areas: list[Box | None] = []
    for row, (top_edge, bottom_edge) in zip(table.rows, pairwise(row_edges), strict=True):
        profile = mask[top_edge:bottom_edge].any(0)
        xs = [
            table.box.x - text_height,
            *(c.box.centre.real if c.text else x for c, x in zip(row, centres, strict=True)),
            table.box.right + text_height,
        ]
        left, right = (_find_split_position(profile, x, centres[index]) for x in (xs[index], xs[index + 2]))
        areas.append(_find_ink_box(mask, left, top_edge, right, bottom_edge))
    return areas


def _get_key_box(table: Table, row_index: int, excluded_index: int) -> Box:
    """Return the box of the row's label, or else of its first other text."""
    row = table.rows[row_index]
    indices = sorted(
        range(len(row)), key=lambda i: (not row[i].text, i == excluded_index, i != table.label_column)
    )
    return row[indices[0]].box


def _find_split_position(profile: np.ndarray, first: float, second: float) -> int | None:
    """Return the middle of the widest run of False in `profile` between the two positions, if any."""
    start, end = sorted(max(0, round(position)) for position in (first, second))
    changes = np.flatnonzero(np.diff(profile[start:end], prepend=True, append=True)).reshape(-1, 2)
    return start + int(changes[np.diff(changes).argmax()].mean()) if len(changes) else None


def _find_nearest_gap(profile: np.ndarray, position: float, direction: int, text_height: float) -> int | None:
    """Return the first gap from `position` in `direction` that is wider than the one at an atom label."""
    radius = max(1, round(THRESHOLDS.min_cell_gap_heights * text_height / 2))
    end = position + direction * THRESHOLDS.max_row_gap_heights * text_height
    positions = range(max(0, round(position - direction * radius)), max(-1, round(end)), direction)
    return next((p for p in positions if not profile[max(0, p - radius) : p + radius].any()), None)


def _find_ink_box(
    mask: np.ndarray, left: int | None, top: int | None, right: int | None, bottom: int | None
) -> Box | None:
    if (
        left is None
        or top is None
        or right is None
        or bottom is None
        or not mask[top:bottom, left:right].any()
    ):
        return None
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask[top:bottom, left:right], np.uint8))
    return Box(left + x, top + y, width, height)
