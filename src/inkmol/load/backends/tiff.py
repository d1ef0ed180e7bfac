"""Indexes the pages of a TIFF, because Pillow and libtiff take time proportional to a page's number."""

import struct
from typing import BinaryIO

from inkmol.load import limits
from inkmol.load.files import MappedFile, map_file

NEW_SUBFILE_TYPE_TAG, SUBFILE_TYPE_TAG, SHORT_FIELD_TYPE = 254, 255, 3
THUMBNAIL_OR_MASK_FLAGS, THUMBNAIL_SUBFILE_TYPE = 0b101, 2


class TiffIndex:
    """The directory offsets of the pages of `file`, without thumbnails. Raises TooLargeError.

    A corrupt link between directories counts as a last page, whose loading reports the error.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._data = map_file(file)
        self._byte_order = "<" if self._data[:2] == b"II" else ">"
        is_big_tiff = b"+" in self._data[2:4]
        count_code, offset_code = "QQ" if is_big_tiff else "HI"
        self._count_format = struct.Struct(self._byte_order + count_code)
        self._offset_format = struct.Struct(self._byte_order + offset_code)
        word_bytes = self._offset_format.size
        self._entry_format = struct.Struct(f"{self._byte_order}HH{word_bytes}x{word_bytes}s")
        is_page_by_offset: dict[int, bool] = {}
        offset = 0
        try:
            link_position = word_bytes  # in the header
            while offset := self._offset_format.unpack_from(self._data, link_position)[0]:
                if offset in is_page_by_offset:
                    break
                is_page_by_offset[offset] = True
                limits.check_page_count(len(is_page_by_offset), 2 * limits.MAX_TIFF_PAGES)
                (entry_count,) = self._count_format.unpack_from(self._data, offset)
                entries_position = offset + self._count_format.size
                is_page_by_offset[offset] = self._is_page(entries_position)
                link_position = entries_position + entry_count * self._entry_format.size
        except (struct.error, OverflowError):
            pass
        page_offsets = [offset for offset, is_page in is_page_by_offset.items() if is_page]
        self.offsets = page_offsets or list(is_page_by_offset) or [0]
        limits.check_page_count(len(self.offsets), limits.MAX_TIFF_PAGES)

    def select_page(self, number: int) -> MappedFile:
        """Return the file with the 1-based page `number` as its first. It is valid until the next call."""
        self._offset_format.pack_into(self._data, self._offset_format.size, self.offsets[number - 1])
        self._data.seek(0)
        return self._data

    def _is_page(self, entries_position: int) -> bool:
        """Entries are sorted by tag, so a subfile type is the first."""
        tag, field_type, field = self._entry_format.unpack_from(self._data, entries_position)
        (value,) = struct.unpack_from(
            self._byte_order + ("H" if field_type == SHORT_FIELD_TYPE else "I"), field
        )
        if tag == NEW_SUBFILE_TYPE_TAG:
            return not value & THUMBNAIL_OR_MASK_FLAGS
        return (tag, value) != (SUBFILE_TYPE_TAG, THUMBNAIL_SUBFILE_TYPE)
