"""Reads the pages of one document on several cores: in the calling process, and in workers."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from inkmol.extract.content import PageContent
from inkmol.extract.source_crops import ImageAttacher
from inkmol.load import (
    LoadError,
    Page,
    PageSelection,
    count_pages,
    detect_file_type,
    open_document,
    open_file,
    try_load_page,
)
from inkmol.load.page import Document
from inkmol.parallel.executor import Task, TaskFailure
from inkmol.reader.errors import make_error_content
from inkmol.reader.sources import DocumentSource

MIN_PAGES_PER_PROCESS = 2  # a worker takes about as long to start as a page takes to read


class ContentReader(Protocol):
    """The part of `Reader` that reads one page."""

    name: str

    def read_content(
        self, page: Page | LoadError, name: str, attach_images: ImageAttacher | None
    ) -> PageContent:
        """Return the content of `page` of the file `name`, with the images that `attach_images` adds."""


class PageOptions(NamedTuple):
    """A document's `name` and `password`, and the function that adds images to its content."""

    name: str
    password: str | None
    attach_images: ImageAttacher | None


class _PageReader:
    """Reads the pages of one document, which it keeps open, with the result of `create_reader(**options)`."""

    def __init__(self, create_reader: Callable[..., ContentReader], **options: Any) -> None:
        self._reader, self._stack = create_reader(**options), ExitStack()
        self._document: Document | None = None
        self.name = self._reader.name

    def read_page(
        self, path: Path | None, number: int, options: PageOptions, data: bytes = b""
    ) -> list[PageContent]:
        """Return the content of the page `number` of `path` or `data`, then one for each of its errors."""
        if self._document is None:
            try:
                self._document = self._stack.enter_context(open_document(path or data, options.password))
            except LoadError as error:
                return [make_error_content(str(error), options.name, number, self.name)]
        pages = try_load_page(self._document, number)
        return [self._reader.read_content(page, options.name, options.attach_images) for page in pages]

    def close(self) -> None:
        self._stack.close()


def select_shared_pages(
    document: DocumentSource, selection: PageSelection, password: str | None
) -> list[int]:
    """Return the page numbers of `document` in `selection`, or none if they are too few for two processes."""
    if not isinstance(document, Path | bytes):
        return []
    try:
        with open_file(document) as file:
            has_pages = detect_file_type(file).has_pages
        numbers = selection.select_pages(count_pages(document, password)) if has_pages else []
    except LoadError:  # loading its pages reports the cause
        return []
    return numbers if len(numbers) >= 2 * MIN_PAGES_PER_PROCESS else []


def read_shared_pages(
    document: DocumentSource,
    numbers: list[int],
    options: PageOptions,
    reader: ContentReader,
    create_reader: Callable[..., ContentReader],
    jobs: int | None,
) -> Iterator[PageContent]:
    """Yield the content of the pages `numbers` of `document` in order, read on up to `jobs` cores.

    This process uses `reader`, and each worker the result of `create_reader`, which must be picklable.
    """
    from inkmol.parallel.sharing import share_tasks  # a single image does not wait for `multiprocessing`
    from inkmol.parallel.workers import resolve_worker_count

    path, data = (None, document) if isinstance(document, bytes) else (document, None)
    tasks = [Task(_PageReader.read_page, (path, number, options)) for number in numbers]
    worker_count = min(resolve_worker_count(jobs), len(numbers) // MIN_PAGES_PER_PROCESS) - 1
    with (
        closing(_PageReader(lambda: reader)) as state,
        closing(
            share_tasks(tasks, data, state, partial(_PageReader, create_reader), worker_count)
        ) as results,
    ):
        for number, result in zip(numbers, results, strict=True):
            if isinstance(result, TaskFailure):
                result = [make_error_content(result.reason, options.name, number, reader.name)]
            yield from result
