"""An append-only file of rows that can be resumed after a kill, a full disk or a power failure.

The resume file beside it has two lines of JSON. The first is the checkpoint: the size and the CRC-32 of the
rows that are on disk, and the corresponding progress. It has a fixed length and is overwritten in place,
which needs no free disk space. The second holds the format version and the settings of the batch.
"""

import json
import os
import sys
import time
import zlib
from collections import Counter
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from inkmol.batch.progress import Position, Progress

FORMAT_VERSION = 1
CHECKPOINT_BYTES = 512  # one disk sector, which is written atomically
CHECKPOINT_INTERVAL_SECONDS = 1.0

type Settings = dict[str, str]  # the keys are stored in resume files, and appear in error messages
FIRST_RELEASE_SETTINGS: Settings = {"the command or --unique": "structures"}  # implied, but not stored


class Checkpoint(NamedTuple):
    size: int
    checksum: int
    progress: Progress


def get_resume_path(output_path: Path) -> Path:
    """Return the path of the resume file for `output_path`."""
    return output_path.with_name(f"{output_path.name}.resume")


def has_resume_file(output_path: Path) -> bool:
    """Return whether `output_path` has a complete resume file. One truncated on creation covers no rows."""
    path = get_resume_path(output_path)
    return path.is_file() and path.read_bytes()[CHECKPOINT_BYTES:].endswith(b"\n")


class Journal:
    """Appends to `rows_path`, and records checkpoints in the resume file of `output_path`.

    With `resume`, it continues from the last checkpoint. It raises ValueError, without changing any file,
    if that is impossible or another process is writing the same output.
    """

    def __init__(self, output_path: Path, rows_path: Path, settings: Settings, *, resume: bool) -> None:
        self._output_path, self._rows_path = output_path, rows_path
        self._resume_path = get_resume_path(output_path)
        self.checkpoint = self._load_checkpoint(settings) if resume else Checkpoint(0, 0, Progress())
        with ExitStack() as stack:
            self._rows_file = stack.enter_context(FileIO(rows_path, "a"))
            self._resume_path.touch()
            self._resume_file = stack.enter_context(FileIO(self._resume_path, "r+"))
            self._acquire_lock()
            if not resume:
                self._resume_file.truncate(0)
                self._save_checkpoint()
                header = json.dumps({"format": FORMAT_VERSION, "settings": settings})
                _write_all(self._resume_file, f"{header}\n".encode())
            self._rows_file.truncate(self.checkpoint.size)
            self._open_files = stack.pop_all()
        self._last_save_time = time.monotonic()

    def append_rows(self, data: bytes, progress: Progress) -> None:
        """Append the encoded rows `data`, after which the batch is at `progress`."""
        _write_all(self._rows_file, data)
        size, checksum, _ = self.checkpoint
        self.checkpoint = Checkpoint(size + len(data), zlib.crc32(data, checksum), progress)
        if time.monotonic() - self._last_save_time > CHECKPOINT_INTERVAL_SECONDS:
            self._save_checkpoint()

    def commit_rows(self) -> None:
        """Discard any partially written page, and save a checkpoint for the complete ones."""
        self._rows_file.truncate(self.checkpoint.size)
        self._save_checkpoint()

    def close(self) -> None:
        """Close the files, without committing any rows."""
        self._open_files.close()

    def _save_checkpoint(self) -> None:
        os.fsync(self._rows_file.fileno())  # first, so that a power failure cannot lose checkpointed rows
        size, checksum, progress = self.checkpoint
        line = json.dumps({"size": size, "checksum": checksum, **vars(progress)})
        self._resume_file.seek(0)
        _write_all(self._resume_file, f"{line:{CHECKPOINT_BYTES - 1}}\n".encode())
        self._last_save_time = time.monotonic()

    def _acquire_lock(self) -> None:
        if sys.platform == "win32":
            return
        import fcntl

        with suppress(OSError):  # some cluster file systems do not support locks
            try:
                fcntl.flock(self._resume_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(f"another batch is writing {self._output_path}") from None

    def _load_checkpoint(self, settings: Settings) -> Checkpoint:
        def make_error(cause: str) -> ValueError:
            return ValueError(f"cannot resume {self._output_path}: {cause}; use --overwrite to restart")

        try:
            saved, header = map(json.loads, self._resume_path.read_bytes().splitlines())
            if (version := header["format"]) == FORMAT_VERSION:
                stored = FIRST_RELEASE_SETTINGS | header["settings"]
                changed_keys = [key for key, value in settings.items() if stored.get(key, value) != value]
                counts = int(saved["files"]), int(saved["pages"]), Counter(saved["statuses"])
                position = Position(*saved["position"])
                progress = Progress(
                    position, *counts, int(saved.get("context_page_number", position.page_number))
                )
                checkpoint = Checkpoint(int(saved["size"]), int(saved["checksum"]), progress)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise make_error(f"{self._resume_path} is corrupt") from error
        if version != FORMAT_VERSION:
            raise make_error(f"{self._resume_path} has format {version}, expected {FORMAT_VERSION}")
        if changed_keys:
            raise make_error(f"{' and '.join(changed_keys)} changed")
        if _compute_checksum(self._rows_path, checkpoint.size) != checkpoint.checksum:
            raise make_error(f"{self._rows_path} has been edited or removed")
        return checkpoint


def _compute_checksum(path: Path, size: int) -> int | None:
    """Return the CRC-32 of the first `size` bytes at `path`, or None if the file is shorter."""
    checksum = 0
    with suppress(FileNotFoundError), path.open("rb") as file:
        while block := file.read(min(size, 2**20)):
            checksum, size = zlib.crc32(block, checksum), size - len(block)
    return None if size else checksum


def _write_all(file: FileIO, data: bytes) -> None:
    """Write `data` without buffering, so that no part of a failed write is flushed later."""
    remaining = memoryview(data)
    try:
        while remaining:
            remaining = remaining[file.write(remaining) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file.name)) from error
