"""Test-time augmentation: chooses the scales and the rotation at which the network runs."""

from collections.abc import Callable, Iterator

import numpy as np

from inkmol.chem import Abbreviations
from inkmol.imaging.pyramid import ImagePyramid, ScaledImage
from inkmol.models.graph_spec import BOND_LENGTH_PX, BOND_LENGTH_RANGE_PX
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.decode import CHARACTER_CLASSES
from inkmol.recognise.graph.magnify import magnify_labels
from inkmol.recognise.graph.network import GraphNetwork, GraphProbabilities, check_ring_count
from inkmol.recognise.graph.rgroup_indices import correct_rgroup_indices
from inkmol.recognise.graph.scale import estimate_bond_length
from inkmol.recognise.graph.strokes import has_aliased_hairlines
from inkmol.recognise.graph.thresholds import THRESHOLDS


def iter_predictions(
    pyramid: ImagePyramid, network: GraphNetwork, abbreviations: Abbreviations, is_upright: bool = False
) -> Iterator[ScalePrediction]:
    """Lazily yield the predictions of `network` for `pyramid`: first at the estimated scale, then at others.

    `abbreviations` expands the labels. A blank image has none. `is_upright` disables the search for a
    rotation. Raises TooManyPointsError.
    """

    def predict_image(image: ScaledImage) -> ScalePrediction:
        probabilities = network.run_inference(image.ink, is_degraded=is_degraded)
        return ScalePrediction(image, correct_rgroup_indices(probabilities, image.ink), abbreviations)

    if pyramid.is_blank:
        return
    check_ring_count(pyramid.ink)
    bond_length, is_degraded = estimate_bond_length(pyramid, network), has_aliased_hairlines(pyramid.ink)
    magnified, scale = magnify_labels(pyramid, bond_length), BOND_LENGTH_PX / bond_length
    first = _search_rotation(predict_image, magnified, scale, is_upright)
    measured_length, estimated_zoom = first.search.unedited.drawing.compute_bond_length(), None
    if measured_length and not BOND_LENGTH_RANGE_PX[0] < measured_length < BOND_LENGTH_RANGE_PX[1]:
        # Correct the scale. The rotation is searched again, since it is unreliable at a wrong scale.
        estimated_zoom = measured_length / BOND_LENGTH_PX
        scale /= estimated_zoom
        magnified = magnify_labels(pyramid, BOND_LENGTH_PX / scale)
        first = _search_rotation(predict_image, magnified, scale, is_upright)
    yield first
    is_degraded = first.probabilities.is_degraded
    zooms = _select_zooms(first) if measured_length else THRESHOLDS.fallback_zooms
    if estimated_zoom:
        zooms = (zooms[0], estimated_zoom, *(zooms[1:] if first.has_variables else ()))
    for zoom in zooms[:1] if first.image.ink.size > THRESHOLDS.large_image_area_px else zooms:
        yield predict_image(magnified.resample(scale * zoom, first.image.quarter_turns))


def count_rotation_votes(probabilities: GraphProbabilities) -> np.ndarray:
    """Return the expected number of characters in `probabilities` at each anticlockwise quarter turn."""
    return probabilities.symbols[:, sorted(CHARACTER_CLASSES)].sum(1) @ probabilities.rotations


def _select_zooms(first: ScalePrediction) -> tuple[float, ...]:
    if first.has_variables:
        return THRESHOLDS.variable_zooms
    return THRESHOLDS.small_print_zooms if first.may_lack_small_print else THRESHOLDS.default_zooms


def _search_rotation(
    predict: Callable[[ScaledImage], ScalePrediction], pyramid: ImagePyramid, scale: float, is_upright: bool
) -> ScalePrediction:
    """Return the prediction at `scale` for the rotation that makes the characters upright.

    N, O, S and H seem upright when they are not, so even one rotated character starts the search.
    Characters can also mislead (²H is H₂ upside down), so a rotation must not ruin the vote weight.
    """

    def compute_cost(prediction: ScalePrediction) -> float:
        bias = THRESHOLDS.upright_bias_count * bool(prediction.image.quarter_turns)
        return count_rotation_votes(prediction.probabilities) @ THRESHOLDS.rotation_vote_weights + bias

    unrotated = predict(pyramid.resample(scale))
    votes = count_rotation_votes(unrotated.probabilities)
    min_votes = max(THRESHOLDS.min_rotated_count, THRESHOLDS.min_rotated_fraction * votes[0])
    if is_upright or votes[1:].sum() <= min_votes:
        return unrotated
    rotations = (2,) if votes[2] > votes[1] + votes[3] else (1, 3)
    best = min(unrotated, *(predict(pyramid.resample(scale, turns)) for turns in rotations), key=compute_cost)
    min_fraction = THRESHOLDS.min_rotated_weight_fraction
    # The first test avoids scoring `unrotated`, whose weight is at most 1.
    is_worse = best is not unrotated and best.weight < min_fraction
    return unrotated if is_worse and best.weight < min_fraction * unrotated.weight else best
