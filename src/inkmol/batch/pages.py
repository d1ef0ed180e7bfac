"""Splits input files into page tasks, runs them on an executor, and yields their output in order."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from inkmol.batch.inputs import InputFile
from inkmol.batch.progress import Position
from inkmol.batch.rows import RowFactory
from inkmol.batch.tasks import PageOutput, TaskOptions, count_file_pages, make_page_output, read_page_output
from inkmol.chem import Abbreviations
from inkmol.load import LoadError
from inkmol.parallel.executor import Executor, Task, TaskFailure
from inkmol.parallel.ordering import run_in_order
from inkmol.reader import make_error_content


class PlannedPage(NamedTuple):
    """The page `number` of `file`, or the whole file if `number` is None.

    It is number `ordinal`, from 1, of the file's `task_count` selected pages.
    """

    file: InputFile
    number: int | None
    ordinal: int = 1
    task_count: int = 1

    @property
    def is_last(self) -> bool:
        return self.ordinal == self.task_count

    @property
    def is_whole_file(self) -> bool:
        return self.task_count == 1

    @property
    def position(self) -> Position:
        """The position of this page in the batch."""
        return self.file.position._replace(page_number=self.number or 1)


def plan_pages(
    executor: Executor, files: Iterable[InputFile], options: TaskOptions
) -> Generator[PlannedPage]:
    """Yield the pages of `files` that `options` selects, counted on `executor`. An error is one page."""
    if options.writer and options.writer.has_one_row_per_file:
        yield from (PlannedPage(file, None) for file in files)
        return

    def make_job(file: InputFile) -> tuple[InputFile, Task | None, bytes | None]:
        task = Task(count_file_pages, (replace(file, data=None), options))
        return file, task if file.file_type.is_document and not file.error else None, file.data

    with closing(run_in_order(executor, map(make_job, files))) as results:
        for file, result in results:
            try:
                if isinstance(result, TaskFailure):
                    raise LoadError(result.reason)
                numbers = [1] if file.error else options.pages.select_pages(result or file.page_count)
            except LoadError as error:
                file, numbers = replace(file, error=str(error)), [1]
            for ordinal, number in enumerate(numbers, 1):
                yield PlannedPage(file, number, ordinal, len(numbers))


def read_pages(
    executor: Executor, pages: Iterable[PlannedPage], options: TaskOptions, abbreviations: Abbreviations
) -> Generator[tuple[PlannedPage, PageOutput]]:
    """Yield each of `pages` with its output, which `executor` reads with `options` and `abbreviations`."""

    def make_job(page: PlannedPage) -> tuple[PlannedPage, Task | None, bytes | None]:
        task = Task(
            read_page_output, (replace(page.file, data=None), page.number, page.is_whole_file, options)
        )
        return page, None if page.file.error else task, page.file.data

    with closing(run_in_order(executor, map(make_job, pages))) as results:
        for page, result in results:
            if result is None or isinstance(result, TaskFailure):
                message = page.file.error if result is None else result.reason
                failure = make_error_content(message, page.file.name, page.number or 1, executor.state_name)
                factory = RowFactory(options.kind, options.writer, page.file, abbreviations)
                result = make_page_output(factory, page.is_whole_file, [failure], [failure])
            yield page, result
