"""Lists what a PDF page draws, without rendering it."""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium

MAX_FORM_DEPTH = 15
MIN_TEXT_OBJECT_COUNT = 50
MAX_RULE_WIDTH_POINTS = 2.5
HEADER_FRACTION = 0.08  # of a page's height, at its top and at its bottom


class PageObjects(NamedTuple):
    """The `images` of a page. It `is_text` if it has only text and ruling lines between header and footer."""

    images: list[pdfium.PdfImage]
    is_text: bool


def list_objects(page: pdfium.PdfPage) -> PageObjects:
    """Return the objects of `page`. `page.get_objects` is much slower, since it wraps every word and line."""
    images, text_count, has_figure = [], 0, False
    _, bottom, _, top = page.get_bbox()
    margin = HEADER_FRACTION * (top - bottom)
    for handle, object_type, level in _iter_objects(page.raw, 0):
        if object_type == pdfium.raw.FPDF_PAGEOBJ_TEXT:
            text_count += 1
            continue
        if object_type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            images.append(pdfium.PdfObject(handle, page=page, pdf=page.pdf, level=level))
        if not (has_figure or level):  # the bounds of a form cover its objects
            has_figure = _is_figure(handle, bottom + margin, top - margin)
    return PageObjects(images, text_count >= MIN_TEXT_OBJECT_COUNT and not has_figure)


def _iter_objects(parent: object, level: int) -> Iterator[tuple[object, int, int]]:
    """Yield the handle, type and nesting level of each object in `parent`: a page at `level` 0, or a form."""
    raw = pdfium.raw
    get_object = raw.FPDFFormObj_GetObject if level else raw.FPDFPage_GetObject
    for index in range((raw.FPDFFormObj_CountObjects if level else raw.FPDFPage_CountObjects)(parent)):
        object_type = raw.FPDFPageObj_GetType(handle := get_object(parent, index))
        yield handle, object_type, level
        if object_type == raw.FPDF_PAGEOBJ_FORM and level < MAX_FORM_DEPTH:
            yield from _iter_objects(handle, level + 1)


def _is_figure(handle: object, min_y: float, max_y: float) -> bool:
    """Return whether the object `handle` is no ruling line, and reaches between `min_y` and `max_y`."""
    bounds = [ctypes.c_float() for _ in range(4)]
    pdfium.raw.FPDFPageObj_GetBounds(handle, *bounds)
    left, bottom, right, top = (side.value for side in bounds)
    return bottom < max_y and top > min_y and min(right - left, top - bottom) > MAX_RULE_WIDTH_POINTS
