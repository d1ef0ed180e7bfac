"""Parses delimited text tables as spreadsheets and editors save them."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import eq
from pathlib import Path
from typing import NamedTuple

SEPARATORS = ",;\t|"
HEAD_LINE_COUNT = 100  # the header must be among these lines
MAX_LINE_LENGTH = 100_000  # characters; below the field size limit of `csv`
GZIP_MAGIC = b"\x1f\x8b"
INVALID_UTF8 = re.compile("[\udc80-\udcff]")  # the output of `surrogateescape`

TableRow = tuple[int, dict[str, str]]


class Header(NamedTuple):
    line_number: int  # from 1
    separator: str
    column_names: list[str]


def read_table(path: Path, required_columns: Sequence[str]) -> list[TableRow]:
    """Return all the rows of `stream_table(path, required_columns)`."""
    return list(stream_table(path, required_columns))


def stream_table(path: Path, required_columns: Sequence[str]) -> Iterator[TableRow]:
    """Yield the line number and the stripped cells, by lower-case column name, of each non-blank row.

    Raises ValueError, naming `path` and the cause, for a malformed row or missing `required_columns`.
    """
    head, lines = peek_head(read_text_lines(path))
    header = _find_header(path, head, required_columns)
    for line_number, cells in iter_rows(header, lines, path):
        if INVALID_UTF8.search("".join(cells)):
            raise ValueError(f"{path}, line {line_number}: not UTF-8 text; save the file as CSV UTF-8")
        yield line_number, map_cells_to_columns(header, cells, f"{path}, line {line_number}")


def map_cells_to_columns(header: Header, cells: list[str], location: str) -> dict[str, str]:
    """Map the columns of `header` to `cells`. Raises ValueError, naming `location`, for surplus cells."""
    if any(cells[len(header.column_names) :]):
        raise ValueError(
            f"{location}: {len(cells)} cells for {len(header.column_names)} columns; "
            f"put quotation marks around a cell that holds {header.separator!r}"
        )
    return dict(zip(header.column_names, cells, strict=False))


def read_text_lines(path: Path, descriptor: int | None = None) -> Iterator[str]:
    """Yield the lines of the plain or gzipped file `path`, or of the file `descriptor` that it names.

    Raises ValueError if the file is unreadable or is not text.
    """
    try:
        with open(path if descriptor is None else descriptor, "rb", closefd=descriptor is None) as raw:
            # Peeking works on a pipe, where seeking would not.
            data = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
            with io.TextIOWrapper(data, "utf-8-sig", "surrogateescape", newline="") as text:
                for line_number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
                    _check_line(path, line_number, line)
                    yield line.lstrip("\ufeff")  # concatenated files each have a byte-order mark
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error


def peek_head(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """Return the first HEAD_LINE_COUNT of `lines`, and an iterator over all of `lines`."""
    head = list(islice(lines, HEAD_LINE_COUNT))
    return head, chain(head, lines)


def iter_header_candidates(head: Iterable[str], separators: str = SEPARATORS) -> Iterator[Header]:
    """Yield each non-blank line of `head` as split by each of `separators`."""
    for line_number, line in enumerate(head, 1):
        for separator in () if is_blank(line) else sorted(separators, key=line.count, reverse=True):
            yield Header(line_number, separator, list(map(_normalise_name, split_cells(line, separator))))


def split_cells(line: str, separator: str) -> list[str]:
    """Split one `line` at `separator`, respecting quotation marks."""
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def iter_rows(header: Header, lines: Iterable[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the padded cells of each row below `header` in all the `lines` of `path`.

    Raises ValueError, with the line number, for malformed quoting.
    """
    body = islice(lines, header.line_number, None)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    line_number = header.line_number
    try:
        for row in reader:
            line_number = header.line_number + reader.line_num
            cells = [cell.strip() for cell in row] + [""] * (len(header.column_names) - len(row))
            # Concatenated tables repeat their header.
            if any(cells) and not all(map(eq, map(_normalise_name, cells), header.column_names)):
                yield line_number, cells
    except csv.Error as error:
        raise ValueError(f"{path}, line {line_number + 1}: check the quotation marks ({error})") from error


def is_blank(line: str) -> bool:
    """Return whether `line` has only separators, which is how a spreadsheet saves an empty row."""
    return not line.strip(SEPARATORS + '" \r\n')


def _normalise_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def _find_header(path: Path, head: list[str], columns: Sequence[str]) -> Header:
    """Return the first line that names the most of `columns`. Any lines above it are a title."""
    expected = set(map(_normalise_name, columns))
    header = max(
        iter_header_candidates(head),
        key=lambda line: len(expected.intersection(line.column_names)),
        default=None,
    )
    if header is None:
        raise ValueError(f"{path} is empty")
    for column in columns:
        if not (count := header.column_names.count(_normalise_name(column))):
            raise ValueError(
                f"{path} has no column {column!r}: the header needs {','.join(columns)}, "
                f"and line {header.line_number} is {head[header.line_number - 1].strip()[:80]!r}"
            )
        if count > 1:
            raise ValueError(f"{path} has more than one column {column!r}")
    return header


def _check_line(path: Path, line_number: int, line: str) -> None:
    if line_number == 1 and line.startswith("PK\x03\x04"):
        raise ValueError(f"{path} is a workbook or an archive; save it as CSV UTF-8")
    if "\0" in line:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8")
    if len(line) > MAX_LINE_LENGTH:
        raise ValueError(
            f"{path}, line {line_number} is too long: the limit is {MAX_LINE_LENGTH:,} characters"
        )
