"""The `inkmol train` command."""

import logging
import os
from pathlib import Path
from typing import Annotated

from typer import Argument

from inkmol.cli import terminal


def run_command(config_path: Annotated[Path, Argument(metavar="CONFIG", help="A TOML config file.")]) -> None:
    """Train or fine-tune a model. Repeat the command to resume from the last checkpoint."""
    with terminal.require_extra("train"):
        from inkmol.train import run

    with terminal.exit_on_error(terminal.EXIT_USAGE):
        config = run.read_config(config_path)
    is_main_rank = os.environ.get("RANK", "0") == "0"
    terminal.configure_logging(logging.INFO if is_main_rank else logging.WARNING)
    with terminal.exit_on_error(terminal.EXIT_FAILURE):
        run.train(config)
    if is_main_rank:
        terminal.print_message(f"Done. Read with --model {config.output}")
