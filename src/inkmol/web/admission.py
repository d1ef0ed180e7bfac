"""Admission control: rejects oversized, slow and excess POST requests before their bodies are parsed."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkmol.web.errors import make_error_response
from inkmol.web.limits import ServerLimits

MULTIPART_OVERHEAD_BYTES = 4096


@dataclass
class _Quota:
    free_slot_count: int
    max_bytes: int

    def check_size(self, byte_count: int) -> None:
        if byte_count > self.max_bytes + MULTIPART_OVERHEAD_BYTES:
            raise HTTPException(413, f"the upload is too large: the limit is {self.max_bytes / 10**6:g} MB")


class AdmissionMiddleware:
    """Reads, corrections and exports have separate quotas, so that no type can starve the others."""

    def __init__(self, app: ASGIApp, limits: ServerLimits) -> None:
        self._app, self._timeout_s = app, limits.transfer_timeout_s
        corrections = _Quota(limits.max_concurrent_corrections, limits.max_upload_bytes)
        self._quotas = {
            "/api/correct": corrections,
            "/api/join": corrections,
            "/api/export/": _Quota(limits.max_concurrent_exports, limits.max_export_bytes),
            "": _Quota(limits.max_concurrent_reads, limits.max_upload_bytes),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        quota = next(quota for prefix, quota in self._quotas.items() if scope["path"].startswith(prefix))
        try:
            quota.check_size(int(Headers(scope=scope).get("content-length", 0)))
        except HTTPException as error:
            return await make_error_response(error.status_code, error.detail)(scope, receive, send)
        if not quota.free_slot_count:
            response = make_error_response(503, "the server is busy: try again", {"Retry-After": "1"})
            return await response(scope, receive, send)

        async def send_with_timeout(message: Message) -> None:
            await asyncio.wait_for(send(message), self._timeout_s)

        quota.free_slot_count -= 1
        try:
            with suppress(TimeoutError):
                await self._app(scope, self._limit_body(receive, quota), send_with_timeout)
        finally:
            quota.free_slot_count += 1

    def _limit_body(self, receive: Receive, quota: _Quota) -> Receive:
        """Wrap `receive` in the size limit and the timeout: a client may omit Content-Length, or stall."""
        byte_count, is_complete, deadline = 0, False, asyncio.get_running_loop().time() + self._timeout_s

        async def receive_within_limits() -> Message:
            nonlocal byte_count, is_complete
            try:
                async with asyncio.timeout_at(None if is_complete else deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"the upload took longer than {self._timeout_s:g} s") from None
            byte_count, is_complete = byte_count + len(message.get("body", b"")), not message.get("more_body")
            quota.check_size(byte_count)
            return message

        return receive_within_limits
