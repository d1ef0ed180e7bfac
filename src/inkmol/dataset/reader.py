"""Reads a labelled directory, in inkmol's layout or in that of Kaggle's bms-molecular-translation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from inkmol.chem.comparison import ComparisonKeys, comparison_keys, convert_inchi_to_smiles, parse_smiles
from inkmol.chem.smiles_files import SmilesRecord, read_smiles_records
from inkmol.core.table import stream_table

LABELS_FILE, KAGGLE_LABELS_FILE = "labels.csv", "train_labels.csv"


@dataclass(frozen=True)
class Example:
    """A labelled image. `raw_smiles` is empty if the label is only an InChI; `drawing` is a JSON file."""

    image: Path
    raw_smiles: str
    inchi: str = ""
    drawing: Path | None = None

    @cached_property
    def smiles(self) -> str:
        """`raw_smiles`, or else the conversion of `inchi`; empty if that is invalid."""
        return self.raw_smiles or convert_inchi_to_smiles(self.inchi)

    def get_label_keys(self) -> ComparisonKeys:
        """Return the label's keys, with `inchi`, if any, as `exact`. Raises ValueError if it is invalid."""
        if (keys := comparison_keys(self.smiles)) is None:
            raise ValueError(f"the label of {self.image} is not valid: {self.smiles or self.inchi!r}")
        return keys._replace(exact=self.inchi or keys.exact)


def read_labelled_directory(path: str | Path) -> list[Example]:
    """Return all the examples in the directory `path`. Raises ValueError for an invalid row or label."""
    return list(stream_examples(path, check_labels=True))


def stream_examples(path: str | Path, *, check_labels: bool = False) -> Iterator[Example]:
    """Yield the rows of `labels.csv`, or else of Kaggle's `train_labels.csv`, in the directory `path`.

    Raises ValueError, naming the line, on reaching a row without an image or a label. `check_labels` also
    rejects a label that is not a valid molecule, which takes most of the time.
    """
    directory = Path(path)
    if (table := directory / LABELS_FILE).exists():
        columns, parse_row = ("file", "smiles"), _parse_native_row
    elif (table := directory / KAGGLE_LABELS_FILE).exists():
        columns, parse_row = ("image_id", "InChI"), _parse_kaggle_row
    else:
        raise ValueError(f"{path} is not a directory with {LABELS_FILE} or Kaggle's {KAGGLE_LABELS_FILE}")
    example = None
    for line_number, row in stream_table(table, columns):
        try:
            example = parse_row(directory, row, check_labels)
        except ValueError as error:
            raise ValueError(f"{table}, line {line_number}: {error}") from error
        yield example
    if example is None:
        raise ValueError(f"{table} has no rows below its header")


def read_molecules(path: Path) -> Iterator[SmilesRecord]:
    """Yield the molecules in `path`: a SMILES file, a labelled directory, or a directory of those.

    The parents of Markush labels are included. Raises ValueError for a directory without labels.
    """
    if not path.is_dir():
        yield from read_smiles_records(path)
        return
    if not (tables := [*path.glob(LABELS_FILE)] or sorted(path.glob(f"*/{LABELS_FILE}"))):
        raise ValueError(f"{path} has no {LABELS_FILE}")
    for table in tables:
        for line_number, row in stream_table(table, ["file", "smiles"]):
            for smiles in filter(None, (row.get("smiles"), row.get("parent"))):
                yield SmilesRecord(table, line_number, smiles)


def _parse_native_row(directory: Path, row: dict[str, str], check_label: bool) -> Example:
    relative_path = PureWindowsPath(row["file"]).as_posix()  # a table written on Windows has backslashes
    candidates = directory / relative_path, directory / "images" / relative_path
    if (image := next(filter(Path.is_file, candidates), None)) is None:
        raise ValueError(f"there is no image {row['file']!r} in {directory}")
    if not row["smiles"] or (check_label and parse_smiles(row["smiles"]) is None):
        raise ValueError(f"{row['smiles']!r} is not a valid SMILES")
    if (inchi := row.get("inchi", "")) and not inchi.startswith("InChI="):
        raise ValueError(f"{inchi!r} is not a valid InChI; leave the cell blank if there is none")
    drawing = directory / "drawings" / f"{image.stem}.json"
    return Example(image, row["smiles"], inchi, drawing if drawing.is_file() else None)


def _parse_kaggle_row(directory: Path, row: dict[str, str], check_label: bool) -> Example:
    image_id = row["image_id"]
    example = Example(directory.joinpath("train", *image_id[:3], f"{image_id}.png"), "", row["inchi"])
    if not example.image.is_file():
        raise ValueError(f"there is no image {example.image}")
    if not example.inchi.startswith("InChI=") or (check_label and not example.smiles):
        raise ValueError(f"{example.inchi!r} is not a valid InChI")
    return example
