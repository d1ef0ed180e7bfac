"""Handwritten characters as pen strokes, for forms that fonts lack, such as a looped l or a barred F."""

from itertools import pairwise
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Ink

# Commas separate the forms of a character, and slashes its strokes. A stroke is the control polygon of a
# curve. A control point is two digits, x and y from the top left; a repeated point is a corner.
LETTER_FORMS = {
    "B": "10 19/10 80 84 24 24 95 99 19, 21 29/01 60 82 34 34 96 79 09, 00 09/20 80 74 44 44 95 89 29",
    "C": "81 40 02 08 49 88, 70 20 06 29 97, 72 70 21 07 39 87, 60 03 09 99",
    "D": "10 19/10 91 98 19, 21 29/00 91 98 09, 22 28/01 70 96 59 08",
    "F": "20 29/20 90/25 75, 30 39/00 90/15 75, 41 39/01 90/05 84, 90 20 21 29/25 75, 40 49/00 90/25 85",
    "H": "00 09/80 89/05 85, 10 09/80 79/06 94, 10 19/70 79/05 95, 00 09/71 79/15 65",
    "I": "00 09, 30 39/00 60/09 69",
    "N": "09 10 10 89 89 90, 09 20 20 69 69 90, 09 10 20 69 89 90, 10 09/10 58 79 90, 09 22 22 58 58 70 90",
    "O": "50 00 09 99 90 50, 60 10 06 29 89 92 50 21, 30 03 19 89 93 60, 50 01 09 89 91 40 42",
    "P": "10 19/10 90 95 15, 20 29/01 50 92 75 25, 19 11 11 60 93 15, 22 29/10 80 84 06",
    "S": "81 50 00 04 95 99 39 08, 80 20 14 85 79 09, 70 30 23 66 59 19, 90 11 14 75 88 49 07",
    "l": "00 09, 10 07 19 48, 08 44 50 10 08 29 58, 06 53 40 11 19 68, 00 08 09 49, 09 35 40 10 18 39 57",
    "r": "00 09/05 20 80, 00 29 29 31 90, 01 10 19 19 22 50 91, 10 19 19 11 90, 00 39 39 50 50 90",
    "2": "02 30 80 74 09 09 99, 00 70 70 09 09 89, 11 60 83 29 06 47 99",
    "3": "01 50 82 34 34 95 79 08, 00 70 70 34 34 95 79 08",
}
GRID_SIZE, SMOOTHING_ITERATIONS = 9, 2
SUBPIXEL_BITS = 3


def sample_letter_forms(probability: float, rng: Random) -> dict[str, str]:
    """Return one writer's form of each character of LETTER_FORMS, which is included with `probability`."""
    return {
        character: rng.choice(forms.split(","))
        for character, forms in LETTER_FORMS.items()
        if rng.random() < probability
    }


def rasterise_letter(form: str, size: complex, slant: float, stroke_width: float, rng: Random) -> Ink:
    """Return a bitmap of `form` with random control points, on a grid of `size` pixels sheared by `slant`."""
    positions: dict[str, complex] = {}
    paths = []
    for stroke in form.split("/"):
        for point in stroke.split():
            x, y = ((int(digit) + rng.gauss(0, 0.45)) / GRID_SIZE for digit in point)
            positions.setdefault(point, complex(x * size.real - y * size.imag * slant, y * size.imag))
        paths.append(_smooth_path([positions[point] for point in stroke.split()]))
    coordinates = [np.array(path).view(float).reshape(-1, 2) for path in paths]
    origin = np.concatenate(coordinates).min(0) - stroke_width
    width, height = np.concatenate(coordinates).max(0) + stroke_width + 2 - origin
    bitmap = np.zeros((int(height), int(width)), np.uint8)
    polylines = [((path - origin) * (1 << SUBPIXEL_BITS)).astype(np.int32) for path in coordinates]
    cv2.polylines(bitmap, polylines, False, 255, max(2, round(stroke_width - 1)), cv2.LINE_8, SUBPIXEL_BITS)
    return bitmap


def _smooth_path(path: list[complex]) -> list[complex]:
    """Apply Chaikin's corner cutting to `path`, and keep its ends."""
    for _ in range(SMOOTHING_ITERATIONS):
        cuts = (a + (b - a) * t for a, b in pairwise(path) for t in (0.25, 0.75))
        path = [path[0], *cuts, path[-1]]
    return path
