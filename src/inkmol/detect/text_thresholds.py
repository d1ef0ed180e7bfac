"""Tuned parameters of the detection of text lines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextLineThresholds:
    """The suffix `_letters` means letter heights, and `_level` ink from 0 to 255.

    Components: a pixel is foreground above `min_ink_level` and `min_ink_fraction` of the strongest ink
    within `contrast_window_px`. Their sizes are relative to the median letter of the page.

    Grouping: neighbours share `min_overlap_fraction` of the lower one's height, unless one is a script or
    a dot, and neither is `max_height_ratio` times as tall as the other or as the median. A group over
    `min_two_rows_letters` is two lines if a row of pixels has under `max_valley_fraction` of their ink.

    Prose: a line of `min_justified_letters` whose neighbour has both the same ends, or one of
    `min_ragged_letters` whose neighbour starts at the same x.
    """

    min_ink_level: int = 40
    min_ink_fraction: float = 0.36
    contrast_window_px: int = 7
    min_letter_px: int = 5
    max_letter_letters: float = 4.0
    min_horizontal_rule_letters: float = 4.5
    min_vertical_rule_letters: float = 3.5
    max_residue_letters: float = 0.6
    max_speck_letters: float = 0.35
    min_letter_fill_fraction: float = 0.2
    box_margin_letters: float = 0.2
    max_line_letters: float = 2.6
    min_skew_sample_count: int = 5
    min_skew_letters: float = 0.35
    max_skew_slope: float = 0.08
    min_long_line_component_count: int = 7
    min_long_line_letters: float = 4.0

    min_overlap_fraction: float = 0.45
    max_letter_gap_letters: float = 0.5
    max_word_gap_letters: float = 1.0
    max_subscript_letters: float = 0.8
    min_rise_letters: float = 0.22
    max_dot_gap_letters: float = 0.3
    max_hairline_letters: float = 0.15
    max_stack_letters: float = 1.55
    min_two_rows_letters: float = 2.0
    min_row_letter_count: int = 3
    max_valley_fraction: float = 0.25
    max_height_ratio: float = 2.4

    min_justified_letters: float = 21.0
    min_ragged_letters: float = 36.0
    max_misalignment_letters: float = 0.7
    max_leading_letters: float = 1.3
    max_indent_letters: float = 3.0


THRESHOLDS = TextLineThresholds()
