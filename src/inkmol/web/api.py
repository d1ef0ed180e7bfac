"""The routes of the HTTP API. Their docstrings are shown at /docs."""

import io
from collections.abc import AsyncIterator
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, File, Form, HTTPException, Request, Response, UploadFile
from fastapi.responses import JSONResponse, StreamingResponse

import inkmol
from inkmol.load import ARCHIVE_EXTENSIONS, EXTENSIONS, PageSelection, detect_file_type
from inkmol.load.limits import check_byte_count
from inkmol.reader import make_error_result
from inkmol.web import exports, schema, tasks
from inkmol.web.archives import unpack_archive
from inkmol.web.compounds import join_compounds
from inkmol.web.errors import TooManyPagesError, format_error, format_page_error
from inkmol.web.reactions import render_reactions
from inkmol.web.reading import Upload, format_records, format_review_page, iter_pages
from inkmol.web.service import TaskFailedError, WorkerService
from inkmol.web.stored_content import parse_content
from inkmol.write import Record, to_record

ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": schema.ErrorResponse, "description": description}
    for status, description in {
        400: "The form is malformed",
        401: "The token is missing or wrong",
        403: "The Host or Origin header is not allowed",
        408: "The upload timed out",
        413: "The upload exceeds the limit on bytes, pixels or pages",
        415: "The file is an archive",
        422: "The file cannot be read, or a field is invalid",
        503: "The server is busy",
        504: "The task timed out, or crashed a worker",
    }.items()
}
INTERNAL_TAG = "For the web page; may change in any release"

router = APIRouter(prefix="/api", responses=ERROR_RESPONSES)


async def _get_service(request: Request) -> WorkerService:
    return request.app.state.service


ServiceDep = Annotated[WorkerService, Depends(_get_service)]


async def _parse_upload(
    request: Request,
    service: ServiceDep,
    file: Annotated[UploadFile, File(description="An image, a PDF, or a Word or PowerPoint file.")],
    pages: Annotated[str, Form(description="Pages or slides, as in `1,3-5,9-`. Empty for all.")] = "",
    password: Annotated[str, Form(description="The password of an encrypted PDF.")] = "",
) -> Upload:
    if (file_count := len((await request.form()).getlist("file"))) > 1:
        raise ValueError(f"send one file in each request, not {file_count}")
    data = await file.read()
    await file.close()
    selection, file_type = PageSelection.parse(pages or None), detect_file_type(io.BytesIO(data))
    check_byte_count(len(data))
    if file_type.is_archive:
        raise HTTPException(415, "the server does not open archives: send their files, or use `inkmol read`")
    has_pages = file_type.has_pages
    page_count = await service.run_task(tasks.count_file_pages, data, password or None) if has_pages else None
    numbers = selection.select_pages(page_count)
    if len(numbers) > (limit := service.limits.max_page_count):
        raise TooManyPagesError(f"{len(numbers):,} pages are too many: choose up to {limit}, as in 1-{limit}")
    return Upload(data, file.filename or "", password or None, numbers)


UploadDep = Annotated[Upload, Depends(_parse_upload)]


@router.post("/read", tags=["Reading"], response_model=list[Record])
async def read(request: Request, service: ServiceDep, upload: UploadDep) -> JSONResponse:
    """Return every structure in a file, drawn or enumerated, as the records of `inkmol read --format jsonl`.

    A page that cannot be read gets a record with the status `error`. If no page can, the request fails.
    """
    records: list[Record] = []
    errors = []
    async for number, result in iter_pages(service, upload, format_records):
        if isinstance(result, Exception):
            errors.append(result)
            message = format_error(result)
            result = [to_record(make_error_result(message, upload.name, number, service.model_name))]
        records += result
        if await request.is_disconnected():
            break
    if len(errors) == len(upload.page_numbers):
        raise errors[0]
    return JSONResponse(records)


@router.get("/about", tags=["Reading"])
async def get_server_info(service: ServiceDep) -> schema.ServerInfo:
    """Return inkmol's version and the name of the model."""
    return schema.ServerInfo(version=inkmol.__version__, model=service.model_name)


@router.get("/extensions", tags=[INTERNAL_TAG])
async def list_extensions() -> list[str]:
    """Return the extensions of the files that the page accepts."""
    return [*EXTENSIONS, *ARCHIVE_EXTENSIONS]


@router.post("/pages", tags=[INTERNAL_TAG])
async def stream_pages(
    service: ServiceDep,
    upload: UploadDep,
    skip: Annotated[list[int] | None, Form(description="The pages that an earlier request read.")] = None,
    context: Annotated[list[UploadFile] | None, File(description="The `content` of such pages.")] = None,
) -> StreamingResponse:
    """Stream one line of JSON for each page as it is read, with its image and its review items."""
    remaining = upload._replace(page_numbers=[n for n in upload.page_numbers if n not in (skip or ())])
    contents = [parse_content(await file.read()) for file in context or ()]

    async def iter_lines() -> AsyncIterator[str]:
        async for number, page in iter_pages(service, remaining, format_review_page, contents):
            if isinstance(page, Exception):
                message, is_retryable = format_page_error(page), isinstance(page, TaskFailedError)
                page = schema.ReviewPage(number=number, message=message, is_retryable=is_retryable)
            page.count = len(upload.page_numbers)
            yield page.model_dump_json() + "\n"

    return StreamingResponse(iter_lines(), media_type="application/jsonl")


@router.post("/unpack", tags=[INTERNAL_TAG])
async def unpack_file(
    service: ServiceDep, file: UploadFile, password: Annotated[str, Form()] = ""
) -> list[schema.ArchiveMember]:
    """Return the files of a ZIP or tar archive that can be read."""
    arguments = (await file.read(), file.filename or "", password, service.limits.max_export_bytes)
    return await service.run_task(unpack_archive, *arguments)


@router.post("/box", tags=[INTERNAL_TAG])
async def read_box(service: ServiceDep, request: schema.BoxRequest) -> schema.ReviewItem:
    """Read a box that the user drew on a page as one structure."""
    return await service.run_task(tasks.read_box, request)


@router.post("/correct", tags=[INTERNAL_TAG])
async def correct_item(service: ServiceDep, request: schema.EditRequest) -> Response:
    """Apply one edit to a structure, and return the fields of its revision that can have changed."""
    revision = await service.run_task(tasks.correct_item, request, is_correction=True)
    return Response(revision.model_dump_json(), media_type="application/json")


@router.post("/join", tags=[INTERNAL_TAG])
async def join_items(service: ServiceDep, request: schema.JoinRequest) -> list[schema.RenderedRevision]:
    """Join the values of enumerated compounds to their corrected scaffold."""
    return await service.run_task(join_compounds, request, is_correction=True)


@router.post("/reactions", tags=[INTERNAL_TAG])
async def list_reactions(service: ServiceDep, document: schema.StoredDocument) -> list[schema.ReviewReaction]:
    """Return the reactions of a document that was read, with the corrections to its structures."""
    return await service.run_task(render_reactions, document)


@router.post("/alternatives", tags=[INTERNAL_TAG])
async def get_alternatives(service: ServiceDep, item: schema.ItemRequest) -> list[schema.RenderedRevision]:
    """Return the most probable other molecules for an item's image."""
    return await service.run_task(tasks.predict_alternatives, item)


@router.post("/rotate", tags=[INTERNAL_TAG])
async def rotate_item(service: ServiceDep, item: schema.ItemRequest) -> schema.ReviewItem:
    """Rotate an item's image by 90° clockwise, and read it in that orientation."""
    return await service.run_task(tasks.rotate_item, item)


@router.post("/export/{name}", tags=[INTERNAL_TAG])
async def export_items(
    service: ServiceDep, name: exports.ExportName, request: schema.ExportRequest
) -> Response:
    """Return a file of the items in the format `name`. A header names those that it leaves out."""
    parts = []
    async for _, part in service.map_tasks(exports.export_item, request.items, name):
        if isinstance(part, Exception):
            raise part
        parts.append(part)
    response = _make_download(
        await service.run_task(exports.join_parts, parts, name), *exports.OUTPUT_FILES[name]
    )
    response.headers["Inkmol-Omissions"] = quote(exports.describe_omissions(parts))
    return response


@router.post("/export/reactions/{name}", tags=[INTERNAL_TAG])
async def export_reactions(
    service: ServiceDep, name: exports.ReactionExportName, request: schema.ReactionExportRequest
) -> Response:
    """Return a file of the documents' reactions in the format `name`."""
    data = await service.run_task(exports.export_reactions, request, name)
    return _make_download(data, f"reactions.{name}", exports.REACTION_MEDIA_TYPES[name])


def _make_download(data: bytes, file_name: str, media_type: str) -> Response:
    return Response(data, 200, {"Content-Disposition": f'attachment; filename="{file_name}"'}, media_type)
