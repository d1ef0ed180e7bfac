"""Fits the confidence model, and adapts it to a network that was trained or fine-tuned."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from inkmol.chem import Abbreviations, Structure, assemble
from inkmol.chem.comparison import comparison_keys
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.confidence import Coefficients, ConfidenceModel, Features
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.recognise.graph.recogniser import GraphRecogniser
from inkmol.render.picture import RenderedImage, render_molecule
from inkmol.train.graph.batches import GraphBatches

NEWTON_STEP_COUNT, MAX_NEWTON_STEP = 30, 0.5
MAX_RENDERED_COUNT, MAX_LABELLED_COUNT = 300, 100
LAYOUTS_PER_RENDERED_IMAGE = 10  # so each held-out layout is rendered about five times at most
ADAPTATION_PRECISION = 30.0  # the starting model was fitted on thousands of real images
TIGHT_CROP_PROBABILITY, CLIPPING_PROBABILITY, CLIPPED_WIDTH_FRACTION = 0.5, 0.15, 0.8
INK_LEVEL = 100
# No evidence of an error may raise the confidence. The other features describe the style, and have no bound.
MIN_MISREAD_COEFFICIENTS = dict.fromkeys(
    """alternative_odds element_error repairs issues dissenting_scales dissenting_weight unexplained_ink
    border_contact rare_group possible_lost_dot possible_dot_as_minus""".split(),
    0.0,
)
# Too few samples have a second molecule for the fit alone to keep such a prediction from being `ok`.
MIN_MISREAD_COEFFICIENTS["second_molecule"] = 2.5

log = logging.getLogger(__name__)


class Sample(NamedTuple):
    """The `features` of a prediction. `fault_probability` is that of an undetected fault in its label."""

    features: Features
    is_error: bool
    fault_probability: float = 0.0


def fit_coefficients(
    samples: Sequence[Sample], prior: Coefficients, precision: float, lower_bounds: Mapping[str, float]
) -> Coefficients:
    """Fit the log odds of an error to `samples`, by logistic regression with a projected Newton's method.

    The coefficients are shrunk towards `prior` (0 where it has none) with the L2 weight `precision`, and
    are at least their `lower_bounds`. Without samples the result is `prior`.
    """
    if not samples:
        return prior
    names = list(samples[0].features)
    features = np.array([[sample.features[name] for name in names] for sample in samples])
    is_error, faults = np.array([sample[1:] for sample in samples]).T
    centre = np.array([prior.get(name, 0.0) for name in names])
    bounds = np.array([lower_bounds.get(name, -math.inf) for name in names])
    weights = np.maximum(centre, bounds)
    for _ in range(NEWTON_STEP_COUNT):
        errors = 1 / (1 + np.exp(-(features @ weights).clip(-30, 30)))
        targets = is_error * errors / (errors + faults * (1 - errors))  # a mismatch can be the label's fault
        gradient = features.T @ (errors - targets) + precision * (weights - centre)
        hessian = features.T * errors * (1 - errors) @ features + precision * np.eye(len(names))
        is_free = (weights > bounds) | (gradient < 0)
        step = np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free])
        weights[is_free] -= step / max(1, abs(step).max() / MAX_NEWTON_STEP)
        weights = np.maximum(weights, bounds)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def iter_judged_predictions(
    recogniser: GraphRecogniser, images: Iterable[RenderedImage], rng: Random
) -> Iterator[tuple[Structure, Sample]]:
    """Recognise `images`, and compare each result with its drawing. Ambiguous drawings are skipped.

    Some images are cropped tightly and some are clipped, so that the two kinds of border contact differ.
    """
    abbreviations = Abbreviations.load()
    for ink, drawing, _ in images:
        expected = Structure.from_assembly(assemble(drawing, abbreviations), drawing, 1.0, None)
        rows, columns = np.nonzero(ink > INK_LEVEL)
        if expected.issues or not len(rows) or not (expected_keys := comparison_keys(expected.smiles)):
            continue
        if rng.random() < TIGHT_CROP_PROBABILITY:
            width_fraction = CLIPPED_WIDTH_FRACTION if rng.random() < CLIPPING_PROBABILITY else 1
            right = columns.min() + round(np.ptp(columns) * width_fraction)
            ink = ink[rows.min() : rows.max() + 1, columns.min() : right + 1].copy()
        structure, features = recogniser.recognise_with_features(ImagePyramid(ink), is_upright=False)
        keys = comparison_keys(structure.smiles)
        yield structure, Sample(features, not keys or keys.exact != expected_keys.exact)


def adapt_confidence_model(start: ConfidenceModel, directory: Path, batches: GraphBatches) -> ConfidenceModel:
    """Fit the model in `directory` on the held-out layouts and labelled images of `batches`, near `start`."""
    rng, layouts, labelled = Random(0), batches.layouts, batches.labelled_images
    count = min(MAX_RENDERED_COUNT, len(layouts) // LAYOUTS_PER_RENDERED_IMAGE)
    images = [render_molecule(layouts.sample_layout(rng, is_held_out=True), rng) for _ in range(count)]
    images += rng.sample(labelled, min(MAX_LABELLED_COUNT, len(labelled)))
    recogniser = GraphRecogniser(GraphNetwork(directory, RuntimeOptions()), Abbreviations.load())
    samples = [sample for _, sample in iter_judged_predictions(recogniser, images, rng) if sample.features]
    log.info("Fitting the confidence model on %d predictions", len(samples))
    misread = fit_coefficients(samples, start.misread, ADAPTATION_PRECISION, MIN_MISREAD_COEFFICIENTS)
    return start._replace(misread=misread)
