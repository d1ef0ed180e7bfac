"""Parses an atom label into a group, given the drawn bonds that end at it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from inkmol.chem.elements import ALKALI_METALS, HALOGENS, MAIN_GROUP, METALS, get_valences
from inkmol.chem.labels.abbreviations import AMBIGUOUS_NAMES, Abbreviations
from inkmol.chem.labels.grammar import (
    LEFT,
    OVERVALENT_COST,
    RIGHT,
    BackboneParser,
    DrawnBond,
    DrawnBonds,
    StepCounter,
    StepLimitError,
    build_group,
)
from inkmol.chem.labels.groups import Atom, Group, Port, parse_group_smiles
from inkmol.chem.labels.names import NAME_HINT, NameParser
from inkmol.chem.labels.tokens import (
    BARE_BRANCH,
    BASE,
    BEAM_WIDTH,
    SUB,
    SUPER,
    GroupMatcher,
    Token,
    Tokenisation,
    Tokeniser,
    find_closing_bracket,
)
from inkmol.core.issues import Issue, IssueCode

MAX_LABEL_LENGTH = 80
MAX_LABEL_ATOM_COUNT = 400
SEARCH_BUDGET = 480  # tokenisations × characters: bounds the parse time of a meaningless label
PUNCTUATION = ",.;:"
SPLIT_TOKEN_COST = 1.5

_LOCANT = re.compile(
    r"^\(?([omp234])\)?-|^([omp])(?=[A-Z(])|-([omp234])(?=-|$)|(?<=\()([omp234])-|\(([omp])\)"
)
_OPTIONAL_CHARGE = re.compile(r"(?:[2-7]?[-+⊕⊖]+)?")
_VARIABLE_COUNT = re.compile(r"[)\]}](?:[a-z]|\d-\d)|^SO[a-z]")
_COUNT_WITH_CHARGE = re.compile(r"\d*[-+⊕⊖]+\d+|\d\d[-+⊕⊖]")
_RADICAL = re.compile(r"·[^·]+|[^·]+·(?:H\d?)?[-+⊕⊖]?")  # any other dot precedes a salt
_TO_ASCII = str.maketrans({"⊕": "+", "⊖": "-", "≡": "#", "·": ".", "½": "1/2", ";": ",", "$": "?", "|": "?"})


class ParsedLabel(NamedTuple):
    group: Group  # with one port for each drawn bond
    issue: Issue | None = None
    is_overvalent: bool = False  # an atom has more bonds than it can have without a charge

    @property
    def is_valid(self) -> bool:
        is_understood = not self.issue or self.issue.code is IssueCode.AMBIGUOUS_ABBREVIATION
        return is_understood and not self.is_overvalent


class _Label(NamedTuple):
    text: str
    scripts: str
    bonds: DrawnBonds
    source_indices: tuple[int, ...]  # of each character in the label as printed

    def delete_characters(self, start: int, stop: int) -> "_Label":
        """Return the label without `text[start:stop]`, with each bond moved to a remaining character."""
        text, bonds = self.text[:start] + self.text[stop:], []
        for bond in self.bonds:
            shift = max(min(bond.character_index, stop) - start, 0)
            bonds.append(bond._replace(character_index=min(bond.character_index - shift, len(text) - 1)))
        source_indices = self.source_indices[:start] + self.source_indices[stop:]
        return _Label(text, self.scripts[:start] + self.scripts[stop:], tuple(bonds), source_indices)


@dataclass(slots=True)
class _Context:
    """The state of one `parse_label` call. `bracketed` is not global, to keep step counts reproducible."""

    abbreviations: Abbreviations
    counter: StepCounter = field(default_factory=StepCounter)
    bracketed: dict[tuple[_Label, str], Group | None] = field(default_factory=dict)
    match_names: GroupMatcher | None = None


@lru_cache(maxsize=8192)
def parse_label(
    text: str, scripts: str, bonds: DrawnBonds, charge: int, abbreviations: Abbreviations
) -> ParsedLabel:
    """Parse `text`, which has the drawn `bonds` and a separately drawn `charge`.

    `scripts` has BASE, SUB or SUPER for each character, and `abbreviations` defines the named groups. A `·`
    in `text` is an unpaired electron. Never raises: a label that is unparsable, or exceeds MAX_STEP_COUNT,
    becomes a named dummy atom with an issue.
    """
    label = _normalise_label(_Label(text, scripts, bonds, tuple(range(len(text)))))
    has_asterisk, text = "*" in text, label.text
    if charge:
        signs = ("⊕" if charge > 0 else "⊖") * abs(charge)
        source_indices = label.source_indices + label.source_indices[-1:] * len(signs)
        label = _Label(text + signs, label.scripts + SUPER * len(signs), label.bonds, source_indices)

    parsed = None
    if len(text) <= MAX_LABEL_LENGTH:
        with suppress(StepLimitError):
            context, is_radical = _Context(abbreviations), bonds and _RADICAL.fullmatch(text)
            parsed = _parse_radical(label, context) if is_radical else _parse_strictly(label, context)
            if NAME_HINT.search(text) and not (parsed and _is_definite(parsed)):
                parsed = _parse_with_names(label, abbreviations) or parsed
            if parsed is None and bonds and (group := _parse_leniently(label, context)):
                parsed = ParsedLabel(group, Issue(IssueCode.LABEL_VALENCE, (text,)))
    if parsed is None or len(parsed.group.atoms) > MAX_LABEL_ATOM_COUNT or _is_spurious(text, parsed.group):
        name = re.sub("[^ -~]", "?", label.text.translate(_TO_ASCII))[:MAX_LABEL_LENGTH]
        group = Group((Atom("*", name=name),), (), tuple(Port(0, bond.order) for bond in bonds))
        code = IssueCode.VARIABLE_COUNT if _VARIABLE_COUNT.search(text) else IssueCode.UNKNOWN_LABEL
        return ParsedLabel(group, Issue(code, (text,)))

    if has_asterisk and "*" not in text and not parsed.issue:
        parsed = parsed._replace(issue=Issue(IssueCode.UNINTERPRETED_MARK, ("*",)))
    if not parsed.issue and (name := abbreviations.find_ambiguous_name(text)):
        parsed = parsed._replace(issue=Issue(IssueCode.AMBIGUOUS_ABBREVIATION, (name, AMBIGUOUS_NAMES[name])))

    atoms = list(parsed.group.atoms)
    for index, atom in enumerate(atoms):
        if atom.character_index is not None:
            atoms[index] = atom._replace(character_index=label.source_indices[atom.character_index])
    return parsed._replace(group=parsed.group._replace(atoms=tuple(atoms)))


def parse_formula(text: str, orders: tuple[int, ...], abbreviations: Abbreviations) -> Group | None:
    """Parse typed `text` as a neutral group whose ports have the bond `orders`; None if it has an issue.

    Two ports are at the text's ends. One is at its first atom if possible (`OMe`), else at its last (`MeO`).
    """
    left = tuple(DrawnBond(order, 0, LEFT) for order in orders)
    right = tuple(DrawnBond(order, len(text) - 1, RIGHT) for order in orders)
    groups = []
    for bonds in {1: (left, right), 2: (left[:1] + right[1:],)}.get(len(orders), (left,)):
        parsed = parse_label(text, BASE * len(text), bonds, 0, abbreviations)
        group = parsed.group
        if parsed.is_valid and not (orders and group.charge) and not any(a.repeat for a in group.atoms):
            if not orders or group.atoms[group.ports[0].atom_index].character_index == 0:
                return group
            groups.append(group)
    return groups[-1] if groups else None


def make_name_parser(abbreviations: Abbreviations) -> NameParser:
    """Return a parser of names whose prefixes may be formulas with `abbreviations`."""
    return NameParser(lambda text, port_count: parse_formula(text, (1,) * port_count, abbreviations))


def _is_definite(parsed: ParsedLabel) -> bool:
    """A name can pass for a formula, with its locant as a charge or its letters as variables."""
    return parsed.is_valid and not parsed.group.charge and all(a.symbol != "*" for a in parsed.group.atoms)


def _parse_with_names(label: _Label, abbreviations: Abbreviations) -> ParsedLabel | None:
    """Parse `label` with names such as `2-thienyl` among its tokens. That is slow, so it comes last."""
    match_names = make_name_parser(abbreviations).match_names
    if not any(any(match_names(label.text, start)) for start in range(len(label.text))):
        return None
    parsed = _parse_formula(label, _Context(abbreviations, match_names=match_names), phenylene_isomer="")
    return parsed if parsed and parsed.is_valid else None


def _is_spurious(text: str, group: Group) -> bool:
    """Detect text that is a formula only by chance: peptide codes, an unknown name, or a misread `HOOC`."""
    symbols = [atom.symbol for atom in group.atoms] if re.fullmatch("[A-Z]{4,}", text) else []
    return "OOO" in text or symbols.count("*") > 2 or not {"U", "V", "W", "Y"}.isdisjoint(symbols)


def _normalise_label(label: _Label) -> _Label:
    """Remove sentence punctuation, dashes that are part of a drawn bond, and stereocentre asterisks."""
    while len(label.text) > 1 and label.text[-1] in PUNCTUATION:
        label = label.delete_characters(len(label.text) - 1, len(label.text))
    for index in (len(label.text) - 1, 0):
        is_bond_symbol = label.text[index] in "-=≡" and label.scripts[index] == BASE
        has_bond = any(bond.character_index == index for bond in label.bonds)
        if len(label.text) > 1 and is_bond_symbol and has_bond:
            label = label.delete_characters(index, index + 1)
    if re.fullmatch(r"\*H?C.*|H?CH?\*.*", label.text) and len(label.bonds) > 1:
        label = label.delete_characters(label.text.index("*"), label.text.index("*") + 1)

    # A count and a charge are stacked in one column, so their order is arbitrary: put the count first.
    for match in _COUNT_WITH_CHARGE.finditer(label.text):
        order = list(range(len(label.text)))
        order[slice(*match.span())] = sorted(range(*match.span()), key=lambda i: label.scripts[i] != SUB)
        text, scripts = ("".join(string[index] for index in order) for string in (label.text, label.scripts))
        label = label._replace(text=text, scripts=scripts)
    return label


def _parse_radical(label: _Label, context: _Context) -> ParsedLabel | None:
    """Parse `label` with its dot as one more bond, and leave that valence open. Report any other dot."""
    index = label.text.index("·")
    label = label.delete_characters(index, index + 1)
    electron = DrawnBond(1, max(index - 1, 0))
    parsed = _parse_strictly(label._replace(bonds=(*label.bonds, electron)), context)
    if parsed and parsed.is_valid and not any(bond.is_aromatic for bond in label.bonds):
        atoms, bonds, ports = parsed.group
        atom = atoms[owner := ports[-1].atom_index]
        if atom.symbol in MAIN_GROUP - {"H"}:
            if atom.hydrogen_count is None:
                free_valence = get_valences(atom.symbol, atom.charge)[0] - parsed.group.compute_valence(owner)
                atom = atom._replace(hydrogen_count=max(free_valence, 0))
            return ParsedLabel(Group((*atoms[:owner], atom, *atoms[owner + 1 :]), bonds, ports[:-1]))
    parsed = _parse_strictly(label, context)
    return parsed and parsed._replace(issue=Issue(IssueCode.RADICAL_DOT))


def _parse_strictly(label: _Label, context: _Context) -> ParsedLabel | None:
    text, isomer, issue = label.text, "p", None
    if group := _match_whole_label(label, context.abbreviations):
        return ParsedLabel(group)
    if text == "CN" and label.bonds == (DrawnBond(1, 1, RIGHT),):  # an isocyanide, or an unmirrored nitrile
        issue = Issue(IssueCode.AMBIGUOUS_LABEL, (text, "a nitrile"))
        return ParsedLabel(parse_group_smiles("*C#N"), issue)
    if "C6H4" in text or "H4C6" in text:
        if match := _LOCANT.search(text):
            # The ester of `4-CO2MeC6H4` is a prefix, although it could also be read as a linker.
            is_aryl = not match.start() and text.endswith("C6H4") and len(label.bonds) == 1
            if is_aryl and (parsed := _parse_with_names(label, context.abbreviations)):
                return parsed
            locant = next(filter(None, match.groups()))
            isomer = {"2": "o", "3": "m", "4": "p"}.get(locant, locant)
            parsed = _parse_formula(label.delete_characters(*match.span()), context, isomer)
            return parsed and parsed._replace(group=parsed.group.clear_character_indices())
        issue = Issue(IssueCode.ASSUMED_PARA, (text,))

    parsed = _parse_formula(label, context)
    if parsed is None and BARE_BRANCH.search(text):
        parsed = _parse_formula(label, context, allows_bare_branches=True)
    closing = find_closing_bracket(text, 0) if text[0] in "([{" else -1
    if parsed is None and closing > 1 and _OPTIONAL_CHARGE.fullmatch(text, closing + 1):  # `[PF6]-`
        unbracketed = label.delete_characters(closing, closing + 1).delete_characters(0, 1)
        parsed = _parse_strictly(unbracketed, context)
        return parsed and parsed._replace(group=parsed.group.clear_character_indices())
    return parsed and parsed._replace(issue=issue)


def _match_whole_label(label: _Label, abbreviations: Abbreviations) -> Group | None:
    """Return the group for the special cases that apply only to an entire label, or None."""
    text, bonds = label.text, label.bonds
    if not bonds:
        groups = abbreviations.get_groups(text.replace("⊖", "-"))
        return next((group for group in groups if not group.ports), None)
    if text in METALS and not any(bond.order for bond in bonds):  # as in nickel tetracarbonyl
        return Group((Atom(text, hydrogen_count=0),), (), (Port(0, 0),) * len(bonds))
    if text in ("CO", "OC") and [bond.order for bond in bonds] == [0]:  # a carbonyl ligand
        return Group((Atom("C", -1, 0), Atom("O", 1, 0)), ((0, 1, 3),), (Port(0, 0),))
    if text == "·" and [bond.order for bond in bonds] == [2, 2]:  # the central carbon of an allene
        return Group((Atom("C"),), (), (Port(0, 2),) * 2)
    if len(bonds) > 1 or bonds[0].order != 1 or text in abbreviations:
        return None
    is_isocyanide = text == "NC" and bonds[0].character_index == 0 and bonds[0].side != RIGHT
    return parse_group_smiles("*[N+]#[C-]") if is_isocyanide else None


def _parse_leniently(label: _Label, context: _Context) -> Group | None:
    """Return the group of a label whose only error is its hydrogen count, with that count corrected."""
    hydrogens = re.search(r"H\d?(?![a-z])", label.text)
    if hydrogens and len(label.text) > len(hydrogens[0]):
        parsed = _parse_formula(label.delete_characters(*hydrogens.span()), context, is_lenient=True)
        if parsed and len(parsed.group.atoms) == 1 and parsed.group.atoms[0].symbol != "*":
            return parsed.group.clear_character_indices()
    parsed = _parse_formula(label, context, is_lenient=True)
    return parsed.group if parsed and not parsed.is_overvalent else None


def _parse_formula(
    label: _Label,
    context: _Context,
    phenylene_isomer: str = "p",
    allows_bare_branches: bool = False,
    is_lenient: bool = False,
) -> ParsedLabel | None:
    """Return the cheapest parse over all tokenisations of `label`, or None."""

    def parse_bracketed(text: str, scripts: str, bonds: DrawnBonds) -> Group | None:
        key = _Label(text, scripts, bonds, ()), phenylene_isomer
        if key not in context.bracketed:
            context.bracketed[key] = _parse_bracketed(key[0], context, phenylene_isomer)
        return context.bracketed[key]

    best, abbreviations, counter = None, context.abbreviations, context.counter
    counter.add_steps(BEAM_WIDTH * len(label.text))
    tokeniser = Tokeniser(
        label.text, label.scripts, abbreviations, phenylene_isomer, allows_bare_branches, context.match_names
    )
    variants = (_iter_variants(tokenisation, label.text) for tokenisation in tokeniser.list_tokenisations())
    for variant in islice(chain.from_iterable(variants), SEARCH_BUDGET // len(label.text)):
        if best is None or variant.cost < best[0]:
            parser = BackboneParser(variant, label.bonds, parse_bracketed, counter, is_lenient)
            parse = parser.find_best_parse()
            if parse and (best is None or variant.cost + parse[0] < best[0]):
                best = variant.cost + parse[0], parse[1], len(variant.tokens) == 1
    if best is None:
        return None
    cost, segments, is_single_token = best
    group = build_group(segments, label.bonds, is_lenient or (is_single_token and bool(label.bonds)))
    return ParsedLabel(_convert_dative_bonds(_split_ion_pairs(group)), is_overvalent=cost >= OVERVALENT_COST)


def _parse_bracketed(label: _Label, context: _Context, phenylene_isomer: str) -> Group | None:
    """Parse the content of brackets. It has no implicit hydrogens: `C(O)` is a carbonyl, never a hydroxyl."""
    parsed = _parse_formula(label, context, phenylene_isomer)
    if parsed is None or parsed.is_overvalent or len(parsed.group.atoms) > MAX_LABEL_ATOM_COUNT:
        return None
    if any(atom.repeat for atom in parsed.group.atoms):
        return None  # `Atom.repeat` cannot represent nested repeat units
    if len(parsed.group.atoms) == 1 and re.fullmatch(r"[BCNOPS]|Se|Si", label.text):
        is_complete = label.text in ("O", "S", "Se") and sum(bond.order for bond in label.bonds) == 2
        return parsed.group if is_complete else None
    return parsed.group


def _iter_variants(tokenisation: Tokenisation, text: str, start: int = 0) -> Iterator[Tokenisation]:
    """Yield `tokenisation`, and variants that split counted atoms: one O of `CO2Et` is in the backbone."""
    cost, tokens, charges = tokenisation
    for index, token in enumerate(tokens[start:], start):
        if token.has_count and token.atom and token.atom.symbol in ("O", "N", "S"):
            yield from _iter_variants(tokenisation, text, index + 1)
            for first, last, replacement in _iter_token_splits(tokens, index, text):
                new_tokens = tokens[:first] + replacement + tokens[last + 1 :]
                variant = Tokenisation(cost + SPLIT_TOKEN_COST, new_tokens, charges)
                yield from _iter_variants(variant, text, first + len(replacement))
            return
    yield tokenisation


def _iter_token_splits(
    tokens: tuple[Token, ...], index: int, text: str
) -> Iterator[tuple[int, int, tuple[Token, ...]]]:
    """Yield (first replaced index, last replaced index, replacement) for the counted `tokens[index]`."""
    token, count = tokens[index], tokens[index].multiplier
    single, remainder = token._replace(multiplier=1, has_count=False), token._replace(multiplier=count - 1)
    if token.atom and token.atom.symbol != "O":
        if count == 2:
            yield index, index, (single, single._replace(bond_order=0))
        return
    yield index, index, (remainder, single._replace(bond_order=0))
    yield index, index, (single, remainder._replace(bond_order=0))

    # In `PO3H2` and `Et2O3P`, each of the adjacent groups forms an ester with one of the oxygens.
    for adjacent in (index + 1, index - 1):
        if 0 <= adjacent < len(tokens) and 1 < (ester_count := tokens[adjacent].multiplier) <= count:
            start, stop, is_after = tokens[adjacent].start, tokens[adjacent].stop, adjacent > index
            name = text[start:stop].rstrip("0123456789")
            bracketed = ("O" + name if is_after else name + "O", BASE * (len(name) + 1))
            ester = Token(start, stop, bracketed=bracketed, multiplier=ester_count, has_count=True)
            oxo = (token._replace(multiplier=count - ester_count),) if count > ester_count else ()
            yield (index, adjacent, (*oxo, ester)) if is_after else (adjacent, index, (ester, *oxo))


def _split_ion_pairs(group: Group) -> Group:
    """Replace each bond from an alkali metal to a heteroatom, as in `ONa`, by opposite charges."""
    atoms, bonds = list(group.atoms), []
    for bond in group.bonds:
        metal, anion = bond[:2] if atoms[bond[0]].symbol in ALKALI_METALS else bond[1::-1]
        if atoms[metal].symbol in ALKALI_METALS and atoms[anion].symbol in HALOGENS | {"N", "O", "S"}:
            atoms[metal] = atoms[metal]._replace(charge=1)
            atoms[anion] = atoms[anion]._replace(charge=atoms[anion].charge - 1)
        else:
            bonds.append(bond)
    return Group(tuple(atoms), tuple(bonds), group.ports)


def _convert_dative_bonds(group: Group) -> Group:
    """Make the ligand bonds of `Mn(CO)3` and `AuPPh3` dative; by valence alone they parse as double."""
    atoms, bonds = list(group.atoms), list(group.bonds)
    for index, (start, end, order) in enumerate(group.bonds):
        metal, donor = (start, end) if atoms[start].symbol in METALS else (end, start)
        if order != 2 or atoms[metal].symbol not in METALS or (atom := atoms[donor]).charge:
            continue
        other_bonds = [n for n, bond in enumerate(bonds) if donor in bond[:2] and n != index]
        port_valence = sum(port.order for port in group.ports if port.atom_index == donor)
        valence = sum(bonds[n][2] for n in other_bonds) + port_valence + (atom.hydrogen_count or 0)
        if atom.symbol in ("P", "As") and valence == get_valences(atom.symbol)[0]:
            bonds[index] = donor, metal, 0
        elif atom.symbol == "C" and [bonds[n][2] for n in other_bonds] == [2]:
            oxygen = sum(bonds[other_bonds[0]][:2]) - donor
            if atoms[oxygen][:2] == ("O", 0):
                atoms[donor], atoms[oxygen] = atom._replace(charge=-1), atoms[oxygen]._replace(charge=1)
                bonds[index], bonds[other_bonds[0]] = (donor, metal, 0), (donor, oxygen, 3)
    return Group(tuple(atoms), tuple(bonds), group.ports)
