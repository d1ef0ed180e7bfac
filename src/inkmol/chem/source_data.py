"""The fields that structures and reactions carry over from their input."""

from dataclasses import dataclass, field
from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True, kw_only=True)
class SourceData:
    """What a result carries over from its input.

    Attributes:
        crop_png: The encoded `crop`, which takes a few percent of the memory of its pixels.
        input_columns: The other cells of the input's row in the table of `--from-list`, by column name.
    """

    crop_png: bytes = field(default=b"", compare=False, repr=False)
    input_columns: dict[str, str] | None = field(default=None, hash=False, repr=False)

    @property
    def crop(self) -> "Image.Image | None":
        """The upright image of the result's box and a small margin, or None if none was kept."""
        from PIL import Image

        return Image.open(BytesIO(self.crop_png)) if self.crop_png else None
