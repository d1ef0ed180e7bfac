"""Lists the documents of a source, and loads their pages."""

import os
from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from inkmol.load import (
    LoadError,
    Page,
    PageSelection,
    Source,
    detect_file_type,
    iter_archive_members,
    open_file,
    try_load_pages,
)

type DocumentSource = Source | LoadError


def iter_documents(
    source: Source, name: str | None, password: str | None
) -> Generator[tuple[str, DocumentSource]]:
    """Yield `source` itself, or each member if it is an archive, with its name: by default its path."""
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    name = path if name is None else name
    if isinstance(source, np.ndarray | Image.Image):
        yield name, source
        return
    try:
        file = open_file(source)
    except LoadError as error:
        yield name, error
        return
    with file:
        if not detect_file_type(file).is_archive:
            real_path = path and Path(path).resolve()  # /dev/stdin names another file in a worker
            # A pipe can be read only once.
            yield name, real_path if real_path and real_path.is_file() else file.read()
            return
        for member in filter(None, iter_archive_members(file, name, password)):
            yield member.name, LoadError(member.error) if member.data is None else member.data


def load_selected_pages(
    document: DocumentSource, selection: PageSelection, password: str | None
) -> Iterable[Page | LoadError]:
    """Return the pages of `document` in `selection`, unlocked by `password` and loaded on demand."""
    return [document] if isinstance(document, LoadError) else try_load_pages(document, selection, password)
