"""The `inkmol sheet` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inkmol.cli import options
from inkmol.cli.terminal import EXIT_USAGE, exit_on_error, exit_with_error

SOURCES_HELP = "SMILES files, or directories of them. Default: randomly generated molecules."


def run_command(
    sources: Annotated[list[Path] | None, Argument(metavar="[SMILES_FILE]...", help=SOURCES_HELP)] = None,
    output: Annotated[Path, Option("--out", "-o", metavar="OUT", help="The image file.")] = Path("sheet.png"),
    count: Annotated[int, Option(metavar="N", min=1, max=400, help="The number of molecules.")] = 25,
    seed: options.Seed = 0,
    show_truth: Annotated[bool, Option("--truth", help="Mark the ground-truth points and bonds.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Render a contact sheet of training images."""
    from inkmol.render.contact_sheet import render_contact_sheet
    from inkmol.render.layout_generation import generate_layouts

    if output.exists() and not overwrite:
        exit_with_error(f"{output} exists; pass --overwrite to replace it")
    with exit_on_error(EXIT_USAGE):
        layouts = generate_layouts(sources or [], seed)
        render_contact_sheet(layouts, count, seed, truth=show_truth).save(output)
