"""File names for overlay images: unique for each page, and never the name of an input."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from inkmol.batch.listing import STANDARD_INPUT, ListedFile, Listing
from inkmol.core.name_store import open_name_counter

OVERLAY_NAME = re.compile(r"(.*)\.p\d+\.overlay\.png", re.DOTALL)
MAX_STEM_BYTES = 200  # most file systems allow 255 bytes for the whole name


def get_overlay_path(prefix: Path, page_number: int) -> Path:
    """Return the overlay's path for the page `page_number` of the input with the path `prefix`."""
    return prefix.with_name(f"{prefix.name}.p{page_number}.overlay.png")


def is_overlay_file(path: str, directory: Path | None) -> bool:
    """Return whether `path` has the name of an overlay and is under the overlay `directory`."""
    if directory is None or not OVERLAY_NAME.fullmatch(path):
        return False
    return Path(path).parent.resolve().is_relative_to(directory.resolve())


def assign_prefixes(listing: Listing, directory: Path | None) -> Iterator[tuple[ListedFile, Path | None]]:
    """Yield each file of `listing` with a unique path prefix in the overlay `directory`, if there is one.

    Names are compared case-insensitively, as on some file systems.
    """
    if directory is None:
        yield from ((file, None) for file in listing)
        return
    with open_name_counter() as increment_count:
        for file in listing:  # reserve the prefixes of inputs that are named like overlays
            if match := OVERLAY_NAME.fullmatch(Path(os.path.realpath(file.name)).name.casefold()):
                increment_count(match[1])
        for file in listing:
            prefix = stem = _get_safe_stem(file.name)
            while (count := increment_count(stem.casefold())) > 1:
                if increment_count((prefix := f"{stem}-{count}").casefold()) == 1:
                    break
            yield file, directory / prefix


def get_member_prefix(archive_prefix: Path, member_index: int, member_name: str) -> Path:
    """Join `archive_prefix`, `member_index` and only the stem of `member_name`, against path traversal."""
    return archive_prefix / f"{member_index + 1}-{_get_safe_stem(member_name)}"


def _get_safe_stem(name: str) -> str:
    stem = "stdin" if name == STANDARD_INPUT else Path(name).stem.lstrip(".") or "picture"
    return stem.encode(errors="replace")[:MAX_STEM_BYTES].decode(errors="ignore")
