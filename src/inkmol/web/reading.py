"""Reads the pages of an upload in parallel, and completes those that depend on earlier ones in page order."""

from bisect import insort
from collections.abc import AsyncIterator, Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import cv2

from inkmol.chem import Abbreviations, Status
from inkmol.core.geometry import AffineTransform
from inkmol.extract.collection import collect_structures
from inkmol.extract.content import PageContent
from inkmol.extract.document import DocumentContext, select_context
from inkmol.load import LoadError, Page, try_load_pages
from inkmol.reader import Reader
from inkmol.web.compounds import render_compound
from inkmol.web.images import to_image_url
from inkmol.web.library_text import remove_library_text
from inkmol.web.review_items import make_review_item
from inkmol.web.schema import ReviewPage
from inkmol.web.service import WorkerService
from inkmol.web.stored_content import serialise_content
from inkmol.write import Record, to_record

# Takes a page, and its completed content followed by one content for each part that could not be read.
type PageFormatter[Output] = Callable[[Page, list[PageContent], Abbreviations], Output]


class Upload(NamedTuple):
    data: bytes
    name: str
    password: str | None
    page_numbers: list[int]


class _PageReading[Output](NamedTuple):
    drawn: PageContent
    completed: PageContent
    output: Output


async def iter_pages[Output](
    service: WorkerService,
    upload: Upload,
    format_page: PageFormatter[Output],
    stored_contents: Sequence[PageContent] = (),
) -> AsyncIterator[tuple[int, Output | Exception]]:
    """Yield each page number of `upload` with the result of `format_page`, or with the page's error.

    `stored_contents` are completed pages that an earlier request read.
    """
    contents = sorted(stored_contents, key=attrgetter("number"))
    async for number, reading in service.map_tasks(_read_page, upload.page_numbers, upload, format_page):
        if not isinstance(reading, Exception) and (context := select_context(reading.drawn, contents)):
            arguments = (number, upload, format_page, reading.drawn, context)
            try:
                reading = await service.run_task(_read_page, *arguments)
            except Exception as error:
                reading = error
        if isinstance(reading, Exception):
            yield number, reading
        else:
            insort(contents, reading.completed, key=attrgetter("number"))
            yield number, reading.output


def format_records(_: Page, contents: list[PageContent], __: Abbreviations) -> list[Record]:
    """Return a record for each structure of `contents`."""
    return list(map(to_record, collect_structures(contents)))


def format_review_page(page: Page, contents: list[PageContent], abbreviations: Abbreviations) -> ReviewPage:
    """Return `page` with the structures of `contents`, whose labels `abbreviations` expands."""
    (height, width), to_pixels = page.ink.shape, AffineTransform.from_scale(*page.ink_scale)
    image = page.image if page.stretch == 1 else cv2.resize(page.image, (width, height))
    structures = collect_structures(contents)
    drawn = [s for s in structures if s.box and not s.parent]
    return ReviewPage(
        number=page.number,
        picture=to_image_url(image),
        width=width,
        height=height,
        scale=page.ink_scale,
        items=[make_review_item(s, image, to_pixels, abbreviations) for s in drawn],
        compounds=[render_compound(s) for s in structures if s.parent],
        message="" if drawn else structures[0].message,
        errors=[remove_library_text(s.message) for s in structures if s.status is Status.ERROR],
        content=serialise_content(contents[0]),
        has_arrows=bool(contents[0].arrows),
    )


def _read_page[Output](
    reader: Reader,
    page_number: int,
    upload: Upload,
    format_page: PageFormatter[Output],
    drawn: PageContent | None = None,
    context: Sequence[PageContent] = (),
) -> _PageReading[Output]:
    """Recognise the page, unless its `drawn` content is known, and complete it after the pages `context`."""
    page, *errors = try_load_pages(upload.data, page_number, upload.password)
    if isinstance(page, LoadError):
        raise page
    drawn = drawn or reader.read_content(page, upload.name)
    completed = DocumentContext(reader.abbreviations, context).add_page(drawn)
    contents = [completed, *(reader.read_content(error, upload.name) for error in errors)]
    return _PageReading(drawn, completed, format_page(page, contents, reader.abbreviations))
