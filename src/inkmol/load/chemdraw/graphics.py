"""Finds the reaction arrows, plus signs, brackets and ovals among the objects of a CDX document."""

import struct
from collections.abc import Sequence

from inkmol.core.geometry import Box
from inkmol.load.chemdraw.objects import UNITS_PER_POINT, CdxObject, Tag

LINE_GRAPHIC, OVAL_GRAPHIC, BRACKET_GRAPHIC, PLUS_SYMBOL = 1, 4, 6, 8
FULL_ARROW, EQUILIBRIUM_ARROW, HOLLOW_ARROW = 2, 8, 16  # the types of a line graphic
FULL_HEAD, HALF_HEADS = 2, {3, 4}
ANGLE_HEAD_TYPE = 3  # that of a retrosynthetic arrow


def find_arrows(objects: Sequence[CdxObject]) -> list[tuple[complex, complex, bool]]:
    """Return the tail, head and reversibility of each reaction arrow in `objects`.

    Old files have only line graphics, whose boxes run from head to tail. Newer ones repeat arrows as those.
    """
    if arrows := [item for item in objects if item.tag == Tag.ARROW and Tag.HEAD_3D in item.properties]:
        return [arrow for arrow in map(_parse_arrow, arrows) if arrow and arrow[0] != arrow[1]]
    return [
        (ends[1], ends[0], arrow_type == EQUILIBRIUM_ARROW)
        for item in objects
        if item.get_integer(Tag.GRAPHIC_TYPE) == LINE_GRAPHIC
        and (arrow_type := item.get_integer(Tag.ARROW_TYPE)) in (FULL_ARROW, EQUILIBRIUM_ARROW, HOLLOW_ARROW)
        and len(set(ends := item.get_points(Tag.BOUNDING_BOX))) == 2
    ]


def find_plus_signs(objects: Sequence[CdxObject]) -> list[Box]:
    """Return an empty box at the centre of each plus symbol in `objects` that is not an atom's charge."""
    return [
        Box(centre.real, centre.imag, 0, 0)
        for item in objects
        if item.get_integer(Tag.SYMBOL_TYPE) == PLUS_SYMBOL and Tag.REPRESENTS_PROPERTY not in item.properties
        for centre in item.get_points(Tag.BOUNDING_BOX)[:1]
    ]


def find_brackets(objects: Sequence[CdxObject]) -> list[Box]:
    """Return the boxes of the brackets in `objects`."""
    brackets = (item for item in objects if item.get_integer(Tag.GRAPHIC_TYPE) == BRACKET_GRAPHIC)
    return [box for item in brackets if (box := item.get_box())]


def find_oval_centres(objects: Sequence[CdxObject]) -> list[complex]:
    """Return the centres of the ovals in `objects`. An oval's box runs from its edge to its centre."""
    ovals = (item for item in objects if item.get_integer(Tag.GRAPHIC_TYPE) == OVAL_GRAPHIC)
    return [centre for item in ovals for centre in item.get_points(Tag.BOUNDING_BOX)[1:]]


def _parse_arrow(arrow: CdxObject) -> tuple[complex, complex, bool] | None:
    """Return None for a plain line, and for a resonance, curved, retrosynthetic or crossed-out arrow."""
    is_crossed_out = arrow.get_integer(Tag.NO_GO) > 1
    if (
        is_crossed_out
        or arrow.get_integer(Tag.ARC_ANGLE)
        or arrow.get_integer(Tag.ARROWHEAD_TYPE) == ANGLE_HEAD_TYPE
    ):
        return None
    tail, head = (
        complex(*struct.unpack_from("<2i", arrow.properties.get(tag, b""))) / UNITS_PER_POINT
        for tag in (Tag.TAIL_3D, Tag.HEAD_3D)
    )
    at_tail, at_head = arrow.get_integer(Tag.ARROWHEAD_AT_TAIL), arrow.get_integer(Tag.ARROWHEAD_AT_HEAD)
    if {at_tail, at_head} <= HALF_HEADS:
        return tail, head, True
    if (at_tail == FULL_HEAD) == (at_head == FULL_HEAD):
        return None
    return (tail, head, False) if at_head == FULL_HEAD else (head, tail, False)
