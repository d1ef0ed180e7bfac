"""`Reader`, which loads the pages of a source, and runs the page pipeline on each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.reaction import Reaction
from inkmol.core.issues import IssueCode
from inkmol.core.spooled_list import SpooledList
from inkmol.extract.collection import collect_reactions, collect_structures
from inkmol.extract.content import PageContent
from inkmol.extract.document import DocumentContext
from inkmol.extract.pipeline import PagePipeline
from inkmol.extract.result import PageResult
from inkmol.extract.source_crops import ImageAttacher, attach_crops, attach_page_image
from inkmol.load import (
    LoadError,
    Page,
    PageSelection,
    Source,
    load_pages,
)
from inkmol.models.runtime import RuntimeOptions
from inkmol.reader.errors import make_error_content
from inkmol.reader.shared_pages import PageOptions, read_shared_pages, select_shared_pages
from inkmol.reader.sources import iter_documents, load_selected_pages
from inkmol.recognise import Model, Recogniser, load_recogniser
from inkmol.recognise.protocol import SupportsAlternatives

SINGLE_REACTIONS_MESSAGE = "single=True reads each page as one structure, so it cannot read reactions"

type Pages = str | int | Iterable[int] | None
type PageStructures = tuple[Page | None, list[Structure]]


class Reader:
    """Holds a loaded model for many calls.

    `model` is "mpocsr", "icmdt", the path of a trained model, any `Recogniser`, or a list of them to fuse.
    `abbreviations` is the path of a table that extends the built-in one. `single` says that each page holds
    exactly one structure. Each network may use `threads` threads, or an NVIDIA GPU with `gpu`.
    The pages of a document are read on `jobs` cores: by default all, or one with `gpu` or several `threads`.
    A `Recogniser` object always runs in this process.
    Raises ValueError if the model or the table cannot be loaded, or no GPU can be used.
    """

    def __init__(
        self,
        model: Model | Sequence[Model] | None = None,
        *,
        abbreviations: str | Path | None = None,
        single: bool = False,
        threads: int = 1,
        gpu: bool = False,
        jobs: int | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise ValueError(f"jobs must be at least 1, not {jobs}")
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        members = model if isinstance(model, Sequence) and model else [model]
        if all(isinstance(member, Recogniser) for member in members) and (gpu or abbreviations is not None):
            raise ValueError("model is already loaded, so gpu and abbreviations cannot be set")
        is_loaded = any(isinstance(member, Recogniser) for member in members)
        self._jobs = 1 if is_loaded or (jobs is None and (gpu or threads > 1)) else jobs
        self._create_copy = partial(Reader, model, abbreviations=abbreviations, single=single, gpu=gpu)
        self.abbreviations = Abbreviations.load(None if abbreviations is None else Path(abbreviations))
        options = RuntimeOptions(threads, gpu)
        if not isinstance(model, Recogniser):
            model = load_recogniser(model, abbreviations=self.abbreviations, options=options)
        self.recogniser, self.name = model, model.name
        self._single = single
        self.pipeline = PagePipeline(model, options, single=single)

    def read(
        self,
        source: Source,
        *,
        pages: Pages = None,
        password: str | None = None,
        unique: bool = False,
        drawn_only: bool = False,
    ) -> list[Structure]:
        """Return at least one structure for each page of `source`.

        `source` is a path, bytes, a binary file, a PIL image or a NumPy array; another type raises TypeError.
        `pages` selects pages or slides, as in "1,3-5,9-" or [1, 3]. `password` unlocks a PDF or ZIP.
        `unique` merges each document's structures by InChIKey. `drawn_only` omits enumerated compounds.
        Input that cannot be read gives a structure with the status `error`.
        """
        structures = []
        for contents in self._read_documents(source, pages, password, attach_crops):
            structures += collect_structures(map(self._create_completer(drawn_only), contents), unique=unique)
        return structures

    def read_reactions(
        self, source: Source, *, pages: Pages = None, password: str | None = None
    ) -> list[Reaction]:
        """Return at least one reaction for each document in `source`, with the arguments of `read`.

        A document without one gives the status `no_structure`, and a page that cannot be read `error`.
        Raises ValueError for a reader with `single`.
        """
        if self._single:
            raise ValueError(SINGLE_REACTIONS_MESSAGE)
        reactions = []
        for contents in self._read_documents(source, pages, password, attach_page_image):
            with closing(SpooledList(map(self._create_completer(), contents))) as document:
                reactions += collect_reactions(document, self.abbreviations)
        return reactions

    def likeliest(self, source: Source, count: int = 5) -> list[Structure]:
        """Return up to `count` distinct molecules for the one structure in `source`, most probable first.

        Their confidences are probabilities relative to one another, so none is `ok`.
        Raises ValueError for input that cannot be read, and for a model that is no graph model.
        """
        if not isinstance(self.recogniser, SupportsAlternatives):
            raise ValueError(f"model {self.name!r} predicts no alternatives: use the default model")
        with closing(iter_documents(source, "", None)) as documents:
            _, content = next(documents)
            if isinstance(content, LoadError):
                raise content
            page = next(load_pages(content))
        alternatives = PageResult(tuple(self.recogniser.predict_alternatives(page.ink, count))).to_content(
            page
        )
        return [
            replace(
                structure.mark_uncertain(IssueCode.ALTERNATIVE),
                confidence=structure.confidence,
                model=self.name,
            )
            for structure in collect_structures([alternatives])
        ]

    def read_pages(
        self, source: Source, name: str | None = None, *, pages: Pages = None, password: str | None = None
    ) -> Iterator[PageStructures]:
        """Yield each page, or None if it failed to load, and its structures as soon as it is read.

        `name` replaces the path of `source` in `file`. `pages` and `password` are as for `read`.
        """
        selection = PageSelection.parse(pages)
        for file, document in iter_documents(source, name, password):
            complete_content = self._create_completer()
            for page in load_selected_pages(document, selection, password):
                content = complete_content(self.read_content(page, file, attach_crops))
                yield None if isinstance(page, LoadError) else page, collect_structures([content])

    def read_contents(self, source: Source, *, pages: Pages = None) -> Iterator[PageContent]:
        """Yield `read_content` of the selected `pages` of `source`."""
        for contents in self._read_documents(source, pages, None, None):
            yield from contents

    def read_content(
        self, page: Page | LoadError, name: str, attach_images: ImageAttacher | None = None
    ) -> PageContent:
        """Return the drawn structures of `page`, with `name` as their `file`, and what lies around them.

        It has no images, except those that `attach_images` adds.
        """
        if isinstance(page, LoadError):
            return make_error_content(str(page), name, page.page, self.name)
        content = self.pipeline.extract_content(page)
        structures = (replace(s, file=name, page=page.number, model=self.name) for s in content.structures)
        content = content._replace(structures=tuple(structures))
        return attach_images(content, page) if attach_images else content

    def _read_documents(
        self, source: Source, pages: Pages, password: str | None, attach_images: ImageAttacher | None
    ) -> Iterator[Iterator[PageContent]]:
        """Yield an iterator over the `read_content` of the selected pages of each document in `source`."""
        selection = PageSelection.parse(pages)
        for name, document in iter_documents(source, None, password):
            if self._jobs != 1 and (numbers := select_shared_pages(document, selection, password)):
                options = PageOptions(name, password, attach_images)
                yield read_shared_pages(document, numbers, options, self, self._create_copy, self._jobs)
            else:
                loaded_pages = load_selected_pages(document, selection, password)
                yield (self.read_content(page, name, attach_images) for page in loaded_pages)

    def _create_completer(self, drawn_only: bool = False) -> Callable[[PageContent], PageContent]:
        """Return a function that completes the pages of one document in order, unless `drawn_only`."""
        return (lambda content: content) if drawn_only else DocumentContext(self.abbreviations).add_page


def read(
    source: Source,
    *,
    pages: Pages = None,
    password: str | None = None,
    single: bool = False,
    unique: bool = False,
    drawn_only: bool = False,
    jobs: int | None = None,
) -> list[Structure]:
    """Call `Reader.read` with `source` and the keywords, on a cached `Reader` with `single` and `jobs`."""
    reader = _get_default_reader(single, jobs)
    return reader.read(source, pages=pages, password=password, unique=unique, drawn_only=drawn_only)


def read_reactions(
    source: Source, *, pages: Pages = None, password: str | None = None, jobs: int | None = None
) -> list[Reaction]:
    """Call `Reader.read_reactions` with `source`, `pages` and `password`, on a cached `Reader(jobs=jobs)`."""
    return _get_default_reader(False, jobs).read_reactions(source, pages=pages, password=password)


@cache
def _get_default_reader(single: bool, jobs: int | None) -> Reader:
    return Reader(single=single, jobs=jobs)
