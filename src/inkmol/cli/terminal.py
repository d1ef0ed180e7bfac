"""Messages and error exits. Messages go to standard error, since standard output is for results."""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import NoReturn

import typer

EXIT_FAILURE, EXIT_USAGE, EXIT_INTERRUPTED = 1, 2, 130


def print_message(message: str) -> None:
    """Print `message` as one line of plain text, so that a file name cannot inject terminal control codes."""
    print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in message), file=sys.stderr)


def print_status(file_name: str, page_number: int, status: str, message: str) -> None:
    """Print a result's `file_name`, `page_number` (unless it is 1), `status` and `message` as one line."""
    location = file_name if page_number == 1 else f"{file_name}, page {page_number}"
    print_message(f"{location}: {status}: {message}")


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, pluralised with "s": "1 page", "1,200 pages"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe_os_error(error: OSError) -> str:
    """Return the file name, if any, and the cause of `error`, without its errno."""
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


def configure_logging(level: int = logging.INFO) -> None:
    """Send inkmol's log records of at least `level` to standard error."""
    logger = logging.getLogger("inkmol")
    logger.setLevel(level)
    logger.handlers, logger.propagate = [logging.StreamHandler()], False


def exit_with_error(message: str, exit_code: int = EXIT_USAGE) -> NoReturn:
    """Print `message` to standard error, and end the command with `exit_code`."""
    print_message(f"inkmol: {message}")
    raise typer.Exit(exit_code)


@contextmanager
def exit_on_error(exit_code: int) -> Iterator[None]:
    """Turn errors from the input or the environment into a one-line message and `exit_code`."""
    try:
        yield
    except BrokenPipeError:
        raise  # as with `| head`; Typer exits without a message
    except OSError as error:
        exit_with_error(describe_os_error(error), exit_code)
    except BrokenExecutor:
        exit_with_error("a worker was killed, possibly out of memory; try a lower --jobs", exit_code)
    except ValueError as error:
        exit_with_error(str(error), exit_code)


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Exit with the command that installs the optional dependencies `extra`, if an import fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        exit_with_error(f"this command needs {error.name}: run pip install '.[{extra}]'")
