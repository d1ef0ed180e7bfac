"""Builds the ASGI application from the API, its docs, the static page and the middleware."""

import mimetypes
import socket
from pathlib import Path

import uvicorn
from fastapi import Depends
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

import inkmol
from inkmol.web.access import DOCS_PATH, AccessControlMiddleware
from inkmol.web.admission import AdmissionMiddleware
from inkmol.web.api import router
from inkmol.web.errors import STATUS_CODES, handle_error
from inkmol.web.service import WorkerService


def create_app(service: WorkerService, token: str | None = None) -> ASGIApp:
    """Return the application, which runs its tasks on `service`. The API requires `token`, if given."""
    # Windows may map .js to text/plain, which browsers refuse to execute.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPIOffline(DOCS_PATH, None, title="inkmol", version=inkmol.__version__, summary=inkmol.__doc__)
    app.state.service = service
    # AccessControlMiddleware checks the token. HTTPBearer only adds an input for it to the docs.
    app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [])
    app.router.default = StaticFiles(directory=Path(__file__).parent / "page", html=True)
    for error_type in STATUS_CODES:
        app.add_exception_handler(error_type, handle_error)
    return AccessControlMiddleware(AdmissionMiddleware(app, service.limits), token)


def open_listener(host: str, port: int) -> socket.socket:
    """Return a socket that listens on `host` and `port` (0 for any free port). Raises OSError."""
    family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)[0]
    listener = socket.create_server(address, family=family)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # avoids a 40 ms delay on small responses
    return listener


def make_server(app: ASGIApp) -> uvicorn.Server:
    """Return an HTTP server for `app`, not yet started."""
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1))
