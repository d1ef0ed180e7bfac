"""The command line, with one module for each command.

Commands import heavy libraries inside their functions, so that start-up and `--help` are fast.
"""

from typing import Annotated

import typer

import inkmol
from inkmol.cli import dataset, evaluate, mcp, reactions, read, serve, sheet, study, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would wrap messages in boxes, which breaks the copying of paths
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("read")(read.run_command)
app.command("reactions")(reactions.run_command)
app.command("serve")(serve.run_command)
app.command("mcp")(mcp.run_command)
app.command("evaluate")(evaluate.run_command)
app.command("dataset")(dataset.run_command)
app.command("train")(train.run_command)
app.command("study")(study.run_command)
app.command("sheet")(sheet.run_command)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"inkmol {inkmol.__version__}")
        raise typer.Exit


@app.callback()
def _define_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Convert images of molecules to SMILES, InChI and molfiles."""


def main() -> None:
    app(prog_name="inkmol")
