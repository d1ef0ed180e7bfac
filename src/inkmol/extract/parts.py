"""Merges the contents of a page's parts, such as the images on a slide."""

from collections.abc import Sequence
from dataclasses import replace

from inkmol.chem import Status
from inkmol.core.geometry import AffineTransform
from inkmol.detect.layout import Arrow
from inkmol.extract.content import PageContent
from inkmol.extract.detection import transform_structure
from inkmol.extract.result import PageResult
from inkmol.extract.tables.table import Table
from inkmol.load import Page


def merge_parts(page: Page, contents: Sequence[PageContent]) -> PageContent:
    """Return the content of `page`, given the `contents` of its parts. Their order is kept."""
    merged = PageResult(()).to_content(page)
    for part, content in zip(page.parts, contents, strict=True):
        merged = _append_content(merged, content, part.to_page)
    return merged._replace(
        structures=merged.structures or contents[0].structures,
        quarter_turns=max(contents, key=lambda content: len(content.spans)).quarter_turns,
    )


def _append_content(merged: PageContent, content: PageContent, to_page: AffineTransform) -> PageContent:
    def transform_point(point: complex) -> complex:
        return complex(*to_page(point.real, point.imag))

    def transform_arrow(arrow: Arrow) -> Arrow:
        tail, head, *bends = map(transform_point, (arrow.tail, arrow.head, *arrow.bends))
        return arrow._replace(tail=tail, head=head, bends=tuple(bends))

    offset = len(merged.structures)
    structures = (
        replace(transform_structure(structure, to_page), index=offset + structure.index)
        for structure in content.structures
        if structure.status is not Status.NO_STRUCTURE
    )
    tables = (
        _shift_indices(table, offset).transform_boxes(to_page.transform_box) for table in content.tables
    )
    bond_lengths = (length * abs(to_page.x_axis) for length in content.exact_bond_lengths)
    return merged._replace(
        structures=(*merged.structures, *structures),
        spans=(*merged.spans, *(s._replace(box=to_page.transform_box(s.box)) for s in content.spans)),
        tables=(*merged.tables, *tables),
        arrows=(*merged.arrows, *map(transform_arrow, content.arrows)),
        plus_signs=(*merged.plus_signs, *map(transform_point, content.plus_signs)),
        exact_bond_lengths=(*merged.exact_bond_lengths, *bond_lengths),
    )


def _shift_indices(table: Table, offset: int) -> Table:
    rows = (
        tuple(c._replace(structure_index=c.structure_index and c.structure_index + offset) for c in row)
        for row in table.rows
    )
    return table._replace(rows=tuple(rows))
