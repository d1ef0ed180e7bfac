"""Geometric augmentation: the irregular shapes of manually edited drawings. Lengths are in bond lengths."""

import cmath
import math
from random import Random

import numpy as np

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import compute_segment_distances, normalise_vector
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Edge, Node, compute_clearances, to_coordinates
from inkmol.render.style import Style
from inkmol.render.typeset import measure_label_span

METHYL_BOND_KINDS = (BondKind.SINGLE, BondKind.WEDGE, BondKind.HASH)
BRIDGE_LABELS: tuple[list[str], ...] = ([], [], [], [], ["N"], ["O"], ["C", "H_2"])
BRANCH_ANGLES_DEGREES = (-90, 0, 90), (-90, 0, 90), (-70, 0, 70), (-55, 55)


def augment_geometry(depiction: Depiction, style: Style, rng: Random) -> None:
    """Move nodes of `depiction`, and add and remove bonds, at random.

    An inserted linker's size depends on `style`.
    """
    for _ in range(rng.choice((0, 0, 1, 3, 6))):
        _move_branch(depiction, rng)
    if rng.random() < 0.2:
        _insert_linker(depiction, style, rng)
    for augment, probability in (
        (_distort_positions, 0.2),
        (_add_random_position_variations, 0.14),
        (_remove_ring_bond, 0.2),
        (_add_long_bond, 0.1),
        (_add_crowded_methyl, 0.08),
    ):
        if rng.random() < probability:
            augment(depiction, rng)


def add_bridge(depiction: Depiction, rng: Random) -> None:
    """Try to bridge a ring of `depiction` with one or two atoms. Bonds may cross, as in freehand cages."""
    if not depiction.rings or depiction.circled_rings or len(ring := rng.choice(depiction.rings)) < 5:
        return
    ring_index = rng.randrange(len(ring))
    bridgeheads = ring[ring_index], ring[ring_index - rng.choice((2, 3))]
    start, end = (depiction.nodes[index].position for index in bridgeheads)
    offset = cmath.rect(rng.uniform(0.3, 1.9), rng.uniform(0, math.tau))
    fractions = rng.choice(((0.5,), (0.25, 0.75), (0.1, 0.9)))
    if rng.random() < 0.5:  # as toolkits draw it: nearly straight, within the ring
        offset, fractions = (end - start) * 1j * rng.uniform(0.08, 0.2) * rng.choice((1, -1)), (0.5,)
    path = [start, *(start + (end - start) * fraction + offset for fraction in fractions), end]
    triples = zip(path, path[1:], path[2:], strict=False)
    bisectors = (normalise_vector(a - b) + normalise_vector(c - b) for a, b, c in triples)
    has_legible_angles = all(0.3 < abs(bisector) < 1.98 for bisector in bisectors)
    if has_legible_angles and _has_clearance(depiction, path):
        previous = bridgeheads[0]
        for position in path[1:-1]:
            previous = depiction.add_node(Node(position, [*rng.choice(BRIDGE_LABELS)]), previous)
        depiction.edges.append(Edge(previous, bridgeheads[1]))
        depiction.nodes[previous].is_oversampled = True
        if rng.random() < 0.7 and any(
            _try_add_short_methyl(depiction, previous, normalise_vector(offset), rng) for _ in range(3)
        ):
            depiction.nodes[previous].parts = []


def shorten_methyl_bonds(depiction: Depiction, rng: Random) -> None:
    """Shorten most of the bonds of `depiction` between an unlabelled terminal atom and an unlabelled one."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    for edge in depiction.edges:
        methyl, parent = sorted((edge.start, edge.end), key=lambda index: len(neighbours[index]))
        node, is_terminal = nodes[methyl], len(neighbours[methyl]) == 1 < len(neighbours[parent])
        # Oversampled ends are attachment points, position variations and crowded methyl groups.
        is_plain = not (node.parts or nodes[parent].parts or node.is_oversampled)
        if is_terminal and is_plain and rng.random() < 0.7:
            length = rng.uniform(0.28, 0.6) if edge.kind in METHYL_BOND_KINDS else rng.uniform(0.5, 0.8)
            bond = normalise_vector(depiction.get_vector(parent, methyl)) * length
            node.position, node.is_oversampled = nodes[parent].position + bond, True


def add_short_methyl(depiction: Depiction, rng: Random) -> None:
    """Try to add a short methyl bond in any direction, even into a ring, as on the bridge of a cage."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    for parent in rng.choices(range(len(nodes)), k=4):
        direction = cmath.rect(1, rng.randrange(12) * math.pi / 6)
        is_eligible = len(neighbours[parent]) in (2, 3) and not nodes[parent].parts
        bond_directions = depiction.get_directions(parent, neighbours[parent])
        has_space = all(abs(direction - other) > 0.9 for other in bond_directions)
        if is_eligible and has_space and _try_add_short_methyl(depiction, parent, direction, rng):
            return


def add_short_branch(depiction: Depiction, rng: Random) -> None:
    """Give a methyl of `depiction` two or three short bonds, so that it resembles a Y or a plus sign."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    for edge in rng.sample(depiction.edges, len(depiction.edges)):
        node = nodes[edge.end]
        is_methyl = len(neighbours[edge.end]) == 1 and edge.kind in METHYL_BOND_KINDS
        if not is_methyl or node.is_oversampled or node.charge:
            continue
        bond = normalise_vector(depiction.get_vector(edge.start, edge.end)) * rng.uniform(0.35, 0.8)
        offsets = [bond * cmath.rect(1, math.radians(angle)) for angle in rng.choice(BRANCH_ANGLES_DEGREES)]
        if all(_is_vacant(depiction, node.position + offset, 0.75, edge.end) for offset in offsets):
            node.parts, node.is_oversampled = [], True
            for offset in offsets:
                depiction.add_node(Node(node.position + offset * rng.uniform(0.9, 1.1)), edge.end)
            return


def add_stereo_hydrogens(depiction: Depiction, rng: Random) -> None:
    """Draw hydrogens as toolkits do: on the wedge of a stereocentre, and on some acyclic double bonds."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    ring_nodes = {index for ring in depiction.rings for index in ring}
    for edge in list(depiction.edges):
        ends = edge.start, edge.end
        if edge.kind in (BondKind.WEDGE, BondKind.HASH):
            parents, degree = [edge.start], 3
        elif edge.kind is BondKind.DOUBLE and ring_nodes.isdisjoint(ends) and rng.random() < 0.6:
            parents, degree = [*ends], 2
        else:
            continue
        for parent in (index for index in parents if len(neighbours[index]) == degree):
            position = nodes[parent].position + depiction.find_free_direction(parent, neighbours[parent])
            if not nodes[parent].parts and _is_vacant(depiction, position, 0.62, parent):
                neighbours[parent].append(hydrogen := depiction.add_node(Node(position, ["H"]), parent))
                if edge.kind is not BondKind.DOUBLE:
                    depiction.edges[-1].kind, edge.kind = edge.kind, BondKind.SINGLE
                    nodes[hydrogen].is_oversampled = True


def add_position_variation(
    depiction: Depiction, ring: list[int], parts: list[str], rng: Random
) -> int | None:
    """Add a substituent labelled `parts` whose bond ends inside `ring`, denoting any ring position.

    Return the index of its node in `depiction`, or None if there is no space for it.
    """
    centre, ring_index = depiction.get_ring_centre(ring), rng.randrange(len(ring))
    apothem = depiction.get_ring_centre([ring[ring_index], ring[ring_index - 1]]) - centre
    outwards = normalise_vector(apothem) * cmath.rect(1, rng.choice((0, rng.gauss(0, 0.12))))
    position = centre + outwards * (abs(apothem) + rng.uniform(0.5, 1.15))
    label_step = -0.25 if outwards.real < -0.15 else 0.25
    label_points = [position + label_step * step for step in range(len("".join(parts)) // 2 + 1)]
    if any(abs(node.position - point) < 0.62 for node in depiction.nodes for point in label_points):
        return None
    gap = abs(apothem) * rng.uniform(-0.1, 0.6)
    inner = Node(centre, circle_gap=gap) if ring in depiction.circled_rings else Node(centre + outwards * gap)
    inner.is_oversampled = True
    return depiction.add_node(Node(position, parts), depiction.add_node(inner))


def _add_random_position_variations(depiction: Depiction, rng: Random) -> None:
    rings = [ring for ring in depiction.rings if len(ring) > 4]
    for ring in rng.sample(rings, min(len(rings), rng.randint(1, 3))):
        count = (
            rng.choice(("", "~")) + rng.choice("nnnmmpqrstxy") if rng.random() < 0.7 else rng.choice("2345")
        )
        multiple = f"({lexicon.sample_variable(rng)})_{count}"
        parts = rng.choice(([lexicon.sample_variable(rng)], [multiple], lexicon.sample_end_group(rng), []))
        add_position_variation(depiction, ring, parts, rng)


def _try_add_short_methyl(depiction: Depiction, parent: int, direction: complex, rng: Random) -> bool:
    """Bond a methyl to the node `parent` along the unit vector `direction`, and return whether it fitted."""
    position = depiction.nodes[parent].position + direction * rng.uniform(0.3, 0.6)
    depiction.add_node(Node(position, is_oversampled=True), parent)
    if not (has_clearance := bool(compute_clearances(*depiction.to_arrays())[-1].min() > 0.16)):
        del depiction.nodes[-1], depiction.edges[-1]
    return has_clearance


def _is_vacant(depiction: Depiction, position: complex, radius: float, parent: int) -> bool:
    """Return whether no node of `depiction` other than `parent` is within `radius` of `position`."""
    nodes = enumerate(depiction.nodes)
    return all(index == parent or abs(node.position - position) > radius for index, node in nodes)


def _has_clearance(depiction: Depiction, path: list[complex]) -> bool:
    """Return whether `path`, which joins two nodes, avoids the other nodes, and its vertices all bonds."""
    (coordinates, edges), vertices = depiction.to_arrays(), to_coordinates(path)
    node_distances = compute_segment_distances(coordinates, vertices[:-1], vertices[1:])
    vertex_distances = compute_segment_distances(vertices[1:-1], *coordinates[edges.T])
    return bool((node_distances < 0.2).sum() == 2 and vertex_distances.min(initial=1) > 0.25)


def _remove_ring_bond(depiction: Depiction, rng: Random) -> None:
    """Open a ring, so that the network does not learn that atoms one bond length apart are bonded."""
    if depiction.rings and not depiction.circled_rings:
        neighbours = depiction.get_neighbours()
        ring = {index for index in rng.choice(depiction.rings) if len(neighbours[index]) > 1}
        if edges := [edge for edge in depiction.edges if edge.start in ring and edge.end in ring]:
            depiction.edges.remove(edge := rng.choice(edges))
            depiction.nodes[edge.start].is_oversampled = True


def _add_long_bond(depiction: Depiction, rng: Random) -> None:
    """Bond two distant nodes, as when a macrocycle is closed."""
    for _ in range(12):
        first, second = rng.sample(range(len(depiction.nodes)), 2)
        start, end = depiction.nodes[first], depiction.nodes[second]
        is_eligible = 1.8 < abs(start.position - end.position) < 3.6 and not start.span and not end.span
        if is_eligible and _has_clearance(depiction, [start.position, end.position]):
            depiction.edges.append(Edge(first, second))
            return


def _try_move_nodes(depiction: Depiction, new_positions: dict[int, complex]) -> bool:
    """Move nodes to `new_positions` unless they collide with the others; return whether they were moved."""
    coordinates, edges = depiction.to_arrays(new_positions)
    clearances = compute_clearances(coordinates, edges)
    is_moved = np.array([index in new_positions for index in range(len(depiction.nodes))])
    if clearances[is_moved[:, None] != is_moved[edges].all(1)].min(initial=1) < 0.5:
        return False
    for index, position in new_positions.items():
        depiction.nodes[index].position = position
    return True


def _move_branch(depiction: Depiction, rng: Random) -> None:
    """Rotate and stretch one acyclic bond with the nodes beyond it, as authors do to avoid overlaps."""
    nodes, edge = depiction.nodes, rng.choice(depiction.edges)
    if (branch := depiction.find_branch(edge.start, edge.end)) is None:
        return
    pivot, bond = nodes[edge.start].position, depiction.get_vector(edge.start, edge.end)
    rotation = cmath.rect(1, math.radians(rng.choice((0, 0, 30, -30, 60, -60, rng.uniform(-40, 40)))))
    siblings = [index for index in depiction.get_neighbours()[edge.start] if index != edge.end]
    fixed_directions = depiction.get_directions(edge.start, siblings)
    if len(siblings) == 1 and abs(fixed_directions[0] + normalise_vector(bond) * rotation) < 0.3:
        return  # the vertex would become invisible between two collinear bonds
    length = rng.choice((1, rng.uniform(0.7, 1.5), rng.uniform(1, 1.5), rng.uniform(1.2, 3)))
    shift = normalise_vector(bond) * (length - abs(bond))
    new_positions = {index: pivot + (nodes[index].position + shift - pivot) * rotation for index in branch}
    _try_move_nodes(depiction, new_positions)


def _insert_linker(depiction: Depiction, style: Style, rng: Random) -> None:
    """Replace an atom of a horizontal chain by a label that is bonded at both ends."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    xs = [node.position.real for node in nodes]
    for index in rng.sample(range(len(nodes)), len(nodes)):
        if len(neighbours[index]) != 2:
            continue
        left, right = sorted(neighbours[index], key=xs.__getitem__)
        if xs[left] + 0.4 < xs[index] < xs[right] - 0.4 and (branch := depiction.find_branch(index, right)):
            parts = lexicon.parse_group(rng.choice(lexicon.LINKERS))
            span = measure_label_span(parts, style.font_style)
            if _try_move_nodes(depiction, {member: nodes[member].position + span for member in branch}):
                nodes[index].parts, nodes[index].span = parts, span
            return


def _distort_positions(depiction: Depiction, rng: Random) -> None:
    scale_y, sigma = rng.uniform(0.78, 1.2), rng.choice((0, 0.02, 0.05))
    for node in depiction.nodes:
        jitter = complex(rng.gauss(0, sigma), rng.gauss(0, sigma))
        node.position = complex(node.position.real, node.position.imag * scale_y) + jitter


def _add_crowded_methyl(depiction: Depiction, rng: Random) -> None:
    """Add a methyl group that almost touches another vertex or bond, as in crowded drawings."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    for parent in rng.sample(range(len(nodes)), min(6, len(nodes))):
        targets = [node for index, node in enumerate(nodes) if index not in neighbours[parent]]
        offsets = [node.position - nodes[parent].position for node in targets if not node.parts]
        offsets = [offset for offset in offsets if 1.05 < abs(offset) < 1.8]
        if offsets and len(neighbours[parent]) == 2 and not nodes[parent].span:
            offset = rng.choice(offsets)
            offset += cmath.rect(rng.uniform(0.22, 0.5), cmath.phase(-offset) + rng.gauss(0, 0.6))
            directions = depiction.get_directions(parent, neighbours[parent])
            if all(abs(direction - normalise_vector(offset)) > 0.45 for direction in directions):
                kind = rng.choice((BondKind.SINGLE,) * 4 + (BondKind.WEDGE, BondKind.HASH))
                depiction.add_node(Node(nodes[parent].position + offset, is_oversampled=True), parent, kind)
                if compute_clearances(*depiction.to_arrays())[-1].min() > 0.18:
                    return
                del nodes[-1], depiction.edges[-1]
