"""Runs the exported graph network on ONNX Runtime."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Indices, Ink
from inkmol.core.drawing import MAX_POINTS, KeypointType
from inkmol.imaging.circles import Circles
from inkmol.models.confidence import load_confidence_model
from inkmol.models.graph_spec import NARROW_DILATION_CELLS, NETWORK_NAMES, SYMBOLS, WIDE_DILATION_CELLS
from inkmol.models.manifest import find_model
from inkmol.models.runtime import RuntimeOptions, open_session, to_input_tensor
from inkmol.models.sparse_cells import list_cells
from inkmol.recognise.graph.peaks import find_peaks
from inkmol.recognise.graph.strokes import find_candidate_pairs, suppress_blank_bonds
from inkmol.recognise.graph.thresholds import THRESHOLDS

VERTEX_CLASS = SYMBOLS.index(KeypointType.VERTEX)
BRACKET_TIP_CLASSES = [SYMBOLS.index(KeypointType.OPEN), SYMBOLS.index(KeypointType.CLOSE)]
ARTEFACT_CLASSES = [SYMBOLS.index(symbol) for symbol in "IDt-"]
MIN_RING_AREA_PX = 100  # the holes of a halftone are smaller


class TooManyPointsError(Exception):
    """The network detected more than MAX_POINTS points, which no single structure has."""


def check_ring_count(ink: Ink) -> None:
    """Raise TooManyPointsError if the rings of one component of `ink` alone need over MAX_POINTS vertices.

    The scale estimate fails on such a lattice, so the network would detect too few points to refuse it.
    """
    max_ring_count = MAX_POINTS // 2  # each ring of a lattice adds two vertices
    if ink.size < 2 * max_ring_count * MIN_RING_AREA_PX:
        return
    mask = (ink > 127).view(np.uint8)
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    holes = [c[0, 0] for c in contours if cv2.contourArea(c, oriented=True) > MIN_RING_AREA_PX]
    if len(holes) > max_ring_count:
        xs, ys = np.transpose(holes)  # a hole's contour runs along the component that encloses it
        if np.bincount(cv2.connectedComponents(mask)[1][ys, xs]).max() > max_ring_count:
            raise TooManyPointsError(f"the image contains more than {MAX_POINTS:,} atoms and characters")


@dataclass(frozen=True)
class GraphProbabilities:
    """The network's output for n points and m pairs of points.

    `xy` (n × 2) holds positions in pixels, and `pairs` (m × 2) point indices. `symbols`, `scripts` and
    `rotations` have a row of class probabilities for each point, and `links` for each pair; `graph_spec`
    defines the classes. `is_degraded` means that whole strokes may be missing from the image.
    """

    xy: Floats
    symbols: Floats
    scripts: Floats
    rotations: Floats
    pairs: Indices
    links: Floats
    is_degraded: bool = False
    circular_holes: Circles = ()


class GraphNetwork:
    """The sessions of a graph `model` (None: the packaged one). Raises ValueError if one cannot be opened."""

    def __init__(self, model: str | Path | None, options: RuntimeOptions) -> None:
        directory, self.name, _ = find_model(model)
        sessions = (open_session(directory / f"{name}.onnx", options) for name in NETWORK_NAMES)
        self._scale_estimator, self._backbone, self._heads = sessions
        self.confidence_model = load_confidence_model(directory)

    def predict_scale_map(self, ink: Ink) -> tuple[Floats, Floats]:
        """Return two coarse maps of `ink`: the probability of a structure, and log(bond length in pixels)."""
        structure_logits, log_lengths = self._scale_estimator.run(None, {"ink": to_input_tensor(ink)})[0][0]
        return _apply_sigmoid(structure_logits), log_lengths

    def run_inference(self, ink: Ink, *, is_degraded: bool = False) -> GraphProbabilities:
        """Detect and classify the points and links of `ink`, whose sides are multiples of SIZE_MULTIPLE.

        A degraded image gets a second pass with more context, or only that pass if `is_degraded` is known
        or probable. Raises TooManyPointsError.
        """
        if not is_degraded and not (probabilities := self._run_pass(ink, NARROW_DILATION_CELLS)).is_degraded:
            return probabilities
        return self._run_pass(ink, WIDE_DILATION_CELLS)

    def _run_pass(self, ink: Ink, dilation_cells: int) -> GraphProbabilities:
        """Run the backbone and the heads once, and apply three corrections to the symbol logits.

        - The point head sees only the surroundings of a peak, so a low peak mass favours the null class.
        - Bracket tips have weak peaks and occur in fours, so one tip makes others more probable.
        - ARTEFACT_CLASSES are common in training, but in a degraded image they are more often the remains
          of a line, an O or a Br.
        """
        cells = list_cells(ink, dilation_cells)
        heatmap_logits, features, lines = self._backbone.run(None, cells.inputs)
        xy, masses = find_peaks(_expand_heatmap(_apply_sigmoid(heatmap_logits), cells.cell_ids))
        if len(xy) > MAX_POINTS:
            raise TooManyPointsError(f"the image contains more than {MAX_POINTS:,} atoms and characters")
        pairs = find_candidate_pairs(ink, xy)
        # Append a dummy point and pair, since ONNX Runtime cannot reshape empty tensors.
        inputs = {"xy": np.vstack((xy, np.zeros((1, 2), np.float32))), "pairs": np.vstack((pairs, (0, 0)))}
        inputs |= {"features": features, "lines": lines, "numbers": cells.cell_ids}
        symbol_logits, *other_logits = (output[:-1] for output in self._heads.run(None, inputs))
        scripts, rotations, links = map(_apply_softmax, other_logits)
        mass_ratios = np.minimum(masses, THRESHOLDS.saturated_peak_mass) / THRESHOLDS.neutral_peak_mass
        symbol_logits[:, 0] -= THRESHOLDS.peak_mass_weight * np.log(mass_ratios)
        classes = symbol_logits.argmax(1)
        skeletal = (classes == VERTEX_CLASS)[pairs].all(1)
        links[skeletal], is_degraded = suppress_blank_bonds(ink, xy[pairs[skeletal]], links[skeletal])
        if not set(classes.tolist()).isdisjoint(BRACKET_TIP_CLASSES):
            symbol_logits[:, BRACKET_TIP_CLASSES] += THRESHOLDS.bracket_tip_log_odds
        if is_degraded:
            symbol_logits[:, ARTEFACT_CLASSES] -= THRESHOLDS.artefact_symbol_cost
        symbols, holes = _apply_softmax(symbol_logits), cells.circular_holes
        return GraphProbabilities(xy, symbols, scripts, rotations, pairs, links, is_degraded, holes)


@cache
def load_default_network(options: RuntimeOptions) -> GraphNetwork:
    """Return the packaged network. Its sessions are opened once for each `options`, and shared."""
    return GraphNetwork(None, options)


def _expand_heatmap(cell_values: Floats, cell_ids: np.ndarray) -> Floats:
    """Return the dense heatmap. Each row of `cell_values` holds the 2 × 2 heatmap pixels of one cell."""
    pixel_pairs = cell_values.view(np.complex64)  # two adjacent pixels as one item, to copy both at once
    rows = np.stack([column.take(cell_ids) for column in pixel_pairs.T], 1)
    return rows.view(np.float32).reshape(2 * len(cell_ids), -1)


def _apply_sigmoid(logits: Floats) -> Floats:
    return (np.tanh(logits / 2) + 1) / 2


def _apply_softmax(logits: Floats) -> Floats:
    odds = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -40))
    return odds / odds.sum(1, keepdims=True)
