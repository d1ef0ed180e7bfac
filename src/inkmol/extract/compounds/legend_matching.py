"""Chooses the scaffolds that each legend, and each drawing of a substituent, belongs to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inkmol.chem.markush.drawings import find_ports
from inkmol.chem.markush.enumeration import count_ports
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.core.geometry import Box
from inkmol.extract.compounds.entry import Assignment, Entry, Scaffold, Value
from inkmol.extract.compounds.legend_lines import Drawings
from inkmol.extract.compounds.legends import Legend
from inkmol.extract.compounds.series import split_label
from inkmol.extract.compounds.thresholds import THRESHOLDS

_RECURRING_NAME = re.compile(r"[RXYZ][\d']*|[nm]")


def is_constant(legend: Legend) -> bool:
    """Return whether `legend` only defines variables, as `Ar = 4-MeOC6H4` does, and lists no compounds."""
    return len(legend.entries) == 1 and not (legend.entries[0].label or legend.entries[0].properties)


def find_constants(
    scaffold: Scaffold, legends: Sequence[Legend], scaffolds: Sequence[Scaffold]
) -> list[Value]:
    """Return the values that the constant ones of `legends` give `scaffold`, from the nearest.

    Names such as `R` and `X` recur on a page. Their definition belongs to the nearest of `scaffolds` alone if
    it completes that one from directly beside it, if it is distant, or if the name is defined again.
    """
    constants = [legend for legend in legends if is_constant(legend) and not legend.entries[0].members]
    constants.sort(key=lambda legend: _compute_distance(legend, scaffold))
    texts = {(to_variable_key(v.variable), v.text) for legend in constants for v in legend.entries[0].values}
    counts, values = Counter(key for key, _ in texts), dict[str, Value]()
    for legend in constants:
        owner = min(scaffolds, key=lambda other: _compute_cost(legend, other))
        names, distance = [v.variable for v in legend.entries[0].values], _compute_distance(legend, scaffold)
        is_caption = _compute_distance(legend, owner) < THRESHOLDS.caption_distance_lines
        is_private = owner is not scaffold and is_caption and owner.find_covered(names) == owner.variables
        for value in legend.entries[0].values:
            key = to_variable_key(value.variable)
            is_foreign = is_private or distance > THRESHOLDS.max_scaffold_distance_lines
            if not (_RECURRING_NAME.fullmatch(key) and is_foreign) and (
                owner is scaffold or counts[key] == 1
            ):
                values.setdefault(key, value)
    return list(values.values())


def find_series_values(scaffold: Scaffold, label: str, legends: Sequence[Legend]) -> list[Value]:
    """Return the values for `scaffold` that `legends` give the series of `label`: `5a-c` or `5` for `5a`."""
    stem, suffix = split_label(label)
    return [
        value
        for legend in legends
        for entry in legend.entries
        if stem + suffix in entry.members or (stem and suffix and stem in (entry.label, *entry.members))
        for value in entry.values
        if scaffold.find_covered([value.variable])
    ]


def assign_legends(legends: Sequence[Legend], scaffolds: Sequence[Scaffold]) -> Iterator[Assignment]:
    """Yield each entry of the lists among `legends` with its own scaffold, and with those that share it."""
    lists = [legend for legend in legends if legend.entries and not is_constant(legend)]
    rankings = [
        (i, ranking) for i, legend in enumerate(lists) if (ranking := rank_scaffolds(legend, scaffolds))
    ]
    choices: dict[int, tuple[Scaffold, list[Scaffold]]] = {}  # by index in `lists`: owner, alternatives
    for index, ranking in sorted(rankings, key=lambda pair: pair[1][0][0]):
        # A scaffold's legend can have several columns or parts, but those are aligned.
        taken = [
            owner for other, (owner, _) in choices.items() if not _are_aligned(lists[other], lists[index])
        ]
        costs = [(cost + THRESHOLDS.second_legend_cost * (s in taken), s) for cost, s in ranking]
        min_cost, owner = min(costs, key=lambda pair: pair[0])
        margin = THRESHOLDS.second_legend_cost if owner in taken else THRESHOLDS.min_cost_margin
        choices[index] = owner, [s for cost, s in costs if s is not owner and cost - min_cost < margin]
    owners = [owner for owner, _ in choices.values()]
    for index, (owner, alternatives) in sorted(choices.items()):
        legend, has_other_legend = lists[index], owners.count(owner) > 1
        # Entries such as `a: R = H` apply to each series with that letter, whichever owns the legend.
        alternatives = [
            s
            for s in alternatives
            if not all(s.has_suffix(e.label) and owner.has_suffix(e.label) for e in legend.entries)
        ]
        is_ambiguous = any(has_other_legend or scaffold not in owners for scaffold in alternatives)
        nearby = [s for s in scaffolds if _compute_distance(legend, s) < THRESHOLDS.max_shared_distance_lines]
        # The members of a scaffold's series get their values from `find_series_values`.
        for entry in (
            e for e in legend.entries if not any(s.has_member(m) for m in e.members for s in nearby)
        ):
            names = [value.variable for value in entry.values]
            candidates = [s for s in nearby if s.find_covered(names) == s.variables]
            defined = [
                other
                for i, (other, _) in choices.items()
                if not other.has_suffix(entry.label)
                or any(split_label(e.label)[1] == entry.label for e in lists[i].entries)
            ]
            yield from _assign_entry(entry, owner, is_ambiguous, [s for s in candidates if s not in defined])


def rank_scaffolds(legend: Legend, scaffolds: Sequence[Scaffold]) -> list[tuple[float, Scaffold]]:
    """Return the `scaffolds` that `legend` can belong to, each with its cost, the cheapest first."""
    names = {value.variable for entry in legend.entries for value in entry.values}
    nearby = [
        scaffold
        for scaffold in scaffolds
        for distance in [_compute_distance(legend, scaffold)]
        if distance < THRESHOLDS.max_scaffold_distance_lines
        and (scaffold.find_covered(names) or distance < THRESHOLDS.caption_distance_lines)
    ]
    named = [s for s in nearby if s.members and any(s.has_member(entry.label) for entry in legend.entries)]
    costs = [(_compute_cost(legend, s), s) for s in nearby if s in named or not (named and s.members)]
    return sorted(costs, key=lambda pair: pair[0])


def assign_fragments(fragments: Drawings, scaffolds: Sequence[Scaffold]) -> Iterator[Assignment]:
    """Yield each of `fragments` with the nearest of `scaffolds` whose one variable it fits."""
    for box, fragment in fragments:
        if not (fragment.mol and fragment.drawing):
            continue
        port_count, line_height = len(find_ports(fragment.mol)), fragment.drawing.compute_bond_length() or 0
        value = Value("", drawing=fragment)
        entry = Entry(
            (value,), fragment.label, fragment.label_confidence, fragment.caption, fragment.properties
        )
        candidates = [
            scaffold
            for scaffold in scaffolds
            if len(scaffold.variables) == 1
            and count_ports(scaffold.structure, min(scaffold.variables)) >= port_count
            and box.compute_distance(scaffold.box) < THRESHOLDS.max_scaffold_distance_lines * line_height
        ]
        candidates.sort(key=lambda scaffold: box.compute_distance(scaffold.box))
        if candidates:
            is_ambiguous = not fragment.label or (
                len(candidates) > 1 and bool(split_label(fragment.label)[0])
            )
            yield from _assign_entry(entry, candidates[0], is_ambiguous, candidates)


def _assign_entry(
    entry: Entry, owner: Scaffold, is_ambiguous: bool, others: Sequence[Scaffold]
) -> Iterator[Assignment]:
    """Yield `entry` with `owner`, unless its label names one of `others`; then with each of its series."""
    stem, suffix = split_label(entry.label)
    # A scaffold whose label is exactly the entry's may only have taken it from this legend.
    named = [s for s in (owner, *others) if s.has_member(entry.label) and s.structure.label != entry.label]
    # A generic product is numbered like the compounds of every scaffold below it.
    if named and (named[0] is owner or (owner.structure.label and not _is_entry_label(owner))):
        owner, is_ambiguous = named[0], False
    label = entry.label if stem else owner.derive_label(entry.label) or entry.label
    yield Assignment(owner, entry._replace(label=label), is_ambiguous)
    for scaffold in others if suffix else ():
        own_stem, own_suffixes = split_label(scaffold.structure.label)
        is_in_series = scaffold.has_suffix(suffix) or (own_stem and not own_suffixes and not stem)
        if scaffold is not owner and own_stem != stem and is_in_series:
            yield Assignment(
                scaffold, entry._replace(label=scaffold.derive_label(entry.label), properties={})
            )


def _is_entry_label(scaffold: Scaffold) -> bool:
    """Return whether the label of `scaffold` is that of one compound, and so comes from its legend."""
    return split_label(scaffold.structure.label)[1].isalpha()


def _are_aligned(first: Legend, second: Legend) -> bool:
    return min(first.box.compute_gaps(second.box)) < -first.line_height / 2


def _compute_distance(legend: Legend, scaffold: Scaffold) -> float:
    return legend.box.compute_distance(scaffold.box) / legend.line_height


def _compute_cost(legend: Legend, scaffold: Scaffold) -> float:
    """A legend is usually below its scaffold or on its right, and defines exactly its variables."""
    names = {value.variable for entry in legend.entries for value in entry.values}
    unmatched_count = len(scaffold.variables - scaffold.find_covered(names))
    unmatched_count += sum(not scaffold.find_covered([name]) for name in names)
    labels = [entry.label for entry in legend.entries if split_label(entry.label)[0]]
    # Where compounds are numbered singly, a scaffold's label may have been taken from any legend.
    is_generic_label = scaffold.members or all(split_label(label)[1] for label in labels)
    is_comparable = labels and is_generic_label and scaffold.structure.label
    has_other_label = is_comparable and not any(map(scaffold.has_member, labels))
    return (
        _compute_distance(legend, scaffold)
        + _compute_direction_cost(legend.box, scaffold.box, legend.line_height)
        + THRESHOLDS.unmatched_variable_cost * unmatched_count
        + THRESHOLDS.other_label_cost * bool(has_other_label)
    )


def _compute_direction_cost(legend: Box, scaffold: Box, line_height: float) -> float:
    offset, (gap_x, gap_y) = (scaffold.centre - legend.centre) / line_height, legend.compute_gaps(scaffold)
    if gap_y > gap_x:
        return THRESHOLDS.scaffold_below_cost * (offset.imag > 0) + THRESHOLDS.centre_offset_weight * abs(
            offset.real
        )
    return THRESHOLDS.scaffold_right_cost * (offset.real > 0) + THRESHOLDS.centre_offset_weight * abs(
        offset.imag
    )
