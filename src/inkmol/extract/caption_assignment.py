"""Gives each structure of a page its label, its caption and the properties in that caption."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkmol.chem import Structure
from inkmol.core.drawing import KeypointType
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.detect.layout import PageGraphics
from inkmol.extract.box_index import BoxIndex
from inkmol.extract.caption_blocks import collect_captions, find_conditions, list_defined_names
from inkmol.extract.caption_matching import Caption, match_captions
from inkmol.extract.captions import (
    correct_label,
    correct_text,
    is_sentence,
    parse_caption,
    parse_compound_label,
)
from inkmol.extract.detection import StructureDetection
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS


def assign_captions(
    detections: Sequence[StructureDetection], text: PageText, layout: PageGraphics
) -> tuple[Structure, ...]:
    """Return the structures of `detections` in reading order, each with its index and its part of `text`.

    The arrows and ruling lines of `layout` keep other text out of the captions.
    """
    turns = text.quarter_turns
    spans = [span._replace(box=span.box.rotate_upright(turns)) for span in text.spans]
    boxes = [detection.box.rotate_upright(turns) for detection in detections]
    arrows = [[point * 1j**turns for point in (a.tail, *a.bends, a.head)] for a in layout.arrows]
    conditions, excluded = find_conditions(spans, arrows), _find_atom_annotations(text.spans, detections)
    excluded |= {index for index, span in enumerate(spans) if is_sentence(span.text)}
    page = Box(0, 0, *layout.page.ink.shape[::-1]).rotate_upright(turns)
    captions = {
        index: caption._replace(box=text.spans[index].box)
        for index, span in enumerate(spans)
        if index not in excluded
        and (caption := _to_caption(span, index in conditions, page, detections[0].bond_length))
    }
    matches = match_captions(list(captions.values()), detections, turns, layout.ruling_lines)
    span_indices = list(captions)
    label_spans = {index: span_indices[match.caption_index] for index, match in matches.items()}
    ruling_lines = [line.rotate_upright(turns) for line in layout.ruling_lines]
    blocks = collect_captions(detections, boxes, spans, label_spans, conditions | excluded, ruling_lines)
    structures, labels = [], {captions[index].label for index in label_spans.values()}
    for index, (detection, block) in enumerate(zip(detections, blocks, strict=True)):
        rows = _group_into_rows([spans[i].box for i in block])
        lines = [" ".join(spans[block[i]].text for i in row) for row in rows]
        structure = _apply_caption(detection.structure, lines, text.definitions[index])
        if index in matches:
            span, label = spans[label_spans[index]], captions[label_spans[index]].label
            confidence = span.confidence * _estimate_match_confidence(matches[index].cost)
            if list_defined_names(span.text) and _count_compounds(lines) > 1:
                confidence *= THRESHOLDS.legend_label_confidence
            label = label if span.confidence == 1 else correct_label(label, labels)
            structure = replace(structure.apply_label(label), label_confidence=confidence)
        structures.append(structure)
    order = (index for row in _group_into_rows(boxes) for index in row)
    return tuple(replace(structures[index], index=number) for number, index in enumerate(order, 1))


def _to_caption(span: TextSpan, is_condition: bool, page: Box, bond_length: float) -> Caption | None:
    """Return the label in the upright `span`, if any, with the doubts that its form and position raise."""
    text = correct_text(span)
    label, properties, _ = parse_caption(text, span.bold_text)
    if not label or max(span.box[2:]) < THRESHOLDS.min_caption_bonds * bond_length:
        return None
    # The numbers of pages and columns are in the margins.
    margin_distance = min(span.box.y - page.y, page.bottom - span.box.bottom)
    is_on_paper = page.height > THRESHOLDS.min_paper_height_bonds * bond_length
    is_in_margin = is_on_paper and margin_distance < THRESHOLDS.header_fraction * page.height
    is_late = parse_compound_label(text) != label and not text.startswith(label)
    is_doubtful = is_condition or is_late or (is_in_margin and label.isdecimal())
    extra_cost = THRESHOLDS.legend_label_cost * bool(list_defined_names(text)) + 1 - span.confidence
    extra_cost -= THRESHOLDS.result_label_bonus * bool(properties)
    return Caption(span.box, label, is_doubtful, extra_cost)


def _find_atom_annotations(spans: Sequence[TextSpan], detections: Sequence[StructureDetection]) -> set[int]:
    """Return the indices of the short `spans` that number an atom, name a ring or count a repeat unit."""
    indices, span_boxes = set(), BoxIndex(span.box for span in spans)
    for detection in detections:
        if not (drawing := detection.structure.drawing):
            continue
        atoms = np.array([drawing.points[index].position for index in drawing.get_bonded_points()])
        tips = np.array([point.position for point in drawing.points if point.symbol == KeypointType.CLOSE])
        bond_length = drawing.compute_bond_length() or detection.bond_length
        for index in span_boxes.find_near(detection.box, bond_length, bond_length):
            if (span := spans[index]).box.compute_distance(detection.box) > bond_length:
                continue
            distances = np.abs(atoms - span.box.centre) / bond_length
            is_inside = detection.box.contains_points(np.array(span.box.centre))
            is_locant = re.fullmatch(r"\d+[a-z]?'*|.", span.text) and is_inside
            is_at_atom = is_locant and (distances < THRESHOLDS.min_caption_to_atom_bonds).any()
            is_in_ring = span.text.isalpha() and (distances < THRESHOLDS.max_ring_radius_bonds).sum() >= 5
            margin = THRESHOLDS.max_repeat_count_to_bracket_bonds * bond_length
            if is_at_atom or is_in_ring or span.box.expand_by(margin).contains_points(tips).any():
                indices.add(index)
    return indices


def _apply_caption(structure: Structure, lines: Sequence[str], definitions: str) -> Structure:
    """The results in a legend of several compounds are theirs, and not the scaffold's."""
    properties = parse_caption("\n".join(lines)).properties if _count_compounds(lines) < 2 else {}
    return replace(structure, caption="\n".join(filter(None, [*lines, definitions])), properties=properties)


def _count_compounds(lines: Sequence[str]) -> int:
    """Return how many of `lines` define a variable and give a label, or define one and give a result."""
    legends = [parse_caption(line) for line in lines if list_defined_names(line)]
    return max(
        sum(bool(legend.label) for legend in legends), sum(bool(legend.properties) for legend in legends)
    )


def _estimate_match_confidence(cost: float) -> float:
    costs = THRESHOLDS.close_caption_cost, 2 * THRESHOLDS.far_caption_cost
    return float(np.interp(cost, costs, THRESHOLDS.match_confidence_range))


def _group_into_rows(boxes: Sequence[Box]) -> list[list[int]]:
    """A box whose centre is above the bottom of a row's first box belongs to that row."""
    rows: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].y):
        if not rows or boxes[index].centre.imag > boxes[rows[-1][0]].bottom:
            rows.append([])
        rows[-1].append(index)
    return [sorted(row, key=lambda index: boxes[index].x) for row in rows]
