"""Decodes images, including SVG, multi-page TIFFs and animations."""

import ctypes
import hashlib
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import Any, BinaryIO, cast

import cv2
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, TiffImagePlugin, UnidentifiedImageError

from inkmol.core.arrays import Pixels
from inkmol.load import limits
from inkmol.load.backends.tiff import TiffIndex
from inkmol.load.downscaling import downscale_image
from inkmol.load.files import FileType
from inkmol.load.limits import LoadError, TooLargeError
from inkmol.load.page import Document, Page
from inkmol.load.pixels import convert_array, convert_image
from inkmol.load.preprocessing.regions import extract_ink

# Pillow has dozens of other decoders, some of which run external programs.
DECODERS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "JPEG2000")

# Warning filters are process-wide: two threads that swap them concurrently can leave warnings disabled.
_WARNINGS_LOCK = threading.RLock()


class ImageFileDocument(Document):
    """A `Document` for an image `file` of `file_type`. An animation's distinct frames are its pages."""

    def __init__(self, file: BinaryIO, file_type: FileType) -> None:
        self._file, self._file_type = file, file_type
        self._tiff_index = TiffIndex(file) if file_type is FileType.TIFF else None
        self._animation: Image.Image | None = None

    def count_pages(self) -> int | None:
        """Return the number of pages, or None for a still image that is not a TIFF."""
        if self._tiff_index:
            return len(self._tiff_index.offsets)
        is_animated = self._file_type is FileType.ANIMATION and len(self._frame_indices) > 1
        return len(self._frame_indices) if is_animated else None

    def load_page(self, number: int) -> Page:
        """Decode the page with the 1-based `number`."""
        return make_page(number, *self.decode_page(number))

    def decode_page(self, number: int) -> tuple[Pixels, float, float]:
        """Return the `image`, `stretch` and scale of the page `number`, and free the decoder's buffer."""
        if self._file_type is FileType.SVG:
            from inkmol.load.backends.svg import render_svg

            self._file.seek(0)
            image, scale = render_svg(self._file.read())
            return convert_image(image), 1.0, scale
        file = None if self._file_type is FileType.ANIMATION else self._file
        image, stretch, downscale_factor = _decode_image(self._open_page(number), file)
        return _to_upright_pixels(image), stretch, 1 / downscale_factor

    def close(self) -> None:
        """Free the decoders. The caller owns the file."""
        self._tiff_index = self._animation = None

    def _open_page(self, number: int) -> Image.Image:
        with _translate_decoder_errors("; any later pages are lost too" if number > 1 else ""):
            if self._tiff_index:
                return TiffImagePlugin.TiffImageFile(cast(BinaryIO, self._tiff_index.select_page(number)))
            if self._file_type is FileType.HEIC:
                return _open_heic(self._file)
            if number == 1:
                return Image.open(self._file, formats=DECODERS)
            frame_index = self._frame_indices[number - 1]
            if self._animation is None or frame_index < self._animation.tell():
                self._animation = Image.open(self._file, formats=DECODERS)
            self._animation.seek(frame_index)
            return self._animation

    @cached_property
    def _frame_indices(self) -> list[int]:
        """The frames that differ from all earlier ones. A corrupt frame is the last, and fails to load."""
        image, indices_by_digest, index = self._open_page(1), dict[bytes, int](), 0
        limits.check_image_size(*image.size, image.mode)
        max_frame_count = min(limits.MAX_FRAMES, limits.MAX_ANIMATION_PIXELS // math.prod(image.size))
        try:
            with _translate_decoder_errors():
                for frame in ImageSequence.Iterator(image) if getattr(image, "is_animated", False) else ():
                    limits.check_page_count(index + 1, max_frame_count)
                    digest = hashlib.sha256(frame.convert("RGBA").tobytes()).digest()
                    indices_by_digest.setdefault(digest, index)
                    index += 1
        except TooLargeError:
            raise
        except LoadError:
            return [*indices_by_digest.values(), index]
        return list(indices_by_digest.values())


class InMemoryDocument(Document):
    """A `Document` for a PIL image or a NumPy array."""

    def __init__(self, source: Image.Image | NDArray[Any]) -> None:
        self._source = source

    def count_pages(self) -> None:
        """Return None, since the source is a single image."""

    def load_page(self, number: int) -> Page:
        """Decode the page with the 1-based `number`."""
        if isinstance(self._source, Image.Image):
            image, stretch, downscale_factor = _decode_image(self._source, None)
            return make_page(number, _to_upright_pixels(image), stretch, 1 / downscale_factor)
        return make_page(number, convert_array(self._source), 1.0, 1)

    def close(self) -> None:
        """Do nothing, since the caller owns the source."""


def _open_heic(file: BinaryIO) -> Image.Image:
    try:
        import pillow_heif
    except ModuleNotFoundError as error:
        raise LoadError("HEIC needs the extra heic: run pip install '.[heic]'") from error
    file.seek(0)
    heif = pillow_heif.open_heif(file)
    limits.check_image_size(*heif.size)
    # libheif has applied the orientation, so the EXIF data is dropped.
    return Image.frombytes(heif.mode, heif.size, heif.data, "raw", heif.mode, heif.stride)


def _decode_image(image: Image.Image, file: BinaryIO | None) -> tuple[Image.Image, float, int]:
    """Return the loaded `image`, its `Page.stretch`, and the factor by which it was downscaled."""
    limits.check_image_size(*image.size, image.mode)
    with _translate_decoder_errors():
        stretch = _compute_fax_stretch(image)
        if image.width * image.height <= limits.MAX_UNSCALED_PIXELS:
            image.load()
            return image, stretch, 1
        # A JPEG can be decoded at half its size.
        draft_factor = 2 if file and image.draft(None, (image.width // 2, image.height // 2)) else 1
        factor = math.ceil(math.sqrt(image.width * image.height / limits.MAX_WORKING_PIXELS))
        downscaled = downscale_image(image, factor := min(factor, *image.size), file)
        downscaled.getexif()[ExifTags.Base.Orientation] = _get_orientation(image)
    return downscaled, stretch, draft_factor * factor


def _get_orientation(image: Image.Image) -> int:
    # The PNG override of `getexif` decodes every pixel, to find chunks after the image data.
    return Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)


def _to_upright_pixels(image: Image.Image) -> Pixels:
    with _translate_decoder_errors():
        return convert_image(image if _get_orientation(image) == 1 else ImageOps.exif_transpose(image))


def make_page(number: int, image: Pixels, stretch: float, scale: float) -> Page:
    """Return the page `number` for `image`, which has `scale` pixels per input unit, with its `stretch`."""
    ink = extract_ink(image)
    if stretch != 1:
        ink = cv2.resize(ink, (ink.shape[1], max(1, round(ink.shape[0] * stretch))))
    return Page(number, ink, image, stretch, (scale, scale))


def _compute_fax_stretch(image: Image.Image) -> float:
    """Faxes have 204 dpi in x and 98, 196 or 391 in y. Any other ratio is more likely a metadata error."""
    if image.format != "TIFF":
        return 1.0
    dpi_x, dpi_y = map(float, image.info.get("dpi", (1, 1)))
    ratio = dpi_x / dpi_y if dpi_y else 1.0
    if not (1.8 < ratio < 2.2 or 0.45 < ratio < 0.55):
        return 1.0
    is_transposed = _get_orientation(image) in (5, 6, 7, 8)
    return 1 / ratio if is_transposed else ratio


@cache
def _disable_libtiff_messages() -> None:
    """libtiff prints a line for each corrupt row of a fax, and Pillow has no option to stop it."""
    with suppress(AttributeError, OSError):  # Windows builds do not export the function
        ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)


@contextmanager
def _translate_decoder_errors(message_suffix: str = "") -> Iterator[None]:
    """Convert Pillow's exceptions to LoadError, and suppress its warnings."""
    _disable_libtiff_messages()
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            yield
    except LoadError:
        raise
    except Image.DecompressionBombError as error:
        pillow_limit = 2 * (Image.MAX_IMAGE_PIXELS or limits.MAX_PIXELS)
        raise limits.make_pixel_limit_error(f"over {pillow_limit // 10**6} million") from error
    except UnidentifiedImageError as error:
        formats = "PNG, JPEG, JPEG 2000, TIFF, GIF, BMP, WebP, AVIF, HEIC, SVG, PDF, DOCX, PPTX, ZIP or tar"
        raise LoadError(f"not a {formats} file, or a broken or truncated one") from error
    except MemoryError as error:
        raise LoadError("there is not enough memory to decode the image") from error
    except Exception as error:  # the decoders raise anything from SyntaxError to struct.error
        if "MAX_TEXT_" in str(error):  # Pillow's limits on PNG metadata have no exception type of their own
            raise TooLargeError("the PNG's metadata is too large: save the image without it") from error
        raise LoadError(f"the image is broken or truncated: {str(error).strip()}{message_suffix}") from error
