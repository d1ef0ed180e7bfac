"""Unpacks an archive for the page, which then queues its members like any other files."""

import base64
import io
import zipfile

from inkmol.load import TooLargeError, iter_archive_members
from inkmol.load.backends.archive import read_zip_entry
from inkmol.reader import Reader
from inkmol.web.library_text import remove_library_text
from inkmol.web.schema import ArchiveMember

ZIP_ENCRYPTION_FLAG = 0x1


def unpack_archive(_: Reader, data: bytes, name: str, password: str, max_bytes: int) -> list[ArchiveMember]:
    """Return the supported members of the archive `data`, called `name`.

    Raises PasswordError unless `password` opens it, and TooLargeError if they exceed `max_bytes` together.
    """
    _check_password(data, password, max_bytes)
    members, byte_count = [], 0
    for member in filter(None, iter_archive_members(io.BytesIO(data), name, password or None)):
        if (byte_count := byte_count + len(member.data or b"")) > max_bytes:
            raise TooLargeError(f"the archive holds over {max_bytes / 10**6:g} MB: add its files in parts")
        encoded, error = base64.b64encode(member.data or b"").decode(), remove_library_text(member.error)
        members.append(ArchiveMember(name=member.name, base64=encoded, error=error))
    return members


def _check_password(data: bytes, password: str, max_bytes: int) -> None:
    """Read the smallest encrypted entry. `iter_archive_members` reports a broken archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [info for info in archive.infolist() if info.flag_bits & ZIP_ENCRYPTION_FLAG]
            smallest = min(entries, key=lambda info: info.file_size, default=None)
            if smallest and smallest.file_size <= max_bytes:
                read_zip_entry(archive, smallest, password)
    except zipfile.BadZipFile:
        return
