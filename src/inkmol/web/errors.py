"""Maps exceptions to HTTP status codes and JSON error responses."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from inkmol.core.issues import describe_error
from inkmol.load import PasswordError, TooLargeError
from inkmol.web.library_text import remove_library_text
from inkmol.web.service import TaskFailedError

FIELD_HEADER = "Inkmol-Field"  # names the form field with which a rejected upload can succeed


class TooManyPagesError(TooLargeError):
    """An upload selects more pages than one request may read."""


FIELDS_BY_ERROR: dict[type[Exception], str] = {PasswordError: "password", TooManyPagesError: "pages"}
STATUS_CODES: dict[type[Exception], int] = {  # the first matching type applies
    TooLargeError: 413,
    RequestValidationError: 422,
    ValueError: 422,
    TaskFailedError: 504,
    Exception: 500,
}


def make_error_response(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """Return `{"detail": detail}` with `status` and `headers`, replacing what UTF-8 cannot encode."""
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def format_error(error: Exception) -> str:
    """Return the client's message for `error`. A validation error names up to three invalid fields."""
    if isinstance(error, RequestValidationError):
        details = error.errors()[:3]
        fields = (".".join(key for key in detail["loc"][1:] if isinstance(key, str)) for detail in details)
        return "; ".join(f"{field or 'body'}: {d['msg']}" for field, d in zip(fields, details, strict=True))
    return str(error) if isinstance(error, ValueError | TaskFailedError) else describe_error(error)


def format_page_error(error: Exception) -> str:
    """Return the message for `error` that the web page displays. It has no text from a library."""
    if isinstance(error, ValueError | TaskFailedError | RequestValidationError):
        return remove_library_text(format_error(error))
    return "inkmol failed on it because of a bug; `inkmol read` gives the details for a report"


async def handle_error(request: Request, error: Exception) -> JSONResponse:
    """Convert an `error` that a route raised to its response."""
    status = next(status for error_type, status in STATUS_CODES.items() if isinstance(error, error_type))
    detail = format_error(error) if request.url.path == "/api/read" else format_page_error(error)
    field = FIELDS_BY_ERROR.get(type(error))
    return make_error_response(status, detail, {FIELD_HEADER: field} if field else None)
