"""Finds what PDFium's rendering ignores: images that cannot be decoded, and a page's /UserUnit."""

import io
import re
import zlib
from collections.abc import Sequence
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium

from inkmol.core.arrays import Pixels
from inkmol.imaging.filters import subsample_image
from inkmol.load.files import map_file
from inkmol.load.limits import LoadError

MIN_CHECKED_IMAGE_SIDE_PX = 32  # a smaller image is an icon or a rule
MIN_DECODED_SCAN_INK_FRACTION = 0.02  # a stamp on a missing scan covers less of the page
MAX_OBJECT_STREAM_BYTES = 20_000_000
SCAN_CHUNK_BYTES = 2**16


def check_images(page: pdfium.PdfPage, images: Sequence[pdfium.PdfImage], rendering: Pixels) -> None:
    """Raise LoadError if one of the `images` of `page` cannot be decoded, and is not in `rendering`."""
    if not images:
        return
    ink_fraction = (subsample_image(rendering, 512) < 128).mean()
    is_sparse = min(ink_fraction, 1 - ink_fraction) < MIN_DECODED_SCAN_INK_FRACTION
    for image in images:
        left, bottom, right, top = image.get_bounds()
        is_scan = 2 * (right - left) * (top - bottom) > page.get_width() * page.get_height()
        width, height = image.get_px_size()
        if min(width, height) < MIN_CHECKED_IMAGE_SIDE_PX or (is_scan and not is_sparse):
            continue  # for some codecs, the check would decode a scan again
        bits_per_pixel = image.get_metadata().bits_per_pixel
        # PDFium pads missing pixel data without reporting it.
        is_deflated = image.get_filters() == ["FlateDecode"]
        if not bits_per_pixel or (is_deflated and not _is_complete_zlib_stream(bytes(image.get_data()))):
            raise LoadError(f"the page has an image of {width} x {height} pixels that cannot be decoded")


def _is_complete_zlib_stream(data: bytes) -> bool:
    """Ignore the checksum and accept a final flush marker: some PDF writers do not end their streams."""
    is_flushed = data.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")
    inflater, data = zlib.decompressobj(-zlib.MAX_WBITS), data[2:]
    try:
        while not inflater.eof and inflater.decompress(data, 2**22):
            data = inflater.unconsumed_tail
    except zlib.error:
        return False
    return inflater.eof or is_flushed


def can_have_user_unit(file: BinaryIO) -> bool:
    """Return whether `file` has the key /UserUnit, or an object stream that cannot be searched for it."""
    with map_file(file) as data:
        for match in re.finditer(rb"/UserUnit|/ObjStm.{0,1000}?stream\r?\n", data, re.DOTALL):
            if match[0] == b"/UserUnit":
                return True
            inflater, objects = zlib.decompressobj(), b""
            data.seek(match.end())
            try:
                while not inflater.eof and (chunk := data.read(SCAN_CHUNK_BYTES)):
                    objects += inflater.decompress(chunk, MAX_OBJECT_STREAM_BYTES)
                    if b"/UserUnit" in objects or len(objects) >= MAX_OBJECT_STREAM_BYTES:
                        return True
            except zlib.error:  # it is encrypted
                return True
    return False


def read_user_unit(pdf: pdfium.PdfDocument, page_index: int) -> float:
    """Return the points per unit of the page at `page_index` in `pdf`.

    PDFium has no function for it, but it saves a copy of the page with uncompressed dictionaries.
    """
    with closing(pdfium.PdfDocument.new()) as copy, io.BytesIO() as file:
        copy.import_pages(pdf, [page_index])
        copy.save(file)
        data = file.getvalue()
    match = re.search(rb"/UserUnit\s+(\d*\.?\d+)(\s+0\s+R)?", data)
    if match and match[2]:
        match = re.search(rb"\s%s 0 obj\s+(\d*\.?\d+)" % re.escape(match[1]), data)
    return (float(match[1]) if match else 0) or 1.0
