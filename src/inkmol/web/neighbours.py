"""Erases neighbouring ink from a review item's image, as page segmentation does before recognition."""

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import Drawing
from inkmol.imaging.drawing_mask import MaskStyle, rasterise_drawing
from inkmol.imaging.filters import STROKE_CORE_LEVEL
from inkmol.models.graph_spec import BOND_LENGTH_PX

MASK_STYLE = MaskStyle(single_bond_width=0.8, other_bond_width=0.8, default_radius=0.25, radii={})
MAX_NOISE_SIZE_BONDS = 0.15  # smaller components stay, because noise is part of a scan's style


def erase_neighbours(ink: Ink, drawing: Drawing, *, is_complete: bool) -> Ink:
    """Return `ink` without the connected components that `drawing` does not touch.

    Unless `is_complete`, the drawing may lack parts, so only components at the image's border are erased.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.inRange(ink, STROKE_CORE_LEVEL, 255))
    bond_length = drawing.compute_bond_length() or BOND_LENGTH_PX
    drawing_mask = rasterise_drawing(np.zeros_like(ink), drawing, bond_length, MASK_STYLE)
    is_erased = (stats[:, 2:4].max(1) > MAX_NOISE_SIZE_BONDS * bond_length) & is_complete
    is_erased[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
    is_erased[labels[drawing_mask > 0]] = is_erased[0] = False
    return np.where(cv2.dilate(is_erased[labels].view(np.uint8), None), 0, ink)
