"""NumPy array types, and a weighted median."""

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]  # height × width grey, or height × width × 3 RGB
type Ink = NDArray[np.uint8]  # height × width foreground image: 0 is background and 255 is full ink
type Floats = NDArray[np.float32]
type Indices = NDArray[np.int64]


def compute_weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the median of the non-empty `values` by their `weights`. `np.quantile` is much slower."""
    order = values.argsort(None)
    totals = weights.take(order).cumsum()
    return float(values.take(order[totals.searchsorted(totals[-1] / 2)]))
