"""The `Document`s for Word and PowerPoint files."""

from dataclasses import replace
from typing import BinaryIO
from xml.etree.ElementTree import Element

from inkmol.core.geometry import Box
from inkmol.load import limits
from inkmol.load.limits import LoadError, TooLargeError
from inkmol.load.office.content import load_graphic
from inkmol.load.office.graphics import Graphic, iter_graphics, parse_number
from inkmol.load.office.package import Package
from inkmol.load.office.slides import compose_slide
from inkmol.load.page import Document, Page
from inkmol.load.xml_tree import get_local_name

WORD_STORIES = ("footnotes", "endnotes", "comments", "header", "footer")  # these follow the body
DEFAULT_SLIDE_SIZE_EMU = {"cx": 9_144_000, "cy": 6_858_000}
SLIDE_SIDE_RANGE_EMU = (914_400, 51_206_400)  # what the standard allows


def open_office_document(file: BinaryIO) -> Document:
    """Open the Word or PowerPoint `file`. Raises LoadError."""
    package = Package(file)
    for kind, name, _ in package.read_relationships("").values():
        if kind == "officeDocument":
            root = package.read_xml(name)
            is_presentation = get_local_name(root.tag) == "presentation"
            return (Presentation if is_presentation else WordDocument)(package, name, root)
    raise LoadError("the document is broken: it has no main part")


class WordDocument(Document):
    """The part `name` of `package`, with the XML `root`. Word stores no pages, so each graphic is a page."""

    def __init__(self, package: Package, name: str, root: Element) -> None:
        relationships = package.read_relationships(name)
        self._package, self._graphics = package, list(iter_graphics(root, relationships))
        for kind in WORD_STORIES:
            for target in sorted({item.target for item in relationships.values() if item.kind == kind}):
                self._graphics += _list_graphics(package, target)
        if not self._graphics:
            raise LoadError("the document contains no images")

    def count_pages(self) -> int:
        """Return the number of graphics."""
        return limits.check_page_count(len(self._graphics), limits.MAX_OFFICE_PAGES)

    def load_page(self, number: int) -> Page:
        """Load the graphic with the 1-based `number`."""
        if isinstance(page := load_graphic(self._package, self._graphics[number - 1]), LoadError):
            raise page
        return replace(page, number=number)

    def close(self) -> None:
        """Free the package."""
        self._package.close()


class Presentation(Document):
    """The part `name` of `package`, with the XML `root`. Each slide is a page."""

    def __init__(self, package: Package, name: str, root: Element) -> None:
        relationships, size = package.read_relationships(name), root.find("{*}sldSz")
        slides = root.iterfind("{*}sldIdLst/{*}sldId")
        identifiers = [value for slide in slides for key, value in slide.items() if key.endswith("}id")]
        self._package = package
        self._slide_names = [
            relationships[key].target if key in relationships else key for key in identifiers
        ]
        sides = (parse_number(size, *item) for item in DEFAULT_SLIDE_SIZE_EMU.items())
        self._box = Box(0, 0, *(sorted([side, *SLIDE_SIDE_RANGE_EMU])[1] for side in sides))
        if not self._slide_names:
            raise LoadError("the presentation has no slides")

    def count_pages(self) -> int:
        """Return the number of slides."""
        return limits.check_page_count(len(self._slide_names), limits.MAX_OFFICE_PAGES)

    def load_page(self, number: int) -> Page:
        """Load the slide with the 1-based `number`."""
        graphics = _list_graphics(self._package, self._slide_names[number - 1])
        if len(graphics) > limits.MAX_SLIDE_GRAPHICS:
            raise TooLargeError(f"the slide has too many images: the limit is {limits.MAX_SLIDE_GRAPHICS}")
        loaded, errors, pixel_count = [], list[str](), 0
        for graphic in graphics:
            if isinstance(page := load_graphic(self._package, graphic), LoadError):
                errors.append(str(page))
                continue
            if (pixel_count := pixel_count + page.ink.size) > limits.MAX_GREY_PIXELS:
                raise TooLargeError(f"the slide's images have over {limits.MAX_GREY_PIXELS:,} pixels in all")
            loaded.append((page, graphic.frame))
            errors += page.errors
        if errors and not loaded:
            raise LoadError("; ".join(errors))
        return replace(compose_slide(loaded, self._box), number=number, errors=tuple(errors))

    def close(self) -> None:
        """Free the package."""
        self._package.close()


def _list_graphics(package: Package, name: str) -> list[Graphic]:
    return list(iter_graphics(package.read_xml(name), package.read_relationships(name)))
