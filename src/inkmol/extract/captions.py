"""Parses a caption into its compound label, such as `12a` or `Example 7`, and its yield and selectivity."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from inkmol.chem.assembly.stereo_groups import parse_stereo_group_type
from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.text import TextSpan

MIN_SENTENCE_WORD_COUNT, MIN_SENTENCE_TOKEN_COUNT = 4, 14

_PREFIXES = "Example Ex. Compound Cpd. Cmpd Comp. Formula Intermediate Int. Preparation Structure No.".split()
_ROMAN = r"(?:X{0,3}(?:IX|IV|V?I{1,3}|V)|X{1,3})"
_STEM = rf"[A-Z]{{1,4}}[-.]?\d{{1,7}}|(?!0)\d{{1,4}}|{_ROMAN}"
_SUFFIX = r"(?:-?(?:[A-Z]?[a-z]{1,2}|[A-Z])\d?)?'*"
_LISTED = r"(?<=[\d,-][a-z]),[b-z]\b"  # the further letters of a series such as 6a,b
_NUMBER = rf"(?:{_STEM}){_SUFFIX}(?:[-.]\d{{1,3}}[A-Za-z]{{0,2}}'*|-[a-z]{{1,2}}'*|{_LISTED})*|[A-Za-z]'*"
_DESCRIPTOR = r"\d*[RSEZMP][a-zCP]?\*?(?:, ?\d*'?[a-z]?[RSEZ][a-zCP]?\*?)*|\+/-|[-+±]|rac|rel|ent|epi|meso"
_UNIT = r"(?:%|(?:eq|equiv|m?mol|m?g|m[lL]|[munµμ]?M)\b)"
_LABEL = re.compile(
    rf"(?:\(?(?:{_DESCRIPTOR}|cis|trans|syn|anti|endo|exo)\)? ?- ?|\(±\) ?|rac ){{0,2}}"
    rf"(?P<prefix>(?i:{'|'.join(map(re.escape, _PREFIXES))}))? ?"
    rf"(?P<number>\((?:{_NUMBER})\)|\[(?:{_NUMBER})\]|(?:{_NUMBER}))"
    # Only punctuation, an amount, a bracket or the definition of a variable may follow.
    rf"(?=[.,:;]?$| ?[,:;]\D|[,:; ] ?[<>]?[\d.]+ ?{_UNIT}| ?\((?:[<>]?[\d.-]+ ?{_UNIT}|[A-Za-z])| \([\d<>]"
    r"| [A-Za-z]\w*'* ?=| (?:or|and) \d)"
)
SUBSTITUENT = re.compile(r"(?:O|S|NH)?(?:C\d*H\d+|CF3|CHCl2|CH2Cl|Me|Et|Ph)(?:-[inst])?")
# Stereo descriptors, panel letters, atoms and groups, variables, measures and amounts.
_NOT_A_LABEL = re.compile(
    rf"\(?[RSEZa-z]\)?|[HNO]2?|F|\d?[IF]H|{SUBSTITUENT.pattern}|[CNS]+[HO]\d|R\d+[a-z]?|[A-Z]C[59]0"
    r"|[\d.]+(?:eq|mg|ml|[nmu]M|nm|g\.).*|\d-(?:F|Cl|Br|Me|Et|Ph|Py)|\([SR][a-z]\)|(?:R|Ar)-(?:[HX]|Cl|Br)"
)
_TO_ASCII = str.maketrans("−–—‐‑′’‘`´（）", "-----'''''()") | str.maketrans(dict.fromkeys('"″”', "''"))
_LEADER = re.compile(r"^(?:[.·•… ]|-(?=[-( ]))+")  # the dots that lead to a formula's number
_HEADING = re.compile(r"(?i:table|scheme|figure|fig\.) ?S?\d|\(?[A-Za-z][):.] ?[A-Z][a-z]{3}")
_FOOTNOTE = r"[ᵃ-ᵛᶜᶠʰʲˡⁱⁿ]"
_FOOTNOTES = re.compile(
    rf"(?<=[\w%)'.])[\[⁽]?{_FOOTNOTE}(?:,{_FOOTNOTE})*[\]⁾)]??(?=$|[ ,;])|(?<=\w)\[[a-h]\]"
)
_LATE_LABELS = (
    r"(?:[;:,] |(?<!\d)[;:,])([^\s,;:=]+)(?=$|[;:]|,(?!\d)| \()",  # R = Br, 2t
    r"^\(([^\s,;]+)[,;] ",  # (1a, 0.1 mmol)
    r"\s\(([\w'-]+)\)(?=$|[,;:])",  # ibuprofen (12)
    r"[^=\s] (\d+[a-z]{1,2}'*|[A-Z]+-?\d{3,})(?=$|[,;:] )",  # R = H 3a
)

_BOUND = r"(?:[<>≥≤~] ?)?"
_DECIMAL = r"\d{1,3}(?:\.\d+)?"
_AMOUNT = rf"{_BOUND}[-−–]?{_DECIMAL}(?: ?%? ?[-−–] ?{_DECIMAL})?"
_RATIO = rf"{_BOUND}{_DECIMAL}(?: ?[:/] ?{_DECIMAL})+"
_EE, _ER, _DR = (rf"(?<![a-z]){a}\.? ?{b}(?![a-z]{{2}})\.?" for a, b in ("ee", "er", "dr"))
_OTHER_PERCENTAGE = r" ?(?:[de]\.?[es]\b|D\b|conv|rsm|recov|pur|inh|@|at\b|w/w|v/v|aq)"
# Each group is named after its key, and the leftmost match decides between `dr 20:1` and `20:1 dr`.
_PROPERTY = re.compile(
    rf"(?<![\w.:/])(?:(?P<ee>{_AMOUNT} ?%?) ?{_EE}(?! ?[=:])|{_EE} ?[=:]? ?(?P<ee_>{_AMOUNT}(?: ?%)?)"
    rf"|(?P<er>{_RATIO}) ?{_ER}|{_ER} ?[=:]? ?(?P<er_>{_RATIO})"
    rf"|(?P<dr>{_RATIO}) ?{_DR}|{_DR} ?[=:]? ?(?P<dr_>{_RATIO})"
    rf"|[Yy](?:ield|\.)? ?[=:]? ?(?P<yield_>{_AMOUNT} ?%)(?! ?{_EE})"
    rf"|(?P<yield>{_AMOUNT} ?%(?!{_OTHER_PERCENTAGE})"
    r"|quant(?:\.|\b)|traces?\b|(?i:n\.[dr]\.))(?: ?(?:isolated )?yield)?)"
    rf"(?:{_FOOTNOTE}(?:,{_FOOTNOTE})*|(?<=%)[a-h](?:,[a-h])*\b|\[[a-h]\])?"
)


class ParsedCaption(NamedTuple):
    """A `label` or an empty string, `properties` as printed, and the `remainder` of the text."""

    label: str
    properties: dict[str, str]
    remainder: str


def parse_caption(text: str, bold_text: str = "") -> ParsedCaption:
    """Split one compound's `text`, such as `3a, R = H, 85%, 92% ee`, whose bold part is `bold_text`.

    The keys are `yield`, `ee`, `er` and `dr`, each with its first value. The label may be anywhere if it is
    bold, in brackets at the end, or an item of its own.
    """
    properties: dict[str, str] = {}
    for match in _PROPERTY.finditer(text := re.sub(r"(?<=\d[a-z]):(?=\d+ ?%)", ": ", text)):
        assert match.lastgroup
        properties.setdefault(match.lastgroup.rstrip("_"), match[match.lastgroup].strip())
    rest = _join_items(_PROPERTY.sub(",", text.replace("\n", ", ")))
    start, end, label = _find_label(rest, bold_text)
    return ParsedCaption(label, properties, _join_items(f"{rest[:start]},{rest[end:]}"))


@lru_cache(maxsize=4096)
def parse_compound_label(text: str) -> str:
    """Return the label that the first line of `text` starts with, or an empty string."""
    line = " ".join(_FOOTNOTES.sub("", text.translate(_TO_ASCII).strip().partition("\n")[0]).split())
    line = re.sub(r"(?<=[(\[]) | (?=[)\]])|(?<=\w) (?=-\w)|(?<=\w-) ", "", _LEADER.sub("", line))
    line = re.sub(r"^[(\[][\w '-]{1,9}[)\]]$", lambda match: match[0].replace(" ", ""), line)
    match = _LABEL.match(line)
    if not match or is_salt_text(line.replace(" ", "")) or _NOT_A_LABEL.fullmatch(match[0].strip()):
        return ""
    label = f"{match['prefix']} {match['number']}" if match["prefix"] else match[0].replace(" -", "-").strip()
    # A word such as "racemic" changes the structure, so the label must keep it.
    return line if parse_stereo_group_type(line) and not parse_stereo_group_type(label) else label


def _find_label(text: str, bold_text: str) -> tuple[int, int, str]:
    """Return the start and end of the label in `text`, and the label."""
    if label := parse_compound_label(text):
        match = re.search(r"\W*".join(re.findall(r"[A-Za-z\d]", label)) + r"[^\s,;:(]*", text)
        return 0, match.end() if match else 0, label
    # The name and the value of a variable are no labels, even in bold.
    words = (re.escape(word.strip(",;:()")) for word in bold_text.split())
    patterns = [rf"(?<![\w=-])(?<!= )((?:\([^()]+\)-|[a-z]+-)?{word})(?!\w| ?=)" for word in words]
    for match in (match for pattern in (*patterns, *_LATE_LABELS) for match in re.finditer(pattern, text)):
        is_plain_number = match[1].isdecimal() and match.re.pattern in _LATE_LABELS
        is_listed_value = is_plain_number and re.search(r"= ?[\d, ]+$", text[: match.start(1)])
        if re.search(r"\d", match[1]) and not is_listed_value and (label := parse_compound_label(match[1])):
            return *match.span(1), label
    return 0, 0, ""


def _join_items(text: str) -> str:
    """Remove the empty brackets and the repeated separators that cutting items out of `text` leaves."""
    text = re.sub(r"\([ ,;]*\)|\[[ ,;]*\]", ",", text)
    text = re.sub(r"(?<=\()[ ,;]+|[ ,;]+(?=\))", "", text)
    return re.sub(r"(?: *[,;:]){2,} *| +, *", ", ", text).strip(" ,;:")


def is_sentence(text: str) -> bool:
    """Return whether `text` is a heading, or has too many words to be a line of a caption."""
    if _HEADING.match(text) and not re.search("[=%]", text):
        return True
    word_count = len(re.findall(r"(?<!\S)[a-z]{2,}(?![^\s,.:])", text))
    is_wordy = word_count >= MIN_SENTENCE_WORD_COUNT and "%" not in text
    return is_wordy or (len(text.split()) >= MIN_SENTENCE_TOKEN_COUNT and "=" not in text)


def correct_label(label: str, others: Collection[str]) -> str:
    """Choose among I, l and 1, and o and 0, in the OCR result `label`, by the `others` on its page."""
    stems = Counter(match[1] for other in others if (match := re.fullmatch(r"(\d+[a-z]?)[a-z]'*", other)))
    if (
        re.fullmatch(r"I[a-z]*'*", label)
        and any(other[0].isdecimal() for other in others)
        and not any(re.match("I[IV]|V", other) for other in others)
    ):
        return f"1{label[1:]}"
    # In a long series, the number that follows 3k is 3l and not 31.
    letter = {"0": "o", "1": "l", "I": "l"}.get(label[-1])
    if letter and stems[label[:-1]] > 1 and label[:-1] + letter not in others:
        neighbours = (label[:-1] + chr(ord(letter) + step) for step in (-1, 1))
        return label[:-1] + letter if any(neighbour in others for neighbour in neighbours) else label
    return label


def correct_text(span: TextSpan) -> str:
    """Return the text of `span`, with `correct_homoglyphs` applied unless it is a PDF's own."""
    return span.text if span.confidence == 1 else correct_homoglyphs(span.text)


def correct_homoglyphs(text: str) -> str:
    """Choose among I, l and 1, O and 0, and full stop and comma in `text`, by the adjacent characters."""
    roman_numeral = r"(?<![A-Za-z\d])(?=[1lI]*[IlVX])[1lIVX]+(?![\dA-Za-z]{3}|\d)"
    text = re.sub(roman_numeral, lambda match: re.sub("[1l]", "I", match[0]), text)
    text = re.sub(r"(?<=[\da-z])\.(?= ?\d\d ?%| ?[A-Z]\w? ?=| [\dA-Z])(?<!No\.)(?<!Ex\.)", ",", text)
    text = re.sub(r"(?<=\d)O(?![A-Za-z])", "0", text)
    text = re.sub(r"(?<=\d)I(?![A-Za-z])|(?<=\d)[lI](?=\d)|(?<![A-Za-z])l(?=\d)", "1", text)
    return re.sub(r"(?<=[a-z])[1I](?=[ae])", "l", text)
