"""Labelled crops, labelled figures and documents, and the accuracy of predictions on each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from inkmol.chem.comparison import comparison_keys
from inkmol.core.table import stream_table
from inkmol.dataset.reader import Example, stream_examples
from inkmol.evaluate import judge

ANNOTATIONS_PATH = Path(__file__).parents[3] / "benchmarks/compounds.tsv"


class Kind(Enum):
    CROPS = "image"
    FIGURES = "figure"
    DOCUMENTS = "document"


class Item(NamedTuple):
    """A file and its molecules: one for a crop, and any number otherwise."""

    path: Path
    examples: Sequence[Example]


@dataclass(frozen=True)
class Dataset:
    name: str
    kind: Kind
    items: Sequence[Item]
    directory: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [item.path for item in self.items]

    def take_first(self, count: int) -> Self:
        """Return the first `count` items, which are a random sample once the dataset is shuffled."""
        return replace(self, items=self.items[:count])

    def shuffle_items(self, seed: int) -> Self:
        return replace(self, items=Random(seed).sample(self.items, len(self.items)))

    def describe_accuracy(self, predictions: Sequence[Sequence[str]]) -> str:
        """Score `predictions`, which hold the SMILES of each item. Only crops are compared with stereo."""
        pairs = list(zip(predictions, self.items, strict=True))
        if self.kind is Kind.CROPS:
            matches = [judge(".".join(smiles), item.examples[0].get_label_keys()) for smiles, item in pairs]
            exact, graph = (
                100 * sum(getattr(m, key) for m in matches) / len(pairs) for key in ("exact", "graph")
            )
            return f"{exact:5.1f}% exact, {graph:5.1f}% graph"
        found_count = expected_count = 0
        for smiles, item in pairs:
            expected = _compute_graph_keys([example.smiles for example in item.examples])
            found_count += len(expected & _compute_graph_keys(smiles))
            expected_count += len(expected)
        recall = f"{found_count} of {expected_count} labelled molecules found, " if expected_count else ""
        return f"{recall}{sum(map(len, predictions))} predicted"


def load_datasets(directory: Path) -> list[Dataset]:
    """Return the labelled `directory`, or each one in it. Raises ValueError if there is none."""
    datasets = []
    for path in [directory.resolve(), *sorted(directory.resolve().iterdir())]:
        if (path / "labels.jsonl").exists():
            dataset = Dataset(path.name, Kind.FIGURES, list(_iter_figures(path)), path)
        elif any((path / name).exists() for name in ("labels.csv", "train_labels.csv")):
            dataset = Dataset(
                path.name, Kind.CROPS, [Item(e.image, [e]) for e in stream_examples(path)], path
            )
        else:
            continue
        datasets.append(dataset)
    if not datasets:
        raise ValueError(f"neither {directory} nor a directory in it has labels.csv or labels.jsonl")
    return datasets


def load_documents(paths: Sequence[Path]) -> Dataset:
    """Return the files `paths`, with the compounds that ANNOTATIONS_PATH lists under their names."""
    rows = [row for _, row in stream_table(ANNOTATIONS_PATH, ("file", "smiles"))]
    items = [
        Item(path.resolve(), [Example(path, row["smiles"]) for row in rows if row["file"] == path.name])
        for path in paths
    ]
    return Dataset("documents", Kind.DOCUMENTS, items)


def _iter_figures(directory: Path) -> Iterator[Item]:
    """Each line of labels.jsonl has a `file`, and its `products` or the members of its `reactions`."""
    for line in (directory / "labels.jsonl").read_text("utf-8").splitlines():
        figure = json.loads(line)
        groups, path = [figure, *figure.get("reactions", ())], directory / figure["file"]
        members = (m for group in groups for role in ("reactants", "products") for m in group.get(role, ()))
        yield Item(path, [Example(path, member["smiles"]) for member in members])


def _compute_graph_keys(smiles: Sequence[str]) -> set[str]:
    return {keys.graph for keys in map(comparison_keys, smiles) if keys}
