"""Accounts for the text beside a plus sign or an arrow: a molecule such as `H2N–CH3`, or a possible salt."""

import re
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.detect.crops import Crop
from inkmol.detect.layout import PageLayout
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.detection import StructureDetection, make_detection
from inkmol.extract.recognition import CropRecogniser
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.filters import threshold_above

BONDED_LABELS = re.compile(r"[A-Z][^ ]* ?[-–—≡]+ ?[A-Z(]|[CNOS]\d?=[CNOS]")


def find_inline_molecules(
    layout: PageLayout, text: PageText, detections: Sequence[StructureDetection], recogniser: CropRecogniser
) -> Iterator[StructureDetection]:
    """Yield the lines of `text` that have a bond, and are level with a plus sign or an arrow of `layout`.

    Those within `detections` are omitted. `recogniser` decides whether a dash is a bond.
    """
    anchors = [*layout.plus_signs, *(end for arrow in layout.arrows for end in arrow[:2])]
    for line in text.lines:
        bond_length = line.bond_length
        if not (BONDED_LABELS.search(line.text) and _is_operand(line.box, anchors, bond_length)):
            continue
        if any(detection.box.contains_points(np.array(line.box.centre)) for detection in detections):
            continue
        structure, crop = recogniser.recognise_crop(_erase_symbols(line.crop, anchors))
        if structure.smiles and "." not in structure.smiles and _has_only_labels(structure.drawing):
            yield make_detection(structure, crop, bond_length)


def flag_salt_operands(
    detections: Sequence[StructureDetection], layout: PageLayout, text: PageText
) -> list[StructureDetection]:
    """Mark each of `detections` as uncertain that `+ HCl` or the like follows in `text`.

    If `layout` has an arrow, then the plus sign separates reactants.
    """
    flagged = list(detections)
    signs = [*layout.plus_signs, *(line.box.centre for line in text.lines if line.text == "+")]
    for line in text.lines if detections and not layout.arrows else ():
        formula = line.text.lstrip("+ ")
        has_sign = formula != line.text or _is_operand(line.box, signs, line.bond_length)
        if has_sign and is_salt_text(formula.replace(" ", "")):
            index = min(range(len(flagged)), key=lambda i: flagged[i].box.compute_distance(line.box))
            if "+" not in flagged[index].structure.smiles:  # otherwise the sign is its charge
                flagged[index] = flagged[index].mark_uncertain(IssueCode.OPERAND_OR_SALT, formula)
    return flagged


def _has_only_labels(drawing: Drawing | None) -> bool:
    """In a line of text, a vertex or an unbonded word is a misread letter or a part of a sentence."""
    if not drawing:
        return False
    bonded = drawing.get_bonded_points()
    words = (drawing.get_label_text(label) for label in drawing.labels if bonded.isdisjoint(label))
    has_keypoint = any(point.symbol in KEYPOINT_TYPES for point in drawing.points)
    return not has_keypoint and all(word == "+" or parse_compound_label(word) for word in words)


def _is_operand(box: Box, anchors: Sequence[complex], bond_length: float) -> bool:
    """Return whether one of `anchors` is on the axis of the line `box`, and near it."""
    along, across = THRESHOLDS.max_operand_gap_bonds * bond_length, 0.5 * min(box[2:])
    dx, dy = (along, across) if box.width > box.height else (across, along)
    search_box = Box(box.x - dx, box.y - dy, box.width + 2 * dx, box.height + 2 * dy)
    return bool(search_box.contains_points(np.array(anchors, complex)).any())


def _erase_symbols(crop: Crop, anchors: Sequence[complex]) -> Crop:
    """Return `crop` without the connected components at `anchors`, which are in page pixels."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(threshold_above(crop.ink, 0))
    positions = np.array(anchors, complex) - complex(crop.left, crop.top)
    is_symbol = [Box(*row[:4]).expand_by(1).contains_points(positions).any() for row in stats.tolist()]
    return crop._replace(ink=crop.ink * ~np.array(is_symbol)[labels])
