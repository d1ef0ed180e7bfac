"""Tuned parameters of reaction extraction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReactionThresholds:
    """The suffix `_bonds` means bond lengths, and `_lines` means heights of a line of text.

    Symbols: a plus sign, or an arrow under `max_false_arrow_bonds`, is ignored inside text, and within
    `max_charge_distance_bonds` of an atom. A span needs `min_character_confidence` for each character.

    Neighbours: a node ahead of an arrow's end or a plus sign costs its gap along the axis, plus
    `offset_weight` times its offset from the axis. Text that is no term costs `unknown_text_bonds` more.

    Conditions: the first line lies within `max_arrow_gap_bonds` of the arrow, and each further one within
    `max_line_gap_lines` of the last. Text that overhangs the arrow by more than `max_overhang_bonds` and
    `max_overhang_fraction` of its length is a title.

    `_shared_fraction`s are results of `chem.conservation.compute_shared_fraction`.

    Examples: a generic product is matched in at most `max_match_count` ways, and with repeat counts of up to
    `max_repeat_count`.
    """

    bond_length_lines: float = 1.4
    max_false_arrow_bonds: float = 2.5
    max_charge_distance_bonds: float = 0.65
    min_character_confidence: float = 0.5
    min_line_number_count: int = 3
    max_caption_gap_bonds: float = 4.0
    max_label_gap_bonds: float = 2.5

    max_name_characters: int = 40
    max_anchor_gap_bonds: float = 10.0
    max_anchor_offset_bonds: float = 2.5
    max_text_offset_bonds: float = 0.4
    max_axis_offset_bonds: float = 0.8
    max_plus_gap_bonds: float = 5.0
    offset_weight: float = 3.0
    unknown_text_bonds: float = 4.0
    min_series_cosine: float = 0.9
    max_wrap_gap_bonds: float = 8.0
    max_unlinked_gap_bonds: float = 3.5

    max_arrow_gap_bonds: float = 1.6
    max_line_gap_lines: float = 1.0
    max_overhang_bonds: float = 3.0
    max_overhang_fraction: float = 0.6
    shared_segment_bonds: float = 0.2

    min_reactant_shared_fraction: float = 0.3
    min_product_shared_fraction: float = 0.6
    min_wrapped_shared_fraction: float = 0.7
    min_related_shared_fraction: float = 0.3

    max_match_count: int = 12
    max_repeat_count: int = 6


THRESHOLDS = ReactionThresholds()
