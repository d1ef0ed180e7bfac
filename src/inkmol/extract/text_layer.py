"""Joins the words of a PDF's own text into spans."""

import statistics
from collections.abc import Sequence

import numpy as np

from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan, to_superscript
from inkmol.detect.text_grouping import group_into_lines, to_box_array
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.load.page import TextCell


def join_text_cells(cells: Sequence[TextCell], separators: np.ndarray) -> list[TextSpan]:
    """Return the spans of the upright `cells`. None crosses a vertical ruling line in `separators`.

    A span with a cell that is not mapped has the confidence 0.
    """
    median_height = statistics.median([cell.box.height for cell in cells] or [0])
    groups = group_into_lines(
        to_box_array(cell.box for cell in cells), separators, median_height, has_whole_letters=True
    )
    return [_join_line([cells[index] for index in group]) for group in groups]


def _join_line(cells: Sequence[TextCell]) -> TextSpan:
    """`cells` are upright, and in order from left to right."""
    main = max(cells, key=lambda cell: (any(map(str.isalnum, cell.text)), cell.box.height)).box
    text, bold_text, right = "", "", cells[0].box.x
    for cell in cells:
        space = " " * (cell.box.x - right > THRESHOLDS.min_space_letters * main.height)
        is_raised = main.bottom - cell.box.bottom > THRESHOLDS.min_superscript_rise_letters * main.height
        word = to_superscript(cell.text) if is_raised else cell.text
        if cell.is_bold:
            bold_text += (space if text.endswith(bold_text) else " ") + word
        text, right = text + space + word, max(right, cell.box.right)
    confidence = float(all(cell.is_mapped for cell in cells))
    return TextSpan(text, Box.from_union(cell.box for cell in cells), confidence, bold_text.strip())
