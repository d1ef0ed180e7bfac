"""Tuned parameters of table extraction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableThresholds:
    """The suffix `_heights` means the height of a line of text near the table's header.

    Header: a ruling line within `max_ruling_distance_heights` gives the table's width. Header lines are at
    most `max_line_gap_heights` apart, like the lines of one cell. A drawing of `max_scaffold_heights` can
    lie between the header and the title or the first row.

    Body: it ends at a blank strip of `max_row_gap_heights`. After a closing line or a gap of
    `max_plain_gap_heights`, a row must have `min_filled_fraction` of its cells.

    Cells: ink lower than `max_typed_cell_heights` is text, and so is a cell with under
    `max_residual_ink_fraction` of its ink outside spans of up to `max_line_heights`. A drawing that lacks an
    attachment is replaced by one of `alternative_count` predictions that has `min_alternative_probability`.

    Confidence: a cell whose text was cut out of a longer span has at most `split_cell_confidence`, and one
    whose content is incomplete or ambiguous has `ambiguous_cell_confidence`.
    """

    height_sample_count: int = 15
    min_prose_word_count: int = 8
    min_full_width_fraction: float = 0.85
    alignment_tolerance_heights: float = 0.6

    max_ruling_distance_heights: float = 5.0
    max_ruling_gap_heights: float = 1.5
    max_header_offset_heights: float = 1.6
    max_line_gap_heights: float = 1.0
    max_column_gap_heights: float = 25.0
    max_unheaded_column_heights: float = 8.0
    max_key_offset_heights: float = 2.0
    max_scaffold_heights: float = 35.0

    max_row_gap_heights: float = 15.0
    max_plain_gap_heights: float = 3.0
    max_key_height_ratio: float = 1.55
    min_filled_fraction: float = 0.6
    max_continuation_line_count: int = 5
    min_header_similarity: float = 0.8

    ruling_margin_px: int = 2
    crop_padding_px: int = 10
    min_cell_gap_heights: float = 0.4
    max_typed_cell_heights: float = 1.6
    max_line_heights: float = 2.0
    max_residual_ink_fraction: float = 0.15
    max_substituent_atom_count: int = 30
    min_analogue_atom_count: int = 15
    alternative_count: int = 12
    min_alternative_probability: float = 0.02

    max_label_length: int = 24
    max_lone_header_length: int = 30
    min_legible_confidence: float = 0.5
    split_cell_confidence: float = 0.8
    ambiguous_cell_confidence: float = 0.3


THRESHOLDS = TableThresholds()
