"""Tall brackets, singly or in pairs across the bonds of a repeat unit. Positions are in canvas pixels."""

from random import Random
from typing import NamedTuple

from inkmol.core.drawing import KeypointType
from inkmol.core.geometry import normalise_vector
from inkmol.render.canvas import Canvas
from inkmol.render.lexicon import apply_script
from inkmol.render.pen import Segment
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, compute_bounds, shift_glyphs, typeset_line


class BracketShape(NamedTuple):
    """`half_spine` points from a bracket's centre to one end; `hook` displaces an opening bracket's tips."""

    half_spine: complex
    hook: complex
    is_square: bool


def draw_bracket(
    canvas: Canvas, centre: complex, shape: BracketShape, is_opening: bool, width: float
) -> None:
    """Draw a bracket of `shape` through `centre` of `canvas`, and add a keypoint at each end.

    It is mirrored unless `is_opening`. `width` is the line width in pixels.
    """
    half_spine, hook = shape.half_spine, shape.hook if is_opening else -shape.hook
    if shape.is_square:
        tips = [centre - half_spine, centre + half_spine]
        path = [tips[0] + hook, *tips, tips[1] + hook]
    else:
        path = [centre + half_spine * step / 6 + hook * (step / 6) ** 2 for step in range(-6, 7)]
        tips = [path[0], path[-1]]
    canvas.draw_polyline(path, width)
    for tip in tips:
        canvas.add_keypoint(tip, KeypointType.OPEN if is_opening else KeypointType.CLOSE)


def draw_repeat(canvas: Canvas, bonds: list[Segment], repeat_count: str, style: Style, rng: Random) -> None:
    """Draw brackets across two `bonds`, each directed out of the repeat unit, and write `repeat_count`.

    They go on `canvas`, with the line width and the font of `style`.
    """
    is_single_atom = bonds[0][0] == bonds[1][0]
    left_dx, right_dx = sorted(normalise_vector(end - start).real for start, end in bonds)
    is_horizontal = left_dx < -0.7 and right_dx > 0.7
    if is_single_atom and is_horizontal and rng.random() < 0.7:
        centres, shape = _sample_typed_parentheses(bonds, rng)
    else:
        is_small = is_single_atom and rng.random() < 0.7
        centres, shape = _sample_crossing_brackets(bonds, is_small, is_horizontal, rng)
    for centre, is_opening in zip(centres, (True, False), strict=True):
        draw_bracket(canvas, centre, shape, is_opening, style.line_width * BOND_PX)
    if not repeat_count:
        return
    font_style = style.font_style._replace(script_scale=rng.choice((style.font_style.script_scale, 0.9)))
    glyphs = typeset_line(apply_script("_", repeat_count), font_style)
    box = compute_bounds(glyphs)
    for attempt in range(16):
        jitter = complex(rng.uniform(-0.05, 0.15), rng.gauss(0, 0.08)) * BOND_PX * (1 + attempt / 4)
        jitter -= is_single_atom * rng.uniform(0, 0.2) * BOND_PX * normalise_vector(shape.hook)
        corner = centres[1] + shape.half_spine * (1 + attempt / 16) + jitter
        offset = corner - complex(box.x, box.centre.imag)
        if canvas.try_draw_label(shift_glyphs(glyphs, offset), 0.03 * BOND_PX):
            return


def _sample_typed_parentheses(bonds: list[Segment], rng: Random) -> tuple[list[complex], BracketShape]:
    """Return the centres and shape of upright parentheses around the atom that starts both `bonds`."""
    inwards = sum(end - start for start, end in bonds) * rng.uniform(0.05, 0.22)
    centre = bonds[0][0] + complex(rng.gauss(0, 0.03) * BOND_PX, inwards.imag)
    half_width, half_spine = rng.uniform(0.22, 0.38) * BOND_PX, 1j * rng.uniform(0.23, 0.4) * BOND_PX
    shape = BracketShape(half_spine, abs(half_spine) * rng.uniform(0.18, 0.38), is_square=False)
    return [centre - half_width, centre + half_width], shape


def _sample_crossing_brackets(
    bonds: list[Segment], is_small: bool, is_horizontal: bool, rng: Random
) -> tuple[list[complex], BracketShape]:
    """Return the centres, opening first, and the shape of brackets that cross both `bonds`."""
    chord = sum(bonds[1]) - sum(bonds[0])
    axis = normalise_vector(chord.real if is_horizontal and rng.random() < 0.85 else chord)
    if axis.real + 0.3 * axis.imag < 0:
        bonds, axis = bonds[::-1], -axis
    half_spine = axis * 1j * rng.uniform(0.26, 0.45 if is_small else rng.choice((0.55, 0.55, 1.0))) * BOND_PX
    hook = axis * min(rng.uniform(0.07, 0.22) * BOND_PX, 0.4 * abs(half_spine))
    bond_fraction = rng.uniform(0.22 if is_small else 0.42, 0.55)
    centres = [start + (end - start) * bond_fraction for start, end in bonds]
    return centres, BracketShape(half_spine, hook, is_square=rng.random() < 0.4)
