"""Replaces the variables of one scaffold by their values."""

import cmath
import math
import re
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from rdkit import Chem

from inkmol.chem.cxsmiles_features import Repeat
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.typed import normalise_text, parse_located_groups, parse_typed_group
from inkmol.chem.markush.descriptors import apply_descriptor, apply_descriptors, mark_descriptor
from inkmol.chem.markush.drawings import find_ports
from inkmol.chem.markush.editor import HalfBond, MolEditor
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.chem.markush.ring_locator import NumberingChooser, RingLocator
from inkmol.chem.markush.sites import find_sites, list_variable_atoms
from inkmol.chem.markush.substituent import CONFIGURATION, POSITION, Substituent
from inkmol.chem.markush.thresholds import THRESHOLDS
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.core.issues import Issue, IssueCode

MAX_NESTING_DEPTH = 4
MAX_PORT_COUNT = 4
MAX_REPEAT_COUNT = 50
MAX_ATOM_COUNT = 3000  # discarded atoms included
_ABSENT = re.compile(r"-+|/|none|absent|nil|null|(?:a )?(?:direct |single )?bond", re.IGNORECASE)
_UNSPECIFIED = re.compile(r"|[+±]|\+/|rac\w*\.?|R/?S|achiral|n/?a", re.IGNORECASE)
_LOCANT = re.compile(r"(?:C-?)?(\d\d?)'*-?|([omp])(?:rtho|eta|ara)?-?")


class Choice(NamedTuple):
    """A point at which the value of `variable` had `option_count` interpretations, because of `cause`."""

    variable: str
    cause: str
    option_count: int


class Join:
    """One attempt, which takes the first option of each of its `choices`, except as `overrides` says.

    `overrides` maps a choice's index to an option's. `locants` are printed at the scaffold's atoms.
    """

    def __init__(
        self,
        scaffold: Chem.Mol,
        substituents: Sequence[Substituent],
        locants: Mapping[int, str],
        abbreviations: Abbreviations,
        overrides: Mapping[int, int],
    ) -> None:
        self.choices, self.issues, self.used = list[Choice](), list[Issue](), list[Substituent]()
        self._editor, self._abbreviations = MolEditor(scaffold), abbreviations
        self._values = {to_variable_key(substituent.variable): substituent for substituent in substituents}
        self._overrides, self._locator = overrides, RingLocator(self._editor, locants)
        for _ in range(MAX_NESTING_DEPTH):
            atom_count = self._editor.mol.GetNumAtoms()
            for repeat in sorted(self._editor.repeats, key=lambda repeat: len(repeat.atoms)):
                self._expand_repeat(repeat)
            for substituent in sorted(self._values.values(), key=_rank_value):
                for site in find_sites(self._editor, substituent.variable):
                    self._replace_site(site, substituent)
            if not atom_count < self._editor.mol.GetNumAtoms() <= MAX_ATOM_COUNT:
                break
        self._locate_variation()
        self.mol = self._editor.build_mol()
        if self.mol is not None:
            variables = apply_descriptors(self.mol)
            if configuration := self._values.get(to_variable_key(CONFIGURATION)):
                self._apply_configuration(self.mol, configuration)
            self.issues += [Issue(IssueCode.UNCERTAIN_SUBSTITUENT, (variable,)) for variable in variables]

    def _choose_option[Option](self, variable: str, cause: str, options: Sequence[Option]) -> Option:
        self.choices.append(Choice(variable, cause, len(options)))
        return options[self._overrides.get(len(self.choices) - 1, 0) % len(options)]

    def _record_use(self, substituent: Substituent, is_understood: bool) -> None:
        self.used.append(substituent)
        if not is_understood:
            value = substituent.text or substituent.cxsmiles.split(" ")[0] or "?"
            self.issues.append(Issue(IssueCode.UNKNOWN_SUBSTITUENT, (value, substituent.variable)))

    def _apply_configuration(self, mol: Chem.Mol, substituent: Substituent) -> None:
        text = normalise_text(substituent.text).strip("()-")
        is_unspecified = _UNSPECIFIED.fullmatch(text) is not None
        self._record_use(
            substituent, is_unspecified or apply_descriptor(mol, set(range(mol.GetNumAtoms())), text)
        )

    def _expand_repeat(self, repeat: Repeat) -> None:
        editor, substituent = self._editor, self._values.get(repeat.repeat_count)
        if substituent is None or repeat not in editor.repeats:
            return
        if len(boundary := editor.list_boundary(repeat.atoms)) != 2:
            self._record_use(substituent, True)  # the value of `(R)n` lists each group
            return
        count = self._get_count(repeat.repeat_count)
        self._record_use(substituent, count is not None)
        if count is not None:
            editor.repeat_atoms(repeat, boundary, count)

    def _get_count(self, name: str) -> int | None:
        text = normalise_text(self._values[name].text).translate(str.maketrans("lIOo", "1100"))
        return int(text) if text.isdecimal() and int(text) <= MAX_REPEAT_COUNT else None

    def _replace_site(self, site: list[int], substituent: Substituent) -> None:
        """Replace the atoms `site` by the value of `substituent`."""
        editor, value = self._editor, substituent
        if (alias := self._values.get(to_variable_key(value.text))) and alias.cxsmiles:  # `R = A`
            self._record_use(value := alias, True)
        boundary = editor.list_boundary(site)
        text = re.sub(r"(?<=\))[a-z](?![a-z])", self._substitute_count, normalise_text(value.text))
        if len(site) == len(boundary) > 1 and (_ABSENT.fullmatch(text) or self._is_terminal(text)):
            for atom in site:  # `R1, R2 = Me`
                self._replace_site([atom], substituent)
            return
        if len(boundary) == 1 and self._substitute_ring(site, boundary[0], substituent.variable, text):
            is_understood = True
        elif _ABSENT.fullmatch(text) and len(boundary) == 1 and boundary[0][0] in list_variable_atoms(editor):
            editor.replace_by_hydrogen(site, boundary[0])  # the X of `X-R` may be a bare nitrogen atom
            is_understood = True
        elif _ABSENT.fullmatch(text) and len(boundary) == 2:
            editor.bypass_atoms(site, boundary)
            is_understood = True
        else:
            text = "H" if _ABSENT.fullmatch(text) else text
            is_understood = self._insert_value(site, boundary, value._replace(text=text))
        self._record_use(substituent, is_understood)

    def _is_terminal(self, text: str) -> bool:
        terminal, linker = (parse_typed_group(text, orders, self._abbreviations) for orders in ((1,), (1, 1)))
        return terminal is not None and linker is None

    def _substitute_count(self, match: re.Match[str]) -> str:
        if match[0] not in self._values or (count := self._get_count(match[0])) is None:
            return match[0]
        self._record_use(self._values[match[0]], True)
        return str(count) if count != 1 else ""

    def _insert_value(self, site: list[int], boundary: list[HalfBond], value: Substituent) -> bool:
        editor, first_added = self._editor, self._editor.mol.GetNumAtoms()
        fragment = parse_placeholder_smiles(value.cxsmiles)
        boundary = self._align_boundary(boundary, value)
        orders = tuple(map(editor.get_bond_order, boundary))
        if fragment is not None:
            ports = [(port.GetNeighbors()[0].GetIdx(), port.GetIdx()) for port in find_ports(fragment)]
            if tuple(int(fragment.GetBondBetweenAtoms(*p).GetBondTypeAsDouble()) for p in ports) != orders:
                return False
            ports = [(atom + first_added, cap + first_added) for atom, cap in ports]
            editor.add_mol(fragment)
        else:
            if len({outer for outer, _ in boundary}) == 1 < len(boundary) and value.text.lstrip("=") in (
                "O",
                "S",
            ):
                boundary, orders = boundary[:1], (2,)  # `R1, R2 = O`
            suffix = list_variable_atoms(editor).get(site[0], ("", ""))[1]
            typed = parse_typed_group(value.text + suffix, orders, self._abbreviations)
            is_ring_atom = len(site) == 1 and sorted(orders) == [1, 2] and editor.find_ring(site[0])
            if is_ring_atom and typed and len({port.atom_index for port in typed.group.ports}) > 1:
                text = f"{value.text[0]}({value.text[1:].strip('-')})"  # `CCN` is a carbon with a nitrile
                typed = parse_typed_group(text, orders, self._abbreviations)
            if typed is None:
                return False
            ports = editor.add_group(typed.group)
            mark_descriptor(editor.mol, first_added, typed.descriptor, value.variable)
            self.issues += [Issue(IssueCode.UNCERTAIN_SUBSTITUENT, (value.variable,))] * typed.is_uncertain
        editor.replace_atoms(site, boundary, ports)
        return True

    def _align_boundary(self, boundary: list[HalfBond], value: Substituent) -> list[HalfBond]:
        """Return `boundary` in the order of the ends of `value`, by their directions.

        The bonds of several variables, as in `X-Y`, are in that order already.
        """
        if len({inner for _, inner in boundary}) > 1 or not 1 < len(boundary) <= MAX_PORT_COUNT:
            return boundary
        angles = value.port_angles if len(value.port_angles) == len(boundary) else (math.pi, 0.0)
        positions = {bond: self._editor.positions.get(bond[0], 0j) for bond in boundary}
        centre = sum(positions.values()) / len(boundary)

        def compute_score(bonds: Sequence[HalfBond]) -> float:
            pairs = zip(bonds, angles, strict=False)
            return sum(math.cos(cmath.phase(positions[bond] - centre) - angle) for bond, angle in pairs)

        orders = sorted(map(list, permutations(boundary)), key=compute_score, reverse=True)
        options = [
            order
            for order in orders
            if compute_score(orders[0]) - compute_score(order) < THRESHOLDS.min_alignment_margin
        ]
        return self._choose_option(value.variable, "its ends could be exchanged", options)

    def _substitute_ring(self, site: list[int], bond: HalfBond, variable: str, text: str) -> bool:
        """Apply `text` if it lists groups at positions of the ring that `bond` enters; return whether so."""
        editor = self._editor
        variation = next((v for v in editor.variations if v.dummy_atom == bond[0]), None)
        if variation and (text == "H" or _ABSENT.fullmatch(text)):
            editor.discarded.update(site, bond)
            return True
        if variation is None and parse_typed_group(text, (1,), self._abbreviations):
            return False
        if not (prefixes := parse_located_groups(text, self._abbreviations)):
            return False
        locants = [locant for prefix in prefixes for locant in prefix.locants]
        positions = variation.positions if variation else editor.find_ring(bond[0])
        choose, vacated = self._make_chooser(variable), None if variation else bond
        if not (numbering := self._locator.number_ring(positions, locants, choose, vacated)):
            return False
        if variation is None and bond[0] not in map(numbering.get, locants):
            cause = "it is drawn at another position"
            self.issues.append(Issue(IssueCode.AMBIGUOUS_JOIN, (variable, cause)))
        if variation:
            editor.discarded.update(site, bond)
        else:
            editor.replace_by_hydrogen(site, bond)
        self._locator.attach_prefixes(prefixes, numbering)
        return True

    def _locate_variation(self) -> None:
        """Bond the one remaining substituent without a position as the variable POSITION says."""
        editor, substituent = self._editor, self._values.get(to_variable_key(POSITION))
        variations = [v for v in editor.variations if v.dummy_atom not in editor.discarded]
        if substituent is None or len(variations) != 1:
            return
        (dummy, positions), match = variations[0], _LOCANT.fullmatch(normalise_text(substituent.text))
        locant = match[1] or match[2] if match else ""
        numbering = self._locator.number_ring(positions, [locant], self._make_chooser(substituent.variable))
        self._record_use(substituent, bool(numbering))
        if numbering:
            editor.connect_atoms(
                editor.expose_hydrogen(numbering[locant]), editor.list_boundary([dummy])[0], 1
            )
            editor.discarded.add(dummy)
            editor.keeps_layout = False

    def _make_chooser(self, variable: str) -> NumberingChooser:
        return lambda options: self._choose_option(
            variable, "the ring can be numbered in several ways", options
        )


def _rank_value(substituent: Substituent) -> int:
    """An absent group changes its atom's valence, so it goes first. Locants need finished rings."""
    text = normalise_text(substituent.text)
    return 0 if _ABSENT.fullmatch(text) else 2 if re.match(r"\(?\d|[omp]-", text) else 1
