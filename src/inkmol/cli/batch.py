"""Runs a batch for `inkmol read` and `inkmol reactions`, with progress, messages and exit codes."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

from inkmol.cli import options, terminal
from inkmol.cli.progress import show_batch_progress
from inkmol.cli.terminal import EXIT_FAILURE, EXIT_USAGE, exit_on_error, exit_with_error, format_count

if TYPE_CHECKING:
    from inkmol.batch import Progress
    from inkmol.batch.listing import ListedFile


def run_batch(
    inputs: list[str] | None,
    output: Path | None,
    format_name: str | None,
    *,
    resume: bool,
    overwrite: bool,
    clipboard: bool,
    reactions: bool = False,
    **batch_options: Any,
) -> None:
    """Write a `Batch` of `inputs`, any `clipboard` and `batch_options`. The rest are for `Batch.write`."""
    if not inputs and not clipboard and batch_options["from_list"] is None:
        exit_with_error("pass an INPUT, --clipboard or --from-list FILE")
    start_time = time.perf_counter()
    options.limit_blas_threads()
    # Imported objects live until exit, and the garbage collector's scans of them take a fifth of start-up.
    gc.disable()
    from inkmol.batch import Batch
    from inkmol.chem import Status

    gc.freeze()
    gc.enable()
    output = None if output == Path("-") else output
    with exit_on_error(EXIT_FAILURE), _suggest_resume_on_error(output), ExitStack() as stack:
        with exit_on_error(EXIT_USAGE):
            batch = Batch([*(inputs or ()), *(_list_clipboard() if clipboard else ())], **batch_options)
            writer = batch.select_writer(output, format_name, reactions=reactions)
            prints_warnings = batch.is_single_image or not writer.has_status
            batch_run = batch.open_output(
                output, format_name, resume=resume, overwrite=overwrite, reactions=reactions
            )
            progress, completed_pages = stack.enter_context(batch_run)
        if resumed_page_count := progress.pages:
            terminal.print_message(f"Resuming after {format_count(resumed_page_count, 'page')}")
        is_quiet = batch.is_single_image or (output is None and sys.stdout.isatty())
        with show_batch_progress(batch.input_count, resumed_page_count, is_quiet) as update_display:
            for rows, progress, completed_input_count in completed_pages:
                update_display(completed_input_count, progress.pages)
                for row in rows:
                    if row.status is Status.ERROR or (prints_warnings and row.status is not Status.OK):
                        terminal.print_status(row.file, row.page, row.status, row.message)

    if not batch.is_single_image:
        _print_summary(progress, resumed_page_count, batch.skipped_count, time.perf_counter() - start_time)
    if progress.statuses[Status.ERROR]:
        raise Exit(EXIT_FAILURE)


def _list_clipboard() -> "list[ListedFile]":
    from inkmol.batch.listing import ListedFile
    from inkmol.load.clipboard import read_clipboard

    content = read_clipboard()
    return (
        [ListedFile("clipboard", data=content)] if isinstance(content, bytes) else [*map(ListedFile, content)]
    )


@contextmanager
def _suggest_resume_on_error(output: Path | None) -> Iterator[None]:
    """Exit on Ctrl-C or an OSError, mentioning --resume if `output` can be resumed."""
    from inkmol.batch.journal import has_resume_file

    try:
        yield
    except (KeyboardInterrupt, OSError) as error:
        hint = "; repeat the command with --resume to continue" if output and has_resume_file(output) else ""
        if isinstance(error, KeyboardInterrupt):
            exit_with_error(f"interrupted{hint}", terminal.EXIT_INTERRUPTED)
        if hint:
            exit_with_error(f"{terminal.describe_os_error(error)}{hint}", EXIT_FAILURE)
        raise


def _print_summary(progress: "Progress", resumed_page_count: int, skipped_count: int, seconds: float) -> None:
    from inkmol.chem import Status

    totals = f"{format_count(progress.pages, 'page')} of {format_count(progress.files, 'file')}"
    timing = f"{seconds:.1f} s ({(progress.pages - resumed_page_count) / seconds:.1f} pages/s)"
    counts = ", ".join(f"{count} {status}" for status in Status if (count := progress.statuses[status]))
    terminal.print_message(f"{totals} read in {timing}: {counts}; {skipped_count} skipped")
