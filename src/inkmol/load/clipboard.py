"""Reads the system clipboard."""

from io import BytesIO

from PIL import ImageGrab


def read_clipboard() -> bytes | list[str]:
    """Return the clipboard's image as a PNG, or the paths of copied files. Raises ValueError for neither."""
    try:
        content = ImageGrab.grabclipboard()
        if not content:
            raise ValueError("the clipboard holds no image")
        if isinstance(content, list):
            return content
        content.save(buffer := BytesIO(), "PNG")
    except (NotImplementedError, OSError) as error:
        raise ValueError(f"the clipboard is not available: {error}") from error
    return buffer.getvalue()
