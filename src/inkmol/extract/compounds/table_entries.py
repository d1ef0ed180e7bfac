"""Reads the values of variables from the rows of a table."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from inkmol.chem import Structure
from inkmol.chem.labels.typed import normalise_text
from inkmol.chem.markush.substituent import CONFIGURATION, POSITION
from inkmol.chem.markush.variable_names import match_variable
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING
from inkmol.core.issues import IssueCode
from inkmol.core.text import TextSpan
from inkmol.extract.compounds.entry import Value
from inkmol.extract.compounds.legend_items import parse_items
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import has_attachment
from inkmol.extract.tables.rows import get_row_label
from inkmol.extract.tables.table import Table, TableCell

_POSITION_HEADER = re.compile(r"(?:\w+ )?(?:pos(?:ition|n)?|isomer|substitution)\b.{0,12}", re.IGNORECASE)
_CONFIGURATION_HEADER = re.compile(
    r"(?:\w+\.? )?(?:config|stereo|chiral|enantiomer).{0,16}|R/S", re.IGNORECASE
)
_DEFINITION = re.compile(r"\(?\w+'* ?= ?\S+")
_INDEXED_VARIABLE = re.compile(r"(?:Ar|[RXYZ])[\d']*")
_HEADER_WORD = re.compile(r"N\([^()]+\)|\([^(),;]+\)[a-z]\b|[^\s,;/()]+")
_LABEL = r"(?:\d+[a-z]{1,2}|[lI][a-z])'?"
CELL_LABEL = re.compile(
    rf"^({_LABEL})(?:[,:] ?| |$)|(?:[,;] ?| )({_LABEL}|\(\d+[a-z]{{0,2}}\))$|(\({_LABEL}\))$"
)
_VALUE_SEPARATORS = (";", "/", r",(?! ?[\domp](?:,[\domp])*-)", ", ", ",")
_DITTO_MARK = re.compile(r"[\"“”„〃]|''|,,|ditto")
_DESCRIPTOR = re.compile(r"\(?(?:\d*[RS](?:[,/]? ?\d*[RS])*)\)?")
_TYPED_STEREO = re.compile(r"\(\d*[RS](?:, ?\d*[RS])*\)-?|\(?(?:cis|trans)\)?-?")
_NUMBER = re.compile(r"[<>≥≤]? ?\d+(?:\.\d+)?(?:$| ?±)")
_NO_VALUE = re.compile(r"[-–—−/ ]*|N[./]?[AD]\.?|n[./]?[ad]\.?")
_BRIDGE = re.compile(r"-.+-|\(CH2\)\d")


def find_variable_columns(
    table: Table, variables: Collection[str], has_fragments: Sequence[bool]
) -> dict[int, list[str]]:
    """Return the names in the header of each column of `table` that gives values of `variables`.

    A column that `has_fragments` needs no such header, and then has an empty name.
    """
    columns = {}
    for index, header in enumerate(table.headers):
        numbers = [row[index].text for row in table.rows if _NUMBER.match(row[index].text)]
        is_numeric = 2 * len(numbers) > len(table.rows)
        if vocabulary.MEASURE_HEADER.search(header) or (is_numeric and not all(map(str.isdecimal, numbers))):
            continue
        words = _HEADER_WORD.findall(header := _DEFINITION.sub("", normalise_text(header)).strip())
        names = [word for word in words if match_variable(word, variables)]
        if match_variable(header, variables) and len(names) < 2:
            columns[index] = [header]
        elif names:  # the others may be misread
            columns[index] = [w for w in words if w in names or _INDEXED_VARIABLE.fullmatch(w)]
        elif _CONFIGURATION_HEADER.fullmatch(header) or _has_descriptors(table, index):
            columns[index] = [CONFIGURATION]
        elif _POSITION_HEADER.fullmatch(header):
            columns[index] = [POSITION]
        elif vocabulary.is_header(vocabulary.VARIABLE_HEADER, header) and (
            header.islower() or not is_numeric
        ):
            columns[index] = [header]
        elif has_fragments[index]:
            columns[index] = [""]
    return columns


def _has_descriptors(table: Table, index: int) -> bool:
    """Return whether column `index` of `table` has a header such as `*`, and a cell such as `2S,3R`."""
    has_header = re.fullmatch(r"\W*|C-?\d+\*?|.*isomer.*", table.headers[index], re.IGNORECASE)
    return bool(has_header) and any(_DESCRIPTOR.fullmatch(row[index].text) for row in table.rows)


def list_fragment_columns(table: Table, drawings: Mapping[int, Structure]) -> list[bool]:
    """Return whether each column of `table` has one of `drawings`, by index, that is a substituent."""
    columns = zip(*table.rows, strict=True)
    return [any(map(is_substituent, _list_drawings(cells, drawings))) for cells in columns]


def is_substituent(drawing: Structure) -> bool:
    """Return whether `drawing` has an attachment mark, or its table shows that it is no whole compound."""
    return has_attachment(drawing) or any(i.code is IssueCode.SUBSTITUENT_DRAWING for i in drawing.issues)


def read_row_values(
    table: Table, columns: Mapping[int, list[str]], drawings: Mapping[int, Structure]
) -> list[tuple[Value, ...]]:
    """Return the values in the variable `columns` of each row of `table`.

    A reference compound, drawn whole or only named, has none. A numbered row without a group is uncertain.
    """
    # Open bonds are believed only if they are the table's style, since a misread mark looks like one.
    drawn = _list_drawings([row[index] for row in table.rows for index in columns], drawings)
    expects_marks = len(drawn) < 2 or any(map(has_attachment, drawn))
    by_column = [
        list(_read_column([row[index] for row in table.rows], names, drawings, expects_marks))
        for index, names in columns.items()
    ]
    rows, group_indices = [], [index for index, names in columns.items() if names != [CONFIGURATION]]
    for row, *cells in zip(table.rows, *by_column, strict=True):
        values = _merge_bridges(row, dict(zip(columns, cells, strict=True)))
        if all(row[i].structure_index is None and _NO_VALUE.fullmatch(row[i].text) for i in group_indices):
            has_number = group_indices and get_row_label(table, row)[:1].isdecimal()
            values = [Value(v.variable, "-" * (v.text == "-"), MAX_CONFIDENCE_WITH_WARNING) for v in values]
            values = values if has_number else []
        is_whole = any(v.drawing and v.drawing.packed_mol and not is_substituent(v.drawing) for v in values)
        label = "" if table.label_column is None else row[table.label_column].text
        if values and (descriptor := re.search(r"(?<=\w) ?(\([\d RS,]*[RS]\))$", label)):  # `5c (R)`
            values.append(Value(CONFIGURATION, descriptor[1]))
        rows.append(() if is_whole else tuple(values))
    return rows


def _merge_bridges(row: Sequence[TableCell], cells: dict[int, list[Value]]) -> list[Value]:
    """Return the values of `cells`, by column of `row`, with one value where `-(CH2)4-` spans two columns."""
    for pair in pairwise(list(cells)):
        filled = [index for index in pair if row[index].text or row[index].structure_index]
        if len(filled) == 1 and cells[filled[0]] and _BRIDGE.fullmatch(normalise_text(row[filled[0]].text)):
            name = ",".join(value.variable for index in pair for value in cells[index])
            cells |= {pair[0]: [cells[filled[0]][0]._replace(variable=name)], pair[1]: []}
    return [value for values in cells.values() for value in values]


def _read_drawn_cell(cell: TableCell, value: Value) -> list[Value]:
    """Return `value`, which is drawn in `cell`, with the configuration that is typed beside it."""
    if cell.is_ambiguous:
        return [value._replace(confidence=MAX_CONFIDENCE_WITH_WARNING)]
    is_configured = value.drawing and "@" in value.drawing.smiles
    return (
        [value]
        if is_configured or not _TYPED_STEREO.fullmatch(cell.text)
        else [value, Value(CONFIGURATION, cell.text)]
    )


def _read_definitions(cell: TableCell) -> list[Value]:
    """Return the values of `cell` if it consists of definitions, such as `R1 = H, R2 = Me`."""
    items = parse_items(TextSpan(cell.text, cell.box), ()) if "=" in cell.text else []
    if any(item.label or (item.value and not item.variable) for item in items):
        return []
    return [Value.from_text(item.variable, item.value, cell.confidence) for item in items if item.variable]


def _list_drawings(cells: Sequence[TableCell], drawings: Mapping[int, Structure]) -> list[Structure]:
    return [drawing for cell in cells if (drawing := drawings.get(cell.structure_index or 0))]


def _read_column(
    cells: Sequence[TableCell], names: list[str], drawings: Mapping[int, Structure], expects_marks: bool
) -> Iterator[list[Value]]:
    """Yield the values of each of `cells`. An empty cell may repeat the one above, or may be misread."""
    values = [Value(",".join(names))]
    for cell in cells:
        if drawing := drawings.get(cell.structure_index or 0):
            values = _read_drawn_cell(cell, Value(",".join(names), "", 1.0, drawing, expects_marks))
            values += _read_definitions(cell)
        elif not cell.text:
            values = [value._replace(confidence=MAX_CONFIDENCE_WITH_WARNING) for value in values]
        elif definitions := _read_definitions(cell):
            values = definitions
        elif not _DITTO_MARK.fullmatch(normalise_text(cell.text)):
            text = CELL_LABEL.sub("", normalise_text(cell.text))
            text = re.sub(r"^\(([^()]*(?:, |;).*)\)$", r"\1", text)
            splits = (re.split(separator, text) for separator in _VALUE_SEPARATORS)
            parts = next((parts for parts in splits if len(parts) == len(names) > 1), None)
            pairs = zip(names, parts, strict=True) if parts else [(",".join(names), text)]
            values = [Value.from_text(name, part.strip(), cell.confidence) for name, part in pairs]
        yield values
