"""Traces the centre lines of a straight, slanted, bent or branching arrow through its pixels."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from inkmol.detect.thresholds import THRESHOLDS


def decode_paths(mask: np.ndarray, bond_length: float) -> Iterator[np.ndarray]:
    """Yield the vertices from each tail of the connected `mask` to each head; none if it is no arrow.

    The vertices are complex, and they and `bond_length` are in pixels of `mask`.
    """
    min_length = THRESHOLDS.min_arrow_bonds * bond_length
    max_area = THRESHOLDS.max_arrow_width_bonds * bond_length * sum(mask.shape)
    outline = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
    if max(mask.shape) < min_length or cv2.contourArea(outline) > max_area:  # as a frame or a ring has
        return
    if np.count_nonzero(mask) > THRESHOLDS.max_arrow_fill_fraction * mask.size:  # a ruling line has no head
        return
    ends = _find_ends(mask, THRESHOLDS.min_branch_bonds * bond_length)
    is_head = [_has_head(distances, bond_length) for distances in ends]
    tails = [distances for distances, flag in zip(ends, is_head, strict=True) if not flag]
    for tail, head in itertools.product(tails, itertools.compress(ends, is_head)):
        path = _trace_path(tail, head, THRESHOLDS.min_bend_bonds * bond_length) + (0.5 + 0.5j)
        if len(path) > 1 and abs(np.diff(path)).min() > min_length:
            yield path


def _compute_distances(mask: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return the geodesic chessboard distance within `mask` from the mask `sources`; -1 outside `mask`."""
    # A breadth-first search visits only the stroke's pixels, which are few beside those of its box.
    distances, width = np.full(np.add(mask.shape, 2), -1, np.int32), mask.shape[1] + 2
    frontier = set(np.flatnonzero(np.pad(sources, 1)).tolist())
    unvisited = set(np.flatnonzero(np.pad(mask, 1)).tolist()) - frontier
    offsets = (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1)
    indices, counts = list[int](), list[int]()
    while frontier:
        indices += frontier
        counts.append(len(frontier))
        frontier = unvisited.intersection([index + offset for index in frontier for offset in offsets])
        unvisited -= frontier
    distances.flat[indices] = np.repeat(np.arange(len(counts)), counts)
    return distances[1:-1, 1:-1]


def _find_ends(mask: np.ndarray, min_branch_px: float) -> list[np.ndarray]:
    """Return the distances from each end of the tree `mask`, and no ends if it has too many."""

    def measure_from_maximum(values: np.ndarray) -> np.ndarray:
        sources = np.zeros_like(mask)
        sources.flat[values.argmax()] = True
        return _compute_distances(mask, sources)

    ends = [measure_from_maximum(measure_from_maximum(mask))]
    ends.append(measure_from_maximum(ends[0]))
    while len(ends) <= THRESHOLDS.max_arrow_end_count:
        paths = np.any([_select_path(ends[0], end) for end in ends[1:]], axis=0)
        if (offsets := _compute_distances(mask, paths)).max() < min_branch_px:
            return ends
        ends.append(measure_from_maximum(offsets))
    return []


def _select_path(from_start: np.ndarray, from_end: np.ndarray) -> np.ndarray:
    return (from_start >= 0) & (from_start + from_end <= from_start[from_end == 0][0] + 1)


def _trace_path(from_start: np.ndarray, from_end: np.ndarray, tolerance_px: float) -> np.ndarray:
    """Return the vertices of the centre line between two ends, given the distances from each."""
    rows, columns = np.nonzero(_select_path(from_start, from_end))
    steps = from_start[rows, columns]
    centres = np.column_stack([np.bincount(steps, axis) / np.bincount(steps) for axis in (columns, rows)])
    return cv2.approxPolyDP(centres.astype(np.float32), tolerance_px, False)[:, 0] @ np.array([1, 1j])


def _has_head(distances: np.ndarray, bond_length: float) -> bool:
    """Return whether the stroke is wider near the source of `distances` than along most of its length."""
    length = min(THRESHOLDS.head_length_bonds * bond_length, 0.4 * distances.max())
    end_pixels = np.argwhere((distances >= 0) & (distances <= length)).astype(np.int32)
    shaft_width = np.quantile(np.bincount(distances[distances >= 0]), 0.4)
    return bool(min(cv2.minAreaRect(end_pixels)[1]) + 1 > 1.4 * shaft_width + 1)
