"""Combines the predictions of several scales, and decides when another scale is unnecessary."""

import math
from collections import Counter, defaultdict

from inkmol.core.issues import Issue
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.thresholds import THRESHOLDS


def select_winner(predictions: list[ScalePrediction]) -> tuple[ScalePrediction, float]:
    """Return the best supported of `predictions`, and its vote weight, reduced by any disagreement.

    All scales vote equally on the skeleton; larger scales have more weight on the names of variables.
    """
    if len(predictions) == 1:
        return predictions[0], predictions[0].weight
    skeleton_votes, name_votes = defaultdict[str, float](float), defaultdict[str, float](float)
    is_contested = len({prediction.best.skeleton_key for prediction in predictions}) > 1
    for prediction in predictions:
        cost = min(prediction.best.posterior_cost, THRESHOLDS.fatal_issue_cost) if is_contested else 0.0
        odds = math.exp(-THRESHOLDS.vote_cost_weight * cost)
        skeleton_votes[prediction.best.skeleton_key] += prediction.weight * odds
        scale_weight = prediction.image.scale**THRESHOLDS.name_vote_scale_exponent
        name_votes[prediction.best.molecule_key] += prediction.weight * scale_weight

    def rank_prediction(prediction: ScalePrediction) -> tuple[float, ...]:
        votes = skeleton_votes[prediction.best.skeleton_key], name_votes[prediction.best.molecule_key]
        return *votes, prediction.weight, -prediction.best.cost

    winner = max(predictions, key=rank_prediction)
    agreeing = [other for other in predictions if other.best.molecule_key == winner.best.molecule_key]
    with_issues = [other for other in agreeing if other.best.assembly.issues]
    if 2 * len(with_issues) >= len(agreeing):  # an issue at half of the scales is real
        winner = max(with_issues, key=lambda other: (other.weight, -other.best.cost))
    if not winner.weight:
        return winner, 0.0
    is_confirmed = len(agreeing) > 1 and not with_issues
    dissent = sum(
        THRESHOLDS.outvoted_issue_weight
        if is_confirmed and other.best.assembly.issues
        else max(other.weight, THRESHOLDS.min_vote_weight)
        for other in predictions
        if other.best.molecule_key != winner.best.molecule_key
    )
    support = sum(other.weight for other in agreeing)
    return winner, winner.weight * support / (support + dissent)


def is_conclusive(predictions: list[ScalePrediction], weight: float) -> bool:
    """Return whether another scale is unlikely to change the winner of `predictions`.

    `weight` is that winner's vote. If it is low, one molecule needs a lead of two scales. If there are only
    two, they must also agree on the issues or explain all ink, or share unsupported notation, which will
    appear at every scale. So will an issue in a drawing without any doubt.
    """
    latest = predictions[-1]
    if weight >= THRESHOLDS.early_exit_weight or latest.is_text_page:
        return True
    if len(predictions) == 1:
        return latest.is_illegible or latest.has_certain_issue
    [(key, count)] = Counter(prediction.best.molecule_key for prediction in predictions).most_common(1)
    has_lead = bool(key) and count - (len(predictions) - count) >= 2
    if len(predictions) > 2:
        return has_lead
    first, second = ({Issue(i.code, i.arguments) for i in p.best.assembly.issues} for p in predictions)
    is_settled = has_lead and first == second and (bool(first) or not latest.residual_odds)
    return is_settled or any(issue.is_unsupported for issue in first & second)
