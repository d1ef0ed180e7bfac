"""Streams the images and PDFs of a ZIP or tar archive, without extracting them to disk."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NamedTuple, Self

from inkmol.load.files import ARCHIVE_EXTENSIONS, FileType, detect_file_type, get_file_size, is_supported_name
from inkmol.load.limits import (
    NESTED_ARCHIVE_MESSAGE,
    LoadError,
    PasswordError,
    check_byte_count,
    check_unpacked_bytes,
)

ZIP_UTF8_FLAG = 0x800
MAX_TAR_HEADER_BYTES = 1_000_000
TAR_EXTENDED_HEADER_TYPES = b"LKxXg"  # GNU and POSIX entries that describe the next entry

type _Entry = tuple[str, int, Callable[[], bytes]]  # path, size in bytes, and a function that reads it


class Member(NamedTuple):
    """A file's `data` or `error`. `name` is ARCHIVE/PATH, or ARCHIVE for an error of the whole archive."""

    name: str
    data: bytes | None = None
    error: str = ""


def iter_archive_members(file: BinaryIO, name: str, password: str | None = None) -> Iterator[Member | None]:
    """Yield the members of the archive `file`, called `name`, in stored order, and None for other files.

    There is at least one member, since errors are yielded and not raised. `password` decrypts a ZIP archive.
    """
    is_zip, has_members = detect_file_type(file) is FileType.ZIP, False
    try:
        for path, size, read in _iter_zip_entries(file, password) if is_zip else _iter_tar_entries(file):
            has_members |= (is_supported := _is_supported_path(path))
            yield _read_member(name, path, size, read) if is_supported else None
    except Exception as error:  # each decompressor has its own exception types
        reason = error if isinstance(error, LoadError) else f"it is broken or truncated ({error})"
        yield Member(name, error=f"the {'rest of the ' * has_members}archive cannot be read: {reason}")
        return
    if not has_members:
        yield Member(name, error="the archive contains no images")


def _is_supported_path(path: str) -> bool:
    return is_supported_name(path.rpartition("/")[2])


def _read_member(archive_name: str, path: str, size: int, read: Callable[[], bytes]) -> Member:
    path = path.removeprefix("./").lstrip("/")
    name = f"{archive_name}/{path}" if archive_name else path
    if path.lower().endswith(ARCHIVE_EXTENSIONS):
        return Member(name, error=NESTED_ARCHIVE_MESSAGE)
    try:
        if size:
            check_byte_count(size)
        return Member(name, read())
    except LoadError as error:
        return Member(name, error=str(error))
    except Exception as error:
        return Member(name, error=f"cannot unpack the file: {error}")


def read_zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, password: str | None) -> bytes:
    """Return the entry `info` of `archive`, decrypted with `password`, up to its declared size."""
    # For the other methods, `zipfile` does not bound the output of one decompression step.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LoadError("only stored and deflated files are read from a ZIP archive, and none under AES")
    try:
        with archive.open(info, pwd=password.encode() if password else None) as member:
            return member.read(info.file_size + 1)
    except RuntimeError as error:
        cause = "the archive's password is wrong" if password else "the archive needs a password"
        raise PasswordError(cause) from error


def _iter_zip_entries(file: BinaryIO, password: str | None) -> Iterator[_Entry]:
    with zipfile.ZipFile(file) as archive:
        sizes = (info.file_size for info in archive.infolist() if _is_supported_path(info.filename))
        check_unpacked_bytes(sum(sizes), get_file_size(file))
        for info in archive.infolist():
            if not info.is_dir():
                yield _decode_zip_name(info), info.file_size, partial(read_zip_entry, archive, info, password)


def _decode_zip_name(info: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 without its flag. A name in code page 437 is hardly ever valid UTF-8."""
    with suppress(UnicodeError):
        if not info.flag_bits & ZIP_UTF8_FLAG:
            return info.filename.encode("cp437").decode()
    return info.filename


class _StrictTarInfo(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """Raise ReadError for a corrupt header, which `tarfile` would treat as the end of the archive."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from error

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        """Bound extended headers, which this subclass hook of `tarfile` reads into memory at any size."""
        if self.type in TAR_EXTENDED_HEADER_TYPES and self.size > MAX_TAR_HEADER_BYTES:
            raise tarfile.ReadError(f"a header has {self.size:,} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]


def _iter_tar_entries(file: BinaryIO) -> Iterator[_Entry]:
    def read_entry(info: tarfile.TarInfo) -> bytes:
        if not info.isfile() or (member := archive.extractfile(info)) is None:
            raise LoadError(f"it is only a link to {info.linkname}" if info.linkname else "it is not a file")
        return member.read()

    packed_bytes, unpacked_bytes = get_file_size(file), 0
    try:
        archive = tarfile.open(fileobj=file, tarinfo=_StrictTarInfo)  # noqa: SIM115
    except tarfile.ReadError as error:
        raise LoadError("it is not a tar archive, or a broken one") from error
    with archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # `tarfile` caches every header
            unpacked_bytes += tarfile.BLOCKSIZE + info.size  # even a skipped entry is decompressed
            check_unpacked_bytes(unpacked_bytes, packed_bytes)
            if not info.isdir():
                yield info.name, info.size, partial(read_entry, info)
        while archive.fileobj and (padding := archive.fileobj.read(2**20)):  # the checksum is at the very end
            check_unpacked_bytes(unpacked_bytes := unpacked_bytes + len(padding), packed_bytes)
