"""Ring systems in conventional perspective: bridged cages, chairs and Haworth projections."""

import cmath
import itertools
import math
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import normalise_vector
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Edge, Node, compute_clearances, mark_front_edges
from inkmol.render.style import Style

UP, DOWN = -1j, 1j
CHAIR = (0, 0.97 + 0.26j, 1.93, 2.43 + 0.87j, 1.47 + 0.61j, 0.5 + 0.87j)
# The vertices run clockwise from the ring oxygen, which is at the back.
PYRANOSE = (0.5 - 0.75j, 1, 0.5 + 0.75j, -0.5 + 0.75j, -1, -0.5 - 0.75j)
FURANOSE = (-0.55j, 1, 0.6 + 0.8j, -0.6 + 0.8j, -1)
SUGAR_GROUPS = "O.H O.H O.H O.H O.H H H C.H2.OH O.Me O.Ac O.Bn N.H.Ac N.H2 O O".split()
CAGE_BONDS = (*[BondKind.SINGLE] * 6, BondKind.WEDGE, BondKind.HASH, BondKind.WAVY)
BRIDGE_SIZES = (2, 2, 1), (2, 2, 1), (2, 2, 2), (3, 2, 1), (3, 2, 1), (3, 3, 1), (3, 2, 2), (2, 1, 1)


def sample_perspective(style: Style, rng: Random) -> Depiction:
    """Return a random ring system in perspective, by rejection sampling until it is legible in `style`."""
    weights = {
        _sample_bridged_cage: 8,
        _sample_adamantane: 6,
        _sample_planar_cage: 4,
        _sample_chair: 2,
        _sample_haworth: 2,
        _sample_bicyclopentane: 2,
        _sample_bicyclobutane: 1,
        _sample_cubane: 1,
    }
    while True:
        depiction = rng.choices(list(weights), list(weights.values()))[0](style, rng)
        if _is_legible(depiction, style):
            return depiction


def _sample_bridged_cage(style: Style, rng: Random) -> Depiction:
    """Join a front and a back bridgehead by three bridges; the upper one overlaps much of the others."""
    depth = cmath.rect(rng.uniform(0.6, 1.15), math.radians(rng.choice((1, -1)) * rng.uniform(4, 45) - 90))
    depiction, front, back = Depiction([Node(0), Node(depth)]), 0, 1
    offsets = [complex(side * rng.uniform(0.85, 1.2), rng.uniform(0.1, 0.6)) for side in (1, -1)]
    offsets.append(complex(rng.gauss(0, 0.2), -rng.uniform(0.9, 1.7)))
    sizes, pucker, bridges = rng.choice(BRIDGE_SIZES), rng.choice((0.65, 0.65, -0.6)), []
    for offset, size in zip(offsets, sizes, strict=True):
        apex = depth / 2 + offset + (size == 3) * complex(offset.real * rng.uniform(0.2, 0.8), pucker)
        positions = {1: [apex], 2: [offset, depth + offset], 3: [offset, apex, depth + offset]}[size]
        bridges.append(bridge := [depiction.add_node(Node(position)) for position in positions])
        depiction.edges += [Edge(*pair) for pair in itertools.pairwise((front, *bridge, back))]
    depiction.rings = [[front, *a, back, *reversed(b)] for a, b in itertools.combinations(bridges, 2)]
    if sizes == (3, 3, 1) and rng.random() < 0.6:  # adamantane
        apices = [bridges[0][1], bridges[1][1]]
        position = depiction.get_ring_centre(apices) + 1j * pucker * rng.uniform(0.6, 1.4)
        depiction.edges.append(Edge(depiction.add_node(Node(position), apices[0]), apices[1]))
    elif sizes[1] == 2 and rng.random() < 0.3:
        next(edge for edge in depiction.edges if [edge.start, edge.end] == bridges[1]).kind = BondKind.DOUBLE
    for index in rng.sample(range(len(depiction.nodes)), rng.choice((0, 0, 1, 1, 2))):
        depiction.nodes[index].parts = [rng.choice("NNNOS" if index > back else "N")]
    for index, neighbours in enumerate(depiction.get_neighbours()):
        outwards = depiction.find_free_direction(index, neighbours)
        directions = outwards, outwards * 1j**0.5, outwards / 1j**0.5, DOWN
        for direction in rng.sample(directions, rng.choice((0, 0, 0, 1, 1, 2))):
            offset, kind = direction * rng.uniform(0.8, 1.1), rng.choice(CAGE_BONDS)
            edge_index = len(depiction.edges)
            _add_side_chain(depiction, index, offset, [], style, rng)
            if edge_index < len(depiction.edges):
                depiction.edges[edge_index].kind = kind
    return _randomise_pose(depiction, rng.choice((0, 0, 0, rng.gauss(0, 0.3), rng.uniform(0, math.tau))), rng)


def _sample_adamantane(style: Style, rng: Random) -> Depiction:
    """Suspend a chair from an apex by three parallel bonds, of which the front one crosses the chair."""
    shoulders = [complex(side * rng.uniform(0.72, 0.95), rng.uniform(0.35, 0.55)) for side in (1, -1)]
    shoulders.append(complex(shoulders[0].real - rng.triangular(0.14, 0.6, 0.16), rng.uniform(0.6, 0.95)))
    drop = DOWN * rng.uniform(0.85, 1.1)
    depiction, bridgeheads = Depiction([Node(0)]), []
    for shoulder, length in zip(shoulders, (1, 1, rng.uniform(1, 1.35)), strict=True):
        methylene = depiction.add_node(Node(shoulder), 0)
        bridgeheads.append(depiction.add_node(Node(shoulder + drop * length), methylene))
    for first, second in itertools.combinations(range(3), 2):
        jitter = complex(rng.gauss(0, 0.12), rng.gauss(0, 0.08))
        position = depiction.nodes[bridgeheads[second]].position + shoulders[first] + jitter
        methylene = depiction.add_node(Node(position), bridgeheads[first])
        depiction.edges.append(Edge(methylene, bridgeheads[second]))
    depiction.nodes[bridgeheads[0]].is_oversampled = True
    for index in rng.sample((0, *bridgeheads), rng.choice((1, 1, 2, 3))):
        direction = normalise_vector(depiction.nodes[index].position - drop * 1.1)
        _add_side_chain(depiction, index, direction * cmath.rect(1, rng.gauss(0, 0.3)), [], style, rng)
    return _randomise_pose(depiction, rng.choice((0, 0, rng.randrange(12) * math.pi / 6)), rng)


def _sample_planar_cage(style: Style, rng: Random) -> Depiction:
    """Draw a norbornane or a pinane from above: a hexagon with a one-atom bridge, often with methyls."""
    depiction = _build_ring([cmath.rect(1, step * math.pi / 3) for step in range(6)])
    far_end, position = 3, 1j * rng.uniform(0.18, 0.42)
    if rng.random() < 0.25:
        far_end, position = 2, cmath.rect(rng.uniform(-0.1, 0.2), math.pi / 3)
    kind = rng.choice((BondKind.SINGLE,) * 4 + (BondKind.WEDGE, BondKind.HASH))
    bridge = depiction.add_node(Node(position, is_oversampled=True), 0, kind)
    depiction.edges.append(Edge(far_end, bridge, kind))
    if rng.random() < 0.3:
        depiction.edges[4].kind = BondKind.DOUBLE
    outwards = depiction.find_free_direction(bridge, [0, far_end])
    for angle in rng.choice(((), (0,), (0,), (0,), (0, math.pi), (0.6, -0.6))):
        length = rng.choice((rng.uniform(0.3, 0.5), rng.uniform(0.3, 0.5), rng.uniform(0.5, 1.1)))
        _try_add_node(depiction, Node(position + outwards * cmath.rect(length, angle)), bridge, style)
    for index in rng.sample(range(6), rng.randint(1, 3)):
        _add_side_chain(depiction, index, depiction.nodes[index].position, [], style, rng)
    return _randomise_pose(depiction, rng.randrange(12) * math.pi / 6, rng)


def _sample_bicyclobutane(style: Style, rng: Random) -> Depiction:
    """Fold two triangles to the same side of their shared bond; the front one may have wedges."""
    length, shift, height = rng.uniform(0.9, 1.3), rng.uniform(0.35, 0.75), rng.uniform(0.7, 1.1)
    depiction = Depiction([Node(0), Node(length)], [Edge(0, 1)])
    for side, kind in ((1, BondKind.SINGLE), (-1, rng.choice((BondKind.SINGLE, BondKind.WEDGE)))):
        apex = depiction.add_node(Node(length * (0.5 + side * shift) + DOWN * height), 0, kind)
        depiction.edges.append(Edge(1, apex, kind))
    for index, angle in rng.sample(((0, -2.2), (1, -0.95), (3, math.pi)), rng.randint(1, 3)):
        _add_side_chain(depiction, index, cmath.rect(1, angle + rng.gauss(0, 0.2)), [], style, rng)
    return _randomise_pose(depiction, rng.choice((0, math.pi, rng.randrange(12) * math.pi / 6)), rng)


def _sample_bicyclopentane(style: Style, rng: Random) -> Depiction:
    """Put two bridges on one side of the bridgehead axis and the third on the other."""
    length, apex_shift, height = rng.uniform(1, 1.6), rng.uniform(0.12, 0.42), rng.uniform(0.6, 1.1)
    depiction = Depiction([Node(0), Node(length)])
    apices = [0.5 + rng.gauss(0, 0.04) + 0.6j * height]
    if rng.random() < 0.75:  # the two bridges cross
        apices += [0.5 + side * apex_shift - 1j * height * rng.uniform(0.6, 0.75) for side in (1, -1)]
    else:  # the two bridges are nested
        apices += [0.5 - 0.7j * height, 0.5 + rng.gauss(0, 0.1) - 0.3j * height]
    for apex in apices:
        depiction.edges.append(Edge(depiction.add_node(Node(apex * length, is_oversampled=True), 0), 1))
    for bridgehead, direction in enumerate((-1, 1)):
        _add_side_chain(depiction, bridgehead, direction * rng.uniform(0.9, 1.1), [], style, rng)
    return _randomise_pose(depiction, rng.randrange(12) * math.pi / 6, rng)


def _sample_cubane(style: Style, rng: Random) -> Depiction:
    """Draw a cube in oblique projection. Each bit of a node's index is its coordinate on one axis."""
    side = rng.uniform(0.95, 1.4)
    axes = side, side * 1j, cmath.rect(side * rng.uniform(0.45, 0.75), rng.uniform(0.45, 1.1))
    nodes = [Node(sum(axes[bit] for bit in range(3) if index >> bit & 1)) for index in range(8)]
    edges = [Edge(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1]
    depiction = Depiction(nodes, edges)
    for index in rng.choice(((0,), (0, 7), (1, 6), (2, 5))):
        direction = normalise_vector(depiction.nodes[index].position - sum(axes) / 2)
        _add_side_chain(depiction, index, direction, [], style, rng)
    return _randomise_pose(depiction, rng.choice((0, 0, rng.uniform(0, math.tau))), rng)


def _sample_chair(style: Style, rng: Random) -> Depiction:
    scale = rng.uniform(1, 1.45)
    vertices = [vertex * rng.uniform(0.97, 1.03) * scale for vertex in CHAIR]
    depiction, is_sugar = _build_ring(vertices), rng.random() < 0.7
    heteroatom = rng.choice((2, 2, 1, 0)) if is_sugar or rng.random() < 0.5 else None
    if heteroatom is not None:
        depiction.nodes[heteroatom].parts = ["O" if is_sugar else "N"]
    if rng.random() < 0.3:
        mark_front_edges(*depiction.edges[3:6])
    for index in (index for index in range(6) if index != heteroatom or not is_sugar):
        axial, equatorial = (UP, DOWN)[index % 2], normalise_vector(vertices[index - 5] - vertices[index - 4])
        substituent_count = rng.choice((1, 1, 1, 2) if is_sugar else (0, 0, 1, 2))
        for direction in rng.sample((axial, equatorial), substituent_count):
            parts = lexicon.parse_group(rng.choice(SUGAR_GROUPS)) if is_sugar else []
            _add_side_chain(depiction, index, direction * rng.uniform(0.7, 1.1), parts, style, rng)
    return _randomise_pose(depiction, 0, rng)


def _sample_haworth(style: Style, rng: Random) -> Depiction:
    scale_x, scale_y, vertices = rng.uniform(1, 1.7), rng.uniform(0.8, 1.4), rng.choice((PYRANOSE, FURANOSE))
    depiction = _build_ring([complex(vertex.real * scale_x, vertex.imag * scale_y) for vertex in vertices])
    depiction.nodes[0].parts = ["O"]
    if rng.random() < 0.7:
        mark_front_edges(*depiction.edges[1:4])
    for index in range(1, len(vertices)):
        for direction in rng.sample((UP, DOWN), rng.choice((1, 1, 2))):
            parts = lexicon.parse_group(rng.choice(SUGAR_GROUPS)) if rng.random() < 0.85 else []
            _add_side_chain(depiction, index, direction * rng.uniform(0.55, 1.1), parts, style, rng)
    return _randomise_pose(depiction, 0, rng)


def _build_ring(vertices: list[complex]) -> Depiction:
    """Return a ring through `vertices` in which edge i starts at node i."""
    ring = list(range(len(vertices)))
    edges = [Edge(index, (index + 1) % len(ring)) for index in ring]
    return Depiction([Node(vertex) for vertex in vertices], edges, [ring])


def _add_side_chain(
    depiction: Depiction, parent: int, offset: complex, parts: list[str], style: Style, rng: Random
) -> None:
    """Add a substituent at `offset` from `parent` and up to two more carbons, while the result is legible."""
    for _ in range(rng.choice((1, 1, 2, 3)) if len(parts) < 2 and parts != ["H"] else 1):
        if not _try_add_node(
            depiction, Node(depiction.nodes[parent].position + offset, parts), parent, style
        ):
            return
        parent = len(depiction.nodes) - 1
        offset = normalise_vector(offset) * cmath.rect(1, rng.choice((1, -1)) * math.pi / 3)
        parts = []


def _try_add_node(depiction: Depiction, node: Node, parent: int, style: Style) -> bool:
    """Bond `node` to `parent` if `depiction` remains legible in `style`, and return whether it does."""
    depiction.add_node(node, parent)
    if not (is_legible := _is_legible(depiction, style)):
        del depiction.nodes[-1], depiction.edges[-1]
    return is_legible


def _randomise_pose(depiction: Depiction, angle: float, rng: Random) -> Depiction:
    """Mirror and jitter the nodes at random, rotate them by `angle` radians, and return `depiction`."""
    scale_x, sigma = rng.choice((1, -1)), rng.choice((0, 0.02))
    for node in depiction.nodes:
        x, y = scale_x * node.position.real + rng.gauss(0, sigma), node.position.imag + rng.gauss(0, sigma)
        node.position = complex(x, y) * cmath.rect(1, angle)
    return depiction


def _is_legible(depiction: Depiction, style: Style) -> bool:
    """Return whether no atom lies on a bond, no vertex is straight and no labels overlap. Bonds may cross."""
    nodes, cap_height = depiction.nodes, style.font_style.cap_height
    clearances = compute_clearances(*depiction.to_arrays()).min(1)
    for index, neighbours in enumerate(depiction.get_neighbours()):
        if clearances[index] < (0.75 * cap_height if nodes[index].parts else 0.05 + 1.15 * style.line_width):
            return False
        if len(neighbours) == 2 and abs(sum(depiction.get_directions(index, neighbours))) < 0.25:
            return False
    gaps = (a.position - b.position for a, b in itertools.combinations(nodes, 2) if a.parts and b.parts)
    return all(abs(gap.imag) > 1.3 * cap_height or abs(gap.real) > 2.2 * cap_height for gap in gaps)
