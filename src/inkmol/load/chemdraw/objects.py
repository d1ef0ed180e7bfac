"""The object tree of a CDX file, for the text, arrows and positions that RDKit's reader does not return."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from inkmol.core.geometry import Box
from inkmol.core.text import to_superscript
from inkmol.load.limits import MAX_CDX_DEPTH, MAX_CDX_OBJECTS, LoadError, TooLargeError

SIGNATURE = b"VjCD0100"
HEADER = SIGNATURE + b"\4\3\2\1" + bytes(10)  # the document's tag and identifier follow
UNITS_PER_POINT = 65536
_LONG_LENGTH = 0xFFFF  # a 32-bit length follows
_BOLD_FACE, _SCRIPT_FACES, _SUPERSCRIPT_FACE = 0x01, 0x60, 0x40


class Tag(IntEnum):
    """Properties, and from DOCUMENT on, objects."""

    REPRESENTS_PROPERTY = 0x000E
    POSITION = 0x0200
    POSITION_3D = 0x0201
    BOUNDING_BOX = 0x0204
    HEAD_3D = 0x0207
    TAIL_3D = 0x0208
    NODE_TYPE = 0x0400
    ELEMENT = 0x0402
    ISOTOPE = 0x0420
    CHARGE = 0x0421
    HYDROGEN_COUNT = 0x042B
    GENERIC_NICKNAME = 0x0433
    BOND_ORDER = 0x0600
    BOND_DISPLAY = 0x0601
    BOND_BEGIN = 0x0604
    BOND_END = 0x0605
    STYLED_TEXT = 0x0700
    UTF8_TEXT = 0x0709
    BOND_LENGTH = 0x0805
    GRAPHIC_TYPE = 0x0A00
    ARROW_TYPE = 0x0A02
    SYMBOL_TYPE = 0x0A07
    ARC_ANGLE = 0x0A21
    ARROWHEAD_TYPE = 0x0A2F
    ARROWHEAD_AT_HEAD = 0x0A35
    ARROWHEAD_AT_TAIL = 0x0A36
    NO_GO = 0x0A3B
    DOCUMENT = 0x8000
    PAGE = 0x8001
    FRAGMENT = 0x8003
    NODE = 0x8004
    BOND = 0x8005
    TEXT = 0x8006
    GRAPHIC = 0x8007
    EMBEDDED_OBJECT = 0x8009
    OBJECT_TAG = 0x8011
    ARROW = 0x8021


# RDKit's reader can loop forever if one of these has another size, in bytes.
_PROPERTY_SIZES: dict[int, tuple[int, ...]] = {
    Tag.POSITION: (8,),
    Tag.POSITION_3D: (12,),
    Tag.BOUNDING_BOX: (16,),
    **dict.fromkeys((Tag.NODE_TYPE, Tag.ELEMENT, Tag.ISOTOPE, Tag.CHARGE, Tag.HYDROGEN_COUNT), (1, 2, 4)),
    **dict.fromkeys((Tag.BOND_ORDER, Tag.BOND_DISPLAY, Tag.BOND_BEGIN, Tag.BOND_END), (1, 2, 4)),
}


class CdxObject(NamedTuple):
    """An object with its raw `properties` by tag. Positions are in points, with y pointing down."""

    tag: int
    identifier: int
    properties: dict[int, bytes]
    children: list["CdxObject"]

    def get_integer(self, tag: Tag, default: int = 0) -> int:
        """Return the property `tag`, or `default` if it is absent."""
        data = self.properties.get(tag)
        return int.from_bytes(data, "little", signed=True) if data else default

    def get_points(self, tag: Tag) -> list[complex]:
        """Return the point, or the two corners, in the property `tag`."""
        pairs = struct.iter_unpack("<2i", self.properties.get(tag, b""))
        return [complex(x, y) / UNITS_PER_POINT for y, x in pairs]

    def get_box(self) -> Box | None:
        """Return the stored bounding box, if there is one."""
        corners = self.get_points(Tag.BOUNDING_BOX)
        return Box.from_points((z.real, z.imag) for z in corners) if corners else None

    def get_children(self, tag: Tag) -> list["CdxObject"]:
        """Return the direct children with `tag`."""
        return [child for child in self.children if child.tag == tag]

    def iter_descendants(self, *leaf_tags: Tag) -> Iterator["CdxObject"]:
        """Yield all descendants in order, except those within objects that have one of `leaf_tags`."""
        for child in self.children:
            yield child
            if child.tag not in leaf_tags:
                yield from child.iter_descendants(*leaf_tags)

    def get_text_runs(self, tag: Tag = Tag.STYLED_TEXT) -> list[tuple[str, bool]]:
        """Return each styled run of the property `tag`, with Unicode superscripts, and whether it is bold."""
        tag = Tag.UTF8_TEXT if Tag.UTF8_TEXT in self.properties else tag
        data = self.properties.get(tag, b"")
        text_start = 2 + 10 * int.from_bytes(data[:2], "little")
        faces = {0: 0} | {start: face for start, _, face, *_ in struct.iter_unpack("<5H", data[2:text_start])}
        text, starts, runs = data[text_start:], sorted(faces), []
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            run = text[start:end].decode("utf-8" if tag is Tag.UTF8_TEXT else "cp1252", "replace")
            is_superscript = faces[start] & _SCRIPT_FACES == _SUPERSCRIPT_FACE
            runs.append((to_superscript(run) if is_superscript else run, bool(faces[start] & _BOLD_FACE)))
        return runs

    def get_label(self) -> str:
        """Return the text of a node."""
        runs = [run for text in self.get_children(Tag.TEXT) for run in text.get_text_runs()]
        return "".join(text for text, _ in runs or self.get_text_runs(Tag.GENERIC_NICKNAME)).strip()

    def serialise(self) -> bytes:
        """Return the object in the CDX format."""
        properties = (
            struct.pack("<HHI", tag, _LONG_LENGTH, len(data)) + data for tag, data in self.properties.items()
        )
        children = (child.serialise() for child in self.children)
        return b"".join([struct.pack("<Hi", self.tag, self.identifier), *properties, *children, b"\0\0"])


def parse_cdx(data: bytes) -> CdxObject:
    """Return the document in `data`, ignoring any bytes after it. Raises LoadError or struct.error."""
    document = CdxObject(Tag.DOCUMENT, 0, {}, [])
    stack, offset, object_count = [document], len(HEADER) + 6, 0
    while stack:
        (tag,), offset = struct.unpack_from("<H", data, offset), offset + 2
        if tag == 0:
            stack.pop()
        elif tag >= Tag.DOCUMENT:
            (identifier,), offset = struct.unpack_from("<i", data, offset), offset + 4
            stack[-1].children.append(child := CdxObject(tag, identifier, {}, []))
            stack.append(child)
            if (object_count := object_count + 1) > MAX_CDX_OBJECTS:
                raise TooLargeError(f"the ChemDraw object has over {MAX_CDX_OBJECTS:,} elements")
            if len(stack) > MAX_CDX_DEPTH:
                raise LoadError(f"the ChemDraw object is nested more than {MAX_CDX_DEPTH} levels deep")
        else:
            (length,), offset = struct.unpack_from("<H", data, offset), offset + 2
            if length == _LONG_LENGTH:
                (length,), offset = struct.unpack_from("<I", data, offset), offset + 4
            if length not in _PROPERTY_SIZES.get(tag, (length,)):
                raise LoadError(f"the ChemDraw object is broken: its property {tag:#06x} has {length} bytes")
            stack[-1].properties[tag], offset = data[offset : offset + length], offset + length
    return document
