"""An Excel report: the records, with each crop and redrawing anchored in a cell."""

import base64
import io
import json
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Any

from inkmol.write.record import IMAGE_COLUMNS, ROLES, expand_properties, format_participants, format_value
from inkmol.write.reports.entries import Entry, escape_unprintable, has_result
from inkmol.write.reports.images import EncodedImage
from inkmol.write.reports.subjects import STRUCTURES, Subject

IDENTIFIER_COLUMNS = ("smiles", "cxsmiles", "inchi", "reaction_smiles")
IMAGE_SCALE = 0.45
PADDING_PX = 5  # an image that touches the next row does not move with its own row on sorting
COLUMN_WIDTHS_PX = {"file": 220, "smiles": 300, "cxsmiles": 160, "inchi": 160, "inchikey": 250}
COLUMN_WIDTHS_PX |= {"formula": 130, "message": 300, "mol_weight": 115, "confidence": 115}
COLUMN_WIDTHS_PX |= dict.fromkeys(("caption", "properties", "reaction_smiles", "conditions", *ROLES), 220)
MIN_COLUMN_WIDTH_PX, MAX_COLUMN_WIDTH_PX = 90, 220  # of the other columns, which fit their header
CHARACTER_WIDTH_PX, FILTER_BUTTON_WIDTH_PX = 8, 25
MAX_CELL_LENGTH = 32_767  # Excel's limit, in UTF-16 code units
# This anchoring works everywhere; "Place in Cell" images show as errors in LibreOffice and older Excel.
MOVE_AND_SIZE_WITH_CELL = 1


def write_workbook(entries_path: Path, output_path: Path, subject: Subject) -> None:
    """Write the workbook on `subject` for the entries in `entries_path` to `output_path`.

    It is built in memory, so a full disk raises a plain OSError.
    """
    with entries_path.open("rb") as entries:
        output_path.write_bytes(build_workbook(entries, subject))


def build_workbook(lines: Iterable[str | bytes], subject: Subject = STRUCTURES) -> bytes:
    """Return the content of an .xlsx file on `subject` for `lines`, which are from `make_entry`."""
    import xlsxwriter  # type: ignore[import-untyped]

    buffer = io.BytesIO()
    workbook = xlsxwriter.Workbook(buffer, {"in_memory": True})
    # Sorting moves images but not row heights, so the rows without images need a separate worksheet.
    entries: list[Entry] = list(map(json.loads, lines))
    results, others = list(filter(has_result, entries)), list(filterfalse(has_result, entries))
    _Table(workbook, f"{subject.noun.capitalize()}s", subject, has_images=True).write_entries(results)
    if others:
        (table := _Table(workbook, f"No {subject.noun}", subject, has_images=False)).write_entries(others)
        if not results:
            table.worksheet.activate()
    workbook.close()
    return buffer.getvalue()


class _Table:
    """A worksheet with a frozen header row, a column for each property, and optionally the two images."""

    def __init__(self, workbook: Any, name: str, subject: Subject, *, has_images: bool) -> None:
        self.worksheet, self._has_images = workbook.add_worksheet(name), has_images
        self._columns = [*(IMAGE_COLUMNS if has_images else ()), *subject.columns]
        self._cell_size = [round(IMAGE_SCALE * side) + 2 * PADDING_PX for side in subject.max_image_size_px]
        self._number_format = workbook.add_format({"valign": "vcenter", "align": "center"})
        # With quote_prefix, text does not become a formula even after its cell is edited.
        self._text_format = workbook.add_format(
            {"valign": "vcenter", "text_wrap": has_images, "quote_prefix": True}
        )
        self._header_format = workbook.add_format({"bold": True, "bottom": 1, "quote_prefix": True})

    def write_entries(self, entries: list[Entry]) -> None:
        records = expand_properties(entry["record"] for entry in entries)
        columns = dict.fromkeys([*self._columns, *(column for record in records for column in record)])
        column_indices = {column: index for index, column in enumerate(columns)}
        for column, index in column_indices.items():
            self.worksheet.set_column_pixels(index, index, self._get_column_width(column))
            self._write_text((0, index), _format_cell_text("", column), self._header_format)
        for row_index, (entry, record) in enumerate(zip(entries, records, strict=True), 1):
            if self._has_images:
                self.worksheet.set_row_pixels(row_index, self._cell_size[1])
                for column_index, image in enumerate((entry["crop"], entry["redrawing"])):
                    if image is not None:
                        self._insert_image((row_index, column_index), image)
            for column, value in record.items():
                self._write_value((row_index, column_indices[column]), column, value)
        self.worksheet.freeze_panes(1, 0)
        self.worksheet.autofilter(0, 0, len(entries), len(columns) - 1)
        self.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # values stay as printed

    def _get_column_width(self, column: str) -> int:
        if column in IMAGE_COLUMNS:
            return self._cell_size[0]
        header_width = CHARACTER_WIDTH_PX * len(column) + FILTER_BUTTON_WIDTH_PX
        return COLUMN_WIDTHS_PX.get(column, min(max(header_width, MIN_COLUMN_WIDTH_PX), MAX_COLUMN_WIDTH_PX))

    def _write_value(self, cell: tuple[int, int], column: str, value: Any) -> None:
        if isinstance(value, int | float):
            self.worksheet.write_number(*cell, value, self._number_format)
        elif value:
            is_participants = column in ROLES and isinstance(value, list)
            text = format_participants(value) if is_participants else format_value(value)
            self._write_text(cell, _format_cell_text(column, text), self._text_format)

    def _write_text(self, cell: tuple[int, int], text: str, cell_format: Any) -> None:
        if text.startswith("<r>"):  # unless it is split, older XlsxWriter versions write this as raw XML
            self.worksheet.write_rich_string(*cell, text[0], text[1], text[2:], cell_format)
        else:
            self.worksheet.write_string(*cell, text, cell_format)

    def _insert_image(self, cell: tuple[int, int], image: EncodedImage) -> None:
        (cell_width, cell_height), width, height = self._cell_size, image["width"], image["height"]
        scale = min((cell_width - 2 * PADDING_PX) / width, (cell_height - 2 * PADDING_PX) / height, 1)
        options = {
            "image_data": io.BytesIO(base64.b64decode(image["base64"])),
            "x_scale": scale,
            "y_scale": scale,
            "x_offset": round((cell_width - scale * width) / 2),
            "y_offset": round((cell_height - scale * height) / 2),
            "object_position": MOVE_AND_SIZE_WITH_CELL,
        }
        self.worksheet.insert_image(*cell, IMAGE_COLUMNS[cell[1]], options)


def _format_cell_text(column: str, text: str) -> str:
    """Escape `text`, and truncate it to MAX_CELL_LENGTH."""
    text = escape_unprintable(text)
    encoded = text.encode("utf-16-le")
    if len(encoded) <= 2 * MAX_CELL_LENGTH:
        return text
    if column in (*IDENTIFIER_COLUMNS, *ROLES):  # a truncated identifier could denote another molecule
        return f"(too long for a cell: {len(text):,} characters)"
    return encoded[: 2 * (MAX_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"
