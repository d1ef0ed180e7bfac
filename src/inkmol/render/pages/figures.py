"""Distractor figures without a molecule: plots, photographs, 3D models and logos."""

from functools import lru_cache
from random import Random

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.render.canvas import Canvas
from inkmol.render.distractors import draw_distractor
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Sprite
from inkmol.render.style import sample_style
from inkmol.render.typeset import BOND_PX

DISTRACTOR_COUNT = 800


def sample_distractor(rng: Random) -> Sprite:
    """Return one of DISTRACTOR_COUNT cached figures without a molecule, at a random scale."""
    return _render_distractor(rng.randrange(DISTRACTOR_COUNT)).scale_by(rng.uniform(0.6, 1.8))


@lru_cache(maxsize=DISTRACTOR_COUNT)
def _render_distractor(seed: int) -> Sprite:
    rng = Random(seed)
    width, height = rng.randint(7, 18), rng.randint(5, 12)
    if seed % 5 > 2:
        canvas = Canvas(width * BOND_PX, height * BOND_PX)
        draw_distractor(canvas, sample_style(rng), rng)
        return Sprite.from_ink(canvas.ink).scale_by(BOND_LENGTH_PX / BOND_PX).trim_margins()
    sprite = Sprite.from_size(width * BOND_LENGTH_PX, height * BOND_LENGTH_PX)
    painters = _draw_barcode, _draw_arcs, _draw_photo, _draw_chart, _draw_bars, _draw_3d_model, _draw_ribbons
    rng.choices(painters, (1, 3, 2, 4, 3, 3, 2))[0](sprite.ink, rng)
    return sprite.trim_margins()


def _draw_barcode(ink: Ink, rng: Random) -> None:
    for x in range(0, ink.shape[1], 6):
        ink[: 2 * BOND_LENGTH_PX, x : x + rng.randint(0, 5)] = 255


def _draw_arcs(ink: Ink, rng: Random) -> None:
    """Draw elliptical arcs, as in catalytic cycles, apparatus and seals."""
    for _ in range(rng.randint(1, 5)):
        centre = rng.randrange(ink.shape[1]), rng.randrange(ink.shape[0])
        axes = [rng.randint(BOND_LENGTH_PX, 6 * BOND_LENGTH_PX) for _ in range(2)]
        start, sweep = rng.uniform(0, 360), rng.uniform(40, 500)
        cv2.ellipse(ink, centre, axes, 0, start, start + sweep, 255, rng.randint(1, 2), cv2.LINE_AA)


def _draw_photo(ink: Ink, rng: Random) -> None:
    noise_rng = np.random.default_rng(rng.getrandbits(32))
    grid = noise_rng.integers(0, 256, [rng.randint(3, 60)] * 2, np.uint8)
    ink[:] = cv2.resize(grid, ink.shape[::-1], interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.5:  # dithered, as by a scanner
        ink[:] = 255 * (ink > noise_rng.integers(0, 256, ink.shape))


def _draw_bars(ink: Ink, rng: Random) -> None:
    """Draw filled bars with error bars, or a scatter plot, on two axes."""
    height, width = ink.shape
    ink[:, :2] = ink[-2:] = 255
    if rng.random() < 0.35:
        for _ in range(rng.randint(30, 600)):
            point = round(rng.gauss(width / 2, width / 6)), round(rng.gauss(height / 2, height / 6))
            cv2.circle(ink, point, rng.randint(1, 3), rng.randint(60, 255), cv2.FILLED, cv2.LINE_AA)
        return
    bar_width, levels = rng.randint(5, 30), [rng.randint(40, 255) for _ in range(rng.randint(1, 4))]
    for index, x in enumerate(range(8, width - bar_width, bar_width + rng.randint(1, 12))):
        top = rng.randrange(15, height)
        ink[top - rng.randint(0, 14) : top, x + bar_width // 2] = 255
        ink[top:-2, x : x + bar_width] = levels[index % len(levels)]


def _draw_ribbons(ink: Ink, rng: Random) -> None:
    """Draw thick winding curves, as in the cartoon of a protein."""
    noise_rng = np.random.default_rng(rng.getrandbits(32))
    for _ in range(rng.randint(4, 25)):
        steps = np.exp(1j * noise_rng.normal(0, 0.6, 60).cumsum()) * 6
        path = steps.cumsum().view(float).reshape(-1, 2) + noise_rng.random(2) * ink.shape[::-1]
        cv2.polylines(
            ink, [path.astype(np.int32)], False, rng.randint(40, 255), rng.randint(1, 12), cv2.LINE_AA
        )


def _draw_3d_model(ink: Ink, rng: Random) -> None:
    """Draw a ball-and-stick model or crystal structure: a molecule, but not a diagram to be recognised."""
    atoms, is_outlined = [(ink.shape[1] // 2, ink.shape[0] // 2)], rng.random() < 0.4
    for _ in range(rng.randint(12, 45)):
        x, y = rng.choice(atoms[-4:])
        dx, dy = rng.gauss(0, BOND_LENGTH_PX * 0.8), rng.gauss(0, BOND_LENGTH_PX * 0.7)
        atoms.append((round(x + dx), round(y + dy)))
        cv2.line(ink, (x, y), atoms[-1], rng.randint(120, 255), rng.randint(2, 4), cv2.LINE_AA)
    for atom in atoms:
        axes = rng.randint(4, 11), rng.randint(4, 9)
        angle, level = rng.uniform(0, 180), 0 if is_outlined else rng.randint(60, 255)
        cv2.ellipse(ink, atom, axes, angle, 0, 360, level, cv2.FILLED, cv2.LINE_AA)
        for outline_axes in (axes, (axes[0], axes[1] // 3)):
            cv2.ellipse(ink, atom, outline_axes, angle, 0, 360, 255, 1, cv2.LINE_AA)


def _draw_chart(ink: Ink, rng: Random) -> None:
    """Draw a framed line chart with markers."""
    height, width = ink.shape
    cv2.rectangle(ink, (1, 1), (width - 2, height - 2), 255, rng.randint(1, 2))
    for _ in range(rng.randint(1, 4)):
        xs = np.linspace(10, width - 10, rng.randint(4, 14))
        intercept, slope, marker_radius = rng.uniform(0, height), rng.gauss(0, 0.4), rng.randint(0, 5)
        points = np.array([(x, intercept + slope * x + rng.gauss(0, 12)) for x in xs], np.int32)
        cv2.polylines(ink, [points], False, 255, rng.randint(1, 2), cv2.LINE_AA)
        for point in points.tolist():
            cv2.circle(ink, point, marker_radius, 255, rng.choice((-1, 1)), cv2.LINE_AA)
