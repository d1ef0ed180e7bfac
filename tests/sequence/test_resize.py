"""Preprocessing and augmentation of the inputs of sequence models."""

from random import Random

import numpy as np
import pytest

from inkmol.recognise.sequence.resize import ResizeConfig, denoise_image, resize_image
from inkmol.train.sequence.augment import augment_geometry, augment_pixels, replace_random_element
from inkmol.train.sequence.config import AugmentationConfig


def make_rectangle_image():
    ink = np.zeros((100, 200), np.uint8)
    ink[40:60, 60:140] = 255
    return ink


def test_denoise_removes_isolated_pixels_and_keeps_thin_lines():
    line = np.eye(20, dtype=np.uint8) * 255
    noisy = line.copy()
    noisy[[0, 15], [19, 3]] = 255
    assert np.array_equal(denoise_image(noisy), line)


@pytest.mark.parametrize(
    ("config", "expected_shape", "expected_corners"),
    [
        (ResizeConfig(size=100), (100, 100), [[30, 40], [70, 60]]),
        (ResizeConfig(size=100, pad=True), (100, 100), [[30, 45], [70, 55]]),
        (ResizeConfig(size=100, crop=True), (100, 100), [[0, 0], [100, 100]]),
        (ResizeConfig(bond_length=10), (18, 48), [[4, 4], [44, 14]]),
    ],
)
def test_resize_maps_positions_with_image(config, expected_shape, expected_corners):
    resized = resize_image(make_rectangle_image(), config, bond_length=20)
    assert resized.ink.shape == expected_shape
    assert (
        resized.transform_position(np.array([[60, 40], [140, 60]], np.float32)).tolist() == expected_corners
    )
    (left, top), (right, bottom) = expected_corners
    assert resized.ink[top:bottom, left:right].min() == 255
    assert (resized.ink > 0).sum() == (right - left) * (bottom - top)


def test_rotation_augmentation_maps_positions_with_image():
    ink = np.zeros((60, 200), np.uint8)
    ink[2:9, 190:197] = 255
    for seed in range(12):
        rotated, ((x, y),) = augment_geometry(
            ink,
            np.array([[193.5, 5.5]], np.float32),
            AugmentationConfig(rotation=15, quarter_turns=1),
            Random(seed),
        )
        assert rotated[int(y), int(x)] == 255


def test_pepper_noise_sets_configured_fraction_of_pixels():
    noisy = augment_pixels(np.zeros((500, 500), np.uint8), AugmentationConfig(pepper=0.004), Random(0))
    assert (noisy == 255).mean() == pytest.approx(0.004, rel=0.1)


def test_label_noise_replaces_one_element():
    for seed in range(20):
        noisy = replace_random_element([5, 30, 6, 31], [5, 6, 7], Random(seed))
        assert noisy[1::2] == [30, 31]
        assert (noisy[0] != 5) + (noisy[2] != 6) == 1
