"""Contact sheets of training images, for visual inspection of the renderer."""

import itertools
import math
from collections.abc import Iterable
from random import Random

from PIL import Image, ImageDraw, ImageOps

from inkmol.core.drawing import KEYPOINT_TYPES
from inkmol.core.molecule_layout import Layout
from inkmol.render.picture import RenderedImage, render_training_sample

CELL_WIDTH_PX, CELL_HEIGHT_PX = 400, 300


def render_contact_sheet(
    layouts: Iterable[Layout], count: int, seed: int, *, truth: bool = False
) -> Image.Image:
    """Render the first `count` of `layouts` in a grid; with `truth`, overlay their points and bonds.

    `seed` determines the styles and the augmentations.
    """
    rng, column_count = Random(seed), math.ceil(math.sqrt(count))
    size = column_count * CELL_WIDTH_PX, math.ceil(count / column_count) * CELL_HEIGHT_PX
    sheet = Image.new("RGB", size, "lightgrey")
    for index, layout in enumerate(itertools.islice(layouts, count)):
        row, column = divmod(index, column_count)
        cell = _render_cell(render_training_sample(layout, rng), truth)
        sheet.paste(cell, (column * CELL_WIDTH_PX, row * CELL_HEIGHT_PX))
    return sheet


def _render_cell(sample: RenderedImage, has_overlay: bool) -> Image.Image:
    image = Image.fromarray(255 - sample.ink).convert("RGB")
    cell = ImageOps.contain(image, (CELL_WIDTH_PX - 4, CELL_HEIGHT_PX - 4), Image.Resampling.LANCZOS)
    if has_overlay:
        draw, scale = ImageDraw.Draw(cell), cell.width / image.width
        positions = [(point.x * scale, point.y * scale) for point in sample.drawing.points]
        for bond in sample.drawing.bonds:
            draw.line([positions[bond.start], positions[bond.end]], "limegreen")
        for position, point in zip(positions, sample.drawing.points, strict=True):
            draw.circle(position, 1.5, "red" if point.symbol in KEYPOINT_TYPES else "blue")
    return cell
