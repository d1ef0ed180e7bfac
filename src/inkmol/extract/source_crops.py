"""Cuts the source images of results from their page, and encodes them as PNG."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.extract.content import PageContent
from inkmol.imaging.encoding import encode_image
from inkmol.load import Page

MARGIN_FRACTION = 0.05  # of the box's longer side; shows any content that the box cuts off
MAX_CROP_SIDE_PX = 1200

type ImageAttacher = Callable[[PageContent, Page], PageContent]


def attach_crops(content: PageContent, page: Page) -> PageContent:
    """Return `content` with the crop from `page` in each structure that has a box."""
    image = _resize_to_ink(page)
    structures = (
        replace(s, crop_png=encode_crop(image, s.box, s.turn)) if s.box else s for s in content.structures
    )
    return content._replace(structures=tuple(structures))


def attach_page_image(content: PageContent, page: Page) -> PageContent:
    """Return `content` with the image of `page` if it has arrows: reactions get their boxes only later."""
    return content._replace(image_png=encode_image(_resize_to_ink(page))) if content.arrows else content


def encode_crop(image: Pixels, box: Box, quarter_turns: int) -> bytes:
    """Return `box` of `image` with a margin, rotated clockwise by `quarter_turns`; b"" if it is outside."""
    left, top, right, bottom = box.expand_by(MARGIN_FRACTION * max(box.width, box.height)).corners
    crop = image[max(math.floor(top), 0) : math.ceil(bottom), max(math.floor(left), 0) : math.ceil(right)]
    if not crop.size:
        return b""
    if (scale := MAX_CROP_SIDE_PX / max(crop.shape)) < 1:
        size = [math.ceil(scale * side - 1e-6) for side in crop.shape[1::-1]]
        if (factor := min(int(1 / scale), *crop.shape[:2])) > 1:  # only whole factors are fast to average
            crop = cv2.resize(crop, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        crop = cv2.resize(crop, size)
    return encode_image(np.rot90(crop, -quarter_turns))


def _resize_to_ink(page: Page) -> Pixels:
    return page.image if page.stretch == 1 else cv2.resize(page.image, page.ink.shape[::-1])
