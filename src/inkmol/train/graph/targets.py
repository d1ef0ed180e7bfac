"""Converts a drawing to the graph network's training targets."""

from random import Random

import numpy as np

from inkmol.core.arrays import Floats, Indices
from inkmol.core.drawing import KEYPOINT_TYPES, UNKNOWN_CHARACTER, Drawing
from inkmol.models import graph_spec

IGNORE_INDEX = -100  # PyTorch's cross-entropy skips this target
# Unlinked pairs beyond the distance are easy negatives. A quarter of them are kept, or at least the count.
EASY_PAIR_DISTANCE_PX, MIN_EASY_PAIR_COUNT = 45, 40
SYMBOL_INDEX = {symbol: index for index, symbol in enumerate(graph_spec.SYMBOLS)}
LINK_INDEX = {link: index for index, link in enumerate(graph_spec.LINKS)}


def make_heatmap(xy: Floats, size: int) -> Floats:
    """Return the heatmap of a square crop of `size` pixels, with a Gaussian at each of `xy` (n × 2)."""
    stride, sigma = graph_spec.HEATMAP_STRIDE, graph_spec.HEATMAP_SIGMA_PX
    centres = (np.arange(size // stride, dtype=np.float32) + 0.5) * stride
    gaussians = np.exp(-np.minimum((centres - xy[:, :, None]) ** 2 / (2 * sigma**2), 30))
    return np.minimum(gaussians[:, 1].T @ gaussians[:, 0], 1)


def make_point_targets(drawing: Drawing, quarter_turns: int) -> Indices:
    """Return the symbol, script and rotation class of each point (n × 3).

    In a crop rotated by `quarter_turns`, the only target is the rotation of characters.
    """
    rows = []
    for point in drawing.points:
        symbol = SYMBOL_INDEX.get(point.symbol, SYMBOL_INDEX[UNKNOWN_CHARACTER])
        if point.symbol in KEYPOINT_TYPES:
            rows.append((IGNORE_INDEX if quarter_turns else symbol, IGNORE_INDEX, IGNORE_INDEX))
        elif quarter_turns:
            rows.append((IGNORE_INDEX, IGNORE_INDEX, quarter_turns))
        else:
            rows.append((symbol, graph_spec.SCRIPTS.index(point.script), 0))
    return np.array(rows, np.int64).reshape(-1, 3)


def make_pair_targets(drawing: Drawing, visible: Indices, xy: Floats, rng: Random) -> tuple[Indices, Indices]:
    """Return nearby pairs (m × 2 indices into `visible`), and two acceptable link classes for each (m × 2).

    A bond to a label is required at the character that `drawing` names, and optional at the other characters.
    """
    links = np.zeros((2, len(drawing.points), len(drawing.points)), np.int64)
    label_points = {index: list(label) for label in drawing.labels for index in label}
    for start, end, kind, _ in drawing.bonds:
        forward = LINK_INDEX[kind, False]
        for source, target, link in ((start, end, forward), (end, start, graph_spec.SWAPPED_LINKS[forward])):
            for index in label_points.get(source, [source]):
                links[1, index, label_points.get(target, target)] = link
            links[0, source, target] = link
    for label in drawing.labels:
        links[:, label[:-1], label[1:]] = LINK_INDEX[graph_spec.NEXT_CHARACTER, False]
        links[:, label[1:], label[:-1]] = LINK_INDEX[graph_spec.NEXT_CHARACTER, True]
    pairs = graph_spec.find_nearby_pairs(xy[visible])
    first, second = visible[pairs.T]
    targets = links[:, first, second].T
    is_distant = np.linalg.norm(xy[first] - xy[second], axis=1) > EASY_PAIR_DISTANCE_PX
    easy_pairs = np.flatnonzero((targets[:, 1] == 0) & is_distant).tolist()
    dropped = rng.sample(easy_pairs, max(0, len(easy_pairs) - max(MIN_EASY_PAIR_COUNT, len(easy_pairs) // 4)))
    return np.delete(pairs, dropped, 0), np.delete(targets, dropped, 0)
