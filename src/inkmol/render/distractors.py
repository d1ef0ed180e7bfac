"""Figures without a molecule: negative examples whose lines must not be recognised as bonds."""

import math
from random import Random

from inkmol.render import lexicon
from inkmol.render.annotations import try_draw_text
from inkmol.render.canvas import Canvas, make_circle
from inkmol.render.pen import Pen
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX

SQUARE_STRIDE = 7  # every seventh of the 28 vertices of `make_circle` gives a square


def draw_distractor(canvas: Canvas, style: Style, rng: Random) -> None:
    """Draw a table, a plot, a flow chart, prose or filled shapes on `canvas`, in `style`."""
    draw = rng.choice((_draw_table, _draw_plot, _draw_plot, _draw_flow_chart, _draw_prose, _draw_shapes))
    draw(canvas, complex(*canvas.ink.shape[::-1]), style, rng)


def _sample_position(size: complex, rng: Random) -> complex:
    return complex(rng.random() * size.real, rng.random() * size.imag)


def _draw_table(canvas: Canvas, size: complex, style: Style, rng: Random) -> None:
    top_left = _sample_position(size, rng) - size * 0.7
    xs, ys, row_height = [top_left.real], [top_left.imag], rng.uniform(0.8, 2) * BOND_PX
    for _ in range(rng.randint(3, 8)):
        xs.append(xs[-1] + rng.uniform(1.3, 4) * BOND_PX)
        ys.append(ys[-1] + row_height)
    for x in xs if rng.random() < 0.8 else ():
        canvas.draw_line(complex(x, ys[0]), complex(x, ys[-1]), style.line_width * BOND_PX)
    for y in ys:
        canvas.draw_line(complex(xs[0], y), complex(xs[-1], y), style.line_width * BOND_PX)
    for x in (x for x in xs[:-1] if x < size.real):
        for centre in (complex(x + 0.9 * BOND_PX, y + row_height / 2) for y in ys[:-1]):
            text = rng.choice((lexicon.sample_number(rng), "".join(lexicon.sample_end_group(rng))))
            try_draw_text(canvas, text, style.font_style, centre, 0.05)


def _draw_plot(canvas: Canvas, size: complex, style: Style, rng: Random) -> None:
    line_width = style.line_width * BOND_PX
    origin = complex(size.real * rng.uniform(-0.3, 0.4), size.imag * rng.uniform(0.55, 1.1))
    tick_spacing, tick_length = rng.uniform(0.7, 2) * BOND_PX, rng.uniform(0.08, 0.25) * BOND_PX
    for axis, normal in ((1, 1j), (-1j, -1)):
        canvas.draw_line(origin, origin + axis * 2 * abs(size), line_width)
        for tick in (origin + axis * tick_spacing * step for step in range(8)):
            canvas.draw_line(tick, tick + normal * tick_length, line_width)
            text = lexicon.sample_number(rng)
            try_draw_text(canvas, text, style.font_style, tick + normal * 0.7 * BOND_PX, 0.05)
    xs = [origin.real + step * 4 for step in range(int((size.real - origin.real) / 4) + 2)]
    plot_type, stride = rng.choice(("spectrum", "curve", "bars")), round(tick_spacing / 4)
    if plot_type == "bars":
        for left in xs[8::stride]:
            base, height = complex(left, origin.imag), -1j * rng.uniform(0.5, 4) * BOND_PX
            outline = [base, base + height, base + height + tick_spacing * 0.6, base + tick_spacing * 0.6]
            canvas.draw_polyline(outline, line_width)
        return
    width_range = (2, 12) if plot_type == "spectrum" else (40, 200)
    peaks = [(rng.choice(xs), rng.uniform(*width_range), rng.uniform(0.3, 3) * BOND_PX) for _ in range(4)]
    values = [sum(height / (1 + ((x - centre) / width) ** 2) for centre, width, height in peaks) for x in xs]
    path = [complex(x, origin.imag - 0.3 * BOND_PX - value) for x, value in zip(xs, values, strict=True)]
    canvas.draw_polyline(path, line_width)
    for marker in path[::stride] if plot_type == "curve" and rng.random() < 0.5 else ():
        canvas.fill_polygon(make_circle(marker, 0.12 * BOND_PX))


def _draw_flow_chart(canvas: Canvas, size: complex, style: Style, rng: Random) -> None:
    centre = size / 2 + _sample_position(size, rng) * 0.4 - size * 0.4
    for _ in range(3):
        dx, dy = rng.uniform(1.1, 2.5) * BOND_PX, rng.uniform(0.5, 1) * BOND_PX * 1j
        try_draw_text(canvas, rng.choice(lexicon.WORDS), style.font_style, centre, 0)
        corners = [centre - dx - dy, centre + dx - dy, centre + dx + dy, centre - dx + dy]
        canvas.draw_polyline([*corners, corners[0]], style.line_width * BOND_PX)
        arrow = rng.uniform(0.8, 1.5) * BOND_PX * 1j
        Pen(canvas, style, rng).draw_arrow(centre + dy, centre + dy + arrow)
        centre += dy + arrow + BOND_PX * 1j


def _draw_prose(canvas: Canvas, size: complex, style: Style, rng: Random) -> None:
    line_height = style.font_style.cap_height * rng.uniform(1.7, 2.6) * BOND_PX
    for row in range(min(math.ceil(size.imag / line_height), 6)):
        text = " ".join(rng.choice((rng.choice(lexicon.WORDS), lexicon.sample_number(rng))) for _ in range(4))
        try_draw_text(canvas, text, style.font_style, complex(size.real / 2, (row + 1) * line_height), 0)


def _draw_shapes(canvas: Canvas, size: complex, style: Style, rng: Random) -> None:
    """Draw discs and squares at any grey level, as in photographs and logos."""
    for _ in range(rng.randint(3, 25)):
        circle = make_circle(_sample_position(size, rng), rng.uniform(0.3, 2) * BOND_PX)
        vertices = circle[: -1 : rng.choice((1, 1, SQUARE_STRIDE))]
        canvas.fill_polygon(vertices, rng.choice((0, 255, rng.randint(0, 255))))
