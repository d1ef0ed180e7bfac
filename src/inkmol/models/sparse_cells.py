"""Selects the cells of an image that the sparse backbone computes, and lists the neighbours of each.

About three quarters of a drawing are background, so each grid has one cell, with ID 0, for all of it. The
active cells have IDs from 1 in row-major order. Grids 0 to 3 have cells of 2, 4, 8 and 16 pixels. The
neighbour table (source, target) lists, for each cell of the target grid, its inputs in the source grid.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkmol.core.arrays import Indices, Ink
from inkmol.imaging.circles import Circles, find_ink_holes, to_foreground_mask
from inkmol.models.graph_spec import STRIDE

NEIGHBOUR_TABLES = ((0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 2), (2, 1))
MAX_HOLE_RADIUS_CELLS = 9  # of an aromatic circle at the largest inference scale
PATCH_SIDE_PX = 4  # the receptive field of a cell of grid 0
KERNEL_3X3 = np.ones((3, 3), np.uint8)


class Cells(NamedTuple):
    """The backbone's ONNX `inputs`, the `cell_ids` of the whole grid of STRIDE, and the image's holes."""

    inputs: dict[str, np.ndarray]
    cell_ids: NDArray[np.int32]
    circular_holes: Circles


def compute_active_cells(ink: Ink, circular_holes: Circles, dilation_cells: int) -> NDArray[np.uint8]:
    """Return a mask, at STRIDE, of the cells within `dilation_cells` of `ink` or of the centre of a ring.

    An aromatic circle is detected at its centre, which needs active cells up to the circle, so the
    `circular_holes` are filled. A circle with gaps has only its centre: a maximum of the distance to the ink.
    """
    mask = _apply_max_pool(to_foreground_mask(ink), STRIDE)
    for centre, radius in circular_holes:
        centre_cell = int(centre.real) // STRIDE, int(centre.imag) // STRIDE
        cv2.circle(mask, centre_cell, int(radius) // STRIDE, 1, cv2.FILLED)
    distances = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)
    # An infinite distance outside the image prevents local maxima on its edge.
    local_maxima = cv2.dilate(distances, KERNEL_3X3, borderType=cv2.BORDER_CONSTANT, borderValue=(np.inf,))
    is_centre = (distances >= local_maxima) & (distances <= MAX_HOLE_RADIUS_CELLS)
    return cv2.dilate(mask | is_centre, KERNEL_3X3, iterations=dilation_cells)


def list_cells(ink: Ink, dilation_cells: int) -> Cells:
    """Build the sparse inputs for the cells within `dilation_cells` of `ink`.

    The sides of `ink` must be multiples of SIZE_MULTIPLE.
    """
    circular_holes = find_ink_holes(ink)
    active = compute_active_cells(ink, circular_holes, dilation_cells)
    finest = cv2.dilate(ink, np.ones((PATCH_SIDE_PX, PATCH_SIDE_PX), np.uint8), anchor=(1, 1))[::2, ::2]
    grids = [_Grid(mask) for mask in (finest, active, _apply_max_pool(active, 2), _apply_max_pool(active, 4))]
    padded = cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    patches = _gather_windows(padded, 2 * grids[0].rows, 2 * grids[0].columns, PATCH_SIDE_PX)
    inputs = {"patches": patches * np.float32(1 / 255)}
    for source, target in NEIGHBOUR_TABLES:
        cell_ids, rows, columns = grids[source].cell_ids, grids[target].rows, grids[target].columns
        inputs[f"from{source}to{target}"] = (
            _gather_windows(cell_ids, rows // 2 + 1, columns // 2 + 1, 1)
            if target < source
            else _gather_windows(cell_ids, rows << (target - source), columns << (target - source), 3)
        )
    return Cells(inputs, np.ascontiguousarray(grids[1].cell_ids[1:-1, 1:-1]), circular_holes)


class _Grid:
    """The `rows` and `columns` of the active cells of `mask`, and `cell_ids` with a border of one cell."""

    def __init__(self, mask: np.ndarray) -> None:
        self.rows, self.columns = np.divmod(np.flatnonzero(mask != 0), mask.shape[1])
        self.cell_ids = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.int32)
        self.cell_ids[self.rows + 1, self.columns + 1] = np.arange(1, len(self.rows) + 1)


def _gather_windows(values: np.ndarray, tops: Indices, lefts: Indices, side: int) -> np.ndarray:
    """Return a row of zeros for the background cell, then each flattened square window of `values`."""
    offsets = (np.arange(side)[:, None] * values.shape[1] + np.arange(side)).ravel()
    windows = np.zeros((len(tops) + 1, side * side), values.dtype)
    windows[1:] = values.take((tops * values.shape[1] + lefts)[:, None] + offsets)
    return windows


def _apply_max_pool(mask: np.ndarray, side: int) -> np.ndarray:
    dilated = cv2.dilate(mask, np.ones((side, side), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(dilated[::side, ::side])
