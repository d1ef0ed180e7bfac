"""Image degradation: the artefacts of screens, printers, scanners, fax machines and JPEG compression."""

from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from inkmol.core.arrays import Ink
from inkmol.imaging.filters import threshold_above
from inkmol.render.style import DegradationType, Style
from inkmol.render.typeset import BOND_PX


def degrade_ink(ink: Ink, style: Style, rng: Random) -> Ink:
    """Apply `style.degradation` to the `ink` of a canvas, and return it at that process's resolution."""
    noise_rng = np.random.default_rng(rng.getrandbits(32))
    min_legible_px = min(max(17, 6.5 / style.font_style.cap_height), 28)
    if style.roughness:  # handwriting needs more pixels than print of the same height
        min_legible_px = 28 if style.degradation is DegradationType.SCAN else max(min_legible_px, 22)
    match style.degradation:
        case DegradationType.CLEAN:
            return _downsample_ink(ink, BOND_PX / 2)
        case DegradationType.EXPORTED:
            return _simulate_export(_downsample_ink(ink, BOND_PX / 2), rng, noise_rng)
        case DegradationType.THUMBNAIL:
            min_bond_px = max(8, 4.4 / style.font_style.cap_height)
            bond_px = rng.triangular(min_bond_px, 18, min_bond_px + 1)
            if rng.random() < 0.3:  # a viewer that resamples without a low-pass filter
                ink = _downsample_ink(ink, bond_px * (oversampling := rng.uniform(1.3, 2)))
                return simulate_screen(
                    cv2.resize(ink, None, fx=1 / oversampling, fy=1 / oversampling), rng, noise_rng
                )
            return simulate_screen(_downsample_ink(ink, bond_px), rng, noise_rng)
        case DegradationType.PHOTOGRAPH:
            bond_px = rng.choice((rng.uniform(min_legible_px * 0.7, 32), BOND_PX / 2))
            return simulate_screen(_downsample_ink(_simulate_notebook(ink, rng), bond_px), rng, noise_rng)
        case DegradationType.SCREEN:
            bond_px = rng.choice((rng.uniform(min_legible_px * 0.7, 32), 50))
            return simulate_screen(_downsample_ink(ink, bond_px), rng, noise_rng)
        case DegradationType.SCAN:
            bond_px = rng.choice((rng.uniform(min_legible_px * 0.95, 42), rng.uniform(36, 66), 60))
            return _simulate_scan(_downsample_ink(ink, bond_px), style.line_width * bond_px, rng, noise_rng)
        case DegradationType.FAX:
            bond_px = rng.uniform(min_legible_px * 1.6, 55)
            ink = _simulate_scan(_downsample_ink(ink, bond_px), style.line_width * bond_px, rng, noise_rng)
            return _simulate_fax(ink, rng)
        case DegradationType.DECIMATED:
            bond_px = rng.choices((rng.uniform(21, 25), rng.uniform(24, 48)), (2, 1))[0]
            return _simulate_dropout(_downsample_ink(ink, bond_px, cv2.INTER_NEAREST_EXACT), rng, noise_rng)


def _downsample_ink(ink: Ink, bond_px: float, interpolation: int = cv2.INTER_AREA) -> Ink:
    """Resize the `ink` of a canvas so that its bonds are `bond_px` long."""
    size = [round(side * bond_px / BOND_PX) for side in ink.shape[::-1]]
    if interpolation == cv2.INTER_AREA and bond_px <= BOND_PX / 2:  # exact halving is many times faster
        ink = cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=interpolation)
    return cv2.resize(ink, size, interpolation=interpolation)


def _sample_smooth_noise(shape: tuple[int, ...], cell_px: float, noise_rng: Generator) -> Ink:
    """Return uniform noise that is interpolated between grid points `cell_px` apart."""
    grid = noise_rng.integers(0, 256, [int(side / cell_px) + 2 for side in shape], np.uint8)
    return cv2.resize(grid, shape[::-1], interpolation=cv2.INTER_LINEAR)


def _add_speckle(ink: Ink, count: int, max_size_px: int, noise_rng: Generator) -> None:
    upper_bounds = (*ink.shape, max_size_px + 1, max_size_px + 1)
    for y, x, height, width in noise_rng.integers((0, 0, 1, 1), upper_bounds, (count, 4)):
        ink[y : y + height, x : x + width] = 255


def _apply_uneven_gain(ink: Ink, noise_rng: Generator) -> Ink:
    """Vary the intensity smoothly across the image, as colour or uneven lighting does."""
    gain = cv2.convertScaleAbs(_sample_smooth_noise(ink.shape, 30, noise_rng), alpha=0.55, beta=125)
    return cv2.multiply(ink, gain, scale=1 / 255)


def _simulate_export(ink: Ink, rng: Random, noise_rng: Generator) -> Ink:
    if (selector := rng.random()) < 0.3:
        return threshold_above(ink, 55)  # MPOCSR's threshold: grey level 200
    return _apply_uneven_gain(ink, noise_rng) if selector < 0.6 else ink


def _simulate_notebook(ink: Ink, rng: Random) -> Ink:
    """Occasionally add the edge of a shadow, bleed-through from the reverse side, ruled lines and defocus."""
    if rng.random() < 0.08:
        shadow, (height, width) = np.zeros_like(ink), ink.shape
        ends = (0, rng.randrange(-height, 2 * height)), (width, rng.randrange(height))
        cv2.line(shadow, *ends, rng.randint(20, 90), rng.randint(6, 50))
        ink = cv2.max(ink, cv2.blur(shadow, (rng.randint(7, 31),) * 2))
    if rng.random() < 0.18:
        reverse = np.roll(cv2.flip(ink, rng.choice((0, 1))), (rng.randrange(90), rng.randrange(90)), (0, 1))
        ink = cv2.max(ink, cv2.convertScaleAbs(cv2.blur(reverse, (5, 5)), alpha=rng.uniform(0.08, 0.38)))
    if rng.random() < 0.16:
        ruling, (height, width), pitch = np.zeros_like(ink), ink.shape, rng.uniform(0.45, 2) * BOND_PX
        level, thickness, slope = rng.randint(15, 125), rng.randint(1, 4), rng.gauss(0, 0.02)
        has_rows, has_columns = rng.choices(((True, False), (True, True), (False, True)), (3, 3, 1))[0]
        for y in np.arange(rng.uniform(0, pitch), height, pitch) if has_rows else ():
            cv2.line(ruling, (0, int(y)), (width, int(y + slope * width)), level, thickness)
        for x in np.arange(rng.uniform(0, pitch), width, pitch) if has_columns else ():
            cv2.line(ruling, (int(x), 0), (int(x - slope * height), height), level, thickness)
        ink = cv2.max(ink, ruling)
    if rng.random() < 0.07:
        ink = cv2.normalize(cv2.blur(ink, (rng.randint(7, 13),) * 2), ink, 255, norm_type=cv2.NORM_INF)
    return ink


def simulate_screen(ink: Ink, rng: Random, noise_rng: Generator) -> Ink:
    """Return `ink` with a random gamma, and sometimes blur, uneven gain, stains and JPEG artefacts.

    `rng` chooses the effects, and `noise_rng` generates their per-pixel noise.
    """
    if rng.random() < 0.25:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.8))
    ink = cv2.LUT(ink, (255 * np.linspace(0, 1, 256) ** rng.uniform(0.55, 1.5)).astype(np.uint8))
    if rng.random() < 0.25:
        ink = _apply_uneven_gain(ink, noise_rng)
    if rng.random() < 0.1:  # the residue of a highlight or a stain
        noise = _sample_smooth_noise(ink.shape, 25, noise_rng)
        ink = cv2.max(ink, cv2.threshold(noise, 170, rng.uniform(10, 60), cv2.THRESH_BINARY)[1])
    if rng.random() < 0.3:
        _, jpeg = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(20, 85)))
        ink = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)
    return ink


def _simulate_scan(ink: Ink, line_width_px: float, rng: Random, noise_rng: Generator) -> Ink:
    blur_sigma = rng.uniform(0.4, 1.1) if rng.random() < 0.55 else 0.0
    if blur_sigma:
        noise = _sample_smooth_noise(ink.shape, rng.uniform(1.3, 3), noise_rng)
        amplitude = rng.uniform(0.1, 0.8)
        gain = cv2.convertScaleAbs(noise, alpha=amplitude / 2, beta=128 - 64 * amplitude)
        ink = cv2.multiply(cv2.GaussianBlur(ink, (0, 0), blur_sigma), gain, scale=1 / 128)
    # A threshold above the level of the lines would give a blank image.
    line_level = 255 * min(1.0, line_width_px / (1.1 + 1.8 * blur_sigma))
    ink = threshold_above(ink, line_level * rng.uniform(0.27, 0.68))
    if rng.random() < 0.25:
        _add_speckle(ink, int(150 ** rng.random()), rng.choice((1, 2, 3)), noise_rng)
    if line_width_px > 2 and rng.random() < 0.05:  # a dithered grey background
        pitch, density = rng.uniform(1, 1.6), rng.uniform(0.02, 0.2)
        dots = noise_rng.random([int(side / pitch) + 1 for side in ink.shape], np.float32) < density
        ink |= cv2.resize(dots.astype(np.uint8) * 255, ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return ink


def _simulate_fax(ink: Ink, rng: Random) -> Ink:
    height, width = ink.shape
    scan_lines = cv2.resize(ink, (width, round(height * rng.uniform(0.5, 0.8))), interpolation=cv2.INTER_AREA)
    scan_lines = threshold_above(scan_lines, rng.uniform(50, 120))
    if rng.random() < 0.4:
        scan_lines[rng.randrange(len(scan_lines))] = 0
    return cv2.resize(scan_lines, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def _simulate_dropout(ink: Ink, rng: Random, noise_rng: Generator) -> Ink:
    """Binarise `ink`, clear random foreground pixels and set a few background pixels."""
    ink = threshold_above(ink, rng.uniform(100, 240))
    ink[noise_rng.random(ink.shape, np.float32) < rng.uniform(0.02, 0.22)] = 0
    _add_speckle(ink, int(10 ** rng.random()) - 1, 1, noise_rng)
    return ink
