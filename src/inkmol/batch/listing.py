"""Lists the files of a batch, expanding directories, and computes a digest of them for resuming."""

import hashlib
import json
import os
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from inkmol.core.name_store import sort_names
from inkmol.load import MAX_BYTES, is_supported_name

STANDARD_INPUT = "-"
# These messages are part of `Listing.digest`, so rewording them invalidates existing resume files.
EMPTY_DIRECTORY_MESSAGE = "the folder holds no pictures"
UNREADABLE_DIRECTORY_MESSAGE = "cannot open the folder: {}"


class ListedFile(NamedTuple):
    """`error` is set if `name` cannot be opened, and `data` if it cannot be reopened, as for a pipe.

    `columns` holds the other cells of its row in the table of `--from-list`, by column name.
    """

    name: str
    error: str = ""
    data: bytes | None = None
    columns: dict[str, str] | None = None


class Listing:
    """A snapshot of the files under `inputs`, stored in a temporary file.

    `is_output` identifies files that the batch itself writes, which are excluded from directories.
    `digest` changes with the names, order, sizes and modification times of the files, and `columns_digest`
    with their `columns`. Every file has all of `column_names`.
    """

    def __init__(self, inputs: Iterable[ListedFile], is_output: Callable[[str], bool]) -> None:
        self.file_count = self.skipped_count = 0
        self.has_directories = False
        self._pipe_contents: dict[int, bytes] = {}
        self._storage = tempfile.SpooledTemporaryFile(2**16)  # noqa: SIM115
        self._lock = threading.Lock()  # iterators in different threads share the file offset
        self.column_names: list[str] = []
        digest, columns_digest = hashlib.sha256(), hashlib.sha256()
        try:
            for file in self._expand_directories(inputs, is_output):
                line = json.dumps([file.name, file.error]).encode() + b"\n"
                columns_line = json.dumps(file.columns).encode() + b"\n"
                self._storage.write(line + columns_line)
                digest.update(line + self._compute_fingerprint(file.name, file.data))
                columns_digest.update(columns_line if file.columns else b"")
                self.column_names = self.column_names or list(file.columns or ())
                self.file_count += 1
        except BaseException:
            self.close()
            raise
        self.digest, self.columns_digest = digest.hexdigest(), columns_digest.hexdigest()

    def __iter__(self) -> Iterator[ListedFile]:
        offset = 0
        for index in range(self.file_count):
            with self._lock:
                self._storage.seek(offset)
                line, columns_line = self._storage.readline(), self._storage.readline()
            offset += len(line) + len(columns_line)
            name, error = json.loads(line)
            columns = json.loads(columns_line) or dict.fromkeys(self.column_names, "")
            yield ListedFile(name, error, self._pipe_contents.get(index), columns)

    def close(self) -> None:
        """Delete the temporary file."""
        self._storage.close()

    def _expand_directories(
        self, inputs: Iterable[ListedFile], is_output: Callable[[str], bool]
    ) -> Iterator[ListedFile]:
        for listed in inputs:
            path = listed.name
            if listed.data or path == STANDARD_INPUT or not os.path.isdir(path):  # noqa: PTH112 (Path can raise)
                yield listed
                continue
            self.has_directories, previous_count = True, self.file_count
            for file in walk_directory(path):
                if file is None:
                    self.skipped_count += 1
                elif not is_output(file.name):
                    yield file._replace(columns=listed.columns)
            if self.file_count == previous_count:
                yield listed._replace(error=EMPTY_DIRECTORY_MESSAGE)

    def _compute_fingerprint(self, path: str, data: bytes | None) -> bytes:
        """Return a file's size and modification time. For `data` or a pipe, store and hash the content."""
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        elif data is None:
            try:
                metadata = os.stat(path)  # noqa: PTH116 (Path is slow for millions of files)
                if stat.S_ISREG(metadata.st_mode):
                    return b"%d %d\n" % (metadata.st_size, int(metadata.st_mtime))
                with Path(path).open("rb") as pipe:
                    data = pipe.read(MAX_BYTES + 1)
            except (OSError, ValueError):
                return b""  # the error recurs when the file is opened for reading, and its row reports it
        self._pipe_contents[self.file_count] = data
        return hashlib.sha256(data).digest()


def walk_directory(directory: str) -> Iterator[ListedFile | None]:
    """Yield the input files under `directory` recursively, sorted by name, and None for each skipped entry.

    Symbolic links to directories are skipped, because they can form a cycle.
    """
    try:
        entries = os.scandir(directory)
    except OSError as error:
        yield ListedFile(directory, UNREADABLE_DIRECTORY_MESSAGE.format(error.strerror))
        return
    with entries:
        for tagged_name in sort_names(f"{entry.name}\0{_classify_entry(entry)}" for entry in entries):
            name, _, entry_type = tagged_name.partition("\0")
            path = os.path.join(directory, name)  # noqa: PTH118 (Path is slow for millions of files)
            if entry_type == "directory":
                yield from walk_directory(path)
            else:
                yield ListedFile(path) if entry_type == "input" else None


def _classify_entry(entry: os.DirEntry[str]) -> str:
    if entry.is_dir(follow_symlinks=False):
        return "directory"
    # A broken link is an input, so that it gets an error row. A named pipe is not: opening it could block.
    return "input" if is_supported_name(entry.name) and (entry.is_symlink() or entry.is_file()) else "other"
