"""Lists and loads the image files of a training set."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inkmol.batch import walk_directory
from inkmol.load import LoadError, Page, load_pages


def iter_input_files(sources: Sequence[Path]) -> Iterator[Path]:
    """Yield the files in `sources`, and the readable file types in its directories, recursively.

    Raises OSError for a missing source, which is an error in the config rather than a page to skip.
    """
    for source in sources:
        source.stat()
        if source.is_dir():
            yield from (Path(entry.name) for entry in walk_directory(str(source)) if entry)
        else:
            yield source


def load_first_page(path: Path) -> Page:
    """Return the first page of `path`. Raise ValueError, naming the file, if it cannot be loaded."""
    try:
        return next(load_pages(path))
    except LoadError as error:
        raise ValueError(f"{path}: {error}") from error
