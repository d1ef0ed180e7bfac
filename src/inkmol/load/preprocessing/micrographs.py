"""Removes rectangular continuous-tone images, such as micrographs, whatever they border on or contain.

Panel detection needs contrast with the page. These are found by texture instead: unlike a page or a panel,
they have no uniform background, and unlike ink, their detail is as often light as dark.
"""

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import Box
from inkmol.imaging import filters
from inkmol.imaging.filters import filter_image, subsample_image, threshold_above, to_grey
from inkmol.load.preprocessing.content import fill_outside
from inkmol.load.preprocessing.panels import THUMBNAIL_SIDE_PX, WORKING_SIDE_PX
from inkmol.load.thresholds import THRESHOLDS


def remove_micrographs(image: Pixels) -> Pixels:
    """Fill the micrographs of a grey or RGB `image` with the background colour, in a copy if it has any."""
    if max(image.shape[:2]) < THRESHOLDS.photo_side_px:  # a crop
        return image
    thumbnail = to_grey(subsample_image(image, THUMBNAIL_SIDE_PX))
    if cv2.blur(cv2.compare(thumbnail, np.roll(thumbnail, 1), cv2.CMP_NE), (8, 8)).max() < 230:
        return image
    grey = to_grey(subsample_image(image, WORKING_SIDE_PX))
    textured = threshold_above(filter_image(grey, cv2.MORPH_GRADIENT, 5), THRESHOLDS.uniform_level)
    # Small saturated areas are uniform too, but unlike the gaps between strokes they are far apart.
    textured |= filter_image(textured, cv2.MORPH_CLOSE, 15) & threshold_above(
        cv2.blur(textured, (31, 31)), 200
    )
    textured = filter_image(textured, cv2.MORPH_OPEN, 21)
    if cv2.countNonZero(textured) > THRESHOLDS.max_micrograph_fraction * textured.size:
        return image
    result, min_side_px = image, THRESHOLDS.micrograph_side_px
    labels = cv2.connectedComponents(textured)[1]
    for contour in cv2.findContours(textured, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        box = Box(*cv2.boundingRect(contour))
        is_rectangle = cv2.contourArea(contour) > THRESHOLDS.panel_rectangle_fraction * box.width * box.height
        if not is_rectangle or min(box.width, box.height) < min_side_px:
            continue
        window, (x, y) = box.to_slices(), contour[0, 0]
        component = (labels[window] == labels[y, x]).astype(np.uint8) * 255
        if _is_micrograph(grey[window], component):
            region = np.zeros_like(textured)  # includes saturated areas, but no inset
            region[window] = ~cv2.morphologyEx(
                ~component, cv2.MORPH_OPEN, filters.make_square_kernel(min_side_px), borderValue=0
            )
            result = image.copy() if result is image else result
            _fill_region(result, region, background=~textured)
    return result


def _is_micrograph(grey: Pixels, region: Pixels) -> bool:
    core = cv2.erode(region, filters.make_square_kernel(21), borderValue=0)
    counts = np.convolve(np.bincount(grey[core > 0], minlength=256), np.ones(THRESHOLDS.texture_level))
    smoothed = cv2.blur(fill_outside(grey, core), (3, 3))  # noise would conceal the skewness of sparse ink
    deviation = (smoothed.astype(np.float32) - cv2.medianBlur(smoothed, 31))[core > 0]
    if not deviation.size or deviation.std() < THRESHOLDS.min_micrograph_detail_level:
        return False
    is_symmetric = abs((deviation**3).mean()) < THRESHOLDS.max_micrograph_skewness * deviation.std() ** 3
    return bool(is_symmetric and counts.max() < THRESHOLDS.photo_mode_fraction * len(deviation))


def _fill_region(image: Pixels, region: Pixels, background: Pixels) -> None:
    """Fill `region` of `image` with the median colour in `background`. Both masks are downsampled."""
    colour = np.median(subsample_image(image, WORKING_SIDE_PX)[background > 0][::16], axis=0).astype(np.uint8)
    region = cv2.resize(filters.dilate_image(region, 3), image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    window = Box(*cv2.boundingRect(region)).to_slices()
    cropped, is_inside = image[window], region[window] > 0
    # The texture extends to adjacent strokes, so only rows and columns that mostly differ are filled.
    difference = filters.compute_channel_max(cv2.absdiff(cropped, np.full_like(cropped, colour)))
    is_different = (difference > THRESHOLDS.texture_level) & is_inside
    has_rows, has_columns = (2 * is_different.sum(axis) > is_inside.sum(axis) for axis in (1, 0))
    cropped[is_inside & np.outer(has_rows, has_columns)] = colour
