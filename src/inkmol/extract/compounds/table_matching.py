"""Chooses the scaffolds that each row of a table belongs to."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from inkmol.chem import Structure
from inkmol.chem.labels.typed import normalise_text
from inkmol.chem.markush.variable_names import match_variable
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.compounds.entry import Assignment, Entry, Scaffold, Value
from inkmol.extract.compounds.legend_items import parse_items
from inkmol.extract.compounds.series import split_label
from inkmol.extract.compounds.table_entries import (
    CELL_LABEL,
    find_variable_columns,
    list_fragment_columns,
    read_row_values,
)
from inkmol.extract.compounds.thresholds import THRESHOLDS
from inkmol.extract.content import PageContent
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.rows import find_scaffolds, get_row_label, get_row_properties
from inkmol.extract.tables.table import Table, TableCell

_FORMULA_REFERENCE = re.compile(r"(?i:formula|structure) (\([\w-]+\)|[IVX\d][\w-]*)")


def assign_table(table: Table, content: PageContent, scaffolds: Sequence[Scaffold]) -> Iterator[Assignment]:
    """Yield each row of `table`, which is in `content`, with those of `scaffolds` that it defines."""
    table = _add_shared_columns(table, content)
    drawings = {structure.index: structure for structure in content.structures}
    box, has_fragments = (
        table.box.rotate_upright(content.quarter_turns),
        list_fragment_columns(table, drawings),
    )
    in_cells = [s for s in scaffolds if any(_has_scaffold(row, s, content) for row in table.rows)]
    candidates = _find_candidates(table, content, [s for s in scaffolds if s not in in_cells], has_fragments)
    variables = {key for scaffold in candidates + in_cells for key in scaffold.variables}
    if not variables or not (columns := find_variable_columns(table, variables, has_fragments)):
        return
    area = Box.from_union([box, *(scaffold.box for scaffold in candidates)])
    heads = (Box(arrow.head.real, arrow.head.imag, 0, 0) for arrow in content.arrows)
    is_scheme = any(
        not area.compute_distance(b := h.rotate_upright(content.quarter_turns)) and b.y < box.y for h in heads
    )
    # Catalysts are drawn between a reaction and its table.
    compounds = [] if is_scheme else [s for s in content.structures if "*" not in s.smiles]
    detached = [scaffold for scaffold in candidates if _is_detached(scaffold, table, compounds, content)]
    section_values = _read_section_values(table, variables, columns)
    for row, values in zip(table.rows, read_row_values(table, columns, drawings), strict=True):
        label, caption = get_row_label(table, row), " ".join(cell.text for cell in row if cell.text)
        confidence = row[table.label_column].confidence if label and table.label_column is not None else None
        entry = Entry(section_values + values, label, confidence, caption, get_row_properties(table, row))
        if own := [scaffold for scaffold in in_cells if _has_scaffold(row, scaffold, content)]:
            is_guess = any(c.is_ambiguous and c.structure_index == own[-1].structure.index for c in row)
            yield from [Assignment(own[-1], entry, is_guess)] * bool(values)
        elif values and candidates:
            assignments = (
                _assign_scheme(entry, row, candidates)
                if is_scheme
                else [_select_scaffold(entry, row, candidates)]
            )
            for assignment in assignments:
                is_foreign = assignment.scaffold in detached and not assignment.scaffold.has_member(label)
                yield assignment._replace(is_ambiguous=assignment.is_ambiguous or is_foreign)


def _add_shared_columns(table: Table, content: PageContent) -> Table:
    """Return `table` with the leading columns of a table on its left, as in `R | No. | Ki | No. | Ki`."""
    box = table.box.rotate_upright(content.quarter_turns)
    for other in content.tables:
        count, other_box = other.label_column or 0, other.box.rotate_upright(content.quarter_turns)
        is_beside = other_box.x < box.x and -other_box.compute_gaps(box)[1] > box.height / 2
        if (
            count
            and is_beside
            and (other.headers[count:], len(other.rows)) == (table.headers, len(table.rows))
        ):
            rows = (shared[:count] + own for shared, own in zip(other.rows, table.rows, strict=True))
            return other._replace(rows=tuple(rows), box=Box.from_union([other.box, table.box]))
    return table


def _read_section_values(
    table: Table, variables: Collection[str], columns: Mapping[int, list[str]]
) -> tuple[Value, ...]:
    """Return the values in the heading of the section `table` for the `variables` without `columns`."""
    heading = " ".join(line for line in table.title.splitlines() if not vocabulary.TITLE.match(line))
    matches = (match_variable(name, variables) for names in columns.values() for name in names)
    missing = set(variables).difference(*(match.keys for match in matches if match))
    items = parse_items(TextSpan(heading, table.box), variables)
    definitions = [item for item in items if item.variable and match_variable(item.variable, missing)]
    return tuple(Value(item.variable, item.value) for item in definitions)


def _has_scaffold(row: Sequence[TableCell], scaffold: Scaffold, content: PageContent) -> bool:
    structure = scaffold.structure
    return structure.page == content.number and any(cell.structure_index == structure.index for cell in row)


def _find_candidates(
    table: Table, content: PageContent, scaffolds: Sequence[Scaffold], has_fragments: Sequence[bool]
) -> list[Scaffold]:
    """Return the `scaffolds` directly above `table`, or else beside it, with a variable that it defines."""
    box = table.box.rotate_upright(content.quarter_turns)
    above = find_scaffolds(table, content.structures, content.tables)
    matching, others = [], []
    for scaffold in scaffolds:
        columns = find_variable_columns(table, scaffold.variables, has_fragments)
        if scaffold.find_covered(name for names in columns.values() for name in names):
            matching.append(scaffold)
        elif columns and scaffold.structure in above:
            others.append(scaffold)
    beside = [s for s in matching if box.compute_distance(s.box) < max(s.box.width, s.box.height)]
    candidates = [s for s in matching if s.structure in above] or beside or others
    if candidates and candidates[0].structure in table.scaffolds:
        return candidates
    named = find_named_scaffolds(table, matching)
    if not candidates:
        return named
    nearest = min(candidates, key=lambda scaffold: box.compute_distance(scaffold.box)).box
    max_distance = box.compute_distance(nearest) + THRESHOLDS.max_scaffold_offset_heights * nearest.height
    candidates = [scaffold for scaffold in candidates if box.compute_distance(scaffold.box) <= max_distance]
    # Unless a scaffold has a number, it may be the table's own, and the named one a precursor.
    is_foreign = all(s not in named and s.structure.label[:1].isdecimal() for s in candidates)
    return named if named and is_foreign else candidates


def find_defined_variables(table: Table, scaffold: Scaffold) -> frozenset[str]:
    """Return the variables of `scaffold` that the headers of `table` name."""
    columns = find_variable_columns(table, scaffold.variables, [False] * len(table.headers))
    return scaffold.find_covered(name for names in columns.values() for name in names)


def find_named_scaffolds(table: Table, scaffolds: Sequence[Scaffold]) -> list[Scaffold]:
    """Return the `scaffolds` whose series has a label of `table`, or whose formula number its title cites."""
    labels = [get_row_label(table, row) for row in table.rows]
    formulas = [text.strip("()") for text in _FORMULA_REFERENCE.findall(table.title)]

    def is_named(scaffold: Scaffold) -> bool:
        own = scaffold.structure.label
        is_cited = own.removeprefix("Formula ").strip("()") in formulas
        return is_cited or any(label != own and scaffold.has_member(label) for label in labels)

    return [
        scaffold for scaffold in scaffolds if is_named(scaffold) and find_defined_variables(table, scaffold)
    ]


def _is_detached(
    scaffold: Scaffold, table: Table, compounds: Sequence[Structure], content: PageContent
) -> bool:
    """Return whether a title or one of `compounds` separates `scaffold` from `table`."""
    box = table.box.rotate_upright(content.quarter_turns)

    def is_between(other: Box) -> bool:
        other = other.rotate_upright(content.quarter_turns)
        return scaffold.box.bottom < other.y and other.bottom < box.y and other.compute_gaps(box)[0] < 0

    if scaffold.structure in table.scaffolds:
        return False
    is_distant = box.y - scaffold.box.bottom > THRESHOLDS.max_title_gap_heights * scaffold.box.height
    titles = [span.box for span in content.spans if is_distant and vocabulary.TITLE.match(span.text)]
    in_cells = {cell.structure_index for other in content.tables for row in other.rows for cell in row}
    drawings = [s.box for s in compounds if s.box and s.index not in in_cells]
    return any(map(is_between, titles + drawings))


def _select_scaffold(entry: Entry, row: Sequence[TableCell], scaffolds: list[Scaffold]) -> Assignment:
    """Choose the scaffold that a cell names, whose series has the label, or whose variables have values."""
    texts = {normalise_text(cell.text) for cell in row}
    names = [value.variable for value in entry.values if value.drawing or value.text.strip("-")]

    def compute_rank(scaffold: Scaffold) -> tuple[bool, bool, int]:
        covered = scaffold.find_covered(names)
        is_named = scaffold.structure.label.strip("()") in texts - {""}
        return is_named, scaffold.has_member(entry.label), 2 * len(covered) - len(scaffold.variables)

    best = [scaffold for scaffold in scaffolds if compute_rank(scaffold) == max(map(compute_rank, scaffolds))]
    scaffold = max(best, key=lambda scaffold: scaffold.box.bottom)
    label = entry.label if split_label(entry.label)[0] else scaffold.derive_label(entry.label) or entry.label
    return Assignment(scaffold, entry._replace(label=label), len(best) > 1)


def _assign_scheme(entry: Entry, row: Sequence[TableCell], scaffolds: list[Scaffold]) -> Iterator[Assignment]:
    """Yield `entry` with each of the `scaffolds` of a reaction. Its properties are the last product's."""
    matches = (CELL_LABEL.search(normalise_text(cell.text)) for cell in row)
    labels = [next(filter(None, match.groups())).strip("()") for match in matches if match]
    names = [value.variable for value in entry.values]
    product = max(scaffolds, key=lambda scaffold: (len(scaffold.find_covered(names)), scaffold.box.right))
    for scaffold in scaffolds:
        members = (text for text in (entry.label, *labels) if text != scaffold.structure.label)
        label = next(filter(scaffold.has_member, members), "")
        series = (text for text in (entry.label, *labels) if scaffold.has_suffix(split_label(text)[1]))
        label = label or scaffold.derive_label(next(series, ""))
        if scaffold is product:
            is_foreign = any(other.has_member(entry.label) for other in scaffolds)
            yield Assignment(scaffold, entry._replace(label=label or ("" if is_foreign else entry.label)))
        elif scaffold.find_covered(names) == scaffold.variables:
            values = tuple(value for value in entry.values if scaffold.find_covered([value.variable]))
            yield Assignment(scaffold, entry._replace(values=values, label=label, properties={}))
