"""The inputs of the confidence model. Their names are the keys of the coefficients in a model's manifest."""

import cmath
import math
from collections import defaultdict
from itertools import combinations
from statistics import fmean

from rdkit import Chem

from inkmol.chem import Structure
from inkmol.chem.markush.variables import find_dummy_atoms
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.issues import IssueCode
from inkmol.models.confidence import Features
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.recognise.graph.confidence.plausibility import (
    find_second_molecule,
    has_bare_heteroatom,
    measure_rarity,
)
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.prior import has_odd_variable
from inkmol.recognise.graph.thresholds import THRESHOLDS


def compute_prediction_features(
    winner: ScalePrediction, predictions: list[ScalePrediction], source_shape: tuple[int, ...]
) -> Features:
    """Return the evidence that `winner`, one of `predictions`, is misread. It must have a molecule.

    `source_shape` is the height and width of the source image. Higher values mean more risk.
    """
    best, drawing = winner.best, winner.best.drawing
    agreeing = [other for other in predictions if other.best.is_same_molecule(best)]
    dissenting = [other for other in predictions if not other.best.is_same_molecule(best)]
    bond_length = drawing.compute_bond_length() or BOND_LENGTH_PX
    source_bond_length = bond_length / winner.image.scale
    dot_illegibility = max(0.0, math.log(THRESHOLDS.legible_dot_bond_px / source_bond_length))
    net_charge = Chem.GetFormalCharge(best.assembly.mol)
    has_dummy_atom = bool(find_dummy_atoms(best.assembly.mol))
    return {
        "intercept": 1.0,
        "alternative_odds": fmean(_scale_odds(other.alternative_odds) for other in agreeing),
        "element_error": _scale_odds(10 * fmean(best.list_error_probabilities())),
        "repairs": math.log1p(winner.repair_count),
        "issues": math.log1p(len(best.assembly.issues)),
        "dissenting_scales": len(dissenting) / len(predictions),
        "dissenting_weight": math.log1p(sum(other.weight for other in dissenting) / max(winner.weight, 0.1)),
        "unexplained_ink": _scale_odds(winner.residual_odds),
        "border_contact": math.log1p(_count_border_stubs(winner, source_shape)),
        "rare_group": measure_rarity(best.assembly.mol)[0],
        "irregularity": fmean(min(error, 0.5) for error in _list_length_errors(drawing) or [0]) * 10,
        "low_resolution": max(0.0, math.log(THRESHOLDS.full_resolution_bond_px / source_bond_length)),
        "degraded_image": float(winner.probabilities.is_degraded),
        "variables": float(has_dummy_atom),
        "odd_variable": float(has_dummy_atom and has_odd_variable(best.assembly.mol)),
        "net_charge": float(bool(net_charge)),
        "possible_lost_dot": dot_illegibility * has_bare_heteroatom(best.assembly.mol),
        "possible_dot_as_minus": dot_illegibility * (net_charge < 0),
        "second_molecule": float(bool(find_second_molecule(best.assembly.mol, drawing))),
    }


def compute_drawing_features(structure: Structure) -> Features:
    """Return the evidence that the drawing of `structure` is a molecule, and not a plot, an arrow or a word.

    Any figure has straight lines. Few have many of equal length, double lines, or letters at the ends.
    """
    drawing, min_confidence = structure.drawing or Drawing(), THRESHOLDS.min_element_probability
    points, bonded = drawing.points, drawing.get_bonded_points()
    bonds = zip(drawing.bonds, _list_length_errors(drawing), strict=True)
    max_error = math.log(THRESHOLDS.max_bond_length_ratio)
    regular = [bond for bond, error in bonds if error < max_error and bond.confidence > min_confidence]
    texts = [
        drawing.get_label_text(label)
        for label in drawing.labels
        if bonded.intersection(label) and min(points[index].confidence for index in label) > min_confidence
    ]
    unbonded = filter(bonded.isdisjoint, drawing.labels)
    has_brackets = {KeypointType.OPEN, KeypointType.CLOSE} <= {point.symbol for point in points}
    return {
        "intercept": 1.0,
        "confidence": compute_log_odds(structure.uncapped_confidence),
        "regular_bonds": math.log1p(len(regular)),
        "irregular_bonds": math.log1p(len(drawing.bonds) - len(regular)),
        "double_bonds": math.log1p(sum(bond.kind is BondKind.DOUBLE for bond in regular)),
        "triple_bonds": math.log1p(sum(bond.kind is BondKind.TRIPLE for bond in drawing.bonds)),
        "bond_angles": math.log1p(_count_bond_angles(drawing)),
        "atom_labels": math.log1p(
            has_brackets + sum(text[0].isupper() or text[-1].isupper() for text in texts)
        ),
        "unbonded_numbers": math.log1p(sum(drawing.get_label_text(label).isdigit() for label in unbonded)),
        "unexplained_ink": float(any(issue.code is IssueCode.UNEXPLAINED_INK for issue in structure.issues)),
        "aromatic_ring": float(
            bool(structure.packed_mol and Chem.Mol(structure.packed_mol).GetAromaticAtoms())
        ),
    }


def compute_log_odds(confidence: float) -> float:
    """Return the log odds of `confidence`, which is first limited to the range from 0.01 to 0.99."""
    confidence = min(max(confidence, 0.01), 0.99)
    return math.log(confidence / (1 - confidence))


def _scale_odds(odds: float) -> float:
    """Map `odds` to a logarithmic scale that starts at 0, on which negligible odds are alike."""
    return math.log1p(odds / THRESHOLDS.feature_unit_odds)


def _list_length_errors(drawing: Drawing) -> list[float]:
    """Return the absolute logarithm of each bond's length relative to the median."""
    points, median = drawing.points, drawing.compute_bond_length() or 1
    lengths = (math.dist(points[bond.start][:2], points[bond.end][:2]) for bond in drawing.bonds)
    return [abs(math.log(max(length / median, 0.01))) for length in lengths]


def _count_bond_angles(drawing: Drawing) -> int:
    """Count the angles between bonds that are near 120°, which even an irregular hand drawing keeps."""
    vectors, (min_angle, max_angle) = defaultdict(list), THRESHOLDS.bond_angle_range_degrees
    for start, end, _, _ in drawing.bonds:
        vector = drawing.points[end].position - drawing.points[start].position
        vectors[start].append(vector)
        vectors[end].append(-vector)
    pairs = (pair for at_point in vectors.values() for pair in combinations(at_point, 2))
    return sum(min_angle < abs(math.degrees(cmath.phase(a * b.conjugate()))) < max_angle for a, b in pairs)


def _count_border_stubs(prediction: ScalePrediction, source_shape: tuple[int, ...]) -> int:
    """Count the shortened bonds that end at the source's border. In a tight crop, whole bonds end there."""
    drawing, (height, width), count = prediction.best.drawing, source_shape, 0
    points, bond_length = drawing.points, drawing.compute_bond_length() or BOND_LENGTH_PX
    margin = THRESHOLDS.border_margin_bonds * bond_length / prediction.image.scale
    for bond in drawing.bonds:
        ends = points[bond.start], points[bond.end]
        if math.dist(ends[0][:2], ends[1][:2]) < bond_length / THRESHOLDS.max_bond_length_ratio:
            vertices = (prediction.image.to_source(p.x, p.y) for p in ends if p.symbol == KeypointType.VERTEX)
            count += any(min(x, y, width - x, height - y) < margin for x, y in vertices)
    return count
