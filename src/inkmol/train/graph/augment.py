"""Random distortion of crops of real images, so that a small labelled set is not memorised."""

import cmath
import math
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.render.degradation import simulate_screen
from inkmol.render.picture import RenderedImage

AUGMENTATION_MARGIN_PX = 24  # on each side of a crop, so that its corners have content after the warp
ROTATION_SIGMA_RADIANS, SHEAR_SIGMA = math.radians(6), 0.06
WAVE_PROBABILITY, MAX_WAVE_SLOPE = 0.7, 0.13
WAVELENGTH_RANGE_BONDS = 2.5, 8.0
STROKE_PROBABILITY, MIN_STROKE_BOND_PX = 0.3, 28  # below this bond length, dilation fills the letters
RESOLUTION_PROBABILITY, MIN_RESOLUTION_BOND_PX = 0.3, 20
SCREEN_PROBABILITY = 0.5
INVERSION_ITERATIONS = 3


def augment_crop(image: RenderedImage, rng: Random) -> RenderedImage:
    """Warp the square `image`, remove AUGMENTATION_MARGIN_PX from each side, and degrade it."""
    ink, drawing, bond_length = _warp_crop(image, rng)
    return RenderedImage(_degrade_strokes(ink, bond_length, rng), drawing, bond_length)


def _warp_crop(image: RenderedImage, rng: Random) -> RenderedImage:
    """Apply a rotation and a shear about the centre, and a displacement field of two plane waves per axis."""
    size = len(image.ink) - 2 * AUGMENTATION_MARGIN_PX
    angle = rng.gauss(0, ROTATION_SIGMA_RADIANS)
    matrix = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    matrix += [[rng.gauss(0, SHEAR_SIGMA) for _ in range(2)] for _ in range(2)]
    waves = []
    for axis in (0, 0, 1, 1) if rng.random() < WAVE_PROBABILITY else ():
        wavenumber = math.tau / (rng.uniform(*WAVELENGTH_RANGE_BONDS) * image.bond_length)
        vector, phase = cmath.rect(wavenumber, rng.uniform(0, math.tau)), rng.uniform(0, math.tau)
        amplitude = rng.uniform(0, MAX_WAVE_SLOPE) / wavenumber
        waves.append((axis, amplitude, np.array([vector.real, vector.imag], np.float32), phase))

    def compute_source(targets: np.ndarray) -> np.ndarray:
        """Map positions in the result (... × 2) to positions in `image`."""
        sources = (targets - size / 2) @ matrix.T.astype(np.float32) + len(image.ink) / 2
        for axis, amplitude, wave_vector, phase in waves:
            sources[..., axis] += amplitude * np.sin(targets @ wave_vector + phase)
        return sources

    sources = np.array([point[:2] for point in image.drawing.points], float).reshape(-1, 2)
    targets, inverse = np.full_like(sources, size / 2), np.linalg.inv(matrix)
    for _ in range(1 + INVERSION_ITERATIONS):  # fixed-point iteration
        targets += (sources - compute_source(targets)) @ inverse.T
    target_of = dict(zip(map(tuple, sources.tolist()), map(tuple, targets.tolist()), strict=True))
    pixel_centres = np.dstack(np.meshgrid(*[np.arange(size, dtype=np.float32) + 0.5] * 2))
    source_map = compute_source(pixel_centres) - 0.5
    ink = cv2.remap(image.ink, source_map[..., 0], source_map[..., 1], cv2.INTER_LINEAR)
    return RenderedImage(ink, image.drawing.transform_points(lambda x, y: target_of[x, y]), image.bond_length)


def _degrade_strokes(ink: Ink, bond_length: float, rng: Random) -> Ink:
    """Vary the stroke width, resolution and contrast of `ink`, whose bonds are `bond_length` pixels long."""
    if bond_length > MIN_STROKE_BOND_PX and rng.random() < STROKE_PROBABILITY:
        operation = rng.choice((cv2.dilate, cv2.dilate, cv2.erode))
        weight = rng.uniform(0.2, 0.6)
        ink = cv2.addWeighted(operation(ink, np.ones((3, 3), np.uint8)), weight, ink, 1 - weight, 0)
    if bond_length > MIN_RESOLUTION_BOND_PX and rng.random() < RESOLUTION_PROBABILITY:
        side = round(len(ink) * rng.uniform(max(MIN_RESOLUTION_BOND_PX / bond_length, 0.5), 1))
        ink = cv2.resize(cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA), ink.shape)
    if rng.random() < SCREEN_PROBABILITY:
        ink = simulate_screen(ink, rng, np.random.default_rng(rng.getrandbits(32)))
    return ink
