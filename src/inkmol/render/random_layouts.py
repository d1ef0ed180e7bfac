"""Small random molecules, rich in what data sets lack: small rings, alkynes, allenes and heteroatom chains.

They need no toolkit, and need not be stable compounds. Lengths are in bond lengths.
"""

import cmath
import math
from itertools import pairwise
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Atom, Layout
from inkmol.render.depiction import Depiction, Edge, Node

RING_SIZES = (0, 0, 0, 0, 0, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8)  # 0 is an acyclic molecule
HETEROATOM_RATES = (0, 0, 0.2, 0.4, 0.6, 0.85)
BOND_ORDERS = {BondKind.SINGLE: 1, BondKind.DOUBLE: 2, BondKind.TRIPLE: 3}
# By the sum of an atom's bond orders: symbols, each followed by its hydrogen count.
TERMINAL_ATOMS = {
    1: "F0 F0 F0 Cl0 Cl0 Cl0 Br0 Br0 I0 O1 O1 N2 S1 D0",
    2: "O0 O0 O0 S0 S0 N1 P1",
    3: "N0 N0 P0",
}
INNER_ATOMS = {2: "O0 O0 O0 S0 S0 N1 N1 P1", 3: "N0 N0 N0 N0 P0 P0 B0", 4: "S0 S0 P0 P0 N0 Si0 C0"}
MIN_ATOM_DISTANCE = 0.8


def sample_random_layout(rng: Random) -> Layout:
    """Return a molecule of up to two fused rings and about ten other atoms, with at least one bond."""
    graph = Depiction()
    if ring_size := rng.choice(RING_SIZES):
        _add_rings(graph, ring_size, rng)
    else:
        kind = rng.choices(list(BOND_ORDERS), (5, 2, 2))[0]
        graph.add_node(Node(1), graph.add_node(Node(0)), kind)
    for _ in range(rng.randint(0, 4 if ring_size else 6) + rng.randint(0, 3)):
        _extend_atom(graph, rng.choice((len(graph.nodes) - 1, rng.randrange(len(graph.nodes)))), rng)
    rate = rng.choice(HETEROATOM_RATES)
    atoms = [_sample_atom(graph, index, rate, rng) for index in range(len(graph.nodes))]
    for edge in graph.edges:
        is_oxide = atoms[edge.start].element in "NPS" and atoms[edge.end][2:4] == ("O", 1)
        if is_oxide and rng.random() < 0.6:
            edge.kind, atoms[edge.end] = BondKind.DATIVE, atoms[edge.end]._replace(hydrogens=0)
    bonds = [(edge.start, edge.end, edge.kind) for edge in graph.edges]
    return Layout(atoms, bonds, [(ring, False) for ring in graph.rings])


def _add_rings(graph: Depiction, ring_size: int, rng: Random) -> None:
    """Add a regular ring to the empty `graph`, sometimes a second one fused to it, and double bonds."""
    graph.add_ring(_make_polygon(0, 1, ring_size))
    if rng.random() < 0.2:
        path = [0, *(graph.add_node(Node(z)) for z in _make_polygon(1, -1, rng.randint(3, 5))[2:]), 1]
        graph.edges += [Edge(*ends) for ends in pairwise(path)]
        graph.rings.append(path)
    for edge in rng.sample(graph.edges, rng.randint(0, ring_size // 2 + 1)):
        if max(_get_orders(graph, edge.start) + _get_orders(graph, edge.end)) == 1:
            edge.kind = BondKind.DOUBLE


def _make_polygon(start: complex, side: complex, vertex_count: int) -> list[complex]:
    """Return the vertices of the regular polygon whose first side is the vector `side` from `start`."""
    turn = cmath.rect(1, math.tau / vertex_count)
    return [start + side * (turn**step - 1) / (turn - 1) for step in range(vertex_count)]


def _get_orders(graph: Depiction, index: int) -> list[int]:
    return [BOND_ORDERS[edge.kind] for edge in graph.edges if index in (edge.start, edge.end)]


def _extend_atom(graph: Depiction, index: int, rng: Random) -> None:
    """Bond one to three new atoms to the atom `index`, if its valence and the space allow."""
    orders = _get_orders(graph, index)
    if (free_valence := 4 - sum(orders)) <= 0:
        return
    kind = rng.choices(list(BOND_ORDERS)[:free_valence], (10, 5, 4)[:free_valence])[0]
    angles: tuple[float, ...] = (0,)
    if len(orders) == 1 and orders[0] + BOND_ORDERS[kind] < 4:
        is_branched = kind is BondKind.SINGLE and free_valence == 3 and rng.random() < 0.25
        angles = rng.choice(((-90, 0, 90), (-70, 10, 80))) if is_branched else (rng.choice((-60, 60)),)
    elif orders == [1, 1] and kind is BondKind.SINGLE and rng.random() < 0.4:
        angles = (-38, 38)
    direction = graph.find_free_direction(index, graph.get_neighbours()[index])
    origin = graph.nodes[index].position
    positions = [origin + direction * cmath.rect(1, math.radians(angle)) for angle in angles]
    if all(
        abs(node.position - position) > MIN_ATOM_DISTANCE for node in graph.nodes for position in positions
    ):
        for position in positions:
            graph.add_node(Node(position), index, kind)


def _sample_atom(graph: Depiction, index: int, heteroatom_rate: float, rng: Random) -> Atom:
    position, orders = graph.nodes[index].position, _get_orders(graph, index)
    valence = sum(orders)
    element, hydrogens, charge = "C", 4 - valence, 0
    if rng.random() < heteroatom_rate:
        token = rng.choice((TERMINAL_ATOMS if len(orders) == 1 else INNER_ATOMS)[valence].split())
        element, hydrogens = token[:-1], int(token[-1])
        charge = int(valence == 4 and (element == "N" or (element == "P" and rng.random() < 0.4)))
    return Atom(position.real, position.imag, element, hydrogens, charge, 0)
