"""What a legend or a table row says about one compound, and the scaffolds that it can apply to."""

from collections.abc import Iterable
from string import ascii_lowercase
from typing import NamedTuple

from inkmol.chem import Structure
from inkmol.chem.markush.variable_names import match_variable
from inkmol.core.geometry import Box
from inkmol.extract.compounds.series import list_members, split_label
from inkmol.extract.compounds.thresholds import THRESHOLDS


class Value(NamedTuple):
    """The `text` or the `drawing` that `variable` stands for. An empty one is the scaffold's only one.

    A drawing `expects_marks` unless those beside it show that open bonds are left unmarked.
    """

    variable: str
    text: str = ""
    confidence: float = 1.0
    drawing: Structure | None = None
    expects_marks: bool = False

    @classmethod
    def from_text(cls, variable: str, text: str, text_confidence: float) -> "Value":
        """Return the value `text` of `variable`, which a recogniser read with `text_confidence`."""
        return cls(variable, text, 1 - THRESHOLDS.undetected_error_fraction * (1 - text_confidence))


class Entry(NamedTuple):
    """One compound's `values` and data. An entry for a series, as in `5a-c: X = O`, has its `members`."""

    values: tuple[Value, ...]
    label: str
    label_confidence: float | None
    caption: str
    properties: dict[str, str]
    members: tuple[str, ...] = ()


class Scaffold(NamedTuple):
    """A drawn `structure` with the keys of its `variables`, and its `box` on the upright page."""

    structure: Structure
    variables: frozenset[str]
    box: Box

    @property
    def members(self) -> tuple[str, ...]:
        """The labels of the scaffold's series, or (). Its caption has all of a list such as `5-7, 12`."""
        label = self.structure.label
        lines = (line for line in self.structure.caption.splitlines() if label and line.startswith(label))
        return next(filter(None, map(list_members, lines)), list_members(label))

    def find_covered(self, names: Iterable[str]) -> frozenset[str]:
        """Return the variables to which `names`, such as `R¹` or `NR1R2`, give a value."""
        matches = (match_variable(name, self.variables) for name in names)
        return frozenset(key for match in matches if match for key in match.keys)

    def has_member(self, label: str) -> bool:
        """Return whether the scaffold's label, such as `3`, `3a-f` or `7-12`, includes `label`."""
        stem, suffix = split_label(label)
        own_stem, own_suffix = split_label(self.structure.label)
        members = self.members or [own_stem] * (not own_suffix)
        return bool(stem) and (stem in members or stem + suffix in members)

    def has_suffix(self, suffix: str) -> bool:
        """Return whether the scaffold's label is a series, such as `3a-f` or `3a,c`, with `suffix`."""
        return bool(suffix) and any(member.lstrip("0123456789IVX-") == suffix for member in self.members)

    def derive_label(self, label: str) -> str:
        """Return the scaffold's number with the suffix of `label`: `4b` for `4a-f` and `3b` or `b`."""
        stem, suffix = split_label(self.structure.label)[0], split_label(label)[1]
        return stem + suffix if stem and suffix[:1] in tuple(ascii_lowercase) else ""


class Assignment(NamedTuple):
    """An `entry` for `scaffold`. If `is_ambiguous`, another scaffold is nearly as probable."""

    scaffold: Scaffold
    entry: Entry
    is_ambiguous: bool = False
