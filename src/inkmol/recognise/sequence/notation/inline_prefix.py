"""The tokens that can continue an inline InChI, so that its numbers, connections and hydrogens agree."""

from typing import NamedTuple

from inkmol.recognise.sequence.notation.bond_orders import VALENCES
from inkmol.recognise.sequence.notation.tokens import INLINE_ATOMS, INLINE_TOKENS

ATTRIBUTE_TOKENS = tuple(token for token in INLINE_TOKENS if token.startswith("/"))
# How many bonds each atom can have besides its hydrogens.
BOND_CAPACITIES = {
    token: max(VALENCES.get(element, (1,))) - hydrogen_count
    for token, (element, hydrogen_count) in INLINE_ATOMS.items()
}


class InlinePrefix(NamedTuple):
    """The state of a text after its `last_token`.

    `capacities` has the bonds that each atom can still form. The text continues from `atom`, and the newest
    atom is bonded to `neighbours`.
    """

    last_token: str = ""
    capacities: tuple[int, ...] = ()
    atom: int = -1
    neighbours: tuple[int, ...] = ()
    branch_stack: tuple[int, ...] = ()

    @property
    def next_number(self) -> str:
        return f"-{len(self.capacities) + 1}"

    def append_token(self, token: str) -> "InlinePrefix":
        """Return the state after `token`, which must be one of `list_allowed_tokens` or a special token."""
        _, capacities, atom, neighbours, stack = self
        if token in BOND_CAPACITIES:
            neighbours = (atom,) if capacities else ()
            atom, capacities = len(capacities), (*capacities, BOND_CAPACITIES[token])
            capacities = _consume_bond(capacities, (*neighbours, atom) if neighbours else ())
        elif token[0] == "-" and token != self.next_number:
            neighbours = (*neighbours, int(token[1:]) - 1)
            capacities = _consume_bond(capacities, (neighbours[-1], atom))
        elif token == "(":
            stack = (*stack, atom)
        elif token in (",", ")") and stack:
            atom, stack = stack[-1], stack if token == "," else stack[:-1]
        return InlinePrefix(token, capacities, atom, neighbours, stack)

    def list_allowed_tokens(self) -> tuple[str, ...]:
        """Return the tokens that can follow."""
        if self.last_token == self.next_number:
            return tuple(BOND_CAPACITIES)
        if self.last_token in ("(", ",", ")") or not self.capacities:
            return (self.next_number,)
        tokens = list(ATTRIBUTE_TOKENS)
        if not self.branch_stack:
            tokens.append("<end>")
        elif self.capacities[self.branch_stack[-1]] > 0:
            tokens += [",", ")"]
        if self.capacities[self.atom] > 0:
            earlier_atoms = (index for index in range(self.atom) if index not in self.neighbours)
            tokens += ["(", self.next_number, *(f"-{i + 1}" for i in earlier_atoms if self.capacities[i] > 0)]
        return tuple(tokens)


def _consume_bond(capacities: tuple[int, ...], atoms: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(capacity - (index in atoms) for index, capacity in enumerate(capacities))
