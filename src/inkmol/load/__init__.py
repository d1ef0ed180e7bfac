"""Loads images, PDFs and archives as pages, with the foreground separated from the background."""

from inkmol.load.backends.archive import Member, iter_archive_members
from inkmol.load.files import (
    ARCHIVE_EXTENSIONS,
    EXTENSIONS,
    FileType,
    detect_file_type,
    is_supported_name,
    open_file,
)
from inkmol.load.limits import MAX_BYTES, LoadError, PasswordError, TooLargeError
from inkmol.load.page import Page
from inkmol.load.pages import Source, count_pages, load_pages, open_document, try_load_page, try_load_pages
from inkmol.load.selection import PageSelection

__all__ = [
    "ARCHIVE_EXTENSIONS",
    "EXTENSIONS",
    "MAX_BYTES",
    "FileType",
    "LoadError",
    "Member",
    "Page",
    "PageSelection",
    "PasswordError",
    "Source",
    "TooLargeError",
    "count_pages",
    "detect_file_type",
    "is_supported_name",
    "iter_archive_members",
    "load_pages",
    "open_document",
    "open_file",
    "try_load_page",
    "try_load_pages",
]
