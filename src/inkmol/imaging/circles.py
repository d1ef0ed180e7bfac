"""Detects unbroken circles, which mark a ring as aromatic however low their contrast is."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inkmol.core.arrays import Pixels
from inkmol.imaging.filters import threshold_above

FOREGROUND_LEVEL = 20
MIN_HOLE_RADIUS_PX, MAX_HOLE_RADIUS_PX = 9, 50
MIN_CIRCULARITY = 0.88  # area relative to the enclosing circle's; a hexagon has 0.83
NOISE_MARGIN_LEVEL = 6
MAX_PALE_FRACTION = 0.4  # of the darkest ink
MAX_LINE_WIDTH_RADII, MAX_RING_DISTANCE_RADII = 0.2, 2.0
MIN_ENCLOSED_FRACTION = 0.75  # of the directions, since atom labels leave gaps in a ring
DIRECTIONS = np.exp(2j * np.pi * np.arange(48) / 48)

type Circle = tuple[complex, float]  # centre and radius, in pixels
type Circles = Sequence[Circle]


def to_foreground_mask(ink: Pixels) -> Pixels:
    """Return 1 where `ink` is above FOREGROUND_LEVEL, and 0 elsewhere."""
    return cv2.threshold(ink, FOREGROUND_LEVEL, 1, cv2.THRESH_BINARY)[1]


def find_ink_holes(ink: Pixels) -> Circles:
    """Return the circular holes of `ink` whose radius is below MAX_HOLE_RADIUS_PX."""
    return [hole for hole in find_circular_holes(to_foreground_mask(ink)) if hole[1] < MAX_HOLE_RADIUS_PX]


def find_circular_holes(mask: Pixels) -> Iterator[Circle]:
    """Yield the circular holes of `mask` whose radius is above MIN_HOLE_RADIUS_PX."""
    # A hole's contour has a positive oriented area. The contour hierarchy takes quadratic time in a halftone.
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (area := cv2.contourArea(contour, oriented=True)) > math.pi * MIN_HOLE_RADIUS_PX**2:
            centre, radius = cv2.minEnclosingCircle(contour)
            if area > MIN_CIRCULARITY * math.pi * radius**2:
                yield complex(*centre), radius


def find_pale_circles(darkness: Pixels, noise_level: float) -> Iterator[Circle]:
    """Yield the thin, empty, low-contrast circles that dark ink encloses; other pale circles are decoration.

    `darkness` is an inverted image whose background is below `noise_level`.
    """
    min_level, dark_level = noise_level + NOISE_MARGIN_LEVEL, MAX_PALE_FRACTION * darkness.max()
    for centre, inner_radius in find_circular_holes(threshold_above(darkness, min_level)):
        radii = np.arange(0, MAX_RING_DISTANCE_RADII * inner_radius, 0.5)
        polar = _sample_positions(darkness, centre + radii[:, None] * DIRECTIONS)
        profile = np.median(polar, axis=1)
        peaks = np.maximum.accumulate(profile)
        # The radial profile falls after a drawn circle, but not after the blur that rounds a small ring.
        end = int(((peaks > min_level) & (profile < 0.7 * peaks)).argmax())
        if not end or peaks[end] >= dark_level:
            continue
        start, peak_index = (profile > peaks[end] / 6).argmax(), profile[:end].argmax()
        is_unbroken = np.quantile(polar[start:end].max(0), 0.15) > peaks[end] / 3
        is_thin = radii[end] - radii[start] < MAX_LINE_WIDTH_RADII * inner_radius + 1.5
        is_empty = (polar[radii < 0.8 * inner_radius] > min_level).mean() < 0.02
        is_in_ring = (polar[peak_index:].max(0) >= dark_level).mean() >= MIN_ENCLOSED_FRACTION
        if is_unbroken and is_thin and is_empty and is_in_ring:
            yield centre, float(radii[peak_index])


def _sample_positions(image: Pixels, positions: np.ndarray) -> Pixels:
    rows, columns = (axis.round().astype(int) for axis in (positions.imag, positions.real))
    return image[rows.clip(0, image.shape[0] - 1), columns.clip(0, image.shape[1] - 1)]
