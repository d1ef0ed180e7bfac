"""The tuned thresholds of Fischer projections, chiral axes and rings in perspective."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class StereoThresholds:
    """Cosines are those of the angle between two directions.

    Attributes:
        fischer_cosine: Of each bond of a Fischer projection with the horizontal or the vertical (16°).
        min_ortho_count: A biaryl with fewer ortho substituents rotates freely.
        min_perspective_count: The substituted atoms with which a ring of unknown perspective is reported.
    """

    fischer_cosine: float = 0.96
    min_ortho_count: int = 2
    min_perspective_count: int = 2


STEREO_THRESHOLDS = StereoThresholds()
