"""Reads a file once, and keeps its records for paging."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from inkmol.batch import Batch
from inkmol.extract.collection import ResultKind
from inkmol.write.record import to_full_record

MAX_CACHED_FILES = 16


class RecordCache:
    """Reads with the batches of `create_batch`, whose workers contain crashes and enforce timeouts."""

    def __init__(self, create_batch: Callable[..., Batch]) -> None:
        self._create_batch = create_batch
        self._read_cached = lru_cache(MAX_CACHED_FILES)(self._read_records)
        self._lock = threading.Lock()  # a call that is repeated after a timeout waits for the first one

    def get_records(self, path: str, kind: ResultKind, pages: str | None) -> list[dict[str, Any]]:
        """Return the records of `kind` for `pages` of the file at `path`, reading it only if it has changed.

        Raises ValueError if `path` is not a regular file, or `pages` is invalid.
        """
        if not (file := Path(path).expanduser().absolute()).is_file():
            raise ValueError(f"path must name an existing file, and {file} does not")
        metadata = file.stat()
        with self._lock:
            return self._read_cached(file, kind, pages, (metadata.st_size, metadata.st_mtime_ns))

    def _read_records(
        self, file: Path, kind: ResultKind, pages: str | None, _fingerprint: tuple[int, int]
    ) -> list[dict[str, Any]]:
        batch = self._create_batch(file, pages=pages, unique=kind is ResultKind.UNIQUE_COMPOUNDS)
        results = batch.reactions() if kind is ResultKind.REACTIONS else batch.structures()
        return [to_full_record(result) for result in results]
