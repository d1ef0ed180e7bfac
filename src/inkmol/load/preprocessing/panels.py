"""Finds panels: solid regions whose tone differs from the page's, such as title bars and micrographs.

A filled ring or a highlight is also solid, but it belongs to the drawing whose strokes are attached to it.
"""

import math

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging import filters
from inkmol.imaging.filters import dilate_image, filter_image, get_borders, subsample_image, to_grey
from inkmol.load.preprocessing.content import Content, classify_content
from inkmol.load.preprocessing.photos import can_be_photo
from inkmol.load.thresholds import THRESHOLDS

THUMBNAIL_SIDE_PX, WORKING_SIDE_PX = 192, 1280


def find_panels(image: Pixels) -> Pixels | None:
    """Return the mask of the panels of a grey or RGB `image`, or None if it has none."""
    thumbnail = to_grey(subsample_image(image, THUMBNAIL_SIDE_PX))
    border = np.sort(np.concatenate(get_borders(thumbnail)))
    background_level, contrast = int(border[(len(border) - 1) // 2]), THRESHOLDS.panel_contrast_level
    background_range = background_level - contrast, background_level + contrast
    side_fraction = max(THRESHOLDS.panel_side_fraction, THRESHOLDS.panel_side_px / max(image.shape[:2]))
    kernel_size_px = math.ceil(side_fraction * max(thumbnail.shape))
    if (
        cv2.blur(~cv2.inRange(thumbnail, *background_range), (kernel_size_px, kernel_size_px)).max() < 240
    ):  # nothing is solid
        return None
    downsampled = subsample_image(image, WORKING_SIDE_PX)
    contrasting = ~cv2.inRange(to_grey(downsampled), *background_range)
    kernel_size_px = int(side_fraction * max(contrasting.shape) / 2) | 1
    # A dark surround without ink is the surface under a photographed page, and shadows would merge with it.
    if background_level < 128 and can_be_photo(image):
        page = dilate_image(filter_image(contrasting, cv2.MORPH_OPEN, kernel_size_px), 2 * kernel_size_px + 1)
        if classify_content(downsampled, ~page) is not Content.LIGHT_INK:
            return None
    solid = filters.threshold_above(cv2.blur(contrasting, (kernel_size_px, kernel_size_px)), 127)
    panels = np.zeros_like(solid)
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if min(cv2.minAreaRect(contour)[1]) > 1.5 * kernel_size_px:
            window = Box(*cv2.boundingRect(contour)).expand_by(3 * kernel_size_px).to_slices()
            region = cv2.fillPoly(np.zeros_like(solid), [contour], 255)[window]
            region = _refine_outline(region, contrasting[window], kernel_size_px)
            if _is_panel(downsampled[window], region, contrasting[window], kernel_size_px):
                panels[window] |= region
    return cv2.resize(panels, image.shape[1::-1], interpolation=cv2.INTER_NEAREST) if panels.any() else None


def _refine_outline(region: Pixels, contrasting: Pixels, kernel_size_px: int) -> Pixels:
    """Restore the corners and close the notches that the majority filter left, but add no adjacent stroke."""
    half_size_px = kernel_size_px // 2 | 1
    core = filter_image(region, cv2.MORPH_ERODE, half_size_px)
    candidates = core | (contrasting & dilate_image(region, kernel_size_px))
    label_count, labels = cv2.connectedComponents(candidates, connectivity=4)
    connected = candidates * (np.bincount(labels[core > 0], minlength=label_count) > 0)[labels]
    closed = filter_image(connected, cv2.MORPH_CLOSE, kernel_size_px)
    cv2.fillPoly(closed, cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], 255)
    # Closing turns a label that touches the panel into a protrusion, which only a larger opening removes.
    body = filter_image(closed, cv2.MORPH_OPEN, 3 * kernel_size_px)
    thick = filter_image(connected, cv2.MORPH_OPEN, half_size_px)
    return filter_image(
        body | filter_image(thick, cv2.MORPH_CLOSE, kernel_size_px), cv2.MORPH_OPEN, kernel_size_px
    )


def _is_panel(image: Pixels, region: Pixels, contrasting: Pixels, kernel_size_px: int) -> bool:
    """Decide from the edge, shape and content of `region`, and from the strokes attached to it."""
    area = cv2.countNonZero(region)
    if cv2.countNonZero(region & contrasting) <= THRESHOLDS.panel_solid_fraction * area:
        return False
    grey, interior = to_grey(image), filter_image(region, cv2.MORPH_ERODE, 7)
    edge_contrast = cv2.mean(filter_image(grey, cv2.MORPH_GRADIENT, 7), region & ~interior)[0]
    if edge_contrast < THRESHOLDS.edge_level:  # shadows and gradients have soft edges
        return False
    outlines = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    width, height = cv2.minAreaRect(np.vstack(outlines))[1]
    is_rectangle = area > THRESHOLDS.panel_rectangle_fraction * width * height
    is_at_border = any(border.any() for border in get_borders(region))
    is_darker = cv2.mean(grey, region)[0] < cv2.mean(grey, ~region)[0]
    core = cv2.erode(region, filters.make_square_kernel(kernel_size_px), borderValue=0)  # has no outline
    content = classify_content(image, core)
    is_inverted = content is (Content.LIGHT_INK if is_darker else Content.DARK_INK)
    is_photo = content is Content.CONTINUOUS_TONE
    strokes = contrasting & ~dilate_image(region, kernel_size_px)
    if not (strokes & dilate_image(region, 2 * kernel_size_px + 1)).any():
        is_compact = area > THRESHOLDS.panel_compact_fraction * width * height
        return is_rectangle or is_inverted or (is_photo and is_compact and not is_at_border)
    stroke_width = filters.estimate_stroke_width(strokes)
    is_touching = (contrasting & ~region & dilate_image(region, 3)).any()
    # A blank rectangle may also be a bold bond, which is narrow, or a filled ring, which is a square.
    is_bar = content is Content.BLANK and min(width, height) > THRESHOLDS.max_wedge_strokes * stroke_width
    is_bar = is_bar and (not is_touching or max(width, height) > 2 * min(width, height))
    is_panel_like = (is_inverted or is_photo or is_bar) if is_rectangle else (is_inverted and is_at_border)
    return is_panel_like and max(width, height) > THRESHOLDS.min_panel_length_stroke_widths * stroke_width
