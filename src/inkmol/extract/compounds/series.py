"""Parses the labels of compounds, and of series such as `3a-f`, `5-7, 12` and `3a-5a`."""

import re
from functools import lru_cache
from itertools import islice, product
from string import ascii_lowercase

from inkmol.chem.labels.typed import normalise_text

MAX_MEMBER_COUNT = 1000  # of one range
_SUFFIXES = ["", *ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
_WORD = r"rac|rel|ent|epi|cis|trans|syn|anti|endo|exo|[RSEZ](?=-\d+[a-z])"
_DESCRIPTOR = re.compile(rf"(?:\(([^()]+)\)|({_WORD}))-")
_LABEL = re.compile(r"(?P<stem>(?:.*?\d|[IVX]+)-?)?(?P<suffixes>[a-z]{1,2}'*(?: ?[-,] ?\d*[a-z]{1,2})*)?")
_PART = re.compile(r"(\d{1,6}|[IVX]+-?)?([a-z]{0,2})(?: ?- ?(\d{1,6}|[IVX]+-?)?([a-z]{0,2}))?")


def split_descriptor(label: str) -> tuple[str, str]:
    """Return the stereo descriptor of `label`, or "", and the remainder: `R` and `3a` for `(R)-3a`."""
    match = _DESCRIPTOR.match(label := normalise_text(label))
    return (match[1] or match[2], label[match.end() :].strip("()")) if match else ("", label.strip("()"))


def split_label(label: str) -> tuple[str, str]:
    """Return the number and the letters of `label`: `3` and `a-f` for `(±)-3a-f`. Either may be empty."""
    match = _LABEL.fullmatch(label := split_descriptor(label)[1])
    return (match["stem"] or "", match["suffixes"] or "") if match else (label, "")


@lru_cache(maxsize=4096)
def list_members(text: str) -> tuple[str, ...]:
    """Return the labels that the series `text` names; () unless it names several, which `2-1` does not."""
    members, stem = list[str](), ""
    for part in re.split(r" ?(?:,? and |[,/&]) ?", split_descriptor(text)[1]):
        if not part or (match := _PART.fullmatch(part)) is None or not (stem := match[1] or stem):
            return ()
        last_stem, last_suffix = match[3] or stem, match[2] if match[4] is None else match[4]
        is_numbered = stem.isdecimal() and last_stem.isdecimal()
        stems = range(int(stem), int(last_stem) + 1) if is_numbered else [stem]
        suffixes = _SUFFIXES[_SUFFIXES.index(match[2]) : _SUFFIXES.index(last_suffix) + 1]
        if bool(match[2]) != bool(last_suffix):
            return ()
        members += islice((f"{number}{suffix}" for number in stems for suffix in suffixes), MAX_MEMBER_COUNT)
    return tuple(members) if len(members) > 1 else ()
