"""Collinear molecules of one to three bonds, which are rare in data sets but common in documents."""

from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Atom, Layout

KIND_BY_SYMBOL = {"-": BondKind.SINGLE, "=": BondKind.DOUBLE, "#": BondKind.TRIPLE}
# Each atom is an element symbol followed by its hydrogen count.
FORMULAS = """
    C3 - O1, C3 - N2, C3 - Cl0, C3 - I0, C3 - S1, C2 = O0, C1 # N0, C3 - C0 # N0, C3 - C0 # C0 - C3,
    C3 - C0 # C1, O0 = C0 = O0, N2 - N2, O1 - O1, H0 - Cl0
"""


def _parse_formula(formula: str) -> Layout:
    tokens = formula.split()
    atoms = [Atom(x, 0, token[:-1], int(token[-1]), 0, 0) for x, token in enumerate(tokens[::2])]
    bonds = [(index, index + 1, KIND_BY_SYMBOL[symbol]) for index, symbol in enumerate(tokens[1::2])]
    return Layout(atoms, bonds, [])


SMALL_MOLECULES = [_parse_formula(formula) for formula in FORMULAS.split(",")]
