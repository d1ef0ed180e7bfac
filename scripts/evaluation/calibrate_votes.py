#!/usr/bin/env python3
"""Print a sequence model's `reading.calibration`, which weights its votes in a fusion.

A vote only matters where it differs from the default reader's, so the fit uses those images alone.
"""

import argparse
from pathlib import Path

import numpy as np

import inkmol
from inkmol.chem.comparison import comparison_keys
from inkmol.dataset.reader import read_labelled_directory
from inkmol.evaluate import judge
from inkmol.load import load_pages
from inkmol.recognise.fusion import get_molecule_key, to_log_odds

NEWTON_STEP_COUNT = 30
RIDGE_PENALTY = 0.1  # keeps the fit finite when no vote is right


def fit_calibration(votes: list[tuple[float, bool]]) -> list[float]:
    """Return the intercept and slope of a logistic regression on `votes`: confidence, and is right."""
    features = np.array([(1.0, to_log_odds(confidence)) for confidence, _ in votes]).reshape(-1, 2)
    targets, coefficients = np.array([is_right for _, is_right in votes]), np.zeros(2)
    for _ in range(NEWTON_STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-features @ coefficients))
        hessian = features.T * probabilities * (1 - probabilities) @ features + RIDGE_PENALTY * np.eye(2)
        gradient = features.T @ (targets - probabilities) - RIDGE_PENALTY * coefficients
        coefficients += np.linalg.solve(hessian, gradient)
    return coefficients.round(2).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a sequence model")
    parser.add_argument("directories", type=Path, nargs="+", help="labelled directories")
    parser.add_argument("--limit", type=int, help="the number of images to take from each directory")
    arguments = parser.parse_args()
    model, reference, votes = inkmol.Reader(arguments.model).recogniser, inkmol.Reader().recogniser, []
    for directory in arguments.directories:
        for example in read_labelled_directory(directory)[: arguments.limit]:
            ink, keys = next(load_pages(example.image)).ink, comparison_keys(example.smiles)
            reference_key = get_molecule_key(reference.recognise(ink))
            for candidate in model.predict_candidates(ink) if keys else ():
                if candidate.smiles and get_molecule_key(candidate) != reference_key:
                    result = judge(candidate.cxsmiles, keys)
                    votes.append(
                        (candidate.uncapped_confidence, result.named if result.is_markush else result.exact)
                    )
    print(f"calibration = {fit_calibration(votes)}  # from {len(votes)} votes")


if __name__ == "__main__":
    main()
