"""Reads all the text of a page that is no part of a molecule."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.detect.layout import PageGraphics
from inkmol.detect.letters import LetterMap
from inkmol.detect.text_grouping import find_prose, to_box_array
from inkmol.extract.detection import StructureDetection
from inkmol.extract.paragraphs import read_definitions, read_footnotes
from inkmol.extract.text import PageText
from inkmol.extract.text_reader import PageTextReader, UnreadLine
from inkmol.extract.thresholds import THRESHOLDS


class MoleculeInk(NamedTuple):
    """Whether each component of a `LetterMap` `is_molecule`, and the upright positions of `atom_letters`."""

    is_molecule: np.ndarray
    atom_letters: list[complex]


def add_spans(
    text: PageText,
    layout: PageGraphics,
    detections: Sequence[StructureDetection],
    molecule_ink: MoleculeInk | None = None,
) -> PageText:
    """Return `text` with the spans of the page of `layout`, and the definitions of `detections`.

    `molecule_ink` is that of `detections`, if it is known.
    """
    reader = text.reader
    lines = _find_lines(reader, molecule_ink or find_molecule_ink(reader, detections))
    is_prose = find_prose(to_box_array(line.box for line in lines))
    spans = reader.read_lines(list(compress(lines, ~is_prose)))
    if layout.arrows:
        spans += read_footnotes(list(compress(lines, is_prose)), reader)
    definitions = (
        read_definitions(reader.to_upright.transform_box(detection.box), lines, reader)
        if "*" in detection.structure.smiles
        else ""
        for detection in detections
    )
    spans.sort(key=lambda span: span.box.rotate_upright(reader.quarter_turns).y)
    return text._replace(spans=tuple(span for span in spans if span.text), definitions=tuple(definitions))


def find_molecule_ink(reader: PageTextReader, detections: Sequence[StructureDetection]) -> MoleculeInk:
    """Return the ink of `detections` among the letters of `reader`."""
    letters, to_upright, atom_letters = reader.letters, reader.to_upright, []
    is_molecule = np.zeros(len(letters.boxes), bool)
    for detection in detections:
        structure = detection.structure
        if not structure.drawing:
            is_molecule |= letters.find_covered([to_upright.transform_box(detection.box)])
        elif all(issue.code is not IssueCode.TYPED_FORMULA for issue in structure.issues):
            drawing = _omit_outer_bonds(structure.drawing, detection.box).transform_points(to_upright)
            positions = _get_atom_letters(drawing, has_counterions="." in structure.smiles)
            is_molecule |= _find_molecule_components(letters, drawing, positions)
            atom_letters += positions
    return MoleculeInk(is_molecule, atom_letters)


def _find_lines(reader: PageTextReader, ink: MoleculeInk) -> list[UnreadLine]:
    """Return the lines of `reader` outside the molecules' `ink`."""
    if not reader.cells:
        return reader.find_lines(~ink.is_molecule, ())
    is_atom = _contain_any(to_box_array(cell.box for cell in reader.cells), ink.atom_letters)
    return reader.find_lines(~ink.is_molecule, list(compress(reader.cells, ~is_atom)))


def _contain_any(boxes: np.ndarray, positions: Sequence[complex]) -> np.ndarray:
    """Return whether each of the n × 4 `boxes` has one of `positions` strictly inside."""
    (left, top, right, bottom), points = boxes.T[..., None], np.array(positions, complex)
    is_inside = (left < points.real) & (points.real < right) & (top < points.imag) & (points.imag < bottom)
    return is_inside.any(1)


def _omit_outer_bonds(drawing: Drawing, box: Box) -> Drawing:
    """Return `drawing` without bonds outside its molecule's `box`, such as the equals sign of a legend."""
    is_inside = box.expand_by(1).contains_points(np.array([point.position for point in drawing.points]))
    return Drawing(drawing.points, tuple(b for b in drawing.bonds if is_inside[b.start]), drawing.labels)


def _get_atom_letters(drawing: Drawing, has_counterions: bool) -> list[complex]:
    """Return the positions of the characters of the bonded labels and any counter-ions of `drawing`."""
    bonded = drawing.get_bonded_points()
    labels = (
        label
        for label in drawing.labels
        if not bonded.isdisjoint(label) or (has_counterions and is_salt_text(drawing.get_label_text(label)))
    )
    return [drawing.points[index].position for label in labels for index in label]


def _find_molecule_components(
    letters: LetterMap, drawing: Drawing, atom_letters: list[complex]
) -> np.ndarray:
    """Return whether each of `letters` lies mostly on the bonds of `drawing`, or on `atom_letters`."""
    is_molecule = np.zeros(len(letters.boxes), bool)
    if not (bond_length := drawing.compute_bond_length()):
        return is_molecule
    rows, columns = Box.from_points(point[:2] for point in drawing.points).expand_by(bond_length).to_slices()
    labels, origin = letters.labels[rows, columns], complex(columns.start, rows.start)
    mask, radius = (
        np.zeros(labels.shape, np.uint8),
        max(1, round(THRESHOLDS.molecule_margin_bonds * bond_length)),
    )
    positions = [point.position for point in drawing.points]
    segments = [(positions[bond.start], positions[bond.end]) for bond in drawing.bonds]
    segments += [
        (p, p) for p in (*atom_letters, *(p.position for p in drawing.points if p.symbol in KEYPOINT_TYPES))
    ]
    for segment in segments if labels.size else ():
        start, end = ((round((p - origin).real), round((p - origin).imag)) for p in segment)
        cv2.line(mask, start, end, 1, 2 * radius)
    areas = np.bincount(labels[labels > 0], minlength=len(is_molecule))
    is_molecule = np.bincount(labels[mask > 0], minlength=len(is_molecule)) > 0.5 * areas
    others = np.flatnonzero((areas > 0) & letters.is_letter & ~is_molecule)
    is_molecule[others] = _contain_any(letters.boxes[others], atom_letters)
    is_molecule[0] = False
    return is_molecule
