"""Tuned parameters of foreground extraction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LoadThresholds:
    """Levels run from 0 to 255, and `_strokes` are stroke widths.

    Ink: an image with less contrast than `min_ink_level` is blank. A stroke is coloured if its channels
    differ by `min_chroma_level`, and is raised to full strength from `min_colour_level`; weaker ones are
    colour fringes.

    A pale drawing has `min_pale_drawing_pixel_count` pixels, with gaps under `pale_gap_px`. Its largest
    component is `min_pale_drawing_strokes` wide and high, and under `max_pale_rule_fraction` of that is long
    horizontal or vertical lines.

    Panels differ from the page by `panel_contrast_level` in `panel_solid_fraction` of their area. Their short
    side is at least `panel_side_px`, and `panel_side_fraction` of the image's long side. A region is
    rectangular, or compact, if it fills that fraction of its minimum-area rectangle (an ellipse fills 0.79).
    One with strokes attached must be `min_panel_length_stroke_widths` long, or it may be a filled ring. A
    light panel on a dark surround is the page itself if it covers `panel_page_fraction` of the image.

    Content: local contrast that exceeds the noise by `texture_level` is texture, and by `edge_level` an edge.
    A region is continuous tone if texture covers over `max_texture_fraction` of it, or if that fraction times
    the range of its other levels is above `max_textured_range_level`.

    Micrographs have local contrast above `uniform_level` throughout, sides of at least `micrograph_side_px`
    after downsampling, and detail with a standard deviation of `min_micrograph_detail_level` and a skewness
    under `max_micrograph_skewness`. Texture on over `max_micrograph_fraction` of the image is noise.

    Photos are at least `photo_side_px` on each side (a smaller image is a crop, with smooth illumination),
    and no level covers `photo_mode_fraction` of them. Dark areas wider than `photo_ink_strokes` are shadows.
    The illumination is clipped at `photo_shadow_fraction` of its maximum, since dividing by less amplifies
    noise. A smooth area is paper from `photo_paper_fraction` of the image. In a printed area,
    `photo_print_fraction` of the ink is above `photo_print_level`.

    Fills (highlights and ring fills) have at least `fill_pixel_count` pixels within `fill_tolerance_level` of
    one colour; up to `fill_colour_count` colours are tried. Ink on a fill is above `fill_stroke_level`. A
    fill is background if ink covers `fill_overlap_fraction` of it or it is wider than `max_wedge_strokes`.
    Its channels are clipped at `fill_divisor_level` before dividing by them.

    Frames need content of `frame_side_px` on each side. They span `frame_span_fraction` of it, and cover
    `frame_side_fraction` of each side. A component is more than a line if its short side is over
    `frame_content_fraction` of its long side.
    """

    min_ink_level: int = 16
    min_chroma_level: int = 24
    min_colour_level: int = 96
    min_pale_drawing_pixel_count: int = 150
    min_pale_drawing_strokes: float = 12
    max_pale_rule_fraction: float = 0.6
    pale_gap_px: int = 31
    panel_contrast_level: int = 64
    panel_solid_fraction: float = 0.55
    panel_side_px: int = 24
    panel_side_fraction: float = 0.025
    panel_rectangle_fraction: float = 0.9
    panel_compact_fraction: float = 0.77
    min_panel_length_stroke_widths: float = 45
    panel_page_fraction: float = 0.25
    texture_level: int = 10
    edge_level: int = 32
    max_texture_fraction: float = 0.55
    max_textured_range_level: float = 12
    uniform_level: int = 2
    micrograph_side_px: int = 61
    max_micrograph_fraction: float = 0.95
    min_micrograph_detail_level: float = 8
    max_micrograph_skewness: float = 0.7
    photo_side_px: int = 700
    photo_mode_fraction: float = 0.4
    photo_ink_strokes: float = 9
    photo_shadow_fraction: float = 0.2
    photo_paper_fraction: float = 0.02
    photo_print_fraction: float = 1 / 7
    photo_print_level: int = 140
    fill_pixel_count: int = 24
    fill_tolerance_level: int = 24
    fill_colour_count: int = 10
    fill_stroke_level: int = 110
    fill_overlap_fraction: float = 0.02
    fill_divisor_level: int = 80
    max_wedge_strokes: float = 10
    frame_side_px: int = 48
    frame_span_fraction: float = 0.8
    frame_side_fraction: float = 0.9
    frame_content_fraction: float = 0.15


THRESHOLDS = LoadThresholds()
