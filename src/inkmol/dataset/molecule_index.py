"""An on-disk set of molecules, so that memory does not grow with the size of a dataset."""

import hashlib
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from inkmol.dataset.examples import SkipReason


class MoleculeIndex:
    """Maps molecule keys to the reason for skipping them, in a new SQLite database at `path`."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
        self._database.execute("CREATE TABLE molecules (digest BLOB PRIMARY KEY, reason TEXT) WITHOUT ROWID")

    def add_keys(self, keys: Iterable[str], reason: SkipReason) -> None:
        """Store `reason` for each of `keys` that has none yet. Raises OSError if the disk is full."""
        rows = [(_hash_key(key), reason.value) for key in keys]
        try:
            self._database.executemany("INSERT OR IGNORE INTO molecules VALUES (?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot write the molecule index: {error}") from error

    def find_skip_reason(self, keys: Iterable[str]) -> SkipReason | None:
        """Return the stored reason of any of `keys`, preferring EXCLUDED, or None."""
        query = "SELECT reason FROM molecules WHERE digest = ?"
        rows = (row for key in keys for row in self._database.execute(query, (_hash_key(key),)))
        return min((SkipReason(reason) for (reason,) in rows), default=None)

    def close(self) -> None:
        self._database.close()


def _hash_key(key: str) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=16).digest()
