"""Skips background removal in the parts of a page that hold nothing but its own text."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging.filters import find_runs, to_grey
from inkmol.load.page import TextCell
from inkmol.load.preprocessing.photos import can_be_photo
from inkmol.load.preprocessing.regions import extract_ink

CELL_MARGIN_HEIGHTS = 0.3  # covers accents and descenders
MARGIN_PX = 32  # of background around a figure
SURROUND_FRACTION = 0.1  # of the short side of a photo, in each step
MAX_CELL_HEIGHT_RATIO = 2  # to the median; a watermark, or a ring that OCR read as a letter, is taller
MIN_CELL_COUNT = 50  # with fewer words, the page is one figure


def extract_page_ink(image: Pixels, cells: Sequence[TextCell]) -> tuple[Pixels, tuple[Box, ...] | None]:
    """Return the ink of the rendered page `image`, and boxes around all but `cells` on a white background.

    The boxes are None if the page was processed as a whole. They include oversized cells, which can cover
    a drawing; those get no background removal, which would amplify a pale watermark.
    """
    cells = [cell for cell in cells if cell.is_visible and cell.is_mapped]
    if len(cells) < MIN_CELL_COUNT:
        return extract_ink(image), None
    ink = ~to_grey(image)
    corners = np.array([cell.box.corners for cell in cells])
    heights = np.where([cell.quarter_turns % 2 for cell in cells], *(corners[:, 2:] - corners[:, :2]).T)
    corners += np.outer(CELL_MARGIN_HEIGHTS * heights, (-1, -1, 1, 1))
    boxes = tuple(_find_graphics(ink, corners))
    for window in (_add_surround(image, box).to_slices() for box in boxes):
        ink[window] = extract_ink(np.ascontiguousarray(image[window]))
    is_ordinary = heights <= MAX_CELL_HEIGHT_RATIO * np.median(heights)
    return ink, boxes if is_ordinary.all() else tuple(_find_graphics(ink, corners[is_ordinary]))


def _add_surround(image: Pixels, box: Box) -> Box:
    """Expand `box` in `image` until a photo in it shows as a part of a page, and not as the page itself."""
    while can_be_photo(window := image[box.to_slices()]) and window.size < image.size:
        box = box.expand_by(SURROUND_FRACTION * min(box[2:]))
    return box


def _find_graphics(ink: Pixels, text_corners: np.ndarray) -> Iterator[Box]:
    """Yield a box around each run of rows of `ink` that are near ink outside the n × 4 `text_corners`."""
    residual = ink.copy()
    for left, top, right, bottom in text_corners.round().clip(0, max(ink.shape)).astype(int).tolist():
        residual[top:bottom, left:right] = 0
    levels = residual.max(axis=1, keepdims=True)
    is_graphics = cv2.dilate(levels, np.ones((2 * MARGIN_PX + 1, 1), np.uint8)).ravel() > 0
    for top, bottom in find_runs(is_graphics):
        left, right = np.flatnonzero(residual[top:bottom].max(axis=0))[[0, -1]].tolist()
        yield Box.from_corners(
            max(left - MARGIN_PX, 0), top, min(right + MARGIN_PX + 1, ink.shape[1]), bottom
        )
