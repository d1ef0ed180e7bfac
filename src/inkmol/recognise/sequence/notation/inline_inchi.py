"""Writes and parses InChI in drawing order, with every other layer inlined in the connection layer.

Atoms are numbered as they are visited. Each number is followed by that atom's entries of the other layers:
element and hydrogens, isotope (/i), tetrahedral parity (/t) and double bond parity (/b). An earlier number
closes a ring. Alanine can be `-1CH3-2CH/t+(-3NH2)-4C(-5O)-6OH`. A model then neither counts the formula
in advance nor looks atoms up again, and the layers cannot disagree. The format covers one neutral fragment.
"""

from typing import NamedTuple

from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.drawn_inchi import Skeleton
from inkmol.recognise.sequence.notation.stereo import DrawnStereo
from inkmol.recognise.sequence.notation.tokens import HYDROGEN_SUFFIXES, INCHI_PREFIX, INLINE_ATOMS
from inkmol.recognise.sequence.notation.traversal import Traversal


class InlineLayers(NamedTuple):
    """A `skeleton` with sorted bonds, and by atom index its mass numbers and parities.

    `is_anticlockwise` is the sense of an atom's neighbours in ascending order, with hydrogen last. `is_trans`
    relates the lowest-numbered substituents of the double bond between an atom and an earlier one.
    """

    skeleton: Skeleton
    isotopes: dict[int, int]
    is_anticlockwise: dict[int, bool]
    is_trans: dict[int, bool]


def write_inline_inchi(layout: Layout, traversal: Traversal) -> str | None:
    """Return the text of `layout` in the order of `traversal`; None if it has several fragments or ions."""
    atoms, stereo = layout.atoms, DrawnStereo(layout, traversal)
    has_ion = any(
        atom.charge and not any(atom.charge * atoms[other].charge < 0 for other in stereo.orders[index])
        for index, atom in enumerate(atoms)
    )
    if has_ion or len(traversal.roots) > 1 or sum(atom.charge for atom in atoms) != 0:
        return None
    is_trans = {}
    for bond in stereo.find_double_bonds():
        first, second = (stereo.find_substituents(*pair)[0] for pair in (bond, bond[::-1]))
        is_trans[bond[1]] = stereo.is_right_of_bond(bond, first) != stereo.is_right_of_bond(bond, second)

    def write_subtree(index: int) -> str:
        atom, rank = atoms[index], stereo.ranks[index]
        text = f"-{rank + 1}{atom.element}{HYDROGEN_SUFFIXES[min(stereo.count_hydrogens(index), 4)]}"
        text += f"/i{atom.isotope}" if atom.isotope else ""
        neighbours = [*sorted(stereo.orders[index], key=stereo.ranks.__getitem__), index]
        for layer, parity in ("/t", stereo.is_anticlockwise(index, neighbours)), ("/b", is_trans.get(index)):
            text += "" if parity is None else layer + "-+"[parity]
        closures = sorted(stereo.ranks[other] for other in traversal.closures[index])
        text += "".join(f"-{other + 1}" for other in closures if other < rank)
        *branches, last_branch = list(map(write_subtree, traversal.children[index])) or [""]
        return text + (f"({','.join(branches)})" if branches else "") + last_branch

    return INCHI_PREFIX + write_subtree(traversal.roots[0])


def parse_inline_layers(tokens: list[str]) -> InlineLayers | None:
    """Parse `tokens`. Return None unless atoms are numbered consecutively, and bonds form a simple graph."""
    elements: list[str] = []
    parities: dict[str, dict[int, bool]] = {"/t": {}, "/b": {}}
    hydrogen_counts, isotopes, bonds, branch_stack, atom = [], {}, [], [], -1
    for token, next_token in zip(tokens, [*tokens[1:], ""], strict=False):
        is_new_atom = token == f"-{len(elements) + 1}"
        if is_new_atom != (next_token in INLINE_ATOMS) or (atom < 0 and not is_new_atom):
            return None
        if is_new_atom:
            bonds += [(atom, len(elements))] * (atom >= 0)
            atom, (element, hydrogen_count) = len(elements), INLINE_ATOMS[next_token]
            elements.append(element)
            hydrogen_counts.append(hydrogen_count)
        elif token.startswith("-"):
            bonds.append((int(token[1:]) - 1, atom))
        elif token.startswith("/i"):
            isotopes[atom] = int(token[2:])
        elif token[:2] in parities:
            parities[token[:2]][atom] = token[2] == "+"
        elif token == "(":
            branch_stack.append(atom)
        elif token in (",", ")"):
            if not branch_stack:
                return None
            atom = branch_stack.pop() if token == ")" else branch_stack[-1]
    if branch_stack or not bonds or len({(start, end) for start, end in bonds if start < end}) < len(bonds):
        return None
    skeleton = Skeleton(elements, hydrogen_counts, sorted(bonds), sum(hydrogen_counts))
    return InlineLayers(skeleton, isotopes, parities["/t"], parities["/b"])
