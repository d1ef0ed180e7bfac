"""The `inkmol reactions` command."""

from typing import Annotated

from typer import Option

from inkmol.cli import options
from inkmol.cli.batch import run_batch

FORMAT_HELP = "csv, tsv, jsonl, rdf, html or xlsx. Default: the extension of OUT."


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
    jobs: options.Jobs = None,
    gpu: options.Gpu = False,
    timeout: options.Timeout = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Read reaction schemes. Prints a table with a row for each reaction."""
    run_batch(**locals(), reactions=True)
