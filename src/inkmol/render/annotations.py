"""Content around a structure: counterions, captions, legends, brackets, ruling lines and arrows."""

from dataclasses import replace
from random import Random

from inkmol.render import lexicon
from inkmol.render.atom_marks import draw_atom_marks, find_atom_sites
from inkmol.render.brackets import BracketShape, draw_bracket
from inkmol.render.canvas import Canvas
from inkmol.render.journal_text import sample_journal_caption
from inkmol.render.pen import Pen
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, FontStyle, compute_bounds, sample_font, shift_glyphs, typeset_line

SEARCH_STEP_COUNT = 40  # enough to pass the label of the outermost atom
CAPTION_FAMILIES = "roman roman roman-bold grotesque grotesque-bold serif mono italic".split()


def draw_annotations(canvas: Canvas, style: Style, rng: Random) -> None:
    """Draw random annotations in `style` in the blank parts of `canvas`, which already shows a structure."""
    font_style = style.font_style
    if sites := find_atom_sites(canvas):
        draw_atom_marks(canvas, sites, style, rng)
        for draw, directions, probability in (
            (_draw_plus_sign, (1, -1), 0.05),
            (_draw_reaction_arrow, (1, 1, -1, -1, 1j, -1j), 0.06),
            (_draw_bracketed_ion, (1, 1, 1, -1, 1j), 0.04),
            (_draw_text_block, (1j, 1j, 1j, 1), 0.08),
            (_draw_journal_caption, (1j, 1j, 1, 1, -1), style.sampling.journal_caption_probability),
            (_draw_adjacent_ruling, (1, -1, 1j, -1j), style.sampling.ruling_probability),
        ):
            if rng.random() < probability:
                direction = rng.choice(directions)
                outermost = max(sites, key=lambda site: (site.position / direction).real)
                offset = direction * 1j * rng.gauss(0, rng.choice((0.05, 0.4, 0.4))) * BOND_PX
                draw(canvas, outermost.position + offset, direction, style, rng)
    for _ in range(rng.choices((0, 2), (9, 1))[0]):
        _draw_unpaired_bracket(canvas, style, rng)
    if rng.random() < 0.25:
        markup = lexicon.sample_counterion(rng)
        _insert_text(
            canvas, markup, font_style if rng.random() < 0.7 else _replace_font(font_style, rng), rng
        )
    for _ in range(rng.choices((0, 1, 3), (14, 5, 1))[0]):
        markup = lexicon.sample_caption(rng)
        _insert_text(canvas, markup, rng.choice((font_style, _replace_font(font_style, rng))), rng)
    if rng.random() < 0.07:
        japanese_font = _replace_font(font_style, rng)._replace(font=sample_font("japanese", rng))
        _insert_text(canvas, lexicon.sample_japanese_text(rng), japanese_font, rng)
    if rng.random() < 0.06:
        _draw_ruling_or_arrow(canvas, style, rng)


def try_draw_text(canvas: Canvas, markup: str, font_style: FontStyle, centre: complex, margin: float) -> bool:
    """Draw `markup` in `font_style` at `centre` of `canvas`, and return whether it did.

    Nothing is drawn if there is ink within `margin` bond lengths.
    """
    if not (glyphs := typeset_line(markup, font_style)):  # the font has none of these characters
        return False
    glyphs = shift_glyphs(glyphs, centre - compute_bounds(glyphs).centre)
    return canvas.try_draw_label(glyphs, margin * BOND_PX)


def _replace_font(font_style: FontStyle, rng: Random) -> FontStyle:
    font = sample_font(rng.choice(CAPTION_FAMILIES), rng)
    return font_style._replace(font=font, cap_height=rng.uniform(0.28, 0.75))


def _sample_position(canvas: Canvas, rng: Random) -> complex:
    height, width = canvas.ink.shape
    return complex(rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height)


def _insert_text(canvas: Canvas, markup: str, font_style: FontStyle, rng: Random) -> None:
    """Draw `markup` at the first of five random positions that is blank."""
    for _ in range(5):
        if try_draw_text(canvas, markup, font_style, _sample_position(canvas, rng), rng.uniform(0.3, 0.6)):
            return


def _draw_plus_sign(canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random) -> None:
    """Draw the plus sign of a reaction: full size, and further from an atom than a charge is."""
    glyphs = typeset_line("+", rng.choice((style.font_style, _replace_font(style.font_style, rng))))
    canvas.try_draw_beside(glyphs, origin, direction, rng.uniform(0.35, 0.8) * BOND_PX, SEARCH_STEP_COUNT)


def _draw_journal_caption(
    canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random
) -> None:
    """Draw a caption close to the structure, in its font or in a bold one that may be larger."""
    font_style = style.font_style
    if family := rng.choice(("", "", "grotesque-bold", "grotesque-bold", "roman-bold")):
        cap_height = font_style.cap_height * rng.choice((1, 1, 1.3))
        font_style = font_style._replace(font=sample_font(family, rng), cap_height=cap_height)
    glyphs = typeset_line(sample_journal_caption(rng), font_style)
    canvas.try_draw_beside(glyphs, origin, direction, rng.uniform(0.22, 0.55) * BOND_PX, SEARCH_STEP_COUNT)


def _draw_adjacent_ruling(
    canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random
) -> None:
    """Draw the solid or dashed edge of a frame or table, which almost touches the structure."""
    extent = direction * 1j * rng.uniform(2, 7) * BOND_PX
    half_size = complex(abs(extent.real), abs(extent.imag)) + rng.uniform(0.04, 0.4) * BOND_PX * (1 + 1j)
    if (centre := canvas.find_blank_position(origin, direction, half_size, SEARCH_STEP_COUNT)) is None:
        return
    pen = Pen(canvas, replace(style, line_width=style.line_width * rng.uniform(0.6, 1.6)), rng)
    if rng.random() < 0.5:
        pen.draw_dashed_line(centre - extent, centre + extent, rng.uniform(1, 3))
    else:
        canvas.draw_line(centre - extent, centre + extent, pen.width, level=rng.choice((255, 255, 140)))


def _draw_reaction_arrow(
    canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random
) -> None:
    """Draw a horizontal arrow, often as short as a bond, and sometimes reagents above or below it."""
    half_length = rng.uniform(0.3, rng.choice((0.8, 0.8, 2))) * BOND_PX
    half_size = half_length + rng.uniform(0.25, 0.6) * BOND_PX * (1 + 1j)
    if (centre := canvas.find_blank_position(origin, direction, half_size, SEARCH_STEP_COUNT)) is None:
        return
    extent = half_length * rng.choice((1, 1, 1, 1, -1))
    Pen(canvas, style, rng).draw_arrow(centre - extent, centre + extent)
    for side in (1j, -1j):
        if half_length > 0.6 * BOND_PX and rng.random() < 0.5:
            markup = lexicon.format_formula(", ".join(rng.sample(lexicon.REAGENTS, rng.randint(1, 2))))
            glyphs = typeset_line(markup, style.font_style)
            canvas.try_draw_beside(glyphs, centre, side, rng.uniform(0.12, 0.3) * BOND_PX)


def _draw_bracketed_ion(
    canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random
) -> None:
    """Draw an ion with a count, in brackets that are either characters or taller lines with keypoints."""
    ion, count, font_style = lexicon.sample_ion(rng), "_" + rng.choice("2223334n"), style.font_style
    margin = rng.uniform(0.25, 0.5) * BOND_PX
    if rng.random() < 0.4:
        glyphs = typeset_line(rng.choice(("[{}]", "[{}]", "({})")).format(ion) + count, font_style)
        canvas.try_draw_beside(glyphs, origin, direction, margin, SEARCH_STEP_COUNT)
        return
    box = compute_bounds(glyphs := typeset_line(ion, font_style))
    half_width = box.width / 2 + rng.uniform(0.08, 0.22) * BOND_PX
    half_spine = 1j * max(box.height / 2, 0.7 * font_style.cap_height * BOND_PX) * rng.uniform(1.25, 1.9)
    half_size = half_width + half_spine + margin * (1 + 1j)
    if (centre := canvas.find_blank_position(origin, direction, half_size, SEARCH_STEP_COUNT)) is None:
        return
    canvas.draw_label(shift_glyphs(glyphs, centre - box.centre))
    shape = BracketShape(half_spine, rng.uniform(0.07, 0.16) * BOND_PX, is_square=rng.random() < 0.8)
    for side in (-1, 1):
        draw_bracket(canvas, centre + side * half_width, shape, side < 0, style.line_width * BOND_PX)
    canvas.try_draw_beside(
        typeset_line(count, font_style), centre + half_width + half_spine, 1, 0.04 * BOND_PX
    )


def _draw_text_block(canvas: Canvas, origin: complex, direction: complex, style: Style, rng: Random) -> None:
    """Draw a legend, a molecular formula or a bulleted list, left-aligned, with one label per line."""
    if (selector := rng.random()) < 0.55:
        lines = lexicon.sample_legend(rng)
    elif selector < 0.9:
        lines = [lexicon.sample_molecular_formula(rng)]
    else:
        lines = [f"• {rng.choice(lexicon.WORDS)} = {lexicon.sample_number(rng)}" for _ in range(3)]
    font_style = rng.choice((style.font_style, style.font_style, _replace_font(style.font_style, rng)))
    pitch = 1j * font_style.cap_height * rng.uniform(1.8, 2.4) * BOND_PX
    rows = [shift_glyphs(typeset_line(line, font_style), pitch * row) for row, line in enumerate(lines)]
    box = compute_bounds([glyph for row in rows for glyph in row]).expand_by(rng.uniform(0.25, 0.6) * BOND_PX)
    half_size = complex(box.width, box.height) / 2
    if (centre := canvas.find_blank_position(origin, direction, half_size, SEARCH_STEP_COUNT)) is not None:
        for row in rows:
            canvas.draw_label(shift_glyphs(row, centre - box.centre))


def _draw_ruling_or_arrow(canvas: Canvas, style: Style, rng: Random) -> None:
    """Draw a table's ruling line across the whole canvas, or a reaction arrow."""
    direction, is_arrow = rng.choice((1, 1, -1, 1j)), rng.random() < 0.3
    extent = direction * (rng.uniform(0.9, 2) * BOND_PX if is_arrow else 2 * max(canvas.ink.shape))
    for _ in range(4):
        centre = _sample_position(canvas, rng)
        if canvas.is_blank(centre, complex(abs(extent.real), abs(extent.imag)) + 0.3 * BOND_PX * (1 + 1j)):
            start, end = centre - extent, centre + extent
            if is_arrow:
                Pen(canvas, style, rng).draw_arrow(start, end)
            else:
                canvas.draw_line(start, end, style.line_width * BOND_PX * rng.uniform(0.6, 2))
            return


def _draw_unpaired_bracket(canvas: Canvas, style: Style, rng: Random) -> None:
    """Draw one tall bracket beside the structure; a closing bracket also has a multiplier or a charge."""
    is_opening, half_spine = rng.choice((True, False)), 1j * rng.uniform(0.9, 4) * BOND_PX
    centre = _sample_position(canvas, rng) + half_spine * rng.choice((1, -1))
    if not canvas.is_blank(centre, half_spine + 0.4 * BOND_PX):
        return
    hook = rng.uniform(0.1, rng.choice((0.4, 0.8))) * BOND_PX
    width = max(0.02, style.line_width * rng.choice((1, 1, 0.55))) * BOND_PX
    draw_bracket(canvas, centre, BracketShape(half_spine, hook, rng.random() < 0.55), is_opening, width)
    if not is_opening:
        markup = rng.choice(("_n", "_m", "_2", "_3", "^+", "^2^+"))
        tip = centre + half_spine if markup.startswith("_") else centre - half_spine
        try_draw_text(canvas, markup, style.font_style, tip + 0.3 * BOND_PX, 0.02)
