"""The prediction for one scale and rotation of an image, and its weight in the vote."""

import re
from dataclasses import dataclass
from functools import cached_property

from inkmol.chem import Abbreviations
from inkmol.core.issues import IssueCode
from inkmol.imaging.pyramid import ScaledImage
from inkmol.recognise.graph.confidence.coverage import Coverage, measure_coverage
from inkmol.recognise.graph.confidence.plausibility import has_bare_heteroatom, list_rarities
from inkmol.recognise.graph.confidence.specks import find_unread_speck
from inkmol.recognise.graph.network import GraphProbabilities
from inkmol.recognise.graph.search import Candidate, CandidateSearch
from inkmol.recognise.graph.thresholds import THRESHOLDS

VARIABLE_PREFIX = re.compile(r"\(?(?:Ar|[RXYZ])")


@dataclass(frozen=True)
class ScalePrediction:
    """The `probabilities` for one `image`. The search and the scoring are slow, so they run on first use."""

    image: ScaledImage
    probabilities: GraphProbabilities
    abbreviations: Abbreviations

    @cached_property
    def search(self) -> CandidateSearch:
        return CandidateSearch(self.probabilities, self.abbreviations)

    @cached_property
    def best(self) -> Candidate:
        return self.search.unedited if self.is_illegible else self.search.find_best()

    @cached_property
    def is_illegible(self) -> bool:
        """Whether so much is in doubt, as in a plot, that neither repairs nor other scales would help."""
        errors = self.search.unedited.list_error_probabilities()
        return sum(errors) > max(
            THRESHOLDS.illegible_error_count, THRESHOLDS.illegible_error_fraction * len(errors)
        )

    @cached_property
    def coverage(self) -> Coverage:
        indices = set(self.best.assembly.point_indices)
        return measure_coverage(self.image.ink, self.probabilities.circular_holes, self.best.drawing, indices)

    @cached_property
    def unread_speck(self) -> complex | None:
        """The position of a speck at an atom. A degraded image has broken strokes and noise everywhere."""
        if self.probabilities.is_degraded:
            return None
        return find_unread_speck(self.image.ink, self.best.drawing, set(self.best.assembly.point_indices))

    @cached_property
    def alternative_odds(self) -> float:
        """The odds of other molecules. Their search is slow, and an issue makes `best` uncertain anyway."""
        return 0.0 if self.best.assembly.issues else self.search.compute_alternative_odds(self.best)

    @property
    def residual_odds(self) -> float:
        excess = max(0.0, self.coverage.residual_length_bonds / THRESHOLDS.tolerated_residual_bonds - 1)
        return min(excess**2, THRESHOLDS.max_residual_odds)

    @property
    def repair_count(self) -> int:
        return sum(edit.is_predicted for edit in self.best.edits)

    @cached_property
    def weight(self) -> float:
        """The weight of `best` in the vote between scales, from 0 to 1. It is not a confidence."""
        if not self.best.has_molecule:
            return 0.0
        issue_odds = THRESHOLDS.issue_odds * len(self.best.assembly.issues)
        repair_odds = THRESHOLDS.repair_odds * self.repair_count
        return 1 / (1 + self.alternative_odds + self.residual_odds + issue_odds + repair_odds)

    @property
    def has_certain_issue(self) -> bool:
        """Whether `best` is a molecule with an issue, although no element is in doubt and no ink is left."""
        if not (self.best.has_molecule and self.best.assembly.issues) or self.repair_count:
            return False
        odds = self.search.sum_edit_odds(self.best) + self.residual_odds
        return 1 / (1 + odds) >= THRESHOLDS.early_exit_weight

    @cached_property
    def has_variables(self) -> bool:
        """Whether a label starts like a variable, or is not understood and so could be one."""
        unedited = self.search.unedited
        texts = map(unedited.drawing.get_label_text, unedited.drawing.labels)
        has_unknown_label = any(issue.code is IssueCode.UNKNOWN_LABEL for issue in self.best.assembly.issues)
        return has_unknown_label or any(map(VARIABLE_PREFIX.match, texts))

    @cached_property
    def may_lack_small_print(self) -> bool:
        """Whether `best` has what a missed small character leaves behind.

        A letter leaves a rare group. A dot, a sign or a star leaves a heteroatom without drawn hydrogens.
        """
        mol = self.best.assembly.mol
        return mol is not None and (has_bare_heteroatom(mol) or bool(list_rarities(mol)))

    @property
    def is_text_page(self) -> bool:
        caption_point_count = len(self.best.source_indices) - len(self.best.structure_points)
        return caption_point_count > THRESHOLDS.max_caption_character_count
