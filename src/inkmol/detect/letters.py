"""Finds the letters of an upright page as connected components."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from inkmol.core.arrays import Ink, compute_weighted_median
from inkmol.core.geometry import Box
from inkmol.detect.text_thresholds import THRESHOLDS
from inkmol.imaging.components import label_components, select_long_runs
from inkmol.imaging.filters import dilate_image


@dataclass(frozen=True, eq=False)
class LetterMap:
    """The connected components of `ink` without its ruling lines.

    `labels` holds each pixel's component, or 0. `boxes`, `pixel_counts` and `is_letter` are by label.
    `separators` are the boxes of vertical ruling lines. `letter_height` is the median, in pixels.
    """

    ink: Ink
    labels: np.ndarray
    boxes: np.ndarray
    pixel_counts: np.ndarray
    is_letter: np.ndarray
    separators: np.ndarray
    letter_height: float

    def exclude_components(self, is_excluded: np.ndarray) -> Self:
        """Return a copy in which the labels where `is_excluded` are no letters."""
        return replace(self, is_letter=self.is_letter & ~is_excluded)

    def find_covered(self, boxes: Collection[Box]) -> np.ndarray:
        """Return whether the centre of each component is in one of `boxes`, or just outside it."""
        if not boxes:
            return np.zeros(len(self.boxes), bool)
        (xs, order, sorted_ys), is_covered = self._centres, np.zeros(len(self.boxes), bool)
        for box in boxes:
            rows, columns = box.expand_by(THRESHOLDS.box_margin_letters * self.letter_height).to_slices()
            if (first := bisect_left(sorted_ys, rows.start)) < (last := bisect_left(sorted_ys, rows.stop)):
                level = order[first:last]
                is_covered[level] |= (columns.start <= xs[level]) & (xs[level] < columns.stop)
        return is_covered

    @cached_property
    def _centres(self) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The x of each component's centre, the labels from the top, and their y in that order."""
        xs, ys = (self.boxes[:, :2] + self.boxes[:, 2:]).T // 2
        order = np.argsort(ys)
        return xs, order, ys[order].tolist()


def find_letters(ink: Ink, areas: Iterable[Box] | None = None) -> LetterMap:
    """Return the components of the upright `ink`, or of its disjoint `areas`.

    Letters that touch a ruling line are cut off it.
    """
    if areas is None:
        labels, boxes, pixel_counts = _label_components(_find_foreground(ink))
    else:
        labels, boxes, pixel_counts = _label_areas(ink, areas)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    letter_height = _estimate_letter_height(widths[1:], heights[1:], pixel_counts[1:])
    min_width = round(THRESHOLDS.min_horizontal_rule_letters * letter_height) | 1
    min_height = round(THRESHOLDS.min_vertical_rule_letters * letter_height) | 1
    is_letter, separators = np.ones(len(boxes), bool), [np.empty((0, 4))]
    is_large = ((widths > min_width) | (heights > min_height)) & (letter_height > 0)
    for label in np.flatnonzero(is_large[1:]) + 1:
        left, top, right, bottom = boxes[label]
        window, offset = np.s_[top:bottom, left:right], (left, top, left, top)
        component = (labels[window] == label).view(np.uint8)
        vertical = _find_rules(component, min_height, is_vertical=True)
        rules = vertical | _find_rules(component, min_width, is_vertical=False)
        if not rules.any():
            continue
        if vertical.any():
            separators.append(_label_components(vertical)[1][1:] + offset)
        pieces, piece_boxes, piece_counts = _label_components(component & ~dilate_image(rules, 3))
        labels = _paste_labels(labels, window, pieces, len(boxes) - 1, len(piece_boxes))
        is_letter[label], pixel_counts = False, np.append(pixel_counts, piece_counts[1:])
        is_tall = piece_boxes[1:, 3] - piece_boxes[1:, 1] > THRESHOLDS.max_residue_letters * letter_height
        boxes, is_letter = np.vstack((boxes, piece_boxes[1:] + offset)), np.append(is_letter, is_tall)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    is_letter &= heights < THRESHOLDS.max_letter_letters * letter_height
    is_letter &= (widths < 2.5 * letter_height) | (heights > THRESHOLDS.max_residue_letters * letter_height)
    is_letter[0] = False
    return LetterMap(ink, labels, boxes, pixel_counts, is_letter, np.vstack(separators), letter_height)


def _find_foreground(ink: Ink) -> Ink:
    local_levels = cv2.convertScaleAbs(
        dilate_image(ink, THRESHOLDS.contrast_window_px), alpha=THRESHOLDS.min_ink_fraction
    )
    return cv2.compare(ink, cv2.max(local_levels, THRESHOLDS.min_ink_level), cv2.CMP_GT)


def _label_areas(ink: Ink, areas: Iterable[Box]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `_label_components` of the foreground of `ink` within `areas`."""
    labels, boxes, pixel_counts = np.zeros(ink.shape, np.uint16), np.zeros((1, 4), int), np.zeros(1, int)
    for area in areas:
        rows, columns = window = area.to_slices()
        area_labels, area_boxes, area_counts = _label_components(_find_foreground(ink[window]))
        labels = _paste_labels(labels, window, area_labels, len(boxes) - 1, len(area_boxes))
        boxes = np.vstack((boxes, area_boxes[1:] + (columns.start, rows.start) * 2))
        pixel_counts = np.append(pixel_counts, area_counts[1:])
    return labels, boxes, pixel_counts


def _paste_labels(
    labels: np.ndarray, window: tuple[slice, slice], new_labels: np.ndarray, offset: int, count: int
) -> np.ndarray:
    """Write the `count` `new_labels`, plus `offset`, to `window` of `labels`, widening its type if needed."""
    if offset + count > np.iinfo(labels.dtype).max:
        labels = labels.astype(np.int32)
    is_new = new_labels > 0
    labels[window][is_new] = new_labels[is_new] + offset
    return labels


def _estimate_letter_height(widths: np.ndarray, heights: np.ndarray, areas: np.ndarray) -> float:
    """Return the median height of the compact components, weighted by height so that specks count little."""
    is_compact = (heights >= THRESHOLDS.min_letter_px) & (
        areas > THRESHOLDS.min_letter_fill_fraction * widths * heights
    )
    is_typical = is_compact & (widths < 1.5 * heights) & (heights < 4 * widths)
    heights = heights[is_typical if is_typical.any() else is_compact]
    return compute_weighted_median(heights, heights) if len(heights) else 0.0


def _label_components(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the labels of `mask`, and the corners and the area of each."""
    labels, boxes, areas = label_components(mask)
    boxes[:, 2:] += boxes[:, :2]
    return labels, boxes, areas


def _find_rules(mask: np.ndarray, length_px: int, *, is_vertical: bool) -> np.ndarray:
    """Return the pixels of `mask` on lines of `length_px`, which drift by a pixel in a skewed scan."""
    if mask.shape[0 if is_vertical else 1] < length_px:
        return np.zeros_like(mask)
    thickened = cv2.dilate(mask, np.ones((1, 3) if is_vertical else (3, 1), np.uint8))
    return mask & select_long_runs(thickened, length_px, is_vertical=is_vertical)
