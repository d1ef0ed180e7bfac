"""Draws a CDX document for crops, overlays and review. Recognition never uses this image."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rdkit import Chem

from inkmol.core.arrays import Pixels
from inkmol.core.geometry import AffineTransform, normalise_vector
from inkmol.load.chemdraw.fragments import BOND_ORDERS, CARBON, BondDisplay, get_node_positions, list_bonds
from inkmol.load.chemdraw.objects import CdxObject, Tag
from inkmol.load.page import ExactContent

FONT_SIZE_BONDS, LINE_GAP_BONDS, HASH_COUNT = 0.55, 0.16, 6


def draw_preview(
    fragments: Sequence[CdxObject], content: ExactContent, to_pixels: AffineTransform, size: tuple[int, int]
) -> Pixels:
    """Return an image of `size` with `fragments`, mapped by `to_pixels`, and the rest of `content`."""
    draw = ImageDraw.Draw(image := Image.new("L", size, 255))
    font = ImageFont.load_default(max(FONT_SIZE_BONDS * content.bond_length, 1))
    gap = LINE_GAP_BONDS * content.bond_length

    def draw_line(*points: complex) -> None:
        draw.line([(point.real, point.imag) for point in points], 0, 2)

    for fragment in fragments:
        for bond, *ends in list_bonds(fragment):
            begin, end = (complex(*to_pixels(point.real, point.imag)) for point in ends)
            display = bond.get_integer(Tag.BOND_DISPLAY)
            if display in (BondDisplay.HASH_FROM_END, BondDisplay.WEDGE_FROM_END):
                begin, end = end, begin
            normal = 1j * gap * normalise_vector(end - begin)
            if display in (BondDisplay.WEDGE_FROM_BEGIN, BondDisplay.WEDGE_FROM_END):
                draw.polygon([(z.real, z.imag) for z in (begin, end + normal, end - normal)], 0)
            elif display in (BondDisplay.HASH_FROM_BEGIN, BondDisplay.HASH_FROM_END):
                for step in np.linspace(0.1, 1, HASH_COUNT):
                    draw_line(*(begin + step * (end + side - begin) for side in (normal, -normal)))
            else:
                line_count = BOND_ORDERS.get(bond.get_integer(Tag.BOND_ORDER), 1)
                for offset in normal * (np.arange(line_count) - (line_count - 1) / 2):
                    draw_line(begin + offset, end + offset)
        positions = get_node_positions(fragment)
        for node in fragment.get_children(Tag.NODE):
            if label := _to_printable(node.get_label() or _get_symbol(node)):
                centre = to_pixels(positions[node.identifier].real, positions[node.identifier].imag)
                draw.rectangle(draw.textbbox(centre, label, font, "mm", stroke_width=2), 255)
                draw.text(centre, label, 0, font, "mm")
    for span in content.spans:
        draw.text((span.box.centre.real, span.box.centre.imag), _to_printable(span.text), 0, font, "mm")
    for tail, head, _ in content.arrows:
        barb = gap * normalise_vector(tail - head)
        draw_line(tail, head, head + barb * (2 + 1j), head, head + barb * (2 - 1j))
    return np.asarray(image)


def _get_symbol(node: CdxObject) -> str:
    element, table = node.get_integer(Tag.ELEMENT, CARBON), Chem.GetPeriodicTable()
    return table.GetElementSymbol(element) if element != CARBON and 0 < element <= 118 else ""


def _to_printable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
