"""Size limits for inputs, and the errors of loading."""

MAX_BYTES = 500_000_000
MAX_PIXELS = 80_000_000  # an A3 sheet at 600 dpi has 70 million
MAX_GREY_PIXELS = 175_000_000  # at up to a byte each; an A4 sheet at 1200 dpi has 139 million
MAX_UNSCALED_PIXELS = 25_000_000  # a larger image is downscaled to MAX_WORKING_PIXELS
MAX_WORKING_PIXELS = 18_000_000  # A3 at 300 dpi
MAX_PDF_PAGES = 100_000
MAX_TIFF_PAGES = 10_000
MAX_FRAMES, MAX_ANIMATION_PIXELS = 1000, 1_000_000_000  # every frame is decoded to find the distinct ones
BASE_UNPACKED_BYTES, MAX_COMPRESSION_RATIO = 1_000_000_000, 200
MAX_XML_BYTES, MAX_XML_NODES, MAX_XML_DEPTH = 100_000_000, 4_000_000, 200  # nodes are tags and attributes
MAX_OFFICE_PAGES, MAX_SLIDE_GRAPHICS = 10_000, 500
MAX_CDX_OBJECTS, MAX_CDX_FRAGMENTS, MAX_CDX_DEPTH = 100_000, 1000, 100

NESTED_ARCHIVE_MESSAGE = "an archive within an archive is not opened"


class LoadError(ValueError):
    """An input cannot be read at the 1-based `page`. The message names the cause."""

    def __init__(self, message: str, page: int = 1) -> None:
        super().__init__(message)
        self.page = page


class PasswordError(LoadError):
    """The password of an encrypted file is missing or wrong."""


class TooLargeError(LoadError):
    """An input exceeds a size limit."""


def check_byte_count(byte_count: int) -> None:
    """Raise LoadError unless `byte_count` is from 1 to MAX_BYTES."""
    if byte_count == 0:
        raise LoadError("the file is empty")
    if byte_count > MAX_BYTES:
        raise TooLargeError(f"the file is too large: the limit is {MAX_BYTES // 10**6} MB")


def check_page_count(page_count: int, max_count: int) -> int:
    """Return `page_count`, or raise TooLargeError if it exceeds `max_count`."""
    if page_count > max_count:
        raise TooLargeError(f"the file has too many pages: the limit is {max_count:,}")
    return page_count


def check_unpacked_bytes(unpacked_bytes: int, packed_bytes: int) -> None:
    """Raise TooLargeError if `unpacked_bytes` from `packed_bytes` suggests a decompression bomb."""
    if unpacked_bytes > BASE_UNPACKED_BYTES + MAX_COMPRESSION_RATIO * packed_bytes:
        raise TooLargeError(
            f"it unpacks to more than {BASE_UNPACKED_BYTES / 10**9:g} GB plus {MAX_COMPRESSION_RATIO} times "
            "its size; if you trust it, unpack it and read the directory"
        )


def check_image_size(width: int, height: int, mode: str = "RGB") -> None:
    """Raise LoadError unless `width` × `height` is from 1 to the pixel limit for the Pillow `mode`."""
    if width * height == 0:
        raise LoadError(f"the image is empty: it has {width} x {height} pixels")
    if width * height > (MAX_GREY_PIXELS if mode in ("1", "L", "P") else MAX_PIXELS):
        raise make_pixel_limit_error(f"{width} x {height}")


def make_pixel_limit_error(size: str) -> TooLargeError:
    """Return the error for an image whose pixel count is described by `size`."""
    limit = f"{MAX_PIXELS // 10**6} million ({MAX_GREY_PIXELS // 10**6} million if bilevel or 8-bit grey)"
    return TooLargeError(f"the image is too large: it has {size} pixels, and the limit is {limit}")
