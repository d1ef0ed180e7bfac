"""Corrects the network's probabilities at indexed variables, such as R10a, as toolkits print them.

Most training images have a raised index, with the bonds at the letter. Toolkits set the index on the
baseline, where a 5 resembles the S of `RS`, and centre the whole name on its atom, so bonds end at digits.
"""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import KEYPOINT_TYPES, BondKind, Drawing
from inkmol.imaging.drawing_mask import rasterise_drawing
from inkmol.models.graph_spec import LINKS, ROTATION_COUNT, SYMBOLS
from inkmol.recognise.graph.confidence.coverage import MASK_STYLE, compute_mask_scale
from inkmol.recognise.graph.decode import DecodedDrawing, Decoder, map_labels_to_nodes
from inkmol.recognise.graph.network import GraphProbabilities
from inkmol.recognise.graph.thresholds import THRESHOLDS

INDEXED_NAME = re.compile(r"[RXYZ]\d+[a-f]?")
STEM_CLASSES = {SYMBOLS.index(stem) for stem in "RXYZ"}
DIGIT_CLASSES = [SYMBOLS.index(digit) for digit in string.digits]
SUFFIX_CLASSES = [SYMBOLS.index(letter) for letter in "abcdef"]
BOND_CLASSES = [LINKS.index((kind, False)) for kind in (BondKind.SINGLE, BondKind.DOUBLE, BondKind.TRIPLE)]
DIGIT_HOMOGLYPHS = "SsBGIlOo"
# Smaller radii than those of the coverage mask, so that a stroke keeps its ends.
STROKE_MASK_STYLE = MASK_STYLE._replace(default_radius=0.22, radii=dict.fromkeys(KEYPOINT_TYPES, 0.15))


def correct_rgroup_indices(probabilities: GraphProbabilities, ink: Ink) -> GraphProbabilities:
    """Return `probabilities` with corrected symbols, rotations and bonds at the indexed names in `ink`."""
    if STEM_CLASSES.isdisjoint(probabilities.symbols.argmax(1).tolist()):
        return probabilities
    drawing, source_indices = decoded = Decoder(probabilities).decode()
    symbols, rotations, name_nodes = probabilities.symbols.copy(), probabilities.rotations.copy(), set()
    for label in drawing.labels:
        if drawing.points[label[0]].symbol in "RXYZ" and 1 < len(label) <= 4:
            rows = [source_indices[index] for index in label]
            symbols[rows] = _reweight_symbols(drawing, label, symbols[rows], ink)
            if _is_indexed_name(symbols[rows]):
                name_nodes.add(label[0])
                dx, dy = probabilities.xy[rows[-1]] - probabilities.xy[rows[0]]
                if dx > abs(dy):  # it runs from left to right, so it is upright even if its digits seem not
                    rotations[rows] = np.eye(ROTATION_COUNT)[0]
    links = _add_missed_bonds(probabilities, decoded, name_nodes, ink) if name_nodes else probabilities.links
    return replace(probabilities, symbols=symbols, rotations=rotations, links=links)


def _is_indexed_name(symbols: Floats) -> bool:
    return bool(INDEXED_NAME.fullmatch("".join(SYMBOLS[index] for index in symbols.argmax(1))))


def _reweight_symbols(drawing: Drawing, label: tuple[int, ...], symbols: Floats, ink: Ink) -> Floats:
    """Return the `symbols` of `label`, biased to an indexed name unless it is like R²O or RSO2."""
    stem, weighted, is_on_baseline = drawing.points[label[0]], symbols.copy(), True
    for index in range(1, len(label)):
        x, y, symbol, *_ = drawing.points[label[index]]
        is_on_baseline = is_on_baseline and abs(y - stem.y) < THRESHOLDS.baseline_tolerance_px
        if index < 3 and symbol in DIGIT_HOMOGLYPHS and is_on_baseline:
            if symbol not in "Oo":
                has_context = index == 2 or drawing.get_label_text(label[index + 1 :]) in tuple("abcdef")
                odds = THRESHOLDS.inner_digit_odds if has_context else THRESHOLDS.first_digit_odds
                weighted[index, DIGIT_CLASSES] *= odds
            elif index == 2 and _measure_aspect_ratio(ink, x, y) < THRESHOLDS.max_zero_aspect_ratio:
                weighted[index, DIGIT_CLASSES[0]] *= THRESHOLDS.narrow_zero_odds
        elif 1 < index == len(label) - 1 and not symbol.isdigit():
            # After two digits a letter is no atom, as the C of R3C is, so only a suffix remains.
            odds = THRESHOLDS.suffix_odds if index == 2 else THRESHOLDS.two_digit_suffix_odds
            weighted[index, SUFFIX_CLASSES] *= odds
    return weighted / weighted.sum(1, keepdims=True) if _is_indexed_name(weighted) else symbols


def _measure_aspect_ratio(ink: Ink, x: float, y: float, radius: int = 12) -> float:
    """Return width / height of the O or 0 at (`x`, `y`), between stroke centres within `radius` pixels."""
    patch = cv2.getRectSubPix(ink, (2 * radius + 1,) * 2, (x - 0.5, y - 0.5)).astype(np.float32)
    axes = patch[radius], patch[:, radius]
    width, height = (_find_first_peak(axis[radius:]) + _find_first_peak(axis[radius::-1]) for axis in axes)
    return width / height


def _find_first_peak(levels: Floats) -> float:
    """Return the sub-pixel index of the first strong local maximum of `levels`, or their length."""
    for index in range(1, len(levels) - 1):
        before, level, after = levels[index - 1 : index + 2].tolist()
        if before <= level > after and level > 0.4 * levels.max():
            return index + (after - before) / (2 * (2 * level - before - after))
    return len(levels)


def _add_missed_bonds(
    probabilities: GraphProbabilities, decoded: DecodedDrawing, name_nodes: set[int], ink: Ink
) -> Floats:
    """Return the link probabilities, with a bond for the residual strokes that end at any of `name_nodes`.

    The number of strokes between two nodes is the bond order.
    """
    drawing, source_indices = decoded
    bond_length, node_ids = compute_mask_scale(drawing), map_labels_to_nodes(drawing.labels)
    positions = np.array([point.position for point in drawing.points])
    bonded_nodes = {frozenset(node_ids.get(i, i) for i in bond[:2]) for bond in drawing.bonds}
    stroke_pairs = defaultdict(list)
    for start, end in _iter_missed_strokes(ink, drawing, bond_length):
        first = _find_endpoint(positions, end, start, bond_length)
        second = _find_endpoint(positions, start, end, bond_length)
        if first is None or second is None:
            continue
        nodes = frozenset((node_ids.get(first, first), node_ids.get(second, second)))
        if len(nodes) == 2 and nodes not in bonded_nodes and nodes & name_nodes:
            stroke_pairs[nodes].append(sorted((source_indices[first], source_indices[second])))
    links = probabilities.links.copy()
    for pairs in stroke_pairs.values():
        if len(pairs) <= len(BOND_CLASSES):
            row_mask = (probabilities.pairs == pairs[-1]).all(1)
            links[row_mask] *= 1 - THRESHOLDS.missed_bond_probability
            links[row_mask, BOND_CLASSES[len(pairs) - 1]] += THRESHOLDS.missed_bond_probability
    return links


def _iter_missed_strokes(ink: Ink, drawing: Drawing, bond_length: float) -> Iterator[tuple[complex, complex]]:
    """Yield the ends of each straight stroke of `ink` that `drawing` does not cover."""
    background = cv2.threshold(ink, THRESHOLDS.missed_bond_level, 255, cv2.THRESH_BINARY_INV)[1]
    residual = ~rasterise_drawing(background, drawing, bond_length, STROKE_MASK_STYLE)
    for contour in cv2.findContours(residual, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        rectangle = cv2.minAreaRect(contour)
        centre, (thickness, length) = complex(*rectangle[0]), sorted(rectangle[1])
        is_long = length > max(THRESHOLDS.min_missed_bond_length_bonds * bond_length, 2.5 * thickness)
        if is_long and thickness < THRESHOLDS.max_missed_bond_thickness_bonds * bond_length:
            a, b, c, _ = (complex(x, y) for x, y in cv2.boxPoints(rectangle))
            half_axis = max(b - a, c - b, key=abs) / 2
            yield centre - half_axis, centre + half_axis


def _find_endpoint(positions: np.ndarray, start: complex, end: complex, bond_length: float) -> int | None:
    """Return the index of the nearest point that the stroke from `start` leads to beyond `end`, if any."""
    offsets = (positions - end) / (end - start) * abs(end - start) / bond_length  # real: along the stroke
    is_ahead = (offsets.real > 0) & (offsets.real < THRESHOLDS.max_missed_bond_gap_bonds)
    is_near = is_ahead & (np.abs(offsets.imag) < THRESHOLDS.max_missed_bond_offset_bonds)
    return int(np.where(is_near, np.abs(offsets), np.inf).argmin()) if is_near.any() else None
