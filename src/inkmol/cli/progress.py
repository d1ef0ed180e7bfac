"""Progress display on standard error. Bars appear only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from inkmol.cli.terminal import format_count, print_message

if TYPE_CHECKING:
    from rich.progress import Progress

LOG_INTERVAL_SECONDS = 60


def create_progress_bar(*, show_elapsed_time: bool = False) -> "Progress":
    """Return a bar that shows the remaining time, or the elapsed time if `show_elapsed_time`."""
    from rich import console, progress

    time_column = progress.TimeElapsedColumn() if show_elapsed_time else progress.TimeRemainingColumn()
    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), time_column
    stderr = console.Console(stderr=True, markup=False, emoji=False, highlight=False)
    return progress.Progress(
        *columns, console=stderr, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    )


def track_progress[Item](items: Iterable[Item], total: int | None, description: str) -> Iterator[Item]:
    """Yield `items` under a bar labelled `description`. `total` is their count, or None if it is unknown."""
    if total in (0, 1) or not sys.stderr.isatty():
        yield from items
        return
    with create_progress_bar() as bar:
        yield from bar.track(items, total, description=description)


@contextmanager
def show_batch_progress(
    input_count: int, resumed_page_count: int, is_quiet: bool
) -> Iterator[Callable[[float, int], None]]:
    """Yield a callback that takes the counts of completed inputs, out of `input_count`, and of pages.

    It updates a bar on a terminal, and otherwise prints a line every LOG_INTERVAL_SECONDS. With `is_quiet` it
    does neither. `resumed_page_count` is excluded from the rate.
    """
    start_time = last_log_time = time.perf_counter()

    def format_rate(page_count: int) -> str:
        rate = (page_count - resumed_page_count) / (time.perf_counter() - start_time)
        return f"{format_count(page_count, 'page')}, {rate:.1f} pages/s"

    def log_progress(completed: float, page_count: int) -> None:
        nonlocal last_log_time
        if not is_quiet and time.perf_counter() - last_log_time > LOG_INTERVAL_SECONDS:
            last_log_time, total = time.perf_counter(), format_count(input_count, "input")
            print_message(f"{int(completed):,} of {total}: {format_rate(page_count)}")

    if is_quiet or not sys.stderr.isatty():
        yield log_progress
        return
    with create_progress_bar() as bar:
        task_id = bar.add_task("Reading", total=input_count)
        yield lambda inputs, pages: bar.update(task_id, completed=inputs, description=format_rate(pages))
