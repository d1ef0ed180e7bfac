"""Replaces a step's key, such as `(a)`, by its entry in the footnote `Reagents and conditions: (a) ...`."""

import re
import string
from collections.abc import Iterator, Sequence

from inkmol.core.geometry import Box
from inkmol.extract.reactions.scheme import Node, group_lines
from inkmol.extract.reactions.thresholds import THRESHOLDS

_NUMERALS = [
    tens + ones for tens in ("", "x", "xx") for ones in ("", *"i ii iii iv v vi vii viii ix".split())
]
_KEY_SEQUENCES = {"a": list(string.ascii_lowercase), "i": _NUMERALS[1:]}
_KEY = rf"\(?\b(?:{'|'.join(_NUMERALS[1:])}|[a-z])\b\)?"
_HEADING = re.compile(r"(?i:reagents|conditions)[^:.]{0,40}?(?:[:.] ?\(?| \()([ai])[).] ?")
STEP_KEYS = re.compile(rf"{_KEY}(?:(?: ?[,–−-] ?| (?:and|or|then) ){_KEY})*")

type Footnote = tuple[Box, dict[str, str]]


def find_footnotes(nodes: Sequence[Node]) -> list[Footnote]:
    """Return the box of each heading among `nodes`, from the top, with its paragraph's entries by key."""
    lines = group_lines(node for node in nodes if node.span)
    footnotes = []
    for index, line in enumerate(lines):
        for first in line:
            if re.search("(?i)reagents|conditions", first.text):
                text = " ".join(_iter_paragraph(first, lines[index:]))
                if (heading := _HEADING.search(text)) and heading.start() < len(first.text):
                    footnotes.append((first.box, _split_entries(text[heading.end() :], heading[1])))
    return footnotes


def expand_keys(lines: Sequence[str], position: complex, footnotes: Sequence[Footnote]) -> tuple[str, ...]:
    """Return `lines` with the entries of the first of `footnotes` below `position` in place of their keys."""
    below = (entries for box, entries in footnotes if box.y > position.imag and box.x < position.real)
    entries, expanded = next(below, {}), []
    order = list(entries)
    for printed in lines:
        line = re.sub(r"^\([1I]\)$", "(l)", printed) if "l" in entries else printed
        keys = re.findall(r"\b(?!and|or|then)[a-z]+", line)
        if not STEP_KEYS.fullmatch(line) or not entries.keys() >= set(keys):
            expanded.append(line)
            continue
        if len(keys) == 2 and re.search("[–−-]", line):
            keys = order[order.index(keys[0]) : order.index(keys[1]) + 1] or keys
        prefixes = ["", *["or " if " or " in line else ""] * (len(keys) - 1)]
        expanded += [f"{prefix}({key}) {entries[key]}" for prefix, key in zip(prefixes, keys, strict=True)]
    return tuple(expanded)


def _iter_paragraph(first: Node, lines: Sequence[Sequence[Node]]) -> Iterator[str]:
    """Yield the text of `first`, which is in the first of `lines`, and of the nodes that continue it."""
    box = first.box
    for node in (node for line in lines for node in line):
        if node.box.compute_distance(box) < THRESHOLDS.max_line_gap_lines * first.box.height:
            box = Box.from_union([box, node.box])
            yield node.text


def _split_entries(text: str, first_key: str) -> dict[str, str]:
    """Split `text`, which follows `first_key`, at each next key in order, so that nested keys stay in it."""
    entries, keys = {}, _KEY_SEQUENCES[first_key]
    for key, next_key in zip(keys, [*keys[1:], "$^"], strict=True):
        entry, *remainder = re.split(
            rf"(?:[;.,] ?|(?<=[%)]) )(?:and )?\(?{next_key}(?:\) ?|\. )", text, maxsplit=1
        )
        entries[key] = entry.strip(" .")
        if not remainder:
            break
        (text,) = remainder
    return entries
