"""Finds the nodes at the two ends of an arrow, with those that plus signs join to them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from inkmol.core.components import find_connected_components
from inkmol.core.geometry import Box
from inkmol.detect.layout import Arrow
from inkmol.extract.reactions.neighbours import find_neighbour, find_plus_operands, find_wrapped_node
from inkmol.extract.reactions.scheme import Node, Ray, Scheme, compute_arrow_box, get_end_rays
from inkmol.extract.reactions.thresholds import THRESHOLDS


class Side(NamedTuple):
    """The `nodes` at the end of an arrow where `ray` starts, the nearest first.

    It `is_incomplete` if one of its plus signs lacks an operand, and `is_wrapped` if it is on another line.
    The `ambiguous` nodes may not belong to it.
    """

    ray: Ray
    nodes: tuple[Node, ...] = ()
    is_incomplete: bool = False
    is_wrapped: bool = False
    ambiguous: tuple[Node, ...] = ()

    def add_nodes(self, nodes: Iterable[Node]) -> "Side":
        """Return a copy that also has `nodes`."""
        return self._replace(nodes=tuple(dict.fromkeys((*self.nodes, *nodes))))


class SideFinder:
    """Finds the sides of the arrows of `scheme`. Its `stacked` nodes lie along an arrow."""

    def __init__(self, scheme: Scheme, stacked: set[Node]) -> None:
        self._arrows = scheme.arrows
        nodes = (node for node in scheme.nodes if node.structure or not (node.owner or node in stacked))
        self._nodes = [node for node in nodes if len(node.text) <= THRESHOLDS.max_name_characters]
        self._legend_lines = [node for node in scheme.nodes if node.is_term and "=" in node.text]
        self._links: dict[Node, list[Node]] = defaultdict(list)
        self._incomplete: set[Node] = set()
        self._opposite = [
            {self._find_anchor(ray, arrow) for ray in get_end_rays(arrow)} for arrow in self._arrows
        ]
        anchors = {node for pair in self._opposite for node in pair}
        self._unstacked = [node for node in self._nodes if node not in stacked or node in anchors]
        for position in scheme.plus_signs:
            self._link_operands(position)

    def find_sides(self, arrow: Arrow) -> tuple[Side, Side]:
        """Return the sides at the tail and the head of `arrow`. One without a node wraps to another line."""
        tail, head = (self._build_side(ray, self._find_anchor(ray, arrow)) for ray in get_end_rays(arrow))
        if head.ray.direction.real < THRESHOLDS.min_series_cosine or bool(tail.nodes) == bool(head.nodes):
            return tail, head
        line = Box.from_union([compute_arrow_box(arrow), *(node.box for node in tail.nodes + head.nodes)])
        direction, ray = (1, head.ray) if tail.nodes else (-1, tail.ray)
        anchor = find_wrapped_node(line, direction, self._unstacked)
        wrapped = self._build_side(ray, anchor)._replace(is_wrapped=True)
        return (tail, wrapped) if tail.nodes else (wrapped, head)

    def _find_anchor(self, ray: Ray, arrow: Arrow) -> Node | None:
        """Return the node at the end `ray` of `arrow`. Text that a plus sign joins is always a compound."""
        compounds = [node for node in self._nodes if node.structure or node.is_term or node in self._links]
        if arrow.bends and abs(ray.direction.real) > THRESHOLDS.min_series_cosine:
            compounds += self._legend_lines  # as in an arrow from `11 R = Boc` to `12 R = H`
        neighbour = find_neighbour(ray, compounds, self._arrows, THRESHOLDS.max_anchor_gap_bonds)
        neighbour = neighbour or find_neighbour(ray, self._nodes, (), THRESHOLDS.max_arrow_gap_bonds)
        return neighbour and neighbour.node

    def _build_side(self, ray: Ray, anchor: Node | None) -> Side:
        if anchor is None:
            return Side(ray)
        (nodes,) = find_connected_components([anchor], lambda node: self._links.get(node, ()))
        return Side(ray, tuple(nodes), not self._incomplete.isdisjoint(nodes))

    def _link_operands(self, position: complex) -> None:
        point = Box(position.real, position.imag, 0, 0)
        before, after = find_plus_operands(position, self._nodes, self._arrows)
        if before and not after:
            after = find_wrapped_node(Box.from_union([before.box, point]), 1, self._unstacked)
        elif after and not before:
            before = find_wrapped_node(Box.from_union([after.box, point]), -1, self._unstacked)
        if not (before and after):
            self._incomplete.update(filter(None, (before, after)))
        elif {before, after} not in self._opposite:  # a sign between those is at their arrow
            self._links[before].append(after)
            self._links[after].append(before)
