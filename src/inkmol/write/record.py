"""The record schemas that all output formats share."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, NotRequired, TypedDict, cast

from inkmol.chem import Structure
from inkmol.chem.reaction import Reaction

LIST_SEPARATOR = "; "


class Record(TypedDict):
    """One row of output. `x`, `y`, `width` and `height` are the box; other keys are `Structure`'s names.

    The records that version 0.1.0 stored end with `model`.
    """

    file: str
    page: int
    index: int
    label: str
    smiles: str
    cxsmiles: str
    inchi: str
    inchikey: str
    formula: str
    mol_weight: float | None
    confidence: float
    status: str
    message: str
    x: float | None
    y: float | None
    width: float | None
    height: float | None
    model: str
    label_confidence: NotRequired[float | None]
    caption: NotRequired[str]
    properties: NotRequired[dict[str, str]]
    parent: NotRequired[str]


COLUMNS = tuple(Record.__annotations__)
PAGES_COLUMN = "pages"  # follows COLUMNS in the rows of `--unique`
IMAGE_COLUMNS = ("crop", "redrawing")  # precede the others in a report
ROLES = ("reactants", "agents", "products")
REACTION_COLUMNS = (
    *("file", "page", "index", "reaction_smiles", *ROLES),
    *("conditions", "yield", "confidence", "status", "message", "parent"),
)


def to_record(structure: Structure) -> Record:
    """Return `structure` as a JSON-serialisable dictionary whose keys are COLUMNS, in that order."""
    box = (None,) * 4 if structure.box is None else map(_to_builtin_number, structure.box)
    values: dict[str, object] = dict(zip(("x", "y", "width", "height"), box, strict=True))
    values["label_confidence"] = structure.label_confidence and _round_down(structure.label_confidence)
    values["properties"] = dict(structure.properties)
    return cast(Record, _select_values(structure, COLUMNS, values))


def to_full_record(result: Structure | Reaction) -> dict[str, Any]:
    """Return the COLUMNS or REACTION_COLUMNS of `result`, then any `pages`, and then its input columns."""
    if isinstance(result, Reaction):
        record = _to_reaction_record(result)
    else:
        record = {**to_record(result), **({PAGES_COLUMN: list(result.pages)} if result.pages else {})}
    cells = result.input_columns or {}
    return record | {column: cells[name] for name, column in name_input_columns(cells, record).items()}


def name_input_columns(names: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """Map the `names` of an input table's columns to output columns that differ from `columns`."""
    return _make_names_unique(names, [*columns, "properties"], "input_")


def expand_properties(records: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return `records` with one more key for each of their properties. It is the same in all records."""
    records = list(records)
    names = dict.fromkeys(name for record in records for name in record.get("properties", ()))
    columns = _make_names_unique(names, {column for record in records for column in record}, "property_")
    return [
        {**record, **{columns[name]: value for name, value in record.get("properties", {}).items()}}
        for record in records
    ]


def format_value(value: object) -> str:
    """Return a record's `value` as the text of one cell. Objects and lists of objects are JSON."""
    if isinstance(value, list) and value and isinstance(value[0], int):
        return LIST_SEPARATOR.join(map(str, value))
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def format_participants(members: Iterable[Mapping[str, str]]) -> str:
    """Return a line for each of `members`, which are a reaction record's reactants, agents or products."""
    return "\n".join(": ".join(filter(None, (member["label"], member["smiles"]))) for member in members)


def _to_reaction_record(reaction: Reaction) -> dict[str, Any]:
    values: dict[str, object] = {
        role: [{"smiles": member.smiles, "label": member.label} for member in getattr(reaction, role)]
        for role in ROLES
    }
    values["conditions"] = LIST_SEPARATOR.join(line.rstrip(",;") for line in reaction.conditions)
    return _select_values(reaction, REACTION_COLUMNS, values | {"yield": reaction.yield_})


def _select_values(
    result: Structure | Reaction, columns: Iterable[str], values: dict[str, object]
) -> dict[str, Any]:
    """Return each of `columns` from `values`, or else from the attributes of `result`."""
    values = values | {"confidence": _round_down(result.confidence), "status": result.status.value}
    return {key: values[key] if key in values else getattr(result, key) for key in columns}


def _round_down(confidence: float) -> float:
    """Rounding down prevents an uncertain result from displaying the threshold for `ok`."""
    return math.floor(round(confidence * 1e4, 6)) / 1e4


def _to_builtin_number(value: float) -> float:
    """Return an int if `value` is whole, and otherwise a float: JSON cannot serialise NumPy scalars."""
    return int(value) if value == int(value) else float(value)


def _make_names_unique(names: Iterable[str], reserved: Iterable[str], prefix: str) -> dict[str, str]:
    """Map each of `names` to itself, after as many of `prefix` as make it unique, ignoring case."""
    taken, unique_names = {"", *IMAGE_COLUMNS, *map(str.casefold, reserved)}, {}
    for name in names:
        unique_name = name
        while unique_name.casefold() in taken:
            unique_name = prefix + unique_name
        taken.add(unique_name.casefold())
        unique_names[name] = unique_name
    return unique_names
