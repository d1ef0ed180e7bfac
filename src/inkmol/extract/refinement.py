"""Corrects the predictions of regions that do not hold exactly one substance each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkmol.chem import Status
from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.issues import IssueCode
from inkmol.detect.crops import crop_structure
from inkmol.detect.layout import PageLayout, StructureRegion
from inkmol.detect.text_regions import find_text_owner
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.detection import StructureDetection, transform_structure
from inkmol.extract.false_positives import (
    is_bare_angle,
    is_clear_false_positive,
    is_false_positive,
    is_misdetected_text,
    is_probable_molecule,
    is_single_line,
)
from inkmol.extract.fragments import has_multiple_molecules, split_crop
from inkmol.extract.recognition import CropRecogniser, is_worse_prediction
from inkmol.extract.salts import compute_net_charge, group_salt_components, has_salt_dot
from inkmol.extract.structures import PagePredictions, RegionPrediction
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS


@dataclass(frozen=True)
class RegionRefiner:
    """Splits and merges the regions of `layout`. Only a region whose ink changes is recognised again."""

    layout: PageLayout
    text: PageText
    recogniser: CropRecogniser

    def refine_regions(self, predictions: PagePredictions) -> list[StructureDetection]:
        """Return one detection for each substance in `predictions`, without false positives."""
        by_region = {
            p.regions[0]: []
            if is_clear_false_positive(p.structure)
            else self._split_molecules(self._omit_unrelated_text(p))
            for p in predictions.regions
        }
        groups = group_salt_components(self._attach_text_regions(by_region), self.layout, self.text)
        detections = [_flag_cropping_risks(d) for group in groups for d in self._merge_salt(group)]
        if (whole := predictions.whole_page) and has_multiple_molecules(whole.structure):
            detections = [d.mark_uncertain(IssueCode.ADJACENT_MOLECULE) for d in detections] or [whole]
        elif whole:
            detections = [whole, *(d for d in detections if is_probable_molecule(d.structure))]
        return [detection for detection in detections if not is_false_positive(detection.structure)]

    def _recognise_together(self, regions: Iterable[StructureRegion]) -> RegionPrediction:
        regions = tuple(dict.fromkeys(regions))
        crop = crop_structure(self.layout, regions, self.text.annotation_crops)
        return RegionPrediction(*self.recogniser.recognise_crop(crop), regions)

    def _omit_unrelated_text(self, prediction: RegionPrediction) -> RegionPrediction:
        """In a scheme, a formula that is no counter-ion and has no bond is a name or a reagent."""
        structure, _, regions = prediction
        if not self.layout.arrows or structure.status is Status.OK or "." not in structure.smiles:
            return prediction
        text_boxes = [
            region.box
            for region in self.layout.text_regions
            if region.nearest in regions and region.distance_bonds > DETECTION_THRESHOLDS.atom_label_bonds
        ]
        erased = [
            line.crop
            for line in self.text.lines
            if not is_salt_text(line.text) and any(box.compute_distance(line.box) == 0 for box in text_boxes)
        ]
        crop = crop_structure(self.layout, regions, self.text.annotation_crops + erased)
        if np.count_nonzero(crop.ink) >= np.count_nonzero(prediction.crop.ink):
            return prediction
        candidate = RegionPrediction(*self.recogniser.recognise_crop(crop), regions)
        is_valid = candidate.structure.smiles and not compute_net_charge(candidate.structure)
        is_worse = is_worse_prediction(candidate.structure, structure, prediction.crop.ink > crop.ink)
        return candidate if is_valid and not is_worse else prediction

    def _split_molecules(self, prediction: RegionPrediction) -> list[StructureDetection]:
        """Return a detection for each molecule in `prediction`, and none if it is misdetected text."""
        structure, crop, regions = prediction
        parts = [(prediction, True)]
        if has_multiple_molecules(structure):
            crops = split_crop(crop, structure.drawing) if structure.drawing else []
            parts = [
                (RegionPrediction(*self.recogniser.recognise_crop(c), regions), c.is_isolated) for c in crops
            ]
            flagged = prediction._replace(structure=structure.mark_uncertain(IssueCode.MULTIPLE_MOLECULES))
            parts = parts or [(flagged, True)]
        detections = []
        for part, is_isolated in parts:
            detection = _to_detection(part)
            if not crop.is_isolated:
                detection = detection.mark_uncertain(IssueCode.TOUCHING_INK)
            if not is_misdetected_text(detection.structure, regions[0]):
                detections.append(
                    detection if is_isolated else detection.mark_uncertain(IssueCode.ADJACENT_MOLECULE)
                )
        return detections

    def _attach_text_regions(
        self, by_region: dict[StructureRegion, list[StructureDetection]]
    ) -> list[StructureDetection]:
        """A region without a molecule may be the counter-ion's text that a neighbour's crop omitted."""
        owners, attached = [region for region in by_region if by_region[region]], defaultdict(list)
        for region in (region for region in by_region if not by_region[region]):
            if owner := find_text_owner(self.layout, region, owners, self.text.annotation_crops):
                attached[owner].append(region)
        merged = {o: self._split_molecules(self._recognise_together([o, *attached[o]])) for o in attached}
        return [detection for owner in owners for detection in merged.get(owner) or by_region[owner]]

    def _merge_salt(self, components: Sequence[StructureDetection]) -> Sequence[StructureDetection]:
        """The components are recognised again together, since a multiplier may stand between them."""
        if len(components) == 1:
            return components
        merged = _to_detection(self._recognise_together(r for part in components for r in part.regions))
        if has_multiple_molecules(merged.structure) or not merged.structure.smiles:
            return components
        is_marked = has_salt_dot(merged.structure) or any(compute_net_charge(c.structure) for c in components)
        return [merged if is_marked else merged.mark_uncertain(IssueCode.UNMARKED_SALT)]


def _to_detection(prediction: RegionPrediction) -> StructureDetection:
    to_page = AffineTransform(complex(prediction.crop.left, prediction.crop.top))
    return StructureDetection(transform_structure(prediction.structure, to_page), prediction.regions)


def _flag_cropping_risks(detection: StructureDetection) -> StructureDetection:
    """Mark `detection` as uncertain where cropping it from a page may have added or omitted something."""
    structure = detection.structure
    if is_single_line(structure, detection.regions[0]):
        return detection.mark_uncertain(IssueCode.TYPED_FORMULA)
    if is_bare_angle(structure):
        return detection.mark_uncertain(IssueCode.TOO_FEW_BONDS)
    if compute_net_charge(structure):
        return detection.mark_uncertain(IssueCode.MISSING_COUNTERION)
    max_distance = THRESHOLDS.max_salt_distance_bonds * detection.bond_length
    limits, box = Box.from_union(r.box for r in detection.regions).expand_by(max_distance), detection.box
    is_distant = (
        min(box.x - limits.x, box.y - limits.y, limits.right - box.right, limits.bottom - box.bottom) < 0
    )
    if is_distant and "." in structure.smiles and not has_salt_dot(structure):
        return detection.mark_uncertain(IssueCode.DISTANT_COUNTERION)
    return detection
