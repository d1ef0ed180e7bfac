"""Decodes the network's probabilities into the most probable drawing, and lists edits to that drawing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkmol.core.drawing import KEYPOINT_TYPES, Bond, BondKind, Drawing, KeypointType, Point
from inkmol.models.graph_spec import LINKS, NEXT_CHARACTER, SCRIPTS, SYMBOLS
from inkmol.recognise.graph.network import BRACKET_TIP_CLASSES, GraphProbabilities
from inkmol.recognise.graph.thresholds import THRESHOLDS

CHARACTER_CLASSES = {index for index, symbol in enumerate(SYMBOLS) if index and symbol not in KEYPOINT_TYPES}
NARROW_SYMBOLS = ("I", "l", "1", "'")  # two of these can be as close as duplicate detections
BOND_LINKS = {
    i: (kind, is_reversed) for i, (kind, is_reversed) in enumerate(LINKS) if isinstance(kind, BondKind)
}
BOND_CLASSES = np.array(list(BOND_LINKS))
BRACKET_TIPS = (KeypointType.OPEN, KeypointType.CLOSE)

type PointIndices = tuple[int, ...]  # one point, or a pair
type NodePair = tuple[int, int]  # the lower index first
type Classification = tuple[int, float]  # a class index and its probability
type Link = tuple[PointIndices, Classification]


def _build_homoglyph_matrix() -> np.ndarray:
    """Return the matrix that moves probability between characters that are identical in many fonts.

    No capital maps to its lower case, which would turn any CO that does not fit its bonds into cobalt.
    """
    matrix = np.eye(len(SYMBOLS), dtype=np.float32)
    for predicted, *homoglyphs in map(list, "Il1 lI1 1lI O0 0O oO cC sS pP zZ xX vV wW uU .· ·.".split()):
        row = SYMBOLS.index(predicted)
        matrix[row, [SYMBOLS.index(symbol) for symbol in homoglyphs]] = THRESHOLDS.homoglyph_probability
        matrix[row, row] -= THRESHOLDS.homoglyph_probability * len(homoglyphs)
    return matrix


HOMOGLYPH_MATRIX = _build_homoglyph_matrix()


class Edit(NamedTuple):
    """Another class for the symbol of one point, or for the link of a pair, of a `GraphProbabilities`.

    `cost` is the negative log odds against the most probable class. `is_predicted` is false if most of
    `probability` comes from HOMOGLYPH_MATRIX and not from the network.
    """

    cost: float
    point_indices: PointIndices
    class_index: int
    probability: float
    is_predicted: bool


class DecodedDrawing(NamedTuple):
    """`source_indices` gives, for each point of `drawing`, its index in the `GraphProbabilities`."""

    drawing: Drawing
    source_indices: list[int]


class Decoder:
    """Builds drawings from `probabilities`. `positions` has each point as x + iy, in pixels."""

    def __init__(self, probabilities: GraphProbabilities) -> None:
        self.positions = [complex(x, y) for x, y in probabilities.xy.tolist()]
        self._scripts = [SCRIPTS[index] for index in probabilities.scripts.argmax(1).tolist()]
        self._symbols = _select_classes(symbols := probabilities.symbols)
        self._remove_duplicate_points(probabilities)
        rows = (probabilities.links[:, 0] < 1 - math.exp(-THRESHOLDS.max_edit_cost)).nonzero()[0]
        pairs, links = list(map(tuple, probabilities.pairs[rows].tolist())), probabilities.links[rows]
        all_links = list(zip(pairs, _select_classes(links), strict=True))
        kept_rows = self._deduplicate_bonds(all_links, links)
        self._links, links = dict([all_links[row] for row in kept_rows]), links[kept_rows]
        self._points = [self._make_point(index, *symbol) for index, symbol in enumerate(self._symbols)]
        self._symbol_probabilities, self._link_probabilities = symbols, links

    @cached_property
    def edits(self) -> list[Edit]:
        """The plausible changes, by increasing cost."""
        symbols, links = self._symbol_probabilities, self._link_probabilities
        symbol_edits = _list_edits([(i,) for i in range(len(symbols))], symbols @ HOMOGLYPH_MATRIX, symbols)
        return sorted(symbol_edits + _list_edits(list(self._links), links, links))

    def _make_point(self, index: int, class_index: int, probability: float) -> Point:
        position = self.positions[index]
        return Point(position.real, position.imag, SYMBOLS[class_index], self._scripts[index], probability)

    def decode(self, edits: Iterable[Edit] = ()) -> DecodedDrawing:
        """Return the drawing that has the most probable class everywhere, except where `edits` apply."""
        symbols, links, all_points = self._symbols.copy(), self._links.copy(), self._points.copy()
        for _, indices, class_index, probability, _ in edits:
            if len(indices) == 1:
                symbols[indices[0]] = class_index, probability
                all_points[indices[0]] = self._make_point(indices[0], class_index, probability)
            else:
                links[indices] = class_index, probability
        source_indices = [index for index, (symbol, _) in enumerate(symbols) if symbol]
        new_index = {source: index for index, source in enumerate(source_indices)}
        bondable = {index for index in source_indices if symbols[index][0] not in BRACKET_TIP_CLASSES}
        labels = _build_labels(symbols, links.items())
        node_ids = map_labels_to_nodes(labels)
        bonds: dict[NodePair, Bond] = {}
        for (first, second), (link, probability) in links.items():
            if link in BOND_LINKS and first in bondable and second in bondable:
                kind, is_reversed = BOND_LINKS[link]
                a, b = nodes = _to_node_pair(first, second, node_ids)
                if a != b and nodes not in bonds:
                    start, end = (second, first) if is_reversed else (first, second)
                    bonds[nodes] = Bond(new_index[start], new_index[end], kind, probability)
        points = tuple([all_points[index] for index in source_indices])
        new_labels = tuple([tuple([new_index[member] for member in label]) for label in labels])
        return DecodedDrawing(Drawing(points, self._remove_spanning_bonds(bonds), new_labels), source_indices)

    def has_link(self, index: int, others: set[int]) -> bool:
        """Return whether the point `index` is linked to any of `others`, even if it has the null class."""
        pairs = (pair for other in others for pair in ((index, other), (other, index)))
        return any(self._links[pair][0] for pair in pairs if pair in self._links)

    def _remove_duplicate_points(self, probabilities: GraphProbabilities) -> None:
        """Give the null class to the less probable of two coincident points with the same symbol."""
        starts, ends = probabilities.xy[probabilities.pairs.T]
        is_coincident = np.hypot(*(starts - ends).T) < THRESHOLDS.duplicate_point_distance_px
        for i, j in probabilities.pairs[is_coincident].tolist():
            (symbol, probability), (other_symbol, other_probability) = self._symbols[i], self._symbols[j]
            is_apart = abs(self.positions[i] - self.positions[j]) > THRESHOLDS.min_narrow_pitch_px
            if symbol == other_symbol and not (is_apart and SYMBOLS[symbol] in NARROW_SYMBOLS):
                self._symbols[i if probability < other_probability else j] = 0, 1.0
            elif {SYMBOLS[symbol], SYMBOLS[other_symbol]} == {"'", '"'}:  # half of the double prime
                self._symbols[i if SYMBOLS[symbol] == "'" else j] = 0, 1.0

    def _deduplicate_bonds(self, links: list[Link], probabilities: np.ndarray) -> list[int]:
        """Return the indices of the `links` to keep. `probabilities` has a row for each.

        One bond can be detected at several characters of a label; the shortest probable pair is kept.
        """
        node_ids, positions = map_labels_to_nodes(_build_labels(self._symbols, links)), self.positions
        bond_probabilities = probabilities[:, BOND_CLASSES].sum(1).tolist()
        null_probabilities = probabilities[:, 0].tolist()
        kept_rows, rows_by_nodes = [], defaultdict(list)
        for row, ((first, second), _) in enumerate(links):
            a, b = nodes = _to_node_pair(first, second, node_ids)
            next_character_probability = 1 - bond_probabilities[row] - null_probabilities[row]
            if a == b or bond_probabilities[row] < next_character_probability:
                kept_rows.append(row)
            else:
                rows_by_nodes[nodes].append((abs(positions[first] - positions[second]), row))
        for rows in rows_by_nodes.values():
            if len(rows) > 1:
                max_probability = max(bond_probabilities[row] for _, row in rows)
                threshold = min(max_probability, 1 - 3 * (1 - max_probability) - 0.002)
                rows = sorted(entry for entry in rows if bond_probabilities[entry[1]] >= threshold)
            kept_rows.append(rows[0][1])
        return kept_rows

    def _remove_spanning_bonds(self, bonds: dict[NodePair, Bond]) -> tuple[Bond, ...]:
        """Two collinear bonds can also be detected as one long bond, which would close a degenerate ring."""
        neighbours = defaultdict(set)
        for a, b in bonds:
            neighbours[a].add(b)
            neighbours[b].add(a)
        xy, max_ratio = self.positions, THRESHOLDS.collinear_length_ratio
        spanning = {
            (a, b)
            for a, b in bonds
            for c in neighbours[a] & neighbours[b]
            if abs(xy[a] - xy[c]) + abs(xy[c] - xy[b]) < max_ratio * abs(xy[a] - xy[b])
        }
        return tuple([bond for nodes, bond in bonds.items() if nodes not in spanning])


def _to_node_pair(first: int, second: int, node_ids: dict[int, int]) -> NodePair:
    first, second = node_ids.get(first, first), node_ids.get(second, second)
    return (first, second) if first < second else (second, first)


def map_labels_to_nodes(labels: Iterable[Sequence[int]]) -> dict[int, int]:
    """Map each character of `labels` to the label's first, since a label is one node of the molecule."""
    return {member: label[0] for label in labels for member in label}


def _build_labels(symbols: list[Classification], links: Iterable[Link]) -> list[list[int]]:
    """Chain characters into labels, applying the most probable NEXT_CHARACTER links first."""
    labels = {index: [index] for index, (symbol, _) in enumerate(symbols) if symbol in CHARACTER_CLASSES}
    character_links = [
        (probability, pair[::-1] if LINKS[link][1] else pair)
        for pair, (link, probability) in links
        if LINKS[link][0] == NEXT_CHARACTER
    ]
    for _, (first, second) in sorted(character_links, reverse=True):
        left, right = labels.get(first), labels.get(second)
        if left and right and left is not right and left[-1] == first and right[0] == second:
            left += right
            labels |= dict.fromkeys(right, left)
    return [label for index, label in labels.items() if label[0] == index]


def _select_classes(probabilities: np.ndarray) -> list[Classification]:
    return list(zip(probabilities.argmax(1).tolist(), probabilities.max(1).tolist(), strict=True))


def _list_edits(targets: list[PointIndices], smoothed: np.ndarray, predicted: np.ndarray) -> list[Edit]:
    """`predicted` has the network's probabilities for each of `targets`; `smoothed` includes homoglyphs."""
    top_classes = np.arange(len(predicted)), predicted.argmax(1)
    odds = smoothed / smoothed[top_classes][:, None]
    odds[top_classes] = 0
    cells = (odds > math.exp(-THRESHOLDS.max_edit_cost)).nonzero()
    columns = (*cells, odds[cells], smoothed[cells], predicted[cells])
    return [
        Edit(max(0.0, -math.log(ratio)), targets[row], class_index, probability, raw > probability / 2)
        for row, class_index, ratio, probability, raw in zip(*(c.tolist() for c in columns), strict=True)
    ]
