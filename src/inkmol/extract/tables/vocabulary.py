"""Classifies the words of table headers, titles and footnotes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher

from inkmol.extract.tables.thresholds import THRESHOLDS

_MARK = "[ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐ*†‡]"
# A superscript on a variable such as Rᵃ is a part of its name.
_FOOTNOTE_MARKS = re.compile(
    rf"(?<!\b[RXYZ]) ?(?:[\[⁽]?{_MARK}(?:[,˒ ]*{_MARK})*[\]⁾]?|\[[a-k](?:, ?[a-k])*\])(?=$|[ (/])"
)
_NUMBER_WORD = r"(?:nos?|nr|n[°º]|number|id|code|name|#)\.?"
_COMPOUND_WORD = r"(?:co?m?po?u?n?ds?|comp?|cmp|example|ex|analog(?:ue)?|inhibitor|derivative)\.?"
_VARIABLE = r"\(?(?:Ar|Het|[RXYZAQWL])(?:\d{0,2}[a-f]?['′]*)(?:\)[a-z])?"

# OCR can read a footnote mark as one more letter.
LABEL_HEADER = re.compile(rf"(?:{_COMPOUND_WORD} ?(?:{_NUMBER_WORD})?[a-d]?|{_NUMBER_WORD})", re.IGNORECASE)
ENTRY_HEADER = re.compile(r"(?:entry|entries|run|expt?)\W{0,2}[a-d]?\W?", re.IGNORECASE)
VARIABLE_HEADER = re.compile(
    rf"(?:\(\w+\) )?(?:-?N?\(?{_VARIABLE}\)?[ ,/=]*)+(?:-?(?i:group))?|[nm]|(?i:linker|substituents?)"
)
GROUP_HEADER = re.compile(r"(?:Ar|[RXYZ])\d{0,2}['′]*")
MOLECULE_HEADER = re.compile(
    r"product|substrate|reactant|reagent|material|ligand|catalyst|comp|aldehyde|acid", re.IGNORECASE
)
MEASURE_HEADER = re.compile(r"\b(?:p?[A-Z]{2} ?[59]0|p?K ?[idD]|MIC|(?i:yields?))|\((?:[nμµum]M|%)\)")
TITLE = re.compile(r"(?i:table|scheme|figure|fig\.|chart)(?: ?S?-?\d+[a-z]?(?:[.:|]|$| [A-Z(])|$|-cont)")
FOOTNOTE = re.compile(rf"(?:\[?{_MARK}\]?|\[[a-k]\]|[a-k] ?(?=[A-Z][a-z])) ?\S+ \S+ ")


def remove_footnote_marks(text: str) -> str:
    """Return `text` without marks such as `ᵃ` and `[b]`."""
    return _FOOTNOTE_MARKS.sub("", text).strip()


def clean_header(text: str) -> str:
    """Return `text` without footnote marks, even if not read as superscripts, and with capital variables."""
    text = re.sub(r"^\(?[xz](?=[\d¹²³⁴-⁹])", lambda match: match[0].upper(), text)
    return re.sub(
        r"(?:(?<=[^\W\d]\))|(?<=%\))|(?<=\w{3}) )[a-h](?:,[a-h])*$", "", remove_footnote_marks(text)
    )


def is_header(pattern: re.Pattern[str], text: str) -> bool:
    """Return whether all of `text`, without footnote marks and with plain superscripts, matches `pattern`."""
    return bool(pattern.fullmatch(unicodedata.normalize("NFKC", remove_footnote_marks(text))))


def is_key_header(text: str) -> bool:
    """Return whether `text` heads a column of compound labels or of entry numbers."""
    return is_header(LABEL_HEADER, text) or is_header(ENTRY_HEADER, text)


def is_identity_header(text: str) -> bool:
    """Return whether `text` heads a column that says which compound a row is about."""
    return is_key_header(text) or is_header(VARIABLE_HEADER, text)


def is_measure_or_unit(text: str) -> bool:
    """Return whether the header `text` has a measure or a unit of its own."""
    return text.endswith(")") or bool(MEASURE_HEADER.search(text))


def is_similar(first: str, second: str) -> bool:
    """Return whether two headers differ only as `Compd` and `Cmpd` do, or by a misread letter."""
    first, second = (
        re.sub(r"[^\w#]", "", unicodedata.normalize("NFKC", clean_header(text))).lower()
        for text in (first, second)
    )
    return bool(first) and SequenceMatcher(None, first, second).ratio() > THRESHOLDS.min_header_similarity


def make_distinct(headers: Iterable[str]) -> tuple[str, ...]:
    """Return `headers` with a number after each repetition, as in `Ki (2)`."""
    counts: Counter[str] = Counter()
    distinct = []
    for header in headers:
        counts[header] += 1
        distinct.append(header if counts[header] == 1 else f"{header} ({counts[header]})".strip())
    return tuple(distinct)
