"""Loads one graphic: a ChemDraw object exactly, and an image as it is displayed."""

import cmath
import math
import posixpath
import re
from io import BytesIO

import numpy as np
import olefile
from PIL import Image

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import cross_product
from inkmol.load.backends.image import ImageFileDocument, make_page
from inkmol.load.chemdraw.document import load_cdx
from inkmol.load.chemdraw.objects import SIGNATURE
from inkmol.load.files import FileType, detect_file_type
from inkmol.load.limits import MAX_WORKING_PIXELS, LoadError
from inkmol.load.office.graphics import Graphic
from inkmol.load.office.package import Package
from inkmol.load.page import Page

CDX_STREAM_NAME = "CONTENTS"
_METAFILE = re.compile(rb"\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a|[\x01\x02]\0\t\0", re.DOTALL)


def load_graphic(package: Package, graphic: Graphic) -> Page | LoadError:
    """Return `graphic` of `package` as a page, or an error that names its file."""
    source = graphic.embedded or graphic.image
    try:
        is_embedded = graphic.embedded is not None and not graphic.embedded.is_external
        if source and is_embedded and (cdx := _extract_cdx(package.read_bytes(source.target))):
            return load_cdx(cdx)
        if (source := graphic.image) is None:
            raise LoadError("it is not from ChemDraw, and has no preview")
        if source.is_external:
            raise LoadError("it is only linked, and is not in the document")
        return _load_image(package.read_bytes(source.target), graphic)
    except LoadError as error:
        return type(error)(f"{posixpath.basename(source.target) if source else 'an object'}: {error}")


def _extract_cdx(data: bytes) -> bytes:
    """Return the CDX stream of the OLE file `data`, or b"" if it has none."""
    if not data.startswith(olefile.MAGIC) or SIGNATURE not in data:
        return b""
    try:
        with olefile.OleFileIO(BytesIO(data)) as storage:
            has_stream = storage.exists(CDX_STREAM_NAME) and storage.get_size(CDX_STREAM_NAME) <= len(data)
            stream: bytes = storage.openstream(CDX_STREAM_NAME).read() if has_stream else b""
    except Exception as error:  # olefile raises anything from OSError to RecursionError
        raise LoadError("the ChemDraw object is broken or truncated") from error
    return stream if stream.startswith(SIGNATURE) else b""


def _load_image(data: bytes, graphic: Graphic) -> Page:
    if _METAFILE.match(data):
        if (start := data.find(SIGNATURE)) >= 0:  # ChemDraw stores its document in a comment record
            return load_cdx(data[start:])
        raise LoadError("an EMF or WMF image without ChemDraw data cannot be read; save the file as a PDF")
    if (file_type := detect_file_type(file := BytesIO(data))) is FileType.OLE or file_type.is_document:
        raise LoadError("a document within a document is not opened")
    image, stretch, scale = ImageFileDocument(file, file_type).decode_page(1)
    left, top, right, bottom = graphic.crop
    height, width = image.shape[:2]
    rows = slice(round(top * height), max(round((1 - bottom) * height), 0))
    image = image[rows, round(left * width) : max(round((1 - right) * width), 0)]
    if not image.size:
        raise LoadError("the image is cropped to nothing")
    return make_page(1, np.ascontiguousarray(_orient_image(image, graphic)), stretch, scale)


def _orient_image(image: Pixels, graphic: Graphic) -> Pixels:
    """Mirror and rotate `image` as the frame of `graphic` does. New corners get the colour of its border."""
    x_axis = graphic.frame.x_axis
    if cross_product(x_axis, graphic.frame.y_axis) < 0:
        image = image[::-1]
    degrees = round(-math.degrees(cmath.phase(x_axis)), 1)
    if degrees % 90 == 0:
        return np.rot90(image, int(degrees // 90))
    if sum(image.shape[:2]) ** 2 / 2 > 4 * MAX_WORKING_PIXELS:
        raise LoadError("the image is too long to be rotated")
    border = np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0)
    colour = tuple(np.atleast_1d(border).astype(int).tolist())
    rotated = Image.fromarray(image).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=colour)
    return np.asarray(rotated)
