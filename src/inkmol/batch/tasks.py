"""The functions that run in a worker. They return errors as values, so that no input can abort a batch.

`data` is the content of a file that has no path. The executor passes it separately from the other arguments,
in order to send it only once for all pages.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from inkmol.batch.inputs import InputFile
from inkmol.batch.overlays import get_overlay_path
from inkmol.batch.rows import Row, RowFactory
from inkmol.chem import Status
from inkmol.core.issues import Issue, IssueCode, describe_error
from inkmol.extract.collection import ResultKind, collect_structures
from inkmol.extract.content import PageContent
from inkmol.extract.document import DocumentContext
from inkmol.extract.source_crops import ImageAttacher, attach_crops, attach_page_image
from inkmol.load import (
    LoadError,
    Page,
    PageSelection,
    count_pages,
    open_document,
    try_load_page,
    try_load_pages,
)
from inkmol.load.page import Document
from inkmol.parallel.executor import TaskFailure
from inkmol.reader import Reader, make_error_content
from inkmol.write import Writer, draw_overlay


@dataclass(frozen=True)
class TaskOptions:
    """The options common to all tasks of a batch. Without a `writer`, rows hold the results themselves."""

    kind: ResultKind
    writer: Writer | None
    pages: PageSelection
    password: str | None = field(repr=False)

    @property
    def image_attacher(self) -> ImageAttacher | None:
        """The function that adds the images that the rows need, if they need any."""
        if self.writer and not self.writer.has_crops:
            return None
        return attach_page_image if self.kind is ResultKind.REACTIONS else attach_crops


class PageOutput(NamedTuple):
    """The `rows` of a task, as if its pages were the whole document.

    If they are not, it also has their `contents`, and those as completed without an earlier page. It then
    has no rows if those need the whole document.
    """

    rows: list[Row]
    contents: tuple[PageContent, ...] = ()
    completed_contents: tuple[PageContent, ...] = ()


class _DocumentCache:
    """Holds the document that this worker opened last. A worker serves only one batch."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._entry: tuple[InputFile, Document] | None = None

    def open(self, source: str | bytes, file: InputFile, password: str | None) -> Document:
        """Return the document of `file`, opening `source` with `password` unless it is cached."""
        if self._entry is None or self._entry[0] != file:
            self.close()
            self._entry = file, self._stack.enter_context(open_document(source, password))
        return self._entry[1]

    def close(self) -> None:
        """Close the cached document, if there is one."""
        self._entry = None
        self._stack.close()


_DOCUMENT_CACHE = _DocumentCache()


def count_file_pages(
    _: Reader, file: InputFile, options: TaskOptions, data: bytes | None = None
) -> int | TaskFailure | None:
    """Return the page count of `file` or `data`, unlocked by `options`, or why it cannot be opened."""
    try:
        return count_pages(file.path if data is None else data, options.password)
    except Exception as error:
        return TaskFailure(str(error) if isinstance(error, LoadError) else describe_error(error))


def read_page_output(
    reader: Reader,
    file: InputFile,
    page_number: int | None,
    is_whole_file: bool,
    options: TaskOptions,
    data: bytes | None = None,
) -> PageOutput:
    """Return the output that `reader` gives for the page `page_number` of `file` or `data`.

    If `page_number` is None, all the pages that `options` selects are read. `is_whole_file` says that the
    file has no other task.
    """
    factory = RowFactory(options.kind, options.writer, file, reader.abbreviations)
    context = DocumentContext(reader.abbreviations)
    contents, completed_contents = [], []
    try:
        for page in _load_pages(file, page_number, options, data):
            content = reader.read_content(page, file.name, options.image_attacher)
            (completed,) = factory.complete_pages(context, [content])
            if isinstance(page, Page) and (issue := _save_overlay(file, page, completed)):
                structures = tuple(s.replace_issues(Status.ERROR, issue) for s in content.structures)
                content = completed = content._replace(structures=structures, spans=(), tables=(), arrows=())
            contents.append(content)
            completed_contents.append(completed)
    except Exception as error:
        failure = make_error_content(describe_error(error), file.name, page_number or 1, reader.name)
        contents = completed_contents = [failure]
    return make_page_output(factory, is_whole_file, contents, completed_contents)


def make_page_output(
    factory: RowFactory, is_whole_file: bool, contents: list[PageContent], completed: list[PageContent]
) -> PageOutput:
    """Return the output for a task's `contents`, with `factory`'s rows for the `completed` ones."""
    if is_whole_file:
        return PageOutput(factory.make_rows(completed))
    rows = factory.make_rows(completed) if factory.kind is ResultKind.STRUCTURES else []
    return PageOutput(rows, tuple(contents), tuple(completed))


def _load_pages(
    file: InputFile, page_number: int | None, options: TaskOptions, data: bytes | None
) -> Iterator[Page | LoadError]:
    """Keep a document open between tasks: opening it for each page would take quadratic time."""
    source = file.path if data is None else data
    if page_number is not None and (file.file_type.is_document or (file.page_count or 1) > 1):
        with suppress(LoadError):  # `try_load_pages` reports it
            return try_load_page(_DOCUMENT_CACHE.open(source, file, options.password), page_number)
    _DOCUMENT_CACHE.close()
    return try_load_pages(source, page_number or options.pages, options.password)


def _save_overlay(file: InputFile, page: Page, content: PageContent) -> Issue | None:
    """Save the overlay of `content` on `page` if one is requested, and return the issue if that fails."""
    if file.overlay_prefix is not None:
        path = get_overlay_path(file.overlay_prefix, page.number)
        partial_path = path.with_suffix(".partial")  # so that a full disk leaves no truncated overlay
        try:
            path.parent.mkdir(exist_ok=True)
            draw_overlay(page, collect_structures([content])).save(partial_path, "PNG")
            partial_path.replace(path)
        except OSError as error:
            with suppress(OSError):
                partial_path.unlink()
            return Issue(IssueCode.OVERLAY_FAILED, (error.strerror or str(error),))
    return None
