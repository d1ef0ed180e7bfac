"""An SQLite index of labelled directories of any size, which gives training random access to their rows."""

import logging
import math
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random

import torch

from inkmol.core.arrays import Ink
from inkmol.dataset.reader import stream_examples
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.recognise.graph.scale import estimate_bond_length
from inkmol.recognise.sequence.notation.targets import make_canonical_target
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.train.images import load_first_page
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.sequence.pseudo_labels import generate_pseudo_labels

VALIDATION_INTERVAL = 50  # without `data.validation`, one labelled row in this many is held out
TABLES = ("training", "validation")

log = logging.getLogger(__name__)


class RowIndex:
    """The index of `config.data`, built once in `config.output`. `device` runs any pseudo-labelling.

    Raises ValueError if the directories have no usable row.
    """

    def __init__(self, config: SequenceConfig, device: torch.device) -> None:
        self._config, self._tokeniser = config, Tokeniser(config.model.notation)
        data, spec = config.data, config.model
        sources = [*data.labelled, *data.validation, *data.unlabelled]
        mtimes = [path.stat().st_mtime for source in sources for path in sorted(source.glob("*.csv"))]
        cache_key = repr((data, mtimes, spec.notation, spec.max_tokens, spec.framing))
        self._path = config.output / f"{zlib.crc32(cache_key.encode()):08x}.rows"
        if not self._path.exists():
            self._build_index(device)
        self._counts = [next(self._run_query(f"SELECT max(rowid) FROM {name}"))[0] or 0 for name in TABLES]
        if (data.has_images and not self._counts[0]) or (data.validation and not self._counts[1]):
            self._path.unlink()
            raise ValueError("no labelled row fits model.notation, model.max_tokens and data.longer_than")

    def load_row(self, sample_index: int, is_validation: bool) -> tuple[Ink, float | None, list[int]]:
        """Return an image, its bond length in pixels if `model.framing` needs it, and its tokens.

        As `sample_index` counts up, each epoch visits every row once: rows are stepped through with a random
        stride that is coprime to their count. `is_validation` selects the validation rows, unless the data
        set is too small to have any.
        """
        table_index = is_validation and self._counts[1] > 0
        row_count = self._counts[table_index]
        epoch, index = divmod(sample_index, row_count)
        rng, stride = Random(f"{self._config.seed}/{epoch}"), row_count * 2
        while math.gcd(stride, row_count) > 1:
            stride = rng.randrange(1, row_count)
        row_id = (index * stride + rng.randrange(row_count)) % row_count + 1
        query = f"SELECT * FROM {TABLES[table_index]} WHERE rowid = {row_id}"
        path, bond_length, text = next(self._run_query(query))
        return load_first_page(Path(path)).ink, bond_length, self._tokeniser.encode(text) or []

    def count_tokens(self) -> Counter[int]:
        """Return each token's count over the training rows."""
        rows = self._run_query("SELECT text FROM training")
        return Counter(token for (text,) in rows for token in self._tokeniser.encode(text) or ())

    def _run_query(self, query: str) -> Iterator[tuple]:
        """Open a connection for each query, because one cannot be shared with the data loader's processes."""
        with closing(sqlite3.connect(self._path)) as database:
            yield from database.execute(query)

    def _build_index(self, device: torch.device) -> None:
        """Write the index. Rows are held out by source index, so a later stage holds out the same."""
        config, data = self._config, self._config.data
        partial_path = self._path.with_suffix(".partial")
        partial_path.unlink(missing_ok=True)
        network = GraphNetwork(None, RuntimeOptions()) if config.model.framing.bond_length else None
        sources = [(self._iter_labels(data.labelled), 0 if data.validation else VALIDATION_INTERVAL)]
        sources.append((self._iter_labels(data.validation), 1))
        if data.unlabelled:
            sources.append((generate_pseudo_labels(data.unlabelled, config.start_from, device), 0))
        total_count = 0
        with closing(sqlite3.connect(partial_path)) as database, database:
            for table in TABLES:
                database.execute(f"CREATE TABLE {table} (image, bond_length, text)")
            for labels, interval in sources:
                for index, (path, text) in enumerate(labels, 1):
                    total_count += 1
                    if config.encode_label(text, self._tokeniser):
                        table = "validation" if interval and index % interval == 0 else "training"
                        row = str(path.absolute()), network and _measure_bond_length(path, network), text
                        database.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", row)
            message = "Using %d of %d rows; the rest are too long, too short or outside the vocabulary"
            log.info(message, database.total_changes, total_count)
        partial_path.replace(self._path)

    def _iter_labels(self, directories: Sequence[Path]) -> Iterator[tuple[Path, str]]:
        """Yield each image's path and its text in the model's notation, which is empty if there is none."""
        for directory in directories:
            log.info("Indexing %s", directory)
            for example in stream_examples(directory):
                if self._tokeniser.is_inchi and example.inchi:
                    yield example.image, example.inchi
                else:
                    target = make_canonical_target(example.smiles, inchi=self._tokeniser.is_inchi)
                    yield example.image, target.text if target else ""


def _measure_bond_length(path: Path, network: GraphNetwork) -> float | None:
    return estimate_bond_length(ImagePyramid(load_first_page(path).ink), network)
