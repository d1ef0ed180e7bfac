"""Tells a molecule from a prediction for a plot's corner, an arrow, a word or a shadow."""

from inkmol.chem import Status, Structure
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode
from inkmol.detect.layout import StructureRegion
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.models.confidence import Features, load_default_confidence_model, predict_probability
from inkmol.recognise.graph.confidence.features import compute_drawing_features

MIN_MOLECULE_PROBABILITY = 0.5
MAX_BARE_LINE_COUNT = 2


def is_false_positive(structure: Structure) -> bool:
    """Return whether `structure` is not `ok`, and its drawing is probably not that of a molecule.

    The features do not depend on the recogniser, so the packaged coefficients serve every model.
    """
    if structure.status is Status.OK or not structure.drawing:
        return False
    features = compute_drawing_features(structure)
    if features["aromatic_ring"]:  # with few lines too, since a label such as Ph can hold the ring
        return False
    return predict_molecule_probability(features) < MIN_MOLECULE_PROBABILITY or is_bare_angle(structure)


def is_probable_molecule(structure: Structure) -> bool:
    """Return whether `structure` is confident enough to count without a structure region of its own."""
    return structure.confidence >= THRESHOLDS.min_undetected_confidence and not is_false_positive(structure)


def is_legend(structure: Structure) -> bool:
    """Return whether `structure` has an unknown label and no element, as when equals signs pass for bonds."""
    has_unknown_label = any(issue.code is IssueCode.UNKNOWN_LABEL for issue in structure.issues)
    return has_unknown_label and bool(structure.smiles) and not any(map(str.isalpha, structure.smiles))


def is_clear_false_positive(structure: Structure) -> bool:
    """Return whether the drawing of `structure` is so unlike a molecule that no part of its crop is one."""
    return is_false_positive(structure) and (
        predict_molecule_probability(compute_drawing_features(structure))
        < THRESHOLDS.max_clear_false_positive_probability
    )


def predict_molecule_probability(features: Features) -> float:
    """Return the probability that a drawing with `features` is that of a molecule, however it was read."""
    return predict_probability(load_default_confidence_model().not_molecule, features)


def is_misdetected_text(structure: Structure, region: StructureRegion) -> bool:
    """Return whether `structure` came from a word, a typed formula or a stain that was taken for `region`."""
    if structure.status is Status.OK or not (structure.drawing and structure.box):
        return structure.status is Status.NO_STRUCTURE
    return is_false_positive(structure) or is_single_line(structure, region)


def is_single_line(structure: Structure, region: StructureRegion) -> bool:
    """Return whether the box of `structure` is as thin as a line of text, at the bond length of `region`."""
    if structure.drawing and any(bond.kind is BondKind.TRIPLE for bond in structure.drawing.bonds):
        return False  # an alkyne is drawn on one line
    # Segmentation and recognition can each take a dash for a short bond, so the longer estimate counts.
    drawn_length = structure.drawing and structure.drawing.compute_bond_length()
    min_side_px = THRESHOLDS.min_structure_side_bonds * max(region.bond_length, drawn_length or 0)
    return bool(structure.box and min(structure.box[2:]) < min_side_px)


def is_bare_angle(structure: Structure) -> bool:
    """Return whether `structure` could be the corner of any shape, as propane could."""
    if not (drawing := structure.drawing):
        return False
    line_count = sum(1 + (bond.kind is BondKind.DOUBLE) for bond in drawing.bonds)
    return line_count <= MAX_BARE_LINE_COUNT and not compute_drawing_features(structure)["atom_labels"]
