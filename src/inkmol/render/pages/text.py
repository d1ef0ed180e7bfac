"""Paragraphs and single lines of random text that resemble the text of a patent."""

from functools import lru_cache
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from inkmol.core.arrays import Ink
from inkmol.imaging.filters import threshold_above
from inkmol.render import lexicon, typeset
from inkmol.render.canvas import Canvas
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Label, Sprite, join_column
from inkmol.render.typeset import BOND_PX, FontStyle, load_font, sample_font

FAMILIES = "roman roman roman roman-bold grotesque grotesque grotesque-bold serif sans mono italic".split()
SYLLABLES = """
    the of and in to a is for with was re ac tion com pound mix ture so lu added stir red meth yl phen
    oxy amino chloro di tri pyr id ine car box amide ed ing ly (2- 4- 1,3- )- ] [ H-
""".split()
EM_DASH = "––"  # the packaged fonts have only the en dash
PROSE_SYLLABLE_COUNT = 23  # the leading SYLLABLES, which give English rather than chemical names
TEXT_BLOCK_COUNT = 300  # paragraphs are cropped from this many cached blocks of text
TEXT_BLOCK_CAP_HEIGHT_PX, TEXT_BLOCK_WIDTH_PX = 12, 1100


def sample_font_style(rng: Random, cap_height: float, *, is_sans: bool = False) -> FontStyle:
    """Return a random font whose capitals are `cap_height` bond lengths high; mostly sans if `is_sans`."""
    family = rng.choice(FAMILIES + ["grotesque"] * 20 * is_sans)
    font, tracking = sample_font(family, rng), rng.uniform(-0.02, 0.08)
    return FontStyle(
        font, cap_height, script_scale=0.7, subscript_drop=0.3, superscript_rise=0.55, tracking=tracking
    )


def render_line(markup: str, font_style: FontStyle, label: Label = Label.NONE) -> Sprite:
    """Render one line of `markup` in `font_style`, with the ground truth `label`."""
    if not (glyphs := typeset.typeset_line(markup, font_style._replace(cap_height=0.25))):
        return Sprite.from_size(1, 1)
    box = typeset.compute_bounds(glyphs)
    canvas = Canvas(round(box.width + 6), round(box.height + 6))
    canvas.draw_label(typeset.shift_glyphs(glyphs, complex(3 - box.x, 3 - box.y)))
    sprite = Sprite.from_ink(canvas.ink, label)
    return sprite.scale_by(font_style.cap_height / 0.25 * BOND_LENGTH_PX / BOND_PX)


def render_paragraph(rng: Random, max_width: float, cap_height: float) -> Sprite:
    """Render a paragraph up to `max_width` pixels wide, with capitals `cap_height` bond lengths high."""
    if rng.random() < 0.07:
        return _render_group_list(rng, max_width, cap_height)
    block, line_height = _render_text_block(rng.randrange(TEXT_BLOCK_COUNT))
    scale = cap_height * BOND_LENGTH_PX / TEXT_BLOCK_CAP_HEIGHT_PX
    line_count = rng.choice((1, 2, 3, 5, 8, 8))
    ink = np.tile(block, (1, 2))[: line_height * line_count, : round(max_width / scale)].copy()
    ink[-line_height:, round(ink.shape[1] * rng.uniform(0.08, 1)) :] = 0
    is_line = cv2.dilate(ink, np.ones((3, 2 * TEXT_BLOCK_CAP_HEIGHT_PX), np.uint8)) > 64
    return Sprite(ink, is_line * np.uint16(Label.PROSE)).scale_by(scale)


def sample_word(rng: Random) -> str:
    """Return a pseudo-word or a number, with optional punctuation."""
    if rng.random() < 0.14:
        template = rng.choice(("{}", "({}", "{})", "{},", "{}%", "({} g,", "{}H),"))
        return template.format(lexicon.sample_number(rng))
    syllables = SYLLABLES[: rng.choice((PROSE_SYLLABLE_COUNT, PROSE_SYLLABLE_COUNT, None))]
    word = "".join(rng.choices(syllables, k=rng.choice((1, 1, 1, 2, 2, 3, 6))))
    return rng.choices((word, word.capitalize(), word.upper(), word + ",", word + "."), (30, 3, 1, 2, 2))[0]


def sample_words(rng: Random, max_count: int) -> str:
    """Return 1 to `max_count` pseudo-words."""
    return " ".join(sample_word(rng) for _ in range(rng.randint(1, max_count)))


def sample_chemical_name(rng: Random) -> str:
    """Return a string that resembles a systematic name."""
    templates = ("{}-", "({}-", "{},3-", "(E)-{}-", "-{}-yl)", "[{}.1.0]", "", "", "")
    stems = "methyl phenyl cyclo propyl but hex oxy en amino chloro spiro".split()
    locants = (rng.choice(templates).format(rng.randint(1, 8)) for _ in range(9))
    return "".join(locant + rng.choice(stems) * (rng.random() < 0.7) for locant in locants)


def _sample_inline_group(rng: Random) -> str:
    """Return a group as typed in a claim's definition of a variable, with dashes as long as bonds."""
    linkers = rng.choices("CH2 CH2 O S NH C(=O) N(CH3) CH=CH C1-C4".split(), k=rng.randint(1, 3))
    return (
        rng.choice((EM_DASH, EM_DASH, "")) + EM_DASH.join(linkers) + rng.choice((EM_DASH, EM_DASH, "")) + ","
    )


def _render_group_list(rng: Random, max_width: float, cap_height: float) -> Sprite:
    """Render lines of typed groups with subscripts, which resemble structures more than other prose does."""
    font_style = sample_font_style(rng, cap_height)._replace(tracking=0)
    lines = (" ".join(_sample_inline_group(rng) for _ in range(7)) for _ in range(rng.randint(1, 6)))
    sprites = [render_line(lexicon.format_formula(line), font_style, Label.PROSE) for line in lines]
    block = join_column(sprites, cap_height * rng.uniform(0, 0.6), 0)
    return Sprite(*(layer[:, : round(max_width)] for layer in block))


@lru_cache(maxsize=TEXT_BLOCK_COUNT)
def _render_text_block(seed: int) -> tuple[Ink, int]:
    """Return a block of eight lines of text, and its line height in pixels."""
    rng, cap_height = Random(seed), TEXT_BLOCK_CAP_HEIGHT_PX
    is_japanese = rng.random() < 0.15
    font = load_font(sample_font("japanese" if is_japanese else rng.choice(FAMILIES), rng), cap_height)
    line_height = round(cap_height * rng.choice((rng.uniform(1.55, 2), rng.uniform(1.6, 3.6))))
    image = Image.new("L", (TEXT_BLOCK_WIDTH_PX, 8 * line_height))
    sample_term = (sample_chemical_name, _sample_inline_group, *[sample_word] * 3)[seed % 5]
    for row in range(8):
        samplers = rng.choices((sample_word, sample_term), (1, rng.choice((0.1, 1, 9))), k=34)
        words = (rng.choice(lexicon.JAPANESE_WORDS) if is_japanese else sample(rng) for sample in samplers)
        origin = 0, row * line_height + 1.2 * cap_height
        ImageDraw.Draw(image).text(origin, " ".join(words)[:200], 255, font, anchor="ls")
    ink = np.asarray(image)
    return threshold_above(ink, rng.uniform(50, 130)) if seed % 2 else ink, line_height
