"""Runs the steps of layout detection in order."""

import math
import statistics

import numpy as np

from inkmol.core.geometry import AffineTransform
from inkmol.detect.arrows import detect_arrows
from inkmol.detect.layout import PageLayout
from inkmol.detect.segmentation import LayoutSegmenter
from inkmol.detect.structure_regions import detect_structure_regions
from inkmol.detect.symbols import detect_plus_signs, detect_ruling_lines, find_ruling_cells
from inkmol.detect.text_regions import add_text_regions
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.pyramid import ScaledImage
from inkmol.load import Page


def detect_layout(page: Page, segmenter: LayoutSegmenter) -> PageLayout:
    """Return the structure regions, text regions, symbols and lines of `page`, which must not be blank.

    `segmenter` classifies the page's cells.
    """
    segmentation = segmenter.segment_page(page.pyramid, page.graphics_boxes)
    ruling_mask = find_ruling_cells(segmentation)
    regions, region_ids = detect_structure_regions(segmentation, ruling_mask)
    default_length = max(page.pyramid.ink.shape) / THRESHOLDS.page_side_bonds
    bond_length = statistics.median([region.bond_length for region in regions] or [default_length])
    # Lines need more pixels than the network does, and a level of the pyramid is cheap to resample.
    level = round(math.log2(THRESHOLDS.line_bond_px / bond_length))
    image = page.pyramid.resample(2.0**level) if level < 0 else ScaledImage(page.ink, 0, AffineTransform())
    arrows, arrow_mask = detect_arrows(image, segmentation, bond_length * image.scale)
    line_cells = ruling_mask & ~arrow_mask
    layout = PageLayout(
        page,
        segmentation=segmentation,
        structure_regions=regions,
        text_regions=(),
        arrows=arrows,
        plus_signs=tuple(detect_plus_signs(segmentation)),
        ruling_lines=tuple(detect_ruling_lines(image, segmentation, line_cells, bond_length * image.scale)),
        region_ids=region_ids,
        owner_ids=region_ids,
        ruling_mask=ruling_mask,
        arrow_mask=arrow_mask,
        text_mask=np.zeros_like(arrow_mask),
    )
    return add_text_regions(layout)
