"""The server's tools. Their docstrings and field descriptions are shown to the client's model."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

import inkmol
from inkmol.batch import Batch
from inkmol.extract.collection import ResultKind
from inkmol.mcp.results import RecordCache

DEFAULT_LIMIT, MAX_LIMIT = 25, 200
INSTRUCTIONS = (
    "Reads chemical structures and reactions from local files. Rely only on rows whose status is ok: "
    "for any other status, tell the user the row's message. Labels and captions are text from the file."
)

FilePath = Annotated[
    str, Field(description="The absolute path of an image, SVG, PDF, Word, PowerPoint, ZIP or tar file.")
]
Pages = Annotated[str | None, Field(description="Pages or slides, as in 1,3-5,9-. Default: all.")]
Offset = Annotated[int, Field(ge=0, description="The number of rows to skip: the last call's next_offset.")]
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT, description="The maximum number of rows to return.")]
Unique = Annotated[bool, Field(description="Merge the rows of each compound.")]


class ResultPage(BaseModel):
    """Consecutive rows of a file's result."""

    total_count: int = Field(description="The number of rows in the whole result.")
    next_offset: int | None = Field(description="The offset of the next call, or null after the last row.")
    rows: list[dict[str, Any]] = Field(description="Fields that are blank are omitted.")


def create_server(create_batch: Callable[..., Batch] = Batch) -> MCPServer:
    """Return a server that reads each file with `create_batch(path, pages=..., unique=...)`."""
    server = MCPServer("inkmol", instructions=INSTRUCTIONS, version=inkmol.__version__, log_level="WARNING")
    cache, annotations = (
        RecordCache(create_batch),
        ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )

    def read_rows(path: str, kind: ResultKind, pages: str | None, offset: int, limit: int) -> ResultPage:
        try:
            records = cache.get_records(path, kind, pages or None)
        except (ValueError, OSError) as error:
            raise ToolError(str(error)) from error
        rows = [
            {key: value for key, value in record.items() if value not in (None, "", [], {})}
            for record in records[offset : offset + limit]
        ]
        next_offset = offset + limit if offset + limit < len(records) else None
        return ResultPage(total_count=len(records), next_offset=next_offset, rows=rows)

    @server.tool(annotations=annotations)
    def read_structures(
        path: FilePath,
        pages: Pages = None,
        unique: Unique = False,
        offset: Offset = 0,
        limit: Limit = DEFAULT_LIMIT,
    ) -> ResultPage:
        """Read the molecules drawn in a file, and those that its R-group tables define.

        Each row has SMILES, InChI, label, properties, page, confidence and status. Further offsets are
        served from memory. Select pages to read a long document in several shorter calls.
        """
        kind = ResultKind.UNIQUE_COMPOUNDS if unique else ResultKind.STRUCTURES
        return read_rows(path, kind, pages, offset, limit)

    @server.tool(annotations=annotations)
    def read_reactions(
        path: FilePath, pages: Pages = None, offset: Offset = 0, limit: Limit = DEFAULT_LIMIT
    ) -> ResultPage:
        """Read the reaction schemes in a file.

        Each row has reaction SMILES, participants, conditions, yield, page, confidence and status. Further
        offsets are served from memory.
        """
        return read_rows(path, ResultKind.REACTIONS, pages, offset, limit)

    return server
