"""Finds the images and embedded objects in DrawingML and VML markup, in document order.

Namespaces are ignored, since strict and transitional files differ in them. Lengths are in EMU.
"""

import cmath
import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from inkmol.core.geometry import AffineTransform
from inkmol.load.office.package import Relationship
from inkmol.load.xml_tree import get_local_name

EMU_PER_POINT = 12_700
SIDES = ("left", "top", "right", "bottom")
_OBJECT_TAGS = ("oleObj", "OLEObject", "objectEmbed", "objectLink")
_SKIPPED_TAGS = ("del", "moveFrom", "bg", "buBlip")  # tracked deletions, backgrounds and bullets
_LEAF_TAGS = ("imagedata", "oleObj")  # the graphics that can be elements without children
_TRUE = ("1", "true")


class Graphic(NamedTuple):
    """An `image`, or an `embedded` object with that image as its preview.

    `frame` maps the unit square to its position. `crop` is the fraction that is hidden at each of SIDES.
    """

    image: Relationship | None
    embedded: Relationship | None
    frame: AffineTransform
    crop: tuple[float, ...] = (0, 0, 0, 0)


def iter_graphics(
    element: Element,
    relationships: Mapping[str, Relationship],
    group: AffineTransform = AffineTransform(),  # noqa: B008
    frame: AffineTransform = AffineTransform(),  # noqa: B008
) -> Iterator[Graphic]:
    """Yield the graphics in `element`. `group` and `frame` are the transforms that it inherits."""
    if (name := get_local_name(element.tag)) in _SKIPPED_TAGS or not (len(element) or name in _LEAF_TAGS):
        return
    if (xfrm := element.find("{*}grpSpPr/{*}xfrm")) is not None:
        child_frame = _parse_rectangle(xfrm, "chOff", "chExt")
        group = _compose(_compose(group, _parse_frame(xfrm)), child_frame.inverse)
    elif xfrms := element.findall("{*}spPr/{*}xfrm") + element.findall("{*}xfrm"):
        frame = _compose(group, _parse_frame(xfrms[0]))
    elif "style" in element.attrib:
        frame = _parse_vml_style(element.attrib["style"])

    if name == "blipFill" and (blip := element.find("{*}blip")) is not None:
        crop = tuple(_parse_fraction(element.find("{*}srcRect"), side[0], 100_000) for side in SIDES)
        if image := next(filter(None, (_find_target(item, relationships) for item in blip.iter())), None):
            yield Graphic(image, None, frame, crop)
    elif name == "imagedata" and (image := _find_target(element, relationships)):
        yield Graphic(image, None, frame, tuple(_parse_fraction(element, f"crop{side}", 1) for side in SIDES))
    elif name == "tbl" and element.find("{*}tblGrid/{*}gridCol[@w]") is not None:  # Word's `w` is qualified
        for cell, cell_frame in _iter_cells(element, frame.origin):
            yield from iter_graphics(cell, relationships, group, cell_frame)
    else:
        branches = [list(iter_graphics(child, relationships, group, frame)) for child in element]
        graphics = [graphic for branch in branches for graphic in branch]
        objects = [item for item in (element, *element) if get_local_name(item.tag) in _OBJECT_TAGS]
        if name == "AlternateContent":  # each branch shows the same content
            yield from max(branches, key=lambda branch: sum(1 + bool(g.image) for g in branch), default=[])
        elif objects and name in ("oleObj", "object", "pict"):
            preview = graphics[0] if graphics else Graphic(None, None, frame)
            yield preview._replace(embedded=_find_target(objects[0], relationships))
        else:
            yield from graphics


def parse_number(element: Element | None, attribute: str, default: float = 0) -> float:
    """Return the decimal number at the start of `attribute` of `element`, or else `default`."""
    match = re.match(r"-?\d{0,15}\.?\d{1,15}", "" if element is None else element.get(attribute, ""))
    return float(match[0]) if match else default


def _find_target(element: Element, relationships: Mapping[str, Relationship]) -> Relationship | None:
    """Prefer an embedded copy to a link."""
    values = {get_local_name(key): value for key, value in element.items() if key.startswith("{")}
    identifier = next(filter(None, map(values.get, ("embed", "id", "link", "href"))), None)
    return relationships.get(identifier, Relationship("", identifier, False)) if identifier else None


def _parse_fraction(element: Element | None, attribute: str, denominator: int) -> float:
    """A negative crop is padding. The suffixes `%` and `f` replace `denominator`."""
    suffix = "" if element is None else element.get(attribute, "")[-1:]
    return max(parse_number(element, attribute), 0) / {"%": 100, "f": 65_536}.get(suffix, denominator)


def _parse_rectangle(xfrm: Element, offset_tag: str, extent_tag: str) -> AffineTransform:
    offset, extent = xfrm.find("{*}" + offset_tag), xfrm.find("{*}" + extent_tag)
    origin = complex(parse_number(offset, "x"), parse_number(offset, "y"))
    return AffineTransform(origin, parse_number(extent, "cx") or 1, 1j * (parse_number(extent, "cy") or 1))


def _parse_frame(xfrm: Element) -> AffineTransform:
    flips = xfrm.get("flipH") in _TRUE, xfrm.get("flipV") in _TRUE
    return _orient_frame(_parse_rectangle(xfrm, "off", "ext"), parse_number(xfrm, "rot") / 60_000, *flips)


def _parse_vml_style(style: str) -> AffineTransform:
    """Return only the orientation: VML is read in Word files, where positions are not used."""
    declarations = Element("style", dict(re.findall(r"\b(rotation|flip):\s*([^;]*)", style)))
    degrees = parse_number(declarations, "rotation") / (
        65_536 if "fd" in declarations.get("rotation", "") else 1
    )
    return _orient_frame(AffineTransform(), degrees, *(axis in declarations.get("flip", "") for axis in "xy"))


def _orient_frame(frame: AffineTransform, degrees: float, flips_x: bool, flips_y: bool) -> AffineTransform:
    """Flip `frame`, and then rotate it clockwise by `degrees`, about its centre."""
    rotation = cmath.rect(1, math.radians(degrees))
    x_axis, y_axis = rotation * frame.x_axis * (1 - 2 * flips_x), rotation * frame.y_axis * (1 - 2 * flips_y)
    return AffineTransform(complex(*frame(0.5, 0.5)) - (x_axis + y_axis) / 2, x_axis, y_axis)


def _compose(outer: AffineTransform, inner: AffineTransform) -> AffineTransform:
    origin, x_end, y_end = (complex(*outer(*inner(x, y))) for x, y in ((0, 0), (1, 0), (0, 1)))
    return AffineTransform(origin, x_end - origin, y_end - origin)


def _iter_cells(table: Element, origin: complex) -> Iterator[tuple[Element, AffineTransform]]:
    widths = [parse_number(column, "w") or 1 for column in table.iterfind("{*}tblGrid/{*}gridCol")]
    for row in table.iterfind("{*}tr"):
        height, corner = 1j * (parse_number(row, "h") or 1), origin
        for cell, width in zip(row.iterfind("{*}tc"), widths, strict=False):
            yield cell, AffineTransform(corner, width, height)
            corner += width
        origin += height
