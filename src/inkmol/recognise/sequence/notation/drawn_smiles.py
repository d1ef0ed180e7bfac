"""Writes SMILES in drawing order, with the Kekulé form and stereochemistry that the drawing shows."""

import itertools

from inkmol.core.drawing import PLACEHOLDER, BondKind
from inkmol.core.molecule_layout import Atom, Layout
from inkmol.recognise.sequence.notation.stereo import DrawnStereo
from inkmol.recognise.sequence.notation.traversal import Traversal

ORGANIC_SUBSET_VALENCES = {"B": (3,), "C": (4,), "N": (3,), "O": (2,), "P": (3, 5), "S": (2, 4, 6)}
ORGANIC_SUBSET_VALENCES |= dict.fromkeys(("F", "Cl", "Br", "I"), (1,))
CHIRALITY_SYMBOLS = {None: "", True: "@", False: "@@"}


def write_smiles(layout: Layout, traversal: Traversal, has_circles: bool) -> str | None:
    """Write `layout` in the order of `traversal`. Return None for dative bonds, which have no token.

    With `has_circles` the drawing shows no Kekulé form, so aromatic atoms are written in lower case.
    """
    if any(kind is BondKind.DATIVE for *_, kind in layout.bonds):
        return None
    stereo = DrawnStereo(layout, traversal)
    orders, directions = stereo.orders, _assign_bond_directions(stereo)
    circled_rings = [ring for ring, is_aromatic in layout.rings if is_aromatic and has_circles]
    open_rings: dict[tuple[int, int], int] = {}

    def write_bond(start: int, end: int) -> str:
        if any(start in ring and end in ring for ring in circled_rings):
            return directions.get((start, end), "")
        return directions.get((start, end)) or ("", "=", "#")[orders[start][end] - 1]

    def write_subtree(index: int, parent: int | None) -> str:
        atom, closures, children = layout.atoms[index], traversal.closures[index], traversal.children[index]
        neighbours = [*([] if parent is None else [parent]), index, *closures, *children]
        chirality = CHIRALITY_SYMBOLS[stereo.is_anticlockwise(index, neighbours)]
        atom = atom._replace(hydrogens=stereo.count_hydrogens(index))
        text = _write_atom(
            atom, sum(orders[index].values()), chirality, any(index in ring for ring in circled_rings)
        )
        used_numbers = set(open_rings.values())
        for other in closures:
            if (ring_number := open_rings.pop((other, index), None)) is None:
                used_numbers.add(ring_number := next(n for n in itertools.count(1) if n not in used_numbers))
                open_rings[index, other] = ring_number
                text += write_bond(index, other)
            text += str(ring_number) if ring_number < 10 else f"%{ring_number}"
        branches = [write_bond(index, child) + write_subtree(child, index) for child in children]
        return text + "".join(f"({branch})" for branch in branches[:-1]) + "".join(branches[-1:])

    return ".".join(write_subtree(root, None) for root in traversal.roots)


def _write_atom(atom: Atom, bond_order_sum: int, chirality: str, is_aromatic: bool) -> str:
    if PLACEHOLDER.fullmatch(atom.element):
        return f"[{atom.element}]"
    valence = next((v for v in ORGANIC_SUBSET_VALENCES.get(atom.element, ()) if v >= bond_order_sum), None)
    symbol = atom.element.lower() if is_aromatic else atom.element
    is_ambiguous = is_aromatic and atom.element != "C" and atom.hydrogens
    is_plain = not (atom.charge or atom.isotope or chirality or is_ambiguous)
    if is_plain and valence == bond_order_sum + atom.hydrogens:
        return symbol
    hydrogens = {0: "", 1: "H"}.get(atom.hydrogens, f"H{atom.hydrogens}")
    charge = {0: "", 1: "+", -1: "-"}.get(atom.charge, f"{atom.charge:+}")
    return f"[{atom.isotope or ''}{symbol}{chirality}{hydrogens}{charge}]"


def _assign_bond_directions(stereo: DrawnStereo) -> dict[tuple, str]:
    """Map each (start, end) of a single bond that specifies a double bond's geometry to its slash.

    A bond between two stereogenic double bonds serves both, so they must agree on its direction.
    """
    ranks, double_bonds = stereo.ranks, stereo.find_double_bonds()
    stereo_atoms = {atom for bond in double_bonds for atom in bond}
    is_upward: dict[tuple[int, int], bool] = {}
    for start, end in double_bonds:
        sides = {}
        for atom, partner in ((start, end), (end, start)):
            substituents = stereo.find_substituents(atom, partner)
            for other in [other for other in substituents if other in stereo_atoms] or substituents[:1]:
                sides[atom, other] = stereo.is_right_of_bond((start, end), other)
        atom, other = anchor = next((pair for pair in sides if pair in is_upward), next(iter(sides)))
        is_flipped = sides[anchor] != is_upward.get(anchor, ranks[other] > ranks[atom])
        for (atom, other), side in sides.items():
            is_upward[atom, other], is_upward[other, atom] = side != is_flipped, side == is_flipped
    return {pair: "/" if is_upward[pair] else "\\" for pair in is_upward}
