"""Time inkmol, another revision of it, OSRA and Imago in one run, with the accuracy next to each time.

    python scripts/benchmark/speed DIRECTORY... [--document FILE...] [--revision REV] [--only NAME...]

Requires Linux, Debian's osra, PyPI's epam.imago, and inkmol's extras mcp, train and web. Times are wall-clock
times on one core, and those of command-line programs include start-up.
"""

import argparse
import os
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

import batches
import interfaces
import pages
import scaling
import stages
import training
from common import CORES, BenchmarkInputs
from datasets import Kind, load_datasets, load_documents
from programs import prepare_version

BENCHMARKS = {
    "cold": batches.benchmark_cold_start,
    "batch": batches.benchmark_batch,
    "cores": batches.benchmark_two_cores,
    "calls": interfaces.benchmark_api_calls,
    "commands": interfaces.benchmark_commands,
    "stages": stages.benchmark_stages,
    "models": batches.benchmark_models,
    "pages": pages.benchmark_synthetic_pages,
    "documents": pages.benchmark_documents,
    "scaling": scaling.benchmark_scaling,
    "training": training.benchmark_training,
}


def parse_count(text: str) -> int:
    if (count := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {count}")
    return count


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    directory_help = "crops with labels.csv, figures with labels.jsonl, or a directory of such directories"
    parser.add_argument("directories", type=Path, nargs="+", metavar="DIRECTORY", help=directory_help)
    parser.add_argument("--document", type=Path, nargs="+", default=[], metavar="FILE", help="pages or PDFs")
    parser.add_argument("--revision", metavar="REV", help="a git revision to time beside the working tree")
    for option, default, description in (
        ("--sample", 200, "crops from each directory"),
        ("--figures", 30, "figures from each directory"),
        ("--osra-sample", 25, "crops of each sample that OSRA reads in a batch"),
        ("--rounds", 3, "runs of each batch"),
    ):
        parser.add_argument(
            option, type=parse_count, default=default, metavar="N", help=f"{description} (default: {default})"
        )
    parser.add_argument("--seed", type=int, default=0, help="the random seed of the samples")
    names = ", ".join(BENCHMARKS)
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS, metavar="NAME", help=names
    )
    return parser


def load_inputs(arguments: argparse.Namespace, temporary_directory: Path) -> BenchmarkInputs:
    """Return the inputs that `arguments` name. Raises OSError or ValueError."""
    labelled = (dataset for directory in arguments.directories for dataset in load_datasets(directory))
    datasets = [dataset.shuffle_items(arguments.seed) for dataset in labelled]
    datasets += [load_documents(arguments.document)] if arguments.document else []
    sizes = {
        Kind.CROPS: arguments.sample,
        Kind.FIGURES: arguments.figures,
        Kind.DOCUMENTS: len(arguments.document),
    }
    versions = [
        prepare_version(name, temporary_directory) for name in dict.fromkeys((None, arguments.revision))
    ]
    for path in (path for dataset in datasets for path in dataset.paths):
        path.read_bytes()  # warms the page cache, so that the first program is not at a disadvantage
    return BenchmarkInputs(
        datasets, sizes, arguments.osra_sample, arguments.rounds, versions, temporary_directory
    )


def main() -> None:
    arguments = (parser := create_parser()).parse_args()
    if not (shutil.which("osra") and find_spec("imago")):
        parser.error("OSRA or Imago is missing: apt-get install osra, and pip install epam.imago")
    os.sched_setaffinity(0, CORES[-1:])  # every child process inherits the affinity
    os.environ.update(OMP_NUM_THREADS="1", OMP_THREAD_LIMIT="1")
    with tempfile.TemporaryDirectory() as temporary_directory:
        try:
            inputs = load_inputs(arguments, Path(temporary_directory))
        except (OSError, ValueError) as error:
            parser.error(str(error))
        for name in arguments.only:
            print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name](inputs)


if __name__ == "__main__":
    main()
