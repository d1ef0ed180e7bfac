"""Tuned parameters of layout detection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DetectionThresholds:
    """Suffixes give the unit: `_px` pixels, `_bonds` bond lengths, `_level` ink from 0 to 255.

    Scale search: the thumbnail has about `thumbnail_pixels`. The page is segmented again until its bonds
    are within `bond_range_px`; `page_side_px` shows the smallest structures of patents. A page with over
    `cluttered_fraction` of its ink in the class OTHER may hide smaller structures.
    Under `sparse_component_count`, it is one figure.

    Symbols: a cell belongs to an element above `element_probability`, and a component is tested as an arrow
    if `min_proposed_fraction` of it has `min_proposed_probability`. Arrows and lines are traced at about
    `line_bond_px`; a page without a structure counts as `page_side_bonds` long.

    Distances from a structure region: all ink within `owned_bonds` belongs to it, text within
    `atom_label_bonds` may be one of its atoms, ink within `ambiguous_bonds` belongs to it unless it is
    clearly OTHER, and text within `max_text_bonds` may be its caption or counter-ion.

    Segmentation sees `graphics_context_px` around a PDF's graphics, so that it finds a typed counter-ion:
    over `max_text_bonds` at the top of `bond_range_px`.
    """

    thumbnail_pixels: int = 120 * 120
    min_thumbnail_side_px: int = 40
    page_side_px: int = 900
    max_scale: float = 2.0
    target_bond_px: float = 10.0
    bond_range_px: tuple[float, float] = (8.0, 17.0)
    max_rescale_count: int = 3
    cluttered_fraction: float = 0.3
    sparse_component_count: int = 120

    cell_foreground_level: int = 16
    component_level: int = 32
    line_level: int = 40

    structure_probability: float = 0.4
    min_peak_structure_probability: float = 0.8
    min_region_area_square_bonds: float = 0.5
    region_gap_bonds: float = 0.45
    min_ruling_bonds: float = 7.0
    min_crop_ruling_bonds: float = 3.0
    min_arrow_bonds: float = 0.6
    min_blunt_arrow_bonds: float = 1.1
    min_arrow_gap_bonds: float = 0.12

    element_probability: float = 0.25
    min_peak_plus_probability: float = 0.55
    separator_probability: float = 0.5
    arrow_level: int = 48
    min_proposed_probability: float = 0.1
    min_proposed_fraction: float = 0.1
    max_dash_gap_bonds: float = 0.3
    max_arrow_width_bonds: float = 0.45
    head_length_bonds: float = 0.75
    min_branch_bonds: float = 0.7
    min_bend_bonds: float = 0.35
    max_arrow_end_count: int = 5
    max_arrow_fill_fraction: float = 0.9
    max_equilibrium_gap_bonds: float = 0.7
    plus_radius_bonds: float = 0.3
    page_side_bonds: float = 60.0
    line_bond_px: float = 32.0
    min_table_line_bonds: float = 2.0
    max_ruling_width_bonds: float = 0.3
    min_ruling_cell_fraction: float = 0.3
    max_ruling_in_structure_fraction: float = 0.7

    owned_bonds: float = 0.3
    atom_label_bonds: float = 0.5
    ambiguous_bonds: float = 1.0
    max_text_bonds: float = 5.0
    max_arrow_text_bonds: float = 1.6
    max_conditions_bonds: float = 4.0
    word_gap_bonds: float = 0.4
    max_word_bonds: float = 6.0
    max_residual_cell_count: int = 2

    crop_margin_bonds: float = 2.0
    max_label_gap_bonds: float = 0.36
    max_speck_bonds: float = 0.12
    min_separator_bonds: float = 0.22

    graphics_context_px: int = 96


THRESHOLDS = DetectionThresholds()
