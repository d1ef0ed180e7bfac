"""Splits the text of a legend, such as `3a, R1 = R2 = H, 85%`, into labels, definitions and data."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from inkmol.chem import Structure
from inkmol.chem.markush.variable_names import match_variable, to_variable_key
from inkmol.core.text import TextSpan
from inkmol.extract.captions import parse_caption

_EQUALS = re.compile(r" ?[=＝] ?")
_NAME_START = re.compile(r"(?<![\w)'′=-])(?=[A-Za-z])")
_COMMON_NAMES = re.compile(r"(?:(?:Ar|[RXYZ])\d{0,2}[a-f]?'*[-,+/]?)+|Linker|[nm]")
_LOCANTS = r"[\dompN]['′]?(?:, ?[\dompN]['′]?)*-"
# A comma within a list of locants, or before one, is a part of the value.
_VALUE_END = re.compile(
    rf"[;:]|\.(?: |$)|,(?! ?{_LOCANTS})| (?:or|and)\b| \((?!\d\) ?[A-Z])|\((?=\d+ ?%|\d+[a-z]\))"
    rf"|(?<![,-]) (?!{_LOCANTS})(?=[<>]?\d|[A-Z]+-?\d{{3}})"
)
_SEPARATOR = re.compile(
    rf"[;,](?<![\dompN],(?={_LOCANTS})) ?|(?<!\d): ?|: |\. | (?=\()|\((?=\d+ ?%|\d+[a-z]?\))| (?=(?:or|and) )"
    r"|(?<=\d[a-z])/(?=\d)"
)
_LABEL, _GROUP_START = r"(\d+[a-z]{1,2}|[a-l])", rf"(?=-?[A-Z]|{_LOCANTS}\D)"
_NAME_WITH_COLON = re.compile(r"(?<![^ ,;(])(?<!= )((?:Ar|[RXYZ])[\d¹²³⁴-⁹'′]*) ?: ?(?=\S)")
_LEADING_LABEL = re.compile(rf"(?:^|(?<=[,;=] )){_LABEL}(?: ?= ?| [-–−] ){_GROUP_START}")
_LABEL_AFTER_NAME = re.compile(rf"^([A-Z][\w'′]* ?= ?)\(?{_LABEL}[):,] ?{_GROUP_START}")
_BRACKETED_LABEL = re.compile(rf"(?<=[,;] )\(?{_LABEL}\) ?{_GROUP_START}")
_SHARED_LETTER = re.compile(r"^(\d+), ?(\d+)([a-z])(?=[:,]? [A-Z][\w'′]* ?=)")  # `4,5a`
_LETTER_LABEL = re.compile(r"\(?([a-z]{1,2})[).]?")


class Item(NamedTuple):
    """A part of a span, with its `text` as printed.

    A definition has a `variable` and its `value`, or else a `drawing`. Any other item may have a
    `label`, `properties`, and further text in `value`.
    """

    text: str
    confidence: float
    variable: str = ""
    value: str = ""
    label: str = ""
    properties: tuple[tuple[str, str], ...] = ()
    drawing: Structure | None = None


def parse_items(span: TextSpan, variables: Collection[str]) -> list[Item]:
    """Return the items of `span` in order, except sentences of prose beside a definition.

    The page's scaffolds have `variables`.
    """
    text = _standardise_punctuation(span.text, variables)
    sentences = re.split(r"(?<=\.) (?=[A-Z])", text) if "=" in text else []
    text = " ".join(s for s in sentences if "=" in s or not re.search("[a-z]{5}", s)) or text
    names = list(_find_names(text, variables))
    starts = [start for start, _, _ in names] + [len(text)]
    items = list(_parse_other_text(text[: starts[0]], span.confidence))
    for (start, name, value_start), stop in zip(names, starts[1:], strict=True):
        value_stop = value_start + _measure_value(text[value_start:stop])
        items.append(
            Item(text[start:value_stop], span.confidence, name, text[value_start:value_stop].strip())
        )
        items += _parse_other_text(text[value_stop:stop], span.confidence)
    for index in reversed(range(len(items) - 1)):
        if items[index].variable and not items[index].value and items[index + 1].variable:  # `R1 = R2 = H`
            items[index] = items[index]._replace(value=items[index + 1].value)
    return _distribute_values(items)


def _standardise_punctuation(text: str, variables: Collection[str]) -> str:
    """Rewrite `R: a = H, b = Me`, `R = (a) H`, `5a - R = H` and the like in the style `a: R = H, b: Me`."""
    text = _NAME_WITH_COLON.sub(lambda m: f"{m[1]} = " if match_variable(m[1], variables) else m[0], text)
    text = _LEADING_LABEL.sub(lambda m: m[0] if m[1] in variables else f"{m[1]}: ", text)
    if match := _LABEL_AFTER_NAME.match(text):
        text = f"{match[2]}: {match[1]}{_BRACKETED_LABEL.sub(r'\1: ', text[match.end() :])}"
    return _SHARED_LETTER.sub(r"\1\3, \2\3", text)


def _distribute_values(items: list[Item]) -> list[Item]:
    """Give each name of a definition such as `R1, R2 = Me, H` its own value."""
    for index, item in enumerate(items):
        names = item.variable.split(",")
        following = [i for i in range(index + 1, len(items)) if items[i].text.strip(", ")][: len(names) - 1]
        is_bare = [items[i].value and not (items[i].variable or items[i].label) for i in following]
        if len(following) == len(names) - 1 and all(is_bare):
            for target, name in zip((index, *following), names, strict=True):
                items[target] = items[target]._replace(variable=name.strip())
    return items


def _find_names(text: str, variables: Collection[str]) -> Iterator[tuple[int, str, int]]:
    """Yield the start index and the text of each name before an equals sign, and the index after that."""
    previous_stop = 0
    for equals in _EQUALS.finditer(text):
        for start in (match.start() for match in _NAME_START.finditer(text, previous_stop, equals.start())):
            name = text[start : equals.start()]
            is_value = 0 < previous_stop == start and re.search("[,;]", name)  # the `A` of `R = A, X = O`
            names_drawing = re.fullmatch("[A-Z]", name) and equals.end() == len(text)
            is_known = match_variable(name, variables) or _COMMON_NAMES.fullmatch(to_variable_key(name))
            if not is_value and name.count("(") == name.count(")") and (is_known or names_drawing):
                yield start, name, (previous_stop := equals.end())
                break


def _measure_value(text: str) -> int:
    """Return the length of the value that begins `text`."""
    depth = 0
    for index, character in enumerate(text):
        if (index and not depth and _VALUE_END.match(text, index)) or (character in ")]" and not depth):
            return index
        depth += (character in "([") - (character in ")]")
    return len(text)


def _parse_other_text(text: str, confidence: float) -> Iterator[Item]:
    stops = [match.end() for match in _SEPARATOR.finditer(text)]
    for start, stop in zip([0, *stops], [*stops, len(text)], strict=True):
        words = text[start:stop].strip(" ,;:./")
        words = words.strip("()") if words.count("(") != words.count(")") else words
        if letter := _LETTER_LABEL.fullmatch(words):
            yield Item(text[start:stop], confidence, label=letter[1])
        elif start < stop:
            label, properties, remainder = parse_caption(words)
            label = re.sub(r"^\((.*)\)$", r"\1", label)
            yield Item(text[start:stop], confidence, "", remainder, label, tuple(properties.items()))
