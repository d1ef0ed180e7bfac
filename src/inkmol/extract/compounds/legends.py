"""Finds the legends of a page: blocks of lines that define variables, each with its entries."""

import re
import statistics
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from inkmol.chem import Abbreviations
from inkmol.chem.labels.typed import parse_located_groups, parse_typed_group
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.compounds.entry import Entry, Value
from inkmol.extract.compounds.legend_items import Item, parse_items
from inkmol.extract.compounds.legend_lines import Drawings, Line, group_blocks
from inkmol.extract.compounds.series import list_members

DEFAULT_VARIABLE = "R"  # of a list that names none
_LINE_END = Item(" ", 1.0)
_OPEN_LIST = re.compile(r"(?:,|\betc\.?|\.\.\.|…)$|\b[a-z] ?= ?\d(?: ?[-–−] ?\d+|(?:, ?\d)+)$")
_STEP_LETTER = re.compile(r"\([a-z]\)")


class Legend(NamedTuple):
    """The `entries` in `box`, whose lines are `line_height` pixels high.

    One that `has_alternatives`, as a claim does, describes no single compounds.
    """

    box: Box
    line_height: float
    text: str
    entries: tuple[Entry, ...]
    has_alternatives: bool = False


def find_legends(
    spans: Sequence[TextSpan], drawings: Drawings, variables: Collection[str], abbreviations: Abbreviations
) -> list[Legend]:
    """Return the legends among `spans`, whose values may be `drawings`. All boxes are upright.

    The page's scaffolds have `variables`.
    """
    lines = [Line(s.box, parse_items(s, variables)) for s in spans if not _STEP_LETTER.fullmatch(s.text)]
    legends = []
    for block in group_blocks(lines, drawings):
        names_variable = any(line.variables for line in block)
        value_counts = [sum(bool(item.value) for item in line.items) for line in block if line.has_label]
        if names_variable or (len(value_counts) > 1 and max(value_counts) == 1):
            legend = _build_legend(list(_name_values(block, abbreviations)), abbreviations)
            distinct_count = len({entry.values[0].text for entry in legend.entries})
            legends += [legend] if names_variable or distinct_count > 1 else []
    return legends


def _name_values(lines: list[Line], abbreviations: Abbreviations) -> Iterator[Line]:
    """Give bare values the last variable before them, as `R = H (3a), Me (3b)` needs."""
    variable = "" if any(line.variables for line in lines) else DEFAULT_VARIABLE
    for line in lines:
        items = list(line.items)
        for index, item in enumerate(items):
            follows_data = index == 0 or item.label or Line(line.box, items[:index]).has_data
            is_listed = follows_data and line.has_data and item.value and not item.variable
            if variable and is_listed and _is_group(item.value, abbreviations):
                items[index] = item._replace(variable=variable)
            variable = item.variable or variable
        yield Line(line.box, items)


def _build_legend(lines: list[Line], abbreviations: Abbreviations) -> Legend:
    groups = [items for items in _split_entries(lines) if any(item.variable for item in items)]
    entries = [entry for items in groups for entry in _to_entries(items)]
    text = "\n".join("".join(item.text for item in line.items).strip() for line in lines)
    box, height = (
        Box.from_union(line.box for line in lines),
        statistics.median(line.box.height for line in lines),
    )
    is_open = len(entries) == 1 and _OPEN_LIST.search(text) is not None
    has_alternatives = any(_has_alternatives(items, is_open, abbreviations) for items in groups)
    return Legend(box, height, text, _share_values(entries), has_alternatives)


def _has_alternatives(items: list[Item], is_open: bool, abbreviations: Abbreviations) -> bool:
    """Return whether `items` name no compound, and list further groups or else form a list that `is_open`."""
    first_definition = next(index for index, item in enumerate(items) if item.variable)
    named = items[:first_definition] if is_open and items[first_definition].value.isdecimal() else items
    if any(item.label and not list_members(item.label) for item in named):
        return False
    bare_values = (item.value for item in items if item.value and not item.variable)
    return (is_open and not any(item.properties for item in items)) or any(
        text.startswith(("or ", "and ")) or parse_typed_group(text, (1,), abbreviations)
        for text in bare_values
    )


def _split_entries(lines: list[Line]) -> Iterator[list[Item]]:
    """Yield the items of each compound, which ends where a label or a variable is repeated."""
    current = Line(lines[0].box, [])
    heading_variables = [] if lines[0].has_label else lines[0].variables
    for line in lines:
        is_heading = heading_variables and not line.has_label and line.variables == heading_variables
        is_complete = line.has_label and line.variables and not _is_wrapped(current, line)
        for index, item in enumerate(line.items):
            if index == 0 and item.variable and current.items[-2:-1] and _is_open(current.items[-2], item):
                del current.items[-2:]
            starts_line = index == 0 and (is_complete or is_heading or (item.label and current.has_label))
            if starts_line or _starts_entry(current, line.items[index:]):
                yield current.items
                current = Line(line.box, [])
            current.items.append(item)
        current.items.append(_LINE_END)
    yield current.items


def _is_open(definition: Item, following: Item) -> bool:
    """Return whether `definition` lacks its value, which is `following`, on the next line."""
    return definition.variable == following.variable and not (definition.value or definition.drawing)


def _is_wrapped(entry: Line, line: Line) -> bool:
    """Return whether `line` begins with the remainder of `entry`, whose punctuation shows it unfinished."""
    text = "".join(item.text for item in entry.items).strip()
    if not text or line.items[0].label:
        return False
    return text[-1] in ",;:=" if entry.items[0].label else text[-1] in ",=" and not entry.has_label


def _starts_entry(entry: Line, items: Sequence[Item]) -> bool:
    """Return whether `items`, which are the remainder of a line, are about another compound than `entry`."""
    item, labels = items[0], [item.label for item in entry.items if item.label]
    if item.variable:
        is_closed = labels and entry.items[0].variable and any(later.label for later in items)
        return bool(is_closed) or item.variable in entry.variables
    # In `5a-c: R = H (a), Me (b)`, the series is only a heading.
    is_repeated = labels and not (item.label.isalpha() and all(map(list_members, labels)))
    is_defined_later = any(later.variable for later in items) or item.text.rstrip().endswith(":")
    return bool(item.label and is_repeated and entry.variables and is_defined_later)


def _to_entries(items: list[Item]) -> Iterator[Entry]:
    """Yield the entry of `items`; one for each label if several precede the definitions: `3a, 4a: R = H`."""
    values = tuple(
        _to_value(item, following)
        for item, following in pairwise([*(i for i in items if i.text.strip()), _LINE_END])
        if item.variable
    )
    properties: dict[str, str] = {}
    for item in items:
        properties |= dict(item.properties) | properties
    caption = " ".join("".join(item.text for item in items).split()).strip(",;")
    labels = [item for item in items if item.label and not list_members(item.label)]
    first_definition = next(index for index, item in enumerate(items) if item.variable)
    before = items[:first_definition]
    # A series on a line of its own is only the scaffold's label.
    line = takewhile(lambda item: item is not _LINE_END, reversed(before))
    members = tuple(member for item in line for member in list_members(item.label))
    members = () if labels and labels[0].label.isalpha() else members
    for item in [item for item in labels if item in before] or labels[:1] or [Item("", 1.0)]:
        yield Entry(values, item.label, item.confidence if item.label else None, caption, properties, members)


def _to_value(item: Item, following: Item) -> Value:
    """Return the value of the definition `item`. It is uncertain if `following` is an alternative."""
    if item.drawing:
        return Value(item.variable, drawing=item.drawing, expects_marks=True)
    value = Value.from_text(item.variable, item.value, item.confidence)
    return (
        value._replace(confidence=MAX_CONFIDENCE_WITH_WARNING) if following.value.startswith("or ") else value
    )


def _share_values(entries: list[Entry]) -> tuple[Entry, ...]:
    """Add the values of each entry that is only a heading, or a last line, to the labelled `entries`."""
    listed = {value.variable for entry in entries if entry.label for value in entry.values}
    shared = [
        e
        for e in entries
        if not (e.label or e.members) and listed and listed.isdisjoint(v.variable for v in e.values)
    ]
    values, results = shared[-1].values if shared else (), []
    for entry in entries:
        if entry in shared:
            values = entry.values
        else:
            results.append(entry._replace(values=values + entry.values))
    return tuple(results)


def _is_group(text: str, abbreviations: Abbreviations) -> bool:
    typed = parse_typed_group(text, (1,), abbreviations)
    is_typed = typed and not typed.is_uncertain and all(atom.symbol != "*" for atom in typed.group.atoms)
    return bool(is_typed or parse_located_groups(text, abbreviations))
