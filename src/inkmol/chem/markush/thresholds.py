"""The tuned values of enumeration's chemistry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class JoinThresholds:
    # Another pairing of a value's ends with the scaffold's bonds is plausible unless the sum of the cosines
    # between their directions is lower by this much. For two ends that is a difference of 60°.
    min_alignment_margin: float = 2.0
    # Two bond ends at one vertex could be a line across the third bond if they are this collinear.
    max_mark_cosine: float = -0.8
    # Of several unlabelled bond ends, one that is this much longer than the median bond is preferred.
    long_bond_ratio: float = 1.25
    # A printed locant is at most this far from its atom.
    locant_radius_bonds: float = 0.9
    # A ring could be numbered from any branch with this fraction of the atoms of its largest one.
    principal_branch_fraction: float = 0.5


THRESHOLDS = JoinThresholds()
