"""Random changes to a layout, which cover the ways in which drawing programs differ."""

import cmath
import math
from random import Random

import numpy as np

from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.traversal import Z_OFFSETS
from inkmol.render.depiction import compute_clearances
from inkmol.train.sequence.config import VariantConfig

MIN_CLEARANCE_BONDS = 0.45  # from a moved atom to the other bonds
DENSE_VARIABLE_RATE_RANGE = 0.08, 0.3


def vary_layout(layout: Layout, variants: VariantConfig, rng: Random) -> Layout:
    """Return `layout` in a random orientation, with the changes that `variants` selects."""
    layout = _transform_layout(layout, rng.random() < variants.level, rng)
    for probability, change_layout in (
        (variants.crossed_bonds, _cross_double_bonds),
        (variants.bent_bonds, _bend_terminal_bonds),
        (variants.moved_wedges, _move_wedges),
        (variants.dense_variables, _add_variables),
    ):
        if rng.random() < probability:
            layout = change_layout(layout, rng)
    return layout


def _cross_double_bonds(layout: Layout, rng: Random) -> Layout:
    """Mark the geometry of most acyclic, non-terminal double bonds as unknown."""
    bonds, ends = list(layout.bonds), [atom for bond in layout.bonds for atom in bond[:2]]
    for index, (start, end, kind) in enumerate(bonds):
        is_inner = kind is BondKind.DOUBLE and min(ends.count(start), ends.count(end)) > 1
        if is_inner and not _is_ring_bond(layout, start, end) and rng.random() < 0.7:
            bonds[index] = start, end, BondKind.CROSSED
    return layout._replace(bonds=bonds)


def _move_wedges(layout: Layout, rng: Random) -> Layout:
    """Move each wedge to a random single bond of its stereocentre, usually acyclic, with a random sense."""
    bonds = list(layout.bonds)
    for index, (centre, neighbour, kind) in enumerate(layout.bonds):
        if kind in Z_OFFSETS:
            bonds[index] = centre, neighbour, BondKind.SINGLE
            candidates = [
                i for i, bond in enumerate(bonds) if centre in bond[:2] and bond[2] is BondKind.SINGLE
            ]
            weights = [1 if _is_ring_bond(layout, *bonds[i][:2]) else 12 for i in candidates]
            [chosen] = rng.choices(candidates, weights)
            bonds[chosen] = centre, sum(bonds[chosen][:2]) - centre, rng.choice(list(Z_OFFSETS))
    return layout._replace(bonds=bonds)


def _is_ring_bond(layout: Layout, start: int, end: int) -> bool:
    return any(start in ring and end in ring for ring, _ in layout.rings)


def _transform_layout(layout: Layout, is_level: bool, rng: Random) -> Layout:
    """Randomly mirror and rotate `layout`. If `is_level`, its long axis is near the horizontal."""
    mirror, step = rng.choice((-1, 1)), math.pi / 6
    positions = np.array([complex(atom.x, mirror * atom.y) for atom in layout.atoms])
    angle = rng.randrange(12) * step if rng.random() < 0.75 else rng.uniform(0, math.tau)
    if is_level:
        axis_angle = cmath.phase(np.square(positions - positions.mean()).sum()) / 2
        tilt = rng.choices((0, -1, 1, rng.uniform(-1, 1)), (4, 1, 1, 2))[0]
        angle = (tilt - round(axis_angle / step)) * step + rng.choice((0, math.pi))
    rotated = (positions * cmath.rect(1, angle)).tolist()
    atoms = [atom._replace(x=z.real, y=z.imag) for atom, z in zip(layout.atoms, rotated, strict=True)]
    return layout._replace(atoms=atoms)


def _bend_terminal_bonds(layout: Layout, rng: Random) -> Layout:
    """Rotate and scale the terminal bonds of crowded atoms, which each program arranges differently."""
    atoms, edges = list(layout.atoms), np.array([bond[:2] for bond in layout.bonds])
    degrees, coordinates = np.bincount(edges.flatten()), np.array([atom[:2] for atom in atoms])
    for parent, index in (*edges, *edges[:, ::-1]):
        if degrees[index] == 1 and degrees[parent] > 2 and rng.random() < 0.25 * (degrees[parent] - 1):
            origin, moved = complex(*coordinates[parent]), coordinates.copy()
            factor = cmath.rect(rng.uniform(0.8, 1.05), rng.uniform(-1, 1) * math.pi / 6)
            position = origin + (complex(*coordinates[index]) - origin) * factor
            moved[index] = position.real, position.imag
            if compute_clearances(moved, edges)[index].min() > MIN_CLEARANCE_BONDS:
                coordinates, atoms[index] = moved, atoms[index]._replace(x=position.real, y=position.imag)
    return layout._replace(atoms=atoms)


def _add_variables(layout: Layout, rng: Random) -> Layout:
    """Replace random atoms without stereo or charge by indexed variables."""
    stereocentres = {start for start, _, kind in layout.bonds if kind in Z_OFFSETS}
    atoms, rate = list(layout.atoms), rng.uniform(*DENSE_VARIABLE_RATE_RANGE)
    for index, atom in enumerate(atoms):
        if index not in stereocentres and not (atom.charge or atom.isotope) and rng.random() < rate:
            name = rng.choice("RXYZ") + str(rng.randint(1, 20)) + rng.choice(("", rng.choice("abcdef")))
            atoms[index] = atom._replace(element=name, hydrogens=0)
    return layout._replace(atoms=atoms)
