"""The styles of the graph reader's training images, and their sampling weights."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from inkmol.render.sampling import (
    HAND_DRAWN_SAMPLING,
    JOURNAL_SAMPLING,
    LARGE_LABEL_SAMPLING,
    SMALL_LABEL_SAMPLING,
    THUMBNAIL_SAMPLING,
    TOOLKIT_MARKUSH_SAMPLING,
)
from inkmol.render.style import (
    DECIMATED_SOURCE_RANGE,
    DegradationType,
    Style,
    sample_font_style,
    sample_source_style,
    sample_style,
    sample_toolkit_style,
)
from inkmol.render.typeset import HANDWRITING_FAMILY, FontStyle, sample_font


def sample_hand_drawn_style(rng: Random) -> Style:
    """Sample a style like a photograph or scan of a drawing made with a pen."""
    uniform, line_width = rng.uniform, 0.024 * 4 ** rng.random()
    font_style = FontStyle(
        font=sample_font(HANDWRITING_FAMILY, rng),
        # Few distinct sizes keep the glyph cache effective; the canvas rescales each glyph anyway.
        cap_height=round(rng.triangular(0.2, 0.85, 0.48) * 16) / 16,
        script_scale=rng.choice((0.5, 0.625, 0.75, 0.875)),
        subscript_drop=uniform(0.1, 0.5),
        superscript_rise=uniform(0.45, 0.85),
        tracking=uniform(-0.05, 0.2),
        width_scale=uniform(0.8, 1.3),
    )
    is_scanned = line_width > 0.045 and rng.random() < 0.3
    return replace(
        sample_style(rng),
        degradation=DegradationType.SCAN if is_scanned else DegradationType.PHOTOGRAPH,
        font_style=font_style,
        line_width=line_width,
        double_gap=line_width + rng.triangular(0.045, 0.3, 0.1),
        inner_trim=uniform(0.0, 0.22),
        label_margin=rng.triangular(0.0, 0.3, 0.08),
        wedge_width=max(rng.triangular(0.15, 0.52, 0.27), line_width * 3),
        hash_spacing=max(uniform(0.11, 0.25), line_width * 2.3),
        has_centred_double_bonds=rng.random() < 0.4,
        has_crossing_gaps=rng.random() < 0.2,
        circles=rng.random() < 0.1,
        show_carbons=rng.choices((0.0, 0.15, 1.0), (24, 2, 1))[0],
        show_methyls=rng.choices((0.0, 0.5, 1.0), (7, 1, 2))[0],
        sampling=HAND_DRAWN_SAMPLING,
        roughness=uniform(0.3, 1.3),
    )


def sample_decimated_style(rng: Random) -> Style:
    """Sample one of the styles of `sample_style` that imitate the Bristol-Myers Squibb images."""
    style = sample_source_style(rng, DECIMATED_SOURCE_RANGE)
    font_style = style.font_style._replace(cap_height=rng.uniform(0.27, 0.35), width_scale=1.0)
    return replace(style, font_style=font_style, line_width=rng.uniform(0.033, 0.045), show_carbons=0.0)


def sample_journal_style(rng: Random) -> Style:
    """Sample a style like a journal's scheme, in regular or bold lines."""
    font_style = sample_font_style(rng, "grotesque " * 5 + "grotesque-bold " * 2 + "sans roman", 0.4, 0.6)
    line_width = rng.uniform(0.038, rng.choice((0.06, 0.075, 0.095)))
    return replace(
        _sample_undecimated_style(rng),
        degradation=DegradationType.SCREEN,
        font_style=font_style._replace(width_scale=1.0, tracking=rng.gauss(-0.005, 0.025)),
        line_width=line_width,
        double_gap=max(rng.uniform(0.16, 0.23), line_width + 0.1),
        inner_trim=rng.uniform(0.07, 0.16),
        label_margin=rng.uniform(0.04, 0.15),
        wedge_width=max(rng.uniform(0.18, 0.3), line_width * 2.8),
        hash_spacing=max(rng.uniform(0.13, 0.2), line_width * 2),
        show_methyls=rng.choice((0.0, 0.0, 0.0, 0.5)),
        show_carbons=rng.choices((0.0, 0.15), (12, 1))[0],
        has_circled_charges=rng.random() < 0.5,
        sampling=JOURNAL_SAMPLING,
    )


def sample_thumbnail_style(rng: Random) -> Style:
    """Sample a style like a journal's figure at screen resolution."""
    style = sample_journal_style(rng)
    return replace(style, degradation=DegradationType.THUMBNAIL, sampling=THUMBNAIL_SAMPLING)


def sample_toolkit_markush_style(rng: Random) -> Style:
    """Sample a toolkit style in which a few atoms are variables with long indices."""
    return replace(sample_toolkit_style(rng), sampling=TOOLKIT_MARKUSH_SAMPLING)


def sample_small_label_style(rng: Random) -> Style:
    """Sample a style like a toolkit's small images: thick lines, with small letters and charges."""
    style, line_width = sample_toolkit_style(rng), rng.uniform(0.02, 0.085)
    font_style = style.font_style._replace(
        cap_height=rng.uniform(0.19, 0.34), script_scale=rng.uniform(0.55, 0.8)
    )
    return replace(
        style,
        degradation=DegradationType.SCREEN,
        font_style=font_style,
        line_width=line_width,
        double_gap=max(style.double_gap, line_width + 0.08),
        label_margin=rng.uniform(-0.015, 0.08),
        wedge_width=max(style.wedge_width, line_width * 2.6),
        sampling=SMALL_LABEL_SAMPLING,
    )


def sample_large_label_style(rng: Random) -> Style:
    """Sample a style with large bold letters, which leave very little of a bond between two labels."""
    line_width = rng.uniform(0.06, 0.11)
    return replace(
        sample_toolkit_style(rng),
        degradation=rng.choice((DegradationType.SCREEN, DegradationType.SCAN)),
        font_style=sample_font_style(rng, "grotesque-bold grotesque-bold roman-bold sans", 0.5, 0.75),
        line_width=line_width,
        double_gap=line_width + rng.uniform(0.08, 0.2),
        label_margin=rng.uniform(0.03, 0.14),
        wedge_width=line_width * rng.uniform(2.6, 3.5),
        hash_spacing=line_width * rng.uniform(1.6, 2.2),
        sampling=LARGE_LABEL_SAMPLING,
        second_line_overhang=rng.choice((0, rng.uniform(0.05, 0.3), rng.uniform(0.05, 0.3))),
    )


def sample_wide_gap_style(rng: Random) -> Style:
    """Sample a style whose bonds stop far short of their labels."""
    style = _sample_undecimated_style(rng)
    font_style = style.font_style._replace(cap_height=min(style.font_style.cap_height, 0.42))
    return replace(style, font_style=font_style, label_margin=rng.uniform(0.22, 0.38), show_carbons=0.0)


# `sample_style` is itself a mixture, in which 19% of the styles are decimated.
TRAINING_STYLE_WEIGHTS: dict[Callable[[Random], Style], float] = {
    sample_style: 0.32,
    sample_hand_drawn_style: 0.21,
    sample_decimated_style: 0.15,
    sample_journal_style: 0.09,
    sample_thumbnail_style: 0.09,
    sample_small_label_style: 0.08,
    sample_toolkit_markush_style: 0.02,
    sample_large_label_style: 0.025,
    sample_wide_gap_style: 0.015,
}


def sample_training_style(rng: Random) -> Style:
    """Sample a style according to TRAINING_STYLE_WEIGHTS."""
    [sample] = rng.choices(list(TRAINING_STYLE_WEIGHTS), list(TRAINING_STYLE_WEIGHTS.values()))
    return sample(rng)


def _sample_undecimated_style(rng: Random) -> Style:
    while (style := sample_style(rng)).degradation is DegradationType.DECIMATED:
        pass
    return style
