"""Estimates the bond length of an image."""

import math

import numpy as np

from inkmol.core.arrays import compute_weighted_median
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.recognise.graph.thresholds import THRESHOLDS

MAX_ATTEMPTS = 4


def estimate_bond_length(pyramid: ImagePyramid, network: GraphNetwork) -> float:
    """Return the bond length of `pyramid` in source pixels, or BOND_LENGTH_PX if no structure is found.

    `network` estimates it from a thumbnail, whose scale is doubled or halved until the estimate is reliable.
    """
    area_scale = math.sqrt(THRESHOLDS.thumbnail_area_px / pyramid.ink.size)
    thumbnail_scale = max(area_scale, THRESHOLDS.min_thumbnail_side_px / min(pyramid.ink.shape))
    scale, bond_length = 2.0 ** min(0, math.floor(math.log2(thumbnail_scale))), BOND_LENGTH_PX
    min_length, max_length = THRESHOLDS.reliable_bond_length_range_px
    for _ in range(MAX_ATTEMPTS):
        probabilities, log_lengths = network.predict_scale_map(pyramid.resample(scale, margin_px=8).ink)
        if probabilities.max() < 0.5 and scale < 1:
            scale *= 2
            continue
        scaled_length = math.exp(compute_weighted_median(log_lengths, np.square(probabilities**2) + 1e-30))
        bond_length = scaled_length / scale
        if min_length <= scaled_length <= max_length or (scaled_length < min_length and scale >= 1):
            break
        scale *= 2 if scaled_length < min_length else 0.5
    return bond_length
