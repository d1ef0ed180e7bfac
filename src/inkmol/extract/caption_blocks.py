"""Finds the spans that make up each structure's caption. All boxes and positions are upright."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np

from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.box_index import BoxIndex
from inkmol.extract.caption_matching import is_separated
from inkmol.extract.captions import parse_caption
from inkmol.extract.detection import StructureDetection
from inkmol.extract.thresholds import THRESHOLDS

_DEFINED_NAME = re.compile(r"(?<![\w/])([A-Za-z][a-z]?\d{0,2}'*) ?=")


def find_conditions(spans: Sequence[TextSpan], arrows: Sequence[Sequence[complex]]) -> set[int]:
    """Return the indices of the `spans` that are stacked above or below one of the polylines `arrows`."""
    indices = set()
    for start, end in (segment for arrow in arrows for segment in pairwise(arrow)):
        stack = shaft = Box.from_points(((start.real, start.imag), (end.real, end.imag)))
        if shaft.width < 4 * shaft.height:
            continue
        along = (index for index, span in enumerate(spans) if shaft.x < span.box.centre.real < shaft.right)
        for index in sorted(along, key=lambda index: spans[index].box.compute_distance(shaft)):
            box = spans[index].box
            if box.compute_distance(stack) < THRESHOLDS.max_arrow_text_lines * box.height:
                stack = Box.from_union((stack, box))
                indices.add(index)
    return indices


def collect_captions(
    detections: Sequence[StructureDetection],
    boxes: Sequence[Box],
    spans: Sequence[TextSpan],
    label_spans: Mapping[int, int],
    excluded: Collection[int],
    ruling_lines: Sequence[Box],
) -> list[list[int]]:
    """Return for each of `detections`, which lie in `boxes`, the indices of its `spans`.

    A caption starts from the span in `label_spans`, or from text that is near the structure. It grows over
    adjacent spans that are not `excluded`, without crossing `ruling_lines`.
    """
    candidates = [i for i, span in enumerate(spans) if i not in excluded and _is_legible(span)]
    span_boxes = BoxIndex(spans[i].box for i in candidates)
    queue = [(-1.0, span_index, index) for index, span_index in label_spans.items()]
    for index, (detection, box) in enumerate(zip(detections, boxes, strict=True)):
        variables, max_gap = _get_label_texts(detection), THRESHOLDS.max_legend_bonds * detection.bond_length
        for span_index in (candidates[i] for i in span_boxes.find_near(box, max_gap, max_gap)):
            cost = _compute_start_cost(spans[span_index], box, detection.bond_length, variables)
            if cost < np.inf and not is_separated(box, spans[span_index].box, ruling_lines):
                queue.append((cost, span_index, index))
    heapify(queue)
    owners: dict[int, int] = {}
    max_step_lines = THRESHOLDS.max_caption_word_gap_lines, THRESHOLDS.max_caption_leading_lines
    while queue:
        cost, span_index, index = heappop(queue)
        if span_index in owners:
            continue
        owners[span_index], span = index, spans[span_index]
        if (
            span.box.compute_distance(boxes[index])
            > THRESHOLDS.max_caption_below_bonds * detections[index].bond_length
            and cost < 0
        ):
            continue  # a distant label is in a table or at a margin
        height = max(span.box.height, span_boxes.max_height)
        for other in (
            candidates[i]
            for i in span_boxes.find_near(span.box, *(height * lines for lines in max_step_lines))
        ):
            step = np.inf if other in owners else _compute_step_cost(span, spans[other])
            if step < np.inf and not is_separated(span.box, spans[other].box, ruling_lines):
                heappush(queue, (max(cost, 0) + step, other, index))
    blocks: list[list[int]] = [[] for _ in detections]
    for span_index in sorted(owners):
        blocks[owners[span_index]].append(span_index)
    return blocks


def list_defined_names(text: str) -> list[str]:
    """Return the names that stand before an equals sign in `text`, with plain superscripts."""
    return _DEFINED_NAME.findall(unicodedata.normalize("NFKC", text))


def _is_legible(span: TextSpan) -> bool:
    """A piece of a drawing is read as a character or two, with a low confidence."""
    character_count = sum(map(str.isalnum, span.text))
    return character_count > 2 or (
        character_count > 0 and span.confidence >= THRESHOLDS.min_caption_confidence
    )


def _get_label_texts(detection: StructureDetection) -> str:
    drawing = detection.structure.drawing
    return " ".join(map(drawing.get_label_text, drawing.labels)) if drawing else ""


def _compute_start_cost(span: TextSpan, structure: Box, bond_length: float, label_texts: str) -> float:
    """Accept text that is within or just below `structure`, or that defines a name in its `label_texts`."""
    distance = span.box.compute_distance(structure) / bond_length
    if distance > THRESHOLDS.max_legend_bonds:
        return np.inf
    offset = span.box.centre - structure.centre
    is_below = abs(offset.real) < structure.width / 2 and (offset.imag > 0 or not distance)
    if is_below and distance < THRESHOLDS.max_unlabelled_caption_bonds:
        return distance
    is_legend = any(name in label_texts for name in list_defined_names(span.text))
    return distance + 1 if is_legend else np.inf


def _compute_step_cost(span: TextSpan, other: TextSpan) -> float:
    """Accept the next or previous line, or a further column of a legend."""
    height = max(span.box.height, other.box.height)
    gap_x, gap_y = (gap / height for gap in span.box.compute_gaps(other.box))
    if gap_x < 0 and gap_y < THRESHOLDS.max_caption_leading_lines:
        return 0.1
    if gap_y > -0.4 or gap_x > THRESHOLDS.max_caption_word_gap_lines:
        return np.inf
    label, properties, remainder = parse_caption(other.text)
    is_result = properties and not (label or remainder) and other.box.x > span.box.x
    return 1 + gap_x if is_result or "=" in span.text + other.text else np.inf
