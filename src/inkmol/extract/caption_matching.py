"""Pairs captions with the structures that they name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from inkmol.core.drawing import Drawing, Script
from inkmol.core.geometry import Box
from inkmol.detect.layout import StructureRegion
from inkmol.extract.box_index import BoxIndex
from inkmol.extract.detection import StructureDetection
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS

type Pair = tuple[float, int, int]  # a cost, and the indices of a structure and a caption

PATENT_LINE_NUMBERS = frozenset(map(str, range(5, 71, 5)))


class Caption(NamedTuple):
    """A `label` in `box`. One that `must_be_close` is doubtful, and `extra_cost` lets others go first."""

    box: Box
    label: str
    must_be_close: bool = False
    extra_cost: float = 0.0


class CaptionMatch(NamedTuple):
    """The index of a structure's caption, and the `cost` of the pair in about bond lengths."""

    caption_index: int
    cost: float


def find_captioned(structures: Sequence[StructureRegion | StructureDetection], text: PageText) -> set[int]:
    """Return indices of `structures` with a close label or name in `text`, i.e. separate compounds."""
    names = {line.box: "" for line in text.lines if line.is_annotation and len(line.text) > 1}
    captions = names | {line.box: line.label for line in text.lines if line.label}
    close_captions = [Caption(box, label, must_be_close=True) for box, label in captions.items()]
    return set(match_captions(close_captions, structures, text.quarter_turns))


def match_captions(
    captions: Sequence[Caption],
    structures: Sequence[StructureRegion | StructureDetection],
    quarter_turns: int = 0,
    ruling_lines: Sequence[Box] = (),
) -> dict[int, CaptionMatch]:
    """Map indices of `structures` to their matches in `captions`, cheapest pair first.

    The page is `quarter_turns` anticlockwise from upright. `ruling_lines` part the rows of a table.
    """
    captions = [caption._replace(box=caption.box.rotate_upright(quarter_turns)) for caption in captions]
    structure_boxes = [structure.box.rotate_upright(quarter_turns) for structure in structures]
    upright_lines = (line.rotate_upright(quarter_turns) for line in ruling_lines)
    pairs, row_lines = [], [line for line in upright_lines if line.width > line.height]
    structure_index = BoxIndex(structure_boxes)
    bond_length = max((structure.bond_length for structure in structures), default=0)
    max_gaps = (
        THRESHOLDS.max_caption_beside_bonds * bond_length,
        THRESHOLDS.max_caption_below_bonds * bond_length,
    )
    for caption_index, (box, label, must_be_close, extra_cost) in enumerate(captions):
        max_cost = (
            THRESHOLDS.close_caption_cost if must_be_close or _is_ambiguous(box, label, captions) else np.inf
        )
        is_table_value = _is_table_value(box, label, captions)
        is_letter = re.fullmatch(r"\(?[A-HJ-U]\)?", label)
        for index in structure_index.find_near(box, *max_gaps):
            if is_letter and _is_at_top_left(box, structure_boxes[index]):
                continue  # the letter of a panel
            cost = _compute_cost(box, structure_boxes[index], structures[index].bond_length)
            if (
                is_table_value
                and cost > THRESHOLDS.close_caption_cost
                and box.right > structure_boxes[index].x
            ):
                continue  # a table has its compound numbers on the left
            if cost < max_cost:
                cost += THRESHOLDS.ruling_line_cost * is_separated(box, structure_boxes[index], row_lines)
                pairs.append((cost + extra_cost, index, caption_index))
    if structures:
        pairs.extend(list(_pair_by_baseline(pairs, captions, structure_boxes, structures[0].bond_length)))
    matches: dict[int, CaptionMatch] = {}
    used_captions, close_count = set(), 0
    for cost, index, caption_index in sorted(pairs):
        # Where most captions are close, a distant one is a page, column or line number.
        if cost > THRESHOLDS.far_caption_cost and close_count > len(structures) / 2:
            break
        if index not in matches and caption_index not in used_captions:
            matches[index] = CaptionMatch(caption_index, cost)
            used_captions.add(caption_index)
            close_count += cost < THRESHOLDS.close_caption_cost
    return matches


def is_separated(first: Box, second: Box, ruling_lines: Sequence[Box]) -> bool:
    """Return whether one of `ruling_lines` parts `first` from `second`, and touches neither."""
    between = Box.from_points((box.centre.real, box.centre.imag) for box in (first, second))
    return any(
        max(line.compute_gaps(between)) <= 0
        and min(line.compute_distance(first), line.compute_distance(second)) > 0
        for line in ruling_lines
    )


def find_unbonded_text(drawing: Drawing) -> Iterator[tuple[Box, str]]:
    """Yield the labels of `drawing` that are too far from every atom to be its number or charge."""
    bonded = drawing.get_bonded_points()
    for label in drawing.labels if bonded else ():
        if bonded.isdisjoint(label) and drawing.points[label[0]].script is Script.BASE:
            letters, atoms = (
                np.array([drawing.points[i].position for i in part]) for part in (label, bonded)
            )
            bond_length = drawing.compute_bond_length() or 0
            if np.abs(letters[:, None] - atoms).min() > THRESHOLDS.min_caption_to_atom_bonds * bond_length:
                box = Box.from_points(drawing.points[index][:2] for index in label)
                yield box.expand_by(0.2 * bond_length), drawing.get_label_text(label)


def _pair_by_baseline(
    pairs: Sequence[Pair], captions: Sequence[Caption], structures: Sequence[Box], bond_length: float
) -> Iterator[Pair]:
    """In a scheme the labels share a baseline, which lies far below a small structure."""
    anchors = [
        (cost, captions[caption_index].box)
        for cost, index, caption_index in pairs
        if cost < THRESHOLDS.far_caption_cost and _is_below(captions[caption_index].box, structures[index])
    ]
    anchor_index, structure_index = BoxIndex(box for _, box in anchors), BoxIndex(structures)
    max_gap = THRESHOLDS.max_aligned_caption_bonds * bond_length
    for caption_index, (box, _, must_be_close, extra_cost) in enumerate(captions):
        level = (anchors[index] for index in anchor_index.find_near(box, np.inf, 0))
        costs = [cost for cost, other in level if other != box and box.compute_gaps(other)[1] < 0]
        near = structure_index.find_near(box, 0, max_gap)
        above = [(box.y - structures[i].bottom, i) for i in near if _is_below(box, structures[i])]
        gap, index = min(above, default=(np.inf, 0))
        if costs and not must_be_close and gap < max_gap:
            yield max(min(costs), THRESHOLDS.aligned_caption_cost) + extra_cost, index, caption_index


def _is_below(caption: Box, structure: Box) -> bool:
    return structure.x < caption.centre.real < structure.right and caption.centre.imag > structure.bottom


def _is_at_top_left(caption: Box, structure: Box) -> bool:
    return caption.right < structure.centre.real and caption.bottom < structure.centre.imag


def _is_table_value(box: Box, label: str, captions: Sequence[Caption]) -> bool:
    """Return whether `label` is a plain number with a label in its row and more numbers in its column."""
    if not label.isdecimal():
        return False
    gaps = [(box.compute_gaps(other.box), other.label) for other in captions if other.box != box]
    column_count = sum(gap_x < 0 and text.isdecimal() for (gap_x, _), text in gaps)
    return column_count >= 2 and any(gap_y < 0 for (_, gap_y), _ in gaps)


def _is_ambiguous(box: Box, label: str, captions: Sequence[Caption]) -> bool:
    """Return whether `label` may be a lone letter, a measurement or one of a patent's line numbers."""
    if label not in PATENT_LINE_NUMBERS:
        return re.fullmatch(r"[A-Z]|\d+\.\d+", label) is not None
    column = {text for other, text, *_ in captions if other.compute_gaps(box)[0] < 0 and text.isdecimal()}
    return len(column & PATENT_LINE_NUMBERS) >= max(2, len(column) / 2)


def _compute_cost(caption: Box, structure: Box, bond_length: float) -> float:
    """Prefer a caption below, then one above, then one in the same table row or at a patent's margin."""
    gap_x, gap_y = (gap / bond_length for gap in caption.compute_gaps(structure))
    offset = (caption.centre - structure.centre) / bond_length
    if gap_x < 0:
        is_below = offset.imag > 0
        max_gap = THRESHOLDS.max_caption_below_bonds if is_below else THRESHOLDS.max_caption_above_bonds
        return (
            max(gap_y, 0) + 0.1 * abs(offset.real) + (0 if is_below else 1.2) if gap_y < max_gap else np.inf
        )
    max_gap = THRESHOLDS.max_caption_above_bonds if offset.imag < 0 else 1
    if gap_x > THRESHOLDS.max_caption_beside_bonds or gap_y > max_gap:
        return np.inf
    # A patent's number is on the line above its structure, and so beside the bottom of the previous one.
    relative_y = (caption.centre.imag - structure.y) / structure.height
    x_weight = 0.3 if offset.real > 0 and relative_y > 0 else 0.1  # a table has its numbers on the left
    return 2 + x_weight * gap_x + 0.3 * max(gap_y, 0) + 1.5 * max(relative_y - 0.6, 0) * min(gap_x, 3)
