"""Groups font files into families, and rasterises their glyphs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkmol.core.arrays import Ink

EM_PX = 44
FONT_SUFFIXES = (".ttf", ".otf", ".woff")
UNASSIGNED_CHARACTER = "\U000e0fff"  # every font draws its missing-glyph symbol for it

type FontFamily = dict[tuple[bool, bool], Path]  # by whether the font is bold, and whether it is italic


class GlyphBitmap(NamedTuple):
    """`left` and `top` are the offset of `ink` from the glyph's origin on the baseline, in pixels."""

    ink: Ink
    left: int
    top: int
    advance: float


def find_font_families(directories: Sequence[Path]) -> list[FontFamily]:
    """Return the families in each of `directories` that have a regular font, or raise ValueError."""
    families: dict[object, FontFamily] = defaultdict(dict)
    for index, directory in enumerate(directories):
        for path in sorted(path for path in directory.rglob("*") if path.suffix in FONT_SUFFIXES):
            name, style = (str(part).lower() for part in _load_font(path, EM_PX).getname())
            families[index, name]["bold" in style, "italic" in style or "oblique" in style] = path
    if not (complete := [family for family in families.values() if (False, False) in family]):
        raise ValueError(f"data.fonts holds no regular font: {', '.join(map(str, directories))}")
    return complete


@cache
def _load_font(path: Path, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px, layout_engine=ImageFont.Layout.BASIC)


@cache
def rasterise_glyph(path: Path, character: str, size_px: int) -> GlyphBitmap | None:
    """Return `character` in the font at `path`, with an em of `size_px`, or None if the font lacks it."""
    font = _load_font(path, size_px)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), character, 255, font, anchor="ls")
    glyph = GlyphBitmap(np.asarray(image), left, top, font.getlength(character))
    if character in (" ", UNASSIGNED_CHARACTER):
        return glyph
    missing = rasterise_glyph(path, UNASSIGNED_CHARACTER, size_px)
    return None if missing and np.array_equal(glyph.ink, missing.ink) else glyph
