"""The tuned thresholds of assembly."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class AssemblyThresholds:
    """Distances are in bond lengths. A detour is the length of a two-segment path over the direct distance.

    Attributes:
        vertical_cosine: Up to this cosine with the x axis, a bond enters a label from neither side.
        attachment_radius_bonds: From an asterisk or a wavy line to the bond end that it marks.
        text_height_bonds, text_radius_bonds, min_word_count: The words around a dash in a line of text.
        collinear_detour_fraction: A vertex with a smaller detour, a bend of 4°, is not a carbon.
        cut_detour_fraction, cut_sine: A line that cuts a bond is this straight and this perpendicular.
        ring_radius_bonds: The range of distances from a point to the atoms of a ring around it.
        charge_radius_bonds: From a charge sign to its atom, and from a stacked part to its label.
        cation_radius_bonds: The same, from a plus sign without a circle to an unlabelled carbon.
        required_charge_radius_bonds: The same, to an atom that is invalid without the charge.
        required_charge_cost_bonds, oxide_cost_bonds, carbon_cost_bonds: Added to those distances.
        ring_charge_radius_bonds: From a charge sign to the centre of the aromatic circle that contains it.
        residual_radius_bonds: An unused label or circle this near the structure is reported.
        dash_radius_bonds, radical_radius_bonds, repeat_radius_bonds: The same for `-`, `·` and `)n`.
        mark_radius_bonds: The same for any other short text.
        coincident_dot_bonds: A dot this near a vertex may be the junction itself.
        dot_distance_fraction: A radical's dot is nearer to its atom than this fraction of the next distance.
        number_offset_bonds, min_atom_number_count: From an atom to its number, and the size of a numbering.
        label_gap_bonds, label_gap_cosine: From a bond's free end to a character that it points at.
        legend_gap_bonds, line_pitch_bonds: Between the words of a legend, across any `=`, and its lines.
        ion_count_radius_bonds: From the last character of a bracketed ion to its count.
        haptic_radius_bonds: From the end of a metal's bond to the middle of the bond that it points at.
        min_lettered_ring_count: This many rings with the letters A, B, C are named, as in steroids.
        min_caption_carbon_count: A typed molecule with fewer carbons may be a solvent of crystallisation.
        word_gap_bonds, same_line_bonds: The horizontal and vertical offsets between words of one line.
        bracket_tip_radius_bonds: From a bracket's tip to its multiplier or charge.
        bracket_depth_bonds: From the line between a bracket's tips to its stem.
        bracket_graze_bonds: A terminal bond that ends this near a bracket does not cross it.
        small_bracket_radius_bonds: From a letter-sized bracket to the bond that it crosses.
        count_radius_bonds, number_radius_bonds: From a closing bracket's lower tip to a letter or a number.
        upper_tip_cost_bonds: Added to the distance of a repeat count from the upper tip.
        metal_radius_bonds, metal_detour_fraction: From a metal, by its bond's end, to a circle's centre.
        ring_interior_fraction: Of a ring's radius; a bond that ends within it is position variation.
        own_ring_path_count: A bond end within this many bonds of a ring is a real methyl.
        grid_sine: A stroke within this angle of a pixel row or column can vanish in downsampling.
        uncertain_word_probability: A word whose characters are jointly less probable is matched loosely.
        restored_probability: The confidence of a restored atom or bond.
        max_variable_valence_count: For variables other than M, which denotes a metal.
        collinear_sine: A substituent within this angle (12°) of a double bond defines no geometry.
        stereo_mark_radius_bonds: From a mark such as `&1` to its stereocentre.
        min_substituted_count: A ring with fewer substituted atoms may be foreshortened only for style.
        haworth_cosine, bold_haworth_cosine: Of a vertical substituent, without and with bold front edges.
        haworth_side_cosine: Below this, a substituent is neither above nor below the ring.
        horizontal_cosine: Of the front edge with the x axis, if the edge is not bold.
        chair_bond_cosine: Of a chair's substituent with the axial or the equatorial direction.
        chair_axis_cosine: Of a chair's axis with the vertical.
    """

    vertical_cosine: float = 0.35
    attachment_radius_bonds: float = 0.6
    text_height_bonds: float = 0.5
    text_radius_bonds: float = 6.0
    min_word_count: int = 4
    collinear_detour_fraction: float = 1.0006
    cut_detour_fraction: float = 1.02
    cut_sine: float = 0.9
    ring_radius_bonds: tuple[float, float] = (0.2, 2.2)
    charge_radius_bonds: float = 0.8
    cation_radius_bonds: float = 0.55
    required_charge_radius_bonds: float = 1.3
    required_charge_cost_bonds: float = -0.5
    oxide_cost_bonds: float = -0.1
    carbon_cost_bonds: float = 0.4
    ring_charge_radius_bonds: float = 0.4
    residual_radius_bonds: float = 1.5
    dash_radius_bonds: float = 1.0
    radical_radius_bonds: float = 0.6
    repeat_radius_bonds: float = 1.0
    mark_radius_bonds: float = 0.6
    coincident_dot_bonds: float = 0.08
    dot_distance_fraction: float = 0.75
    number_offset_bonds: float = 0.65
    min_atom_number_count: int = 2
    label_gap_bonds: float = 0.8
    label_gap_cosine: float = 0.95
    legend_gap_bonds: float = 2.0
    line_pitch_bonds: float = 1.4
    ion_count_radius_bonds: float = 1.3
    haptic_radius_bonds: float = 0.65
    min_lettered_ring_count: int = 3
    min_caption_carbon_count: int = 5
    word_gap_bonds: float = 1.0
    same_line_bonds: float = 0.35
    bracket_tip_radius_bonds: float = 1.0
    bracket_depth_bonds: float = 0.12
    bracket_graze_bonds: float = 0.22
    small_bracket_radius_bonds: float = 0.3
    count_radius_bonds: float = 0.9
    number_radius_bonds: float = 0.6
    upper_tip_cost_bonds: float = 0.2
    metal_radius_bonds: float = 2.8
    metal_detour_fraction: float = 1.03
    ring_interior_fraction: float = 0.65
    own_ring_path_count: int = 3
    grid_sine: float = 0.12
    restored_probability: float = 0.5
    uncertain_word_probability: float = 0.5
    max_variable_valence_count: int = 4
    collinear_sine: float = 0.2
    stereo_mark_radius_bonds: float = 1.1
    min_substituted_count: int = 3
    haworth_cosine: float = 0.98
    bold_haworth_cosine: float = 0.93
    haworth_side_cosine: float = 0.3
    horizontal_cosine: float = 0.99
    chair_bond_cosine: float = 0.68
    chair_axis_cosine: float = 0.5


THRESHOLDS = AssemblyThresholds()
