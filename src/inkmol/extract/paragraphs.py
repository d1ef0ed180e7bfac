"""Reads the few paragraphs of prose that belong to a figure."""

import re
from collections.abc import Iterator, Sequence

from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.text_reader import PageTextReader, UnreadLine
from inkmol.extract.thresholds import THRESHOLDS

_CONDITIONS_HEADING = re.compile(r"(?i)(?:reagents|conditions)[^:.]{0,40}:")
_EQUATION = re.compile(r"\b(?:Ar|[RXYZ])\S{0,2} ?= ?\w")
_VERBAL_DEFINITION = re.compile(
    r"(?i:\b(?:wherein|in which|worin|dans laquelle)\b)"
    r"|\b[A-Z][a-z]?\S{0,3} (?:is|are|represents?|denotes?|stands? for) "
)
_NEXT_PARAGRAPH = re.compile(r"\d{1,3} ?\. [A-Z]|\[\d{4}\]|\(\d{4}\)")


def read_footnotes(prose: Sequence[UnreadLine], reader: PageTextReader) -> list[TextSpan]:
    """Return the lines of each paragraph of `prose` from `Reagents and conditions:` on.

    On a page, `reader` runs OCR only on the first line of a paragraph until that heading is found. In a lone
    figure, all prose is a title or a footnote, so a line that defines a variable is returned too.
    """
    is_figure = len(prose) <= THRESHOLDS.max_figure_prose_line_count
    spans, remaining = [], list(prose)
    while remaining:
        paragraph = [
            remaining[0],
            *_follow_column(remaining[0].box, remaining[1:], THRESHOLDS.max_leading_lines),
        ]
        remaining = [line for line in remaining if all(line is not other for other in paragraph)]
        for index, line in enumerate(paragraph):
            if index and not (is_figure or line.typed):
                continue
            (span,) = reader.read_lines([line])
            if _CONDITIONS_HEADING.search(span.text):
                spans += reader.read_lines(paragraph[index:])
                break
            if is_figure and _EQUATION.search(span.text):
                spans.append(span)
    return spans


def read_definitions(scaffold: Box, lines: Sequence[UnreadLine], reader: PageTextReader) -> str:
    """Return the text, such as a claim, that defines the variables of `scaffold` in words just below it.

    `scaffold` and `lines` are upright, and `reader` reads those that are needed.
    """
    below = [line for line in lines if line.box.y > scaffold.bottom - line.box.height]
    texts: list[str] = []
    for index, line in enumerate(_follow_column(scaffold, below, THRESHOLDS.max_paragraph_gap_lines)):
        text = reader.read_lines([line])[0].text
        if _NEXT_PARAGRAPH.match(text):
            break
        if text.isdecimal():  # a patent's line number
            continue
        if texts or _VERBAL_DEFINITION.search(text):
            texts.append(text)
        elif index >= THRESHOLDS.max_preamble_line_count:
            break
    return " ".join(texts[: THRESHOLDS.max_definition_line_count])


def _follow_column(start: Box, lines: Sequence[UnreadLine], max_gap_lines: float) -> Iterator[UnreadLine]:
    """Yield the `lines` that continue downwards from `start`, until a gap of `max_gap_lines` line heights."""
    column = start
    for line in lines:
        gap_x, gap_y = line.box.compute_gaps(column)
        if gap_x < 0 and gap_y < max_gap_lines * line.box.height:
            column = Box.from_union((column, line.box))
            yield line
