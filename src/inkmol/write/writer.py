"""The interface between a batch and an output format."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol


class TooManyRowsError(ValueError):
    """The rows exceed the limit of the output format."""


class Writer(Protocol):
    """An output format. It must be picklable; the default members suit a plain text format.

    A batch calls `validate_inputs`, appends the header and the serialised rows to `get_rows_path`,
    and calls `finalise_output`. Rows are independent of each other, so worker processes serialise them.

    `has_status` says that rows include their status. `is_streamable` says that the header and the rows are
    the final output, which can therefore go to a pipe. `has_one_row_per_file` says that each input file is
    read in one task, as a single structure. `has_crops` says that rows show the crops of their results.
    """

    has_status: bool = True
    is_streamable: bool = True
    has_one_row_per_file: bool = False
    has_crops: bool = False

    def format_header(self, columns: Sequence[str]) -> str:
        """Return the text before the first row, for records whose keys are `columns`."""
        return ""

    def serialise_result(self, result: Any) -> str:
        """Return the row for `result`, a `Structure` or a `Reaction`, with its newline."""

    def select_results(self, results: Sequence[Any]) -> Sequence[Any]:
        """Return those of one task's `results` that get a row."""
        return results

    def validate_inputs(self, input_count: int, file_names: Iterable[str], pages: Iterable[object]) -> None:
        """Raise ValueError if the format cannot represent a batch, before any of its pages is read.

        `input_count` counts an archive as one input. `file_names` includes the members of archives, and
        `pages` has an item for each page that gets a row; both are lazy, since they open the files.
        """
        return

    def validate_row_count(self, row_count: int, page_description: str) -> None:
        """Raise TooManyRowsError if `row_count`, the total including the next page, is too high.

        `page_description` names that page in the message.
        """
        return

    def get_rows_path(self, output_path: Path) -> Path:
        """Return the file to which the rows of `output_path` are appended."""
        return output_path

    def finalise_output(self, output_path: Path) -> None:
        """Make `output_path` a valid file with the rows written so far."""
        return

    def migrate_output(self, output_path: Path, columns: Sequence[str]) -> None:
        """Give `columns` to all rows of the finished `output_path`, which version 0.1.0 may have begun."""
        return


def encode_text(text: str) -> bytes:
    """Return `text` as UTF-8. The bytes of a file name or a list that are not UTF-8 become escapes."""
    return text.encode(errors="backslashreplace")


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path whose file then replaces `path`. After any error, `path` is unchanged."""
    with TemporaryDirectory(prefix=".inkmol-", dir=path.parent) as directory:
        yield (temporary_path := Path(directory, path.name))
        temporary_path.replace(path)
