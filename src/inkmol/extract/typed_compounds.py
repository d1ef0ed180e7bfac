"""Reads an image that holds only a typed compound and its caption, such as `Ph2SiH2` above `2a`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.formulas import parse_formula
from inkmol.core.issues import IssueCode
from inkmol.core.text import TextSpan
from inkmol.detect.layout import PageGraphics
from inkmol.extract.captions import parse_caption

MAX_SPAN_COUNT = 4  # the formula, a label, an amount and a plus sign
MIN_TEXT_FRACTION = 0.9  # of the ink
_load_abbreviations = cache(Abbreviations.load)


def read_typed_compound(spans: Sequence[TextSpan], layout: PageGraphics) -> Structure | None:
    """Return the one compound among `spans`, if they are few and are all the ink of the page of `layout`.

    It is uncertain, because a word or an acronym can be a formula by chance.
    """
    if len(spans) > MAX_SPAN_COUNT:
        return None
    structures = ((span, parse_formula(span.text.lstrip("+ "), _load_abbreviations())) for span in spans)
    compounds = [(span, s) for span, s in structures if s and "*" not in s.smiles]
    text_mass = sum(layout.page.ink[span.box.to_slices()].sum() for span in spans)
    if len(compounds) != 1 or text_mass < MIN_TEXT_FRACTION * layout.page.ink.sum():
        return None
    formula, structure = compounds[0]
    captions = [span for span in spans if span is not formula]
    labelled = ((span, parse_caption(span.text, span.bold_text).label) for span in captions)
    if match := next(((span, label) for span, label in labelled if label), None):
        structure = replace(structure, label=match[1], label_confidence=match[0].confidence)
    structure = replace(structure, box=formula.box, caption="\n".join(span.text for span in captions))
    return structure.mark_uncertain(IssueCode.TYPED_COMPOUND, formula.text)
