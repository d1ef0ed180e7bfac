"""The `inkmol read` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from inkmol.cli import options
from inkmol.cli.batch import run_batch

FORMAT_HELP = "csv, tsv, jsonl, sdf, smi, kaggle, html or xlsx. Default: the extension of OUT."
UNIQUE_HELP = "One row for each compound of a document, with all its pages, labels and properties."


def run_command(
    inputs: options.Inputs = None,
    output: options.Output = None,
    format_name: Annotated[str | None, Option("--format", metavar="F", help=FORMAT_HELP)] = None,
    from_list: options.FromList = None,
    clipboard: options.Clipboard = False,
    pages: options.Pages = None,
    password: options.Password = None,
    model: options.Model = None,
    abbreviations: options.Abbreviations = None,
    single: options.Single = False,
    unique: Annotated[bool, Option("--unique", help=UNIQUE_HELP)] = False,
    jobs: options.Jobs = None,
    gpu: options.Gpu = False,
    timeout: options.Timeout = None,
    scheduler: options.Scheduler = None,
    overlay: Annotated[
        Path | None, Option(metavar="DIR", help="Save each page in DIR, with its predictions drawn over it.")
    ] = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Read images of molecules. Prints the SMILES for one image, and otherwise a table."""
    run_batch(**locals())
