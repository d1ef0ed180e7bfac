"""The token vocabularies of MPOCSR (SMILES) and ICMDT (InChI).

"inchi-extended" adds tokens for salts, charges and undefined stereo, which ICMDT's training data lacks.
"inchi-inline" is the format of `inline_inchi`.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

Notation = Literal["smiles", "inchi", "inchi-extended", "inchi-inline"]

SPECIAL_TOKENS = ("<pad>", "<start>", "<end>")
PAD, START, END = range(len(SPECIAL_TOKENS))  # the first token IDs of every vocabulary
INCHI_PREFIX = "InChI=1S/"
SMILES_CHARACTERS = "#%()+-./0123456789=@[\\]ABCDEFGHIKLMNOPRSTUVWXYZabcdefghiklmnoprstuy"
INCHI_ELEMENTS = "B Br C Cl D F H I N O P S Si T".split()
INCHI_NUMBERS = [str(number) for number in (*range(160), 161, 163, 165, 167)]
INCHI_TOKENS = (*"()+,-", *"/b /c /h /i /m /s /t".split(), *INCHI_NUMBERS, *INCHI_ELEMENTS)
EXTENDED_INCHI_TOKENS = (
    *". ; * ? m /p /q 160 162 164 166 Ag Al As Au Ba Bi Ca Cd Co Cr Cs Cu Fe Ga Gd Ge Hg K Li".split(),
    *"Mg Mn Na Ni Pb Pd Pt Ru Sb Se Sn Te Ti Zn Zr".split(),
)
HYDROGEN_SUFFIXES = ("", "H", "H2", "H3", "H4")
# The element and hydrogen count of each token that describes an atom.
INLINE_ATOMS = {element: (element, 0) for element in ("H", "F", "Cl", "Br", "I")} | {
    element + suffix: (element, count)
    for element in "B C N O P S Si Se Sn As".split()
    for count, suffix in enumerate(HYDROGEN_SUFFIXES[:4])
}
INLINE_TOKENS = (
    *"( , ) /t- /t+ /b- /b+".split(),
    *(f"/i{mass}" for mass in (2, 3, 11, 13, 14, 15, 17, 18, 32, 35, 123, 125, 131)),
    *(f"-{number}" for number in range(1, 91)),
    *INLINE_ATOMS,
)
_INCHI_PATTERN = r"/[a-z]|\d+|[A-Z][a-z]?|."
# The tokens of each notation, and the pattern that splits its texts.
VOCABULARIES: dict[Notation, tuple[Sequence[str], str]] = {
    "smiles": (SMILES_CHARACTERS, "."),
    "inchi": (INCHI_TOKENS, _INCHI_PATTERN),
    "inchi-extended": (INCHI_TOKENS + EXTENDED_INCHI_TOKENS, _INCHI_PATTERN),
    "inchi-inline": (INLINE_TOKENS, r"-\d+|/i\d+|/[tb][+-]|[A-Z][a-z]?(?:H\d?)?|."),
}


class Tokeniser:
    """Converts between text in `notation` and token IDs, which index `tokens`."""

    def __init__(self, notation: Notation) -> None:
        self.notation, self.is_inchi = notation, notation != "smiles"
        tokens, self._pattern = VOCABULARIES[notation]
        self.tokens = (*SPECIAL_TOKENS, *tokens)
        self.token_ids = {token: token_id for token_id, token in enumerate(self.tokens)}

    def split(self, text: str) -> list[str]:
        """Split `text` into tokens, without INCHI_PREFIX."""
        return re.findall(self._pattern, text.removeprefix(INCHI_PREFIX))

    def encode(self, text: str) -> list[int] | None:
        """Return the token IDs of `text`, or None if one of its tokens is not in the vocabulary."""
        tokens = self.split(text)
        return [self.token_ids[token] for token in tokens] if self.token_ids.keys() >= set(tokens) else None

    def decode(self, token_ids: Iterable[int]) -> str:
        """Return the text of `token_ids`, with INCHI_PREFIX for InChI."""
        return INCHI_PREFIX * self.is_inchi + "".join(self.tokens[token_id] for token_id in token_ids)

    def get_element_ids(self) -> list[int]:
        """Return the IDs of the tokens that are a complete element symbol."""
        symbols = INCHI_ELEMENTS if self.is_inchi else "BCFINOPS"
        return [self.token_ids[symbol] for symbol in symbols if symbol in self.token_ids]


def map_tokens_to_atoms(tokens: Sequence[str], notation: Notation) -> list[int]:
    """Return the current atom after each of `tokens`, as an index in the text's order, or -1 for none."""
    if notation == "smiles":
        return _map_smiles_characters("".join(tokens))
    return _map_inline_tokens(tokens) if notation == "inchi-inline" else _map_inchi_tokens(tokens)


def _map_inline_tokens(tokens: Sequence[str]) -> list[int]:
    """A ring closure maps to the earlier atom, but the text continues from the current one."""
    atoms, branch_stack, atom = [], [], -1
    for token in tokens:
        if token == "(":
            branch_stack.append(atom)
        elif token in ",)" and branch_stack:
            atom = branch_stack.pop() if token == ")" else branch_stack[-1]
        atoms.append(int(token[1:]) - 1 if token[0] == "-" else atom)
        atom = max(atom, atoms[-1])
    return atoms


def _map_smiles_characters(smiles: str) -> list[int]:
    atoms, branch_stack, atom, atom_count = [], [], -1, 0
    for symbol in re.findall(r"\[[^\]]*\]|Br|Cl|.", smiles):
        if symbol[0] == "[" or symbol.isalpha():
            atom, atom_count = atom_count, atom_count + 1
        elif symbol == "(":
            branch_stack.append(atom)
        elif symbol == ")" and branch_stack:
            atom = branch_stack.pop()
        atoms += [atom] * len(symbol)
    return atoms


def _map_inchi_tokens(tokens: Sequence[str]) -> list[int]:
    atoms, branch_stack, atom, layer = [], [], -1, ""
    for previous_token, token in zip(("", *tokens), tokens, strict=False):
        if token[0] == "/":
            layer, atom = token, -1
        elif token.isdigit() and layer in ("/c", "/h", "/b", "/t") and previous_token != "H":
            atom = int(token) - 1
        elif layer == "/c" and token == "(":
            branch_stack.append(atom)
        elif layer == "/c" and token in ",)" and branch_stack:
            atom = branch_stack.pop() if token == ")" else branch_stack[-1]
        atoms.append(atom)
    return atoms
