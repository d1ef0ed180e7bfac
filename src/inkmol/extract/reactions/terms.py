"""Parses text that stands for compounds in a scheme, such as `PhB(OH)2 (2a)` or `1a + 2a`."""

import re
from functools import lru_cache
from typing import NamedTuple

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.formulas import parse_formula
from inkmol.extract.captions import parse_compound_label

_UNIT = r"(?:equiv|eq|mmol|mol|mg|g|mL|atm|bar)\b\.?"
_AMOUNT = re.compile(rf"\(?\b(?:[\d.]+|[xX] ) ?{_UNIT}(?! ?%)\)?|\((?:excess|aq\.?|g|balloon)\)")


class Term(NamedTuple):
    """One compound's `text`, with its compound `label` and the `structure` of its formula, if it has them."""

    text: str
    label: str = ""
    structure: Structure | None = None


@lru_cache(maxsize=4096)
def parse_terms(text: str, abbreviations: Abbreviations) -> tuple[Term, ...]:
    """Return one term for each operand of the plus signs in `text`. Formulas may use `abbreviations`."""
    operands = (_AMOUNT.sub("", operand).strip(" ,") for operand in re.split(r"(?:^| )\+(?: |$)", text))
    return tuple(_parse_term(operand, abbreviations) for operand in operands if operand)


def is_term_text(text: str, abbreviations: Abbreviations) -> bool:
    """Return whether `text` has a formula or a compound label."""
    return any(term.label or term.structure for term in parse_terms(text, abbreviations))


def _parse_term(text: str, abbreviations: Abbreviations) -> Term:
    formula, _, remainder = text.partition(" ")
    label = parse_compound_label(remainder.strip("() "))
    is_label = parse_compound_label(text) and not re.fullmatch(r"(?:[HNOFI]|CO|SO|CS)[23]", formula)
    if not is_label and (label or not remainder) and (structure := parse_formula(formula, abbreviations)):
        return Term(text, label, structure)
    return Term(text, parse_compound_label(text))
