"""From the pages of one file to its rows. An exception gives an `error` row, and never aborts a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from inkmol.batch.inputs import InputFile
from inkmol.chem import Abbreviations, Status
from inkmol.core.issues import describe_error
from inkmol.extract.collection import Result, ResultKind, collect_results
from inkmol.extract.content import PageContent
from inkmol.extract.document import DocumentContext
from inkmol.reader import make_error_content
from inkmol.write import Writer


class Row(NamedTuple):
    """A result as serialised `text`, or as `result` if there is no writer, with fields for logging."""

    text: str
    result: Result | None
    status: Status
    message: str
    file: str
    page: int


@dataclass(frozen=True)
class RowFactory:
    """Makes the rows of `kind` for `file`, serialised by `writer` if there is one."""

    kind: ResultKind
    writer: Writer | None
    file: InputFile
    abbreviations: Abbreviations

    def complete_pages(
        self,
        context: DocumentContext,
        contents: Sequence[PageContent],
        standalone: Sequence[PageContent] = (),
    ) -> tuple[PageContent, ...]:
        """Add `contents` to `context`. `standalone` is the result for an empty context, if known."""
        completed = []
        for content, known in zip_longest(contents, standalone):
            try:
                completed.append(context.add_page(content, known))
            except Exception as error:
                completed.append(self._make_error_content(error, content))
        return tuple(completed)

    def make_rows(self, pages: Sequence[PageContent]) -> list[Row]:
        """Return at least one row for the completed `pages`."""
        try:
            results = collect_results(self.kind, pages, self.abbreviations)
        except Exception as error:
            results = collect_results(
                self.kind, [self._make_error_content(error, pages[0])], self.abbreviations
            )
        rows = []
        for result in self.writer.select_results(results) if self.writer else results:
            try:
                rows.append(self._make_row(result))  # this computes the lazy properties, such as InChI
            except Exception as error:
                failure = self._make_error_content(error, pages[0])
                (failed,) = collect_results(self.kind, [failure], self.abbreviations)
                rows.append(self._make_row(replace(failed, page=result.page, index=result.index)))
        return rows

    def _make_row(self, result: Result) -> Row:
        if self.file.columns:
            result = replace(result, input_columns=self.file.columns)
        log_fields = result.status, result.message, result.file, result.page
        if self.writer is None:
            return Row("", result, *log_fields)
        return Row(self.writer.serialise_result(result), None, *log_fields)

    def _make_error_content(self, error: Exception, page: PageContent) -> PageContent:
        return make_error_content(
            describe_error(error), self.file.name, page.number, page.structures[0].model
        )
