"""Enumerates the tokenisations of a label into atoms, abbreviations and bracketed substrings.

Each tokenisation has a cost, which is high where it contradicts a character's script or a convention. The
grammar adds further costs and selects the cheapest parse with valid valences. A label's `scripts` string
has one of BASE, SUB and SUPER for each character of its text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from inkmol.chem.elements import ATOMIC_NUMBERS, is_plausible_isotope
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.alkyls import match_alkyl_chains
from inkmol.chem.labels.groups import Atom, Group, parse_group_smiles

BASE, SUB, SUPER = "-", "_", "^"
BOND_SYMBOL_ORDERS = {"-": 1, "=": 2, "≡": 3}
BRACKET_PAIRS = {"(": ")", "[": "]", "{": "}"}
PHENYLENE_SMILES = {"o": "*c1ccccc1*", "m": "*c1cccc(c1)*", "p": "*c1ccc(cc1)*"}
BEAM_WIDTH = 24
TOKEN_COST = 0.1  # makes one long abbreviation cheaper than its letters
ABBREVIATION_COST = -0.15  # makes a table entry cheaper than a rule
BARE_BRANCH = re.compile(r"COOH|CO2H|OCH3|CH3|CF3|NH2|OH|CN")
REPEAT_COUNT = re.compile(r"[a-z](?:\d(?![-+]))?'?|\d{1,2}-\d{1,2}")

_ATOM = re.compile(r"(\d{1,3})?([A-Z][a-z]?)|\[(\d{1,3})([A-Z][a-z]?)\]")
_CHARGE = re.compile(r"([2-7]?)([+⊕]+|[-⊖]+)")
_VARIABLE_STEM = re.compile(
    "([Hh]eteroaryl|HetAr|[Aa]lkyl|[Aa]ryl|[Aa]cyl|[Hh]alogen|[Hh]alo|[Ll]inker|Het|Hal|Alk|Ar"
    "|EWG|EDG|FG|PG|Pg|LG|Lg|Nu|[AEGJLMQRTU-Z])|(?P<ambiguous>Cy|[BDKP])"
)
_VARIABLE_SUFFIX = re.compile(r"""['"]*\d{0,3}[A-Za-z]{0,2}\d?['"]*""")

type Charges = tuple[tuple[int, int], ...]  # the character index and the value of each charge
type GroupMatcher = Callable[[str, int], Iterator[tuple[int, Group]]]  # like `match_alkyl_chains`


class Token(NamedTuple):
    """The characters from `start` to `stop`. Exactly one of `atom`, `groups` and `bracketed` is set.

    Attributes:
        groups: The possible expansions of an abbreviation.
        bracketed: The text and scripts inside brackets.
        multiplier: The count that follows, as in `H3`.
        bond_order: The order of a bond symbol that precedes the token, or 0.
        has_count: Whether a count is written, in which case an atom cannot be in the backbone.
        repeat_count: A symbolic count or a range, such as `n` or `1-3`.
    """

    start: int
    stop: int
    atom: Atom | None = None
    groups: tuple[Group, ...] = ()
    bracketed: tuple[str, str] | None = None
    multiplier: int = 1
    bond_order: int = 0
    has_count: bool = False
    repeat_count: str = ""


class Tokenisation(NamedTuple):
    cost: float
    tokens: tuple[Token, ...] = ()
    charges: Charges = ()


@dataclass(slots=True)
class Tokeniser:
    """A beam search over one label.

    `phenylene_isomer` is the key of PHENYLENE_SMILES for `C6H4`, if any. `allows_bare_branches` admits side
    groups without brackets, as in `CHOHCH3`. `match_names` finds further groups.
    """

    text: str
    scripts: str
    abbreviations: Abbreviations
    phenylene_isomer: str
    allows_bare_branches: bool
    match_names: GroupMatcher | None

    def list_tokenisations(self) -> list[Tokenisation]:
        """Return at most BEAM_WIDTH tokenisations of the whole text, cheapest first."""
        beams: list[list[Tokenisation]] = [[Tokenisation(0.0)], *([] for _ in self.text)]  # by stop index
        for stop, charge, cost in self._match_charge(0):
            beams[stop].append(Tokenisation(cost, (), ((0, charge),)))
        for start in range(len(self.text)):
            prefixes = sorted(beams[start], key=lambda prefix: prefix.cost)[:BEAM_WIDTH]
            for token, charges, cost in self._match_tokens(start) if prefixes else ():
                beams[token.stop] += [
                    Tokenisation(prefix.cost + cost, (*prefix.tokens, token), prefix.charges + charges)
                    for prefix in prefixes
                    if _can_append(prefix.tokens, token)
                ]
        complete = [tokenisation for tokenisation in beams[-1] if tokenisation.tokens]
        return sorted(complete, key=lambda tokenisation: tokenisation.cost)[:BEAM_WIDTH]

    def _match_tokens(self, start: int) -> Iterator[tuple[Token, Charges, float]]:
        """Yield each token at `start`, with its preceding bond, following count and charge, and cost."""
        bond_order = BOND_SYMBOL_ORDERS.get(self.text[start], 0)
        bond_cost = 1.5 if bond_order and self.scripts[start] == SUPER else 0.0
        for stem, stem_cost in self._match_stems(start + 1 if bond_order else start):
            for stop, count, charge, suffix_cost in self._match_suffixes(stem.stop):
                token = stem._replace(stop=stop, multiplier=count, bond_order=bond_order, has_count=count > 1)
                charges = ((stop - 1, charge),) if charge else ()
                yield token, charges, TOKEN_COST + bond_cost + stem_cost + suffix_cost

    def _match_stems(self, start: int) -> Iterator[tuple[Token, float]]:
        """Yield each token at `start`, without bond, count or charge, and its cost."""
        text, scripts = self.text, self.scripts
        if start >= len(text):
            return
        for name in self.abbreviations.match_names(text, start):
            if groups := tuple(group for group in self.abbreviations.get_groups(name) if group.ports):
                yield Token(start, start + len(name), groups=groups), ABBREVIATION_COST
        for match_groups in filter(None, (match_alkyl_chains, self.match_names)):
            for stop, group in match_groups(text, start):
                yield Token(start, stop, groups=(group,)), 0.0
        if self.phenylene_isomer and text.startswith(("C6H4", "H4C6"), start):
            phenylene = parse_group_smiles(PHENYLENE_SMILES[self.phenylene_isomer])
            yield Token(start, start + 4, groups=(phenylene,)), 0.0
        if text[start] == "*":
            yield Token(start, start + 1, Atom("*")), 0.0
        if text[start] in BRACKET_PAIRS and (closing := find_closing_bracket(text, start)) > start + 1:
            inner = slice(start + 1, closing)
            yield (token := Token(start, closing + 1, bracketed=(text[inner], scripts[inner]))), 0.0
            if text[inner] != "O" and (count := REPEAT_COUNT.match(text, closing + 1)):  # not `S(O)n`
                cost = 1.5 if scripts[closing + 1] == BASE else 0.5  # the n of `(CH3)nBu` is not a count
                yield token._replace(stop=count.end(), repeat_count=count[0]), cost
        if self.allows_bare_branches and (branch := BARE_BRANCH.match(text, start)):
            yield Token(start, branch.end(), bracketed=(branch[0], scripts[start : branch.end()])), 1.0
        yield from self._match_atoms(start)
        yield from self._match_variables(start)

    def _match_atoms(self, start: int) -> Iterator[tuple[Token, float]]:
        if (match := _ATOM.match(self.text, start)) is None:
            return
        mass_digits, letters = match[1] or match[3] or "", match[2] or match[4]
        index, isotope = match.start(2 if match[2] else 4), int(mass_digits or 0)
        for symbol in {letters, letters[0]} if match[2] else (letters,):
            stop = index + len(symbol) if match[2] else match.end()
            if symbol in ("D", "T") and not mass_digits:
                hydrogen = Atom("H", isotope=2 if symbol == "D" else 3, character_index=index)
                yield Token(start, stop, hydrogen), 0.0 if symbol == "D" else 1.0
            elif symbol in ATOMIC_NUMBERS and (not mass_digits or is_plausible_isotope(symbol, isotope)):
                cost = 1.5 if len(symbol) == 2 and self.scripts[index + 1] != BASE else 0.0
                if match[1] and self.scripts[start] != SUPER:
                    if start and len(mass_digits) == 1:
                        continue  # the 2 of `CO2H` is not a mass number
                    cost += 2.0
                yield Token(start, stop, Atom(symbol, isotope=isotope, character_index=index)), cost

    def _match_variables(self, start: int) -> Iterator[tuple[Token, float]]:
        """Yield each variable name at `start`: a stem such as `R`, and a suffix such as `12a`."""
        stem = _VARIABLE_STEM.match(self.text, start)
        if not stem or not (longest_suffix := _VARIABLE_SUFFIX.match(self.text, stem.end())):
            return
        for stop in range(stem.end(), longest_suffix.end() + 1):
            suffix, scripts = self.text[stem.end() : stop], self.scripts[stem.end() : stop]
            cost = _compute_suffix_cost(stem[0], suffix, scripts)
            if cost is None or (stem["ambiguous"] and not suffix and stem[0] != "D"):
                continue
            if stem["ambiguous"]:  # the stem is also an element or an abbreviation
                cost += 0.2 if scripts.startswith(SUPER) else 1.0 if suffix else 2.0
            if self.text[stop : stop + 1].isdigit():  # the remaining digits would be a count
                cost += 0.2 if suffix and self.scripts[stop] != scripts[-1] else 1.5 if suffix else 0.5
            name = self.text[start:stop].replace('"', "''")
            yield Token(start, stop, Atom("*", name=name, character_index=start)), cost

    def _match_suffixes(self, start: int) -> Iterator[tuple[int, int, int, float]]:
        """Yield (stop index, count, charge, cost) for each optional count and charge at `start`."""
        text, scripts = self.text, self.scripts
        for count_stop in range(start, min(start + 2, len(text)) + 1):
            digits = text[start:count_stop]
            if digits and not (digits.isascii() and digits.isdigit() and digits[0] != "0" and digits != "1"):
                continue
            count, cost = int(digits or 1), 1.0 * scripts[start:count_stop].count(SUPER)
            yield count_stop, count, 0, cost
            for stop, charge, charge_cost in self._match_charge(count_stop):
                yield stop, count, charge, cost + charge_cost
                if abs(charge) == 1 and text[stop : stop + 1] in tuple("234567"):
                    digit, is_super = int(text[stop]), scripts[stop] == SUPER
                    yield stop + 1, count, charge * digit, charge_cost + (0.2 if is_super else 1.0)  # Ca+2
                    if not digits:
                        yield stop + 1, digit, charge, charge_cost + (1.0 if is_super else 0.2)  # NH+3

    def _match_charge(self, start: int) -> Iterator[tuple[int, int, float]]:
        """Yield (stop index, charge, cost) if a charge begins at `start`."""
        match = _CHARGE.match(self.text, start)
        if match is None or (match[1] and len(match[2]) > 1):
            return
        magnitude = int(match[1] or len(match[2]))
        cost = 1.0 if match[1] and self.scripts[start] != SUPER else 0.0
        if match[2] == "-" and self.scripts[match.end() - 1] != SUPER:
            cost += 1.0 if 0 < match.end() < len(self.text) else 0.3  # a baseline dash is more likely a bond
        yield match.end(), magnitude if match[2][0] in "+⊕" else -magnitude, cost


def find_closing_bracket(text: str, start: int) -> int:
    """Return the index of the bracket that closes the one at index `start` of `text`, or -1."""
    depth = 0
    for index in range(start, len(text)):
        depth += (text[index] in BRACKET_PAIRS) - (text[index] in BRACKET_PAIRS.values())
        if depth == 0:
            return index if text[index] == BRACKET_PAIRS[text[start]] else -1
    return -1


def _compute_suffix_cost(stem: str, suffix: str, scripts: str) -> float | None:
    """Return None if `suffix` is implausible: `Ef` is a misread `Et`, but `Rf` and `E^f` are variables."""
    cost = 0.0
    for index, (character, script) in enumerate(zip(suffix, scripts, strict=True)):
        if not character.isalpha() or script != BASE:
            continue
        if character.isupper() or suffix[:index][-1:].isalpha():
            return None
        if index == 0:
            if stem != "R" and not (stem in "XYZ" and character in "abcd"):
                return None
            cost += 0.5
    return cost


def _can_append(tokens: tuple[Token, ...], token: Token) -> bool:
    """Reject a leading bond, and a run of one-letter variables, which is more likely an unknown name."""
    if not tokens:
        return not token.bond_order
    previous_name, name = (entry.atom.name if entry.atom else "" for entry in (tokens[-1], token))
    if len(previous_name) == 1 and len(name) == 1 and not token.bond_order:
        return name == "R" or (previous_name in "RXYZ" and name in "XYZ")
    return True
