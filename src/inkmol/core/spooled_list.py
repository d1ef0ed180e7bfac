"""A list whose items are on disk, so that the pages of a long document need not fit in memory."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any

MAX_MEMORY_BYTES = 4_000_000


class SpooledList[Item](Sequence[Item]):
    """Pickles `items`, and those appended later, to an anonymous file. Each access returns a new copy."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES)  # noqa: SIM115
        self._offsets: list[int] = []
        self.extend(items)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[item_index] for item_index in range(len(self))[index]]
        self._file.seek(self._offsets[index])
        return pickle.load(self._file)

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self._offsets.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(item, self._file)

    def clear(self) -> None:
        """Remove all items."""
        self._offsets.clear()
        self._file.truncate(0)

    def close(self) -> None:
        """Delete the file."""
        self._file.close()
