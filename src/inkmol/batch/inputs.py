"""Expands the listed files to images and PDFs: opens archives, detects file types and counts pages."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from inkmol.batch.listing import ListedFile
from inkmol.batch.overlays import get_member_prefix
from inkmol.batch.progress import Position
from inkmol.load import FileType, LoadError, count_pages, detect_file_type, iter_archive_members, open_file


@dataclass(frozen=True, slots=True)
class InputFile:
    """An image, PDF or archive, whose content is either at `path` or in `data`.

    `name` is the value of the output's `file` column. `path` is absolute, because the workers of a cluster
    have other working directories. `error` is set if the file cannot be opened, and `page_count` for a TIFF
    or an animation. `columns` are as in `ListedFile`.
    """

    name: str
    path: str
    data: bytes | None = field(repr=False)
    error: str
    file_type: FileType
    page_count: int | None
    position: Position
    overlay_prefix: Path | None
    columns: dict[str, str] | None


def iter_input_files(
    listing: Iterable[tuple[ListedFile, Path | None]], start: Position, password: str | None
) -> Iterator[InputFile | None]:
    """Yield the images and PDFs, beginning with the one at `start`, and None for each skipped archive member.

    `listing` pairs each file with its overlay prefix, and `password` decrypts ZIP archives.
    """
    for index, (listed_file, prefix) in islice(enumerate(listing), start.input_index, None):
        file = inspect_file(listed_file, Position(index), prefix)
        if not file.file_type.is_archive:
            yield file
            continue
        for member in _iter_members(file, password):
            if member is None or member.position >= start._replace(page_number=0):
                yield member


def inspect_file(listed_file: ListedFile, position: Position, overlay_prefix: Path | None) -> InputFile:
    """Return `listed_file` with its type, its `position` in the batch and its `overlay_prefix`.

    A worker counts a document's pages later, since PDFium can crash or hang.
    """
    name, error_message, data, columns = listed_file
    path = "" if data is not None else os.path.join(os.getcwd(), name)  # noqa: PTH109, PTH118
    file_type, page_count = FileType.IMAGE, None
    source = path if data is None else data
    if not error_message:
        try:
            with open_file(source) as stream:
                file_type = detect_file_type(stream)
            if file_type.has_pages and not file_type.is_document:
                page_count = count_pages(source)
        except (LoadError, OSError) as error:
            error_message = str(error)
    return InputFile(
        name, path, data, error_message, file_type, page_count, position, overlay_prefix, columns
    )


def _iter_members(archive: InputFile, password: str | None) -> Iterator[InputFile | None]:
    index = 0
    try:
        stream = open_file(archive.path if archive.data is None else archive.data)
    except LoadError as error:
        yield replace(archive, error=str(error))
        return
    with stream:
        for member in iter_archive_members(stream, archive.name, password):
            if member is None:
                yield None
                continue
            prefix = archive.overlay_prefix and get_member_prefix(archive.overlay_prefix, index, member.name)
            position = archive.position._replace(member_index=index)
            yield inspect_file(
                ListedFile(member.name, member.error, member.data, archive.columns), position, prefix
            )
            index += 1
