"""The renderer's entry points: from a layout to an image with its ground truth."""

import math
import statistics
from dataclasses import replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import BondKind, Drawing
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.molecule_layout import Layout
from inkmol.imaging.pyramid import rescale_ink
from inkmol.render.annotations import draw_annotations
from inkmol.render.atom_marks import draw_electron_marks
from inkmol.render.augmentation import augment_depiction, relabel_nodes
from inkmol.render.canvas import Canvas
from inkmol.render.degradation import degrade_ink
from inkmol.render.depiction import Depiction, build_depiction
from inkmol.render.distractors import draw_distractor
from inkmol.render.fischer import sample_fischer_projection
from inkmol.render.hand_drawn import distort_layout
from inkmol.render.linear_formulas import sample_linear_formula
from inkmol.render.metal_complexes import sample_metallocene
from inkmol.render.painter import Painter
from inkmol.render.perspective import sample_perspective
from inkmol.render.random_layouts import sample_random_layout
from inkmol.render.sampling import sample_bernoulli
from inkmol.render.small_molecules import SMALL_MOLECULES
from inkmol.render.style import Style, sample_style
from inkmol.render.training_styles import sample_training_style
from inkmol.render.typeset import BOND_PX

MAX_ROTATION_RADIANS = math.pi / 4
MARGINS_BONDS = 2.4, 1.2  # horizontal and vertical, around the nodes


class RenderedImage(NamedTuple):
    """An image and its ground truth.

    Attributes:
        drawing: in the pixels of `ink`. For a crop, it extends beyond the image.
        bond_length: in pixels, multiplied by `Style.scale_factor`, so shorter where the font is small. For
            a hand-drawn training sample, the median length of its bonds.
    """

    ink: Ink
    drawing: Drawing
    bond_length: float

    def rescale_sample(self, bond_length: float) -> "RenderedImage":
        """Return the image and its ground truth resized to `bond_length` pixels per bond."""
        ink = rescale_ink(self.ink, bond_length / self.bond_length)
        return RenderedImage(ink, _rescale_drawing(self.drawing, self.ink, ink), bond_length)


def render_molecule(layout: Layout, rng: Random, style: Style | None = None) -> RenderedImage:
    """Render the unmodified molecule of `layout`, without annotations, in `style` or else a random style."""
    return render_with_atoms(layout, rng, style or sample_style(rng))[0]


def render_with_atoms(layout: Layout, rng: Random, style: Style) -> tuple[RenderedImage, Floats]:
    """Return `render_molecule(layout, rng, style)`, and the pixel coordinates (n × 2) of the atoms."""
    depiction = build_depiction(layout, style, rng)
    painter = Painter(depiction, _compute_viewport(depiction), style, rng)
    canvas = painter.draw_depiction()
    point_count = len(canvas.points)
    for node in depiction.nodes:  # temporary keypoints, which are transformed with the image
        canvas.add_keypoint((node.position - painter.origin) * BOND_PX)
    ink, drawing, bond_length = _degrade_canvas(canvas, style, rng)
    coordinates = np.array([point[:2] for point in drawing.points[point_count:]], np.float32)
    return RenderedImage(ink, replace(drawing, points=drawing.points[:point_count]), bond_length), coordinates


def render_training_sample(
    layout: Layout, rng: Random, crop_size: float | None = None, style: Style | None = None
) -> RenderedImage:
    """Render an augmented, annotated image, which may not show the molecule of `layout`.

    With `crop_size`, render only a square whose side is that multiple of the result's `bond_length`. Without
    a `style`, sample one from all the training styles, printed and hand-drawn.
    """
    style = style or sample_training_style(rng)
    if crop_size and sample_bernoulli(style.sampling.distractor_probability, rng):
        side_px = round(crop_size * style.scale_factor * BOND_PX)
        draw_distractor(canvas := Canvas(side_px, side_px), style, rng)
        return _degrade_canvas(canvas, style, rng)
    depiction = _sample_depiction(layout, style, rng)
    scale_factor = _measure_bond_length(depiction) if style.roughness else style.scale_factor
    side = crop_size and crop_size * scale_factor
    is_rotated = sample_bernoulli(style.sampling.rotation_probability, rng)
    angle = rng.uniform(-1, 1) * MAX_ROTATION_RADIANS if is_rotated else 0
    cosine, sine = math.cos(angle), abs(math.sin(angle))
    # A crop is drawn larger than `side`, so that its corners have content after the rotation.
    viewport = _sample_crop(depiction, side * (cosine + sine), rng) if side else _compute_viewport(depiction)
    canvas = Painter(depiction, viewport, style, rng).draw_depiction()
    draw_electron_marks(canvas, style, rng)
    if sample_bernoulli(style.sampling.annotation_probability, rng):
        draw_annotations(canvas, style, rng)
    if is_rotated:
        height, width = canvas.ink.shape
        rotated_size = complex(width, height) * cosine + complex(height, width) * sine
        canvas.rotate_content(angle, side * BOND_PX * (1 + 1j) if side else rotated_size)
    image = _degrade_canvas(canvas, style, rng)
    return image._replace(bond_length=image.bond_length * scale_factor / style.scale_factor)


def render_depiction(depiction: Depiction, style: Style, rng: Random) -> RenderedImage:
    """Render the whole of `depiction` in `style`, without annotations."""
    canvas = Painter(depiction, _compute_viewport(depiction), style, rng).draw_depiction()
    return _degrade_canvas(canvas, style, rng)


def render_augmented(layout: Layout, rng: Random) -> RenderedImage:
    """Render all of `layout`, augmented as for training, but in a printed style and without annotations."""
    style = sample_style(rng)
    return render_depiction(_sample_depiction(layout, style, rng), style, rng)


def _sample_depiction(layout: Layout, style: Style, rng: Random) -> Depiction:
    """Return an augmented depiction of `layout`, or occasionally one of a generated structure."""
    if sample_bernoulli(style.sampling.linear_formula_probability, rng):
        return sample_linear_formula(style, rng)
    if sample_bernoulli(style.sampling.fischer_probability, rng):
        return sample_fischer_projection(style, rng)
    for sample_structure, probability in (
        (sample_perspective, style.sampling.perspective_probability),
        (sample_metallocene, style.sampling.metallocene_probability),
    ):
        if sample_bernoulli(probability, rng):
            relabel_nodes(depiction := sample_structure(style, rng), style, rng, rate=0.3)
            return depiction
    if sample_bernoulli(style.sampling.small_molecule_probability, rng):
        layout = rng.choice(SMALL_MOLECULES)
    elif sample_bernoulli(style.sampling.random_layout_probability, rng):
        layout = sample_random_layout(rng)
    augment_depiction(depiction := build_depiction(layout, style, rng), style, rng)
    if style.roughness:
        distort_layout(depiction, style, rng)
    return depiction


def _measure_bond_length(depiction: Depiction) -> float:
    """Return the median length of the edges of `depiction`, in nominal bond lengths."""
    nodes = depiction.nodes
    ends = ((nodes[edge.start], nodes[edge.end]) for edge in depiction.edges)
    return statistics.median(abs(start.get_anchor(end) - end.get_anchor(start)) for start, end in ends)


def _compute_viewport(depiction: Depiction) -> Box:
    """Return the region, in bond lengths, that shows the whole `depiction`."""
    margin_x, margin_y = MARGINS_BONDS
    box = Box.from_points((node.position.real, node.position.imag) for node in depiction.nodes)
    return Box(box.x - margin_x, box.y - margin_y, box.width + 2 * margin_x, box.height + 2 * margin_y)


def _sample_crop(depiction: Depiction, side: float, rng: Random) -> Box:
    """Return a square around a random node, favouring long labels, rare bonds and oversampled nodes."""
    weights = [1.0 + min(len("".join(node.parts)), 5) + 15 * node.is_oversampled for node in depiction.nodes]
    for edge in depiction.edges:
        weights[edge.start] += 3 * (edge.kind not in (BondKind.SINGLE, BondKind.DOUBLE))
    position = rng.choices(depiction.nodes, weights)[0].position
    nearby_positions = [node.position for node in depiction.nodes if abs(node.position - position) < 3]
    centre = (position + sum(nearby_positions) / len(nearby_positions)) / 2
    left, top = (value - side / 2 + rng.gauss(0, side / 8) for value in (centre.real, centre.imag))
    return Box(left, top, side, side)


def _degrade_canvas(canvas: Canvas, style: Style, rng: Random) -> RenderedImage:
    """Skew and degrade the image of `canvas`, and transform its ground truth to match."""
    ink, drawing, (height, width) = canvas.ink, canvas.to_drawing(), canvas.ink.shape
    if sample_bernoulli(style.sampling.skew_probability, rng):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.gauss(0, 2), 1)
        scale_x = rng.uniform(0.85, 1.1)
        matrix[0] = matrix[0] * scale_x + np.array([0, 0, (1 - scale_x) * width / 2])
        ink = cv2.warpAffine(ink, matrix, (width, height))
        (xx, xy, dx), (yx, yy, dy) = matrix.tolist()
        drawing = drawing.transform_points(lambda x, y: (xx * x + xy * y + dx, yx * x + yy * y + dy))
    ink = degrade_ink(ink, style, rng)
    bond_length = BOND_PX * style.scale_factor * (ink.shape[1] / width)
    return RenderedImage(ink, _rescale_drawing(drawing, canvas.ink, ink), bond_length)


def _rescale_drawing(drawing: Drawing, source: Ink, target: Ink) -> Drawing:
    """Map `drawing` from the pixels of `source` to those of its resized copy, `target`."""
    scale_x, scale_y = target.shape[1] / source.shape[1], target.shape[0] / source.shape[0]
    return drawing.transform_points(AffineTransform.from_scale(scale_x, scale_y))
