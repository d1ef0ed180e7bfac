"""Recognises one crop in the context of its page."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from inkmol.chem import Status, Structure
from inkmol.core.drawing import Drawing
from inkmol.core.issues import IssueCode
from inkmol.detect.crops import Crop
from inkmol.extract.clipping import find_clipped_side
from inkmol.extract.clutter import erase_clutter
from inkmol.extract.false_positives import is_clear_false_positive
from inkmol.extract.salts import compute_net_charge
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.load import Page
from inkmol.recognise.protocol import Recogniser, SupportsPyramid


@dataclass(frozen=True)
class CropRecogniser:
    """Runs `recogniser` on crops of `page`. If it predicts no drawing, `load_fallback()` is asked."""

    page: Page
    recogniser: Recogniser
    load_fallback: Callable[[], Recogniser]

    def recognise_crop(self, crop: Crop) -> tuple[Structure, Crop]:
        """Return the structure in `crop`, uncertain if it is cut off, and `crop` without any clutter."""
        structure, drawing = self._predict_structure(crop)
        # Clutter that was recognised shows as a fragment, a charge or an issue.
        is_suspect = (
            structure.status is not Status.OK or "." in structure.smiles or compute_net_charge(structure)
        )
        # Where the image is a crop, clutter can outweigh a small molecule.
        is_suspect = is_suspect and (crop.ink is self.page.ink or not is_clear_false_positive(structure))
        if is_suspect and drawing and (cleaned := erase_clutter(self.page, crop, drawing)):
            candidate, candidate_drawing = self._predict_structure(cleaned)
            is_usable = candidate.smiles and not is_worse_prediction(
                candidate, structure, crop.ink > cleaned.ink
            )
            # If the rest is charged or invalid, then the erased ink may have been its counter-ion or charge.
            if is_usable and not compute_net_charge(candidate):
                structure, drawing, crop = candidate, candidate_drawing, cleaned
            elif is_usable and compute_net_charge(structure):
                structure = candidate.mark_uncertain(IssueCode.MISSING_COUNTERION)
                drawing, crop = candidate_drawing, cleaned
        if drawing and (side := find_clipped_side(self.page, crop, drawing)):
            structure = structure.mark_uncertain(IssueCode.CLIPPED, side)
        return structure, crop

    def _predict_structure(self, crop: Crop) -> tuple[Structure, Drawing | None]:
        if crop.ink is self.page.ink and isinstance(self.recogniser, SupportsPyramid):
            structure = self.recogniser.recognise_pyramid(self.page.pyramid)
        else:
            structure = self.recogniser.recognise(crop.ink)
        if structure.drawing or not structure.smiles:
            return structure, structure.drawing
        drawing = structure.reference_drawing or self.load_fallback().recognise(crop.ink).drawing
        return replace(structure, reference_drawing=None), drawing


def is_worse_prediction(second: Structure, first: Structure, is_erased: np.ndarray) -> bool:
    """Return whether `second`, predicted without the pixels `is_erased`, lost a part of the molecule `first`.

    Erasing ink changes the estimated scale, and so the prediction for ink that was not erased.
    """
    if second.status is Status.OK or not (first.smiles and first.box and first.drawing and second.drawing):
        return False
    if ("." in first.smiles or compute_net_charge(first)) and is_erased[first.box.to_slices()].any():
        return False  # the erased ink may have become a fragment or a charge
    loss = _sum_confidences(first.drawing) - _sum_confidences(second.drawing)
    min_confidence = THRESHOLDS.min_second_confidence_fraction * first.uncapped_confidence
    is_less_probable = second.smiles != first.smiles and second.uncapped_confidence < min_confidence
    return is_less_probable or loss > THRESHOLDS.max_confidence_sum_loss


def _sum_confidences(drawing: Drawing) -> float:
    """Return the expected count of the correct bonds, vertices and bonded characters of `drawing`."""
    bonded = drawing.get_bonded_points()
    indices = bonded.union(*(label for label in drawing.labels if not bonded.isdisjoint(label)))
    return sum(bond.confidence for bond in drawing.bonds) + sum(drawing.points[i].confidence for i in indices)
