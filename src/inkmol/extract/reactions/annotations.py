"""Assigns to each arrow the text and the drawings that lie along it."""

import re
from collections.abc import Iterator, Sequence

from inkmol.core.geometry import Box, normalise_vector
from inkmol.detect.layout import Arrow
from inkmol.extract.reactions.scheme import Node, Ray, compute_axis_offset, list_segments
from inkmol.extract.reactions.thresholds import THRESHOLDS

_TITLE = re.compile(r"(?i:table|scheme|fig(?:ure|\.)|example) ?S?\d|\(?[A-Z][:.)] [A-Z][a-z]{3}")

type Block = tuple[Node, ...]  # the nodes on one side of one segment


def assign_annotations(arrows: Sequence[Arrow], nodes: Sequence[Node]) -> list[list[Block]]:
    """Return the blocks of `nodes` for each of `arrows`, from its tail, and above or left first.

    A node belongs to the nearest segment, which the arrows of a branch can share.
    """
    stacks = [[*_iter_stacks(arrow, nodes)] for arrow in arrows]
    min_offsets: dict[Node, float] = {}
    for node, offset in (item for arrow_stacks in stacks for stack in arrow_stacks for item in stack.items()):
        min_offsets[node] = min(offset, min_offsets.get(node, offset))

    def select_blocks(arrow_stacks: list[dict[Node, float]]) -> Iterator[Block]:
        remaining = dict(min_offsets)
        for stack in arrow_stacks:
            limits = {
                node: remaining[node] + THRESHOLDS.shared_segment_bonds for node in stack if node in remaining
            }
            if block := tuple(node for node, limit in limits.items() if stack[node] <= limit):
                yield block
            for node in block:
                del remaining[node]

    return [list(select_blocks(arrow_stacks)) for arrow_stacks in stacks]


def _iter_stacks(arrow: Arrow, nodes: Sequence[Node]) -> Iterator[dict[Node, float]]:
    """Yield the adjoining `nodes` on each side of each segment of `arrow`, with their offsets from it."""
    for segment in list_segments(arrow):
        start, end = sorted(segment, key=lambda position: position.real + position.imag)
        ray, length = Ray(start, normalise_vector(end - start)), abs(end - start)
        boxes = {
            node: ray.project_box(node.box)
            for node in nodes
            if 0 < ray.project_point(node.box.centre).real < length
        }
        is_horizontal = abs(ray.direction.real) > abs(ray.direction.imag)
        for sign in (-1, 1) if is_horizontal else (1, -1):
            side = {node: box for node, box in boxes.items() if (box.centre.imag > 0) == (sign > 0)}
            yield _select_adjoining(side, length)


def _select_adjoining(boxes: dict[Node, Box], length: float) -> dict[Node, float]:
    """Return the nodes whose projected `boxes` are stacked, without a gap, on a segment of `length`."""
    max_overhang = max(THRESHOLDS.max_overhang_bonds, THRESHOLDS.max_overhang_fraction * length)
    stack, max_offset = {}, THRESHOLDS.max_arrow_gap_bonds
    for node, box in sorted(boxes.items(), key=lambda item: compute_axis_offset(item[1])):
        if (offset := compute_axis_offset(box)) > max_offset or max(
            -box.x, box.right - length
        ) > max_overhang:
            break
        if _TITLE.match(node.text):
            break
        stack[node] = offset
        line_height = node.box.height if node.span else 1 / THRESHOLDS.bond_length_lines
        max_offset = max(max_offset, max(-box.y, box.bottom) + THRESHOLDS.max_line_gap_lines * line_height)
    return stack
