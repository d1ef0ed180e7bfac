"""Finds and crops the lines that the letters of an upright page form."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Indices, Ink
from inkmol.core.geometry import Box
from inkmol.detect.letters import LetterMap
from inkmol.detect.text_grouping import compute_bounds, group_into_lines
from inkmol.detect.text_thresholds import THRESHOLDS
from inkmol.imaging.filters import dilate_image


class LineRegion(NamedTuple):
    """The `box` around the `components` of one line, which are labels in `LetterMap.labels`."""

    box: Box
    components: Indices


def find_text_lines(letters: LetterMap) -> list[LineRegion]:
    """Return the lines of `letters`, without specks and dashed lines."""
    components = np.flatnonzero(letters.is_letter)
    groups = _group_letters(letters, components) if len(components) else []
    return [line for group in groups for line in _split_rows(letters, group) if _is_text(letters, line)]


def find_longest_lines(letters: LetterMap, count: int) -> list[LineRegion]:
    """Return the starts of up to `count` horizontal lines with the most `letters`.

    Unless most letters lie in such lines, as many vertical ones follow: skewed prose can look like columns.
    """
    components = np.flatnonzero(letters.is_letter)
    axes = [_find_long_groups(letters, components)]
    if sum(map(len, axes[0])) < len(components) / 2:
        transposed = replace(letters, boxes=letters.boxes[:, [1, 0, 3, 2]], separators=letters.separators[:0])
        axes.append(_find_long_groups(transposed, components))
    longest = [group for groups in axes for group in sorted(groups, key=len, reverse=True)[:count]]
    return _make_lines(letters, [group[: 2 * THRESHOLDS.min_long_line_component_count] for group in longest])


def select_line(letters: LetterMap, box: Box) -> LineRegion:
    """Return all the components of `letters` in `box` as one line."""
    return LineRegion(box, np.flatnonzero(letters.find_covered([box])[1:]) + 1)


def crop_line(letters: LetterMap, line: LineRegion) -> Ink:
    """Return the ink of `line` with its anti-aliased edges, level and without the other `letters`."""
    window = line.box.expand_by(1).to_slices()
    labels = letters.labels[window]
    is_own = _select_labels(letters, line).take(labels)
    is_near_other = dilate_image(((labels > 0) & ~is_own).view(np.uint8), 3) > 0
    ink = letters.ink[window] * (is_own | ~is_near_other)
    if not (slope := _estimate_slope(letters, line)):
        return ink
    shear = np.array([[1, 0, 0], [-slope, 1, slope * ink.shape[1] / 2]])
    return cv2.warpAffine(ink, shear, ink.shape[::-1])


def is_dash(letters: LetterMap, line: LineRegion) -> bool:
    """Return whether `line` is a lone dash; its crop would not show how thin it is beside `letters`."""
    max_height = THRESHOLDS.max_speck_letters * letters.letter_height
    is_long = line.box.width > max(1.5 * line.box.height, 0.7 * max_height)
    return is_long and line.box.height <= max_height and len(line.components) <= 3


def has_raised_component(letters: LetterMap, line: LineRegion) -> bool:
    """Return whether a component of `line` in `letters` ends as high as a superscript does."""
    bottoms = letters.boxes[line.components, 3]
    rise_px = THRESHOLDS.min_rise_letters * line.box.height
    return len(bottoms) > 0 and bool(bottoms.min() < np.median(bottoms) - rise_px)


def _select_labels(letters: LetterMap, line: LineRegion) -> np.ndarray:
    """Return whether each label of `letters` is in `line`."""
    is_own = np.zeros(len(letters.boxes), bool)
    is_own[line.components] = True
    return is_own


def _estimate_slope(letters: LetterMap, line: LineRegion) -> float:
    """Return the slope of the baseline of `line` in a skewed scan, or 0 if it is too slight to matter."""
    if (count := len(line.components) // 3) < THRESHOLDS.min_skew_sample_count:
        return 0.0
    left, _, _, bottom = letters.boxes[line.components].T.tolist()
    dx, dy = (median(side[-count:]) - median(side[:count]) for side in (left, bottom))
    is_skewed = THRESHOLDS.min_skew_letters * letters.letter_height < abs(dy) < THRESHOLDS.max_skew_slope * dx
    return float(dy / dx) if is_skewed else 0.0


def _group_letters(letters: LetterMap, components: Indices) -> list[LineRegion]:
    groups = group_into_lines(letters.boxes[components], letters.separators, letters.letter_height)
    return _make_lines(letters, [components[group] for group in groups])


def _make_lines(letters: LetterMap, groups: list[Indices]) -> list[LineRegion]:
    boxes = (Box.from_corners(*bounds) for bounds in compute_bounds(letters.boxes, groups).tolist())
    return [LineRegion(box, group) for box, group in zip(boxes, groups, strict=True)]


def _find_long_groups(letters: LetterMap, components: Indices) -> list[Indices]:
    return [
        group
        for box, group in _group_letters(letters, components)
        if box.width > THRESHOLDS.min_long_line_letters * box.height
        and len(group) >= THRESHOLDS.min_long_line_component_count
    ]


def _split_rows(letters: LetterMap, line: LineRegion) -> Iterator[LineRegion]:
    """Part tightly set lines that a subscript joins. A component that lies far into both is cut."""
    if (y := _find_row_gap(letters, line)) is None:
        yield line
        return
    _, tops, _, bottoms = letters.boxes[line.components].T
    is_shared = np.minimum(y - tops, bottoms - y) > 0.3 * np.minimum(y - line.box.y, line.box.bottom - y)
    is_upper = tops + bottoms < 2 * y
    for is_member, side in ((is_upper, 3), (~is_upper, 1)):
        half = replace(letters, boxes=letters.boxes.copy())
        half.boxes[line.components[is_shared], side] = y
        for group in _group_letters(half, line.components[is_member | is_shared]):
            yield from _split_rows(half, group)


def _find_row_gap(letters: LetterMap, line: LineRegion) -> float | None:
    """Return the y of a nearly empty row of pixels in `line` that has letters above and below it."""
    if len(line.components) < 2 * THRESHOLDS.min_row_letter_count:
        return None
    _, tops, _, bottoms = letters.boxes[line.components].T
    height = np.sort(bottoms - tops)[len(tops) * 7 // 10]
    if line.box.height < THRESHOLDS.min_two_rows_letters * height:
        return None
    profile, margin = (
        _select_labels(letters, line).take(letters.labels[line.box.to_slices()]).sum(1),
        round(0.8 * height),
    )
    row = margin + int(profile[margin : len(profile) - margin + 1].argmin())
    y, is_tall = line.box.y + row, bottoms - tops > 0.6 * height
    peak = min(profile[:row].max(), profile[row:].max())
    letter_count = min((is_tall & (bottoms <= y)).sum(), (is_tall & (tops >= y)).sum())
    has_valley = profile[row] < THRESHOLDS.max_valley_fraction * peak
    return y if has_valley and letter_count >= THRESHOLDS.min_row_letter_count else None


def _is_text(letters: LetterMap, line: LineRegion) -> bool:
    """The marks of a plot form groups that are much taller than any of their components."""
    min_height = max(THRESHOLDS.max_speck_letters * letters.letter_height, THRESHOLDS.min_letter_px - 1)
    _, tops, _, bottoms = letters.boxes[line.components].T
    max_height = THRESHOLDS.max_line_letters * max((bottoms - tops).max(), letters.letter_height)
    max_height += THRESHOLDS.max_skew_slope * line.box.width
    return min_height < line.box.height < max_height or is_dash(letters, line)
