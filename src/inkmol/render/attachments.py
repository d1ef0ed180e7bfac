"""The mark that ends a substituent's open bond: a transverse line or a disc. Lengths are in pixels."""

import cmath
import math
from random import Random

import cv2

from inkmol.render.canvas import make_circle
from inkmol.render.pen import Pen
from inkmol.render.typeset import BOND_PX


def draw_attachment_mark(pen: Pen, centre: complex, bond: complex, rng: Random) -> None:
    """Draw a random mark with `pen` at `centre`, the free end of the vector `bond` to the bonded atom."""
    canvas, inwards = pen.canvas, bond / abs(bond)
    radius, selector = rng.uniform(0.25, 0.55) * BOND_PX, rng.random()
    if selector < 0.12 and canvas.is_blank(centre - inwards * radius, 0.45 * radius * (1 + 1j)):
        _draw_bead(pen, centre - inwards * radius, radius, rng)
    elif selector < 0.3 and abs(bond) > 0.7 * BOND_PX:
        _draw_ball(pen, centre, rng.uniform(0.11, 0.25) * BOND_PX, rng)
    elif selector > 0.76:  # ChemDraw's long, fine ripple, which looks straight at a low resolution
        _draw_ripple(pen, centre, inwards * 1j * rng.uniform(0.55, 1.0) * BOND_PX, rng)
    else:
        half_length = rng.uniform(0.25, rng.choice((0.55, 0.55, 1.15))) * BOND_PX
        slant = rng.choice((rng.gauss(0, 0.12), rng.gauss(0, 0.12), rng.uniform(-0.55, 0.55)))
        _draw_cut(pen, centre, inwards * cmath.rect(half_length, math.pi / 2 + slant), rng)
        if rng.random() < 0.55:  # the bond continues beyond the cut
            length = rng.uniform(0.1, rng.choice((0.55, 1.0))) * BOND_PX
            canvas.draw_line(centre, centre - inwards * length, pen.width)


def draw_disconnection_mark(pen: Pen, start: complex, end: complex, rng: Random) -> None:
    """Draw a line with `pen` across the bond from `start` to `end`. The bond remains in the ground truth."""
    _draw_cut(pen, (start + end) / 2, (end - start) * 1j * rng.uniform(0.28, 0.55), rng)


def draw_shaded_disc(pen: Pen, centre: complex, radius: float, rng: Random) -> None:
    """Draw a grey disc of `radius` at `centre` with `pen`: flat, or paler inside, and perhaps outlined."""
    level, contrast = rng.randint(20, 170), rng.choice((0, rng.uniform(0.4, 1)))
    for step in range(6):
        outline = make_circle(centre, radius * (1 - step / 8))
        pen.canvas.fill_polygon(outline, round(level * (1 - contrast * step / 6)))
    if rng.random() < 0.5:
        pen.canvas.draw_polyline(make_circle(centre, radius), 0.7 * pen.width)


def _draw_cut(pen: Pen, centre: complex, extent: complex, rng: Random) -> None:
    """Draw a wavy or dashed line from `centre` - `extent` to `centre` + `extent`."""
    if (selector := rng.random()) < 0.12:  # one period of a sine wave
        amplitude = 1j * extent / abs(extent) * rng.uniform(0.1, 0.25) * BOND_PX * rng.choice((1, -1))
        fractions = [step / 8 for step in range(-8, 9)]
        path = [centre + extent * t + amplitude * math.sin(t * math.pi) for t in fractions]
        pen.canvas.draw_polyline(path, pen.width)
    else:
        (pen.draw_wavy_line if selector < 0.8 else pen.draw_dashed_line)(centre - extent, centre + extent)


def _draw_ripple(pen: Pen, centre: complex, extent: complex, rng: Random) -> None:
    """Draw a zigzag of low amplitude from `centre` - `extent` to `centre` + `extent`."""
    amplitude = 1j * extent / abs(extent) * rng.uniform(0.01, 0.05) * BOND_PX
    count = round(abs(extent) / (rng.uniform(0.05, 0.11) * BOND_PX))
    path = [centre + extent * step / count + amplitude * (-1) ** step for step in range(-count, count + 1)]
    pen.canvas.draw_polyline(path, pen.width)


def _draw_ball(pen: Pen, centre: complex, radius: float, rng: Random) -> None:
    """Draw a small disc that stands for any substituent, flat or with a specular highlight."""
    outline = make_circle(centre, max(radius, 1.7 * pen.width))
    pen.canvas.fill_polygon(outline, level := rng.choice((255, rng.randint(70, 255))))
    if rng.random() < 0.4:
        highlight = make_circle(centre - radius * rng.uniform(0, 0.3) * (1 + 1j), radius * 0.35)
        pen.canvas.fill_polygon(highlight, rng.randint(40, 170))
    if level < 130 or rng.random() < 0.4:  # a pale disc without an outline is a highlight
        pen.canvas.draw_polyline(outline, 0.7 * pen.width)


def _draw_bead(pen: Pen, centre: complex, radius: float, rng: Random) -> None:
    """Draw the symbol of a solid support: a black, grey or cross-hatched disc, sometimes with white text."""
    canvas, outline = pen.canvas, make_circle(centre, radius)
    if rng.random() < 0.7:
        canvas.fill_polygon(outline, rng.choice((255, rng.randint(90, 255))))
        if rng.random() < 0.4:
            origin = round(centre.real - 0.7 * radius), round(centre.imag + 0.35 * radius)
            text = rng.choice(("PS", "PS", "SP", "Ar"))
            cv2.putText(canvas.ink, text, origin, cv2.FONT_HERSHEY_SIMPLEX, radius / 28, 0, round(radius / 8))
    else:
        for step in range(1, 14, 2):
            for phase in (3, 10):
                canvas.draw_line(outline[phase + step], outline[phase - step - 1], pen.width * 0.6)
    canvas.draw_polyline(outline, pen.width)
