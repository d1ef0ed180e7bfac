"""The tuned values of the graph recogniser."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class GraphThresholds:
    """The fields are in one group for each module. `_px` values are at the network's scale, unless stated.

    A `_cost` is a negative log odds, a `_mass` is the heatmap's sum relative to that of a certain keypoint,
    and a zoom multiplies the first scale.

    scale: the thumbnail has about `thumbnail_area_px`, but at least `min_thumbnail_side_px`, so that a long
    chain does not shrink to a line. `reliable_bond_length_range_px` is the middle of the training range.

    magnify (source pixels): letters below `tiny_letter_height_bonds` are enlarged to
    `target_letter_height_bonds`, if any is within `max_label_gap_bonds` of a bond. A component of ink above
    `letter_level` is noise or a short bond below `min_letter_height_strokes` stroke widths, clipped to
    `noise_height_range_px`, and part of the skeleton above `max_glyph_size_bonds`. The gap fractions are
    relative to the letter height. The `redrawn_` values apply to the bonds of such a drawing.

    augmentation: `variable_zooms` apply to variables, whose indices and primes are the smallest print,
    `small_print_zooms` if a small character may have been missed, and `fallback_zooms` if no bond was found.
    Above `large_image_area_px` only one zoom runs. Rotations are tried if the rotated characters exceed
    `min_rotated_count`, and `min_rotated_fraction` of the upright ones. `rotation_vote_weights` is the
    penalty for a character at each quarter turn; upright characters earn a reward, because a wrong rotation
    can also hide characters. A rotation must gain `upright_bias_count`, and keep
    `min_rotated_weight_fraction` of the unrotated vote weight.

    peaks, network: a shoulder becomes a point only on a peak above `min_double_peak_mass`. The null logit
    falls by `peak_mass_weight * log(min(mass, saturated_peak_mass) / neutral_peak_mass)`.

    strokes: points within `close_pair_distance_px` are paired even across background, which is ink below
    `blank_level`. A long stroke stays above `stroke_level`, and `long_stroke_clearance_px` from other
    points. A stroke has a gap where it falls below `gap_level_fraction` of its maximum, which a thin aliased
    line does not. An image is degraded if over `degraded_stroke_fraction` of its strokes have gaps, and it
    has `min_degraded_stroke_count` strokes. With fewer gaps, a bond across background gets `blank_bond_odds`.
    Of a drawing in hairlines, under `hairline_interior_fraction` remains after an erosion by one pixel.

    rgroup_indices: each `_odds` multiplies the probability of a character that would complete a name.
    Characters within `baseline_tolerance_px` in y are on one line. A ring narrower than
    `max_zero_aspect_ratio` is a 0, not an O. A residual stroke ends within `max_missed_bond_gap_bonds` of
    its point, and its line passes within `max_missed_bond_offset_bonds`, as a double bond's inner line does.

    decode, search: two equal symbols within `duplicate_point_distance_px` are one, or within
    `min_narrow_pitch_px` if they are narrow. A bond spans two others if their total length is below
    `collinear_length_ratio` times its own. The issue costs express how rarely a real drawing has such an
    issue. Edits are not assembled once their odds are below `negligible_odds`, or `negligible_odds_fraction`
    of the known odds.

    prior: only edits up to `max_prior_edit_cost` are tried for it. Rarities are scaled by `rarity_weight`.

    confidence: a residual is darker than `residual_level_fraction` of the bonds. Beyond
    `max_residual_distance_bonds` from the atoms, one below `min_figure_length_bonds` is noise or text. A
    ring that seems round is wider than `aromatic_radius_range_bonds`. `issue_odds` and `repair_odds` lower
    a scale's vote weight for each issue and each edit; the confidence does not use them. A residual above
    `min_reported_residual_bonds` was drawn but not read, so the result is uncertain at any confidence. One
    within `stub_radius_bonds` of a vertex is measured from that vertex, since the mask hides its start. The
    wide mask of other than single bonds is shortened by `wide_mask_trim_bonds`, to expose such a stub. A
    circle with ink on `filled_circle_fraction` of its middle is a residual too. A drawing is illegible if
    its expected errors exceed `illegible_error_count`, and `illegible_error_fraction` of its elements.

    specks: a speck is a component above `speck_edge_level` that reaches `speck_core_level`, and is within
    `speck_radius_bonds` of an atom. Under `min_speck_strokes` stroke widths it is dust, and within
    `character_core_bonds` of a character it is that. A single bond accounts for no speck in the
    `bond_end_fraction` at each end, whereas other bonds extend by as much.

    features, plausibility: these only define the inputs of the confidence model, which must be fitted again
    after a change. A regular bond is above `min_element_probability`, and within `max_bond_length_ratio` of
    the median. The `_environment_fraction`s are of the molecules that contain an atom environment. Below
    `legible_dot_bond_px` source pixels per bond, a radical's dot can vanish or resemble a minus sign.

    voting: every scale has `min_vote_weight`, even if it found no molecule, except that one with an issue
    has `outvoted_issue_weight` against two without. Votes on variable names are weighted by the scale to the
    power `name_vote_scale_exponent`. A vote weight of `early_exit_weight` needs no further scale.
    Between scales that disagree, a candidate's posterior cost counts with `vote_cost_weight`.
    """

    thumbnail_area_px: int = 180 * 180
    min_thumbnail_side_px: int = 48
    reliable_bond_length_range_px: tuple[float, float] = (7.0, 32.0)

    letter_level: int = 100
    min_letter_height_strokes: float = 4.0
    noise_height_range_px: tuple[int, int] = (7, 14)
    tiny_letter_height_bonds: float = 0.2
    target_letter_height_bonds: float = 0.33
    max_glyph_size_bonds: float = 0.45
    max_label_gap_bonds: float = 0.18
    redrawn_line_width_bonds: float = 0.03
    redrawn_hash_spacing_bonds: float = 0.13
    label_margin_bonds: float = 0.07
    max_stroke_thickness_fraction: float = 0.3
    max_thin_glyph_gap_fraction: float = 0.35
    max_glyph_gap_fraction: float = 0.5

    default_zooms: tuple[float, ...] = (1.2, 0.88, 0.76)
    small_print_zooms: tuple[float, ...] = (1.42, 0.88, 1.2, 0.76)
    variable_zooms: tuple[float, ...] = (1.2, 1.42, 1.7)
    fallback_zooms: tuple[float, ...] = (0.6, 1.6, 3.0, 0.35)
    large_image_area_px: int = 1_500_000
    min_rotated_count: float = 0.4
    min_rotated_fraction: float = 0.1
    rotation_vote_weights: tuple[float, ...] = (-0.25, 1, 1, 1)
    upright_bias_count: float = 0.2
    min_rotated_weight_fraction: float = 0.5

    min_peak_probability: float = 0.06
    min_shoulder_probability: float = 0.25
    min_double_peak_mass: float = 1.15
    neutral_peak_mass: float = 0.55
    saturated_peak_mass: float = 0.8
    peak_mass_weight: int = 4
    bracket_tip_log_odds: float = 3.0
    artefact_symbol_cost: float = 2.0

    close_pair_distance_px: float = 54.0
    blank_level: int = 15
    stroke_level: int = 60
    long_stroke_clearance_px: float = 5.0
    gap_level_fraction: float = 0.25
    degraded_stroke_fraction: float = 0.3
    min_degraded_stroke_count: int = 4
    blank_bond_odds: float = 1e-4
    hairline_interior_fraction: float = 0.2

    first_digit_odds: float = 20.0
    inner_digit_odds: float = 200.0
    suffix_odds: float = 10.0
    two_digit_suffix_odds: float = 1000.0
    narrow_zero_odds: float = 1e5
    max_zero_aspect_ratio: float = 0.75
    baseline_tolerance_px: float = 2.0
    missed_bond_level: int = 70
    missed_bond_probability: float = 0.98
    min_missed_bond_length_bonds: float = 0.2
    max_missed_bond_thickness_bonds: float = 0.14
    max_missed_bond_gap_bonds: float = 0.6
    max_missed_bond_offset_bonds: float = 0.3

    max_edit_cost: float = 7.0
    homoglyph_probability: float = 0.02
    duplicate_point_distance_px: float = 4.5
    min_narrow_pitch_px: float = 2.2
    collinear_length_ratio: float = 1.06
    warning_issue_cost: float = 5.0
    fatal_issue_cost: float = 8.0
    max_alternative_cost: float = 5.0
    negligible_odds: float = 0.025
    negligible_odds_fraction: float = 0.5
    edit_radius_px: float = 18.0

    max_prior_edit_cost: float = 3.0
    rarity_weight: float = 0.5
    net_charge_cost: float = 2.0
    fragment_cost: float = 3.0
    odd_variable_cost: float = 3.0

    residual_level_fraction: float = 0.4
    max_residual_distance_bonds: float = 1.3
    min_figure_length_bonds: float = 0.8
    max_ruling_line_thickness_bonds: float = 0.2
    bracket_half_width_bonds: float = 0.45
    aromatic_radius_range_bonds: tuple[float, float] = (0.35, 0.9)
    filled_circle_fraction: float = 0.5
    wide_mask_trim_bonds: float = 0.14
    stub_radius_bonds: float = 0.29
    tolerated_residual_bonds: float = 0.25
    min_reported_residual_bonds: float = 0.325
    max_residual_odds: float = 8.0
    issue_odds: float = 4.0
    repair_odds: float = 0.08
    illegible_error_count: float = 2.0
    illegible_error_fraction: float = 0.1
    max_caption_character_count: int = 150
    uncertain_element_probability: float = 0.97
    element_match_radius_bonds: float = 0.35

    speck_edge_level: int = 35
    speck_core_level: int = 90
    max_speck_bonds: float = 0.3
    speck_radius_bonds: float = 0.55
    min_noise_speck_count: int = 2
    character_core_bonds: float = 0.15
    min_speck_strokes: float = 0.6
    bond_end_fraction: float = 0.15

    feature_unit_odds: float = 0.005
    min_element_probability: float = 0.8
    max_bond_length_ratio: float = 1.3
    bond_angle_range_degrees: tuple[float, float] = (100.0, 145.0)
    full_resolution_bond_px: float = 24.0
    legible_dot_bond_px: float = 60.0
    border_margin_bonds: float = 0.15
    common_environment_fraction: float = 2e-3
    min_reported_rarity: float = 1.5
    unseen_environment_fraction: float = 1e-5

    min_vote_weight: float = 0.25
    outvoted_issue_weight: float = 0.05
    vote_cost_weight: float = 0.3
    name_vote_scale_exponent: int = 4
    early_exit_weight: float = 0.95


THRESHOLDS = GraphThresholds()
