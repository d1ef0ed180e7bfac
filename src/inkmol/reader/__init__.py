"""The public entry point for reading in Python."""

from inkmol.reader.api import SINGLE_REACTIONS_MESSAGE, Pages, Reader, read, read_reactions
from inkmol.reader.errors import make_error_content, make_error_result

__all__ = [
    "SINGLE_REACTIONS_MESSAGE",
    "Pages",
    "Reader",
    "make_error_content",
    "make_error_result",
    "read",
    "read_reactions",
]
