"""Converts results to a pandas table. pandas is an optional dependency."""

from collections.abc import Iterable
from typing import Any

from inkmol.chem import Structure
from inkmol.chem.reaction import Reaction
from inkmol.write.record import COLUMNS, expand_properties, to_full_record


def to_dataframe(results: Iterable[Structure] | Iterable[Reaction]) -> Any:
    """Return a `pandas.DataFrame` of `results`, with the columns of the CSV and one for each property.

    Raises ModuleNotFoundError without pandas.
    """
    try:
        import pandas  # type: ignore[import-not-found, import-untyped, unused-ignore]
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "to_dataframe needs pandas: run pip install '.[pandas]'", name="pandas"
        ) from error
    records = expand_properties(map(to_full_record, results))
    return pandas.DataFrame(records, columns=None if records else COLUMNS)
