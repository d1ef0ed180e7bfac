"""Runs the stages that need a document's pages in order, in the main process, on the workers' output."""

from collections.abc import Generator, Iterable
from contextlib import closing

from inkmol.batch.pages import PlannedPage
from inkmol.batch.rows import Row, RowFactory
from inkmol.batch.tasks import PageOutput, TaskOptions
from inkmol.chem import Abbreviations
from inkmol.core.spooled_list import SpooledList
from inkmol.extract.collection import ResultKind
from inkmol.extract.content import PageContent
from inkmol.extract.document import DocumentContext, select_context


def assemble_documents(
    outputs: Iterable[tuple[PlannedPage, PageOutput]],
    options: TaskOptions,
    abbreviations: Abbreviations,
) -> Generator[tuple[PlannedPage, list[Row], int]]:
    """Yield each page of `outputs`, its final rows, and the `Progress.context_page_number` after it.

    If the result kind of `options` needs a whole document, all its rows come with its last page.
    """
    context, context_page_number = DocumentContext(abbreviations), 0
    first_numbers: dict[int, int] = {}  # by page number: the first page that it depends on, even indirectly
    with closing(SpooledList[PageContent]()) as document:
        for page, output in outputs:
            rows = output.rows
            if output.contents:
                factory = RowFactory(options.kind, options.writer, page.file, abbreviations)
                number, earlier = page.position.page_number, select_context(output.contents[0], context.pages)
                first_number = min((first_numbers[other.number] for other in earlier), default=number)
                first_numbers |= dict.fromkeys((content.number for content in output.contents), first_number)
                completed = factory.complete_pages(context, output.contents, output.completed_contents)
                if options.kind is ResultKind.STRUCTURES:
                    rows = rows if completed == output.completed_contents else factory.make_rows(completed)
                    context_page_number = min(
                        (first_numbers[other.number] for other in context.pages), default=0
                    )
                else:
                    document.extend(completed)
                    rows = factory.make_rows(document) if page.is_last else []
                    context_page_number = context_page_number or number
            if page.is_last:
                context, context_page_number = DocumentContext(abbreviations), 0
                document.clear()
            yield page, rows, context_page_number
