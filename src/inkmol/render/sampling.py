"""The probabilities with which a style's images receive each kind of content and augmentation."""

from dataclasses import dataclass, replace
from random import Random

from inkmol.core.drawing import BondKind

STEREO_BOND_WEIGHTS = (BondKind.WEDGE, 10), (BondKind.HASH, 10), (BondKind.WAVY, 4)
SPECIAL_BOND_WEIGHTS = (BondKind.BOLD, 3), (BondKind.DASHED, 4), (BondKind.DATIVE, 0.7)
CONFUSABLE_ATOMS = "Cl Cl Cl Cl Cl Br Br F F O.H D".split()
CONFUSABLE_GROUPS = """
    Cl Cl Cl Cl Cl O.H Q Q sBu ~sBu S.Bu ^~tBu ^~iBu O.^~tBu O.^~tBu O.^~iBu ~tBu ~iBu N.(~i-Pr)2 Ge.Me3
    C (X^1)_~m (R^2)_~n
""".split()


@dataclass(frozen=True)
class SamplingConfig:
    """The content and augmentation of one style's images. A probability of 0 disables its feature.

    Tried in this order, as replacements for the layout's molecule:
        distractor_probability: a figure without a molecule, in cropped samples only.
        linear_formula_probability: a formula written along a line.
        fischer_probability: a Fischer projection.
        perspective_probability: a cage, chair or Haworth ring.
        metallocene_probability: a metallocene.
        small_molecule_probability: a molecule of one to three collinear bonds.
        random_layout_probability: a small random molecule with rare rings, bonds and heteroatoms.

    Applied to the molecule:
        irregular_geometry_probability: bonds are rotated, stretched, added and removed.
        imidic_acid_probability: amides are drawn as imidic acids.
        bridge_probability: a ring is bridged.
        substituent_rates: the choices for an image's rate of added hydrogens, methyls and fluorines.
        has_abbreviations: whether labels include abbreviations, condensed groups and attachment points.
        relabel_rates: the choices for an image's probability that a terminal atom is relabelled.
        markush_probability: most new labels are variables.
        prefixed_group_probability: a new label is an alkyl group with an isomer prefix, as in tBu.
        condensed_group_probability: a new label is composed of a linker and substituents, as in NHSO2Ph.
        confusable_label_probability: for each terminal atom, it becomes one of `confusable_labels`.
        confusable_labels: groups that differ from another label by one stroke, in the notation of `lexicon`.
        stereo_hydrogen_probability: stereocentres and double bonds have explicit hydrogens.
        short_branch_probability: a methyl becomes a tert-butyl or isopropyl group with short bonds.
        toolkit_variable_probability: a few atoms become variables with an index on the baseline.
        attachment_probability: one or two terminal bonds are open, as in a table of substituents.
        small_feature_probability: for each eligible terminal atom, it becomes an ion or an iodine.
        metal_probability: one atom becomes a metal with ligands.
        rare_element_probability: a few atoms become iodine, a star or an element with a two-letter symbol.
        labelled_double_bond_probability: both atoms of some double bonds become heteroatoms.
        short_methyl_probability: most bonds to unlabelled methyl groups are shortened.
        ring_label_probability: rings have a name, such as Ar, at their centre.
        bond_kind_rates: the choices for an image's probability that a single bond gets a rarer kind.
        single_bond_weights: the kinds that may replace a single bond, with their weights.
        double_bond_kinds: the kinds that may replace a double bond, equally likely.
        repeat_probability: brackets mark a repeat unit.
        highlight_probability: independently, rings are tinted, a region is bold, and a region is shaded.

    Applied to the image:
        annotation_probability: atom marks, captions, counterions, brackets and arrows are each tried.
        pale_label_probability: for each label, it is paler than the bonds, as a coloured label is.
        label_disc_probability: for each terminal label, it is written on a grey disc.
        ruling_probability: in an annotated image, a solid or dashed line passes close to the structure.
        disconnection_probability: a wavy or dashed line crosses an inner bond.
        lone_pair_probability: heteroatoms have lone pairs, as bars or dots.
        radical_probability: in an annotated image, some atoms have a radical's dot.
        star_probability: in an annotated image, some stereocentres have a star.
        journal_caption_probability: in an annotated image, a journal's caption is close to the structure.
        marker_disc_probability: in an annotated image, some vertices are covered by discs.
        rotation_probability: the image, with its letters, is rotated by up to 45 degrees.
        skew_probability: the image is slightly rotated and scaled horizontally.
        line_dropout_rates: the choices for an image's rate of omitted axis-aligned lines and letters l and i.
    """

    distractor_probability: float = 0.03
    linear_formula_probability: float = 0.08
    perspective_probability: float = 0.09
    metallocene_probability: float = 0.025
    fischer_probability: float = 0.02
    small_molecule_probability: float = 0.015
    random_layout_probability: float = 0.07
    irregular_geometry_probability: float = 1.0
    imidic_acid_probability: float = 0.0
    bridge_probability: float = 0.11
    substituent_rates: tuple[float, ...] = (0, 0, 0.1, 0.25)
    has_abbreviations: bool = True
    relabel_rates: tuple[float, ...] = (0.05, 0.3, 0.6, 0.9)
    markush_probability: float = 0.22
    prefixed_group_probability: float = 0.06
    condensed_group_probability: float = 0.1
    confusable_label_probability: float = 0.015
    confusable_labels: tuple[str, ...] = tuple(CONFUSABLE_GROUPS)
    stereo_hydrogen_probability: float = 0.0
    short_branch_probability: float = 0.0
    toolkit_variable_probability: float = 0.0
    attachment_probability: float = 0.04
    small_feature_probability: float = 0.1
    metal_probability: float = 0.02
    rare_element_probability: float = 0.07
    labelled_double_bond_probability: float = 0.02
    short_methyl_probability: float = 0.06
    ring_label_probability: float = 0.03
    bond_kind_rates: tuple[float, ...] = (0, 0, 0.06, 0.2)
    single_bond_weights: tuple[tuple[BondKind, float], ...] = STEREO_BOND_WEIGHTS + SPECIAL_BOND_WEIGHTS
    double_bond_kinds: tuple[BondKind, ...] = (BondKind.CROSSED, BondKind.AROMATIC)
    repeat_probability: float = 0.16
    highlight_probability: float = 0.0
    annotation_probability: float = 1.0
    pale_label_probability: float = 0.0
    label_disc_probability: float = 0.0
    ruling_probability: float = 0.0
    disconnection_probability: float = 0.0
    lone_pair_probability: float = 0.0
    radical_probability: float = 0.07
    star_probability: float = 0.03
    journal_caption_probability: float = 0.04
    marker_disc_probability: float = 0.0
    rotation_probability: float = 0.06
    skew_probability: float = 0.15
    line_dropout_rates: tuple[float, ...] = ()


SCREEN_SAMPLING = SamplingConfig(highlight_probability=0.08, marker_disc_probability=0.04)
JOURNAL_SAMPLING = SamplingConfig(
    linear_formula_probability=0.04,
    fischer_probability=0.005,
    metallocene_probability=0.015,
    small_molecule_probability=0.03,
    random_layout_probability=0.25,
    irregular_geometry_probability=0.5,
    prefixed_group_probability=0.17,
    condensed_group_probability=0.35,
    attachment_probability=0.16,
    metal_probability=0.04,
    repeat_probability=0.2,
    highlight_probability=0.1,
    pale_label_probability=0.12,
    label_disc_probability=0.03,
    ruling_probability=0.2,
    short_branch_probability=0.02,
    confusable_label_probability=0.04,
    perspective_probability=0.12,
    disconnection_probability=0.04,
    lone_pair_probability=0.015,
    star_probability=0.12,
    journal_caption_probability=0.35,
    marker_disc_probability=0.1,
    rotation_probability=0.01,
    skew_probability=0.03,
)
THUMBNAIL_SAMPLING = replace(
    JOURNAL_SAMPLING,
    perspective_probability=0.05,
    prefixed_group_probability=0.3,
    confusable_label_probability=0.2,
    attachment_probability=0.22,
    rare_element_probability=0.02,
    short_methyl_probability=0.02,
    lone_pair_probability=0,
    rotation_probability=0,
)
SMALL_LABEL_SAMPLING = SamplingConfig(
    linear_formula_probability=0,
    perspective_probability=0.02,
    random_layout_probability=0.2,
    irregular_geometry_probability=0.3,
    relabel_rates=(0, 0.05, 0.3),
    small_feature_probability=0.3,
    rare_element_probability=0.65,
    short_methyl_probability=0.12,
    repeat_probability=0.03,
    highlight_probability=0.14,
    pale_label_probability=0.15,
    radical_probability=0.3,
)
TOOLKIT_MARKUSH_SAMPLING = replace(
    SMALL_LABEL_SAMPLING,
    random_layout_probability=0,
    toolkit_variable_probability=1,
    small_feature_probability=0.05,
    rare_element_probability=0,
    annotation_probability=0.1,
)
LARGE_LABEL_SAMPLING = SamplingConfig(
    perspective_probability=0.2,
    random_layout_probability=0.45,
    relabel_rates=(0.05, 0.3),
    labelled_double_bond_probability=0.7,
    short_methyl_probability=0.15,
)
HAND_DRAWN_SAMPLING = SamplingConfig(
    distractor_probability=0,
    linear_formula_probability=0,
    perspective_probability=0.04,
    metallocene_probability=0,
    fischer_probability=0.007,
    small_molecule_probability=0.02,
    random_layout_probability=0.5,
    irregular_geometry_probability=0.2,
    relabel_rates=(0, 0, 0, 0, 0.05, 0.2, 0.5),
    confusable_label_probability=0.04,
    confusable_labels=tuple(CONFUSABLE_ATOMS),
    short_branch_probability=0.12,
    attachment_probability=0.01,
    small_feature_probability=0.05,
    metal_probability=0,
    rare_element_probability=0.01,
    short_methyl_probability=0.08,
    ring_label_probability=0,
    bond_kind_rates=(0, 0.025, 0.025, 0.15),
    single_bond_weights=(
        (BondKind.WEDGE, 4),
        (BondKind.HASH, 6),
        (BondKind.DASHED, 0.7),
        (BondKind.WAVY, 1.3),
    ),
    double_bond_kinds=(BondKind.DOUBLE,),
    repeat_probability=0.01,
    annotation_probability=0.1,
    lone_pair_probability=0.04,
    rotation_probability=0.02,
    skew_probability=0,
)
EXPORTED_SAMPLING = SamplingConfig(markush_probability=0.55)
# Decimated images come from toolkits, which draw one molecule with regular geometry and no abbreviations.
DECIMATED_SAMPLING = SamplingConfig(
    distractor_probability=0,
    linear_formula_probability=0,
    perspective_probability=0,
    metallocene_probability=0,
    fischer_probability=0,
    random_layout_probability=0.015,
    irregular_geometry_probability=0,
    imidic_acid_probability=0.6,
    bridge_probability=0.02,
    substituent_rates=(0, 0, 0, 0.1),
    has_abbreviations=False,
    relabel_rates=(0.0, 0.0, 0.0, 0.15),
    markush_probability=0,
    prefixed_group_probability=0,
    condensed_group_probability=0,
    confusable_label_probability=0.08,
    confusable_labels=tuple(CONFUSABLE_ATOMS),
    stereo_hydrogen_probability=0.7,
    attachment_probability=0,
    small_feature_probability=0.005,  # in these images a small mark is far more often noise
    metal_probability=0,
    rare_element_probability=0,
    labelled_double_bond_probability=0,
    short_methyl_probability=0,
    ring_label_probability=0,
    bond_kind_rates=(0, 0, 0, 0.06),
    single_bond_weights=STEREO_BOND_WEIGHTS,
    double_bond_kinds=(BondKind.CROSSED,) * 2,
    repeat_probability=0,
    annotation_probability=0,
    rotation_probability=0,
    skew_probability=0,
    line_dropout_rates=(0, 0.1, 0.25),
)


def sample_bernoulli(probability: float, rng: Random) -> bool:
    """Return True with `probability`. A probability of 0 leaves the state of `rng` unchanged."""
    return probability > 0 and rng.random() < probability
