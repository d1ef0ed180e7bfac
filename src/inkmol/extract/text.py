"""Recognises and classifies the text around the structures of a page."""

import re
import unicodedata
from typing import NamedTuple

import cv2

from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.detect.crops import Crop, crop_text
from inkmol.detect.layout import PageLayout, TextRegion
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.captions import SUBSTITUENT, correct_text, parse_compound_label
from inkmol.extract.fragments import is_reaction_plus
from inkmol.extract.text_reader import PageTextReader
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.recognise.text import TextRecogniser

_TABLE_ENTRY = re.compile(rf"{SUBSTITUENT.pattern}|R\d+[a-z]?")  # a value, or the variable in a header


class TextLine(NamedTuple):
    """The first line of a text region, and the compound `label` that it starts with, if any.

    A line that `is_annotation` is no part of any molecule, so its `crop` is erased before recognition.
    `bond_length` is that of the nearest structure region, in pixels.
    """

    box: Box
    crop: Crop
    text: str
    label: str
    is_annotation: bool
    bond_length: float


class PageText(NamedTuple):
    """The `lines` near the structures of a page, and the `reader` of any other line.

    Once the structures are recognised, `spans` holds all the text that is neither prose nor a bonded atom's
    label, and `definitions` holds for each detection the sentences that define its variables.
    """

    lines: tuple[TextLine, ...]
    reader: PageTextReader
    spans: tuple[TextSpan, ...] = ()
    definitions: tuple[str, ...] = ()

    @property
    def quarter_turns(self) -> int:
        """The anticlockwise quarter turns of the page from upright."""
        return self.reader.quarter_turns

    @property
    def annotation_crops(self) -> list[Crop]:
        return [line.crop for line in self.lines if line.is_annotation]


def recognise_text(layout: PageLayout, recogniser: TextRecogniser, *, is_upright: bool = False) -> PageText:
    """Read the first line of each text region of `layout` with `recogniser`, except for those at arrows.

    `is_upright` disables the search for a rotation.
    """
    crops = [(region, crop_text(layout, region)) for region in layout.text_regions if not region.is_at_arrow]
    crops = [(region, crop) for region, crop in crops if crop.ink.any()]
    reader = PageTextReader(layout.page, recogniser, None if is_upright else [crop.ink for _, crop in crops])
    lines = []
    for region, crop in crops:
        x, y, width, height = cv2.boundingRect(crop.ink)
        box = Box(crop.left + x, crop.top + y, width, height)
        size_bonds = max(width, height) / region.nearest.bond_length
        if size_bonds < THRESHOLDS.min_text_bonds:
            continue
        text = _read_first_line(reader, box)
        # A comma is smaller than any caption, and would be recognised as a 2.
        is_caption = size_bonds >= THRESHOLDS.min_caption_bonds and not (
            region.ends_prose and not reader.quarter_turns
        )
        is_annotation = _is_plus_sign(layout, region) if text == "+" else _is_annotation(region, text, box)
        label = parse_compound_label(text) if is_caption else ""
        lines.append(TextLine(box, crop, text, label, is_annotation, region.nearest.bond_length))
    return PageText(tuple(lines), reader)


def _read_first_line(reader: PageTextReader, box: Box) -> str:
    """Return the text at the top of `box`, which is in the page's pixels, with plain superscripts."""
    box = reader.to_upright.transform_box(box)
    lines = reader.find_lines(reader.letters.find_covered([box]), reader.select_cells(box))
    row = sorted(
        (line for line in lines if line.box.y < lines[0].box.centre.imag), key=lambda line: line.box.x
    )
    texts = (correct_text(span) for span in reader.read_lines(row))
    return unicodedata.normalize("NFKC", " ".join(texts)).replace("−", "-")


def _is_annotation(region: TextRegion, text: str, box: Box) -> bool:
    # One character can be a multiplier or a repeat count.
    if region.distance_bonds < DETECTION_THRESHOLDS.atom_label_bonds or len(text) < 2:
        return False
    is_distant = region.distance_bonds > DETECTION_THRESHOLDS.ambiguous_bonds
    is_table_entry = is_distant and _TABLE_ENTRY.fullmatch(text)
    is_prose = re.search(r"[a-z]{5}|%", text) or min(box[2:]) > region.nearest.bond_length
    return bool(is_table_entry or parse_compound_label(text) or (is_prose and not is_salt_text(text)))


def _is_plus_sign(layout: PageLayout, region: TextRegion) -> bool:
    others = sorted(
        region.box.compute_distance(other.box) / other.bond_length for other in layout.structure_regions
    )
    distances = [region.distance_bonds, *others[1:]]
    return distances[0] > DETECTION_THRESHOLDS.ambiguous_bonds or is_reaction_plus(
        distances, THRESHOLDS.min_plus_to_region_bonds
    )
