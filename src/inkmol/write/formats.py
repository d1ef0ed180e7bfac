"""The text formats that have one row for each structure or reaction."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inkmol.chem import Structure
from inkmol.chem.reaction import Reaction
from inkmol.write import ctfiles
from inkmol.write.record import format_value, to_full_record
from inkmol.write.writer import Writer, encode_text, replace_atomically

# Excludes "-", which is standard input, and a negative number.
SPREADSHEET_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)([\t\r]|\s*[=+@-].)", re.DOTALL)


@dataclass(frozen=True)
class TextFormat(Writer):
    """A format that consists of `header` followed by `format_row(result)` for each result."""

    format_row: Callable[[Any], str]
    header: str = ""
    has_status: bool = True

    def format_header(self, columns: Sequence[str]) -> str:
        return self.header

    def serialise_result(self, result: Structure | Reaction) -> str:
        return self.format_row(result)


@dataclass(frozen=True)
class TableFormat(Writer):
    """A header, and a line of cells for each result, which are separated by `delimiter`."""

    delimiter: str

    def format_header(self, columns: Sequence[str]) -> str:
        return join_cells(map(escape_formula, columns), self.delimiter)

    def serialise_result(self, result: Structure | Reaction) -> str:
        cells = (
            escape_formula(format_value(value), "./" if column == "file" else "'")  # "./" keeps a path valid
            for column, value in to_full_record(result).items()
        )
        return join_cells(cells, self.delimiter)

    def migrate_output(self, output_path: Path, columns: Sequence[str]) -> None:
        """Pad a table that version 0.1.0 started, whose header and first rows lack the last `columns`."""
        header = encode_text(self.format_header(columns)).decode()
        with output_path.open(encoding="utf-8", newline="") as table:
            if table.read(len(header)) == header:
                return
        with (
            replace_atomically(output_path) as temporary_path,
            output_path.open(encoding="utf-8", newline="") as table,
            temporary_path.open("w", encoding="utf-8", newline="") as output,
        ):
            next(rows := csv.reader(table, delimiter=self.delimiter))
            output.write(header)
            blank_cells = ["{}" if column == "properties" else "" for column in columns]
            output.writelines(join_cells(row + blank_cells[len(row) :], self.delimiter) for row in rows)


def join_cells(cells: Iterable[object], delimiter: str) -> str:
    """Return `cells`, separated by `delimiter`, as one CSV record that ends in a line feed."""
    buffer = io.StringIO()
    # With the default terminator, the writer quotes cells that contain either CR or LF.
    csv.writer(buffer, delimiter=delimiter).writerow(cells)
    return buffer.getvalue().removesuffix("\r\n") + "\n"


def escape_formula(text: str, prefix: str = "'") -> str:
    """Return `text`, after `prefix` if a spreadsheet would evaluate it."""
    return prefix + text if SPREADSHEET_FORMULA.match(text) else text


def _format_json_row(result: Structure | Reaction) -> str:
    return json.dumps(to_full_record(result)) + "\n"


def _format_smi_row(structure: Structure) -> str:
    return f"{structure.smiles}\t{ctfiles.replace_control_characters(ctfiles.format_location(structure))}\n"


def _format_smiles_row(structure: Structure) -> str:
    return structure.smiles and f"{structure.smiles}\n"


_RECORD_FORMATS: dict[str, Writer] = {
    "csv": TableFormat(","),
    "tsv": TableFormat("\t"),
    "jsonl": TextFormat(_format_json_row),
}
FORMATS = _RECORD_FORMATS | {
    "sdf": TextFormat(ctfiles.format_sdf_record),
    "smi": TextFormat(_format_smi_row, has_status=False),
}
REACTION_FORMATS = _RECORD_FORMATS | {"rdf": TextFormat(ctfiles.format_rdfile_record, ctfiles.RDFILE_HEADER)}
SMILES_ONLY = TextFormat(_format_smiles_row, has_status=False)
