"""Reads any line of one page on request, and each at most once."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.text import TextSpan
from inkmol.detect.letters import LetterMap, find_letters
from inkmol.detect.text_lines import (
    LineRegion,
    crop_line,
    find_longest_lines,
    find_text_lines,
    has_raised_component,
    is_dash,
    select_line,
)
from inkmol.extract.text_layer import join_text_cells
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.load import Page
from inkmol.load.page import TextCell
from inkmol.recognise.text import TextRecogniser

MAX_OCR_CONFIDENCE = 0.999  # 1 marks a PDF's own text
_BARE_ALKYL = re.compile(r"[A-Z\d(]*(?:Pr|Bu)[A-Z\d)]*")  # has no character that is raised or has a dot


class UnreadLine(NamedTuple):
    """The upright `box` of a line, and either its `typed` text from a PDF or its `region` of ink."""

    box: Box
    typed: TextSpan | None = None
    region: LineRegion | None = None


class PageTextReader:
    """Finds the lines of `page`. A PDF's visible text is used as it is, and `recogniser` reads the rest.

    `caption_crops` tell the page's rotation if it has no long lines; with None, it is known to be upright.
    Boxes are upright unless stated.
    """

    def __init__(self, page: Page, recogniser: TextRecogniser, caption_crops: Sequence[Ink] | None) -> None:
        self._page, self._recogniser, self._caption_crops = page, recogniser, caption_crops
        self._spans: dict[Box, TextSpan] = {}

    @cached_property
    def quarter_turns(self) -> int:
        """The anticlockwise quarter turns of the page from upright."""
        if self._caption_crops is None:
            return 0
        counts = Counter(cell.quarter_turns for cell in self._page.text_cells if cell.is_visible)
        if counts.total() >= THRESHOLDS.min_orientation_word_count:
            return counts.most_common(1)[0][0]
        count = THRESHOLDS.orientation_sample_count
        crops = [
            crop_line(self._page_letters, line) for line in find_longest_lines(self._page_letters, count)
        ]
        if len(crops) < count:
            # The most elongated few can all be a stamp along the margin, so many captions vote.
            crops = sorted(self._caption_crops, key=lambda ink: -max(ink.shape) / min(ink.shape))
            crops = crops[: THRESHOLDS.orientation_caption_count]
        return self._recogniser.estimate_rotation(crops)

    @cached_property
    def to_upright(self) -> AffineTransform:
        """The transform from the page's pixels to those of the upright page."""
        frame = Box(0, 0, *self._page.ink.shape[::-1]).rotate_upright(self.quarter_turns)
        axis = 1j**self.quarter_turns
        return AffineTransform(-complex(frame.x, frame.y), axis, 1j * axis)

    @cached_property
    def letters(self) -> LetterMap:
        """The letters of the upright page, except for those of the text layer."""
        turns, ink = self.quarter_turns, self._page.ink
        letters = find_letters(np.ascontiguousarray(np.rot90(ink, -turns))) if turns else self._page_letters
        return letters.exclude_components(letters.find_covered([cell.box for cell in self._cells]))

    def find_lines(self, is_included: np.ndarray, cells: Sequence[TextCell]) -> list[UnreadLine]:
        """Return the lines of `cells` and of the components where `is_included`, from top to bottom."""
        letters = self.letters.exclude_components(~is_included)
        lines = [UnreadLine(region.box, region=region) for region in find_text_lines(letters)]
        for span in join_text_cells(cells, letters.separators) if cells else ():
            # A font without Unicode values leaves only the ink to read.
            region = None if span.confidence else select_line(letters, span.box)
            lines.append(UnreadLine(span.box, None if region else span, region))
        return sorted(lines, key=lambda line: (line.box.y, line.box.x))

    @cached_property
    def cells(self) -> list[TextCell]:
        """The visible words of the text layer that run along the upright page."""
        return [cell for cell in self._cells if cell.quarter_turns == self.quarter_turns]

    def select_cells(self, box: Box) -> list[TextCell]:
        """Return those of `cells` whose centre is in `box`."""
        return list(compress(self.cells, box.contains_points(self._cell_centres).tolist()))

    def read_lines(self, lines: Sequence[UnreadLine]) -> list[TextSpan]:
        """Return the span of each of `lines`, with its box in the page's pixels. Its text may be empty."""
        regions = [line.region for line in lines if line.region and line.region.box not in self._spans]
        self._spans |= {r.box: TextSpan("-", r.box) for r in regions if is_dash(self.letters, r)}
        regions = [region for region in regions if region.box not in self._spans]
        crops = [crop_line(self.letters, region) for region in regions]
        for region, (text, confidence, bold_text) in zip(
            regions, self._recogniser.recognise_lines(crops), strict=True
        ):
            has_unread_prefix = _BARE_ALKYL.fullmatch(text) and has_raised_component(self.letters, region)
            limit = THRESHOLDS.unread_prefix_confidence if has_unread_prefix else MAX_OCR_CONFIDENCE
            self._spans[region.box] = TextSpan(text, region.box, min(confidence, limit), bold_text)
        spans = (line.typed or self._spans[(line.region or line).box] for line in lines)
        to_page = self.to_upright.inverse
        return [span._replace(box=to_page.transform_box(span.box)) for span in spans]

    def _is_printed(self, cell: TextCell) -> bool:
        """A PDF also lists text that is white, covered or clipped."""
        ink = self._page.ink[cell.box.to_slices()]
        if not cell.is_visible or not ink.size:
            return False
        levels = np.maximum.reduce(ink, cell.quarter_turns % 2)
        min_fraction = THRESHOLDS.min_printed_fraction if len(cell.text) > 2 else 0
        return bool(np.count_nonzero(levels) > min_fraction * len(levels))

    @cached_property
    def _page_letters(self) -> LetterMap:
        return find_letters(self._page.ink, self._page.graphics_boxes)

    @cached_property
    def _cells(self) -> list[TextCell]:
        cells = filter(self._is_printed, self._page.text_cells)
        if not self.quarter_turns:
            return list(cells)
        return [cell._replace(box=self.to_upright.transform_box(cell.box)) for cell in cells]

    @cached_property
    def _cell_centres(self) -> np.ndarray:
        return np.array([cell.box.centre for cell in self.cells], complex)
