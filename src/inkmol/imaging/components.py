"""Measures the connected components and the long lines of a mask from its runs of pixels.

OpenCV's component statistics and its morphology with long kernels visit every pixel of the background, and
take several times as long on a page.
"""

from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Indices, Pixels
from inkmol.core.geometry import Box

MIN_RUN_LENGTH_CODED_PIXELS = 16_000  # on a smaller mask, OpenCV is faster


class Components(NamedTuple):
    """Each pixel's component in `labels`, or 0. `boxes` (x, y, width, height) and `areas` are by label.

    Their first row, for the background, is zero.
    """

    labels: np.ndarray
    boxes: Indices
    areas: Indices

    def get_box(self, label: int) -> Box:
        """Return the bounding box of the component `label`."""
        return Box(*self.boxes[label].tolist())

    def list_boxes(self) -> list[Box]:
        """Return the bounding boxes of all components, from the label 1."""
        return [Box(*row) for row in self.boxes[1:].tolist()]


def label_components(mask: Pixels) -> Components:
    """Return the 8-connected components of the nonzero pixels of `mask`."""
    if mask.size < MIN_RUN_LENGTH_CODED_PIXELS:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        stats[0] = 0
        return Components(labels, stats[:, :4].astype(int), stats[:, 4].astype(int))
    count, labels = cv2.connectedComponents(mask)
    rows, starts, stops = _find_row_runs(mask)
    run_labels, boxes = labels[rows, starts].astype(int), np.zeros((4, count), int)
    boxes[:2, 1:] = max(mask.shape)
    for axis, (first, last) in enumerate(((starts, stops), (rows, rows + 1))):
        np.minimum.at(boxes[axis], run_labels, first)
        np.maximum.at(boxes[axis + 2], run_labels, last)
    boxes[2:] -= boxes[:2]
    return Components(labels, boxes.T, np.bincount(run_labels, stops - starts, count).astype(int))


def select_long_runs(mask: Pixels, min_length_px: int, *, is_vertical: bool) -> Pixels:
    """Return 255 at the nonzero pixels of `mask` that are in a straight run of `min_length_px`."""
    result = np.zeros(mask.shape, np.uint8)
    _, starts, stops = runs = _find_row_runs(cv2.transpose(mask) if is_vertical else mask)
    lines, is_long = result.T if is_vertical else result, stops - starts >= min_length_px
    for row, start, stop in zip(*(values[is_long].tolist() for values in runs), strict=True):
        lines[row, start:stop] = 255
    return result


def _find_row_runs(mask: Pixels) -> tuple[Indices, Indices, Indices]:
    """Return the row, the start and the stop of each horizontal run of nonzero pixels in `mask`."""
    is_set = (cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT) != 0).ravel()
    edges = np.flatnonzero(is_set[1:] != is_set[:-1])
    rows, starts = np.divmod(edges[::2], mask.shape[1] + 2)
    return rows, starts, starts + edges[1::2] - edges[::2]
