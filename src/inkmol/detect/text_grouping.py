"""Groups the boxes of upright letters or words into lines, and finds the lines of running prose.

An array of boxes is n × 4, with the left, top, right and bottom of each.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from inkmol.core.arrays import Indices
from inkmol.core.components import find_connected_components
from inkmol.core.geometry import Box
from inkmol.detect.text_thresholds import THRESHOLDS


def to_box_array(boxes: Iterable[Box]) -> np.ndarray:
    """Return `boxes` as an n × 4 array."""
    return np.array([box.corners for box in boxes]).reshape(-1, 4)


def group_into_lines(
    boxes: np.ndarray, separators: np.ndarray, median_height: float, *, has_whole_letters: bool = False
) -> list[Indices]:
    """Return the indices of `boxes` for each line, from left to right.

    A line ends at a gap wider than its letters are high, and at the vertical lines in `separators`.
    `median_height` is that of the page's letters, in pixels. Unless `boxes` `has_whole_letters`, one can be
    the dot or another part of the letter below it.
    """
    groups = [[index] for index in range(len(boxes))]
    bounds, letter_heights = boxes, boxes[:, 3] - boxes[:, 1]
    heights, lefts = letter_heights.tolist(), boxes[:, 0].tolist()
    # Words come first, since only a whole word shows the height of its letters.
    for max_gap_letters in (THRESHOLDS.max_letter_gap_letters, *[THRESHOLDS.max_word_gap_letters] * 2):
        if len(groups) < 2:
            break
        neighbours: list[list[int]] = [[] for _ in groups]
        links = _find_links(bounds, letter_heights, max_gap_letters, median_height, has_whole_letters)
        if not len(links) and max_gap_letters == THRESHOLDS.max_word_gap_letters:
            break
        links = links[~_is_separated(bounds, links, separators)] if len(separators) else links
        for first, second in links.tolist():
            neighbours[first].append(second)
            neighbours[second].append(first)
        components = find_connected_components(range(len(groups)), neighbours.__getitem__)
        groups = [[member for index in component for member in groups[index]] for component in components]
        bounds = compute_bounds(boxes, groups)
        letter_heights = np.array([max(map(heights.__getitem__, group)) for group in groups])
    return [np.array(sorted(group, key=lefts.__getitem__)) for group in groups]


def compute_bounds(boxes: np.ndarray, groups: Sequence[Collection[int]]) -> np.ndarray:
    """Return the bounding box of each of `groups`, which hold indices of `boxes`."""
    if not groups:
        return np.empty((0, 4))
    members, starts = boxes[list(chain.from_iterable(groups))], np.cumsum([0, *map(len, groups[:-1])])
    return np.hstack(
        [np.minimum.reduceat(members[:, :2], starts), np.maximum.reduceat(members[:, 2:], starts)]
    )


def find_prose(lines: np.ndarray) -> np.ndarray:
    """Return whether each of the boxes `lines` belongs to a paragraph."""
    left, top, right, bottom = lines.T
    heights = bottom - top
    lengths = (right - left) / np.maximum(heights, 1)
    long = np.flatnonzero(lengths > THRESHOLDS.min_justified_letters)[:, None]
    if not len(long):
        return np.zeros(len(lines), bool)
    height = heights[long]
    gaps = np.maximum(top - bottom[long], top[long] - bottom)
    is_adjacent = (gaps > -0.5 * np.minimum(height, heights)) & (
        gaps < THRESHOLDS.max_leading_letters * height
    )
    tolerance = THRESHOLDS.max_misalignment_letters * height
    indents, shortfalls = left - left[long], right[long] - right
    has_same_start = np.abs(indents) < tolerance
    is_justified = (np.abs(shortfalls) < tolerance) & (
        np.abs(indents) < THRESHOLDS.max_indent_letters * height
    )
    is_ragged = has_same_start & (lengths[long] > THRESHOLDS.min_ragged_letters) & (shortfalls < 8 * height)
    is_full = (is_adjacent & (is_justified | is_ragged)).any(1)
    # A patent's line number can lengthen a line, and a hanging indent shorten it.
    is_similar = is_adjacent & (
        np.abs(indents) + np.abs(shortfalls) < 2 * THRESHOLDS.max_indent_letters * height
    )
    is_full |= is_similar[is_full].any(0)[long[:, 0]]
    # A last line is short, and a loosely justified line falls into pieces.
    is_inside = is_adjacent & (indents > -tolerance) & (shortfalls > -tolerance) & is_full[:, None]
    is_below = top > top[long]
    is_prose = (is_inside & is_below & has_same_start & (gaps < 0.9 * height)).any(0)
    is_prose |= (is_inside & is_below).any(0) & (is_inside & ~is_below).any(0)
    is_prose[long[is_full, 0]] = True
    return is_prose


def _find_links(
    boxes: np.ndarray,
    letter_heights: np.ndarray,
    max_gap_letters: float,
    median_height: float,
    has_whole_letters: bool,
) -> np.ndarray:
    """Return the pairs of indices of `boxes` that are neighbours on one line, the upper one first."""
    left, top, right, bottom = boxes.T
    pairs = _find_row_pairs(top, bottom + THRESHOLDS.max_dot_gap_letters * median_height)
    gaps = left[pairs].max(0) - right[pairs].min(0)
    # A bullet or a piece of a drawing must not join the lines beside it.
    lower, higher = np.maximum(letter_heights[pairs].min(0), median_height), letter_heights[pairs].max(0)
    gaps = gaps / np.clip(higher, 0.6 * median_height, 1.5 * lower)
    is_near = (gaps < max_gap_letters) & (higher < THRESHOLDS.max_height_ratio * lower)
    (first, second), gaps = (pairs := pairs[:, is_near]), gaps[is_near]
    heights, widths = (bottom - top)[pairs], (right - left)[pairs]
    overlaps = bottom[pairs].min(0) - top[second]
    is_level = overlaps >= THRESHOLDS.min_overlap_fraction * heights.min(0)
    is_beside = (overlaps > 0) & (gaps > -0.3) & (gaps < THRESHOLDS.max_letter_gap_letters)
    is_subscript = heights[1] < THRESHOLDS.max_subscript_letters * letter_heights[first]
    is_superscript = (
        (left[first] > left[second]) & (overlaps > 0.15 * heights[0]) & (heights[0] <= 1.1 * heights[1])
    )
    # The dot of an i, and the upper part of a letter with a broken hairline, lie wholly above the rest.
    is_stacked = (
        (gaps < 0)
        & (not has_whole_letters)
        & (widths < median_height).all(0)
        & (bottom[second] - top[first] < THRESHOLDS.max_stack_letters * median_height)
    )
    is_stacked &= (heights[0] < 0.4 * heights[1]) | (
        -overlaps < THRESHOLDS.max_hairline_letters * median_height
    )
    return pairs[:, is_level | (is_beside & (is_subscript | is_superscript)) | is_stacked].T


def _is_separated(boxes: np.ndarray, links: np.ndarray, separators: np.ndarray) -> np.ndarray:
    """Return whether one of the vertical `separators` lies between each pair in `links`."""
    left, top, right, bottom = (side[links] for side in boxes.T)
    starts, ends, middles = right.min(1, keepdims=True), left.max(1, keepdims=True), (top + bottom)[:, 1:] / 2
    x, y_start, _, y_end = separators.T
    return ((starts <= x) & (x <= ends) & (y_start < middles) & (middles < y_end)).any(1)


def _find_row_pairs(tops: np.ndarray, bottoms: np.ndarray) -> Indices:
    """Return the 2 × n indices of all pairs of overlapping intervals, the one with the lesser top first."""
    order = np.argsort(tops, kind="stable")
    counts = np.searchsorted(tops[order], bottoms[order], "right") - np.arange(len(order)) - 1
    first = np.repeat(np.arange(len(order)), counts)
    offsets = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return order[np.array([first, first + offsets + 1])]
