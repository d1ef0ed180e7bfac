"""Element symbols, element classes and allowed valences."""

from functools import cache

from rdkit import Chem

MAX_ATOMIC_NUMBER = 103  # in a drawing, heavier symbols (Rf, Ts, Mt, Mc) always mean something else
MAX_METAL_VALENCE = 10
_PERIODIC_TABLE = Chem.GetPeriodicTable()
_MAIN_GROUPS = (
    "H Li Na K Rb Cs Fr",
    "Be Mg Ca Sr Ba Ra",
    "B Al Ga In Tl",
    "C Si Ge Sn Pb",
    "N P As Sb Bi",
    "O S Se Te Po",
    "F Cl Br I At",
    "He Ne Ar Kr Xe Rn",
)
_VALENCE_ELECTRONS = {symbol: n for n, group in enumerate(_MAIN_GROUPS, 1) for symbol in group.split()}
_NON_METALS = "H B C Si Ge N P As O S Se Te F Cl Br I At He Ne Ar Kr Xe Rn"

ATOMIC_NUMBERS = {str(_PERIODIC_TABLE.GetElementSymbol(n)): n for n in range(1, MAX_ATOMIC_NUMBER + 1)}
MAIN_GROUP = frozenset(_VALENCE_ELECTRONS)
HALOGENS = frozenset(_MAIN_GROUPS[6].split())
ALKALI_METALS = frozenset(_MAIN_GROUPS[0].split()) - {"H"}
METALS = frozenset(ATOMIC_NUMBERS) - frozenset(_NON_METALS.split())


@cache
def get_valences(symbol: str, charge: int = 0) -> tuple[int, ...]:
    """Return the allowed sums of bond orders, hydrogens included, for `symbol` with `charge`, ascending."""
    if symbol == "H":
        return {0: (1,), 1: (0,)}.get(abs(charge), ())
    if symbol not in _VALENCE_ELECTRONS:
        # A neutral metal with one bond is nearly always an OCR error: `Ho` for `HO`, `Mo` for `Me`.
        min_valence = 0 if charge else 1 if symbol in ("Cu", "Ag", "Au") else 2
        return tuple(range(min_valence, MAX_METAL_VALENCE + 1))
    electrons = _VALENCE_ELECTRONS[symbol] - charge
    if not 0 <= electrons <= 8:
        return ()
    if electrons <= 4:
        has_inert_pair = symbol in ("Tl", "Sn", "Pb", "Sb", "Bi") and electrons >= 2
        return (electrons - 2, electrons) if has_inert_pair else (electrons,)
    can_expand_octet = ATOMIC_NUMBERS[symbol] > 10 and (electrons < 8 or symbol == "Xe")
    return tuple(range(8 - electrons, electrons + 1, 2)) if can_expand_octet else (8 - electrons,)


def is_plausible_isotope(symbol: str, mass_number: int) -> bool:
    """Return whether `mass_number` is near that of the most common isotope of `symbol`."""
    atomic_number = ATOMIC_NUMBERS[symbol]
    deviation = abs(mass_number - _PERIODIC_TABLE.GetMostCommonIsotope(atomic_number))
    return mass_number > atomic_number and deviation <= 2 + atomic_number / 5
