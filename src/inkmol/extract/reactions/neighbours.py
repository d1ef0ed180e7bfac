"""Finds the node that an arrow's end or a plus sign points to, and the next line of a wrapped scheme."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inkmol.core.geometry import Box
from inkmol.detect.layout import Arrow
from inkmol.extract.reactions.scheme import Node, Ray, compute_axis_offset, select_nearby
from inkmol.extract.reactions.thresholds import THRESHOLDS


class Neighbour(NamedTuple):
    node: Node
    cost_bonds: float


def find_neighbour(
    ray: Ray, nodes: Iterable[Node], arrows: Iterable[Arrow], max_gap_bonds: float
) -> Neighbour | None:
    """Return the cheapest of `nodes` within `max_gap_bonds` along `ray`, and before any of `arrows` on it."""
    nearby = (a for a in arrows if abs((a.tail + a.head) / 2 - ray.origin) < 2 * max_gap_bonds)
    ends = ([ray.project_point(end) for end in (arrow.tail, arrow.head)] for arrow in nearby)
    on_axis = (pair for pair in ends if all(abs(z.imag) < THRESHOLDS.max_axis_offset_bonds for z in pair))
    blockers = [middle for tail, head in on_axis if (middle := (tail + head).real / 2) > 0]
    max_gap_bonds = min([max_gap_bonds, *blockers])
    neighbours = []
    for node in select_nearby(nodes, ray.origin, max_gap_bonds + THRESHOLDS.max_anchor_offset_bonds):
        projected = ray.project_box(node.box)
        offset = compute_axis_offset(projected)
        max_offset = (
            THRESHOLDS.max_anchor_offset_bonds if node.structure else THRESHOLDS.max_text_offset_bonds
        )
        if projected.centre.real > 0 and projected.x < max_gap_bonds and offset < max_offset:
            penalty = 0 if node.structure or node.is_term else THRESHOLDS.unknown_text_bonds
            neighbours.append(Neighbour(node, abs(projected.x) + THRESHOLDS.offset_weight * offset + penalty))
    return min(neighbours, key=lambda neighbour: neighbour.cost_bonds, default=None)


def find_plus_operands(
    position: complex, nodes: Sequence[Node], arrows: Sequence[Arrow]
) -> tuple[Node | None, Node | None]:
    """Return the `nodes` before and after the plus sign at `position`, in a row or else in a column."""
    row, column = (
        [
            find_neighbour(Ray(position, d), nodes, arrows, THRESHOLDS.max_plus_gap_bonds)
            for d in (-axis, axis)
        ]
        for axis in (1, 1j)
    )
    before, after = min(row, column, key=lambda pair: sum(n.cost_bonds if n else math.inf for n in pair))
    return before and before.node, after and after.node


def find_wrapped_node(line: Box, direction: int, nodes: Iterable[Node]) -> Node | None:
    """Return the first of `nodes` on the line after `line` (`direction` 1), or the last before it (-1).

    The search starts from the nearest node that overlaps `line` horizontally, so it stays in one column.
    """
    edge = line.bottom if direction > 0 else line.y
    beyond = [node for node in nodes if node.structure and direction * (node.box.centre.imag - edge) > 0]
    gaps = {node: line.compute_gaps(node.box) for node in beyond}
    near = [
        n
        for n in beyond
        if gaps[n][0] < THRESHOLDS.max_plus_gap_bonds and gaps[n][1] < THRESHOLDS.max_wrap_gap_bonds
    ]
    if (nearest := min(near, key=lambda node: sum(max(gap, 0) for gap in gaps[node]), default=None)) is None:
        return None
    row = [node for node in near if node.box.y < nearest.box.centre.imag < node.box.bottom]
    return min(row, key=lambda node: direction * node.box.centre.real)
