"""Searches for the most probable drawing that is chemically valid, and for its alternatives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from rdkit import Chem

from inkmol.chem import Abbreviations, Assembly, assemble
from inkmol.chem.cxsmiles_features import describe_features
from inkmol.chem.export import to_cxsmiles
from inkmol.core.drawing import Drawing
from inkmol.recognise.graph.decode import Decoder, Edit
from inkmol.recognise.graph.network import GraphProbabilities
from inkmol.recognise.graph.prior import compute_prior_cost
from inkmol.recognise.graph.thresholds import THRESHOLDS

MAX_REPAIRS, MAX_EDITS_PER_REPAIR = 4, 10
MAX_MATCH_EDITS = 6
MAX_SCORED_EDITS, MAX_LISTED_EDITS = 8, 60
MAX_ASSEMBLED_POINTS = 4000  # assembly takes time for each point, so large drawings get fewer candidates
INVALID_DISTANCE = 1000.0  # exceeds the distance between any two molecules

Distance = Callable[[Chem.Mol], float]


@dataclass(frozen=True)
class Candidate:
    """The `drawing` that results from `edits`, and its chemistry. `source_indices` is as in the decoder."""

    edits: tuple[Edit, ...]
    drawing: Drawing
    source_indices: list[int]
    assembly: Assembly

    @cached_property
    def cost(self) -> float:
        """The negative log odds of the issues and the edits."""
        fatal_cost, warning_cost = THRESHOLDS.fatal_issue_cost, THRESHOLDS.warning_issue_cost
        issue_cost = sum(fatal_cost if issue.is_fatal else warning_cost for issue in self.assembly.issues)
        return issue_cost + sum(edit.cost for edit in self.edits)

    @cached_property
    def posterior_cost(self) -> float:
        """`cost` plus that of the molecule's prior; infinite with an issue, or without a molecule."""
        mol = self.assembly.mol
        return math.inf if mol is None or self.assembly.issues else self.cost + compute_prior_cost(mol)

    @cached_property
    def structure_points(self) -> set[int]:
        """The source indices of the points that belong to the structure, and not to a caption."""
        return {self.source_indices[index] for index in self.assembly.point_indices}

    @property
    def has_molecule(self) -> bool:
        return self.assembly.mol is not None and self.assembly.mol.GetNumAtoms() > 0

    def list_error_probabilities(self) -> list[float]:
        """Return the probability that the network is wrong, for each bond and point of the structure."""
        indices, points = set(self.assembly.point_indices), self.drawing.points
        errors = [1 - bond.confidence for bond in self.drawing.bonds if bond.start in indices]
        return errors + [1 - points[index].confidence for index in indices]

    def is_same_molecule(self, other: "Candidate") -> bool:
        """Return whether `other` has this `molecule_key`. That is slow, and a sole candidate needs none."""
        return other is self or other.molecule_key == self.molecule_key

    @cached_property
    def skeleton_key(self) -> str:
        """Identifies the molecule, ignoring the names of its variables; empty without a molecule."""
        return "" if self.assembly.mol is None else Chem.MolToSmiles(self.assembly.mol)

    @cached_property
    def molecule_key(self) -> str:
        """Identifies the molecule, with its variable names and repeat counts; empty without a molecule."""
        mol, smiles = self.assembly.mol, self.skeleton_key
        return to_cxsmiles(mol) if smiles and ("*" in smiles or describe_features(mol)) else smiles


class CandidateSearch:
    """A greedy search over the edits of one inference. It starts from `unedited`, and caches candidates."""

    def __init__(self, probabilities: GraphProbabilities, abbreviations: Abbreviations) -> None:
        self._decoder, self._abbreviations = Decoder(probabilities), abbreviations
        self._is_degraded = probabilities.is_degraded
        self._cache: dict[frozenset[Edit], Candidate] = {}
        self._max_candidates = MAX_ASSEMBLED_POINTS // (len(probabilities.xy) + 1)
        self.unedited = self._get_candidate()

    def find_best(self) -> Candidate:
        """Repair the issues, and then whatever the prior finds improbable in a molecule that has none.

        The alternative odds omit the prior, so a choice that only the prior supports has a low confidence.
        """
        best = self._repair(self.unedited, self._list_issue_edits, attrgetter("cost"))
        edits = self._decoder.edits
        if best.assembly.issues or not edits or edits[0].cost > THRESHOLDS.max_prior_edit_cost:
            return best
        return self._repair(best, self._list_prior_edits, attrgetter("posterior_cost"))

    def _repair(
        self,
        best: Candidate,
        list_edits: Callable[[Candidate], list[Edit]],
        get_cost: Callable[[Candidate], float],
    ) -> Candidate:
        """Edit `best` repeatedly, each time with the one of `list_edits` that lowers `get_cost` most."""
        for _ in range(MAX_REPAIRS):
            previous, edit_cost = best, sum(edit.cost for edit in best.edits)
            for edit in list_edits(previous)[:MAX_EDITS_PER_REPAIR]:
                if edit_cost + edit.cost >= get_cost(best) or len(self._cache) > self._max_candidates:
                    break
                candidate = self._get_candidate(*previous.edits, edit, max_cost=get_cost(best))
                # An edit that turns a part of the structure into a caption only hides the issue.
                caption_points = set(candidate.source_indices) - candidate.structure_points
                is_repair = candidate.structure_points and caption_points.isdisjoint(edit.point_indices)
                if is_repair and get_cost(candidate) < get_cost(best):
                    best = candidate
            if best is previous:
                break
        return best

    def _list_issue_edits(self, candidate: Candidate) -> list[Edit]:
        indices = (index for issue in candidate.assembly.issues for index in issue.point_indices)
        points = {candidate.source_indices[index] for index in indices}
        return self._select_relevant_edits(self._decoder.edits, points, candidate)

    def _list_prior_edits(self, candidate: Candidate) -> list[Edit]:
        edits = [edit for edit in self._decoder.edits if edit.cost <= THRESHOLDS.max_prior_edit_cost]
        return self._select_relevant_edits(edits, candidate.structure_points, candidate)

    def _list_probable_edits(self, best: Candidate) -> list[Edit]:
        """Include those in a short caption, which could be a misread counterion."""
        max_cost = THRESHOLDS.max_alternative_cost
        if not (edits := [e for e in self._decoder.edits if e.is_predicted and e.cost < max_cost]):
            return []
        short_labels = (label for label in best.drawing.labels if 1 < len(label) < 5)
        points = best.structure_points | {best.source_indices[i] for label in short_labels for i in label}
        return self._select_relevant_edits(edits, points, best)

    def sum_edit_odds(self, best: Candidate) -> float:
        """Return the total odds of the probable edits of `best`, whether or not they change its molecule."""
        return _sum_odds(self._list_probable_edits(best))

    def compute_alternative_odds(self, best: Candidate) -> float:
        """Return the total odds, relative to `best`, of the candidates that are another molecule.

        Edits that are not assembled count against `best`.
        """
        edits = self._list_probable_edits(best)
        unchecked_odds = _sum_odds(edits)

        def sum_checked_odds() -> float:
            others = (other for other in self._cache.values() if not other.is_same_molecule(best))
            return sum(math.exp(best.cost - other.cost) for other in others)

        for edit in edits[: min(MAX_SCORED_EDITS, self._max_candidates)]:
            relative_limit = THRESHOLDS.negligible_odds_fraction * sum_checked_odds()
            if unchecked_odds < max(THRESHOLDS.negligible_odds, relative_limit):
                break
            self._get_candidate(*best.edits, edit, max_cost=best.cost + THRESHOLDS.max_alternative_cost)
            unchecked_odds -= math.exp(-edit.cost)
        return max(unchecked_odds, 0.0) + sum_checked_odds()

    def list_candidates(self, best: Candidate) -> list[Candidate]:
        """Return every cached candidate, and those that are one probable edit away from `best`."""
        for edit in self._list_all_edits(best)[: 2 * self._max_candidates]:
            self._get_candidate(*best.edits, edit)
        return list(self._cache.values())

    def find_match(self, start: Candidate, distance: Distance) -> Candidate | None:
        """Edit `start` greedily until it has no issue and a `distance` of 0. Return None if that fails."""

        def compute_loss(candidate: Candidate) -> float:
            mol, issues = candidate.assembly.mol, candidate.assembly.issues
            if mol is None:
                return INVALID_DISTANCE * len(issues) if issues else math.inf
            return distance(mol) + len(issues)

        best, min_loss = start, compute_loss(start)
        for edit in self._list_all_edits(start):
            if min_loss == 0 or len(best.edits) >= len(start.edits) + MAX_MATCH_EDITS:
                break
            candidate = self._get_candidate(*best.edits, edit)
            if (loss := compute_loss(candidate)) < min_loss:
                best, min_loss = candidate, loss
        return best if min_loss == 0 else None

    def _list_all_edits(self, candidate: Candidate) -> list[Edit]:
        points = set(candidate.source_indices)
        return self._select_relevant_edits(self._decoder.edits, points, candidate)[:MAX_LISTED_EDITS]

    def _select_relevant_edits(self, edits: list[Edit], points: set[int], candidate: Candidate) -> list[Edit]:
        """Return those of `edits` that `candidate` lacks and that could affect `points`."""
        present, edited = set(candidate.source_indices), {edit.point_indices for edit in candidate.edits}
        positions, radius = self._decoder.positions, THRESHOLDS.edit_radius_px

        def is_relevant(indices: tuple[int, ...]) -> bool:
            if len(indices) == 2:
                return present.issuperset(indices) and not points.isdisjoint(indices)
            [index] = indices
            is_near = index in points or any(abs(positions[index] - positions[i]) < radius for i in points)
            return is_near or (index not in present and self._decoder.has_link(index, points))

        return [e for e in edits if e.point_indices not in edited and is_relevant(e.point_indices)]

    def _get_candidate(self, *edits: Edit, max_cost: float = math.inf) -> Candidate:
        """A candidate whose issues reach `max_cost` may lack its molecule, and is then not cached."""
        if candidate := self._cache.get(key := frozenset(edits)):
            return candidate
        drawing, source_indices = self._decoder.decode(edits)
        limit = (max_cost - sum(edit.cost for edit in edits)) / THRESHOLDS.warning_issue_cost
        assembly = assemble(drawing, self._abbreviations, is_degraded=self._is_degraded, issue_limit=limit)
        candidate = Candidate(edits, drawing, source_indices, assembly)
        if assembly.point_indices or len(assembly.issues) < limit:
            self._cache[key] = candidate
        return candidate


def _sum_odds(edits: list[Edit]) -> float:
    return sum(math.exp(-edit.cost) for edit in edits)
