"""The papers' augmentations of training images and texts."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.recognise.sequence.resize import denoise_image
from inkmol.train.sequence.config import AugmentationConfig

NOISE_VARIANCE_RANGE = (10, 50)  # in grey levels squared


def augment_geometry(ink: Ink, xy: Floats, config: AugmentationConfig, rng: Random) -> tuple[Ink, Floats]:
    """Randomly denoise and rotate `ink` before it is resized. Return it with its points `xy` (n × 2).

    `config` gives the probabilities, and the maximum rotation in degrees.
    """
    if rng.random() < config.denoised_share:
        ink = denoise_image(ink)
    if rng.random() < config.quarter_turns:
        for _ in range(rng.randrange(4)):
            ink = cv2.rotate(ink, cv2.ROTATE_90_COUNTERCLOCKWISE)
            xy = np.stack((xy[:, 1], len(ink) - xy[:, 0]), 1)
    if config.rotation:
        size = np.array(ink.shape[::-1])
        matrix = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-1, 1) * config.rotation, 1)
        rotated_size = np.abs(matrix[:, :2]) @ size  # large enough that no corner is clipped
        matrix[:, 2] += (rotated_size - size) / 2
        ink = cv2.warpAffine(ink, matrix, np.ceil(rotated_size).astype(int).tolist())
        xy = (xy @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)
    return ink, xy


def augment_pixels(ink: Ink, config: AugmentationConfig, rng: Random) -> Ink:
    """Apply random blur, brightness and contrast jitter, and noise to `ink` after it is resized.

    `config` gives the probability or the strength of each.
    """
    if rng.random() < config.blur:
        ink = cv2.blur(ink, (3, 3))
    is_noisy = rng.random() < config.noise
    if not (is_noisy or config.jitter or config.pepper):
        return ink
    numpy_rng, grey = np.random.default_rng(rng.getrandbits(32)), 255 - ink.astype(np.float32)
    if config.jitter:
        brightness, contrast = (rng.uniform(1 - config.jitter, 1 + config.jitter) for _ in range(2))
        grey = np.minimum(grey * brightness, 255)
        grey = grey.mean() + contrast * (grey - grey.mean())
    if is_noisy:
        grey += numpy_rng.normal(0, rng.uniform(*NOISE_VARIANCE_RANGE) ** 0.5, grey.shape)
    if config.pepper:
        grey[numpy_rng.random(grey.shape) < config.pepper] = 0
    return (255 - grey.clip(0, 255).round()).astype(np.uint8)


def replace_random_element(tokens: list[int], elements: Sequence[int], rng: Random) -> list[int]:
    """Replace a random one of `elements` in `tokens` by another, so the decoder learns error recovery."""
    if not (element_indices := [index for index, token in enumerate(tokens) if token in elements]):
        return tokens
    index = rng.choice(element_indices)
    replacement = rng.choice([element for element in elements if element != tokens[index]])
    return [*tokens[:index], replacement, *tokens[index + 1 :]]
