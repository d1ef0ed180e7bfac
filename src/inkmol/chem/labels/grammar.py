"""Parses condensed formulas by valence.

A formula is a backbone of atoms in written order. Each has its side groups immediately before it (`H2N`) or
after it (`NH2`), and must have a complete valence, including the drawn bonds assigned to it. This one rule
parses a label in either direction, or bonded at both ends.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from inkmol.chem.elements import ALKALI_METALS, HALOGENS, METALS, get_valences
from inkmol.chem.labels.groups import Atom, Group, Port, make_terminal_group
from inkmol.chem.labels.tokens import BASE, Token, Tokenisation

LEFT, VERTICAL, RIGHT = -1, 0, 1
HYDROGEN, OXIDE = make_terminal_group(Atom("H")), make_terminal_group(Atom("O", charge=-1))
ION_ONLY_SYMBOLS = frozenset({"Ac", "Ar", "Pr", "Ra", "Rb", "Rn"})  # without a charge these are groups
MONOVALENT_SYMBOLS = HALOGENS | (ALKALI_METALS - ION_ONLY_SYMBOLS) | {"H", "*"}
VARIABLE_SYMBOLS = frozenset("UVWY")  # elements only if charged or with more than four neighbours
MAX_TOKENS_BEFORE, MAX_TOKENS_AFTER = 4, 5  # side group tokens around one backbone token
MAX_SIDE_BOND_COUNT = 8
MAX_DISTRIBUTED_BOND_COUNT = 5  # with more drawn bonds, all are assigned to one atom
BACKBONE_COST = 0.8  # makes `SOMe` the sulfoxide and not S-O-Me
OVERVALENT_COST = 1000.0  # the fallback for an atom that lacks a charge or has too many bonds
MAX_STEP_COUNT = 30_000  # for one label


class StepLimitError(Exception):
    """Parsing a label took more than MAX_STEP_COUNT steps."""


@dataclass(slots=True)
class StepCounter:
    """Bounds the work on one label, which is otherwise exponential in its charges and side groups."""

    step_count: int = 0

    def add_steps(self, count: int = 1) -> None:
        """Count `count` steps. Raises StepLimitError if the total exceeds MAX_STEP_COUNT."""
        self.step_count += count
        if self.step_count > MAX_STEP_COUNT:
            raise StepLimitError


class DrawnBond(NamedTuple):
    """A drawn bond that ends at a label's character `character_index`, coming from `side`."""

    order: int
    character_index: int
    side: int = VERTICAL
    is_aromatic: bool = False


type DrawnBonds = tuple[DrawnBond, ...]
type SideGroups = tuple[tuple[int, Group], ...]  # each group with its character index
type BracketParser = Callable[[str, str, DrawnBonds], Group | None]


class Segment(NamedTuple):
    """One backbone member and its bonds.

    `core` is one atom without ports, or a group with ports. `bond_indices` are the drawn bonds assigned to
    it, and `next_order` is the order of the bond to the next segment.
    """

    token: Token
    core: Group
    side_groups: SideGroups
    bond_indices: tuple[int, ...]
    next_order: int


type Parse = tuple[float, tuple[Segment, ...]]  # the cost and the backbone


class BackboneParser:
    """A memoised search for the cheapest backbone of one tokenisation."""

    def __init__(
        self,
        tokenisation: Tokenisation,
        bonds: DrawnBonds,
        parse_bracketed: BracketParser,
        counter: StepCounter,
        is_lenient: bool,
    ) -> None:
        """`is_lenient` accepts heteroatoms that lack hydrogens which should have been written."""
        self.tokens, self.charges, self.bonds = tokenisation.tokens, tokenisation.charges, bonds
        self.parse_bracketed, self.counter, self.is_lenient = parse_bracketed, counter, is_lenient
        first_atom = self.tokens[0].atom
        self.is_mirrored = first_atom is not None and first_atom.symbol == "H"  # right to left, as `H3COC`
        self._memo: dict[tuple[int, int, tuple[int, ...], int, int], Parse | None] = {}

    def find_best_parse(self) -> Parse | None:
        """Return the cheapest parse, or None if no backbone has valid valences."""
        positive = sum(charge for _, charge in self.charges if charge > 0)
        negative = -sum(charge for _, charge in self.charges if charge < 0)
        has_alkali_metal = any(token.atom and token.atom.symbol in ALKALI_METALS for token in self.tokens)
        if positive and has_alkali_metal and len(self.tokens) > 1:
            return None  # `COO-Na+` is two ions, not one chain of atoms
        return self._parse_suffix(0, 0, tuple(range(len(self.bonds))), positive, negative)

    def _parse_suffix(
        self, start: int, previous_order: int, free_bonds: tuple[int, ...], positive: int, negative: int
    ) -> Parse | None:
        """Return the cheapest backbone from token `start`, which follows a bond of `previous_order`.

        It must consume the drawn bonds `free_bonds` and the charge magnitudes `positive` and `negative`.
        """
        if start == len(self.tokens):
            return None if free_bonds or positive or negative else (0.0, ())
        state = (start, previous_order, free_bonds, positive, negative)
        if state not in self._memo:
            self._memo[state] = min(self._iter_parses(*state), key=lambda parse: parse[0], default=None)
        return self._memo[state]

    def _iter_parses(
        self, start: int, previous_order: int, free_bonds: tuple[int, ...], positive: int, negative: int
    ) -> Iterator[Parse]:
        """Yield the candidates of `_parse_suffix`, one for each valid first segment."""
        for head, stop, side_groups, span_cost in self._iter_spans(start, negative):
            token, is_last = self.tokens[head], stop == len(self.tokens)
            negative_left = negative - sum(group is OXIDE for _, group in side_groups)
            written_order = 0 if is_last else self.tokens[stop].bond_order
            next_orders = (0,) if is_last else (written_order,) if written_order else (1, 2, 3)
            for assigned in (free_bonds,) if is_last else _iter_bond_subsets(free_bonds):
                self.counter.add_steps()
                bonds_cost = sum(self._compute_bond_cost(index, start, head, stop) for index in assigned)
                if (cost := BACKBONE_COST + span_cost + bonds_cost) == math.inf or negative_left < 0:
                    continue
                bonds_left = tuple(index for index in free_bonds if index not in assigned)
                cores = self._list_cores(token, positive, negative_left)
                for core, next_order in itertools.product(cores, next_orders):
                    self.counter.add_steps()
                    segment = Segment(token, core, side_groups, assigned, next_order)
                    if (segment_cost := self._compute_segment_cost(segment, previous_order)) is None:
                        continue
                    charge = 0 if core.ports else core.atoms[0].charge
                    charges_left = positive - max(charge, 0), negative_left + min(charge, 0)
                    if suffix := self._parse_suffix(stop, next_order, bonds_left, *charges_left):
                        unwritten_bond_cost = 0.5 if next_order > 1 and not written_order else 0.0
                        yield cost + segment_cost + unwritten_bond_cost + suffix[0], (segment, *suffix[1])

    def _iter_spans(self, start: int, negative: int) -> Iterator[tuple[int, int, SideGroups, float]]:
        """Yield (backbone token index, stop index, side groups, cost) for segments that begin at `start`."""
        tokens = self.tokens
        leading_options: list[list[SideGroups]] = []
        for head in range(start, min(start + MAX_TOKENS_BEFORE + 1, len(tokens))):
            if head > start:
                leading_options.append(self._list_side_groups(tokens[head - 1], RIGHT, negative))
                if not leading_options[-1] or tokens[head].bond_order:
                    return
            if tokens[head].has_count and not tokens[head].bracketed:
                continue
            cost = 0.0 if start == 0 else (head - start) * (0.1 if self.is_mirrored else 0.7)
            options = list(leading_options)
            for stop in range(head + 1, min(head + MAX_TOKENS_AFTER + 1, len(tokens)) + 1):
                if stop > head + 1:
                    options.append(self._list_side_groups(tokens[stop - 1], LEFT, negative))
                    if not options[-1] or tokens[stop - 1].bond_order:
                        break
                for combination in itertools.product(*options):
                    self.counter.add_steps()
                    side_groups = tuple(itertools.chain(*combination))
                    if sum(group.ports[0].order for _, group in side_groups) <= MAX_SIDE_BOND_COUNT:
                        yield head, stop, side_groups, cost

    def _list_side_groups(self, token: Token, side: int, negative: int) -> list[SideGroups]:
        """Return the interpretations of `token` as substituents of a backbone atom on its `side`."""
        if token.multiplier > MAX_SIDE_BOND_COUNT or token.repeat_count:
            return []
        atom, groups = token.atom, [group for group in token.groups if len(group.ports) == 1]
        if token.bracketed:
            groups = self._parse_branch(*token.bracketed, side)
        elif atom and atom.symbol == "H" and not atom.isotope:
            groups = [HYDROGEN]
        elif atom and atom.symbol == "O":
            oxo, oxide = (token.start, make_terminal_group(atom, 2)), (token.start, OXIDE)
            oxide_counts = range(min(negative, token.multiplier) + 1)
            return [(oxo,) * (token.multiplier - count) + (oxide,) * count for count in oxide_counts]
        elif atom and atom.symbol == "S":
            groups = [make_terminal_group(atom, 2)]
        elif atom and atom.symbol in MONOVALENT_SYMBOLS:
            groups = [make_terminal_group(atom)]
        return [((token.start, group),) * token.multiplier for group in groups]

    def _parse_branch(self, text: str, scripts: str, side: int) -> list[Group]:
        """Parse bracketed `text` as a substituent that is bonded on `side`, by a single or a double bond."""
        orders: tuple[int, ...] = (1, 2)
        for index, remainder in ((0, slice(1, None)), (-1, slice(-1))):
            if len(text) > 1 and (text[index] == "=" or (index == 0 and text[0] + scripts[0] == "-" + BASE)):
                orders, text, scripts = (2 if text[index] == "=" else 1,), text[remainder], scripts[remainder]
        bonds = (DrawnBond(order, 0 if side == LEFT else len(text) - 1, side) for order in orders)
        return [group for bond in bonds if (group := self.parse_bracketed(text, scripts, (bond,)))]

    def _list_cores(self, token: Token, positive: int, negative: int) -> list[Group]:
        """Return the interpretations of `token` as a backbone member."""
        if token.atom:
            charges = {0, positive, min(positive, 1), -negative, -min(negative, 1)}
            return [Group((token.atom._replace(charge=charge),)) for charge in sorted(charges)]
        if not token.bracketed:
            return list(token.groups)
        text, scripts = token.bracketed
        linker_bonds = DrawnBond(1, 0, LEFT), DrawnBond(1, len(text) - 1, RIGHT)
        linker = self.parse_bracketed(text, scripts, linker_bonds)
        self.counter.add_steps(len(linker.atoms) * token.multiplier // 4 if linker else 0)
        cores = [linker.concatenate_copies(token.multiplier)] if linker else []
        if token.repeat_count or (token.has_count and len(self.tokens) == len(self.bonds) == 1):
            cores += self._parse_branch(text, scripts, LEFT) if len(self.tokens) == 1 else []  # `(R1)n`
            repeat_count = token.repeat_count or str(token.multiplier)
            return [core.mark_repeat(repeat_count, token.start) for core in cores]
        return cores if token.has_count else cores + self._parse_branch(text, scripts, LEFT)

    def _compute_bond_cost(self, bond_index: int, start: int, head: int, stop: int) -> float:
        """Return the cost of assigning a drawn bond to token `head` of the segment `tokens[start:stop]`."""
        bond, tokens = self.bonds[bond_index], self.tokens
        first_character, last_character = tokens[start].start, tokens[stop - 1].stop - 1
        if first_character <= bond.character_index <= last_character:
            target = next(index for index in range(start, stop) if bond.character_index < tokens[index].stop)
            atom = tokens[target].atom
            if target == head or tokens[head].start <= bond.character_index < tokens[head].stop:
                return 0.0
            if target > head or atom is None or atom.symbol != "O":
                return 0.3 if atom and atom.symbol == "H" else 0.6
            is_misread = len(self.bonds) == 1 and bond.side == LEFT and not tokens[target].has_count
            return math.inf if is_misread else 1.0  # `-OCH` lacks a digit, and is not an aldehyde
        if bond.side == VERTICAL and first_character - 1 <= bond.character_index <= last_character + 1:
            return 1.5
        # Labels are often not mirrored, as `CO2Et` with the bond on its right; the reverse is very rare.
        if start == 0 or (stop == len(tokens) and (bond.side != LEFT or len(self.bonds) > 1)):
            return 2.0
        return 3.0 if len(self.bonds) > 1 else math.inf

    def _compute_segment_cost(self, segment: Segment, previous_order: int) -> float | None:
        """Return the cost of the bonds and the charge of `segment`, or None if they are impossible."""
        orders = [order for _, order, _ in _list_connections(segment, previous_order, self.bonds)]
        if segment.core.ports:
            return 0.1 if orders == [port.order for port in segment.core.ports] else None

        atom, cost = segment.core.atoms[0], 0.0
        double_bonded = {side.atoms[0].symbol for _, side in segment.side_groups if side.ports[0].order == 2}
        if atom.charge:
            sign_indices = (index for index, charge in self.charges if charge * atom.charge > 0)
            cost += min(abs(index - segment.token.start) for index in sign_indices) / 20
            cost += {"C": 1.0, "*": 3.0}.get(atom.symbol, 0.0)
        if atom.symbol == "*":
            if len(self.tokens) == 1:
                return None if atom.name in VARIABLE_SYMBOLS and len(orders) > 4 else cost
            return None if double_bonded or len(orders) > 2 or max(orders) > 2 else cost + 1.0
        is_variable = atom.symbol in VARIABLE_SYMBOLS and len(orders) <= 4
        if not atom.charge and (is_variable or atom.symbol in ION_ONLY_SYMBOLS):
            return None
        if "S" in double_bonded and atom.symbol not in ("C", "P"):
            return None  # only C and P have a thioxo group: `SSMe` is a disulfide
        valence_cost = self._compute_valence_cost(segment, orders, "O" in double_bonded)
        return None if valence_cost is None else cost + valence_cost

    def _compute_valence_cost(self, segment: Segment, orders: list[int], has_oxo: bool) -> float | None:
        """Return the cost of the bond `orders` at the atom of `segment`, or None if they are impossible."""
        atom, bond_indices = segment.core.atoms[0], segment.bond_indices
        allowed, valence = get_valences(atom.symbol, atom.charge), sum(orders)
        if not allowed:
            return None
        has_hydrogen = any(group is HYDROGEN for _, group in segment.side_groups)
        if valence + 1 in allowed[:2] and any(self.bonds[index].is_aromatic for index in bond_indices):
            valence += 1
        if valence in allowed and atom.symbol in METALS:
            # Divalent organotin and organolead are rare: the 3 of `SnR3` is a count, not an index.
            return 1.5 if allowed == (valence, 4) else 0.0
        if valence == allowed[0]:
            return 0.0
        if valence in allowed:
            if atom.symbol in HALOGENS:
                is_plausible = len(self.tokens) == 1 or (not atom.charge and (has_oxo or max(orders) == 1))
                return 2.0 if is_plausible and not has_hydrogen else None
            return 0.0 if not has_hydrogen else 2.0 if max(orders) == 2 else None

        is_neutral_nitrogen = atom.symbol == "N" and not atom.charge and not has_hydrogen
        if is_neutral_nitrogen and valence == 5 and (has_oxo or sorted(orders) == [2, 3]):
            # Nitro, N-oxide or diazo, whose charges RDKit separates. But `=NOMe` is an oxime, not a nitrone.
            return 2.5 if any(self.bonds[index].order == 2 for index in bond_indices) and 1 in orders else 0.5
        if len(self.tokens) == 1 and self.bonds:
            if valence > allowed[-1]:
                return OVERVALENT_COST
            can_add_hydrogens = valence < allowed[0] and atom.symbol not in METALS and abs(atom.charge) < 2
            return 0.5 if can_add_hydrogens or self.is_lenient else None
        if is_neutral_nitrogen and orders == [1, 1, 1, 1] and bond_indices:
            return OVERVALENT_COST
        lacks_hydrogens = valence < allowed[0] and atom.symbol in ("N", "O", "S")
        return 3.0 if self.is_lenient and lacks_hydrogens and bond_indices else None


type _Connection = tuple[float, int, int | str]  # the sort key, the bond order and the target


def _list_connections(segment: Segment, previous_order: int, bonds: DrawnBonds) -> list[_Connection]:
    """Return every bond of `segment`, from left to right if its core has ports.

    The target is "previous" or "next" along the backbone, ~n for side group n, or n for drawn bond n.
    """
    connections: list[_Connection] = [(-1.0, previous_order, "previous")] if previous_order else []
    connections += [(start, group.ports[0].order, ~n) for n, (start, group) in enumerate(segment.side_groups)]
    for n in segment.bond_indices:
        character_index = min(max(bonds[n].character_index, segment.token.start), segment.token.stop - 1)
        connections.append((character_index + 0.4 * bonds[n].side, bonds[n].order, n))
    if segment.next_order:
        connections.append((math.inf, segment.next_order, "next"))
    return sorted(connections, key=lambda connection: connection[0]) if segment.core.ports else connections


def build_group(segments: tuple[Segment, ...], drawn_bonds: DrawnBonds, should_add_hydrogens: bool) -> Group:
    """Return the group of `segments`, with one port for each of `drawn_bonds`.

    Unless `should_add_hydrogens`, backbone atoms have only the hydrogens that are written.
    """
    atoms: list[Atom] = []
    bonds: list[tuple[int, int, int]] = []
    ports = [Port(0)] * len(drawn_bonds)

    def append_group(group: Group) -> int:
        offset = len(atoms)
        atoms.extend(group.clear_character_indices().atoms if group.ports else group.atoms)
        bonds.extend((a + offset, b + offset, order) for a, b, order in group.bonds)
        return offset

    previous_index, previous_order = 0, 0
    for segment in segments:
        core, offset, symbol = segment.core, append_group(segment.core), segment.core.atoms[0].symbol
        if not core.ports and symbol != "*" and (symbol in METALS or not should_add_hydrogens):
            atoms[offset] = atoms[offset]._replace(hydrogen_count=0)
        connections = _list_connections(segment, previous_order, drawn_bonds)
        for port_index, (_, order, target) in enumerate(connections):
            index = offset + (core.ports[port_index].atom_index if core.ports else 0)
            if target == "previous":
                bonds.append((previous_index, index, order))
            elif isinstance(target, str):
                previous_index = index
            elif target >= 0:
                ports[target] = Port(index, order)
            elif (side_group := segment.side_groups[~target][1]) is HYDROGEN:
                atoms[index] = _add_hydrogen(atoms[index])
            else:
                bonds.append((index, append_group(side_group) + side_group.ports[0].atom_index, order))
        previous_order = segment.next_order
    return Group(tuple(atoms), tuple(bonds), tuple(ports))


def _add_hydrogen(atom: Atom) -> Atom:
    if atom.symbol == "*":
        return atom._replace(name=atom.name + "H")  # a molfile cannot store a variable's hydrogen count
    return atom if atom.hydrogen_count is None else atom._replace(hydrogen_count=atom.hydrogen_count + 1)


def _iter_bond_subsets(indices: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    sizes = range(len(indices) + 1) if len(indices) <= MAX_DISTRIBUTED_BOND_COUNT else (0, len(indices))
    return itertools.chain.from_iterable(itertools.combinations(indices, size) for size in sizes)
