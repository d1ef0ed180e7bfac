"""Draws predictions over their page, with the uncertain atoms and bonds highlighted."""

import math
from collections import Counter
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from inkmol.chem import OK_CONFIDENCE, Status, Structure
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing, KeypointType, Script
from inkmol.core.geometry import AffineTransform
from inkmol.load import Page
from inkmol.write.strokes import compute_bond_strokes

# Blue and orange are distinguishable with colour blindness.
CONFIDENT_RGB, UNCERTAIN_RGB, HIGHLIGHT_RGBA = (0, 90, 200), (220, 80, 0), (255, 160, 0, 70)
MIN_LONG_SIDE_PX, MAX_LONG_SIDE_PX = 700, 1600
CAPTION_HEIGHT_PX = 28
SUPERSAMPLING = 2  # Pillow does not antialias lines


def draw_overlay(page: Page, structures: Sequence[Structure]) -> Image.Image:
    """Return `page`, faded, with the boxes and drawings of `structures` on it and their captions below.

    Enumerated compounds are not drawn on the page, so they are only counted, in their scaffold's caption.
    """
    enumerated_counts = Counter(structure.parent for structure in structures)
    structures = [structure for structure in structures if not structure.parent]
    long_side = max(page.image.shape[:2])
    scale = SUPERSAMPLING * min(max(long_side, MIN_LONG_SIDE_PX), MAX_LONG_SIDE_PX) / long_side
    height, width = (math.ceil(scale * length) for length in page.image.shape[:2])
    background = Image.fromarray(page.image).resize((width, height), Image.Resampling.BILINEAR)
    line_height = SUPERSAMPLING * CAPTION_HEIGHT_PX
    canvas_size = max(width, SUPERSAMPLING * MIN_LONG_SIDE_PX), height + line_height * len(structures)
    canvas = Image.new("RGB", canvas_size, "white")
    canvas.paste(background.point(lambda level: 150 + level * 105 // 255))
    draw = ImageDraw.Draw(canvas, "RGBA")
    to_canvas = AffineTransform.from_scale(*(scale * factor for factor in page.image_scale))
    for line_index, structure in enumerate(structures):
        colour = CONFIDENT_RGB if structure.status is Status.OK else UNCERTAIN_RGB
        if (box := structure.box) is not None:
            corners = to_canvas(box.x, box.y), to_canvas(box.right, box.bottom)
            draw.rectangle(corners, outline=(*colour, 110), width=SUPERSAMPLING)
        if structure.drawing is not None:
            _draw_graph(draw, structure.drawing.transform_points(to_canvas))
        caption = f"{structure.status} {structure.confidence:.2f}  "
        if count := enumerated_counts[f"{structure.page}.{structure.index}"]:
            caption += f"[{count:,} enumerated]  "
        caption += structure.message or structure.smiles
        position = line_height / 4, height + (line_index + 0.5) * line_height
        draw.text(position, caption, colour, ImageFont.load_default(line_height / 2), "lm")
    return canvas.reduce(SUPERSAMPLING)


def _draw_graph(draw: ImageDraw.ImageDraw, drawing: Drawing) -> None:
    """Draw the bonds, keypoints and characters of `drawing`, which is in canvas pixels."""
    bond_length = min(max(drawing.compute_bond_length() or 120, 24), 400)
    line_width = max(SUPERSAMPLING, round(bond_length / 30))
    for bond, strokes in zip(drawing.bonds, compute_bond_strokes(drawing, bond_length), strict=True):
        colour = CONFIDENT_RGB if bond.confidence >= OK_CONFIDENCE else UNCERTAIN_RGB
        if colour == UNCERTAIN_RGB:
            draw.line([drawing.points[end][:2] for end in bond[:2]], HIGHLIGHT_RGBA, round(0.3 * bond_length))
        for stroke in strokes:
            if stroke[0] == stroke[-1]:
                draw.polygon(stroke, colour)
            else:
                draw.line(stroke, colour, line_width)

    base_font, script_font = (ImageFont.load_default(bond_length * size) for size in (0.36, 0.26))
    for point in drawing.points:
        colour = CONFIDENT_RGB if point.confidence >= OK_CONFIDENCE else UNCERTAIN_RGB
        if colour == UNCERTAIN_RGB:
            draw.circle(point[:2], 0.25 * bond_length, HIGHLIGHT_RGBA)
        if point.symbol == KeypointType.VERTEX:
            draw.circle(point[:2], 1.5 * line_width, colour)
        elif point.symbol in KEYPOINT_TYPES:
            radius = bond_length * (0.45 if point.symbol == KeypointType.CIRCLE else 0.1)
            draw.circle(point[:2], radius, None, colour, line_width)
        else:
            font = base_font if point.script is Script.BASE else script_font
            left, top, right, bottom = font.getbbox(point.symbol)
            origin = point.x - (left + right) / 2, point.y - (top + bottom) / 2
            draw.text(origin, point.symbol, colour, font, stroke_width=line_width, stroke_fill="white")
