"""Typesetting, glyph by glyph, so that the position of each character is known.

In markup, `^` makes the next character a superscript and `_` a subscript. After either, or alone, `~` makes
it italic. A double prime is one glyph, because its strokes are too close to be detected separately.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkmol.core.arrays import Ink
from inkmol.core.drawing import Script
from inkmol.core.geometry import Box

BOND_PX = 80  # the bond length on a canvas, about three times that of the network's input
FONT_DIRECTORY = Path(__file__).with_name("fonts")
SCRIPT_BY_PREFIX = {"": Script.BASE, "_": Script.SUB, "^": Script.SUPER}
ITALIC_SHEAR = 0.21
HANDWRITING_FAMILY = "handwriting"
# Some handwriting fonts lack these characters, which therefore always come from one that has them all.
FALLBACK_CHARACTERS, FALLBACK_FONT = "%−–′′·½°×", "handwriting_itim.woff"


class FontStyle(NamedTuple):
    """A font and its metrics.

    Attributes:
        font: the name of a file in FONT_DIRECTORY.
        cap_height: the height of a capital letter, in bond lengths.
        script_scale: the size of subscripts and superscripts relative to other characters.
        subscript_drop, superscript_rise: their offsets from the baseline, in cap heights.
        tracking: the extra space after each character, in cap heights.
        width_scale: the width of the glyphs relative to the font's design.
        has_stacked_scripts: whether a superscript is set above a preceding subscript rather than after it.
    """

    font: str
    cap_height: float
    script_scale: float
    subscript_drop: float
    superscript_rise: float
    tracking: float
    width_scale: float = 1.0
    has_stacked_scripts: bool = False


class Glyph(NamedTuple):
    """A rasterised character. `centre` is the position of the centre of `bitmap`, in canvas pixels."""

    character: str
    script: Script
    centre: complex
    bitmap: Ink


def sample_font(family: str, rng: Random) -> str:
    """Return the file name of a random font in `family`."""
    return rng.choice(_list_fonts(family))


def typeset_line(markup: str, font_style: FontStyle) -> list[Glyph]:
    """Return the visible glyphs of `markup` in `font_style`.

    The origin is at the start of the line, at half cap height.
    """
    return list(_typeset_glyphs(markup, font_style))


@lru_cache(maxsize=64)  # the labels of one image repeat, and an annotation is tried at several positions
def _typeset_glyphs(markup: str, font_style: FontStyle) -> tuple[Glyph, ...]:
    cap_height, width_scale = font_style.cap_height * BOND_PX, font_style.width_scale
    drops = {"": 0.0, "_": font_style.subscript_drop, "^": -font_style.superscript_rise}
    glyphs: list[Glyph] = []
    x = 0.0
    for prefix, italic_prefix, character in re.findall(r"([_^]?)(~?)(''|′′|.)", markup):
        height = round(cap_height * (font_style.script_scale if prefix else 1))
        bitmap, centre, advance = _rasterise_glyph(font_style.font, character, height, bool(italic_prefix))
        if bitmap.size and width_scale != 1:
            size = max(1, round(bitmap.shape[1] * width_scale)), len(bitmap)
            bitmap, centre = cv2.resize(bitmap, size), complex(centre.real * width_scale, centre.imag)
        if font_style.has_stacked_scripts and prefix == "^" and glyphs and glyphs[-1].script is Script.SUB:
            x = glyphs[-1].centre.real - centre.real
        if bitmap.size:
            centre += complex(x, cap_height * (0.5 + drops[prefix]))
            glyphs.append(Glyph(character, SCRIPT_BY_PREFIX[prefix], centre, bitmap))
        x += advance * width_scale + font_style.tracking * cap_height
    return tuple(glyphs)


def shift_glyphs(glyphs: list[Glyph], offset: complex) -> list[Glyph]:
    """Return `glyphs` translated by `offset` pixels."""
    return [Glyph(character, script, centre + offset, bitmap) for character, script, centre, bitmap in glyphs]


def compute_bounds(glyphs: list[Glyph]) -> Box:
    """Return the bounding box, in pixels, of `glyphs`, which must not be empty."""
    xs = [glyph.centre.real + side * glyph.bitmap.shape[1] for glyph in glyphs for side in (-0.5, 0.5)]
    ys = [glyph.centre.imag + side * glyph.bitmap.shape[0] for glyph in glyphs for side in (-0.5, 0.5)]
    return Box.from_corners(min(xs), min(ys), max(xs), max(ys))


def measure_label_width(parts: list[str], font_style: FontStyle) -> float:
    """Return the width, in bond lengths, of the label whose markup is `parts`, in `font_style`."""
    return compute_bounds(typeset_line("".join(parts), font_style)).width / BOND_PX


def measure_label_span(parts: list[str], font_style: FontStyle) -> float:
    """Return the distance, in bond lengths, between the first and last full-size glyphs of a label.

    `parts` is the label's markup, which is typeset in `font_style`.
    """
    glyphs = [glyph for glyph in typeset_line("".join(parts), font_style) if glyph.script is Script.BASE]
    return (glyphs[-1].centre.real - glyphs[0].centre.real) / BOND_PX


@cache
def _list_fonts(family: str) -> list[str]:
    return sorted(path.name for path in FONT_DIRECTORY.glob(f"{family}_*"))


@cache
def load_font(name: str, cap_height: int) -> ImageFont.FreeTypeFont:
    """Load the font file `name` at the size whose capitals are `cap_height` pixels high."""
    size = 100 * cap_height / _measure_cap_height(name)
    return ImageFont.truetype(FONT_DIRECTORY / name, size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _measure_cap_height(name: str) -> float:
    """Return the cap height, in pixels, of the font file `name` at size 100."""
    font = ImageFont.truetype(FONT_DIRECTORY / name, 100, layout_engine=ImageFont.Layout.BASIC)
    return -font.getbbox("H", anchor="ls")[1]


@lru_cache(maxsize=200_000)
def _rasterise_glyph(
    name: str, character: str, cap_height: int, is_italic: bool
) -> tuple[Ink, complex, float]:
    """Return the bitmap, its centre relative to the glyph's origin on the baseline, and the advance width."""
    needs_fallback = name.startswith(HANDWRITING_FAMILY) and character in FALLBACK_CHARACTERS
    font = load_font(FALLBACK_FONT if needs_fallback else name, cap_height)
    image = Image.new("L", (4 * cap_height, 4 * cap_height))
    draw = ImageDraw.Draw(image)
    x, y = float(cap_height), 2.5 * cap_height
    stroke_width = max(1, round(cap_height / 11))
    if character in ("⊕", "⊖"):
        radius = 0.55 * cap_height
        x, y, arm_length = x + radius + 1, y - cap_height / 2, radius * (0.6 + cap_height % 3 * 0.15)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=255, width=stroke_width)
        draw.line((x - arm_length, y, x + arm_length, y), 255, stroke_width)
        if character == "⊕":
            draw.line((x, y - arm_length, x, y + arm_length), 255, stroke_width)
        advance = 2.3 * radius
    elif character == "±":
        x, arm_length = x + 0.42 * cap_height, 0.36 * cap_height
        for bar_y in (y - 0.05 * cap_height, y - 0.56 * cap_height):
            draw.line((x - arm_length, bar_y, x + arm_length, bar_y), 255, stroke_width)
        draw.line((x, y - 0.22 * cap_height, x, y - 0.9 * cap_height), 255, stroke_width)
        advance = 0.84 * cap_height
    elif character == "•":
        radius = cap_height * (0.07 + cap_height % 5 * 0.035)
        draw.circle((x + radius + 2, y - cap_height / 2), radius, 255)
        advance = 2 * radius + 4
    else:
        draw.text((x, y), character, 255, font, anchor="ls")
        advance = font.getlength(character)
    if is_italic:
        shear = (1, ITALIC_SHEAR, -ITALIC_SHEAR * (y - cap_height / 3), 0, 1, 0)
        image = image.transform(image.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    left, top, right, bottom = image.getbbox() or (0, 0, 0, 0)
    centre = complex((left + right) / 2 - cap_height, (top + bottom) / 2 - 2.5 * cap_height)
    return np.array(image.crop((left, top, right, bottom))), centre, advance
