"""Extracts the words of a PDF page with their font data."""

import cmath
import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium

from inkmol.core.geometry import AffineTransform, Box
from inkmol.load.page import TextCell

ASCENT_EMS, DESCENT_EMS = 0.72, 0.1  # fonts report extents that differ too much to compare their baselines
MAX_ADVANCE_EMS = 0.75  # the mean of a word; digits have about 0.5

_BOLD_FONT = re.compile(rb"(?i:bold|black|demi|heavy)|[.-]BI?(?![a-z])|CMBX")
_UNMAPPED_CATEGORIES = frozenset({"Cc", "Co", "Cn", "Cs"})


class _Style(NamedTuple):
    """`em` is a vector along the baseline, in points, whose length is the font size."""

    em: complex
    quarter_turns: int
    is_bold: bool
    is_visible: bool


def extract_text_cells(page: pdfium.PdfPage, width_px: int, height_px: int) -> tuple[TextCell, ...]:
    """Return the words of `page`, with boxes in the pixels of its rendering of the given size."""
    to_points = pdfium.PdfPosConv(page, (0, 0, width_px, height_px, 0)).to_page
    origin, x_end, y_end = (complex(*to_points(x, y)) for x, y in ((0, 0), (width_px, 0), (0, height_px)))
    to_pixels = AffineTransform(origin, (x_end - origin) / width_px, (y_end - origin) / height_px).inverse
    cells, styles = [], {}
    with closing(page.get_textpage()) as text_page:
        characters = _CharacterReader(text_page.raw)
        for word, start, text_object in _iter_runs(text_page):
            if text_object not in styles:
                styles[text_object] = characters.read_style(start, to_pixels)
            em, quarter_turns, is_bold, is_visible = styles[text_object]
            for text, extent in characters.split_at_gaps(word, start, em) if em else ():
                is_mapped = "\ufffd" not in text and (
                    text.isprintable() or _UNMAPPED_CATEGORIES.isdisjoint(map(unicodedata.category, text))
                )
                box = to_pixels.transform_box(extent)
                cells.append(TextCell(text, box, quarter_turns, is_bold, is_visible, is_mapped))
    return tuple(cells)


def _iter_runs(text_page: pdfium.PdfTextPage) -> Iterator[tuple[str, int, bytes]]:
    """Yield each word, or its part in one text object, with its first index and that object's address."""
    text, handle = text_page.get_text_range(), text_page.raw
    if len(text) != (character_count := text_page.count_chars()):  # the indices would not match
        codes = (pdfium.raw.FPDFText_GetUnicode(handle, index) for index in range(character_count))
        text = "".join(chr(code) if 0 < code < 0xD800 else "\ufffd" for code in codes)
    text = text.translate({0x2: "-", 0xFFFE: "-"})  # PDFium's marks for a hyphen at the end of a line

    def get_address(index: int) -> bytes:
        return bytes(pdfium.raw.FPDFText_GetTextObject(handle, index))

    for match in re.finditer(r"\S+", text):
        start, end = match.span()
        if (address := get_address(start)) == get_address(end - 1):  # querying every character is slow
            yield match[0], start, address
            continue
        for address, run in groupby(range(start, end), get_address):
            indices = list(run)
            yield text[indices[0] : indices[-1] + 1], indices[0], address


class _CharacterReader:
    """Queries the characters of the text page `handle`. It reuses buffers, which are slow to create."""

    def __init__(self, handle: object) -> None:
        self._handle, self._x, self._y = handle, ctypes.c_double(), ctypes.c_double()
        self._matrix, self._rectangle = pdfium.raw.FS_MATRIX(), pdfium.raw.FS_RECTF()
        self._font_name = ctypes.create_string_buffer(128)

    def read_style(self, index: int, to_pixels: AffineTransform) -> _Style:
        """Return the style of the character at `index`. `to_pixels` maps points to the rendering."""
        raw, handle, matrix, font_name = pdfium.raw, self._handle, self._matrix, self._font_name
        font_name.value = b""
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetFontInfo(handle, index, font_name, len(font_name), None)
        size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
        em = cmath.rect(size, math.atan2(matrix.b, matrix.a))
        return _Style(
            em,
            round(-cmath.phase(to_pixels.x_axis * em.real + to_pixels.y_axis * em.imag) / (math.pi / 2)) % 4,
            _is_bold_font(font_name.value) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        )

    def split_at_gaps(self, word: str, start: int, em: complex) -> list[tuple[str, Box]]:
        """Return `word` with its extent, or each character if it is too wide: table cells may have no space.

        `word` begins at the index `start`, and `em` is that of its style.
        """
        extent = self._read_extent(start, start + len(word) - 1, em)
        if (complex(extent.width, extent.height) / em).real < MAX_ADVANCE_EMS * (len(word) + 1):
            return [(word, extent)]
        return [(character, self._read_extent(i, i, em)) for i, character in enumerate(word, start)]

    def _read_extent(self, first: int, last: int, em: complex) -> Box:
        """Return the box, in points and with signed sides, of the characters from index `first` to `last`."""
        rectangle = self._rectangle
        pdfium.raw.FPDFText_GetCharOrigin(self._handle, first, self._x, self._y)
        pdfium.raw.FPDFText_GetLooseCharBox(self._handle, last, rectangle)
        origin = complex(self._x.value, self._y.value)
        length_ems = max(
            ((complex(rectangle.left, rectangle.bottom) - origin) / em).real,
            ((complex(rectangle.right, rectangle.top) - origin) / em).real,
        )
        corner, size = origin - DESCENT_EMS * 1j * em, complex(length_ems, ASCENT_EMS + DESCENT_EMS) * em
        return Box(corner.real, corner.imag, size.real, size.imag)


@lru_cache(maxsize=256)
def _is_bold_font(name: bytes) -> bool:
    return bool(_BOLD_FONT.search(name))
