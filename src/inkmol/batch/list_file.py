"""Parses the file of `--from-list`: one path on each line, or a table with a column of paths."""

import os
import sys
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

from inkmol.batch.listing import STANDARD_INPUT, ListedFile
from inkmol.core import table

PATH_COLUMNS = ("path", "file", "filename", "file_name")


def read_path_list(list_path: str | os.PathLike[str]) -> Iterator[ListedFile]:
    """Yield the paths in the file at `list_path`, or in standard input for "-", with their other cells.

    Raises ValueError if the file has no paths, or is a table without exactly one of PATH_COLUMNS.
    """
    is_empty = True
    for entry, columns in _read_entries(Path(list_path), os.fspath(list_path) == STANDARD_INPUT):
        path = entry.strip()
        if len(path) > 1 and path[0] == path[-1] and path[0] in "\"'":
            path = path[1:-1]
        if not table.is_blank(path):
            is_empty = False
            path = f"./{path}" if path == STANDARD_INPUT else os.path.expanduser(path)  # noqa: PTH111
            yield ListedFile(path, columns=columns)
    if is_empty:
        raise ValueError(f"{list_path} contains no paths")


def _read_entries(list_path: Path, is_stdin: bool) -> Iterator[tuple[str, dict[str, str] | None]]:
    head, lines = table.peek_head(table.read_text_lines(list_path, sys.stdin.fileno() if is_stdin else None))
    for header in table.iter_header_candidates(head):
        if os.path.lexists(head[header.line_number - 1].strip()):  # a path, so not a header or a title
            return zip(lines, repeat(None))
        if not (columns := [name for name in header.column_names if name in PATH_COLUMNS]):
            continue
        if len(columns) > 1:
            raise ValueError(f"{list_path} has the path columns {' and '.join(columns)}: keep one of them")
        if len(header.column_names) == 1:  # there is no delimiter, so a comma is part of the path
            return zip(islice(lines, header.line_number, None), repeat(None))
        return _read_table_rows(list_path, header, head[header.line_number - 1], columns[0], lines)
    candidate_rows = (table.split_cells(line, separator) for line in head for separator in table.SEPARATORS)
    if any(len(cells) > 1 and any(map(os.path.isfile, cells)) for cells in candidate_rows):
        raise ValueError(f"{list_path} is a table without a column 'path' or 'file'")
    return zip(lines, repeat(None))


def _read_table_rows(
    list_path: Path, header: table.Header, header_line: str, path_column: str, lines: Iterator[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the cell in `path_column` of each row of `lines`, and its other cells by their printed names.

    A repeated name is numbered. A column without a name is omitted.
    """
    names: dict[str, int] = {}  # column indices
    for index, name in enumerate(map(str.strip, table.split_cells(header_line, header.separator))):
        if name and header.column_names[index] != path_column:
            names[f"{name} ({index + 1})" if name in names else name] = index
    for line_number, cells in table.iter_rows(header, lines, list_path):
        path = table.map_cells_to_columns(header, cells, f"{list_path}, line {line_number}")[path_column]
        yield path, {name: cells[index] for name, index in names.items()}
