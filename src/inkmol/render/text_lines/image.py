"""Draws a line of text, and degrades it as printing, scanning and compression do."""

import cmath
import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.render.text_lines.corpus import StyledCharacter
from inkmol.render.text_lines.fonts import EM_PX, FontFamily, rasterise_glyph

SCRIPT_SIZES_PX = (24, 27, 29, 32, 35)
EM_RANGE_PX = (7.5, 44.0)  # after degradation
MIN_ASYMMETRIC_LENGTH = 5
SCAN_PROBABILITY = 0.35
BASELINE_PX, CANVAS_HEIGHT_PX = 3 * EM_PX // 2, 9 * EM_PX // 4


def render_text_line(
    line: Sequence[StyledCharacter], families: Sequence[FontFamily], rng: Random
) -> tuple[Ink, list[StyledCharacter]]:
    """Return a degraded image of `line` in one of `families`, and the characters as they were drawn.

    A glyph that the family lacks comes from another one, or is omitted.
    """
    family, script_size = rng.choice(families), rng.choice(SCRIPT_SIZES_PX)
    offsets = {"": 0, "_": rng.randint(4, 12), "^": -rng.randint(12, 21)}
    tracking, space_scale = rng.choice((0, 0, rng.uniform(-2, 3))), rng.choice((1, 1, rng.uniform(0.8, 1.8)))
    canvas = np.zeros((CANVAS_HEIGHT_PX, (len(line) + 1) * EM_PX * 3 // 2), np.uint8)
    x, drawn = EM_PX / 2, []
    for styled in line:
        is_bold = styled.is_bold and (True, False) in family
        path = family.get((is_bold, styled.is_italic), family[is_bold, False])
        size = script_size if styled.script else EM_PX
        fallbacks = (rasterise_glyph(other[False, False], styled.character, size) for other in families)
        glyph = rasterise_glyph(path, styled.character, size) or next(filter(None, fallbacks), None)
        if glyph is None:
            continue
        left, top = max(0, round(x) + glyph.left), BASELINE_PX + offsets[styled.script] + glyph.top
        window = canvas[max(0, top) : top + glyph.ink.shape[0], left : left + glyph.ink.shape[1]]
        np.maximum(window, glyph.ink[: window.shape[0], : window.shape[1]], out=window)
        x += glyph.advance * (space_scale if styled.character == " " else 1) + tracking
        drawn.append(styled._replace(is_bold=is_bold))
    return _degrade_line(_add_clutter(canvas[:, : round(x) + EM_PX // 2], rng), rng), drawn


def render_non_text(line_ink: Ink, character_count: int, rng: Random) -> Ink:
    """Return an image whose target is no text: `line_ink` upside down, or a piece of a skeletal formula.

    The former needs a `character_count` at which the line cannot be valid both ways up.
    """
    if character_count >= MIN_ASYMMETRIC_LENGTH:
        return np.ascontiguousarray(line_ink[::-1, ::-1])
    turns = np.cumsum(rng.choices((-1, 1, 1), k=rng.randint(5, 9))) * math.pi / 3
    path = np.cumsum(np.exp(1j * turns)) * cmath.rect(EM_PX, rng.randrange(12) * math.pi / 6)
    points = np.stack((path.real - path.real.min(), path.imag - path.imag.min()), 1).astype(np.int32) + 12
    canvas = np.zeros(points.max(0)[::-1] + 12, np.uint8)
    return _degrade_line(cv2.polylines(canvas, [points], False, 255, rng.randint(2, 4), cv2.LINE_AA), rng)


def _add_clutter(ink: Ink, rng: Random) -> Ink:
    """Sometimes add an underline, or the tips of the letters of a neighbouring line."""
    ink = np.ascontiguousarray(ink)
    x, y, width, height = cv2.boundingRect(ink)
    if rng.random() < 0.02:
        row = BASELINE_PX + rng.randint(3, 14)
        ink[row : row + rng.randint(2, 4), x : x + width] = 255
    if rng.random() < 0.05:
        gap = rng.randint(0, 6)
        centre = x + rng.randint(0, width), rng.choice((y - gap, y + height + gap))
        cv2.ellipse(ink, centre, (rng.randint(1, 7), rng.randint(1, 3)), 0, 0, 360, 255, -1)
    return ink


def _degrade_line(ink: Ink, rng: Random) -> Ink:
    is_scan = rng.random() < SCAN_PROBABILITY
    if is_scan or rng.random() < 0.1:
        shear = np.array([[1, rng.gauss(0, 0.02), 0], [rng.gauss(0, 2.5) / max(ink.shape[1], 200), 1, 0]])
        ink = cv2.warpAffine(ink, shear, ink.shape[::-1])
    em_px = math.exp(rng.triangular(*map(math.log, (*EM_RANGE_PX, 11))))
    scale = (rng.uniform(18, EM_PX) if is_scan else em_px) / EM_PX
    size = max(2, round(ink.shape[1] * scale * rng.uniform(0.88, 1.12))), round(len(ink) * scale)
    ink = cv2.resize(ink[rng.randrange(6) :, rng.randrange(6) :], size, interpolation=cv2.INTER_AREA)
    if is_scan or rng.random() < 0.3:
        ink = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.3, 0.5 + scale))
    if is_scan:
        numpy_rng = np.random.default_rng(rng.getrandbits(32))
        noise = numpy_rng.integers(0, rng.randint(2, 90), ink.shape, np.uint8)
        return cv2.compare(cv2.subtract(ink, noise), ink.max() * rng.uniform(0.15, 0.45), cv2.CMP_GT)
    if rng.random() < 0.3:
        encoded = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 92)))[1]
        ink = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
    # Loading removes faint pixels and stretches the contrast.
    floor, ceiling = rng.uniform(0, 0.15) * ink.max(), rng.uniform(0.7, 1) * ink.max() + 1
    levels = ((np.arange(256) - floor) / (ceiling - floor)).clip(0, 1) ** rng.uniform(0.7, 1.3)
    return cv2.LUT(ink, (levels * 255).astype(np.uint8))
