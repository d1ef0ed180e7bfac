"""Reads bond orders and stereochemistry from a layout's coordinates and bond kinds."""

from collections import defaultdict

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import cross_product
from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.traversal import Z_OFFSETS, Traversal

BOND_ORDERS = {BondKind.DOUBLE: 2, BondKind.CROSSED: 2, BondKind.TRIPLE: 3}
MIN_TRANS_RING_SIZE = 8


class DrawnStereo:
    """The geometry of `layout`, whose atoms are visited by `traversal`.

    `orders` has the bond orders by atom index and neighbour index, and `ranks` each atom's index in the
    traversal. Neither includes drawn hydrogens.
    """

    def __init__(self, layout: Layout, traversal: Traversal) -> None:
        self._layout, self._traversal = layout, traversal
        self.ranks = {atom: rank for rank, atom in enumerate(traversal.order)}
        self.orders: dict[int, dict[int, int]] = defaultdict(dict)
        for start, end, kind in layout.bonds:
            if start in self.ranks and end in self.ranks:
                self.orders[start][end] = self.orders[end][start] = BOND_ORDERS.get(kind, 1)
        self._z_offsets = {(i, j): Z_OFFSETS[kind] for i, j, kind in layout.bonds if kind in Z_OFFSETS}

    def count_hydrogens(self, atom: int) -> int:
        """Return the count of hydrogens on `atom`, implicit or drawn."""
        return self._layout.atoms[atom].hydrogens + len(self._traversal.hydrogens[atom])

    def is_anticlockwise(self, centre: int, neighbours: list[int]) -> bool | None:
        """Return the sense of the last three `neighbours` from the first; None if `centre` has no wedge.

        In `neighbours`, `centre` itself represents a hydrogen or a lone pair, if it has one.
        """
        substitutes = self._traversal.hydrogens[centre] or [centre] * (len(neighbours) < 5)
        atoms = [atom for other in neighbours for atom in (substitutes if other == centre else [other])]
        if len(atoms) != 4 or not any((centre, other) in self._z_offsets for other in atoms):
            return None
        (origin, z0), *others = (
            (self._get_position(i), self._z_offsets.get((centre, i), 0.0)) for i in atoms
        )
        (a, za), (b, zb), (c, zc) = ((position - origin, z - z0) for position, z in others)
        return za * cross_product(b, c) + zb * cross_product(c, a) + zc * cross_product(a, b) > 0

    def find_double_bonds(self) -> list[tuple[int, int]]:
        """Return the double bonds whose geometry is specified, and their atoms, in traversal order."""
        bonds = (
            (start, end) if self.ranks[start] < self.ranks[end] else (end, start)
            for start, end, kind in self._layout.bonds
            if kind is BondKind.DOUBLE and not self._is_in_rigid_ring(start, end)
            if self.find_substituents(start, end) and self.find_substituents(end, start)
        )
        return sorted(bonds, key=lambda bond: self.ranks[bond[0]])

    def find_substituents(self, atom: int, partner: int) -> list[int]:
        """Return the neighbours of `atom` but `partner`, by rank; none if their bond is not stereogenic."""
        atoms, orders = self._layout.atoms, self.orders
        substituents = sorted(orders[atom].keys() - {partner}, key=self.ranks.__getitem__)
        is_terminal_pair = len(substituents) == 2 and all(len(orders[other]) == 1 for other in substituents)
        is_symmetric = is_terminal_pair and len({atoms[other][2:] for other in substituents}) == 1
        is_planar = atoms[atom].element in ("C", "N") and all(orders[atom][i] == 1 for i in substituents)
        return substituents if is_planar and not is_symmetric else []

    def is_right_of_bond(self, bond: tuple[int, int], atom: int) -> bool:
        """Return whether `atom` is to the right of the line through `bond`."""
        start, end = map(self._get_position, bond)
        return cross_product(end - start, self._get_position(atom) - start) > 0

    def _is_in_rigid_ring(self, start: int, end: int) -> bool:
        return any(
            start in ring and end in ring and (is_aromatic or len(ring) < MIN_TRANS_RING_SIZE)
            for ring, is_aromatic in self._layout.rings
        )

    def _get_position(self, atom: int) -> complex:
        return complex(*self._layout.atoms[atom][:2])
