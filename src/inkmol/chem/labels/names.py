"""Parses substituents that are a parent with prefixes: `4-chlorophenyl`, `3,5-(CF3)2C6H3`, `6-Cl-3-Py`.

A prefix is itself a name or a formula, so `2-(4-FPh)ethyl` needs no rule of its own.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from inkmol.chem.elements import get_valences
from inkmol.chem.labels.groups import Group
from inkmol.chem.labels.parents import LETTER_LOCANTS, Parent, list_parents
from inkmol.chem.labels.tokens import find_closing_bracket

MAX_ALTERNATIVE_COUNT = 6  # parses that are kept for one list of prefixes
MULTIPLIERS = {"di": 2, "bis": 2, "tri": 3, "tris": 3, "tetra": 4, "penta": 5}
NAME_HINT = re.compile(r"[\dNompαβ]-|[a-z]{4}|^[omp2-6][A-Z]")  # text without a match has no name

_LOCANT = r"(?:\d\d?'*|[Nomp])"
_LOCANTS = re.compile(rf"(?<![A-Za-z\d)])({_LOCANT}(?:,{_LOCANT})*)-|^([omp2-6])(?=[A-Z(])")
_MULTIPLIER = re.compile(rf"({'|'.join(MULTIPLIERS)})-?(.+)", re.IGNORECASE)
_WORD_END = re.compile(r"(?<=[a-z]{2})(?:o|yl|xy)|\)")
_BENZENE = re.compile(r"Ph|C6H[1-4]?")
_NAME_START, _NAME_STOP = re.compile(r"(?<![a-z])\D|(?<![A-Za-z\d)])\d"), re.compile(r"(?![a-z])")
_SPELLINGS = (
    (re.compile(r"(?<![A-Za-z\d])\dH-|\[[a-d]\]"), ""),  # indicated hydrogen and fusion letters
    (re.compile(r"((?i:meth|eth|prop|but|pent|hex|phen|acet))oxy"), r"\1yloxy"),
    (re.compile(r"(?<=eth)ane(?=sulf)"), "yl"),
    (re.compile("sulph"), "sulf"),
)

type FormulaParser = Callable[[str, int], Group | None]  # takes the text and the number of ports


class Prefix(NamedTuple):
    """A `group` with one of `locants` for each of its ports. An unstated locant is empty."""

    locants: tuple[str, ...]
    group: Group


class NameParser:
    """A memoised recursive descent. `parse_formula` parses the prefixes that are not words."""

    def __init__(self, parse_formula: FormulaParser) -> None:
        self._parse_formula = parse_formula
        self.parse_name, self.list_prefixes = cache(self._parse_name), cache(self._list_prefixes)

    def match_names(self, text: str, start: int) -> Iterator[tuple[int, Group]]:
        """Yield the stop index and the group of each name that begins at index `start` of `text`."""
        for end in _NAME_STOP.finditer(text, start + 2) if _NAME_START.match(text, start) else ():
            if group := self.parse_name(text[start : end.start()]):
                yield end.start(), group

    def _parse_name(self, text: str) -> Group | None:
        """Return the group that all of `text` names, or None."""
        for pattern, replacement in _SPELLINGS:
            text = pattern.sub(replacement, text)
        if (ring := _BENZENE.match(text)) and _LOCANTS.match(
            rest := _strip_brackets(text[ring.end() :].lstrip("-"))
        ):
            text = f"{rest}-{ring[0]}"  # `C6H4-4-F`
        for parent in list_parents(text):
            for prefixes in self.list_prefixes(text[: parent.start]):
                if _has_hydrogen_count(text[parent.start :], prefixes) and (
                    group := _attach_prefixes(parent, prefixes)
                ):
                    return group
        return None

    def _list_prefixes(self, text: str) -> list[tuple[Prefix, ...]]:
        """Return the parses of `text`, such as `3-Cl-4-F`, as a list of prefixes; the most probable first."""
        text = text.strip("-,;")
        return list(islice(self._iter_prefixes(text), MAX_ALTERNATIVE_COUNT)) if text else [()]

    def _iter_prefixes(self, text: str) -> Iterator[tuple[Prefix, ...]]:
        starts: list[tuple[list[str], str]] = [([], text)]  # in `2-thienylmethyl` the locant is the prefix's
        if match := _LOCANTS.match(text):
            starts.insert(0, ((match[1] or match[2]).split(","), text[match.end() :]))
        for locants, rest in starts:
            stops = [match.start() for match in _LOCANTS.finditer(rest) if match.start()] + [len(rest)]
            stops += reversed([match.end() for match in _WORD_END.finditer(rest)])
            for stop in dict.fromkeys(stops):
                if first := self._parse_prefix(locants, rest[:stop].strip("-,;")):
                    yield from (first + others for others in self.list_prefixes(rest[stop:]))
        if (unwrapped := _strip_brackets(text)) != text:  # `(4-F)Ph`
            yield from self.list_prefixes(unwrapped)

    def _parse_prefix(self, locants: list[str], text: str) -> tuple[Prefix, ...]:
        """Parse one group for all of `locants`, with or without a count: `Cl`, `diCl`, `Cl2`, `OCH2O`."""
        counted = [(text, len(locants) or 1)]
        if match := _MULTIPLIER.fullmatch(text):
            counted.append((match[2], MULTIPLIERS[match[1].lower()]))
        if text[-1:] in tuple("2345"):
            counted.append((text[:-1], int(text[-1])))
        for name, count in counted:
            group = self._parse_group(_strip_brackets(name), 1) if len(locants) in (0, count) else None
            if group and len(group.ports) == 1:
                return tuple(Prefix((locant,), group) for locant in locants or [""] * count)
        bridge = self._parse_group(_strip_brackets(text).strip("-"), 2) if len(locants) == 2 else None
        return (Prefix(tuple(locants), bridge),) if bridge and len(bridge.ports) == 2 else ()

    def _parse_group(self, text: str, port_count: int) -> Group | None:
        if not text:
            return None
        return self.parse_name(text) or (None if text.islower() else self._parse_formula(text, port_count))


def _strip_brackets(text: str) -> str:
    is_bracketed = text[:1] in tuple("([{") and find_closing_bracket(text, 0) == len(text) - 1
    return text[1:-1] if is_bracketed else text


def _has_hydrogen_count(name: str, prefixes: Sequence[Prefix]) -> bool:
    """Return False if `name` is a formula such as `C6H3` that leaves no room for exactly `prefixes`."""
    formula = re.fullmatch(r"C6(H\d?)?", name)
    hydrogen_count = int(formula[1][1:] or 1) if formula and formula[1] else 0
    return not formula or hydrogen_count + sum(len(prefix.locants) for prefix in prefixes) == 5


def _attach_prefixes(parent: Parent, prefixes: Sequence[Prefix]) -> Group | None:
    """Return `parent` with `prefixes`, or None if a locant is unknown or an atom gets too many bonds."""
    group, size = parent.group, len(parent.group.atoms)
    targets = {port.atom_index for port in group.ports}
    for locants, prefix in prefixes:
        offset = len(group.atoms)
        bonds = [(start + offset, end + offset, order) for start, end, order in prefix.bonds]
        for locant, port in zip(locants, prefix.ports, strict=True):
            if (index := _find_atom(parent, LETTER_LOCANTS.get(locant, locant), len(prefixes))) is None:
                return None
            targets.add(index)
            bonds.append((index, port.atom_index + offset, port.order))
        group = Group(group.atoms + prefix.atoms, (*group.bonds, *bonds), group.ports)
    for index in targets if len(group.atoms) > size or parent.atom_indices else ():
        atom, valence = group.atoms[index], group.compute_valence(index)
        allowed = get_valences(atom.symbol, atom.charge)
        if valence > allowed[0] and not (atom.symbol == "S" and valence in allowed):
            return None
    return group


def _find_atom(parent: Parent, locant: str, prefix_count: int) -> int | None:
    """Return the atom index of `locant` in `parent`, which has `prefix_count` prefixes in all.

    An empty locant is the only free atom, or the end of a two-carbon chain, as in `hydroxyethyl`.
    """
    group = parent.group
    if locant.isdigit():
        return parent.atom_indices.get(locant)
    free = [
        index
        for index, atom in enumerate(group.atoms)
        if group.compute_valence(index) not in get_valences(atom.symbol, atom.charge)
        and (not locant or atom.symbol == locant)
    ]
    is_short_chain = len(free) == 2 == len(parent.atom_indices) and prefix_count != 2
    return free[-1] if len(free) == 1 or is_short_chain else None
