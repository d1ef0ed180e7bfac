"""Opens an image or a document with the matching backend, and yields its pages."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkmol.load.backends.image import ImageFileDocument, InMemoryDocument
from inkmol.load.files import File, FileType, detect_file_type, get_file_size, open_file
from inkmol.load.limits import NESTED_ARCHIVE_MESSAGE, LoadError, check_byte_count
from inkmol.load.page import Document, Page
from inkmol.load.selection import PageSelection

OLE_MESSAGE = "an Office file in the old format or with a password is not read: save it as .docx or .pptx"

type Source = File | Image.Image | NDArray[Any]


@contextmanager
def open_document(source: Source, password: str | None = None) -> Iterator[Document]:
    """Open `source`, with `password` for an encrypted PDF. Raises LoadError, or TypeError for its type."""
    if isinstance(source, np.ndarray | Image.Image):
        yield InMemoryDocument(source)
        return
    with open_file(source) as file:
        check_byte_count(get_file_size(file))
        if (file_type := detect_file_type(file)).is_archive:
            raise LoadError(NESTED_ARCHIVE_MESSAGE)
        if file_type is FileType.OLE:
            raise LoadError(OLE_MESSAGE)
        if file_type is FileType.PDF:
            from inkmol.load.backends.pdf import PdfDocument  # importing PDFium is slow

            document: Document = PdfDocument(file, password)
        elif file_type is FileType.OFFICE:
            from inkmol.load.office.documents import open_office_document

            document = open_office_document(file)
        else:
            document = ImageFileDocument(file, file_type)
        with closing(document):
            yield document


def count_pages(source: Source, password: str | None = None) -> int | None:
    """Return the number of pages of `source`, unlocked by `password`, or None for a single image."""
    with open_document(source, password) as document:
        return document.count_pages()


def load_pages(source: Source) -> Iterator[Page]:
    """Yield the pages of `source`. Raises LoadError at the first one that cannot be read."""
    for page in try_load_pages(source):
        if isinstance(page, LoadError):
            raise page
        yield page


def try_load_pages(
    source: Source, pages: PageSelection | int | None = None, password: str | None = None
) -> Iterator[Page | LoadError]:
    """Yield the selected `pages` of `source`, unlocked by `password`, or their errors; at least one item.

    An integer `pages` is the number of one page that is known to exist, which avoids counting the pages.
    """
    with ExitStack() as stack:
        try:
            document = stack.enter_context(open_document(source, password))
            if isinstance(pages, int):
                page_numbers = [pages]
            else:
                page_numbers = (pages or PageSelection()).select_pages(document.count_pages())
        except LoadError as error:
            yield type(error)(str(error), pages if isinstance(pages, int) else 1)
            return
        for number in page_numbers:
            yield from try_load_page(document, number)


def try_load_page(document: Document, number: int) -> Iterator[Page | LoadError]:
    """Yield the page `number` of `document`, or its error, and then errors for what it leaves unread."""
    try:
        yield (page := document.load_page(number))
        yield from (LoadError(message, number) for message in page.errors)
        if number == 1 and (names := document.list_attachments()):
            raise LoadError(f"the PDF's attachments are not read; extract them: {', '.join(names)}")
    except LoadError as error:
        yield type(error)(str(error), number)
