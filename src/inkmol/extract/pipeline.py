"""Runs the stages of reading one page in order: `Page`, then `PageLayout`, then `PageResult`."""

from dataclasses import replace
from functools import cache

import numpy as np

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.core.issues import IssueCode
from inkmol.detect.layout import Arrow, StructureRegion
from inkmol.detect.pipeline import detect_layout
from inkmol.detect.segmentation import LayoutSegmenter
from inkmol.extract.content import PageContent
from inkmol.extract.detection import StructureDetection
from inkmol.extract.false_positives import is_bare_angle
from inkmol.extract.logos import flag_logo
from inkmol.extract.parts import merge_parts
from inkmol.extract.recognition import CropRecogniser
from inkmol.extract.refinement import RegionRefiner
from inkmol.extract.result import PageResult
from inkmol.extract.structures import (
    WholePagePrediction,
    has_undetected_structure,
    has_upright_letters,
    is_plain_crop,
    recognise_regions,
)
from inkmol.extract.text import recognise_text
from inkmol.extract.unread_marks import flag_faint_stroke, flag_straight_isopropyl
from inkmol.load import Page
from inkmol.load.page import ExactContent
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise import Recogniser, load_recogniser
from inkmol.recognise.text import TextRecogniser

NO_STRUCTURE = Structure.from_issue(Status.NO_STRUCTURE, IssueCode.NO_MOLECULE)


class PagePipeline:
    """Holds the models of all stages. With `single`, each page is known to hold exactly one structure."""

    def __init__(self, recogniser: Recogniser, options: RuntimeOptions, *, single: bool) -> None:
        self._recogniser, self._single = recogniser, single
        self._segmenter, self._text_recogniser = LayoutSegmenter(options), TextRecogniser(options)
        self._load_fallback = cache(
            lambda: load_recogniser(abbreviations=Abbreviations.load(None), options=options)
        )

    def extract_content(self, page: Page) -> PageContent:
        """Return the content of `page`: that of its parts, its exact content, or what is recognised."""
        if page.parts:
            return merge_parts(page, [self.extract_content(part.page) for part in page.parts])
        exact = page.exact_content
        return (self._label_structures(page, exact) if exact else self.process_page(page)).to_content(page)

    def process_page(self, page: Page) -> PageResult:
        """Return the structures of `page`, in the pixels of its ink."""
        whole = WholePagePrediction(CropRecogniser(page, self._recogniser, self._load_fallback))
        if is_plain_crop(whole):
            result = PageResult((whole.structure,))
        else:
            from inkmol.extract.captioned_crops import read_captioned_crop

            result = read_captioned_crop(whole, self._text_recogniser) or self._run_stages(whole)
        flagged = (flag_faint_stroke(flag_straight_isopropyl(s), page) for s in result.structures)
        result = result._replace(structures=tuple(flagged))
        if self._single:  # without spans and tables, nothing is enumerated
            return result._replace(text=None, tables=())
        structures = (flag_logo(_flag_bare_lines(s), page, result.text) for s in result.structures)
        return result._replace(structures=tuple(structures))

    def _label_structures(self, page: Page, exact: ExactContent) -> PageResult:
        """Assign the `exact` text as captions. The layout gets blank ink, so that no text is recognised."""
        from inkmol.extract.caption_assignment import assign_captions

        if not page.ink.any():
            return PageResult((NO_STRUCTURE,))
        layout = replace(
            detect_layout(page, self._segmenter),
            page=replace(page, ink=np.zeros_like(page.ink)),
            text_regions=(),
            ruling_lines=(),
            arrows=tuple(Arrow(tail, head, (), is_reversible) for tail, head, is_reversible in exact.arrows),
            plus_signs=tuple(span.box.centre for span in exact.spans if span.text == "+"),
        )
        detections = [
            StructureDetection(structure, (StructureRegion(0, structure.box, exact.bond_length),))
            for structure in exact.structures
            if structure.box
        ]
        text = recognise_text(layout, self._text_recogniser)
        text = text._replace(spans=exact.spans, definitions=("",) * len(detections))
        structures = assign_captions(detections, text, layout) if detections else (NO_STRUCTURE,)
        return PageResult(structures, layout, None if self._single else text)

    def _run_stages(self, whole: WholePagePrediction) -> PageResult:
        # A crop does not wait for these imports.
        from inkmol.extract.caption_assignment import assign_captions
        from inkmol.extract.missed_rings import add_missed_structures
        from inkmol.extract.operands import find_inline_molecules, flag_salt_operands
        from inkmol.extract.spans import add_spans
        from inkmol.extract.tables.cell_drawings import CellRefiner
        from inkmol.extract.tables.extraction import extract_tables
        from inkmol.extract.tables.rows import apply_table_rows
        from inkmol.extract.typed_compounds import read_typed_compound

        layout = detect_layout(whole.page, self._segmenter)
        is_upright = whole.is_crop and has_upright_letters(whole.structure)
        text = recognise_text(layout, self._text_recogniser, is_upright=is_upright)
        if not layout.structure_regions:
            has_structure = self._single or has_undetected_structure(whole, layout)
            if has_structure and not whole.structure.box:
                return PageResult((whole.structure,), layout, text)
            detections = [whole.make_detection()] if has_structure else []
        elif self._single:
            detections = [StructureDetection(whole.structure, layout.structure_regions)]
        else:
            predictions = recognise_regions(whole, layout, text)
            detections = RegionRefiner(layout, text, whole.recogniser).refine_regions(predictions)
            detections += list(find_inline_molecules(layout, text, detections, whole.recogniser))
            detections = add_missed_structures(detections, text.reader, whole.recogniser)
            detections = flag_salt_operands(detections, layout, text)
        text = add_spans(text, layout, detections)
        refiner = CellRefiner(layout, text, self._recogniser)
        refined, has_tables = (detections, False) if self._single else refiner.refine_cells(detections)
        if refined != detections:
            detections, text = refined, add_spans(text, layout, refined)
        if detections:
            structures = assign_captions(detections, text, layout)
        else:
            structures = (read_typed_compound(text.spans, layout) or NO_STRUCTURE,)
        if not has_tables:
            return PageResult(structures, layout, text)
        tables = extract_tables(text.spans, structures, layout.ruling_lines, text.quarter_turns)
        return PageResult(apply_table_rows(structures, tables), layout, text, tables)


def _flag_bare_lines(structure: Structure) -> Structure:
    """One or two lines without a letter are uncertain even if nothing else is on the page."""
    if structure.status is Status.OK and set(structure.smiles) <= set("C*()") and is_bare_angle(structure):
        return structure.mark_uncertain(IssueCode.TOO_FEW_BONDS)
    return structure
