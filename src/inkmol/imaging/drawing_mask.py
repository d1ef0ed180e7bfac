"""Rasterises the area that a drawing accounts for, to compare it with the ink."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import cv2

from inkmol.core.arrays import Ink
from inkmol.core.drawing import BondKind, Drawing


class MaskStyle(NamedTuple):
    """Sizes in bond lengths. `radii` maps symbols to their own radius, which may be 0."""

    single_bond_width: float
    other_bond_width: float
    default_radius: float
    radii: Mapping[str, float]


def rasterise_drawing(
    mask: Ink, drawing: Drawing, bond_length: float, style: MaskStyle, indices: Collection[int] | None = None
) -> Ink:
    """Set `mask` to 255, in place, at the points `indices` of `drawing` and the bonds among them.

    `indices` defaults to all points. `bond_length` is in pixels and scales the sizes in `style`. Returns
    `mask`.
    """
    pixels = {
        i: (int(p.x), int(p.y)) for i, p in enumerate(drawing.points) if indices is None or i in indices
    }
    for start, end, kind, _ in drawing.bonds:
        if start in pixels and end in pixels:
            width = style.single_bond_width if kind is BondKind.SINGLE else style.other_bond_width
            cv2.line(mask, pixels[start], pixels[end], 255, max(1, round(width * bond_length)))
    for index, pixel in pixels.items():
        if radius := style.radii.get(drawing.points[index].symbol, style.default_radius):
            cv2.circle(mask, pixel, round(radius * bond_length), 255, cv2.FILLED)
    return mask
