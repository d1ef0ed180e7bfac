"""Tuned parameters of structure extraction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExtractionThresholds:
    """The suffix `_bonds` means bond lengths. Confidences are on the packaged model's calibrated scale.

    Crops: an image under `max_crop_pixels` and `max_crop_component_count` is recognised before any layout
    detection, and is done if the structure spans `min_filled_fraction` of the ink's width and height.
    The rest is only a caption if it is up to `max_crop_span_count` spans, in which every component covers
    `min_word_fill_fraction` of its box, or less if it is under a bond. A region whose drawing has under
    `max_clear_false_positive_probability` of being a molecule is not recognised again.
    `_other_fraction`s are of the ink that is neither a structure nor short text. A structure that the finder
    missed needs `min_undetected_confidence`, or `min_undetected_probability` of being a molecule at all.

    Splitting: molecules whose ink is within `min_isolation_bonds`, or whose points are within
    `max_missing_bond_bonds`, could be one molecule in which a bond was missed.
    A molecule on one line is an operand within `max_operand_gap_bonds` of a plus sign or an arrow's end.

    Clipping: ink over `contact_level` on the border is a cut unless it is within a stroke width and
    `vertex_tolerance_bonds` of a vertex, or belongs to a whole letter. So is a free end there whose bond has
    under `max_cut_bond_fraction` of the usual length. Pages break within `page_margin_fraction`.

    Clutter: ink within `cluster_gap_bonds` (horizontal, vertical) is one line, and a line within
    `min_clutter_gap_bonds` of the molecule is never erased. A piece at the border with under
    `min_molecule_element_count` bonds and labels is a clipped neighbour. The prediction without clutter is
    rejected if the confidences of the molecule's points and bonds sum to `max_confidence_sum_loss` less,
    or if it is another molecule with under `min_second_confidence_fraction` of the confidence.

    Missed structures: a ring outside all detections is recognised if its bonds differ from theirs by
    `min_missed_scale_ratio`, with the ink that continues for up to `max_missed_extent_bonds`. A ring is a
    polygon to within `ring_tolerance_fraction` of its perimeter and `max_ring_area_error_fraction` of its
    area (a circle has 17% more), whose sides differ by under `max_ring_side_ratio`.

    Unread marks: two bonds are one line under `max_straight_cosine`. A faint stroke is `min_faint_level`
    grey levels darker than the paper at `faint_flank_bonds` on either side.

    Text: `_letters` and `_lines` mean heights of the text itself. A PDF's word is printed if ink lies under
    `min_printed_fraction` of its length. With at most `max_figure_prose_line_count`, an image is one figure.

    Captions: a pairing costs about its distance in bond lengths; see `caption_matching`. Page numbers lie
    within `header_fraction` of a page's top or bottom.
    """

    max_crop_pixels: int = 1_000_000
    max_crop_component_count: int = 50
    min_recount_component_count: int = 10
    min_filled_fraction: float = 0.96
    max_crop_region_count: int = 8
    max_recount_scale: float = 0.4
    max_crop_span_count: int = 3
    min_word_fill_fraction: float = 0.3
    max_clear_false_positive_probability: float = 0.1
    clean_other_fraction: float = 0.12
    cluttered_other_fraction: float = 0.5
    min_undetected_confidence: float = 0.23
    min_undetected_probability: float = 0.9

    min_molecule_element_count: int = 3
    min_structure_side_bonds: float = 0.75

    min_molecule_atom_count: int = 3
    min_isolation_bonds: float = 0.45
    max_missing_bond_bonds: float = 1.25
    max_missed_stroke_bonds: float = 3.2
    max_salt_distance_bonds: float = 4.0
    min_plus_to_region_bonds: float = 0.3
    min_plus_to_atom_bonds: float = 0.4
    max_plus_distance_ratio: float = 3.0
    max_operand_gap_bonds: float = 2.0

    contact_level: int = 110
    max_speck_px: int = 2
    max_dash_offset_bonds: float = 0.06
    max_cut_atom_bonds: float = 0.35
    max_stub_bonds: float = 0.65
    max_contact_bonds: float = 0.35
    vertex_tolerance_bonds: float = 0.025
    wide_end_bonds: float = 0.1
    character_radius_bonds: float = 0.28
    min_letter_aspect: float = 0.6
    min_outward_cosine: float = 0.15
    max_cut_bond_fraction: float = 0.965
    max_cut_gap_bonds: float = 0.2
    max_gap_bond_fraction: float = 0.85
    paper_aspect_range: tuple[float, float] = (1.25, 1.45)
    min_paper_height_bonds: float = 20.0
    page_margin_fraction: float = 0.16
    max_cap_bonds: float = 0.15
    min_blunt_fraction: float = 0.85

    cluster_gap_bonds: tuple[float, float] = (0.8, 0.2)
    min_clutter_gap_bonds: float = 0.22
    min_long_arrow_bonds: float = 1.5
    min_plus_gap_bonds: float = 0.42
    min_loose_margin_bonds: float = 0.1
    bullet_alignment_bonds: float = 0.15
    max_logo_text_bonds: float = 3.0
    min_logo_letter_count: int = 3
    max_confidence_sum_loss: float = 1.0
    min_second_confidence_fraction: float = 0.3

    min_ring_size_px: int = 16
    min_missed_scale_ratio: float = 2.5
    max_missed_extent_bonds: float = 20.0
    ring_tolerance_fraction: float = 0.03
    max_ring_area_error_fraction: float = 0.1
    max_ring_side_ratio: float = 1.4

    max_straight_cosine: float = -0.98
    faint_flank_bonds: float = 0.13
    min_faint_level: float = 10.0

    min_orientation_word_count: int = 50
    molecule_margin_bonds: float = 0.3
    min_printed_fraction: float = 0.4
    min_caption_confidence: float = 0.4
    result_label_bonus: float = 0.5
    max_figure_prose_line_count: int = 12
    max_leading_lines: float = 0.8
    max_paragraph_gap_lines: float = 4.0
    max_preamble_line_count: int = 3
    max_definition_line_count: int = 120
    min_space_letters: float = 0.17
    min_superscript_rise_letters: float = 0.22
    unread_prefix_confidence: float = 0.5

    min_text_bonds: float = 0.2
    min_caption_bonds: float = 0.3
    min_caption_to_atom_bonds: float = 0.62
    max_ring_radius_bonds: float = 1.2
    max_repeat_count_to_bracket_bonds: float = 0.5
    orientation_sample_count: int = 4
    orientation_caption_count: int = 32
    max_caption_below_bonds: float = 4.0
    max_caption_above_bonds: float = 3.5
    max_caption_beside_bonds: float = 30.0
    close_caption_cost: float = 1.8
    far_caption_cost: float = 2.6
    aligned_caption_cost: float = 1.1
    max_aligned_caption_bonds: float = 7.0
    match_confidence_range: tuple[float, float] = (0.99, 0.5)
    legend_label_confidence: float = 0.5
    ruling_line_cost: float = 3.0
    legend_label_cost: float = 1.0
    max_unlabelled_caption_bonds: float = 1.6
    max_legend_bonds: float = 3.0
    max_caption_leading_lines: float = 0.9
    max_caption_word_gap_lines: float = 3.5
    max_arrow_text_lines: float = 1.3
    header_fraction: float = 0.1


THRESHOLDS = ExtractionThresholds()
