"""The inputs and the output format that all speed benchmarks share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from datasets import Dataset, Kind
from programs import Inkmol, Timing

CORES = sorted(os.sched_getaffinity(0))


class BenchmarkInputs(NamedTuple):
    """`datasets` are whole and shuffled. `versions` has the working tree, and then any other revision."""

    datasets: Sequence[Dataset]
    sample_sizes: dict[Kind, int]
    baseline_sample_size: int
    round_count: int
    versions: Sequence[Inkmol]
    temporary_directory: Path

    def list_samples(self, *kinds: Kind) -> list[Dataset]:
        """Return the sample of each dataset of one of `kinds`, or of every dataset."""
        selected = (dataset for dataset in self.datasets if not kinds or dataset.kind in kinds)
        return [dataset.take_first(self.sample_sizes[dataset.kind]) for dataset in selected]

    def list_first_samples(self, *kinds: Kind) -> list[Dataset]:
        """Return the sample of the first dataset of each of `kinds` that has one."""
        return [sample for kind in kinds for sample in self.list_samples(kind)[:1]]


@contextmanager
def use_two_cores() -> Iterator[None]:
    os.sched_setaffinity(0, CORES[-2:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES[-1:])


def print_heading(dataset: Dataset) -> None:
    print(f"  {dataset.name}: time per {dataset.kind.value}, from {len(dataset.items)}", flush=True)


def print_time(name: str, seconds: float, details: str = "") -> None:
    print(f"    {name:36}{1000 * seconds:10.1f} ms  {details}".rstrip(), flush=True)


def print_timing(name: str, timing: Timing, dataset: Dataset, details: str = "") -> None:
    """Print the mean time for one item of `dataset`, the accuracy of `timing` on it, and `details`."""
    accuracy = dataset.describe_accuracy(timing.predictions)
    print_time(name, timing.seconds / len(dataset.items), "; ".join(filter(None, (accuracy, details))))
