"""Detects the short text around structure regions, and assigns the surrounding cells to those regions."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import cv2
import numpy as np

from inkmol.core.geometry import Box
from inkmol.detect.crops import Crop, expand_text_box, has_separator
from inkmol.detect.layout import PageLayout, StructureRegion, TextRegion
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.components import label_components
from inkmol.imaging.filters import make_square_kernel
from inkmol.models.layout_spec import OTHER, TEXT


def add_text_regions(layout: PageLayout) -> PageLayout:
    """Return `layout` with its `text_regions`, `owner_ids` and `text_mask`."""
    segmentation, is_outside = layout.segmentation, layout.region_ids == 0
    regions = {region.region_id: region for region in layout.structure_regions}
    residual_count = (segmentation.foreground_mask & is_outside).sum()
    if not regions or (len(regions) == 1 and residual_count <= THRESHOLDS.max_residual_cell_count):
        return layout
    distances, nearest_pixels = cv2.distanceTransformWithLabels(
        is_outside.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    nearest_ids = np.pad(layout.region_ids[~is_outside], (1, 0))[nearest_pixels]
    bond_cells = np.ones(max(regions) + 1, np.float32)
    bond_cells[list(regions)] = [
        region.bond_length / segmentation.cell_size_px for region in regions.values()
    ]
    distances /= bond_cells[nearest_ids]
    is_ambiguous = (distances < THRESHOLDS.ambiguous_bonds) & (segmentation.probabilities[OTHER] < 0.8)
    owner_ids = nearest_ids * ((distances <= THRESHOLDS.owned_bonds) | is_ambiguous)

    is_text = _find_text_cells(layout, distances, float(np.median(bond_cells[list(regions)])))
    components, text_regions = label_components(is_text), []
    for label, cell_box in enumerate(components.list_boxes(), 1):
        window = cell_box.to_slices()
        component = components.labels[window] == label
        if not segmentation.foreground_mask[window][component].any():
            continue
        component_distances = distances[window][component]
        nearest = regions[int(nearest_ids[window][component][component_distances.argmin()])]
        text_region = _classify_text(layout, cell_box, nearest, float(component_distances.min()))
        if text_region is None or text_region.is_at_arrow:
            owner_ids[window] = 0
        elif text_region.is_owned:
            surroundings = owner_ids[cell_box.expand_by(1).to_slices()]
            surroundings[surroundings == 0] = nearest.region_id
        text_regions += [text_region] if text_region else []
    text_mask = (is_text > 0) | (segmentation.probabilities[TEXT] > 0.15)
    return replace(layout, text_regions=tuple(text_regions), owner_ids=owner_ids, text_mask=text_mask)


def find_text_owner(
    layout: PageLayout,
    region: StructureRegion,
    candidates: Collection[StructureRegion],
    erased: Sequence[Crop],
) -> StructureRegion | None:
    """Return which of `candidates` would own `region` of `layout` if it were text.

    `erased` ink separates regions.
    """
    nearest = min(candidates, key=lambda candidate: candidate.box.compute_distance(region.box), default=None)
    if (
        not nearest
        or nearest.box.compute_distance(region.box) > THRESHOLDS.max_text_bonds * nearest.bond_length
    ):
        return None
    surroundings = region.box.expand_by(THRESHOLDS.ambiguous_bonds * nearest.bond_length)
    if surroundings.contains_points(np.array(layout.plus_signs, complex)).any():
        return None  # a typed reactant
    cell_box = Box(*cv2.boundingRect((layout.region_ids == region.region_id).view(np.uint8)))
    if all(_find_adjacent_prose(layout, cell_box)) or _is_at_arrow(layout, cell_box, nearest):
        return None
    return None if has_separator(layout, region.box, nearest.box, nearest.bond_length, erased) else nearest


def _find_text_cells(layout: PageLayout, distances: np.ndarray, bond_cells: float) -> np.ndarray:
    """`distances` to the nearest region are in bond lengths; `bond_cells` is the median bond length."""
    segmentation, is_distant = layout.segmentation, distances > THRESHOLDS.owned_bonds
    # A fragment that is too small for a structure region, such as a drawn H–Cl, counts as text.
    is_text = (segmentation.probabilities[OTHER] < 0.65) & (
        (segmentation.probabilities[TEXT] > 0.25) | is_distant
    )
    # Any short word near a region could be its counter-ion, whatever class the network predicts.
    is_residual = segmentation.foreground_mask & is_distant & ~(layout.ruling_mask | layout.arrow_mask)
    kernel = make_square_kernel(1 + round(THRESHOLDS.word_gap_bonds * bond_cells))
    words, boxes, _ = label_components(cv2.dilate(is_residual.view(np.uint8), kernel))
    is_near = (
        np.bincount(words[is_residual & (distances < THRESHOLDS.max_text_bonds)], minlength=len(boxes)) > 0
    )
    is_text |= is_residual & (is_near & (boxes[:, 2:].max(1) < THRESHOLDS.max_word_bonds * bond_cells))[words]
    is_text &= (layout.region_ids == 0) & ~layout.ruling_mask
    is_text &= cv2.dilate(segmentation.foreground_mask.view(np.uint8), make_square_kernel(3)) > 0
    return cv2.morphologyEx(is_text.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))


def _classify_text(
    layout: PageLayout, cell_box: Box, nearest: StructureRegion, distance_bonds: float
) -> TextRegion | None:
    """Return None for a word in the middle of a line of prose."""
    region = TextRegion(layout.segmentation.to_page.transform_box(cell_box), nearest, distance_bonds)
    if distance_bonds > THRESHOLDS.atom_label_bonds:
        if _is_at_arrow(layout, cell_box, nearest):
            return region._replace(is_at_arrow=True)
        has_prose_before, has_prose_after = _find_adjacent_prose(layout, cell_box)
        if has_prose_before and has_prose_after:
            return None
        region = region._replace(ends_prose=has_prose_before)
    is_owned = distance_bonds < THRESHOLDS.ambiguous_bonds or (
        distance_bonds < THRESHOLDS.max_text_bonds
        and not (region.ends_prose and layout.segmentation.has_prose)
        and not has_separator(layout, expand_text_box(layout, region), nearest.box, nearest.bond_length)
    )
    return region._replace(is_owned=is_owned)


def _find_adjacent_prose(layout: PageLayout, cell_box: Box) -> list[bool]:
    """Return whether prose adjoins `cell_box` before and after it, along its longer side."""
    segmentation, (x, y, width, height), side = layout.segmentation, cell_box, min(cell_box[2:])
    corners = ((x - side, y), (x + width, y)) if width >= height else ((x, y - side), (x, y + height))
    windows = (Box(*corner, side, side).to_slices() for corner in corners)
    masks = (
        segmentation.foreground_mask[w] & segmentation.other_mask[w] & ~layout.ruling_mask[w] for w in windows
    )
    return [bool(mask.sum() > 0.3 * side**2) for mask in masks]


def _is_at_arrow(layout: PageLayout, cell_box: Box, nearest: StructureRegion) -> bool:
    """A reagent such as HCl looks like a counter-ion, so the network cannot tell the two apart."""
    segmentation, (x, y, width, height), centre = layout.segmentation, cell_box, cell_box.centre
    # Text beside a structure, rather than above or below it, can be the outer line of a stack of conditions.
    gaps = segmentation.to_page.transform_box(cell_box).compute_gaps(nearest.box)
    is_beside = gaps[width < height] > 0
    max_bonds = THRESHOLDS.max_conditions_bonds if is_beside else THRESHOLDS.max_arrow_text_bonds
    margin = max_bonds * nearest.bond_length / segmentation.cell_size_px
    if width >= height:
        search_box = Box(centre.real - 1, y - margin, 2, height + 2 * margin)
    else:
        search_box = Box(x - margin, centre.imag - 1, width + 2 * margin, 2)
    return bool(layout.arrow_mask[search_box.to_slices()].any())
