"""The tokens that can continue a layered drawing-order InChI, so that its layers agree with its formula."""

from collections.abc import Collection
from typing import NamedTuple

from inkmol.recognise.sequence.notation.bond_orders import VALENCES
from inkmol.recognise.sequence.notation.drawn_inchi import parse_formula

SEPARATORS = ("/c", "-", "(", ",", ")")


class LayeredPrefix(NamedTuple):
    """The state of a text after its `last_token`, within the `layer` "/c", "/h" or "" for the formula.

    `elements` are those of the `formula`. `bonded` has the neighbours of each atom, or None if it is not yet
    visited. The connection layer continues from `atom`.
    """

    last_token: str = ""
    layer: str = ""
    formula: str = ""
    elements: tuple[str, ...] = ()
    bonded: tuple[frozenset[int] | None, ...] = ()
    atom: int = -1
    branch_stack: tuple[int, ...] = ()

    def append_token(self, token: str) -> "LayeredPrefix":
        """Return the state after `token`, which must be one of `list_allowed_tokens` or a special token."""
        prefix, stack = self._replace(last_token=token), self.branch_stack
        if token == "/c":
            elements = tuple(parse_formula(self.formula)[0])
            return prefix._replace(layer=token, elements=elements, bonded=(None,) * len(elements))
        if token == "/h":
            return prefix._replace(layer=token)
        if not self.layer:
            return prefix._replace(formula=self.formula + token * token.isalnum())
        if self.layer == "/c" and token.isdigit() and 0 < int(token) <= len(self.elements):
            atom, bonded = int(token) - 1, list(self.bonded)
            bonded[atom] = bonded[atom] or frozenset()
            for start, end in ((self.atom, atom), (atom, self.atom)) if self.atom >= 0 else ():
                bonded[start] = (bonded[start] or frozenset()) | {end}
            return prefix._replace(atom=atom, bonded=tuple(bonded))
        if token == "(":
            return prefix._replace(branch_stack=(*stack, self.atom))
        if token in (",", ")") and stack:
            return prefix._replace(atom=stack[-1], branch_stack=stack if token == "," else stack[:-1])
        return prefix

    def list_allowed_tokens(self) -> Collection[str] | None:
        """Return the tokens that can follow, or None for any."""
        if not self.layer:
            return None
        if self.layer == "/h":
            return [*"H,-", "<end>", *map(str, range(1, max(len(self.elements), 4) + 1))]
        if self.last_token in SEPARATORS:
            return [str(atom + 1) for atom in self._list_next_atoms()]
        tokens = ["-", "("] if self._has_free_valence(self.atom) else []
        if self.branch_stack:
            return [*tokens, ",", ")"]
        return tokens if None in self.bonded else [*tokens, "/h", "<end>"]

    def _list_next_atoms(self) -> list[int]:
        """Return the first unvisited atom of each element, and the visited atoms that can close a ring."""
        first_unvisited: dict[str, int] = {}
        closures = []
        for atom, neighbours in enumerate(self.bonded):
            if neighbours is None:
                first_unvisited.setdefault(self.elements[atom], atom)
            elif atom != self.atom and self.atom not in neighbours and self._has_free_valence(atom):
                closures.append(atom)
        return [*first_unvisited.values(), *closures]

    def _has_free_valence(self, atom: int) -> bool:
        return atom >= 0 and len(self.bonded[atom] or ()) < max(VALENCES.get(self.elements[atom], (8,)))
