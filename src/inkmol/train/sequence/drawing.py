"""Draws a training image of a whole molecule, in a random orientation and one of the configured styles."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import PLACEHOLDER, BondKind
from inkmol.core.geometry import Box
from inkmol.core.molecule_layout import Layout
from inkmol.render import lexicon
from inkmol.render.annotations import try_draw_text
from inkmol.render.degradation import degrade_ink
from inkmol.render.depiction import Depiction, build_depiction, to_coordinates
from inkmol.render.painter import Painter
from inkmol.render.style import (
    STYLES,
    DegradationType,
    Style,
    sample_font_style,
    sample_source_style,
    sample_toolkit_style,
)
from inkmol.render.training_styles import sample_decimated_style
from inkmol.render.typeset import BOND_PX
from inkmol.train.sequence.abbreviations import Abbreviation, abbreviate_terminal_atoms
from inkmol.train.sequence.config import SequenceDataConfig
from inkmol.train.sequence.layout_variants import vary_layout

PATENT_SOURCE_RANGE = 0.0, 0.27
MARGIN_BONDS, CAPTION_OFFSET_BONDS = 0.9, 1.3
CHARACTER_WIDTH_CAPS = 0.95  # an upper bound of the mean, in cap heights
SCALE_FACTOR_EXPONENT = 0.5  # the estimate of a bond length follows only part of `Style.scale_factor`
ABBREVIATION_RATES = (0.15, 0.3, 0.6)


class MoleculeImage(NamedTuple):
    """`xy` (n × 2) locates the atoms of `layout` in `ink`, whose effective `bond_length` is in pixels."""

    layout: Layout
    ink: Ink
    xy: Floats
    bond_length: float
    abbreviations: Sequence[Abbreviation] = ()
    has_circles: bool = False


def sample_indigo_style(rng: Random) -> Style:
    """Sample a style like Indigo's default: thin lines, small sans-serif letters, and labelled methyls."""
    font_style = sample_font_style(rng, "grotesque", 0.25, 0.31)._replace(width_scale=1.0)
    return replace(
        sample_toolkit_style(rng),
        degradation=DegradationType.CLEAN,
        font_style=font_style._replace(
            tracking=rng.uniform(-0.04, 0.03), subscript_drop=rng.uniform(0.2, 0.4)
        ),
        line_width=rng.uniform(0.027, 0.04),
        double_gap=rng.uniform(0.17, 0.22),
        stacked_label_probability=1.0,
        show_methyls=1.0,
        circles=rng.random() < 0.75,
    )


STYLE_SAMPLERS = STYLES | {
    "decimated": sample_decimated_style,
    "indigo": sample_indigo_style,
    "patent": lambda rng: sample_source_style(rng, PATENT_SOURCE_RANGE),
}


def sample_style_name(data: SequenceDataConfig, rng: Random) -> str:
    """Sample one of `data.styles` by weight."""
    if isinstance(data.styles, str):
        return data.styles
    return rng.choices(list(data.styles), list(data.styles.values()))[0]


def draw_molecule(layout: Layout, data: SequenceDataConfig, rng: Random) -> MoleculeImage:
    """Draw a random variant of `layout`, as `data.styles` and `data.variants` specify."""
    variants, name = data.variants, sample_style_name(data, rng)
    layout = vary_layout(layout, variants, rng)
    if name == "rdkit":
        from inkmol.train.sequence.toolkit_drawing import draw_with_rdkit

        return MoleculeImage(layout, *draw_with_rdkit(layout, rng))
    style, is_publication = STYLE_SAMPLERS[name](rng), name in ("all", "patent")
    has_variables = any(PLACEHOLDER.fullmatch(atom.element) for atom in layout.atoms)
    style = replace(style, circles=style.circles and not has_variables)
    depiction = build_depiction(layout, style, rng)
    abbreviations: list[Abbreviation] = []
    for node, atom in zip(depiction.nodes, layout.atoms, strict=True):
        node.position = complex(atom.x, atom.y)
        if PLACEHOLDER.fullmatch(atom.element) and (name == "indigo" or rng.random() < 0.3):
            is_subscript = name == "indigo" or rng.random() < 0.3
            node.parts = [lexicon.format_formula(atom.element) if is_subscript else atom.element]
    if is_publication and rng.random() < variants.abbreviations:
        layout, abbreviations = abbreviate_terminal_atoms(layout, rng.choice(ABBREVIATION_RATES), rng)
    for parts, atoms in abbreviations:
        depiction.nodes[atoms[0]].parts = parts
    caption = _sample_caption(rng) if is_publication and rng.random() < variants.captions else ""
    if name == "indigo" and any(kind is BondKind.WEDGE or kind is BondKind.HASH for *_, kind in layout.bonds):
        caption = rng.choice(("Chiral", ""))
    canvas_ink, origin = _paint_depiction(depiction, caption, style, rng)
    ink = degrade_ink(canvas_ink, style, rng)
    scale = BOND_PX * np.divide(ink.shape, canvas_ink.shape)[::-1]
    xy = to_coordinates([complex(atom.x, atom.y) - origin for atom in layout.atoms]) * scale
    bond_length = scale[0] * style.scale_factor**SCALE_FACTOR_EXPONENT
    return MoleculeImage(layout, ink, xy.astype(np.float32), bond_length, abbreviations, style.circles)


def _paint_depiction(depiction: Depiction, caption: str, style: Style, rng: Random) -> tuple[Ink, complex]:
    """Return a canvas with `depiction` and any `caption` markup, and its origin in bond lengths."""
    corners = []
    for node in depiction.nodes:
        character_count = sum(character not in "_^" for character in "".join(node.parts))
        half_width = max(character_count - 1, 0) * CHARACTER_WIDTH_CAPS * style.font_style.cap_height
        corners += [(node.position.real + side * half_width, node.position.imag) for side in (-1, 1)]
    box = Box.from_points(corners)
    offset = rng.choice((-1, 1)) * (box.height / 2 + CAPTION_OFFSET_BONDS * rng.uniform(0.4, 1.2))
    centre = box.centre + complex(rng.uniform(-0.5, 0.5) * box.width, offset)
    corners += [(centre.real + side * 1.5, centre.imag) for side in (-1, 1) if caption]
    viewport = Box.from_points(corners).expand_by(MARGIN_BONDS + style.font_style.cap_height / 2)
    painter = Painter(depiction, viewport, style, rng)
    canvas = painter.draw_depiction()
    if caption:
        try_draw_text(canvas, caption, style.font_style, (centre - painter.origin) * BOND_PX, 0.3)
    return canvas.ink, painter.origin


def _sample_caption(rng: Random) -> str:
    return rng.choice((lexicon.sample_caption, lexicon.sample_compound_number))(rng)
