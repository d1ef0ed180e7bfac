"""The tuned values of enumeration. `lines` are heights of the text concerned."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CompoundThresholds:
    max_compounds_per_scaffold: int = 500
    # Most misread text is no valid group, so only this fraction of the recogniser's doubt remains.
    undetected_error_fraction: float = 0.2
    max_unmarked_atom_count: int = 20

    # Legends
    max_item_gap_lines: float = 4.0
    max_line_gap_lines: float = 1.0
    max_entry_gap_lines: float = 2.5
    max_drawn_value_gap_lines: float = 6.0
    max_scaffold_distance_lines: float = 30.0
    max_shared_distance_lines: float = 80.0
    caption_distance_lines: float = 3.0

    # The cost of a scaffold for a legend, in lines
    scaffold_right_cost: float = 1.0
    scaffold_below_cost: float = 3.0
    centre_offset_weight: float = 0.15
    unmatched_variable_cost: float = 10.0
    other_label_cost: float = 3.0
    second_legend_cost: float = 12.0
    min_cost_margin: float = 0.7

    # A frame around a word, in bond lengths of the structures at its sides
    max_frame_margin_bonds: float = 2.5
    frame_half_height_bonds: float = 1.0
    frame_tolerance_bonds: float = 0.35

    # A table's scaffolds are at most this many of their own heights further away than the nearest one.
    max_scaffold_offset_heights: float = 1.5
    # A scaffold above a table's title may belong to another figure if it is further away than this.
    max_title_gap_heights: float = 3.0


THRESHOLDS = CompoundThresholds()
