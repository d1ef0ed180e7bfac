"""The `inkmol serve` command."""

import re
from contextlib import closing, suppress
from functools import partial
from typing import Annotated

from typer import Option

from inkmol.cli import options, terminal
from inkmol.cli.terminal import EXIT_FAILURE, EXIT_USAGE, exit_on_error, exit_with_error


def run_command(
    host: Annotated[str, Option(metavar="H", help="A non-loopback address requires a token.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 selects a free port.")] = 8000,
    token: Annotated[
        str | None, Option(metavar="TEXT", envvar="INKMOL_TOKEN", help="Default: generated if required.")
    ] = None,
    model: options.Model = None,
    abbreviations: options.Abbreviations = None,
    jobs: options.Jobs = None,
    gpu: options.Gpu = False,
) -> None:
    """Serve an HTTP API, and a web page for pasting, reviewing and correcting structures."""
    import secrets
    import socket

    options.limit_blas_threads()
    with terminal.require_extra("web"):
        from inkmol.web import app
    from inkmol.parallel.workers import resolve_worker_count
    from inkmol.reader import Reader
    from inkmol.web.access import is_local
    from inkmol.web.limits import ServerLimits
    from inkmol.web.service import WorkerService

    if token is not None and not re.fullmatch("[!-~]+", token):
        exit_with_error("--token must consist of printable ASCII characters, without spaces")
    try:
        listener = app.open_listener(host, port)
    except (OSError, UnicodeError) as error:
        exit_with_error(f"cannot listen on {host}, port {port}: {error}", EXIT_FAILURE)
    address, port = listener.getsockname()[:2]
    generated_token = None if token or is_local(address) else secrets.token_urlsafe(24)
    with exit_on_error(EXIT_USAGE):
        reader_factory = partial(Reader, model, abbreviations=abbreviations, gpu=gpu)
        service = WorkerService(reader_factory, resolve_worker_count(jobs), ServerLimits())
    with closing(service), suppress(KeyboardInterrupt):
        hostname = socket.gethostname() if address in ("0.0.0.0", "::") else address
        authority = f"[{hostname}]:{port}" if ":" in hostname else f"{hostname}:{port}"
        fragment = f"#token={generated_token}" if generated_token else ""
        terminal.print_message(f"Open http://{authority}/{fragment} in a browser. Ctrl-C stops the server.")
        app.make_server(app.create_app(service, token or generated_token)).run([listener])
