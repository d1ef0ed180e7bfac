"""The `inkmol study` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from inkmol.cli import options, terminal


def run_command(
    study_path: Annotated[Path, Argument(metavar="STUDY", help="A TOML file of runs and tables.")],
    jobs: options.Jobs = None,
) -> None:
    """Train many small models and compare them in tables. Repeat the command to resume."""
    options.limit_blas_threads()
    with terminal.require_extra("train"):
        from inkmol.parallel.workers import resolve_worker_count
        from inkmol.train.study.run import run_study

    terminal.configure_logging()
    with terminal.exit_on_error(terminal.EXIT_FAILURE):
        terminal.print_message(f"Done. See {run_study(study_path, jobs or resolve_worker_count(None))}")
