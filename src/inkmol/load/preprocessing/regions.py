"""Extracts the ink of a page region by region, so that each panel has its own polarity and contrast."""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging.components import label_components
from inkmol.imaging.filters import dilate_image, filter_image, make_square_kernel, sample_pixels, to_grey
from inkmol.load.pixels import reduce_channels
from inkmol.load.preprocessing.borders import remove_frame
from inkmol.load.preprocessing.content import Content, classify_content, fill_outside, find_texture_and_edges
from inkmol.load.preprocessing.foreground import extract_foreground
from inkmol.load.preprocessing.micrographs import remove_micrographs
from inkmol.load.preprocessing.panels import find_panels
from inkmol.load.thresholds import THRESHOLDS

MAX_PANEL_DEPTH = 3


def extract_ink(image: Pixels) -> Pixels:
    """Return the ink of a grey or RGB `image`: exactly 0 on the background, 255 in strokes, anti-aliased."""
    image = remove_micrographs(reduce_channels(image))
    if (panels := find_panels(image)) is None:
        return remove_frame(extract_foreground(image))
    return remove_frame(_extract_tree(image, np.full_like(panels, 255), panels, 1, is_page=True))


def _extract_tree(image: Pixels, mask: Pixels, panels: Pixels | None, depth: int, is_page: bool) -> Pixels:
    """Return the ink within `mask`, recursing into its `panels`, which are at nesting level `depth`."""
    if panels is None:
        return _extract_region(image, mask, is_page)
    margin_size = 2 * (3 + max(mask.shape) // 500) + 1  # covers a panel's blurred edge
    surround = mask & _expand_to_edge(image, mask & ~dilate_image(panels, margin_size), margin_size)
    interiors = mask & cv2.erode(panels, make_square_kernel(margin_size), borderValue=0)
    ink = _extract_region(image, surround, is_page)
    is_dark_page = is_page and cv2.mean(to_grey(image), surround)[0] < 128
    for contour in cv2.findContours(interiors, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        rows, columns = window = Box(*cv2.boundingRect(contour)).expand_by(2 * margin_size).to_slices()
        core = cv2.fillPoly(np.zeros_like(mask[window]), [contour], 255, offset=(-columns.start, -rows.start))
        interior = _expand_to_edge(image[window], core, margin_size)
        panel = fill_outside(image[window], interior)
        nested_panels = find_panels(panel) if depth < MAX_PANEL_DEPTH else None
        # Paper on a dark surface or within a scanner's border is the page, however it is illuminated.
        is_paper = is_dark_page and interior.size > THRESHOLDS.panel_page_fraction * mask.size
        is_paper = is_paper and cv2.mean(to_grey(panel))[0] > 127
        ink[window] |= _extract_tree(panel, interior, nested_panels, depth + 1, is_paper)
    return ink


def _expand_to_edge(image: Pixels, core: Pixels, margin_size: int) -> Pixels:
    """Dilate the mask `core` by `margin_size`, but only up to the region's edge, so that no stroke is lost.

    Strokes and the area beyond the edge both differ from the region's background, but only strokes are thin.
    """
    grey = to_grey(image)
    level, tolerance = int(np.median(sample_pixels(grey, core))), THRESHOLDS.fill_tolerance_level
    dilated = dilate_image(core, margin_size)
    background = dilated & cv2.inRange(grey, level - tolerance, level + tolerance)
    return core | (dilated & ~dilate_image(filter_image(~background, cv2.MORPH_OPEN, margin_size), 3))


def _extract_region(image: Pixels, mask: Pixels, is_page: bool) -> Pixels:
    """Return the ink within `mask`. Unless the region `is_page`, it has none if it shows a photograph."""
    core = filter_image(mask, cv2.MORPH_ERODE, 7)  # excludes the compression artefacts at a panel's edge
    if not is_page and classify_content(image, core) not in (Content.DARK_INK, Content.LIGHT_INK):
        return np.zeros_like(mask)
    # Ink must be near an edge: in a region without strokes, noise is stretched to full strength.
    near_edges = dilate_image(find_texture_and_edges(image, core)[1], 9 + max(mask.shape) // 50)
    ink = extract_foreground(fill_outside(image, mask), mask) & mask & near_edges
    if is_page:
        return ink
    max_side_px = label_components(ink).boxes[:, 2:].max()
    has_only_specks = max_side_px < THRESHOLDS.panel_side_px  # as in a micrograph
    return np.zeros_like(mask) if has_only_specks else ink
