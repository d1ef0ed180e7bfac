"""Writes a labelled directory, on disk or into a ZIP archive, one image at a time."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO
from zipfile import ZipFile

from inkmol.dataset.reader import LABELS_FILE

SHARD_SIZE = 1000  # images in each subdirectory of images/


class DatasetWriter:
    """Writes to `destination`: a new directory, or an open ZipFile, which the caller closes afterwards.

    An archive has neither shards nor the columns after `smiles`, so that users can merge several by hand.
    """

    def __init__(self, destination: Path | ZipFile) -> None:
        self._destination, self._image_count = destination, 0
        self._table: TextIO = io.StringIO()  # a ZipFile can write only one member at a time
        columns = ["file", "smiles"]
        if isinstance(destination, Path):
            (destination / "images").mkdir(parents=True)
            self._table = (destination / LABELS_FILE).open("w", newline="", encoding="utf-8")
            columns += ["inchi", "parent"]
        self._rows = csv.DictWriter(self._table, columns, extrasaction="ignore", lineterminator="\n")
        self._rows.writeheader()

    def add_example(
        self, name: str, png: bytes, label: Sequence[str], parent: str = "", drawing: str = ""
    ) -> None:
        """Write `png` as `name`, with its `label` (SMILES, InChI), Markush `parent` and JSON `drawing`."""
        shard = f"{self._image_count // SHARD_SIZE:04}/" if isinstance(self._destination, Path) else ""
        self._write_file(file := f"images/{shard}{name}.png", png)
        if drawing:
            self._write_file(f"drawings/{name}.json", drawing.encode())
        self._rows.writerow({"file": file, "smiles": label[0], "inchi": label[1], "parent": parent})
        self._image_count += 1

    def close(self) -> None:
        if isinstance(self._table, io.StringIO):
            self._write_file(LABELS_FILE, self._table.getvalue().encode())
        self._table.close()

    def _write_file(self, relative_path: str, data: bytes) -> None:
        if isinstance(self._destination, ZipFile):
            self._destination.writestr(relative_path, data)
        else:
            (self._destination / relative_path).parent.mkdir(exist_ok=True)
            (self._destination / relative_path).write_bytes(data)
