"""Rasterises PDF pages."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from typing import BinaryIO

import pypdfium2 as pdfium

from inkmol.load.backends.pdf_checks import can_have_user_unit, check_images, read_user_unit
from inkmol.load.backends.pdf_objects import PageObjects, list_objects
from inkmol.load.backends.pdf_text import extract_text_cells
from inkmol.load.limits import MAX_PDF_PAGES, MAX_WORKING_PIXELS, LoadError, PasswordError, check_page_count
from inkmol.load.page import Page
from inkmol.load.pixels import reduce_channels
from inkmol.load.preprocessing.text_rows import extract_page_ink

POINTS_PER_INCH = 72
VECTOR_DPI, TEXT_DPI = 300, 150
MIN_SCAN_DPI, MAX_SCAN_DPI = 200, 400  # a low-resolution image may be only the background of vector drawings
LONG_SIDE_RANGE_PX = (1000, 20_000)  # a page with the size of one small molecule is enlarged
REOPEN_INTERVAL_PAGES = 25  # PDFium caches everything that it has parsed until the document is closed
MAX_REOPEN_COUNT = 100  # opening takes time proportional to the page count
METADATA_EXTENSIONS = (".joboptions", ".xml", ".xmp")

_PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe, even between documents


class PdfDocument:
    """A `Document` for a PDF `file`, which `password` unlocks."""

    def __init__(self, file: BinaryIO, password: str | None) -> None:
        self._open_pdf, self._loaded_page_count = partial(_open_pdf, file, password), 0
        self._file = file
        with _lock_pdfium(has_password=password is not None):
            try:
                self._pdf = self._open_pdf()
            except pdfium.PdfiumError as error:
                if _is_loadable(file, password):
                    raise LoadError("the PDF has no pages") from error
                raise

    def count_pages(self) -> int:
        """Return the number of pages."""
        with _lock_pdfium():
            return check_page_count(len(self._pdf), MAX_PDF_PAGES)

    def load_page(self, number: int) -> Page:
        """Render the page with the 1-based `number`."""
        with _lock_pdfium():
            self._loaded_page_count += 1
            if not self._loaded_page_count % max(REOPEN_INTERVAL_PAGES, len(self._pdf) // MAX_REOPEN_COUNT):
                self._pdf.close()
                self._pdf = self._open_pdf()
            with closing(self._pdf[number - 1]) as page:
                user_unit = read_user_unit(self._pdf, number - 1) if self._can_have_user_unit else 1.0
                width, height = (user_unit * side for side in page.get_size())  # cropped and rotated
                objects = list_objects(page)
                render_scale = _compute_render_scale(page, objects, user_unit)
                bitmap = page.render(render_scale, rev_byteorder=True, limit_image_cache=True)
                image = bitmap.to_numpy()  # Python owns this buffer, so it outlives the bitmap
                bitmap.close()
                check_images(page, objects.images, image)
                text_cells = extract_text_cells(page, image.shape[1], image.shape[0])
        image = reduce_channels(image)
        scale = image.shape[1] / width, image.shape[0] / height
        ink, boxes = extract_page_ink(image, text_cells)
        return Page(
            number, ink, image, 1.0, scale, is_in_points=True, text_cells=text_cells, graphics_boxes=boxes
        )

    def list_attachments(self) -> list[str]:
        """Return the names of the embedded files, such as those of a portfolio, except for metadata."""
        with _lock_pdfium():
            names = [self._pdf.get_attachment(i).get_name() for i in range(self._pdf.count_attachments())]
        return [name for name in names if not name.lower().endswith(METADATA_EXTENSIONS)]

    def close(self) -> None:
        """Free PDFium's document. The caller owns the file."""
        with _PDFIUM_LOCK:
            self._pdf.close()

    @cached_property
    def _can_have_user_unit(self) -> bool:
        return can_have_user_unit(self._file)


def _open_pdf(file: BinaryIO, password: str | None) -> pdfium.PdfDocument:
    pdf = pdfium.PdfDocument(file, password)
    pdf.init_forms()  # otherwise form fields are not rendered
    return pdf


@contextmanager
def _lock_pdfium(has_password: bool = False) -> Iterator[None]:
    """Hold the lock, and convert PDFium's errors to LoadError."""
    try:
        with _PDFIUM_LOCK:
            yield
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
            raise LoadError("the PDF is locked by a certificate or DRM, not by a password") from error
        if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
            raise LoadError(f"the PDF is broken or truncated: {error}") from error
        cause = "the PDF's password is wrong" if has_password else "the PDF needs a password"
        raise PasswordError(cause) from error


def _is_loadable(file: BinaryIO, password: str | None) -> bool:
    """Ask PDFium directly: pypdfium2 rejects a valid PDF without pages, with an earlier call's error code."""
    file.seek(0)
    data = file.read()
    document = pdfium.raw.FPDF_LoadMemDocument64(data, len(data), (password or "").encode())
    pdfium.raw.FPDF_CloseDocument(document)
    return bool(document)


def _compute_render_scale(page: pdfium.PdfPage, objects: PageObjects, user_unit: float) -> float:
    """Return pixels per unit of `user_unit` points, within LONG_SIDE_RANGE_PX and MAX_WORKING_PIXELS."""
    width, height = page.get_size()
    if not width * height > 0:
        raise LoadError(f"the page is empty: its size is {width:g} x {height:g} points")
    min_scale, max_scale = (side / max(width, height) for side in LONG_SIDE_RANGE_PX)
    dpi = TEXT_DPI if objects.is_text else _estimate_dpi(objects.images, width * height, user_unit)
    scale = max(dpi * user_unit / POINTS_PER_INCH, min_scale)
    # The bitmap size is rounded up; the last factor prevents an extra row, which would resample a scan.
    return min(scale, max_scale, math.sqrt(MAX_WORKING_PIXELS / (width * height))) * (1 - 1e-6)


def _estimate_dpi(images: Sequence[pdfium.PdfImage], page_area: float, user_unit: float) -> float:
    """Return the highest resolution among the `images` that cover half of `page_area`, or else VECTOR_DPI."""
    scan_dpis = []
    for image in (image for image in images if not image.level):
        left, bottom, right, top = image.get_bounds()
        if (image_area := (right - left) * (top - bottom)) > page_area / 2:
            pixels_per_unit = math.sqrt(math.prod(image.get_px_size()) / image_area)
            scan_dpis.append(POINTS_PER_INCH * pixels_per_unit / user_unit)
    return min(max(*scan_dpis, MIN_SCAN_DPI), MAX_SCAN_DPI) if scan_dpis else VECTOR_DPI
