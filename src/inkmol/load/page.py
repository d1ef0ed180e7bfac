"""A loaded page, and the interface of the backends that produce it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from inkmol.chem import Structure
from inkmol.core.arrays import Pixels
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.text import TextSpan
from inkmol.imaging.pyramid import ImagePyramid


class TextCell(NamedTuple):
    """A word of a document's text layer. `box` is in the pixels of `Page.ink`.

    A change of font splits a word. The text is `quarter_turns` anticlockwise from upright. A scan's OCR layer
    is not visible, and a word is not mapped if its font gives no Unicode for one of its characters.
    """

    text: str
    box: Box
    quarter_turns: int = 0
    is_bold: bool = False
    is_visible: bool = True
    is_mapped: bool = True


class ExactContent(NamedTuple):
    """What a ChemDraw object holds, in the pixels of `Page.ink`. An arrow is (tail, head, is_reversible)."""

    structures: tuple[Structure, ...]
    spans: tuple[TextSpan, ...]
    arrows: tuple[tuple[complex, complex, bool], ...]
    bond_length: float


class PagePart(NamedTuple):
    """An image or object on a slide, as a `page` whose ink `to_page` maps to the slide's ink."""

    page: "Page"
    to_page: AffineTransform


@dataclass(frozen=True, eq=False)
class Page:
    """One upright page, which stays valid after its document is closed.

    `number` counts from 1. `image` is grey (height, width) or RGB (height, width, 3), as a viewer shows it.
    `ink` is the foreground, (height × `stretch`, width), from 0 on the background to 255 in strokes;
    `stretch` makes the pixels of a fax square. `image_scale` holds the x and y factors from the input's units
    (points if `is_in_points`, otherwise its own pixels) to `image`. `text_cells` are in reading order.
    `parts` or `exact_content` are read instead of `ink`. `errors` name the content that could not be loaded.
    If `graphics_boxes` is set, `ink` holds only `text_cells` outside them.
    """

    number: int
    ink: Pixels
    image: Pixels
    stretch: float = 1.0
    image_scale: tuple[float, float] = (1.0, 1.0)
    is_in_points: bool = False
    text_cells: tuple[TextCell, ...] = ()
    parts: tuple[PagePart, ...] = ()
    exact_content: ExactContent | None = None
    errors: tuple[str, ...] = ()
    graphics_boxes: tuple[Box, ...] | None = None

    @cached_property
    def pyramid(self) -> ImagePyramid:
        """The resamplings of `ink`, which detection and recognition share."""
        return ImagePyramid(self.ink)

    @property
    def ink_scale(self) -> tuple[float, float]:
        """The x and y factors from the input's units to the pixels of `ink`."""
        return self.image_scale[0], self.image_scale[1] * self.stretch


class Document(Protocol):
    """An open input. Its methods raise LoadError."""

    def count_pages(self) -> int | None:
        """Return the number of pages, or None for a single-page format."""

    def load_page(self, number: int) -> Page:
        """Decode the page with the 1-based `number`."""

    def list_attachments(self) -> list[str]:
        """Return the names of the embedded files, which are not read."""
        return []

    def close(self) -> None:
        """Free the decoder's resources."""
