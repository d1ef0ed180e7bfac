"""The MCP server, through the SDK's client."""

import asyncio
import os
import sys
from pathlib import Path
from unittest.mock import Mock

import fakes
import pytest
from mcp import Client, StdioServerParameters
from office_files import make_cdx_fragment, make_cdx_graphic, make_chemdraw_docx

from inkmol.batch import Batch
from inkmol.mcp.server import create_server


def test_command_serves_reactions_over_stdio(tmp_path):
    objects = make_cdx_fragment("CCO"), make_cdx_graphic((90, 0), (30, 0)), make_cdx_fragment("CC=O", 120)
    (path := tmp_path / "scheme.docx").write_bytes(make_chemdraw_docx(*objects))
    arguments = ["-m", "inkmol", "mcp", "--jobs", "1"]

    async def call_tools():
        parameters = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(parameters) as client:
            return await client.list_tools(), await client.call_tool("read_reactions", {"path": str(path)})

    listing, result = asyncio.run(call_tools())
    assert [tool.name for tool in listing.tools] == ["read_structures", "read_reactions"]
    assert [row["reaction_smiles"] for row in result.structured_content["rows"]] == ["CCO>>CC=O"]


def read_structures(server, **arguments):
    async def call_tool():
        async with Client(server) as client:
            return await client.call_tool("read_structures", arguments)

    return asyncio.run(call_tool())


@pytest.mark.usefixtures("fake_model")
def test_paging_reads_a_file_once_until_it_changes():
    fakes.save_tiff("a.tif", [fakes.ETHANOL] * 3)
    server = create_server(create_batch := Mock(wraps=Batch))
    first = read_structures(server, path="a.tif", limit=2).structured_content
    last = read_structures(server, path="a.tif", limit=2, offset=first["next_offset"]).structured_content
    assert [row["page"] for row in first["rows"] + last["rows"]] == [1, 2, 3]
    assert (last["total_count"], last["next_offset"], create_batch.call_count) == (3, None, 1)
    fakes.save_tiff("a.tif", [fakes.ETHANOL] * 2)
    assert read_structures(server, path="a.tif").structured_content["total_count"] == 2


@pytest.mark.usefixtures("fake_model")
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"path": "-"}, "existing file"),
        ({"path": "."}, "existing file"),
        ({"path": "a.png", "pages": "0"}, "names no pages"),
        ({"path": "a.png", "limit": 0}, "limit"),
    ],
)
def test_bad_argument_is_a_tool_error(arguments, expected):
    Path("a.png").touch()
    result = read_structures(create_server(), **arguments)
    assert result.is_error and expected in result.content[0].text
