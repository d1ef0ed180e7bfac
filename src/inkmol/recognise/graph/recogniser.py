"""The default recogniser: runs at one scale, and at further scales only while the result is uncertain."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial

from inkmol.chem import OK_CONFIDENCE, Abbreviations, Status, Structure
from inkmol.core.arrays import Ink
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.confidence import Features, predict_probability
from inkmol.recognise.graph.augmentation import iter_predictions
from inkmol.recognise.graph.confidence.features import compute_prediction_features
from inkmol.recognise.graph.confidence.hints import find_unexplained_ink, list_hints
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.magnify import magnify_labels
from inkmol.recognise.graph.network import GraphNetwork, TooManyPointsError
from inkmol.recognise.graph.scale import estimate_bond_length
from inkmol.recognise.graph.search import Candidate, Distance
from inkmol.recognise.graph.thresholds import THRESHOLDS
from inkmol.recognise.graph.voting import is_conclusive, select_winner


class GraphRecogniser:
    """Recognises structures with `network`, and expands their labels with `abbreviations`."""

    def __init__(self, network: GraphNetwork, abbreviations: Abbreviations) -> None:
        self.name, self._network = network.name, network
        self._iter_predictions = partial(iter_predictions, network=network, abbreviations=abbreviations)

    def recognise(self, ink: Ink, *, is_upright: bool = False) -> Structure:
        """Recognise the one structure in `ink`. `is_upright` disables the search for a rotation."""
        return self.recognise_pyramid(ImagePyramid(ink), is_upright=is_upright)

    def recognise_pyramid(self, pyramid: ImagePyramid, *, is_upright: bool = False) -> Structure:
        """Return `recognise(pyramid.source, is_upright=is_upright)`, reusing the cached levels."""
        return self.recognise_with_features(pyramid, is_upright=is_upright)[0]

    def recognise_with_features(
        self, pyramid: ImagePyramid, *, is_upright: bool
    ) -> tuple[Structure, Features]:
        """Return the structure in `pyramid`, and the features of its confidence: none without a molecule.

        `is_upright` disables the search for a rotation.
        """
        predictions = []
        try:
            for prediction in self._iter_predictions(pyramid, is_upright=is_upright):
                predictions.append(prediction)
                winner, weight = select_winner(predictions)
                if is_conclusive(predictions, weight):
                    break
        except TooManyPointsError as error:
            if not predictions:
                return Structure.from_issue(Status.ERROR, IssueCode.READ_FAILED, str(error)), {}
        if not predictions:
            return Structure.from_issue(Status.NO_STRUCTURE, IssueCode.BLANK_IMAGE), {}
        features, confidence, coefficients = {}, 0.0, self._network.confidence_model.misread
        if winner.best.has_molecule:
            features = compute_prediction_features(winner, predictions, pyramid.source.shape)
            confidence = predict_probability(coefficients, features)
        hints = list_hints(winner, predictions) if confidence < OK_CONFIDENCE else []
        structure = _build_structure(winner, winner.best, confidence, pyramid.source, *hints[:1])
        structure = structure.replace_issues(structure.status, *structure.issues, *hints[1:])
        if issue := find_unexplained_ink(winner, predictions):
            structure = structure.mark_uncertain(issue.code, *issue.arguments)
        return structure, features

    def predict_alternatives(self, ink: Ink, count: int, *, is_upright: bool = False) -> list[Structure]:
        """Return up to `count` distinct molecules for `ink`, with their probabilities as confidences.

        A candidate with more issues than the best one, such as a nonsense label, is omitted. `is_upright`
        disables the search for a rotation.
        """
        weights: dict[str, float] = defaultdict(float)
        representatives: dict[str, tuple[float, ScalePrediction, Candidate]] = {}
        with suppress(TooManyPointsError):
            for prediction in self._iter_predictions(ImagePyramid(ink), is_upright=is_upright):
                max_issue_count = len(prediction.best.assembly.issues)
                for candidate in prediction.search.list_candidates(prediction.best):
                    if (key := candidate.molecule_key) and len(candidate.assembly.issues) <= max_issue_count:
                        scale_weight = prediction.weight + THRESHOLDS.min_vote_weight
                        weight = math.exp(-candidate.cost) * scale_weight
                        weights[key] += weight
                        if key not in representatives or weight > representatives[key][0]:
                            representatives[key] = weight, prediction, candidate
        total, top_keys = sum(weights.values()), sorted(weights, key=lambda key: -weights[key])[:count]
        return [_build_structure(*representatives[key][1:], weights[key] / total, ink) for key in top_keys]

    def find_drawing(self, ink: Ink, distance: Distance) -> tuple[Drawing, int] | None:
        """Return a probable drawing of `ink` whose molecule has a `distance` of 0, or None.

        The second value is the rotation of the image from upright, in anticlockwise quarter turns.
        """
        with suppress(TooManyPointsError):
            for prediction in self._iter_predictions(ImagePyramid(ink)):
                if match := prediction.search.find_match(prediction.best, distance):
                    image = prediction.image
                    return match.drawing.transform_points(image.to_source), image.quarter_turns
        return None

    def measure_scale(self, ink: Ink) -> tuple[Ink, float]:
        """Return `ink` cropped to its foreground with tiny labels enlarged, and its bond length in pixels."""
        pyramid = ImagePyramid(ink)
        bond_length = estimate_bond_length(pyramid, self._network)
        return magnify_labels(pyramid, bond_length).ink, bond_length


def _build_structure(
    prediction: ScalePrediction, candidate: Candidate, confidence: float, ink: Ink, hint: Issue | None = None
) -> Structure:
    """Convert a `candidate` of `prediction` to a result in the pixels of the source image `ink`."""
    (_, quarter_turns, to_source), box = prediction.image, None
    if prediction.best.structure_points:
        left, top, right, bottom = prediction.coverage.box.corners
        xs, ys = zip(to_source(left, top), to_source(right, bottom), strict=True)
        right, bottom = min(math.ceil(max(xs)), ink.shape[1]), min(math.ceil(max(ys)), ink.shape[0])
        box = Box.from_corners(max(0, math.floor(min(xs))), max(0, math.floor(min(ys))), right, bottom)
    drawing = (candidate.assembly.restored_drawing or candidate.drawing).transform_points(to_source)
    structure = Structure.from_assembly(candidate.assembly, drawing, confidence, box, hint)
    return replace(structure, turn=quarter_turns) if quarter_turns else structure
