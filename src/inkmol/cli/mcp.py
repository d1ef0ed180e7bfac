"""The `inkmol mcp` command."""

from contextlib import suppress
from functools import partial

from inkmol.cli import options, terminal


def run_command(
    model: options.Model = None,
    abbreviations: options.Abbreviations = None,
    password: options.Password = None,
    jobs: options.Jobs = None,
    gpu: options.Gpu = False,
    timeout: options.Timeout = None,
) -> None:
    """Serve tools for AI agents with the Model Context Protocol, on standard input and output."""
    batch_options = dict(locals())
    options.limit_blas_threads()
    with terminal.require_extra("mcp"):
        from inkmol.mcp.server import create_server
    from inkmol.batch import Batch

    with suppress(KeyboardInterrupt):
        create_server(partial(Batch, **batch_options)).run("stdio")
