"""The graph to be drawn: nodes with their labels, and edges with their kinds. Lengths are in bond lengths."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from inkmol.core.components import find_connected_components
from inkmol.core.drawing import PLACEHOLDER, BondKind
from inkmol.core.geometry import compute_segment_distances, find_largest_angular_gap, normalise_vector
from inkmol.core.molecule_layout import Atom, Layout
from inkmol.render.lexicon import apply_script
from inkmol.render.style import Style


@dataclass
class Node:
    """An atom, a group or the free end of a bond.

    Attributes:
        parts: the label's markup, in parts ordered outwards from the bonded atom; empty at a bare vertex.
        span: for a label bonded at both ends, the distance from its left anchor to its right anchor.
        attachment: whether the node is drawn as an attachment point.
        circle_gap: for the centre of an aromatic circle, the distance at which its bond ends.
        is_oversampled: whether training crops favour the node, because its notation is hard to learn.
    """

    position: complex
    parts: list[str] = field(default_factory=list)
    charge: int = 0
    span: float = 0.0
    attachment: bool = False
    circle_gap: float | None = None
    is_oversampled: bool = False

    def get_anchor(self, target: "Node") -> complex:
        """Return the position on this node from which a bond to `target` starts."""
        return self.position + min(max(target.position.real - self.position.real, 0), self.span)


@dataclass
class Edge:
    start: int
    end: int
    kind: BondKind = BondKind.SINGLE


class Repeat(NamedTuple):
    """A repeat unit, bracketed across two `bonds`. Each bond is (inner node, outer node)."""

    bonds: tuple[tuple[int, int], tuple[int, int]]
    repeat_count: str


@dataclass
class Depiction:
    """A mutable graph of what is to be drawn. A ring is a list of node indices in cyclic order.

    `circled_rings` have an aromatic circle and `tinted_rings` a grey fill. Edges between two `bold_nodes`
    have thicker lines. `shaded_nodes`, and the edges between them, have a grey background. `ring_labels`
    pairs a ring with the markup of an unbonded label at its centre.
    """

    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    rings: list[list[int]] = field(default_factory=list)
    circled_rings: list[list[int]] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    tinted_rings: list[list[int]] = field(default_factory=list)
    bold_nodes: set[int] = field(default_factory=set)
    shaded_nodes: set[int] = field(default_factory=set)
    ring_labels: list[tuple[list[int], str]] = field(default_factory=list)

    def add_node(self, node: Node, parent: int | None = None, kind: BondKind = BondKind.SINGLE) -> int:
        """Add `node`, bonded to any `parent` by an edge of `kind`, and return its index."""
        self.nodes.append(node)
        if parent is not None:
            self.edges.append(Edge(parent, len(self.nodes) - 1, kind))
        return len(self.nodes) - 1

    def add_ring(self, positions: Iterable[complex]) -> list[int]:
        """Add a ring of single bonds through `positions`, and return the indices of its nodes."""
        ring = [self.add_node(Node(position)) for position in positions]
        self.edges += [Edge(ring[index - 1], ring[index]) for index in range(len(ring))]
        self.rings.append(ring)
        return ring

    def get_neighbours(self) -> list[list[int]]:
        """Return the adjacency list."""
        neighbours: list[list[int]] = [[] for _ in self.nodes]
        for edge in self.edges:
            neighbours[edge.start].append(edge.end)
            neighbours[edge.end].append(edge.start)
        return neighbours

    def get_vector(self, start: int, end: int) -> complex:
        """Return the vector from the node `start` to the node `end`."""
        return self.nodes[end].position - self.nodes[start].position

    def get_directions(self, start: int, ends: Iterable[int]) -> list[complex]:
        """Return the unit vectors from the node `start` to each of the nodes `ends`."""
        return [normalise_vector(self.get_vector(start, end)) for end in ends]

    def get_ring_centre(self, ring: list[int]) -> complex:
        """Return the centroid of the nodes in `ring`."""
        return sum(self.nodes[index].position for index in ring) / len(ring)

    def find_free_direction(self, index: int, neighbours: list[int]) -> complex:
        """Return the unit bisector of the largest angle between the bonds from `index` to `neighbours`."""
        return find_largest_angular_gap([self.get_vector(index, neighbour) for neighbour in neighbours])[0]

    def find_branch(self, root: int, first: int) -> set[int] | None:
        """Return the nodes beyond the bond from `root` to `first`, or None if that bond is in a ring."""
        neighbours = self.get_neighbours()
        neighbours[first] = [index for index in neighbours[first] if index != root]
        [branch] = find_connected_components([first], neighbours.__getitem__)
        return None if root in branch else set(branch)

    def to_arrays(self, new_positions: dict[int, complex] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the node coordinates (n × 2), after any `new_positions`, and the edges' nodes (m × 2)."""
        positions = [(new_positions or {}).get(index, node.position) for index, node in enumerate(self.nodes)]
        return to_coordinates(positions), np.array([(edge.start, edge.end) for edge in self.edges])


def to_coordinates(positions: list[complex]) -> np.ndarray:
    """Convert complex `positions` to an n × 2 array."""
    return np.array(positions, complex).view(float).reshape(-1, 2)


def compute_clearances(coordinates: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return the n × m distances from `coordinates` (n × 2) to `edges` (m × 2); infinite where incident."""
    distances = compute_segment_distances(coordinates, coordinates[edges[:, 0]], coordinates[edges[:, 1]])
    distances[edges.T, np.arange(len(edges))] = np.inf
    return distances


def mark_front_edges(leading: Edge, front: Edge, trailing: Edge) -> None:
    """Make the `front` edge of a ring bold, and `leading` and `trailing` wedges that widen towards it."""
    leading.kind, front.kind, trailing.kind = BondKind.WEDGE, BondKind.BOLD, BondKind.WEDGE
    trailing.start, trailing.end = trailing.end, trailing.start


def build_depiction(layout: Layout, style: Style, rng: Random) -> Depiction:
    """Return the molecule of `layout`, randomly rotated, with the labels and circles of `style`."""
    angle = rng.randrange(12) * math.pi / 6 if rng.random() < 0.85 else rng.uniform(0, math.tau)
    rings = [ring for ring, _ in layout.rings]
    depiction = Depiction(edges=[Edge(*bond) for bond in layout.bonds], rings=rings)
    bond_kinds: list[list[BondKind]] = [[] for _ in layout.atoms]
    for start, end, kind in layout.bonds:
        bond_kinds[start].append(kind)
        bond_kinds[end].append(kind)
    ring_atoms = {index for ring in rings for index in ring}
    for index, atom in enumerate(layout.atoms):
        has_label = atom.element != "C" or atom.isotope or not bond_kinds[index]
        if len(bond_kinds[index]) == 1:
            has_label = has_label or rng.random() < max(style.show_methyls, style.show_carbons)
        elif bond_kinds[index] == [BondKind.DOUBLE] * 2:
            has_label = has_label or rng.random() < 0.5
        elif index not in ring_atoms or style.show_methyls > 0:
            has_label = has_label or rng.random() < style.show_carbons
        position = complex(atom.x, atom.y) * cmath.rect(1, angle)
        depiction.add_node(Node(position, _format_label(atom, rng) if has_label else [], atom.charge))
    if style.circles:
        depiction.circled_rings = [ring for ring, is_aromatic in layout.rings if is_aromatic]
        for edge in depiction.edges:
            if any(edge.start in ring and edge.end in ring for ring in depiction.circled_rings):
                edge.kind = BondKind.SINGLE
    return depiction


def _format_label(atom: Atom, rng: Random) -> list[str]:
    if PLACEHOLDER.fullmatch(atom.element):
        return [atom.element[0] + apply_script(rng.choice("^^_"), atom.element[1:])]
    hydrogens = {0: [], 1: ["H"]}.get(atom.hydrogens, [f"H_{atom.hydrogens}"])
    return [apply_script("^", str(atom.isotope or "")) + atom.element, *hydrogens]
