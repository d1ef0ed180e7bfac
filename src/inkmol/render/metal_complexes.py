"""Metal complexes: metallocenes in side view, and centres with up to six ligands."""

import cmath
import math
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import normalise_vector
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Edge, Node, mark_front_edges
from inkmol.render.style import Style

METALS = "Fe Fe Fe Fe Ru Zr Zr Ti Hf Co Ni Cr Mn Mo Rh Ir Pd Pt Pt Cu Zn Al".split()
LIGANDS = "Cl Cl Cl Br C.O C.O P.Ph3 P.Cy3 N.H3 N.H2 O.H2 O O N Me L X H".split()
LIGAND_BONDS = (*[BondKind.SINGLE] * 4, BondKind.WEDGE, BondKind.HASH, BondKind.DASHED, BondKind.DATIVE)


def sample_metallocene(style: Style, rng: Random) -> Depiction:
    """Return a metal bonded to the centres of one or two foreshortened rings, spaced for `style`."""
    depiction = Depiction()
    metal = depiction.add_node(Node(0, [rng.choice(METALS)], is_oversampled=True))
    tilt = rng.choice((0, 0, rng.uniform(0.2, 0.6))) * rng.choice((1, -1))
    axis = rng.choice((1j, 1j, 1j, -1j, 1))
    directions = [axis * cmath.rect(1, tilt), -axis * cmath.rect(1, -tilt)][: rng.choice((1, 2, 2, 2))]
    radius, aspect = rng.uniform(0.85, 1.25), rng.choice((rng.uniform(0.4, 0.7), rng.uniform(0.4, 1)))
    has_circles, has_bold_front = rng.random() < 0.75, rng.random() < 0.4
    distance = radius * aspect + style.font_style.cap_height / 2 + rng.uniform(0.35, 0.9)
    for direction in directions:
        centre = Node(direction * distance, is_oversampled=True)
        ring = depiction.add_ring(_sample_polygon(centre.position, direction * 1j * radius, aspect, rng))
        edges = depiction.edges[-len(ring) :]
        if has_circles:
            depiction.circled_rings.append(ring)
            centre.circle_gap = rng.choice((0, 0, rng.uniform(0, 0.85))) * radius * aspect
        else:
            for edge in edges[1::2]:
                edge.kind = BondKind.DOUBLE
        depiction.add_node(centre, metal, BondKind.SINGLE if rng.random() < 0.9 else BondKind.DASHED)
        if has_circles and has_bold_front:
            midpoint_ys = [depiction.get_ring_centre([edge.start, edge.end]).imag for edge in edges]
            front = midpoint_ys.index(max(midpoint_ys))
            mark_front_edges(edges[front - 1], edges[front], edges[(front + 1) % len(edges)])
        for index in rng.sample(ring, rng.choice((0, 1, 1, 2, len(ring)))):
            offset = normalise_vector(depiction.nodes[index].position - centre.position)
            _try_add_node(depiction, index, offset, [])
    for _ in range(3 if len(directions) == 1 else 2 * bool(tilt)):
        _add_ligand(depiction, metal, rng)
    return depiction


def add_metal_centre(depiction: Depiction, rng: Random) -> None:
    """Replace a random atom of `depiction` by a metal, and add ligands where there is space."""
    index = rng.randrange(len(depiction.nodes))
    if not (node := depiction.nodes[index]).span:
        depiction.nodes[index] = Node(node.position, [rng.choice(METALS)], is_oversampled=True)
        for _ in range(rng.randint(2, 4)):
            _add_ligand(depiction, index, rng)


def _sample_polygon(centre: complex, major_axis: complex, aspect: float, rng: Random) -> list[complex]:
    """Return five or six vertices on an ellipse whose minor semi-axis is `aspect` times `major_axis`."""
    vertex_count, phase = rng.choice((5, 5, 5, 5, 6)), rng.choice((0, 0, 0.5, rng.random())) * math.pi
    vertices = [cmath.rect(1, phase + step * math.tau / vertex_count) for step in range(vertex_count)]
    return [centre + major_axis * complex(vertex.real, vertex.imag * aspect) for vertex in vertices]


def _add_ligand(depiction: Depiction, metal: int, rng: Random) -> None:
    kind = rng.choice(LIGAND_BONDS)
    direction = depiction.find_free_direction(metal, depiction.get_neighbours()[metal])
    offset = direction * cmath.rect(rng.uniform(1.1, 1.6), rng.gauss(0, 0.25))
    if _try_add_node(depiction, metal, offset, lexicon.parse_group(rng.choice(LIGANDS))):
        ligand = len(depiction.nodes) - 1
        start, end = (ligand, metal) if kind is BondKind.DATIVE else (metal, ligand)
        depiction.edges[-1] = Edge(start, end, kind)


def _try_add_node(depiction: Depiction, parent: int, offset: complex, parts: list[str]) -> bool:
    """Add a node at `offset` from `parent` unless another node is too close; return whether it was added."""
    position = depiction.nodes[parent].position + offset
    if has_space := all(abs(node.position - position) > 0.85 for node in depiction.nodes):
        depiction.add_node(Node(position, parts), parent)
    return has_space
