"""Arranges the graphics of one slide on a page, where each is still read at its own resolution."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from inkmol.core.geometry import AffineTransform, Box
from inkmol.load.limits import MAX_WORKING_PIXELS
from inkmol.load.office.graphics import EMU_PER_POINT
from inkmol.load.page import Page, PagePart

LONG_SIDE_PX = 2560  # of the slide itself
MAX_COVERED_FRACTION = 0.25
MIN_SIDE_FRACTION = 0.001  # of the slide's width; a smaller frame is a placeholder's, which has no position
ROW_GAP_FRACTION = 0.1  # of the slide's height


def compose_slide(graphics: Sequence[tuple[Page, AffineTransform]], slide: Box) -> Page:
    """Return a page in points with `graphics`, each in its frame. The frames and `slide` are in EMU.

    A graphic that is covered, outside `slide` or without a position is moved below the slide.
    """
    boxes = [_fit_box(page, frame) for page, frame in graphics]
    bottom = slide.bottom
    for index, box in enumerate(boxes):
        is_inside = max(box[2:]) > MIN_SIDE_FRACTION * slide.width and _compute_overlap(box, slide) > 0.999
        if not is_inside or any(_is_covered(box, other) for other in boxes[index + 1 :]):
            frame = AffineTransform(
                1j * (bottom + ROW_GAP_FRACTION * slide.height), slide.width, 0.5j * slide.height
            )
            boxes[index] = _fit_box(graphics[index][0], frame)
            bottom = boxes[index].bottom
    scale = min(LONG_SIDE_PX / max(slide[2:]), math.sqrt(MAX_WORKING_PIXELS / (slide.width * bottom)))
    image = np.full((math.ceil(scale * bottom) + 1, math.ceil(scale * slide.width) + 1, 3), 255, np.uint8)
    ink, parts = np.zeros(image.shape[:2], np.uint8), []
    for (page, _), box in zip(graphics, boxes, strict=True):
        x, y = max(int(scale * box.x), 0), max(int(scale * box.y), 0)
        region = Box(x, y, max(int(scale * box.width), 1), max(int(scale * box.height), 1)).to_slices()
        height, width = ink[region].shape
        pixels = cv2.resize(page.image, (width, height), interpolation=cv2.INTER_AREA)
        image[region] = np.minimum(image[region], pixels.reshape(height, width, -1))
        ink[region] |= cv2.resize(page.ink, (width, height), interpolation=cv2.INTER_AREA)
        factor = scale * box.width / page.ink.shape[1]
        parts.append(PagePart(page, AffineTransform(complex(x, y), factor, factor * 1j)))
    return Page(1, ink, image, 1.0, (scale * EMU_PER_POINT,) * 2, True, parts=tuple(parts))


def _fit_box(page: Page, frame: AffineTransform) -> Box:
    """Return the largest box with the proportions of `page` that is centred in the bounds of `frame`."""
    bounds = Box.from_points(frame(x, y) for x in (0, 1) for y in (0, 1))
    height, width = page.ink.shape
    scale = max(min(bounds.width / width, bounds.height / height), 1e-6)
    corner = bounds.centre - scale * complex(width, height) / 2
    return Box(corner.real, corner.imag, scale * width, scale * height)


def _is_covered(box: Box, other: Box) -> bool:
    return max(_compute_overlap(box, other), _compute_overlap(other, box)) > MAX_COVERED_FRACTION


def _compute_overlap(box: Box, other: Box) -> float:
    """Return the fraction of `box` that is within `other`."""
    return math.prod(max(-gap, 0) for gap in box.compute_gaps(other)) / (box.width * box.height)
