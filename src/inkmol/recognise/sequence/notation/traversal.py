"""Orders a molecule's atoms by their positions in the image, so that a model learns no canonical order."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

from inkmol.core.components import find_connected_components
from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Layout

Y_WEIGHT = 0.12  # of two atoms with a similar x, the upper one comes first
Z_OFFSETS = {BondKind.WEDGE: 1.0, BondKind.HASH: -1.0}


class Traversal(NamedTuple):
    """A depth-first forest: the atoms in `order` of visit, and the first atom of each fragment in `roots`.

    Each atom has its `children`, and its ring `closures`: its other neighbours except the parent. Its drawn
    `hydrogens` are not visited, so that a text is the same whether or not they are drawn.
    """

    order: list[int]
    roots: list[int]
    children: list[list[int]]
    closures: list[list[int]]
    hydrogens: list[list[int]]


def traverse_layout(layout: Layout, positions: Sequence[complex]) -> Traversal:
    """Traverse `layout` from the leftmost of `positions`: smaller branch first, rings clockwise.

    At a stereocentre the branches are in angular order, so that its parity follows from its wedge alone.
    """
    neighbours: list[list[int]] = [[] for _ in positions]
    for start, end, _ in layout.bonds:
        neighbours[start].append(end)
        neighbours[end].append(start)
    traversal = Traversal([], [], [[] for _ in positions], [[] for _ in positions], [[] for _ in positions])
    unvisited = set(range(len(positions)))
    for index, atom in enumerate(layout.atoms):
        if atom[2:] == ("H", 0, 0, 0) and len(neighbours[index]) == 1:
            traversal.hydrogens[neighbours[index][0]].append(index)
            neighbours[neighbours[index][0]].remove(index)
            unvisited.remove(index)
    stereocentres = {start for start, _, kind in layout.bonds if kind in Z_OFFSETS}

    def rank_branch(atom: int, child: int, direction: complex) -> tuple[int, float]:
        seeds = [] if atom in stereocentres else [child]
        branches = find_connected_components(seeds, lambda i: unvisited.intersection(neighbours[i]))
        angle = cmath.phase((positions[child] - positions[atom]) * direction.conjugate())
        return sum(map(len, branches)), angle

    def visit_atom(atom: int, parent: int | None) -> None:
        unvisited.remove(atom)
        traversal.order.append(atom)
        for neighbour in neighbours[atom]:
            if neighbour != parent and neighbour not in unvisited:
                traversal.closures[atom].append(neighbour)
                traversal.closures[neighbour].append(atom)
        direction = 1 if parent is None else positions[atom] - positions[parent]
        children = [neighbour for neighbour in neighbours[atom] if neighbour in unvisited]
        if len(children) > 1:
            children.sort(key=lambda child: rank_branch(atom, child, direction))
        for child in children:
            if child in unvisited:
                traversal.children[atom].append(child)
                visit_atom(child, atom)

    while unvisited:
        traversal.roots.append(min(unvisited, key=lambda i: positions[i].real + Y_WEIGHT * positions[i].imag))
        visit_atom(traversal.roots[-1], None)
    return traversal
