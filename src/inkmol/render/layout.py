"""The file format that stores many layouts."""

import gzip
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Atom, Layout

LAYOUTS_SUFFIX = ".layouts"
HEADER = b'{"format": 1}'


def save_layouts(layouts: Iterable[Layout], path: Path) -> None:
    """Write `layouts` to `path` atomically, as gzipped JSON lines."""
    partial_path = path.with_name(path.name + ".partial")
    with gzip.open(partial_path, "wb") as file:
        file.write(HEADER + b"\n")
        file.writelines(json.dumps(layout, separators=(",", ":")).encode() + b"\n" for layout in layouts)
    partial_path.replace(path)


class LayoutFile:
    """The layouts in `path`, parsed on access. Raises ValueError for a corrupt, empty or unknown file."""

    def __init__(self, path: Path) -> None:
        try:
            header, *self._lines = gzip.decompress(path.read_bytes()).splitlines()
        except (EOFError, ValueError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"the layouts file {path} is damaged: {error}") from error
        if header != HEADER or not self._lines:
            raise ValueError(f"{path} contains no layouts in a format that this version of inkmol supports")

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> Layout:
        atoms, bonds, rings = json.loads(self._lines[index])
        bonds = [(start, end, BondKind(kind)) for start, end, kind in bonds]
        return Layout([Atom(*atom) for atom in atoms], bonds, [tuple(ring) for ring in rings])

    def sample_layout(self, rng: Random, is_held_out: bool) -> Layout:
        """Return a random layout from the validation split (the first 2%) if `is_held_out`, else another."""
        split = len(self) // 50
        return self[rng.randrange(max(split, 1)) if is_held_out else rng.randrange(split, len(self))]
