"""Shortens the loader's messages for the page. Workers import this module, and so it avoids FastAPI."""

import re

_LIBRARY_TEXT = re.compile(
    r"(?:(?<=broken or truncated)|(?<=cannot be rendered)|(?<=cannot unpack the file))(?::| \().*", re.DOTALL
)


def remove_library_text(message: str) -> str:
    """Return the loader's `message` without the decoder's own words, which follow the cause."""
    return _LIBRARY_TEXT.sub("", message)
