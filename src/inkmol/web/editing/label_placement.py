"""Positions typed characters on their printed glyphs, so that a corrected drawing is valid training data."""

import heapq
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing, Point, Script
from inkmol.core.geometry import Box
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.web.editing.label_text import Character, parse_label_text

Atom = tuple[int, ...]  # the point indices of a label, or of one keypoint

GLYPH_LEVEL = 100
MIN_GLYPH_SIZE_BONDS, MAX_GLYPH_HEIGHT_BONDS = 0.04, 0.85
MAX_LABEL_DISTANCE_BONDS = 0.4  # from the label's current points to its nearest glyph
MAX_GLYPH_GAPS_BONDS = (0.2, 0.38)  # for normal and for wide letter spacing
MIN_SUPERSCRIPT_RISE_BONDS = 0.06
MAX_ROW_OFFSET_BONDS = 0.33  # a glyph further above or below is stacked on another row
CAPITAL_WIDTH_BONDS = 0.34
SCRIPT_OFFSETS_BONDS = {Script.BASE: 0.0, Script.SUB: 0.14, Script.SUPER: -0.16}
MAX_COMPONENT_COUNT = 60  # only the nearest are examined, since a noisy scan has thousands


def lay_out_label(
    drawing: Drawing, atom: Atom, text: str, load_ink: Callable[[], Ink]
) -> tuple[list[Point], set[int]]:
    """Return the points of `text` that replace `atom` in `drawing`, and the unbonded points that they cover.

    Covered points are given by index. There are no new points if `text` is blank, or is a bonded "C" that
    `load_ink()` does not show.
    """
    bond_ends = [pair for b in drawing.bonds for pair in (b[:2], (b.end, b.start)) if pair[0] in atom]
    if not (characters := parse_label_text(text, is_bonded=bool(bond_ends))):
        return [], set()
    ink, bond_length = load_ink(), drawing.compute_bond_length() or BOND_LENGTH_PX
    glyph_groups, covered = _find_glyph_groups(ink, drawing, atom, bond_length), set[int]()
    if text.strip() == "C" and bond_ends and not glyph_groups:
        return [], set()
    if len(atom) == len(characters) and drawing.points[atom[0]].symbol not in KEYPOINT_TYPES:
        positions = [drawing.points[index].position for index in atom]
    elif glyphs := min(glyph_groups, key=lambda group: abs(len(group) - len(characters)), default=[]):
        positions = _align_with_glyphs(ink, glyphs, characters)
        for label in _find_unbonded_labels(drawing):
            if all(any(_contains_any(glyph, drawing, [index]) for glyph in glyphs) for index in label):
                covered.update(label)
    else:
        anchor = drawing.points[bond_ends[0][0] if bond_ends else atom[0]]
        min_neighbour_x = min((drawing.points[far_end].x for _, far_end in bond_ends), default=anchor.x)
        offsets = _compute_offsets(characters, min_neighbour_x > anchor.x + 0.3 * bond_length)
        positions = [anchor.position + bond_length * offset for offset in offsets]
    points, baseline = [], None
    for (symbol, script, is_index), position in zip(characters, positions, strict=True):
        rise = 0 if baseline is None else (baseline - position.imag) / bond_length
        if is_index and MIN_SUPERSCRIPT_RISE_BONDS < rise < MAX_ROW_OFFSET_BONDS:
            script = Script.SUPER
        baseline = position.imag if script is Script.BASE else baseline
        points.append(Point(position.real, position.imag, symbol, script))
    return points, covered


def _find_unbonded_labels(drawing: Drawing) -> list[Atom]:
    return list(filter(drawing.get_bonded_points().isdisjoint, drawing.labels))


def _contains_any(box: Box, drawing: Drawing, indices: Iterable[int]) -> bool:
    """Return whether any of the points `indices` is within one pixel of `box`."""
    points = (drawing.points[index] for index in indices)
    return any(box.x - 1 <= p.x <= box.right + 1 and box.y - 1 <= p.y <= box.bottom + 1 for p in points)


def _find_glyph_groups(ink: Ink, drawing: Drawing, atom: Atom, bond_length: float) -> list[list[Box]]:
    """Return the candidate glyph boxes of `atom`: for each letter spacing, without and with unbonded text."""
    unbonded_text = {index for label in _find_unbonded_labels(drawing) for index in label} - {*atom}
    other_atoms = drawing.get_bonded_points().union(*drawing.labels) - unbonded_text - {*atom}
    component_stats = cv2.connectedComponentsWithStats(cv2.inRange(ink, GLYPH_LEVEL, 255))[2][1:].tolist()
    min_size, max_height = MIN_GLYPH_SIZE_BONDS * bond_length, MAX_GLYPH_HEIGHT_BONDS * bond_length
    boxes = [Box(x, y, w, h) for x, y, w, h, _ in component_stats if h < max_height and max(w, h) > min_size]
    seeds = [Box(*drawing.points[index][:2], 0, 0) for index in atom]
    boxes = [
        box
        for box in heapq.nsmallest(MAX_COMPONENT_COUNT, boxes, key=Box.from_union(seeds).compute_distance)
        if not _contains_any(box, drawing, other_atoms) and not _is_bond_stroke(box, drawing, bond_length)
    ]
    subsets = [box for box in boxes if not _contains_any(box, drawing, unbonded_text)], boxes
    groups = (_group_glyphs(s, seeds, bond_length, gap) for gap in MAX_GLYPH_GAPS_BONDS for s in subsets)
    return list(filter(None, groups))


def _is_bond_stroke(box: Box, drawing: Drawing, bond_length: float) -> bool:
    """Return whether `box` lies along a bond, like the second line of a double bond or a dash of a hash."""
    end_margin, max_offset = 0.17 * bond_length, 0.22 * bond_length
    for bond in drawing.bonds:
        start, end = (drawing.points[index].position for index in bond[:2])
        length = abs(end - start) or 1
        offset = (box.centre - start) * (end - start).conjugate() / length
        if end_margin < offset.real < length - end_margin and abs(offset.imag) < max_offset:
            return True
    return False


def _group_glyphs(boxes: list[Box], seeds: list[Box], bond_length: float, max_gap_bonds: float) -> list[Box]:
    """Grow a group from the `boxes` nearest to `seeds`, and return its glyphs in reading order."""
    max_distance, max_gap = MAX_LABEL_DISTANCE_BONDS * bond_length, max_gap_bonds * bond_length
    nearest = dict.fromkeys(min(boxes, key=seed.compute_distance) for seed in seeds if boxes)
    group = [box for box in nearest if min(map(box.compute_distance, seeds)) < max_distance]
    for box in group:  # the list grows during the loop, which makes this a breadth-first search
        group += [other for other in boxes if other not in group and box.compute_distance(other) < max_gap]
    row_offsets = {box: abs(box.centre.imag - group[0].centre.imag) / bond_length for box in group}
    glyphs: list[Box] = []
    for box in sorted(group, key=lambda box: (row_offsets[box] > MAX_ROW_OFFSET_BONDS, box.centre.real)):
        if glyphs and _is_same_glyph(glyphs[-1], box):
            glyphs[-1] = Box.from_union((glyphs[-1], box))
        else:
            glyphs.append(box)
    return glyphs


def _is_same_glyph(first: Box, second: Box) -> bool:
    """Return True for an i and its dot, but False for an N and the H stacked above it."""
    min_height, max_height = sorted((first.height, second.height))
    return first.x < second.centre.real < first.right and min_height < 0.45 * max_height


def _align_with_glyphs(ink: Ink, glyphs: list[Box], characters: list[Character]) -> list[complex]:
    """Return a centre for each character. If glyphs touch or are broken, their total width is divided."""
    if len(glyphs) == len(characters):
        return [glyph.centre for glyph in glyphs]
    left, top, right, bottom = map(int, Box.from_union(glyphs).corners)
    edges, positions = np.cumsum([0, *(character.width for character in characters)]), []
    for start, end in pairwise(left + edges / edges[-1] * (right - left)):
        mask = cv2.inRange(ink[top:bottom, int(start) : int(end) + 1], GLYPH_LEVEL, 255)
        _, y, _, height = cv2.boundingRect(mask)
        positions.append(complex((start + end) / 2, top + y + height / 2 if height else (top + bottom) / 2))
    return positions


def _compute_offsets(characters: list[Character], is_right_aligned: bool) -> list[complex]:
    """Typeset a label that is not printed.

    Offsets are in bond lengths from the first capital, or from the last if `is_right_aligned`.
    """
    right_edges = zip(accumulate(character.width for character in characters), characters, strict=True)
    centres = [((right - c.width / 2) * CAPITAL_WIDTH_BONDS, c) for right, c in right_edges]
    capitals = [(x, character) for x, character in centres if character.symbol.isupper()]
    origin, _ = (capitals or centres)[-1 if is_right_aligned else 0]
    return [complex(x - origin, SCRIPT_OFFSETS_BONDS[character.script]) for x, character in centres]
