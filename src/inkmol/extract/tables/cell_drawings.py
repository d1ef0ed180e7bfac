"""Recognises the drawings in a table again, cell by cell, where the table shows that they are wrong.

Segmentation can miss a small substituent or join those of adjacent rows, and a short wavy line can look like
an iodine or a methyl. The table gives each drawing's extent, and the column gives its count of attachments.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from inkmol.chem import Status, Structure
from inkmol.core.arrays import Ink
from inkmol.core.drawing import KEYPOINT_TYPES, KeypointType
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.issues import IssueCode
from inkmol.detect.layout import PageLayout, StructureRegion
from inkmol.extract.detection import StructureDetection, transform_structure
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.attachments import (
    can_hide_attachment,
    find_max_attachment_count,
    select_alternative,
)
from inkmol.extract.tables.cell_areas import erase_ruling_lines, find_cell_areas, make_foreground_mask
from inkmol.extract.tables.elements import count_attachments, is_scaffold, make_elements
from inkmol.extract.tables.extraction import extract_tables
from inkmol.extract.tables.misread_scaffolds import (
    find_misread_scaffold,
    list_header_variables,
    select_scaffold,
)
from inkmol.extract.tables.table import Table, TableCell
from inkmol.extract.tables.thresholds import THRESHOLDS
from inkmol.extract.text import PageText
from inkmol.recognise.protocol import Recogniser, SupportsAlternatives

# The crop included a header or a ruling line, which the cell's own area does not.
_FOREIGN_INK_CODES = (IssueCode.UNBONDED_LABEL, IssueCode.TOUCHING_INK)


class CellRefiner:
    """Corrects the detections in the tables of the page with `layout` and `text`, using `recogniser`."""

    def __init__(self, layout: PageLayout, text: PageText, recogniser: Recogniser) -> None:
        self._layout, self._text, self._recogniser = layout, text, recogniser
        self._to_upright = text.reader.to_upright

    def refine_cells(self, detections: Sequence[StructureDetection]) -> tuple[list[StructureDetection], bool]:
        """Return `detections` with one for each drawing in a cell, and whether the page has a table."""
        structures = [replace(d.structure, index=index) for index, d in enumerate(detections, 1)]
        tables = extract_tables(
            self._text.spans, structures, self._layout.ruling_lines, self._text.quarter_turns
        )
        refined, get_mask = list(detections), cache(lambda: self._make_mask(structures))
        for table in (table.transform_boxes(self._to_upright.transform_box) for table in tables):
            height = _estimate_text_height(table)
            typed = [
                cell.structure_index
                for row in table.rows
                for cell in row
                if _is_typed(cell, structures, height)
            ]
            refined = [d for d in refined if not any(d is detections[index - 1] for index in typed if index)]
            for index in range(len(table.headers)):
                for structure in self._refine_column(table, index, structures, get_mask):
                    refined = _replace_overlapped(refined, structure)
        # The substituents of a legend are in no column, so any other on the page is the evidence.
        in_cells = {cell.structure_index for table in tables for row in table.rows for cell in row}
        others = [structure for structure in structures if structure.index not in in_cells]
        attachment_count = find_max_attachment_count(others)
        restored = {
            structure.index: self._restore_attachments(structure, attachment_count)
            for structure in filter(can_hide_attachment, others if attachment_count else ())
        }
        restored |= self._restore_scaffolds(tables, structures)
        for index, structure in restored.items():
            if structure is not structures[index - 1]:
                refined = [
                    d._replace(structure=structure) if d is detections[index - 1] else d for d in refined
                ]
        lines = self._layout.ruling_lines if tables else ()
        refined = [
            d.mark_uncertain(IssueCode.TOUCHING_INK) if _ends_on_line(d.structure, lines) else d
            for d in refined
        ]
        return refined, bool(tables)

    def _restore_scaffolds(
        self, tables: Sequence[Table], structures: Sequence[Structure]
    ) -> dict[int, Structure]:
        """Return by index a replacement for each of `structures` that lacks a variable of its table."""
        turns, restored = self._text.quarter_turns, {}
        for table in filter(list_header_variables, tables):
            elements = make_elements(self._text.spans, structures, turns)
            if structure := find_misread_scaffold(table.rotate_upright(turns), elements):
                alternatives = self._predict_alternatives(structure)
                restored[structure.index] = select_scaffold(
                    structure, alternatives, list_header_variables(table)
                )
        return restored

    @cached_property
    def _ink(self) -> Ink:
        return erase_ruling_lines(self._layout.page.ink, self._layout.ruling_lines)

    def _make_mask(self, structures: Sequence[Structure]) -> np.ndarray:
        mask = make_foreground_mask(self._ink, (s.drawing for s in structures if s.drawing))
        return np.rot90(mask, -self._text.quarter_turns)

    def _refine_column(
        self, table: Table, index: int, structures: Sequence[Structure], get_mask: Callable[[], np.ndarray]
    ) -> Iterator[Structure]:
        """Yield the structures that replace, or add to, those of column `index` of the upright `table`.

        `get_mask` returns the upright foreground.
        """
        cells = [row[index] for row in table.rows]
        drawn = [structures[cell.structure_index - 1] if cell.structure_index else None for cell in cells]
        indices = [cell.structure_index for cell in cells if cell.structure_index]
        is_variable = vocabulary.is_header(vocabulary.VARIABLE_HEADER, table.headers[index])
        has_spanning_cells = len(set(indices)) < len(indices) and any(s and is_scaffold(s) for s in drawn)
        if not (indices or is_variable) or has_spanning_cells:
            return
        height = _estimate_text_height(table)
        areas = find_cell_areas(get_mask(), table, index, height)
        results = [
            None
            if _is_typed(cell, structures, height)
            else self._recognise_cell(cell, area, height, structure)
            for cell, area, structure in zip(cells, areas, drawn, strict=True)
        ]
        attachment_count = find_max_attachment_count(results)
        for result, structure in zip(results, drawn, strict=True):
            if result and (result := self._restore_attachments(result, attachment_count)) is not structure:
                yield result

    def _crop(self, box: Box) -> tuple[Ink, AffineTransform]:
        """Return the padded ink in `box`, and the transform from it to the page."""
        rows, columns = box.expand_by(THRESHOLDS.ruling_margin_px).to_slices()
        padding = THRESHOLDS.crop_padding_px
        origin = complex(columns.start - padding, rows.start - padding)
        return np.pad(self._ink[rows, columns], padding), AffineTransform(origin)

    def _recognise_cell(
        self, cell: TableCell, area: Box | None, height: float, drawn: Structure | None
    ) -> Structure | None:
        """Return the drawing in `area`, or else the one `drawn` in `cell`. `height` is that of the text."""
        if area is None:
            return drawn
        if not self._is_explained(cell, area, height):
            return self._recognise_area(area, height) or drawn
        if drawn and any(issue.code in _FOREIGN_INK_CODES for issue in drawn.issues):
            isolated = self._recognise_area(area, height)
            return isolated if isolated and isolated.status is Status.OK else drawn
        return drawn

    def _recognise_area(self, area: Box, height: float) -> Structure | None:
        ink, to_page = self._crop(self._to_upright.inverse.transform_box(area))
        structure = self._recogniser.recognise(ink)
        if not structure.smiles or "." in structure.smiles or not _has_keypoints(structure):
            return None
        is_flat = area.height < THRESHOLDS.max_typed_cell_heights * height
        return (
            None if is_flat and not count_attachments(structure) else transform_structure(structure, to_page)
        )

    def _is_explained(self, cell: TableCell, area: Box, height: float) -> bool:
        """Return whether the ink in the upright `area` is the one drawing of `cell`, or is lines of text."""
        if cell.structure_index:
            error = max(abs(a - b) for a, b in zip(cell.box.corners, area.corners, strict=True))
            return error < THRESHOLDS.alignment_tolerance_heights * height and not cell.is_ambiguous
        rows, columns = area.to_slices()
        ink = np.rot90(self._ink, -self._text.quarter_turns)[rows, columns]
        residual, to_area = ink.copy(), AffineTransform(-complex(columns.start, rows.start))
        for box in (self._to_upright.transform_box(span.box) for span in self._text.spans):
            if box.height < THRESHOLDS.max_line_heights * height:
                residual[to_area.transform_box(box).expand_by(1).to_slices()] = 0
        return bool(residual.sum() < THRESHOLDS.max_residual_ink_fraction * ink.sum())

    def _restore_attachments(self, structure: Structure, max_count: int) -> Structure:
        """Return a probable prediction with up to `max_count` attachments, or else `structure` itself."""
        if count_attachments(structure) >= max_count:
            return structure
        return select_alternative(structure, self._predict_alternatives(structure), max_count) or structure

    def _predict_alternatives(self, structure: Structure) -> list[Structure]:
        if not structure.box or not isinstance(self._recogniser, SupportsAlternatives):
            return []
        ink, to_page = self._crop(structure.box)
        alternatives = self._recogniser.predict_alternatives(ink, THRESHOLDS.alternative_count)
        return [transform_structure(alternative, to_page) for alternative in alternatives]


def _estimate_text_height(table: Table) -> float:
    """Return the lower quartile of the heights of the cells with letters or digits, in pixels."""
    heights = [
        c.box.height for row in table.rows for c in row if not c.structure_index and re.search(r"\w", c.text)
    ]
    return float(np.percentile(heights or [0], 25))


def _ends_on_line(structure: Structure, ruling_lines: Sequence[Box]) -> bool:
    """Return whether two unlabelled bond ends lie on one of `ruling_lines`, which may hide a bond."""
    if not (drawing := structure.drawing):
        return False
    degrees = Counter(index for bond in drawing.bonds for index in bond[:2])
    ends = (drawing.points[index] for index, degree in degrees.items() if degree == 1)
    positions = np.array([point.position for point in ends if point.symbol == KeypointType.VERTEX])
    margin = 2 * THRESHOLDS.ruling_margin_px
    return any(line.expand_by(margin).contains_points(positions).sum() > 1 for line in ruling_lines)


def _has_keypoints(structure: Structure) -> bool:
    return structure.drawing is not None and any(p.symbol in KEYPOINT_TYPES for p in structure.drawing.points)


def _is_typed(cell: TableCell, structures: Sequence[Structure], height: float) -> bool:
    """Return whether the drawing in `cell` is a formula such as `OCH2CH=CH2`, which OCR reads better."""
    if not cell.structure_index or cell.box.height > THRESHOLDS.max_typed_cell_heights * height:
        return False
    structure = structures[cell.structure_index - 1]
    return not count_attachments(structure) and (bool(cell.text) or not _has_keypoints(structure))


def _replace_overlapped(
    detections: Sequence[StructureDetection], structure: Structure
) -> list[StructureDetection]:
    """Return `detections` with `structure` instead of those that have a point within it."""
    box, drawing = structure.box, structure.drawing
    if not box or not drawing:
        return list(detections)
    region = StructureRegion(0, box, drawing.compute_bond_length() or box.height)
    kept = [d for d in detections if not _has_point_in(d, box)]
    return [*kept, StructureDetection(structure, (region,))]


def _has_point_in(detection: StructureDetection, box: Box) -> bool:
    points = detection.structure.drawing.points if detection.structure.drawing else ()
    return bool(
        box.contains_points(np.array([point.position for point in points] or [detection.box.centre])).any()
    )
