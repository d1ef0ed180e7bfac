"""Rasterises SVG with resvg, which runs no scripts and has no network access."""

import re
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from inkmol.load.limits import LoadError
from inkmol.load.xml_tree import get_local_name, parse_xml

CSS_DPI = 96
ZOOM = 3
LONG_SIDE_RANGE_PX = (1000, 4000)
# It has the metrics of Arial. System fonts would make the result depend on the machine.
FONT_FAMILY = "inkmol-grotesque_1"
FONT_PATH = Path(__file__).parents[2] / "render" / "fonts" / "grotesque_1.ttf"
_PIXELS_PER_UNIT = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_EMBEDDED_IMAGE = re.compile(r"\s*data:image/(png|jpe?g|gif|webp)[;,]")


def render_svg(data: bytes) -> tuple[Image.Image, float]:
    """Return the SVG `data` as an image, and the image's pixels per CSS pixel. Raises LoadError."""
    root = parse_xml(data)
    if get_local_name(root.tag) != "svg":
        raise LoadError("the file is XML, but not SVG")
    for element in root.iter():
        if get_local_name(element.tag) in ("image", "feImage"):  # resvg would open a local path
            links = (value for key, value in element.items() if get_local_name(key) == "href")
            if not all(map(_EMBEDDED_IMAGE.match, links)):
                raise LoadError("the SVG refers to an image that is not an embedded PNG, JPEG, GIF or WebP")
    css_side = _measure_long_side(root)
    side = round(min(max(ZOOM * (css_side or 0), LONG_SIDE_RANGE_PX[0]), LONG_SIDE_RANGE_PX[1]))
    try:
        png = resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            width=side,
            height=side,
            dpi=CSS_DPI,
            skip_system_fonts=True,
            font_files=[str(FONT_PATH)],
            font_family=FONT_FAMILY,
            serif_family=FONT_FAMILY,  # the fallback for every family that is not found
        )
    except ValueError as error:
        raise LoadError(f"the SVG cannot be rendered: {error}") from error
    return Image.open(BytesIO(png)), side / css_side if css_side else 1.0


def _measure_long_side(root: ElementTree.Element) -> float | None:
    """Return the longer side in CSS pixels, from the size of `root` or else its viewBox."""
    view_box = re.split(r"[\s,]+", root.get("viewBox", "").strip())
    for lengths in ([root.get("width", ""), root.get("height", "")], view_box[2:]):
        matches = [re.fullmatch(r"(\d{0,9}\.?\d{1,20})(|px|pt|pc|in|cm|mm)", text) for text in lengths]
        if matches and all(matches):
            return max(float(match[1]) * _PIXELS_PER_UNIT[match[2]] for match in matches if match)
    return None
