"""Voting among several recognisers."""

import numpy as np
import pytest
from rdkit import Chem

import inkmol
from inkmol.chem import Assembly, Status, Structure
from inkmol.core.issues import IssueCode
from inkmol.recognise.fusion import select_consensus


def make_candidate(smiles, confidence=0.99):
    """Return a result for `smiles`, or an invalid one if it is empty."""
    if not smiles:
        return Structure.from_issue(Status.INVALID, IssueCode.READ_FAILED, "not a molecule")
    return Structure.from_assembly(Assembly(Chem.MolFromSmiles(smiles)), None, confidence, None)


class ConstantRecogniser:
    def __init__(self, smiles, confidence=0.99):
        self.name, self.smiles, self.confidence = smiles, smiles, confidence

    def recognise(self, ink):
        return make_candidate(self.smiles, self.confidence)


class WideSearchRecogniser(ConstantRecogniser):
    """Returns its molecule only from the wide search."""

    has_plain_vote = False

    def estimate_log_odds(self, candidate):
        return 0.0

    def predict_candidates(self, ink):
        return [make_candidate(""), make_candidate("")]

    def run_wide_search(self, members, ink):
        return make_candidate(self.smiles)

    def verify_structure(self, structure, ink):
        return structure


def read_fused(*models):
    return inkmol.Reader(models, single=True).read(255 - np.eye(40, dtype=np.uint8) * 255)[0]


def test_fusion_treats_equivalent_smiles_as_agreement():
    result = read_fused(ConstantRecogniser("OCC"), ConstantRecogniser("C(C)O"))
    assert (result.smiles, result.status, result.model) == ("CCO", Status.OK, "OCC+C(C)O")


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        (["c1ccccc1"] * 4 + ["CCCCO", "CCCCN", "CCCCCO", "CCCCCN", "CCCCS", "CCCCCS"], "c1ccccc1"),
        (["c1ccccc1"] * 2 + ["CCCF", "CCCCl", "CCCBr", "CCCI", "CCF"], "CCCF"),
        (["c1ccccc1", "c1ccccc1", "CCCO", "CCCO", "CCCN"], "CCCO"),
        (["", "", "", "CCO"], "CCO"),
    ],
    ids=["40% of the votes", "medoid below 40%", "medoid on a tie", "only valid candidate"],
)
def test_split_vote_returns_winner_or_medoid_as_uncertain(candidates, expected):
    result = select_consensus([make_candidate(smiles) for smiles in candidates])
    assert (result.smiles, result.status) == (expected, Status.UNCERTAIN)
    assert result.issues[0].code is IssueCode.SPLIT_VOTE
    assert result.issues[0].arguments == (candidates.count(expected), len(candidates))


@pytest.mark.parametrize(
    ("confidences", "expected"),
    [
        ((0.999, 0.3, 0.3), ("CCO", "ok")),
        ((0.95, 0.6, 0.6), ("CCO", "uncertain")),
        ((0.4, 0.9, 0.9), ("CCN", "ok")),
    ],
)
def test_votes_are_weighted_by_confidence(confidences, expected):
    result = read_fused(*map(ConstantRecogniser, ("CCO", "CCN", "CCN"), confidences))
    assert (result.smiles, result.status) == expected


def test_wide_search_runs_only_if_no_candidate_is_valid():
    assert read_fused(WideSearchRecogniser("CCN"), ConstantRecogniser("CCO")).smiles == "CCO"
    result = read_fused(WideSearchRecogniser("CCN"), ConstantRecogniser(""))
    assert (result.smiles, result.status) == ("CCN", Status.UNCERTAIN)


def test_failed_wide_search_returns_invalid():
    assert read_fused(WideSearchRecogniser(""), ConstantRecogniser("")).status is Status.INVALID
