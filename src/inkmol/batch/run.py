"""`Batch`, which connects the listing, an executor and an output."""

import hashlib
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from weakref import finalize

import inkmol
from inkmol.batch import outputs
from inkmol.batch.documents import assemble_documents
from inkmol.batch.inputs import InputFile, inspect_file, iter_input_files
from inkmol.batch.journal import Settings
from inkmol.batch.list_file import read_path_list
from inkmol.batch.listing import ListedFile, Listing
from inkmol.batch.overlays import assign_prefixes, is_overlay_file
from inkmol.batch.pages import plan_pages, read_pages
from inkmol.batch.progress import Position, Progress
from inkmol.batch.rows import Row
from inkmol.batch.tasks import TaskOptions
from inkmol.chem import Abbreviations, Structure
from inkmol.chem.reaction import Reaction
from inkmol.extract.collection import ResultKind
from inkmol.load import PageSelection
from inkmol.models.manifest import PACKAGED_NAMES
from inkmol.parallel.executor import Executor, InProcessExecutor
from inkmol.parallel.workers import DEFAULT_TIMEOUT_SECONDS, WorkerPool, resolve_worker_count
from inkmol.reader import SINGLE_REACTIONS_MESSAGE, Pages, Reader
from inkmol.recognise import Model
from inkmol.write import COLUMNS, REACTION_WRITERS, SMILES_ONLY, WRITERS, Writer
from inkmol.write.record import PAGES_COLUMN, REACTION_COLUMNS, name_input_columns

PathLike = str | os.PathLike[str]


class CompletedPage(NamedTuple):
    """A page whose `rows` have been written, and the `progress` including it.

    `completed_input_count` rises to `Batch.input_count`, and is fractional within a multi-page file.
    """

    rows: list[Row]
    progress: Progress
    completed_input_count: float


class Batch:
    """Reads files, directories and archives in parallel. The keywords are the options of `inkmol read`.

    The constructor lists the files, and `structures`, `reactions` or `write` reads them. Invalid arguments
    raise ValueError. `input_count` counts an archive as one input; `skipped_count` counts the ignored
    directory entries, and the ignored archive members encountered so far.
    """

    def __init__(
        self,
        inputs: PathLike | Iterable[PathLike | ListedFile] = (),
        *,
        from_list: PathLike | None = None,
        model: Model | Sequence[Model] | None = None,
        abbreviations: PathLike | None = None,
        single: bool = False,
        unique: bool = False,
        pages: Pages = None,
        password: str | None = None,
        jobs: int | None = None,
        gpu: bool = False,
        timeout: float | None = None,
        scheduler: str | None = None,
        overlay: PathLike | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise ValueError(f"jobs must be at least 1, not {jobs}")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout must be above 0 seconds, not {timeout:g}")
        self._model, self._single, self._gpu, self._list_path = model, single, gpu, from_list
        self._unique = unique
        self._abbreviations_path = None if abbreviations is None else Path(abbreviations).absolute()
        self._overlay_directory = None if overlay is None else Path(overlay).absolute()
        self._pages, self._password = PageSelection.parse(pages), password
        self._jobs, self._timeout, self._scheduler = jobs, timeout, scheduler
        inputs = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        listed_files = () if from_list is None else read_path_list(from_list)
        given_files = (
            item if isinstance(item, ListedFile) else ListedFile(os.fspath(item)) for item in inputs
        )
        files = chain(given_files, listed_files)
        self._listing = Listing(files, partial(is_overlay_file, directory=self._overlay_directory))
        finalize(self, self._listing.close)
        self.input_count, self.skipped_count = self._listing.file_count, self._listing.skipped_count

    @cached_property
    def is_single_image(self) -> bool:
        """Whether the only input is an image file of one page, given directly as an argument."""
        if self.input_count != 1 or self._listing.has_directories or self._list_path is not None:
            return False
        file = inspect_file(next(iter(self._listing)), Position(), None)
        is_image = not file.file_type.is_document and not file.file_type.is_archive
        return is_image and file.page_count in (None, 1)

    def structures(self) -> Generator[Structure]:
        """Yield the structures of every page in order, as they are read. Close the generator to stop."""
        return self._iter_results(self._select_kind(reactions=False))

    def reactions(self) -> Generator[Reaction]:
        """Yield the reactions of every document in order, once it is read. Close the generator to stop."""
        return self._iter_results(self._select_kind(reactions=True))

    def write(
        self,
        output: PathLike,
        format: str | None = None,
        *,
        resume: bool = False,
        overwrite: bool = False,
        reactions: bool = False,
    ) -> Progress:
        """Write all structures, or all `reactions`, to the file `output`, and return the final counts.

        `format` defaults to the extension of `output`. `resume` continues an unfinished file, and `overwrite`
        replaces an existing one; without either, an existing file raises ValueError.
        """
        run = self.open_output(Path(output), format, resume=resume, overwrite=overwrite, reactions=reactions)
        with run as (progress, pages):
            for page in pages:
                progress = page.progress
        return progress

    def select_writer(self, path: Path | None, format_name: str | None, *, reactions: bool) -> Writer:
        """Return the writer of structures or `reactions` for `format_name` and the output `path`, if any."""
        if path is None and format_name is None and self.is_single_image and not reactions:
            return SMILES_ONLY
        writers = REACTION_WRITERS if reactions else WRITERS
        return writers[outputs.resolve_format_name(format_name, path, writers)]

    @contextmanager
    def open_output(
        self,
        path: Path | None,
        format_name: str | None,
        *,
        resume: bool,
        overwrite: bool,
        reactions: bool = False,
    ) -> Iterator[tuple[Progress, Iterator[CompletedPage]]]:
        """Validate and open the output, and yield its initial progress and an iterator that writes the pages.

        The arguments are as in `write`; a `path` of None is standard output. The caller must exhaust the
        iterator: leaving the context without an exception finishes the batch.
        """
        writer = self.select_writer(path, format_name, reactions=reactions)
        kind = self._select_kind(reactions)
        options = TaskOptions(kind, writer, self._pages, self._password)
        self._check_not_an_input(path)
        outputs.validate_destination(path, writer, resume=resume, overwrite=overwrite)
        single, columns = self._single or writer.has_one_row_per_file, self._list_columns(kind)
        with closing(self._create_executor(single)) as executor:
            self._validate_inputs(executor, writer, options)
            self._create_overlay_directory()
            if path is None or outputs.is_stream(path):
                destination = outputs.open_stream(path, writer, columns)
            else:
                format_name = outputs.resolve_format_name(format_name, path, REACTION_WRITERS | WRITERS)
                settings = self._get_settings(executor.state_name, format_name, single, kind)
                destination = outputs.open_resumable_file(path, writer, columns, settings, resume=resume)
            with destination as output, closing(self._process_pages(executor, options, output)) as pages:
                yield output.initial_progress, pages

    def _select_kind(self, reactions: bool) -> ResultKind:
        if not reactions:
            return ResultKind.UNIQUE_COMPOUNDS if self._unique else ResultKind.STRUCTURES
        if self._single:
            raise ValueError(SINGLE_REACTIONS_MESSAGE)
        return ResultKind.REACTIONS

    def _iter_results(self, kind: ResultKind) -> Generator[Any]:
        options = TaskOptions(kind, None, self._pages, self._password)
        null_output = outputs.Output(Progress(), lambda *_: None)
        with closing(self._create_executor(self._single)) as executor:
            self._create_overlay_directory()
            with closing(self._process_pages(executor, options, null_output)) as pages:
                yield from (row.result for page in pages for row in page.rows)

    def _process_pages(
        self, executor: Executor, options: TaskOptions, output: outputs.Output
    ) -> Generator[CompletedPage]:
        """Read and write the pages that follow the output's initial position, after those they depend on."""
        start = progress = output.initial_progress
        abbreviations = Abbreviations.load(self._abbreviations_path)
        planned_pages = plan_pages(executor, self._iter_files(start.position), options)
        remaining = (p for p in planned_pages if p.position > start.position or start.is_context(p.position))
        with (
            closing(read_pages(executor, remaining, options, abbreviations)) as page_outputs,
            closing(assemble_documents(page_outputs, options, abbreviations)) as results,
        ):
            for page, rows, context_page_number in results:
                if page.position <= start.position:
                    continue
                statuses = (row.status.value for row in rows)
                progress = progress.add_page(page.position, statuses, page.is_last, context_page_number)
                output.write_rows(rows, progress)
                # An archive counts as 0 until it ends, because the number of its members is unknown.
                fraction = page.ordinal / page.task_count if page.file.data is None else 0
                yield CompletedPage(rows, progress, page.position.input_index + fraction)

    def _list_columns(self, kind: ResultKind) -> list[str]:
        columns = list(REACTION_COLUMNS if kind is ResultKind.REACTIONS else COLUMNS)
        columns += [PAGES_COLUMN] if kind is ResultKind.UNIQUE_COMPOUNDS else []
        return [*columns, *name_input_columns(self._listing.column_names, columns).values()]

    def _iter_files(self, start: Position) -> Iterator[InputFile]:
        self.skipped_count = self._listing.skipped_count
        listing = assign_prefixes(self._listing, self._overlay_directory)
        for file in iter_input_files(listing, start, self._password):
            if file is None:
                self.skipped_count += 1
            else:
                yield file

    def _create_executor(self, single: bool) -> Executor:
        model = self._model if self._scheduler is None else _make_absolute(self._model)
        factory = partial(Reader, model, abbreviations=self._abbreviations_path, single=single, gpu=self._gpu)
        timeout, core_count = self._timeout or DEFAULT_TIMEOUT_SECONDS, resolve_worker_count(self._jobs)
        if self._scheduler is not None:
            try:
                from inkmol.parallel.cluster import DaskExecutor
            except ModuleNotFoundError as error:
                raise ValueError("--scheduler needs Dask: run pip install '.[dask]'") from error
            return DaskExecutor(factory, self._scheduler, timeout)
        if self.is_single_image and self._timeout is None:  # starting a worker would double the latency
            return InProcessExecutor(factory, core_count)
        return WorkerPool(factory, core_count, timeout, initial_worker_count=self.input_count)

    def _create_overlay_directory(self) -> None:
        if self._overlay_directory is not None:
            self._overlay_directory.mkdir(parents=True, exist_ok=True)

    def _get_settings(self, model_name: str, format_name: str, single: bool, kind: ResultKind) -> Settings:
        """Return everything that determines the rows, for the resume file. The password is not stored."""
        table_path = self._abbreviations_path
        return {
            "the inputs": self._listing.digest,
            "the columns of --from-list": self._listing.columns_digest,
            "the command or --unique": kind.value,
            "the model": model_name,
            "inkmol's version": inkmol.__version__,
            "--format": format_name,
            "--abbreviations": hashlib.sha256(table_path.read_bytes()).hexdigest() if table_path else "",
            "--single": str(single),
            "--pages": str(self._pages.ranges),
            "--password": "" if self._password is None else "given",
            "--overlay": str(self._overlay_directory or ""),
        }

    def _check_not_an_input(self, output_path: Path | None) -> None:
        if output_path is None or not output_path.is_file():
            return
        output_stat = output_path.stat()
        models = self._model if isinstance(self._model, list | tuple) else [self._model]
        file_names = (file.name for file in self._listing)
        for source in chain(file_names, models, [self._abbreviations_path, self._list_path]):
            is_same_file = False
            with suppress(OSError, ValueError, TypeError):  # `source` can be None or a recogniser object
                is_same_file = os.path.samestat(output_stat, os.stat(source))  # type: ignore[arg-type]  # noqa: PTH116
            if is_same_file:
                raise ValueError(f"{output_path} is also an input; choose another output")

    def _validate_inputs(self, executor: Executor, writer: Writer, options: TaskOptions) -> None:
        file_names = (file.name for file in self._iter_files(Position()))
        with closing(plan_pages(executor, self._iter_files(Position()), options)) as pages:
            with_rows = (page for page in pages if page.is_last or options.kind is ResultKind.STRUCTURES)
            writer.validate_inputs(self.input_count, file_names, with_rows)


def _make_absolute(model: Any) -> Any:
    """Make the paths in a `model` argument absolute: a cluster's workers have other working directories."""
    if isinstance(model, str | Path):
        return model if model in PACKAGED_NAMES else Path(model).absolute()
    return list(map(_make_absolute, model)) if isinstance(model, Sequence) else model
