"""Runs the recogniser on a page: as a whole where it is a crop, and otherwise region by region."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import cv2

from inkmol.chem import Status, Structure
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.detect.crops import Crop, crop_structure, has_ruling_line
from inkmol.detect.layout import PageLayout, StructureRegion
from inkmol.detect.segmentation import count_components, make_thumbnail
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.caption_matching import find_captioned, find_unbonded_text
from inkmol.extract.detection import StructureDetection, make_detection
from inkmol.extract.false_positives import (
    is_false_positive,
    is_legend,
    is_probable_molecule,
    predict_molecule_probability,
)
from inkmol.extract.fragments import has_adjacent_fragments, has_multiple_molecules
from inkmol.extract.recognition import CropRecogniser
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.recognise.graph.confidence.features import compute_drawing_features


class WholePagePrediction:
    """The prediction of `recogniser` for all of its page, made at most once and only if a stage needs it."""

    def __init__(self, recogniser: CropRecogniser) -> None:
        self.page, self.recogniser = recogniser.page, recogniser

    @cached_property
    def structure(self) -> Structure:
        return self.recogniser.recognise_crop(Crop(self.page.ink, 0, 0))[0]

    @cached_property
    def is_crop(self) -> bool:
        """Whether the page is so small and simple that `structure` is predicted before any layout."""
        # In the thumbnail of a large page, a whole paragraph would count as one component.
        pyramid = self.page.pyramid
        return pyramid.ink.size < THRESHOLDS.max_crop_pixels and not _has_many_components(pyramid)

    @cached_property
    def molecule(self) -> Structure | None:
        """`structure`, if the page `is_crop` and that is probably one molecule."""
        if not self.is_crop or not (structure := self.structure).smiles or "." in structure.smiles:
            return None
        return structure if is_probable_molecule(structure) and not is_legend(structure) else None

    def make_detection(self) -> StructureDetection:
        """Return `structure` as a detection for which the layout has no region."""
        drawing, ink = self.structure.drawing, self.page.ink
        bond_length = drawing and drawing.compute_bond_length()
        return make_detection(
            self.structure, Crop(ink, 0, 0), bond_length or min(self.page.pyramid.ink.shape)
        )


def has_upright_letters(structure: Structure) -> bool:
    """Return whether `structure` has a letter that shows its image to be upright."""
    if structure.turn or not (drawing := structure.drawing):
        return False
    symbols = (drawing.points[index].symbol for label in drawing.labels for index in label)
    return bool(structure.smiles) and any(s.isalnum() and s not in "Oo0" for s in symbols)


class RegionPrediction(NamedTuple):
    """The `structure` in the `crop` of `regions`, in the crop's pixels."""

    structure: Structure
    crop: Crop
    regions: tuple[StructureRegion, ...]


class PagePredictions(NamedTuple):
    """The prediction for the `whole_page` if that is usable, and those for the `regions` that need one."""

    whole_page: StructureDetection | None
    regions: tuple[RegionPrediction, ...]


def is_plain_crop(whole: WholePagePrediction) -> bool:
    """Return whether the page of `whole` is blank or filled by one molecule, and so needs no layout."""
    pyramid = whole.page.pyramid
    if pyramid.is_blank:
        return True
    if not (structure := whole.molecule) or not structure.box:
        return False
    has_text = structure.drawing and any(find_unbonded_text(structure.drawing))
    return not has_text and _is_filled(pyramid, structure.box, structure.drawing)


def _is_filled(pyramid: ImagePyramid, box: Box, drawing: Drawing | None) -> bool:
    """Return whether `box` spans the ink of `pyramid`, except for specks at the scale of `drawing`."""
    min_height, min_width = (THRESHOLDS.min_filled_fraction * side for side in pyramid.ink.shape)
    if box.width >= min_width and box.height >= min_height:
        return True
    outside = pyramid.source.copy()
    outside[box.expand_by(1).to_slices()] = 0
    max_size_px = DETECTION_THRESHOLDS.max_speck_bonds * ((drawing and drawing.compute_bond_length()) or 0)
    contours = cv2.findContours(outside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return all(max(cv2.boundingRect(contour)[2:]) <= max_size_px for contour in contours)


def _has_many_components(pyramid: ImagePyramid) -> bool:
    """A figure's molecules can merge in its thumbnail, so a doubtful count is repeated at twice the size."""
    count = count_components((thumbnail := make_thumbnail(pyramid)).ink)
    if (
        THRESHOLDS.min_recount_component_count <= count < THRESHOLDS.max_crop_component_count
        and thumbnail.scale < THRESHOLDS.max_recount_scale
    ):
        count = count_components(pyramid.resample(2 * thumbnail.scale).ink)
    return count >= THRESHOLDS.max_crop_component_count


def has_undetected_structure(whole: WholePagePrediction, layout: PageLayout) -> bool:
    """Return whether `whole` is a small or unusual molecule, although `layout` has no structure regions."""
    if not layout.segmentation.is_sparse or is_false_positive(structure := whole.structure):
        return False
    if is_legend(structure):
        return False
    is_explained = all(issue.code is not IssueCode.UNEXPLAINED_INK for issue in structure.issues)
    if is_explained and is_probable_molecule(structure):
        return True
    probability = predict_molecule_probability(compute_drawing_features(structure)) if structure.smiles else 0
    return probability > THRESHOLDS.min_undetected_probability


def recognise_regions(whole: WholePagePrediction, layout: PageLayout, text: PageText) -> PagePredictions:
    """Recognise each structure region of `layout` that the `whole` page's prediction does not account for.

    The annotations of `text` are erased from the crops.
    """
    regions, detection = layout.structure_regions, None
    if _is_whole_page_usable(whole, layout, text):
        detection = StructureDetection(whole.structure, regions)
        if not has_multiple_molecules(whole.structure):
            # At the scale of one molecule, a much smaller one can be taken for a caption.
            regions = tuple(
                r for r in regions if detection.box.compute_distance(r.box) > detection.bond_length
            )
    crops = ((region, crop_structure(layout, [region], text.annotation_crops)) for region in regions)
    predictions = (RegionPrediction(*whole.recogniser.recognise_crop(crop), (r,)) for r, crop in crops)
    return PagePredictions(detection, tuple(predictions))


def _is_whole_page_usable(whole: WholePagePrediction, layout: PageLayout, text: PageText) -> bool:
    """An image of little but one structure is recognised whole, so that cropping cannot cut anything off."""
    segmentation, regions = layout.segmentation, layout.structure_regions
    is_clean = segmentation.other_fraction < THRESHOLDS.clean_other_fraction or segmentation.is_sparse
    if (
        len(regions) > THRESHOLDS.max_crop_region_count
        or (len(regions) > 2 and layout.arrows)
        or not is_clean
        or any(has_ruling_line(layout, a.box, b.box, a.bond_length) for a, b in combinations(regions, 2))
        or len(find_captioned(regions, text)) > 1
    ):
        return False
    structure = whole.structure
    if "." in structure.smiles and layout.arrow_mask.any():
        return False
    if has_multiple_molecules(structure):
        return bool(structure.drawing and has_adjacent_fragments(structure.drawing))
    return (
        structure.status is Status.OK
        or segmentation.other_fraction <= THRESHOLDS.cluttered_other_fraction
        or segmentation.component_count <= THRESHOLDS.max_crop_component_count
    )
