"""Arrows, plus signs, ruling lines and frames. Lengths are in bond lengths unless their names end in _px."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.geometry import Box, normalise_vector
from inkmol.render.canvas import Canvas
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Label, Sprite, join_row

SUPERSAMPLING = 2
MASK_RADIUS_PX = 4  # of the ground truth along a line
END_RADIUS_PX = 7  # of the ground truth at an arrow's head or tail


class ArrowStyle(NamedTuple):
    """`notch` is the depth of the head's rear as a fraction of its length; at 1 the head is two strokes."""

    line_width: float
    head_length: float
    head_width: float
    notch: float
    opacity: float = 1
    is_dashed: bool = False


def sample_arrow_style(rng: Random) -> ArrowStyle:
    """Return a random style of arrows with solid shafts."""
    line_width, head_length = rng.triangular(0.03, 0.14, 0.05), rng.triangular(0.25, 1.0, 0.5)
    if rng.random() < 0.05:  # a block arrow
        return ArrowStyle(width := rng.uniform(0.18, 0.45), rng.uniform(0.5, 0.9), 2.3 * width, notch=0)
    head_width = max(head_length * rng.triangular(0.3, 0.9, 0.45), 3 * line_width)
    opacity = 1 if rng.random() < 0.8 else rng.uniform(0.35, 1)
    return ArrowStyle(line_width, head_length, head_width, rng.choice((0, 0.12, 0.12, 0.12, 0.3, 1)), opacity)


def render_arrow(
    paths: Sequence[Sequence[complex]], style: ArrowStyle, *, is_reversible: bool = False
) -> Sprite:
    """Render an arrow in `style` along each of `paths`, which can share points.

    An arrow that `is_reversible` is two half arrows, and its ground truth has a head at both ends.
    """
    box = Box.from_points((z.real, z.imag) for path in paths for z in path)
    box, scale = box.expand_by(max(style.head_width / 2 + 0.12, 0.3)), BOND_LENGTH_PX * SUPERSAMPLING
    sprite = Sprite.from_size(box.width * BOND_LENGTH_PX, box.height * BOND_LENGTH_PX)
    canvas = Canvas(sprite.width * SUPERSAMPLING, sprite.height * SUPERSAMPLING)
    pixel_paths = [(np.array(path) - complex(box.x, box.y)) * scale for path in paths]
    for path in pixel_paths:
        offset = -0.09j * scale * normalise_vector(path[-1] - path[0]) * is_reversible
        for stroke in (path + offset, path[::-1] - offset)[: 1 + is_reversible]:
            _draw_arrow(canvas, stroke.tolist(), style, scale, is_half=is_reversible)
    pixel_points = [(path / SUPERSAMPLING).astype(complex).view(float).reshape(-1, 2) for path in pixel_paths]
    polylines = [points.round().astype(np.int32) for points in pixel_points]
    cv2.polylines(sprite.ground_truth, polylines, False, Label.ARROW_SHAFT, 2 * MASK_RADIUS_PX)
    for points in polylines:
        for index, label in (
            (0, Label.ARROW_HEAD if is_reversible else Label.ARROW_TAIL),
            (-1, Label.ARROW_HEAD),
        ):
            cv2.circle(sprite.ground_truth, points[index].tolist(), END_RADIUS_PX, label, cv2.FILLED)
    ink = cv2.resize(canvas.ink, sprite.ink.shape[::-1], interpolation=cv2.INTER_AREA)
    return sprite._replace(ink=cv2.convertScaleAbs(ink, alpha=style.opacity))


def _draw_arrow(
    canvas: Canvas, path: list[complex], style: ArrowStyle, scale: float, *, is_half: bool
) -> None:
    """`path` is in pixels of `canvas`, which has `scale` pixels per bond length."""
    tip, direction, width = path[-1], normalise_vector(path[-1] - path[-2]), style.line_width * scale
    length = direction * min(style.head_length * scale, 0.6 * abs(tip - path[0]))
    notch, barb = tip - length * (1 - style.notch), -0.5j * direction * style.head_width * scale
    for start, end in zip(path, [*path[1:-1], notch], strict=False):
        dash_count = max(1, round(abs(end - start) / (0.33 * scale))) if style.is_dashed else 1
        step = (end - start) / dash_count
        for dash_start in (start + index * step for index in range(dash_count)):
            canvas.draw_line(dash_start, dash_start + step * (0.5 if style.is_dashed else 1), width)
    for corner in (tip - length + barb, tip - length - barb)[: 1 if is_half else 2]:
        canvas.fill_polygon((tip, corner, notch))
        canvas.draw_line(tip, corner, width if style.notch == 1 else 1)


def draw_ruling_line(sprite: Sprite, box: Box, level: int = 255, dash_px: int = 0) -> None:
    """Fill the thin `box` of `sprite` with the ink `level`, in dashes of `dash_px` unless that is 0."""
    region = sprite.ink[box.to_slices()]
    positions = np.add.outer(
        np.arange(region.shape[0]) * (box.height > box.width),
        np.arange(region.shape[1]) * (box.height <= box.width),
    )
    region[positions // dash_px % 2 == 0 if dash_px else ...] = level
    sprite.ground_truth[box.expand_by(MASK_RADIUS_PX - 1).to_slices()] = Label.RULING_LINE


def add_frame(sprite: Sprite, rng: Random) -> Sprite:
    """Return `sprite` within a solid, dashed or shaded rectangle."""
    margin_px, width_px = rng.uniform(0.15, 1) * BOND_LENGTH_PX, rng.choice((1, 1, 2))
    framed = sprite.add_margins(margin_px + MASK_RADIUS_PX, margin_px + MASK_RADIUS_PX)
    if rng.random() < 0.25:
        return framed._replace(ink=np.maximum(framed.ink, rng.randint(10, 70)))
    box = Box(0, 0, framed.width, framed.height).expand_by(-MASK_RADIUS_PX)
    level, dash_px = rng.choice((255, rng.randint(80, 255))), rng.choice((0, 0, rng.randint(2, 7)))
    for side in (
        *(Box(box.x, y, box.width, width_px) for y in (box.y, box.bottom)),
        *(Box(x, box.y, width_px, box.height) for x in (box.x, box.right)),
    ):
        draw_ruling_line(framed, side, level, dash_px)
    return framed


def render_separator(width_px: float, rng: Random) -> Sprite:
    """Render a solid or dashed horizontal line of `width_px`."""
    thickness_px, dash_px = rng.choice((1, 1, 2, 2, 3, 5)), rng.choice((0, 0, rng.randint(2, 8)))
    sprite = Sprite.from_size(width_px, thickness_px + 2 * MASK_RADIUS_PX)
    draw_ruling_line(sprite, Box(0, MASK_RADIUS_PX, width_px, thickness_px), rng.randint(120, 255), dash_px)
    return sprite


def add_brackets(sprite: Sprite, rng: Random) -> Sprite:
    """Enclose `sprite` in tall brackets, labelled as its text so that recognition receives them."""
    bracket = Sprite.from_size(BOND_LENGTH_PX * 0.35, sprite.height + BOND_LENGTH_PX * 0.4)
    bracket.ink[:, :2] = bracket.ink[:2] = bracket.ink[-2:] = 255
    bracket.ground_truth[:] = Label.ANNOTATION
    return join_row([bracket, sprite, bracket.flip_horizontally()], rng.uniform(0, 0.5))
