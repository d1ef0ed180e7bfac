"""The `inkmol dataset` command."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inkmol.cli import options
from inkmol.cli.progress import create_progress_bar
from inkmol.cli.terminal import EXIT_USAGE, exit_on_error, print_message


def run_command(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="SMILES files or PubChem's CID-SMILES, plain or gzip.")
    ],
    directory: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The directory to create.")],
    count: Annotated[int | None, Option(metavar="N", min=1, help="The maximum number of images.")] = None,
    max_cid: Annotated[int | None, Option(metavar="N", min=1, help="The highest PubChem CID to use.")] = None,
    max_atoms: Annotated[int, Option(metavar="N", min=2, help="Skip molecules with more atoms.")] = 90,
    markush: Annotated[
        float, Option(metavar="FRACTION", min=0, max=1, help="The fraction to convert to Markush structures.")
    ] = 0.5,
    style: Annotated[str, Option(metavar="NAME", help="toolkit, degraded or all.")] = "toolkit",
    split: Annotated[bool, Option(help="Split into train, validation and test directories.")] = True,
    exclude: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Skip the molecules of a SMILES file or labelled directory. Repeatable."),
    ] = None,
    drawings: Annotated[bool, Option("--drawings", help="Also write the ground-truth drawings.")] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Render molecules into labelled directories, for training and testing."""
    options.limit_blas_threads()
    import cv2

    from inkmol.chem.smiles_files import read_smiles_records
    from inkmol.dataset.build import build_dataset
    from inkmol.dataset.config import DatasetConfig
    from inkmol.parallel.workers import resolve_worker_count

    cv2.setNumThreads(1)
    worker_count = resolve_worker_count(jobs)
    # The total is often unknown, so the remaining time cannot be estimated.
    with exit_on_error(EXIT_USAGE), create_progress_bar(show_elapsed_time=True) as bar:
        for path in sources if max_cid else ():
            # Every CID exceeds -1, so a record has none. A pipe is not checked: it can be read only once.
            if path.is_file() and any(read_smiles_records(path, max_cid=-1)):
                print_message(f"warning: --max-cid does not apply to {path}, whose first row has no CID")
        advance_bar = partial(bar.advance, bar.add_task("Rendering", total=count))
        config = DatasetConfig(markush, max_atoms, style, count, max_cid, split, drawings, seed)
        summary = build_dataset(
            sources, directory, config, exclude=exclude or (), processes=worker_count, on_image=advance_bar
        )
    for split_name in sorted({name for name, _ in summary.written}):
        plain_count, markush_count = summary.written[split_name, False], summary.written[split_name, True]
        print_message(f"{directory / split_name}: {plain_count} plain, {markush_count} Markush")
    for line in summary.format_skip_messages():
        print_message(line)
    if count and summary.written.total() < count:
        print_message(f"the sources gave only {summary.written.total()} of the {count} images")
