"""Finds the columns of a table's body, and the text of the header above each."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from inkmol.core.geometry import Box
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import (
    Element,
    Rulings,
    get_bounds,
    has_x_overlap,
    is_on_same_line,
    join_text,
)
from inkmol.extract.tables.header import Header
from inkmol.extract.tables.thresholds import THRESHOLDS


def find_columns(header: Header, cells: Sequence[Element]) -> list[Box]:
    """Return a box with the x range of each column of `cells`, from the left."""
    clusters = _cluster_by_x([_narrow_drawing(cell) for cell in cells])
    leaves, columns, owners = header.leaves, list[Box](), list[Element]()
    for index, cluster in enumerate(clusters):
        column = get_bounds(cluster)
        owners.append(min(leaves, key=lambda leaf: leaf.box.compute_gaps(column)[0]))
        is_shared = index > 0 and owners[-1] is owners[-2]
        if is_shared and _is_one_column(clusters[index - 1], cluster, owners[-1], header.text_height):
            column = Box.from_union([columns.pop(), column])
        columns.append(column)
    unused = [leaf.box for leaf in leaves if leaf not in owners and not _is_merged_header(leaf, leaves)]
    empty = [box for box in unused if not any(has_x_overlap(box, c, header.text_height) for c in columns)]
    return sorted(columns + empty, key=lambda column: column.x)


def _is_merged_header(span: Element, leaves: Sequence[Element]) -> bool:
    """Return whether `span` is above the gap between its two neighbours among `leaves`."""
    row = sorted(leaves, key=lambda leaf: leaf.centre_x)
    index = row.index(span)
    return 0 < index < len(row) - 1 and all(row[index + step].centre_y > span.box.bottom for step in (-1, 1))


def _is_one_column(left: Sequence[Element], right: Sequence[Element], leaf: Element, height: float) -> bool:
    """Two clusters are two columns if one has no header, or if `leaf` is two headers with a narrow gap."""
    boxes = get_bounds(left), get_bounds(right)
    if not all(has_x_overlap(leaf.box, box, THRESHOLDS.max_key_offset_heights * height) for box in boxes):
        return False
    is_parallel = 2 * _count_shared_lines(left, right) > max(len(left), len(right))
    is_apart = boxes[1].x - boxes[0].right > height
    return not (
        is_parallel and is_apart and " " in leaf.text and all(has_x_overlap(leaf.box, b) for b in boxes)
    )


def _count_shared_lines(left: Sequence[Element], right: Sequence[Element]) -> int:
    return sum(is_on_same_line(first, second) for first in left for second in right)


def _narrow_drawing(cell: Element) -> Element:
    """Drawings of adjacent columns can overlap in x, so only the middle third counts."""
    box = cell.box
    return (
        cell._replace(box=box._replace(x=box.x + box.width / 3, width=box.width / 3))
        if cell.structure
        else cell
    )


def _cluster_by_x(cells: Sequence[Element]) -> list[list[Element]]:
    """Group `cells` that overlap in x. One that spans two columns is left out, so the narrow come first."""
    clusters: list[list[Element]] = []
    for cell in sorted(cells, key=lambda cell: cell.box.width):
        touched = [cluster for cluster in clusters if has_x_overlap(get_bounds(cluster), cell.box)]
        if sum(_count_shared_lines(*pair) for pair in combinations(touched, 2)) < 2:
            clusters = [cluster for cluster in clusters if cluster not in touched]
            clusters.append([cell, *(element for cluster in touched for element in cluster)])
    return sorted(clusters, key=lambda cluster: get_bounds(cluster).x)


def find_nearest_column(element: Element, columns: Sequence[Box]) -> int:
    """Return the index of the one of `columns` that is nearest to the middle of `element`."""
    x = element.centre_x
    return min(range(len(columns)), key=lambda index: max(columns[index].x - x, x - columns[index].right))


def split_at_columns(span: Element, columns: Sequence[Box]) -> Iterator[tuple[int, Element]]:
    """Yield the parts of `span` with the index of each one's column. Narrow gaps can join adjacent cells."""
    covered = [
        index for index, column in enumerate(columns) if span.box.x < column.centre.real < span.box.right
    ]
    words = list(re.finditer(r"\S+(?: ?± ?\S+)?(?: \(\S+\))?", span.text))
    if len(covered) < 2 or len(words) < len(covered):
        yield covered[0] if len(covered) > 1 and span.text else find_nearest_column(span, columns), span
        return
    character_width = span.box.width / len(span.text)
    for order, word in enumerate(words):
        box = span.box._replace(
            x=span.box.x + word.start() * character_width, width=len(word[0]) * character_width
        )
        part = span._replace(box=box, text=word[0])
        if len(words) == len(covered):
            yield covered[order], part
        else:
            confidence = min(span.confidence, THRESHOLDS.split_cell_confidence)
            yield find_nearest_column(part, columns), part._replace(confidence=confidence)


def read_headers(header: Header, columns: Sequence[Box], rulings: Rulings) -> tuple[str, ...]:
    """Return the distinct text above each of `columns`, with merged headers first."""
    parts: list[list[Element]] = [[] for _ in columns]
    indices = {span: find_nearest_column(span, columns) for span in header.leaves}
    leaves = [
        span
        for span, index in indices.items()
        if not any(indices[other] == index and other.centre_y > span.box.bottom for other in indices)
    ]
    for leaf in leaves:
        for index, part in split_at_columns(leaf, columns):
            parts[index].append(part)
    leaf_texts = [join_text(spans) for spans in parts]
    for span in (span for span in header.spans if span not in leaves):
        for index in _find_spanned_columns(span, header, columns, leaf_texts, rulings):
            parts[index].append(span)
    texts = [join_text([s._replace(text=vocabulary.clean_header(s.text)) for s in spans]) for spans in parts]
    return vocabulary.make_distinct(texts)


def _find_spanned_columns(
    span: Element, header: Header, columns: Sequence[Box], leaf_texts: Sequence[str], rulings: Rulings
) -> Sequence[int]:
    """Return the indices of the `columns` that the upper header line `span` applies to."""
    centres, height = [column.centre.real for column in columns], header.text_height
    siblings = [other for other in header.spans if other is not span and is_on_same_line(other, span)]
    for line in rulings.find_horizontal(span.centre_x, span.centre_y, header.box.bottom - height / 2)[:1]:
        if not any(line.x < sibling.centre_x < line.right for sibling in siblings):
            return [index for index, x in enumerate(centres) if line.x < x < line.right]
    walls = [line.centre.real for line in rulings.vertical if line.y < span.centre_y < line.bottom]
    left = max((x for x in walls if header.box.x - height < x < span.centre_x), default=None)
    right = min((x for x in walls if span.centre_x < x < header.box.right + height), default=None)
    if left is not None and right is not None and not any(left < s.centre_x < right for s in siblings):
        return [index for index, x in enumerate(centres) if left < x < right]
    taken = {find_nearest_column(sibling, columns) for sibling in siblings}
    taken |= {index for index, text in enumerate(leaf_texts) if vocabulary.is_identity_header(text)}
    return _find_centred_columns(span, columns, leaf_texts, taken, header)


def _find_centred_columns(
    span: Element, columns: Sequence[Box], leaf_texts: Sequence[str], taken: set[int], header: Header
) -> Sequence[int]:
    """Return the run of `columns`, with none of `taken`, that `span` is centred on."""
    nearest, height = find_nearest_column(span, columns), header.text_height
    runs = (range(first, last + 1) for first in range(nearest + 1) for last in range(nearest, len(columns)))
    errors = {
        run: abs((columns[run[0]].centre + columns[run[-1]].centre).real / 2 - span.centre_x)
        for run in runs
        if len(run) == 1 or taken.isdisjoint(run)
    }
    best = [run for run, error in errors.items() if error < min(errors.values()) + height]
    # A measure such as `IC50 (nM)` applies to all the names of assays below it.
    named = [run for run in errors if not any(vocabulary.is_measure_or_unit(leaf_texts[i]) for i in run)]
    is_left_aligned = any(abs(o.box.x - span.box.x) < height / 3 for o in header.spans if o is not span)
    if vocabulary.MEASURE_HEADER.search(span.text):
        best = [run for run in named if run[0] == nearest] if is_left_aligned else best
        return max((run for run in best if run in named), key=len, default=[nearest])
    return [nearest] if is_left_aligned else min(best, key=len)
