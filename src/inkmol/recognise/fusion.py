"""Fuses several models, by a weighted vote or by ICMDT's plain one. Any family of model can vote."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, Self, runtime_checkable

from rapidfuzz.distance import Levenshtein

from inkmol.chem import Status, Structure
from inkmol.chem.structure import OK_CONFIDENCE
from inkmol.core.arrays import Ink
from inkmol.core.issues import IssueCode
from inkmol.recognise.protocol import Recogniser

MIN_WINNING_FRACTION = 0.4  # of all candidates, valid or not
MAX_LOG_ODDS = 9.0
# A wrong prediction is one of about this many likely errors, so even a doubtful vote is evidence.
LIKELY_ERROR_COUNT = 4


@runtime_checkable
class SupportsBeamSearch(Protocol):
    """A recogniser with several candidates for an image, and a wider search if none of them is valid."""

    @property
    def has_plain_vote(self) -> bool: ...

    def predict_candidates(self, ink: Ink) -> list[Structure]:
        """Return the candidates for `ink`."""

    def estimate_log_odds(self, candidate: Structure) -> float:
        """Return the calibrated log odds that `candidate` is right."""

    def run_wide_search(self, members: Sequence[Self], ink: Ink) -> Structure | None:
        """Decode `ink` jointly with those of `members` that have the same output format."""

    def verify_structure(self, structure: Structure, ink: Ink) -> Structure:
        """Return `structure`, marked as uncertain if `ink` may be outside the training distribution."""


class FusedRecogniser:
    """Recognises each image with all of its `members`, and fuses their predictions."""

    def __init__(self, members: Sequence[Recogniser]) -> None:
        self.name, self.members = "+".join(member.name for member in members), members

    def recognise(self, ink: Ink) -> Structure:
        return fuse_predictions(self.members, ink)


def fuse_predictions(members: Sequence[Recogniser], ink: Ink) -> Structure:
    """Vote on the candidates of `members` for `ink`, and run a wide beam search if none is valid."""
    searchers = [member for member in members if isinstance(member, SupportsBeamSearch)]
    votes = [vote for member in members for vote in _collect_votes(member, ink)]
    is_plain = sum(member.has_plain_vote for member in searchers) == len(members)
    winner = select_consensus([candidate for candidate, _ in votes]) if is_plain else select_by_weight(votes)
    if winner.status is Status.INVALID:
        results = filter(None, (member.run_wide_search(searchers, ink) for member in searchers))
        winner = next((s.mark_uncertain(IssueCode.WIDE_BEAM_SEARCH) for s in results if s.smiles), winner)
    return searchers[0].verify_structure(winner, ink) if searchers else winner


def _collect_votes(member: Recogniser, ink: Ink) -> list[tuple[Structure, float]]:
    """Return each candidate of `member` for `ink` with its weight, which its candidates share."""
    if isinstance(member, SupportsBeamSearch):
        scored = [
            (candidate, member.estimate_log_odds(candidate)) for candidate in member.predict_candidates(ink)
        ]
    else:
        structure = member.recognise(ink)
        scored = [(structure, to_log_odds(structure.uncapped_confidence or structure.confidence))]
    weights = (math.log1p(LIKELY_ERROR_COUNT * math.exp(log_odds)) / len(scored) for _, log_odds in scored)
    return [(candidate, weight) for (candidate, _), weight in zip(scored, weights, strict=True)]


def to_log_odds(probability: float) -> float:
    """Return the log odds of `probability`, limited to ±MAX_LOG_ODDS."""
    floor = math.exp(-MAX_LOG_ODDS)
    return math.log(max(probability, floor) / max(1 - probability, floor))


def select_by_weight(votes: Sequence[tuple[Structure, float]]) -> Structure:
    """Return the molecule with the largest total weight in `votes`, whose weights are log likelihood ratios.

    The result is uncertain if the other molecules hold more than 1 − OK_CONFIDENCE of the likelihood.
    """
    if len(votes) == 1:
        return votes[0][0]
    candidates, totals = [candidate for candidate, _ in votes], defaultdict[str, float](float)
    for candidate, weight in votes:
        if candidate.smiles:
            totals[get_molecule_key(candidate)] += weight
    if not totals:
        return _select_failure(candidates)
    winning_key = max(totals, key=totals.__getitem__)
    probability = 1 / sum(math.exp(total - totals[winning_key]) for total in totals.values())
    agreeing = [c for c in candidates if c.smiles and get_molecule_key(c) == winning_key]
    best = _select_representative(agreeing)
    return best if probability >= OK_CONFIDENCE else _mark_split_vote(agreeing, len(votes), probability)


def select_consensus(candidates: Sequence[Structure]) -> Structure:
    """Return the molecule with enough votes among `candidates`, or else the medoid by edit distance.

    The result is uncertain unless the vote is unanimous.
    """
    valid = [(get_molecule_key(candidate), candidate) for candidate in candidates if candidate.smiles]
    if not valid:
        return _select_failure(candidates)
    votes = Counter(key for key, _ in valid)
    (winning_key, vote_count), *others = votes.most_common()

    def rank_centrality(molecule_key: str) -> tuple[int, float]:
        distance = sum(Levenshtein.distance(molecule_key, other) for other in votes.elements())
        return -distance, max(candidate.confidence for key, candidate in valid if key == molecule_key)

    if others and (vote_count < MIN_WINNING_FRACTION * len(candidates) or others[0][1] == vote_count):
        winning_key = max(votes, key=rank_centrality)
    agreeing = [candidate for key, candidate in valid if key == winning_key]
    if len(agreeing) == len(candidates):
        return _select_representative(agreeing)
    return _mark_split_vote(agreeing, len(candidates), len(agreeing) / len(candidates))


def _select_failure(candidates: Sequence[Structure]) -> Structure:
    return next((candidate for candidate in candidates if candidate.status is Status.INVALID), candidates[0])


def _select_representative(agreeing: Sequence[Structure]) -> Structure:
    """Prefer a candidate with a drawing: it has the image's layout, and issues that a text cannot reveal."""
    return max(agreeing, key=lambda candidate: (candidate.drawing is not None, candidate.confidence))


def _mark_split_vote(agreeing: Sequence[Structure], candidate_count: int, support: float) -> Structure:
    """Return one of `agreeing` as uncertain, with its confidence multiplied by `support`."""
    best = _select_representative(agreeing)
    best = replace(best, confidence=best.confidence * support, uncapped_confidence=best.confidence * support)
    return best.mark_uncertain(IssueCode.SPLIT_VOTE, len(agreeing), candidate_count)


def get_molecule_key(structure: Structure) -> str:
    """Return the InChI of `structure`, or else its CXSMILES. InChI models cannot distinguish tautomers."""
    return structure.inchi or structure.cxsmiles
