"""Parses a molecule that is typed in a scheme, such as `PhB(OH)2`, `R¹NH2` or `NBS`."""

import re
from functools import lru_cache

from rdkit import Chem

from inkmol.chem.assembly.result import Assembly
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.typed import normalise_text
from inkmol.chem.markush.enumeration import parse_compound
from inkmol.chem.reagents import find_reagents
from inkmol.chem.structure import Structure

_ACRONYM = re.compile(r"(?![HR][CHNOSX]+$)[A-Z]+")  # `NHC` and `BINOL` are formulas only by chance


@lru_cache(maxsize=4096)
def parse_formula(text: str, abbreviations: Abbreviations) -> Structure | None:
    """Return the molecule that `text` names, or None. A formula may use `abbreviations`."""
    text = _write_alkynes(normalise_text(text))
    if reagent := next((reagent for reagent in find_reagents(text) if reagent.name == text), None):
        return Structure.from_assembly(Assembly(Chem.MolFromSmiles(reagent.smiles)), None, 1.0, None)
    is_formula = re.search("[A-Z].*[A-Z]", text) and not _ACRONYM.fullmatch(text)
    return parse_compound(text, abbreviations) if is_formula else None


def _write_alkynes(text: str) -> str:
    """Return `text` with the implied atoms of a triple bond: `PhC≡CH` for `Ph-≡`."""
    text = re.sub(r"^≡-", "HC≡C", re.sub(r"-≡$", "C≡CH", text))
    return text.replace("-≡-", "C≡C")
