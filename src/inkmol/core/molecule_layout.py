"""The 2D layout of a molecule: the input of the renderer and of the sequence notations."""

from typing import NamedTuple

from inkmol.core.drawing import BondKind


class Atom(NamedTuple):
    """An atom at `x`, `y` in bond lengths, y down. `element` is an element symbol or a variable's name."""

    x: float
    y: float
    element: str
    hydrogens: int
    charge: int
    isotope: int


class Layout(NamedTuple):
    """A molecule with coordinates. A bond is (start, end, kind), and a ring (atom indices, is aromatic)."""

    atoms: list[Atom]
    bonds: list[tuple[int, int, BondKind]]
    rings: list[tuple[list[int], bool]]
