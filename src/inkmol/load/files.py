"""Opens a file and detects its type from its signature."""

import io
import mmap
import os
import re
import zipfile
from enum import Enum
from pathlib import Path
from typing import BinaryIO

from inkmol.load.limits import MAX_BYTES, LoadError, check_byte_count

type File = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

EXTENSIONS = tuple(
    ".png .jpg .jpeg .jpe .jfif .gif .bmp .webp .tif .tiff .heic .heif .avif .jp2 .j2k .jpf .jpx .pdf".split()
    + ".svg .docx .docm .pptx .pptm".split()
)
ARCHIVE_EXTENSIONS = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")


class FileType(Enum):
    """Each value is a regular expression for the start of such a file. The first match wins."""

    TAR = rb".{257}ustar|\x1f\x8b|BZh|\xfd7zXZ"
    ZIP = rb"PK\x03\x04|PK\x05\x06"
    OFFICE = rb"(?!)"  # a ZIP archive with the parts of a Word or PowerPoint file
    OLE = rb"\xd0\xcf\x11\xe0"
    TIFF = rb"II[*+]\0|MM\0[*+]"
    ANIMATION = rb"GIF8|\x89PNG.*acTL|RIFF....WEBPVP8X.*ANIM|....ftypavis"  # it may have only one frame
    HEIC = rb"....ftyp(?!.{8,24}avif)(hei[cxms]|hev[cx]|m[is]f1)"
    PDF = rb"(?!\x89PNG|\xff\xd8).*%PDF-"  # viewers accept leading bytes before the header
    SVG = rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|!DOCTYPE svg|svg)"
    IMAGE = rb""  # any other image format, or an unsupported file

    @property
    def is_archive(self) -> bool:
        """Whether such a file contains other files."""
        return self in (FileType.TAR, FileType.ZIP)

    @property
    def is_document(self) -> bool:
        """Whether such a file has pages, but is not an image. Opening it can be slow, or can crash."""
        return self in (FileType.PDF, FileType.OFFICE)

    @property
    def has_pages(self) -> bool:
        """Whether such a file can have several pages."""
        return self.is_document or self in (FileType.TIFF, FileType.ANIMATION)


class MappedFile(mmap.mmap):
    """A file in memory, whose changes do not reach the original."""

    def fileno(self) -> int:
        """Raise OSError as `io.BytesIO` does, since the original file lacks the changes."""
        raise io.UnsupportedOperation("fileno")

    def getvalue(self) -> mmap.mmap:
        """Return the content without copying it. Pillow passes it to libtiff, as for `io.BytesIO`."""
        return self


def map_file(file: BinaryIO) -> MappedFile:
    """Return a private, writable view of the whole of `file`, which must not be empty."""
    try:
        return MappedFile(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except OSError:  # it is in memory already, or its file system cannot map it
        mapped = MappedFile(-1, get_file_size(file))
        file.readinto(mapped)  # type: ignore[attr-defined]
        return mapped


def is_supported_name(name: str) -> bool:
    """Return whether the file `name` has an input's extension and is not macOS metadata or an Office lock."""
    return name.lower().endswith(EXTENSIONS + ARCHIVE_EXTENSIONS) and not name.startswith(("._", "~$"))


def detect_file_type(file: BinaryIO) -> FileType:
    """Return the type of `file` from its first kilobyte or its ZIP directory, and rewind it."""
    file.seek(0)
    header = file.read(1024)
    file_type = next(file_type for file_type in FileType if re.match(file_type.value, header, re.DOTALL))
    if file_type is FileType.ZIP and _is_office_package(file):
        file_type = FileType.OFFICE
    file.seek(0)
    return file_type


def _is_office_package(file: BinaryIO) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except Exception:  # reading it as an archive reports the cause
        return False
    return "[Content_Types].xml" in names and any(name.startswith(("word/", "ppt/")) for name in names)


def get_file_size(file: BinaryIO) -> int:
    """Return the size of `file` in bytes, and rewind it."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def open_file(source: File) -> BinaryIO:
    """Return a new seekable file with the content of `source` from its current position.

    Raises LoadError if `source` cannot be read, and TypeError if its type is not supported.
    """
    try:
        if isinstance(source, str | os.PathLike):
            if (path := Path(source)).is_file():
                return path.open("rb")
            with path.open("rb") as pipe:
                data = pipe.read(MAX_BYTES + 1)
        elif isinstance(source, bytes | bytearray | memoryview):
            data = bytes(source)
        elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
            data = source.read(MAX_BYTES + 1)
        else:
            expected = "a path, bytes, binary file, PIL image or NumPy array"
            raise TypeError(f"source must be {expected}, not {type(source).__name__}")
    except (OSError, ValueError) as error:  # a null character in a path raises ValueError
        raise LoadError(f"cannot open the file: {getattr(error, 'strerror', None) or error}") from error
    check_byte_count(len(data))
    return io.BytesIO(data)
