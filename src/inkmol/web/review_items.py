"""Crops a structure from its page to make a review item."""

from dataclasses import replace

import cv2
import numpy as np

from inkmol.chem import Abbreviations, Structure, assemble
from inkmol.core.arrays import Pixels
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import AffineTransform, Box
from inkmol.imaging.pyramid import rotate_sample
from inkmol.web.editing.edits import find_unbonded_vertices, remove_points
from inkmol.web.images import to_image_url
from inkmol.web.revisions import render_revision
from inkmol.web.schema import ReviewItem

MARGIN_BONDS = 0.8  # shows any nearby ink that the prediction missed
MAX_BOND_LENGTH_PX, MAX_SIDE_PX = 90, 3000


def make_review_item(
    structure: Structure, image: Pixels, to_pixels: AffineTransform, abbreviations: Abbreviations
) -> ReviewItem:
    """Crop `structure` from `image`, shrink it if large, and rotate it upright.

    `to_pixels` maps the structure's coordinates to those of `image`. Without a box, the crop is all of it.
    `abbreviations` expands the labels when the cropped drawing is reassembled.
    """
    drawing = (structure.drawing or Drawing()).transform_points(to_pixels)
    bond_length, crop_box = drawing.compute_bond_length(), Box(0, 0, *image.shape[1::-1])
    if structure.box:
        box = to_pixels.transform_box(structure.box)
        margin = MARGIN_BONDS * (bond_length or max(box.width, box.height) / 10)
        drawing = _remove_distant_points(drawing, box.expand_by(margin))
        point_boxes = (Box(point.x, point.y, 0, 0).expand_by(margin / 2) for point in drawing.points)
        crop_box = Box.from_union([box.expand_by(margin), *point_boxes])
    rows, columns = crop_box.to_slices()
    crop = image[rows, columns]
    scale = min(1, MAX_BOND_LENGTH_PX / (bond_length or 1), MAX_SIDE_PX / max(crop.shape))
    if scale < 1:
        size = [max(1, round(side * scale)) for side in crop.shape[1::-1]]
        crop = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
    to_crop = AffineTransform(-scale * complex(columns.start, rows.start), scale, scale * 1j)
    crop, drawing = rotate_sample(crop, drawing.transform_points(to_crop), -structure.turn)
    # A sequence model's molecule has no drawing to edit. Without a molecule, the user can draw one.
    is_editable = structure.drawing is not None or not structure.smiles
    assembly = assemble(drawing, abbreviations) if is_editable else None
    revision = render_revision(replace(structure, drawing=drawing if is_editable else None), assembly, "read")
    return ReviewItem(picture=to_image_url(crop), width=crop.shape[1], height=len(crop), revision=revision)


def _remove_distant_points(drawing: Drawing, box: Box) -> Drawing:
    """Remove the unbonded labels and vertices that lie entirely outside `box`."""
    is_kept = box.contains_points(np.array([point.position for point in drawing.points], complex))
    is_kept[list(drawing.get_bonded_points())] = True
    distant = {index for label in drawing.labels if not is_kept[list(label)].any() for index in label}
    return remove_points(drawing, distant | {i for i in find_unbonded_vertices(drawing) if not is_kept[i]})
