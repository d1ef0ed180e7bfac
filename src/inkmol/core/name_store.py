"""Counts and sorts file names in a temporary SQLite database, so that memory use stays constant."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

ENCODING_ERRORS = "surrogatepass"  # a file name need not be valid Unicode


@contextmanager
def open_name_counter() -> Iterator[Callable[[str], int]]:
    """Yield a function that increments the count of a name and returns the new count."""
    query = "INSERT INTO names VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
    with _open_database() as database:
        database.execute("CREATE TABLE names (name BLOB PRIMARY KEY, count INTEGER) WITHOUT ROWID")
        yield lambda name: database.execute(query, [name.encode(errors=ENCODING_ERRORS)]).fetchone()[0]


def sort_names(names: Iterable[str]) -> Iterator[str]:
    """Yield `names` in code point order."""
    rows = ([name.encode(errors=ENCODING_ERRORS)] for name in names)
    with _open_database() as database:
        database.execute("CREATE TABLE names (name BLOB)")
        database.executemany("INSERT INTO names VALUES (?)", rows)
        for (name,) in database.execute("SELECT name FROM names ORDER BY name"):
            yield name.decode(errors=ENCODING_ERRORS)


@contextmanager
def _open_database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise OSError(f"cannot store the file names in a temporary file: {error}") from error
