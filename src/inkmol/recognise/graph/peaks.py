"""Locates keypoints in a heatmap, which is a sum of small Gaussians. A cell is one pixel of the heatmap."""

import math

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Indices
from inkmol.models.graph_spec import BORDER_PX, HEATMAP_SIGMA_PX, HEATMAP_STRIDE
from inkmol.recognise.graph.thresholds import THRESHOLDS

BORDER_CELLS = math.ceil(BORDER_PX / HEATMAP_STRIDE)  # set to 0, which also keeps every patch in bounds
SIGMA_CELLS = HEATMAP_SIGMA_PX / HEATMAP_STRIDE
GAUSSIAN_MASS = math.tau * SIGMA_CELLS**2
BACKGROUND_DENSITY = 0.02  # the mixture's uniform component, which absorbs cells far from every peak
NEIGHBOUR_OFFSETS = np.array([complex(x, y) for y in range(-1, 2) for x in range(-1, 2)])
PATCH_OFFSETS = np.array([complex(x, y) for y in range(-2, 3) for x in range(-2, 3)])


def find_peaks(heatmap: Floats) -> tuple[Floats, Floats]:
    """Return the positions (n × 2, image pixels) and masses (1 for a certain keypoint) of the peaks.

    The l of a small Cl is only a shoulder on the Gaussian of the C. Such peaks are found in the residual
    of `heatmap`, after the Gaussians of the local maxima are subtracted.
    """
    interior = heatmap[BORDER_CELLS:-BORDER_CELLS, BORDER_CELLS:-BORDER_CELLS]
    width = heatmap.shape[1]
    values = cv2.copyMakeBorder(interior, *[BORDER_CELLS] * 4, cv2.BORDER_CONSTANT).ravel()
    slots = np.empty(len(values), np.intp)

    def to_flat_indices(cells: np.ndarray) -> Indices:
        return (cells.imag * width + cells.real).astype(np.int64)

    def find_maxima(flat_map: np.ndarray, min_value: float) -> np.ndarray:
        """Return the cells, as x + iy, of the local maxima of `flat_map` that exceed `min_value`.

        A quantised heatmap has ties, which argmax breaks consistently for both neighbours.
        """
        indices = np.flatnonzero(flat_map > min_value)
        neighbourhoods = flat_map[indices[:, None] + to_flat_indices(NEIGHBOUR_OFFSETS)]
        rows, columns = np.divmod(indices[neighbourhoods.argmax(1) == len(NEIGHBOUR_OFFSETS) // 2], width)
        return columns + 1j * rows

    def fit_gaussians(centres: np.ndarray, step_count: int) -> tuple[np.ndarray, ...]:
        """Run expectation-maximisation. Return centres, masses, covered cells and their fitted values."""
        cells = centres[:, None] + PATCH_OFFSETS
        indices = to_flat_indices(cells)
        cell_values, slots[indices] = values[indices], np.arange(indices.size).reshape(indices.shape)
        cell_slots = slots[indices]  # overlapping patches share one slot for each cell
        for _ in range(step_count):
            gaussians = np.exp(np.abs(cells - centres[:, None]) ** 2 / (-2 * SIGMA_CELLS**2))
            fitted_values = np.bincount(cell_slots.ravel(), gaussians.ravel())[cell_slots]
            weights = cell_values * gaussians / (fitted_values + BACKGROUND_DENSITY) + 1e-9
            centres = (weights * cells).sum(1) / weights.sum(1)
        return centres, weights.sum(1) / GAUSSIAN_MASS, indices, fitted_values

    maxima = find_maxima(values, THRESHOLDS.min_peak_probability)
    peaks, masses, covered_indices, fitted_values = fit_gaussians(maxima, step_count=2)
    residual = values.copy()
    residual[covered_indices] -= fitted_values
    if len(shoulders := find_maxima(residual, THRESHOLDS.min_shoulder_probability)):
        is_split = masses[np.abs(shoulders[:, None] - peaks).argmin(1)] > THRESHOLDS.min_double_peak_mass
        initial_centres = np.concatenate((maxima, np.setdiff1d(shoulders[is_split], maxima)))
        peaks, masses, _, _ = fit_gaussians(initial_centres, step_count=3)
    positions = (peaks + 0.5 + 0.5j) * HEATMAP_STRIDE
    return np.stack((positions.real, positions.imag), 1).astype(np.float32), masses.astype(np.float32)
