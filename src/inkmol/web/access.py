"""Access control: checks the Host, Origin and Authorization headers, and sets the security headers."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkmol.web.errors import make_error_response

API_PREFIX, DOCS_PATH = "/api/", "/docs"
CSP = "img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'; default-src 'self'"


def is_local(hostname: str) -> bool:
    """Return whether `hostname` is "localhost" or a loopback address."""
    with suppress(ValueError):
        return hostname == "localhost" or ip_address(hostname).is_loopback
    return False


class AccessControlMiddleware:
    """Without a `token`, serves only loopback host names, which prevents DNS rebinding.

    With a `token`, serves any host name: the static page holds no secret, and the API requires the token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_security_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers, path = MutableHeaders(scope=message), scope["path"]
                # Swagger UI starts from an inline script.
                headers["Content-Security-Policy"] = f"{CSP} 'unsafe-inline'" if path == DOCS_PATH else CSP
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Cache-Control"] = "no-store" if path.startswith(API_PREFIX) else "no-cache"
            await send(message)

        rejection = self._check_request(scope) if scope["type"] == "http" else None
        await (rejection or self._app)(scope, receive, send_with_security_headers)

    def _check_request(self, scope: Scope) -> Response | None:
        """Return the error response for a request that is not allowed, or else None."""
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if self._token is None and not is_local(_parse_hostname(host)):
            return make_error_response(403, f"the Host {host!r} is not local: use localhost, or set a token")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return make_error_response(403, f"the Origin {origin!r} does not match the Host {host!r}")
        if self._token is not None and scope["path"].startswith(API_PREFIX):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(token.encode(), self._token.encode()):
                detail = "the token is missing or wrong: send it as `Authorization: Bearer TOKEN`"
                return make_error_response(401, detail, {"WWW-Authenticate": "Bearer"})
        return None


def _parse_hostname(host_header: str) -> str:
    with suppress(ValueError):
        return "" if "@" in host_header else urlsplit(f"//{host_header}").hostname or ""
    return ""
