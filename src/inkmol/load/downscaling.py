"""Downscales a very large image one strip of rows at a time, so that it is never in memory twice.

Colour PNGs are inflated here, because neither Pillow nor OpenCV can decode part of one. Halving a
7,000 × 10,000 RGB PNG adds 118 MiB to the peak memory, against 335 MiB with Pillow and 252 MiB with OpenCV.
pyvips needs 85 MiB, but would add an 18 MB LGPL binary to every installation for this one case.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image

from inkmol.load.pixels import STRIP_HEIGHT_PX

PNG_SIGNATURE_BYTES, PNG_CHECKSUM_BYTES = 8, 4


def downscale_image(image: Image.Image, factor: int, file: BinaryIO | None) -> Image.Image:
    """Divide the sides of `image` by `factor`. `file` is its source if it is not loaded yet, else None."""
    if image.mode.startswith(("I", "F")):
        mode = "F"
    else:
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    strip_height = STRIP_HEIGHT_PX * factor
    if file is not None and _is_streamable_png(image):
        strips = _decode_png_strips(image, file, strip_height)
    else:
        image.load()  # applies a TIFF's orientation, which can change its size
        tops = range(0, image.height, strip_height)
        strips = (image.crop((0, top, image.width, min(top + strip_height, image.height))) for top in tops)
    result = Image.new(mode, (image.width // factor, image.height // factor))
    for index, strip in enumerate(strips):
        converted = strip if strip.mode == mode else strip.convert(mode)
        result.paste(converted.reduce(factor), (0, index * STRIP_HEIGHT_PX))
    return result


def _is_streamable_png(image: Image.Image) -> bool:
    if image.format != "PNG" or image.info.keys() & {"interlace", "transparency"}:
        return False
    return image.mode in ("RGB", "RGBA") and image.tile[0].args == image.mode  # type: ignore[attr-defined]


def _decode_png_strips(image: Image.Image, file: BinaryIO, strip_height: int) -> Iterator[Image.Image]:
    """Inflate the rows of each strip, and let Pillow undo their filters as if they were a whole image."""
    row_bytes = 1 + image.width * len(image.mode)  # each row starts with its filter type
    chunks, inflater = _iter_png_data(file), zlib.decompressobj()
    previous_row = bytes(row_bytes - 1)  # filters refer to it, so it precedes each strip, unfiltered
    for top in range(0, image.height, strip_height):
        height = 1 + min(strip_height, image.height - top)
        data = bytearray(b"\0" + previous_row)
        while missing_bytes := height * row_bytes - len(data):
            compressed = inflater.unconsumed_tail or next(chunks, b"")
            inflated = inflater.decompress(compressed, missing_bytes)
            if not inflated and (inflater.eof or not compressed):
                raise OSError(f"the pixel data ends before row {top + height - 1}")
            data += inflated
        strip = Image.frombytes(image.mode, (image.width, height), zlib.compress(data, 0), "zip", image.mode)
        previous_row = strip.crop((0, height - 1, image.width, height)).tobytes()
        yield strip.crop((0, 1, image.width, height))


def _iter_png_data(file: BinaryIO) -> Iterator[bytes]:
    offset = PNG_SIGNATURE_BYTES
    while file.seek(offset) and len(header := file.read(8)) == 8:
        length, chunk_type = struct.unpack(">I4s", header)
        offset += len(header) + length + PNG_CHECKSUM_BYTES
        while chunk_type == b"IDAT" and (data := file.read(min(length, 2**20))):
            length -= len(data)
            yield data
