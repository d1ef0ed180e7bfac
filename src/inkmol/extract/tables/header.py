"""Finds the header of a table, which fixes the table's position and width."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from inkmol.core.geometry import Box
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import (
    Element,
    Rulings,
    estimate_text_height,
    get_bounds,
    group_lines,
    has_x_overlap,
    is_on_same_line,
)
from inkmol.extract.tables.header_bounds import collect_spans, find_extent, find_first_cell
from inkmol.extract.tables.thresholds import THRESHOLDS


@dataclass(frozen=True)
class Header:
    """The `spans` of a header, whose `box` has the table's width. Each row has a cell below the `key` span.

    `text_height` is in pixels.
    """

    spans: tuple[Element, ...]
    key: Element
    box: Box
    text_height: float

    @cached_property
    def leaves(self) -> list[Element]:
        """The spans that have no other below them: one for each column."""
        return [
            span
            for span in self.spans
            if not any(has_x_overlap(span.box, o.box) and o.centre_y > span.box.bottom for o in self.spans)
        ]


def list_seeds(elements: Sequence[Element], rulings: Rulings) -> list[Element]:
    """Return the spans of `elements` that may be in a header, the most reliable kind first."""
    spans = [e for e in elements if e.text and not e.is_prose and not vocabulary.TITLE.match(e.text)]
    keys = [span for span in spans if vocabulary.is_key_header(span.text)]
    variables = [span for span in spans if vocabulary.is_header(vocabulary.VARIABLE_HEADER, span.text)]
    words = [
        span
        for span in spans
        if re.search(r"[A-Za-z]{3}", span.text)
        and rulings.find_horizontal(span.centre_x, span.centre_y, span.box.bottom + 1.5 * span.box.height)
    ]
    measures = [span for span in spans if vocabulary.MEASURE_HEADER.search(span.text)]
    # Of repeated column groups, the left one comes first even if it is slightly lower.
    return [
        span for kind in (keys, variables, words, measures) for line in group_lines(kind) for span in line
    ]


def find_headers(seed: Element, elements: Sequence[Element], rulings: Rulings) -> list[Header]:
    """Return the header around `seed`: one for each of its side-by-side column groups, or none."""
    height = estimate_text_height(elements, seed)
    extent = find_extent(seed, elements, rulings, height)
    inside = [element for element in elements if extent.x < element.centre_x < extent.right]
    line = sorted((e for e in inside if e.text and is_on_same_line(e, seed)), key=lambda e: e.box.x)
    key = seed if vocabulary.is_key_header(seed.text) else line[0]
    if not (first_cell := find_first_cell(key, inside, height)):
        return []
    spans = collect_spans(seed, first_cell, inside, rulings, extent, height)
    if not vocabulary.is_key_header(key.text) and (
        label := _find_unheaded_label(key, first_cell, elements, height)
    ):
        key = Element(label.box._replace(y=key.box.y, height=key.box.height))
        spans, extent = [key, *spans], Box.from_union([extent, key.box.expand_by(height)])
    bounds = get_bounds(spans)
    if not vocabulary.is_key_header(key.text) and any(
        e.structure and bounds.y < e.centre_y < bounds.bottom for e in inside
    ):
        return []  # the text of a scheme
    if vocabulary.is_key_header(key.text):
        spans += _make_blank_spans(spans, first_cell, inside)
    header = Header(tuple(spans), key, extent._replace(y=bounds.y, height=bounds.height), height)
    return _split_groups(header) if len(header.leaves) > 1 else []


def _make_blank_spans(
    spans: Sequence[Element], first_cell: Element, elements: Sequence[Element]
) -> list[Element]:
    """Return a span without text for each drawing beside `first_cell` that is below none of `spans`."""
    bounds = get_bounds(spans)
    return [
        Element(Box(drawing.centre_x - bounds.height / 2, bounds.y, bounds.height, bounds.height))
        for drawing in elements
        if drawing.structure
        and drawing.centre_y > bounds.bottom
        and is_on_same_line(drawing, first_cell)
        and not any(has_x_overlap(span.box, drawing.box) for span in spans)
    ]


def _find_unheaded_label(
    key: Element, first_cell: Element, elements: Sequence[Element], height: float
) -> Element | None:
    """Return the compound label to the left of `first_cell`, which is below the leftmost header `key`."""
    left = [
        e
        for e in elements
        if e.box.right < min(key.box.x, first_cell.box.x) and is_on_same_line(e, first_cell)
    ]
    nearest = max(left, key=lambda element: element.box.right, default=None)
    if nearest and first_cell.box.x - nearest.box.right < THRESHOLDS.max_unheaded_column_heights * height:
        return nearest if parse_compound_label(vocabulary.remove_footnote_marks(nearest.text)) else None
    return None


def _split_groups(header: Header) -> list[Header]:
    """Split `header` where a key such as `Compd` is repeated to the right, or else all its text is."""
    is_key_word = vocabulary.is_key_header(header.key.text)
    keys = [header.key] + [
        span
        for span in sorted(header.spans, key=lambda span: span.box.x)
        if span.box.x > header.key.box.right and vocabulary.is_similar(header.key.text, span.text)
    ]
    edges = [header.box.x]
    for key in keys[1:]:
        previous_right = max(
            (s.box.right for s in header.leaves if s.centre_x < key.box.x), default=key.box.x
        )
        edges.append((previous_right + key.box.x) / 2)
    groups = []
    for key, (left, right) in zip(keys, pairwise([*edges, header.box.right]), strict=True):
        spans = tuple(span for span in header.spans if left < span.centre_x < right)
        groups.append(Header(spans, key, header.box._replace(x=left, width=right - left), header.text_height))
    texts = [" ".join(leaf.text for leaf in sorted(group.leaves)) for group in groups]
    is_repeated = is_key_word or all(vocabulary.is_similar(texts[0], text) for text in texts)
    return groups if is_repeated and all(len(group.leaves) > 1 for group in groups) else [header]
