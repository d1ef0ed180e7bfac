"""Drawing styles: the conventions that are constant within one image."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from random import Random

from inkmol.render.sampling import DECIMATED_SAMPLING, EXPORTED_SAMPLING, SCREEN_SAMPLING, SamplingConfig
from inkmol.render.typeset import FontStyle, sample_font

MIN_HASH_SPACING_BONDS = 0.05  # closer hashes blur into a grey wedge
DECIMATED_SOURCE_RANGE = 0.35, 0.56
# Font families are sampled uniformly from such strings, so a repeated name has more weight.
ALL_FAMILIES = "grotesque grotesque grotesque-bold roman roman-bold sans serif mono humanist " * 3 + "italic"
TOOLKIT_FAMILIES = "humanist humanist grotesque grotesque roman sans"


class DegradationType(Enum):
    """The reproduction process that an image simulates."""

    CLEAN = auto()
    EXPORTED = auto()  # saved by a drawing program, in colour or binarised
    SCREEN = auto()
    THUMBNAIL = auto()  # a screen image with bonds of 8 to 18 pixels
    PHOTOGRAPH = auto()  # a screen image of a sheet that may be ruled or translucent
    SCAN = auto()
    FAX = auto()
    DECIMATED = auto()  # downsampled by dropping pixels, so that whole strokes can vanish


@dataclass(frozen=True)
class Style:
    """The conventions of one image. Widths, gaps, margins and spacings are in bond lengths.

    Attributes:
        double_gap: the distance between the two lines of a double bond.
        inner_trim: how much shorter the second line of a double bond is at each end.
        label_margin: the gap between a label and its bonds.
        has_centred_double_bonds: whether double bonds outside rings are symmetric about their axis.
        has_crossing_gaps: whether the rear one of two crossing bonds is interrupted.
        circles: whether aromatic rings are drawn with a circle.
        stacked_label_probability: that a label's hydrogens are written above or below the atom.
        show_methyls: the probability that a terminal carbon is labelled.
        show_carbons: the probability that any carbon is labelled.
        loose_charges: the probability that a charge is drawn apart from its atom's label.
        sampling: the probabilities of the content and augmentations that go with this style.
        roughness: 0 for print; for a hand drawing, from 0.3 (tidy) to 1.3 (hurried).
        second_line_overhang: how much longer the second line of a double bond between labels is at each end.
    """

    degradation: DegradationType
    font_style: FontStyle
    line_width: float
    double_gap: float
    inner_trim: float
    label_margin: float
    wedge_width: float
    hash_spacing: float
    has_centred_double_bonds: bool
    has_crossing_gaps: bool
    circles: bool
    stacked_label_probability: float
    show_methyls: float
    show_carbons: float
    loose_charges: float
    has_circled_charges: bool
    sampling: SamplingConfig
    roughness: float = 0.0
    second_line_overhang: float = 0.0

    @property
    def scale_factor(self) -> float:
        """The effective bond length as a fraction of the drawn one; below 1 where the font is small."""
        return min(max((self.font_style.cap_height / 0.38) ** 0.7, 0.75), 1.0)


def sample_style(rng: Random) -> Style:
    """Sample a printed style: any mix of conventions, or those of a patent, catalogue, toolkit or journal."""
    if rng.random() < 0.11:
        return sample_toolkit_style(rng)
    return sample_source_style(rng)


def sample_source_style(rng: Random, source_range: tuple[float, float] = (0, 1)) -> Style:
    """Sample a style whose source is chosen by a uniform number in `source_range`; by default, any source."""
    style = _apply_source_conventions(_sample_mixed_style(rng), rng.uniform(*source_range), rng)
    if style.degradation is DegradationType.SCAN and rng.random() < 0.08:  # heavy print: strokes merge
        style = replace(style, label_margin=rng.uniform(-0.07, 0.01))
        style = replace(style, double_gap=style.line_width + rng.uniform(0.045, 0.09))
    has_distinct_hashes = style.hash_spacing >= MIN_HASH_SPACING_BONDS
    sampling = {DegradationType.SCREEN: SCREEN_SAMPLING, DegradationType.DECIMATED: DECIMATED_SAMPLING}
    return replace(
        style,
        double_gap=max(style.double_gap, style.line_width + (0.075 if style.label_margin > 0.01 else 0.045)),
        wedge_width=max(style.wedge_width, style.line_width * 2.6),
        hash_spacing=max(style.hash_spacing, style.line_width * 1.6 * has_distinct_hashes),
        sampling=sampling.get(style.degradation, style.sampling),
    )


def sample_toolkit_style(rng: Random) -> Style:
    """Sample a style like the output of a chemistry toolkit: thin, clean lines and implicit carbons."""
    uniform = rng.uniform
    font_style = sample_font_style(rng, TOOLKIT_FAMILIES, 0.21, rng.choice((0.3, 0.48)))
    line_width = uniform(0.02, 0.065)
    return Style(
        degradation=DegradationType.EXPORTED,
        font_style=font_style._replace(
            script_scale=uniform(0.68, 0.85), tracking=uniform(-0.14, 0.06), width_scale=uniform(0.85, 1.1)
        ),
        line_width=line_width,
        double_gap=uniform(max(0.12, line_width + 0.085), 0.21),
        inner_trim=uniform(0.04, 0.17),
        label_margin=uniform(0.04, 0.16),
        wedge_width=uniform(0.18, 0.3),
        hash_spacing=uniform(0.1, 0.18) if rng.random() < 0.85 else 0.04,
        has_centred_double_bonds=rng.random() < 0.2,
        has_crossing_gaps=False,
        circles=False,
        stacked_label_probability=rng.choice((0.0, 1.0, 1.0, 1.0)),
        show_methyls=rng.choices((0.0, 1.0), (6, 1))[0],
        show_carbons=0.0,
        loose_charges=0.0,
        has_circled_charges=False,
        sampling=EXPORTED_SAMPLING,
    )


def sample_degraded_style(rng: Random) -> Style:
    """Sample a toolkit style with dropped pixels and speckle, as in the Bristol-Myers Squibb images."""
    style = replace(sample_toolkit_style(rng), degradation=DegradationType.DECIMATED)
    font_style = style.font_style._replace(cap_height=rng.uniform(0.35, 0.48))  # smaller would be illegible
    line_width = rng.uniform(0.045, 0.06)
    return replace(style, font_style=font_style, line_width=line_width, sampling=DECIMATED_SAMPLING)


STYLES = {"toolkit": sample_toolkit_style, "degraded": sample_degraded_style, "all": sample_style}


def _sample_mixed_style(rng: Random) -> Style:
    """Sample every convention independently, from its full range."""
    uniform, degradations = rng.uniform, (DegradationType.SCREEN, DegradationType.SCAN, DegradationType.FAX)
    return Style(
        degradation=rng.choices(degradations, (4, 5, 1))[0],
        font_style=sample_font_style(rng, ALL_FAMILIES, 0.26, 0.62),
        line_width=0.017 * 6 ** rng.triangular(0, 1, 0.5),
        double_gap=uniform(0.11, 0.26) if rng.random() < 0.9 else uniform(0.24, 0.36),
        inner_trim=rng.choice((0.0, uniform(0.05, 0.2), uniform(0.08, 0.16), uniform(0.08, 0.16))),
        label_margin=uniform(0.01, 0.15) if rng.random() < 0.9 else uniform(0.15, 0.25),
        wedge_width=uniform(0.13, 0.32),
        hash_spacing=uniform(0.07, 0.19),
        has_centred_double_bonds=rng.random() < 0.25,
        has_crossing_gaps=rng.random() < 0.5,
        circles=rng.random() < 0.06,
        stacked_label_probability=rng.choice((0.0, 0.9, 1.0, 1.0)),
        show_methyls=rng.choice((0.0, 0.0, 0.5, 1.0)),
        show_carbons=rng.choices((0.0, 0.15, 1.0), (16, 3, 1))[0],
        loose_charges=rng.choice((0.0, 0.3, 0.8)),
        has_circled_charges=rng.random() < 0.25,
        sampling=SamplingConfig(),
    )


def _apply_source_conventions(style: Style, selector: float, rng: Random) -> Style:
    """Return `style`, in most cases narrowed to the conventions of the source that `selector` chooses."""
    uniform = rng.uniform
    if selector < 0.27:  # patent office
        degradation, font_style = DegradationType.SCAN, sample_font_style(rng, "roman", 0.28, 0.48)
        style = replace(style, line_width=uniform(0.028, 0.058), double_gap=uniform(0.13, 0.22))
    elif selector < DECIMATED_SOURCE_RANGE[0]:  # catalogue
        font_style = sample_font_style(rng, "grotesque grotesque-bold", 0.42, 0.62)
        degradation, font_style = DegradationType.SCAN, font_style._replace(tracking=uniform(-0.13, 0.03))
        style = replace(style, line_width=uniform(0.06, 0.11), label_margin=uniform(0.06, 0.22))
    elif selector < DECIMATED_SOURCE_RANGE[1]:  # toolkit, decimated
        degradation = DegradationType.DECIMATED
        font_style = sample_font_style(rng, "humanist humanist humanist grotesque", 0.25, 0.37)
        style = replace(
            style,
            line_width=uniform(0.032, 0.05),
            double_gap=uniform(0.13, 0.21),
            inner_trim=uniform(0.08, 0.15),
            label_margin=uniform(0.07, 0.17),
            show_methyls=0.0,
            show_carbons=rng.choices((0.0, 0.1), (9, 1))[0],
            circles=False,
        )
    elif selector < 0.62:  # toolkit, on screen
        font_style = sample_font_style(rng, "humanist humanist grotesque", 0.21, 0.38)
        degradation, font_style = DegradationType.SCREEN, font_style._replace(tracking=uniform(-0.1, 0.03))
        style = replace(style, line_width=uniform(0.015, 0.055), hash_spacing=0.03 * 4 ** rng.random())
    elif selector < 0.7:  # journal
        font_style = sample_font_style(rng, "grotesque grotesque grotesque-bold", 0.42, 0.58)
        degradation, font_style = DegradationType.SCREEN, font_style._replace(width_scale=1.0)
        style = replace(style, line_width=uniform(0.038, 0.075), double_gap=uniform(0.16, 0.21))
        style = replace(style, show_carbons=0.0)
    else:
        return style
    return replace(style, degradation=degradation, font_style=font_style)


def sample_font_style(rng: Random, families: str, min_cap_height: float, max_cap_height: float) -> FontStyle:
    """Sample a font from the space-separated `families`, and its metrics.

    The cap height is from `min_cap_height` to `max_cap_height` bond lengths.
    """
    return FontStyle(
        font=sample_font(rng.choice(families.split()), rng),
        cap_height=rng.uniform(min_cap_height, max_cap_height),
        script_scale=rng.uniform(0.62, 0.82) if rng.random() < 0.93 else 1.0,
        subscript_drop=rng.uniform(0.15, 0.45) if rng.random() < 0.92 else 0.0,
        superscript_rise=rng.uniform(0.42, 0.75),
        tracking=rng.gauss(-0.005, 0.04) if rng.random() < 0.92 else rng.uniform(0.05, 0.35),
        width_scale=1.0 if rng.random() < 0.85 else rng.uniform(0.65, 1.2),
        has_stacked_scripts=rng.random() < 0.4,
    )
