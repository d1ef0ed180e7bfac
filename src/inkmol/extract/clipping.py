"""Detects a drawing that the border of its image, or a page break, cuts off."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from inkmol.chem.assembly.diagram import BOND_ORDERS
from inkmol.chem.elements import get_valences
from inkmol.core.arrays import Ink
from inkmol.core.drawing import KEYPOINT_TYPES, BondKind, Drawing, KeypointType
from inkmol.core.geometry import Box
from inkmol.detect.crops import Crop
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.filters import estimate_stroke_width, threshold_above
from inkmol.load import Page

SIDES = ("top", "right", "bottom", "left")  # each anticlockwise quarter turn brings the next one to the top
_SIDE_ROTATIONS = np.array((1, -1j, -1, 1j))
WIDE_LETTERS = frozenset("CHNO")
BRACKETS = frozenset((KeypointType.OPEN, KeypointType.CLOSE))
HETEROATOMS = frozenset("NOS")
HYDRIDES = frozenset(("OH", "HO", "NH", "HN", "NH2", "H2N"))


def find_clipped_side(page: Page, crop: Crop, drawing: Drawing) -> str | None:
    """Return the side at which `drawing`, in the pixels of `crop`, is cut off on `page`, or None."""
    if not (bond_length := drawing.compute_bond_length()):
        return None
    detector, (height, width) = CutDetector(drawing, bond_length), crop.ink.shape
    positions = np.array([point.position for point in drawing.points])
    origins = np.array((0, width * 1j, complex(width, height), height))
    all_rotated = origins[:, None] + _SIDE_ROTATIONS[:, None] * positions
    depths = all_rotated.imag.min(1).tolist()
    for turns, crop_margin in enumerate(compute_margins(page, crop, Box(0, 0, width, height))):
        rotated, depth = all_rotated[turns], depths[turns]
        if not crop_margin and depth < THRESHOLDS.max_stub_bonds * bond_length:
            if detector.is_cut(np.rot90(crop.ink, turns), rotated):
                return SIDES[turns]
        elif turns % 2 == 0 and _is_in_page_margin(page, crop_margin + depth, bond_length):
            # A page break leaves a margin, so the cut is at the outermost row of the drawing's own ink.
            ink = np.rot90(crop.ink, turns)
            extent = Box.from_points((z.real, z.imag) for z in rotated[detector.bonded_indices])
            rows, columns = extent.expand_by(THRESHOLDS.max_stub_bonds * bond_length).to_slices()
            top = rows.start + int((ink[rows, columns] > THRESHOLDS.contact_level).any(1).argmax())
            ink, rotated = ink[top:], rotated - 1j * top
            beyond = np.rot90(page.ink, turns)[: max(int(crop_margin) + top - 2, 0)]
            if beyond[-round(bond_length) :].any():  # a margin is blank across the whole page
                continue
            # A cut at an atom leaves a whole bond, which is only suspect as the page's first or last ink.
            can_continue = (turns or page.number > 1) and not beyond.any()
            if detector.is_cut(ink, rotated) or (can_continue and detector.has_blunt_end(ink, rotated)):
                return SIDES[turns]
    return None


def compute_margins(page: Page, crop: Crop, box: Box) -> tuple[float, ...]:
    """Return the pixels between `box`, which is in `crop`, and each of the SIDES of `page`."""
    (height, width), (left, top, right, bottom) = page.ink.shape, box.corners
    return crop.top + top, width - crop.left - right, height - crop.top - bottom, crop.left + left


def _is_in_page_margin(page: Page, margin_px: float, bond_length: float) -> bool:
    """Return whether `page` is a sheet of paper that could break `margin_px` from its top or bottom."""
    (height, width), (min_ratio, max_ratio) = page.ink.shape, THRESHOLDS.paper_aspect_range
    return (
        (page.is_in_points or min_ratio < height / width < max_ratio)
        and height > THRESHOLDS.min_paper_height_bonds * bond_length
        and margin_px < THRESHOLDS.page_margin_fraction * height
    )


class CutDetector:
    """Tests the first row of an `ink` in which the points of `drawing` have the complex `positions`."""

    def __init__(self, drawing: Drawing, bond_length: float) -> None:
        self._drawing, self._bond_length = drawing, bond_length
        self._degrees = Counter(index for bond in drawing.bonds for index in bond[:2])
        labels = (label for label in drawing.labels if not self._degrees.keys().isdisjoint(label))
        self.bonded_indices = [*self._degrees, *(index for label in labels for index in label)]
        self._free_ends = {
            end: (other, bond.kind)
            for bond in drawing.bonds
            for end, other in (bond[:2], bond[1::-1])
            if self._degrees[end] == 1 and drawing.points[end].symbol == KeypointType.VERTEX
        }

    def is_cut(self, ink: Ink, positions: np.ndarray) -> bool:
        """Return whether the drawing continues above the first row, rather than merely touching it.

        `ink` is oriented so that the edge to test is its first row, and `positions` are the drawing's points
        in it, as x + iy in pixels.
        """
        bond_length = self._bond_length
        if any(
            positions[i].imag < THRESHOLDS.max_cut_atom_bonds * bond_length for i in self._unfinished_atoms
        ):
            return True
        if ink[0].max() <= THRESHOLDS.contact_level:  # the cut can lie between a bond and its label
            max_depth = THRESHOLDS.max_cut_gap_bonds * bond_length
            return self._has_short_end(positions, max_depth, THRESHOLDS.max_gap_bond_fraction)
        strip = threshold_above(np.ascontiguousarray(ink[: round(bond_length)]), THRESHOLDS.contact_level)
        tolerance_px = estimate_stroke_width(strip) + THRESHOLDS.vertex_tolerance_bonds * bond_length
        characters, vertices = [], []
        for column, index, distance in self._find_contacts(strip[0], positions):
            symbol = self._drawing.points[index].symbol
            if symbol not in KEYPOINT_TYPES:
                component = Box(*cv2.floodFill(strip.copy(), None, (column, 0), 0, flags=8)[3])
                if max(component[2:]) > THRESHOLDS.max_speck_px:
                    characters.append(index)
                    if self._is_cut_at_character(index, positions, distance, component):
                        return True
            elif symbol == KeypointType.VERTEX:
                is_wide = index in self._free_ends and self._free_ends[index][1] is not BondKind.SINGLE
                max_distance = tolerance_px + is_wide * THRESHOLDS.wide_end_bonds * bond_length
                if distance > max_distance or (index in vertices and not is_wide):
                    return True
                vertices.append(index)
            elif symbol in BRACKETS and not {point.symbol for point in self._drawing.points} >= BRACKETS:
                return True  # two cut bonds resemble the tips of a bracket
        # Atoms are often aligned, but a letter extends further from its atom than the end of a line does.
        is_aligned = bool(characters and self._free_ends.keys() & vertices)
        return is_aligned or self._has_short_end(positions, tolerance_px, THRESHOLDS.max_cut_bond_fraction)

    def has_blunt_end(self, ink: Ink, positions: np.ndarray) -> bool:
        """Return whether a free end reaches the first rows at the full width of its stroke.

        `ink` and `positions` are as in `is_cut`.
        """
        radius = THRESHOLDS.max_cap_bonds * self._bond_length
        ends = (end for end in positions[list(self._free_ends)] if end.imag < radius)
        widths = (ink[Box(end.real, 0, 0, 0).expand_by(radius).to_slices()].sum(1) for end in ends)
        return any(rows[:2].max() > THRESHOLDS.min_blunt_fraction * np.median(rows) for rows in widths)

    def _find_contacts(self, row: Ink, positions: np.ndarray) -> Iterator[tuple[int, int, float]]:
        """Yield each stroke in `row`: its first column, and its nearest point's index and distance."""
        max_distance = THRESHOLDS.max_stub_bonds * self._bond_length
        for start, _, width, *_ in cv2.connectedComponentsWithStats(row[None])[2][1:].tolist():
            distances = np.abs(positions - positions.real.clip(start, start + width))
            index = int(distances.argmin())
            nearest = [index] if self._drawing.points[index].symbol == "-" else self.bonded_indices
            # A long run is a line along the border: a bond, a bracket or a ruling line.
            is_short = width < THRESHOLDS.max_contact_bonds * self._bond_length
            if is_short and distances[nearest].min() < max_distance:
                yield start, index, distances[index]

    @cached_property
    def _unfinished_atoms(self) -> list[int]:
        """The one heteroatom that lacks a bond, if the drawing writes the hydrogens of the others."""
        drawing, valences = self._drawing, Counter[int]()
        for bond in drawing.bonds:  # a dative or aromatic bond may complete its atom
            valences.update(bond[:2] * (max(BOND_ORDERS[bond.kind], 1) + (bond.kind is BondKind.AROMATIC)))
        texts = {label[0]: drawing.get_label_text(label) for label in drawing.labels}
        atoms = [i for i, t in texts.items() if t in HETEROATOMS and 0 < valences[i] < get_valences(t)[0]]
        return atoms if len(atoms) == 1 and HYDRIDES.intersection(texts.values()) else []

    def _has_short_end(self, positions: np.ndarray, max_depth_px: float, max_fraction: float) -> bool:
        """Return whether a bond ends within `max_depth_px`, under `max_fraction` of the usual length."""
        for end, (other, _) in self._free_ends.items():
            if positions[end].imag < max_depth_px:
                # A bond points at the first letter of a symbol such as Si, but is linked to the nearest one.
                label = next((label for label in self._drawing.labels if other in label[1:]), None)
                if label and self._drawing.points[other].symbol.islower():
                    other = label[label.index(other) - 1]
                vector = positions[other] - positions[end]
                is_outward = vector.imag > THRESHOLDS.min_outward_cosine * abs(vector)
                if is_outward and abs(vector) + 1 < max_fraction * self._usual_length:
                    return True
        return False

    @cached_property
    def _usual_length(self) -> float:
        """A low quantile of the bonds between inner vertices, so that an uneven drawing is tolerated."""
        points = self._drawing.points
        inner = {
            i for i, degree in self._degrees.items() if degree > 1 and points[i].symbol in KEYPOINT_TYPES
        }
        pairs = (bond[:2] for bond in self._drawing.bonds if inner.issuperset(bond[:2]))
        lengths = sorted(abs(points[start].position - points[end].position) for start, end in pairs)
        return lengths[len(lengths) // 5] if lengths else self._bond_length

    def _is_cut_at_character(
        self, index: int, positions: np.ndarray, distance: float, component: Box
    ) -> bool:
        """`component` touches the first row at `distance` pixels from the character at point `index`."""
        symbol, position = self._drawing.points[index].symbol, positions[index]
        if symbol == "-":  # unlike a charge, the start of a bond is level with its atom
            offsets = np.delete(positions, index) - position
            return bool(
                abs(min(offsets, key=abs).real) < THRESHOLDS.max_dash_offset_bonds * self._bond_length
            )
        if not component.expand_by(1).contains_points(position):
            return distance > THRESHOLDS.character_radius_bonds * self._bond_length
        is_single_letter = component.width < 2 * THRESHOLDS.character_radius_bonds * self._bond_length
        is_narrow = min(component.height, 2 * position.imag) < THRESHOLDS.min_letter_aspect * component.width
        return symbol in WIDE_LETTERS and is_single_letter and is_narrow
