"""Builds labelled directories from SMILES files in one streaming pass."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from inkmol.chem.smiles_files import SmilesRecord, read_smiles_records
from inkmol.dataset.config import DatasetConfig
from inkmol.dataset.examples import Sample, SkippedRecord, SkipReason, compute_molecule_key, generate_sample
from inkmol.dataset.molecule_index import MoleculeIndex
from inkmol.dataset.reader import read_molecules
from inkmol.dataset.split import CHUNK_SIZE, SPLITS, assign_splits
from inkmol.dataset.writer import DatasetWriter
from inkmol.parallel.pool import map_in_order


@dataclass
class BuildSummary:
    """`written` counts images by split name (empty without splits) and by whether they are Markush."""

    written: Counter[tuple[str, bool]] = field(default_factory=Counter)
    skipped: Counter[SkipReason] = field(default_factory=Counter)
    first_skipped: dict[SkipReason, SmilesRecord] = field(default_factory=dict)

    def record_skip(self, record: SmilesRecord, reason: SkipReason) -> None:
        """Count a skip for `reason`, and keep `record` as its example if it is the first."""
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, record)

    def format_skip_messages(self) -> list[str]:
        """Return one message for each reason for which records were skipped."""
        records = self.first_skipped.items()
        return [f"{self.skipped[reason]} skipped, {reason} (first: {first})" for reason, first in records]


def build_dataset(
    sources: Sequence[Path],
    output_directory: Path,
    config: DatasetConfig,
    *,
    exclude: Sequence[Path] = (),
    processes: int = 1,
    on_image: Callable[[], object] = lambda: None,
) -> BuildSummary:
    """Render the molecules of the SMILES files `sources` into `output_directory`, which appears atomically.

    `config` selects the molecules, the style and the splits. `exclude` names SMILES files or labelled
    directories whose molecules are omitted. The output is the same for any number of `processes`. `on_image`
    is called for each accepted image. Raises ValueError or OSError, naming the cause, for invalid input.
    """
    if os.path.lexists(output_directory):
        raise ValueError(f"{output_directory} exists; name a new output directory")
    for path in (*sources, *exclude):
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        if path in sources and path.is_dir():
            raise ValueError(f"{path} is a directory, and a source must be a file of SMILES")
    (parent := output_directory.parent).mkdir(parents=True, exist_ok=True)
    summary = BuildSummary()
    records = itertools.chain.from_iterable(read_smiles_records(path, config.max_cid) for path in sources)
    with TemporaryDirectory(prefix=f"{output_directory.name}.partial-", dir=parent) as staging:
        with (
            closing(MoleculeIndex(Path(staging, "molecules.sqlite"))) as index,
            closing(map_in_order(partial(generate_sample, config), enumerate(records), processes)) as results,
        ):
            _exclude_molecules(exclude, index, processes)
            samples = _select_samples(results, config, index, summary, on_image)
            _write_samples(samples, Path(staging, "dataset"), config, summary)
        if not summary.written:
            message = f"no molecule to draw in {', '.join(map(str, sources))}"
            raise ValueError("; ".join([message, *summary.format_skip_messages()]))
        Path(staging, "dataset").rename(output_directory)
    return summary


def _exclude_molecules(paths: Sequence[Path], index: MoleculeIndex, processes: int) -> None:
    """Raise ValueError for an invalid record, since its molecule could otherwise leak into the dataset."""
    records = itertools.chain.from_iterable(map(read_molecules, paths))
    with closing(map_in_order(_attach_key, records, processes)) as results:
        for record, key in results:
            if key is None:
                raise ValueError(f"{record} is not a valid SMILES, so it cannot be excluded")
            index.add_keys([key], SkipReason.EXCLUDED)


def _attach_key(record: SmilesRecord) -> tuple[SmilesRecord, str | None]:
    return record, compute_molecule_key(record.smiles)


def _select_samples(
    results: Iterable[Sample | SkippedRecord],
    config: DatasetConfig,
    index: MoleculeIndex,
    summary: BuildSummary,
    on_sample: Callable[[], object],
) -> Iterator[Sample]:
    """Yield each molecule once, until the plain and the Markush quotas of `config.count` are filled."""
    markush_count = config.count_markush(config.count or 0)
    quotas = {True: markush_count, False: (config.count or 0) - markush_count}
    for result in results:
        if isinstance(result, SkippedRecord):
            summary.record_skip(*result)
        elif reason := index.find_skip_reason(result.keys):
            summary.record_skip(result.record, reason)
        elif not config.count or quotas[bool(result.parent)]:
            index.add_keys(result.keys, SkipReason.REPEATED)
            on_sample()
            yield result
            quotas[bool(result.parent)] -= 1
            if not any(quotas.values()):
                return


def _write_samples(
    samples: Iterator[Sample], path: Path, config: DatasetConfig, summary: BuildSummary
) -> None:
    rng, image_ids = Random(config.seed), itertools.count(1)
    with ExitStack() as stack:
        splits = SPLITS if config.split else [""]
        writers = {split: stack.enter_context(closing(DatasetWriter(path / split))) for split in splits}
        while chunk := list(itertools.islice(samples, CHUNK_SIZE if config.split else 1)):
            for sample, split in zip(chunk, _split_chunk(chunk, rng) if config.split else [""], strict=True):
                name = f"{next(image_ids):08}"
                writers[split].add_example(name, sample.png, sample.label, sample.parent, sample.drawing)
                summary.written[split, bool(sample.parent)] += 1
            chunk.clear()  # frees this chunk before the next one is generated


def _split_chunk(chunk: list[Sample], rng: Random) -> list[str]:
    """Stratify by category, so that each split has the same proportion of Markush structures."""
    splits = {}
    for is_markush in False, True:
        fingerprints = [sample.fingerprint for sample in chunk if bool(sample.parent) == is_markush]
        splits[is_markush] = iter(assign_splits(fingerprints, rng))
    return [next(splits[bool(sample.parent)]) for sample in chunk]
