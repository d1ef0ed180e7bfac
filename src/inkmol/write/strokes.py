"""Converts the bonds of a drawing to polylines, in the drawing's coordinates."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inkmol.core.drawing import KEYPOINT_TYPES, BondKind, Drawing
from inkmol.core.geometry import cross_product

Stroke = list[tuple[float, float]]  # a polyline, or a filled polygon if it is closed

LABEL_CLEARANCE_BONDS = 0.26
LINE_SPACING_BONDS = 0.16  # between the lines of a multiple bond
WEDGE_HALF_WIDTH_BONDS = 0.11


def compute_bond_strokes(drawing: Drawing, bond_length: float) -> list[list[Stroke]]:
    """Return the strokes of each bond of `drawing`. `bond_length`, in its pixels, scales the decorations."""
    points = drawing.points
    label_start = {index: label[0] for label in drawing.labels for index in label}
    neighbours = defaultdict(list)  # positions, by the index of a vertex or of a label's first character
    for bond in drawing.bonds:
        for index, other_index in (bond[:2], bond[1::-1]):
            neighbours[label_start.get(index, index)].append(points[other_index].position)
    strokes = []
    for bond in drawing.bonds:
        start, end = points[bond.start].position, points[bond.end].position
        length = abs(end - start) or 1
        direction = (end - start) / length
        clearance = min(LABEL_CLEARANCE_BONDS * bond_length, 0.4 * length)
        start_gap, end_gap = (0 if points[i].symbol in KEYPOINT_TYPES else clearance for i in bond[:2])
        line_length = length - start_gap - end_gap
        side = _choose_side(start, direction, [neighbours[label_start.get(i, i)] for i in bond[:2]])
        polylines = (
            [start + direction * complex(start_gap + x * line_length, y * bond_length) for x, y in template]
            for template in _iter_templates(bond.kind, side)
        )
        strokes.append([[(point.real, point.imag) for point in polyline] for polyline in polylines])
    return strokes


def _choose_side(start: complex, direction: complex, neighbours: list[list[complex]]) -> int:
    """Return the side, 1 or -1, for a double bond's second line, or 0 to centre the pair of lines.

    It is the side with more of the `neighbours` of the two atoms, which is the inside of a ring.
    """
    if min(map(len, neighbours)) == 1 and max(map(len, neighbours)) != 2:
        return 0
    side_sum = sum(
        math.copysign(1, offset)
        for position in (*neighbours[0], *neighbours[1])
        if abs(offset := cross_product(direction, position - start)) > 0.2 * abs(position - start)
    )
    return -1 if side_sum < 0 else 1


def _iter_templates(kind: BondKind, side: int) -> Iterator[Stroke]:
    """Yield a bond's strokes with x as a fraction of its length, and y as an offset in bond lengths."""
    spacing, half_width = LINE_SPACING_BONDS, WEDGE_HALF_WIDTH_BONDS
    fractions = [step / 7 for step in range(8)]

    def make_lines(*offsets: float) -> Iterator[Stroke]:
        return ([(0, offset), (1, offset)] for offset in offsets)

    def make_dashes(offset: float) -> Iterator[Stroke]:
        return ([(start, offset), (end, offset)] for start, end in list(pairwise(fractions))[::2])

    match kind:
        case BondKind.DOUBLE if side:
            yield from (*make_lines(0), [(0.13, side * spacing), (0.87, side * spacing)])
        case BondKind.DOUBLE:
            yield from make_lines(-spacing / 2, spacing / 2)
        case BondKind.TRIPLE:
            yield from make_lines(-0.8 * spacing, 0, 0.8 * spacing)
        case BondKind.WEDGE:
            yield [(0, 0), (1, half_width), (1, -half_width), (0, 0)]
        case BondKind.HASH:
            yield from ([(x, -half_width * x), (x, half_width * x)] for x in fractions[1:])
        case BondKind.WAVY:
            yield [(step / 32, 0.06 * math.sin(step * math.pi / 4)) for step in range(33)]
        case BondKind.BOLD:
            yield [(0, 0.05), (1, 0.05), (1, -0.05), (0, -0.05), (0, 0.05)]
        case BondKind.DASHED:
            yield from make_dashes(0)
        case BondKind.CROSSED:
            yield from ([(0.0, offset), (1.0, -offset)] for offset in (-spacing / 2, spacing / 2))
        case BondKind.AROMATIC:
            yield from (*make_lines(0), *make_dashes((side or 1) * spacing))
        case BondKind.DATIVE:
            yield from (*make_lines(0), [(0.8, -0.08), (1, 0), (0.8, 0.08)])
        case _:
            yield from make_lines(0)
