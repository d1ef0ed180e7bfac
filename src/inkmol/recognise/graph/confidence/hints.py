"""Tells the user which part of an uncertain prediction to check."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from inkmol.core.drawing import KEYPOINT_TYPES, Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.recognise.graph.confidence.plausibility import (
    describe_group,
    find_second_molecule,
    has_bare_heteroatom,
    measure_rarity,
)
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.thresholds import THRESHOLDS


class DrawingElement(NamedTuple):
    """A bond, label or keypoint. Two elements at one position match if their `description`s are equal."""

    description: str
    position: complex
    confidence: float


def find_unexplained_ink(winner: ScalePrediction, predictions: list[ScalePrediction]) -> Issue | None:
    """Return an issue if `winner`, one of `predictions`, has a molecule at which some ink was not read.

    A speck counts at any scale that agrees with `winner`, since it can merge with its atom at a small one.
    """
    if not winner.best.has_molecule:
        return None
    box, length, position = winner.coverage
    if length > THRESHOLDS.min_reported_residual_bonds:
        return Issue(IssueCode.UNEXPLAINED_INK, (_describe_position(position, box),))
    for other in predictions:
        if other.best.is_same_molecule(winner.best) and other.unread_speck is not None:
            return Issue(
                IssueCode.UNEXPLAINED_INK, (_describe_position(other.unread_speck, other.coverage.box),)
            )
    return None


def list_hints(winner: ScalePrediction, predictions: list[ScalePrediction]) -> list[Issue]:
    """Return the probable causes of the low confidence of `winner`, which is one of `predictions`."""
    if winner.is_text_page:
        return [Issue(IssueCode.TOO_MUCH_TEXT)]
    if unexplained_ink := find_unexplained_ink(winner, predictions):
        return [unexplained_ink]
    if not (best := winner.best).has_molecule or best.assembly.issues:
        return []
    if smiles := find_second_molecule(best.assembly.mol, best.drawing):
        return [Issue(IssueCode.UNCERTAIN_ELEMENT, (f"the fragment {smiles}", "beside the structure"))]
    hints, (rarity, atom_index) = [], measure_rarity(best.assembly.mol)
    if rarity > THRESHOLDS.min_reported_rarity:
        hints.append(Issue(IssueCode.IMPLAUSIBLE_GROUP, (describe_group(best.assembly.mol, atom_index),)))
    if has_bare_heteroatom(best.assembly.mol):
        hints.append(Issue(IssueCode.POSSIBLE_LOST_MARK))
    return [*hints, *filter(None, [_locate_uncertainty(winner, predictions)])]


def _locate_uncertainty(winner: ScalePrediction, predictions: list[ScalePrediction]) -> Issue | None:
    best, box = winner.best, winner.coverage.box
    elements, other_elements = _list_elements(best.drawing, best.assembly.point_indices), []
    if others := [other for other in predictions if other.best.molecule_key not in ("", best.molecule_key)]:
        alternative = max(others, key=attrgetter("weight"))
        drawing = alternative.best.drawing.transform_points(alternative.image.to_source)
        drawing = drawing.transform_points(winner.image.to_source.inverse)
        other_elements = _list_elements(drawing, alternative.best.assembly.point_indices)
    radius = THRESHOLDS.element_match_radius_bonds * (best.drawing.compute_bond_length() or BOND_LENGTH_PX)
    if element := _find_uncertain_element(elements, other_elements, radius):
        position = _describe_position(element.position, box)
        return Issue(IssueCode.UNCERTAIN_ELEMENT, (element.description, position))
    return Issue(IssueCode.DEGRADED_IMAGE) if winner.probabilities.is_degraded else None


def _list_elements(drawing: Drawing, point_indices: tuple[int, ...]) -> list[DrawingElement]:
    """Return the bonds, labels and keypoints of `drawing` at `point_indices`, by increasing confidence."""
    indices, points, elements = set(point_indices), drawing.points, []
    for start, end, kind, confidence in drawing.bonds:
        if start in indices:
            midpoint = (points[start].position + points[end].position) / 2
            elements.append(DrawingElement(f"the {kind} bond", midpoint, confidence))
    for label in drawing.labels:
        if label[0] in indices:
            text, confidence = drawing.get_label_text(label), min(points[i].confidence for i in label)
            elements.append(DrawingElement(f"the label {text}", points[label[0]].position, confidence))
    keypoints = (points[index] for index in indices if points[index].symbol in KEYPOINT_TYPES)
    elements += [DrawingElement("a vertex", point.position, point.confidence) for point in keypoints]
    return sorted(elements, key=attrgetter("confidence"))


def _find_uncertain_element(
    elements: list[DrawingElement], others: list[DrawingElement], radius: float
) -> DrawingElement | None:
    """Return an element that the alternative `others` lacks or adds, or else one with a low confidence.

    Both lists are sorted by confidence. Elements match within `radius` pixels.
    """
    for queries, targets in ((elements, others), (others, elements)) if others else ():
        descriptions = np.array([target.description for target in targets])
        positions = np.array([target.position for target in targets])
        for query in queries:
            if query.description not in descriptions[abs(positions - query.position) < radius].tolist():
                return query if queries is elements else query._replace(description="a possible atom or bond")
    return next((e for e in elements if e.confidence < THRESHOLDS.uncertain_element_probability), None)


def _describe_position(position: complex, box: Box) -> str:
    """Name the ninth of the structure's `box` that contains `position`, which no crop invalidates."""
    fractions = (position.imag - box.y) / max(box.height, 1), (position.real - box.x) / max(box.width, 1)
    row, column = (int(min(max(fraction, 0), 0.99) * 3) for fraction in fractions)
    region = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip()
    return f"at the {region or 'centre'} of the structure"
