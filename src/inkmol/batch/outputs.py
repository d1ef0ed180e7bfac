"""The destination of a batch's rows: a stream, or a resumable file. A path of None is standard output."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from inkmol.batch.journal import Journal, Settings, get_resume_path, has_resume_file
from inkmol.batch.progress import Progress
from inkmol.batch.rows import Row
from inkmol.write.writer import TooManyRowsError, Writer, encode_text


class Output(NamedTuple):
    """An open destination. `write_rows` takes the rows of one page, and the progress including them."""

    initial_progress: Progress
    write_rows: Callable[[list[Row], Progress], None]


def resolve_format_name(name: str | None, path: Path | None, names: Collection[str]) -> str:
    """Return one of `names`: `name`, else the extension of `path`, else csv. Raise ValueError if none."""
    if (key := (name or ("csv" if path is None else path.suffix[1:])).lower()) in names:
        return key
    if name:
        raise ValueError(f"unknown format {name!r}; choose one of {', '.join(names)}")
    raise ValueError(f"unknown extension in {path}; use one of {', '.join(names)}, or pass --format")


def is_stream(path: Path | None) -> bool:
    """Return whether `path` is standard output, a pipe or a device."""
    return path is None or (path.exists() and not path.is_file())


def validate_destination(path: Path | None, writer: Writer, *, resume: bool, overwrite: bool) -> None:
    """Raise ValueError if `path` does not suit `writer`, or exists without `resume` or `overwrite`."""
    if resume and overwrite:
        raise ValueError("pass --resume or --overwrite, not both")
    if path is None or is_stream(path):
        if resume or not writer.is_streamable:
            raise ValueError(f"{'--resume' if resume else 'a report'} needs an output file: pass -o OUT")
    elif resume:
        if not has_resume_file(path) and path.exists() and path.stat().st_size:
            raise ValueError(
                f"there is nothing to resume: {get_resume_path(path)} is missing, as it is after a batch "
                "has finished; use --overwrite to restart"
            )
    elif not overwrite:
        if has_resume_file(path) and writer.get_rows_path(path).exists():
            raise ValueError(f"{path} is unfinished; pass --resume to continue, or --overwrite to restart")
        if path.exists():
            raise ValueError(f"{path} exists; pass --overwrite to replace it")


@contextmanager
def open_stream(path: Path | None, writer: Writer, columns: Sequence[str]) -> Iterator[Output]:
    """Open a `path` for which `is_stream` is true, with `writer`'s header of `columns`. Flush each page."""
    with nullcontext(sys.stdout.buffer) if path is None else path.open("wb") as stream:

        def write_rows(rows: list[Row], _: Progress) -> None:
            stream.write(_encode_rows(rows))
            stream.flush()

        stream.write(encode_text(writer.format_header(columns)))
        yield Output(Progress(), write_rows)


@contextmanager
def open_resumable_file(
    path: Path, writer: Writer, columns: Sequence[str], settings: Settings, *, resume: bool
) -> Iterator[Output]:
    """Open `path` for `writer` and `columns`. With `resume`, continue its checkpoint if `settings` match.

    The output is finalised on a normal exit, on Ctrl-C and at the writer's row limit. Only a normal exit
    marks the batch as finished, by deleting its temporary files.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    rows_path = writer.get_rows_path(path)
    journal = Journal(path, rows_path, settings, resume=resume and has_resume_file(path))

    def write_rows(rows: list[Row], progress: Progress) -> None:
        if rows:
            writer.validate_row_count(progress.statuses.total(), f"page {rows[0].page} of {rows[0].file}")
        journal.append_rows(_encode_rows(rows), progress)

    def finalise_output() -> None:
        journal.commit_rows()
        if journal.checkpoint.size:
            writer.finalise_output(path)

    with closing(journal):
        try:
            if not journal.checkpoint.size:
                journal.append_rows(encode_text(writer.format_header(columns)), journal.checkpoint.progress)
            yield Output(journal.checkpoint.progress, write_rows)
        except (KeyboardInterrupt, TooManyRowsError):
            finalise_output()
            raise
        except BaseException:
            with suppress(OSError):  # report the original error; the previous checkpoint remains valid
                journal.commit_rows()
            raise
        finalise_output()
    writer.migrate_output(path, columns)
    get_resume_path(path).unlink()
    if rows_path != path:
        rows_path.unlink()


def _encode_rows(rows: list[Row]) -> bytes:
    return encode_text("".join(row.text for row in rows))
