"""Gives each compound of a page's legends and tables a structure of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.chem.markush.enumeration import list_variables
from inkmol.core.issues import IssueCode
from inkmol.extract.captions import correct_label
from inkmol.extract.compounds.compound import build_compound
from inkmol.extract.compounds.entry import Assignment, Entry, Scaffold
from inkmol.extract.compounds.hidden_variables import expose_variables
from inkmol.extract.compounds.legend_matching import (
    assign_fragments,
    assign_legends,
    find_constants,
    find_series_values,
    rank_scaffolds,
)
from inkmol.extract.compounds.legends import Legend, find_legends
from inkmol.extract.compounds.series import split_label
from inkmol.extract.compounds.table_entries import is_substituent
from inkmol.extract.compounds.table_matching import assign_table
from inkmol.extract.compounds.thresholds import THRESHOLDS
from inkmol.extract.content import PageContent
from inkmol.extract.tables.elements import has_attachment
from inkmol.extract.tables.rows import find_row_properties


def enumerate_compounds(content: PageContent, abbreviations: Abbreviations) -> tuple[Structure, ...]:
    """Return the drawn structures of `content`, and then the enumerated ones with the next indices."""
    content = content._replace(structures=expose_variables(content, abbreviations))
    turns = content.quarter_turns
    inherited = [scaffold for table in content.tables for scaffold in table.scaffolds]
    if not (scaffolds := list_scaffolds([*content.structures, *inherited], turns)):
        return content.structures
    by_table = [list(assign_table(table, content, scaffolds)) for table in content.tables]
    used_boxes = [table.box for table, rows in zip(content.tables, by_table, strict=True) if rows]
    spans = [
        span._replace(box=span.box.rotate_upright(turns))
        for span in content.spans
        if all(max(box.compute_gaps(span.box)) > 0 for box in used_boxes)
    ]
    in_cells = {cell.structure_index for table in content.tables for row in table.rows for cell in row}
    drawings = [
        (s.box.rotate_upright(turns), s) for s in content.structures if s.box and s.index not in in_cells
    ]
    keys = {key for scaffold in scaffolds for key in scaffold.variables}
    legends = find_legends(spans, drawings, keys, abbreviations)
    claims = [legend for legend in legends if legend.has_alternatives]
    legends = [legend for legend in legends if not legend.has_alternatives]

    drawn = [scaffold for scaffold in scaffolds if scaffold.structure not in inherited]
    assignments = [row for rows in by_table for row in rows] + list(assign_legends(legends, drawn))
    values = [value for legend in legends for entry in legend.entries for value in entry.values]
    fragments = [(box, s) for box, s in drawings if has_attachment(s) and all(v.drawing != s for v in values)]
    assignments += assign_fragments(fragments, drawn)
    assignments += _assign_constants(legends, drawn, assignments)
    compounds = _build_compounds(assignments, legends, scaffolds, content, abbreviations)

    counts = Counter(assignment.scaffold.structure for assignment in assignments)
    structures = []
    for structure in content.structures:
        updated = _add_claims(structure, claims, drawn)
        if any(value.drawing is structure for value in values):
            updated = updated.mark_uncertain(IssueCode.SUBSTITUENT_DRAWING)
        if counts[structure] > (limit := THRESHOLDS.max_compounds_per_scaffold):
            updated = updated.mark_uncertain(IssueCode.TOO_MANY_COMPOUNDS, limit)
        structures.append(updated)
    return append_compounds(structures, compounds)


def list_scaffolds(structures: Sequence[Structure], quarter_turns: int = 0) -> list[Scaffold]:
    """Return the distinct drawn `structures` with variables, on a page that is rotated by `quarter_turns`."""
    return [
        Scaffold(structure, variables, structure.box.rotate_upright(quarter_turns))
        for structure in dict.fromkeys(structure for structure in structures if not structure.parent)
        if structure.box and (variables := list_variables(structure)) and not is_substituent(structure)
    ]


def append_compounds(drawn: Sequence[Structure], compounds: Sequence[Structure]) -> tuple[Structure, ...]:
    """Return the `drawn` structures of a page, and then `compounds` with the next indices."""
    # A page that only has a table has compounds, although nothing is drawn on it.
    structures = [s for s in drawn if s.box or s.status is not Status.NO_STRUCTURE or not compounds]
    first_index = max((structure.index for structure in structures), default=0) + 1
    return (*structures, *(replace(s, index=index) for index, s in enumerate(compounds, first_index)))


def _assign_constants(
    legends: Sequence[Legend], scaffolds: Sequence[Scaffold], assignments: Sequence[Assignment]
) -> Iterator[Assignment]:
    """Yield each of `scaffolds` without `assignments` that `legends` complete, or each distinct member."""
    assigned = [assignment.scaffold for assignment in assignments]
    for scaffold in (scaffold for scaffold in scaffolds if scaffold not in assigned):
        own, constants = scaffold.structure, find_constants(scaffold, legends, scaffolds)
        labels = scaffold.members or [own.label]
        values = {label: tuple(find_series_values(scaffold, label, legends)) for label in labels}
        counts = Counter(values.values())
        for label in (label for label in labels if counts[values[label]] == 1):
            if scaffold.find_covered(v.variable for v in (*constants, *values[label])) == scaffold.variables:
                properties = {} if scaffold.members else own.properties
                yield Assignment(scaffold, Entry((), label, own.label_confidence, own.caption, properties))


def _build_compounds(
    assignments: Sequence[Assignment],
    legends: Sequence[Legend],
    scaffolds: Sequence[Scaffold],
    content: PageContent,
    abbreviations: Abbreviations,
) -> list[Structure]:
    """Return the distinct compounds of `assignments`, scaffold by scaffold."""
    compounds: dict[tuple[str, str, str], Structure] = {}
    for scaffold in scaffolds:
        constants = find_constants(scaffold, legends, scaffolds)
        own = [assignment for assignment in assignments if assignment.scaffold is scaffold]
        labels = {assignment.entry.label for assignment in own}
        stems = {split_label(member)[0] for member in scaffold.members}
        for _, entry, is_ambiguous in own[: THRESHOLDS.max_compounds_per_scaffold]:
            if entry.label and entry.label_confidence != 1:
                entry = entry._replace(label=correct_label(entry.label, labels))
            series_values = find_series_values(scaffold, entry.label, legends)
            if stems and (stem := split_label(entry.label)[0]) and not series_values:
                is_ambiguous |= stem not in stems
            assignment = Assignment(scaffold, entry, is_ambiguous)
            if compound := build_compound(assignment, [*constants, *series_values], abbreviations):
                properties = dict(compound.properties)
                properties |= find_row_properties(content.tables, compound.label) | properties
                compound = replace(compound, page=content.number, properties=properties)
                if salt := compound.label.partition("·")[2].strip():
                    compound = compound.mark_uncertain(IssueCode.UNKNOWN_SALT, salt)
                key = compound.parent, compound.cxsmiles, compound.label or str(properties)
                compounds.setdefault(key, compound)
    return list(_flag_identical(list(compounds.values())))


def _flag_identical(compounds: Sequence[Structure]) -> Iterator[Structure]:
    """Yield `compounds`. Two labels for one structure show that a difference was misread or not applied."""
    labels = defaultdict(list)
    for compound in (compound for compound in compounds if compound.label and compound.status is Status.OK):
        labels[compound.parent, compound.cxsmiles].append(compound.label)
    for compound in compounds:
        same = labels[compound.parent, compound.cxsmiles]
        if compound.label in same and len(same) > 1:
            compound = compound.mark_uncertain(IssueCode.IDENTICAL_COMPOUND, same[same[0] == compound.label])
        yield compound


def _add_claims(structure: Structure, claims: Sequence[Legend], scaffolds: Sequence[Scaffold]) -> Structure:
    """Return `structure` with the text of the `claims` that are about it in its caption."""
    lines = structure.caption.splitlines()
    for claim in claims:
        if any(scaffold.structure is structure for _, scaffold in rank_scaffolds(claim, scaffolds)[:1]):
            lines += [line for line in claim.text.splitlines() if line not in structure.caption]
    return replace(structure, caption="\n".join(lines)) if claims else structure
