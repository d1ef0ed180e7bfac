"""Finds the ink beside a molecule that is no part of it: scheme symbols, legends and clipped neighbours."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.chem import Abbreviations
from inkmol.chem.labels.salts import is_salt_text, parse_salts
from inkmol.chem.labels.tokens import BASE
from inkmol.core.arrays import Ink
from inkmol.core.drawing import Drawing, KeypointType
from inkmol.core.geometry import Box
from inkmol.detect.crops import Crop
from inkmol.detect.lines import find_arrow_components
from inkmol.detect.thresholds import THRESHOLDS as DETECTION_THRESHOLDS
from inkmol.extract.clipping import compute_margins, find_clipped_side
from inkmol.extract.fragments import find_fragment_indices
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.components import label_components
from inkmol.imaging.drawing_mask import MaskStyle, rasterise_drawing
from inkmol.imaging.filters import threshold_above
from inkmol.load import Page

MASK_STYLE = MaskStyle(single_bond_width=0.1, other_bond_width=0.25, default_radius=0.15, radii={})
CONDENSED_FORMULA_START = re.compile(r"HO|H[23]?C|CH")  # a legend starts with a variable or a number
_load_abbreviations = cache(Abbreviations.load)


class Cluster(NamedTuple):
    """A line of text or a drawn fragment: its `box`, its `ink` there, and the `drawing` and `text` in it."""

    box: Box
    ink: Ink
    drawing: Drawing
    text: str


def erase_clutter(page: Page, crop: Crop, drawing: Drawing) -> Crop | None:
    """Return `crop` of `page` without the clutter around the largest fragment of `drawing`, or None if clean.

    `drawing` is in the pixels of `crop`. Molecules with a plus sign or arrow among them are left to be split.
    """
    if not (bond_length := drawing.compute_bond_length()):
        return None
    main = _select_main_ink(crop.ink, drawing, bond_length)
    others = crop.ink - main
    if not (main.any() and others.any()):
        return None
    arrows = [b for b in find_arrow_components(others, bond_length) if not _is_bond(b, main, bond_length)]
    main_box = Box(*cv2.boundingRect(main))
    plus_signs = list(_find_plus_signs(crop.ink, others, drawing, main_box, bond_length))
    for box in arrows + plus_signs:
        others[box.expand_by(1).to_slices()] = 0
    clusters = list(_find_clusters(others, main, drawing, bond_length))
    is_loose = _is_loose_crop(page, crop, main_box, bond_length)
    ink = main | others
    for cluster in clusters:
        if _is_beyond(cluster.box, plus_signs, main_box) and _is_molecule_text(cluster.text):
            return None  # a typed reactant, or a salt that is written with a plus sign
        if (
            _is_legend(cluster, bond_length)
            or _is_bullet_point(cluster, clusters, bond_length)
            or _is_reagent(cluster, arrows, plus_signs, main_box, bond_length)
            or (is_loose and _is_clipped_neighbour(cluster, page, crop, bond_length))
        ):
            ink[cluster.box.to_slices()][cluster.ink > 0] = 0
        elif cluster.drawing.bonds and (arrows or plus_signs):
            return None
    return None if np.array_equal(ink, crop.ink) else crop._replace(ink=ink)


def _select_main_ink(ink: Ink, drawing: Drawing, bond_length: float) -> Ink:
    """Return the connected components of `ink` under the fragment of `drawing` that has the most bonds."""
    fragments = map(set, find_fragment_indices(drawing))
    indices = max(fragments, key=lambda fragment: sum(bond.start in fragment for bond in drawing.bonds))
    mask = rasterise_drawing(np.zeros_like(ink), drawing, bond_length, MASK_STYLE, indices)
    components, main = label_components(ink), ink.copy()
    is_main = np.bincount(components.labels[mask > 0], minlength=len(components.areas)) > 0
    for label in (np.flatnonzero(~is_main[1:]) + 1).tolist():
        window = components.get_box(label).to_slices()
        main[window][components.labels[window] == label] = 0
    return main


def _is_bond(arrow: Box, main: Ink, bond_length: float) -> bool:
    """Return whether `arrow` is short and near enough to the `main` ink to be a dative bond."""
    surroundings = main[arrow.expand_by(THRESHOLDS.min_clutter_gap_bonds * bond_length).to_slices()]
    return max(arrow[2:]) < THRESHOLDS.min_long_arrow_bonds * bond_length and bool(surroundings.any())


def _find_plus_signs(
    ink: Ink, others: Ink, drawing: Drawing, main_box: Box, bond_length: float
) -> Iterator[Box]:
    """Yield each cross in `others` that is too far from `main_box` and from all `ink` to be a charge."""
    min_gap = THRESHOLDS.min_plus_gap_bonds * bond_length
    recognised = np.array([point.position for point in drawing.points if point.symbol == "+"], complex)
    for box in label_components(others).list_boxes():
        if min(box[2:]) > max(2, 0.7 * max(box[2:])) and box.compute_gaps(main_box)[0] >= min_gap - 1:
            glyph = cv2.resize(others[box.to_slices()], (3, 3), interpolation=cv2.INTER_AREA).ravel()
            surroundings = ink[box.expand_by(min_gap - 1).to_slices()]
            is_alone = np.count_nonzero(surroundings) == np.count_nonzero(ink[box.to_slices()])
            is_cross = glyph[[0, 2, 6, 8]].max() < 0.5 * glyph[1::2].min() and glyph.argmax() == 4
            if is_alone and (is_cross or box.contains_points(recognised).any()):
                yield box


def _find_clusters(ink: Ink, main: Ink, drawing: Drawing, bond_length: float) -> Iterator[Cluster]:
    """Group `ink` into lines, and yield those that are too far from `main` to be one of its labels."""
    width, height = (round(gap * bond_length) | 1 for gap in THRESHOLDS.cluster_gap_bonds)
    size = 2 * round(THRESHOLDS.min_clutter_gap_bonds * bond_length) + 1
    is_adjacent = cv2.dilate(main, np.ones((size, size), np.uint8)) > 0
    dilated = cv2.dilate(ink, np.ones((height, width), np.uint8))
    labels = (components := label_components(dilated)).labels
    point_labels = [
        labels[min(max(int(y), 0), len(ink) - 1), min(max(int(x), 0), ink.shape[1] - 1)]
        for x, y, *_ in drawing.points
    ]
    for label, window in enumerate(map(Box.to_slices, components.list_boxes()), 1):
        part = ink[window] * (labels[window] == label)
        if not part[is_adjacent[window]].any():
            x, y, part_width, part_height = cv2.boundingRect(part)
            bonds = tuple(b for b in drawing.bonds if point_labels[b.start] == label == point_labels[b.end])
            words = filter(None, (tuple(i for i in w if point_labels[i] == label) for w in drawing.labels))
            text = "".join(map(drawing.get_label_text, sorted(words, key=lambda w: drawing.points[w[0]].x)))
            box = Box(window[1].start + x, window[0].start + y, part_width, part_height)
            yield Cluster(
                box, part[y : y + part_height, x : x + part_width], Drawing(drawing.points, bonds), text
            )


def _is_legend(cluster: Cluster, bond_length: float) -> bool:
    """Return whether `cluster` is text with an equals sign, which a recogniser can take for a double bond."""
    ends = [index for bond in cluster.drawing.bonds for index in bond[:2]]
    if any(ends.count(i) > 1 and cluster.drawing.points[i].symbol == KeypointType.VERTEX for i in ends):
        return False
    if _has_salt_dot(cluster) or CONDENSED_FORMULA_START.match(cluster.text):
        return False
    boxes = label_components(threshold_above(cluster.ink, THRESHOLDS.contact_level)).list_boxes()
    letter_height = max((box.height for box in boxes), default=0)
    bars = [box for box in boxes if 2 * box.height < box.width < 1.2 * letter_height and box.x > 0]
    return "=" in cluster.text[1:] or any(
        abs(first.x - second.x) <= 1 and abs(first.y - second.y) < first.width
        for first, second in combinations(bars if letter_height < bond_length else [], 2)
    )


def _has_salt_dot(cluster: Cluster) -> bool:
    return cluster.text.startswith("·") and is_salt_text(cluster.text.partition(",")[0])


def _is_bullet_point(cluster: Cluster, clusters: Sequence[Cluster], bond_length: float) -> bool:
    """Return whether `cluster` is an item of a list, in which most items are no counter-ion or solvent."""
    tolerance = THRESHOLDS.bullet_alignment_bonds * bond_length
    items = [c.text[1:] for c in clusters if c.text[:1] == "·" and abs(c.box.x - cluster.box.x) < tolerance]
    is_list = len(items) > 1 and 2 * sum(map(is_salt_text, items)) < len(items)
    return is_list and not cluster.drawing.bonds


def _is_reagent(
    cluster: Cluster, arrows: Sequence[Box], plus_signs: Sequence[Box], main_box: Box, bond_length: float
) -> bool:
    """Return whether `cluster` is text at one of `arrows`, or beyond one of them or of `plus_signs`."""
    box, max_gap = cluster.box, DETECTION_THRESHOLDS.max_arrow_text_bonds * bond_length
    if cluster.drawing.bonds or _has_salt_dot(cluster):
        return False
    for arrow in arrows:
        along, across = box.compute_gaps(arrow)[:: 1 if arrow.width > arrow.height else -1]
        if along < 0 and across < max_gap:
            return True
    return _is_beyond(box, (*arrows, *plus_signs), main_box)


def _is_beyond(box: Box, signs: Sequence[Box], main_box: Box) -> bool:
    """Return whether one of `signs` lies between `main_box` and `box`, horizontally."""
    return any(main_box.right <= sign.x < box.x or box.right < sign.right <= main_box.x for sign in signs)


def _is_molecule_text(text: str) -> bool:
    """Return whether `text` is a whole counter-ion or small molecule. One letter is usually a cut stroke."""
    is_parsed = len(text) > 1 and parse_salts(text, BASE * len(text), 0, _load_abbreviations())
    return bool(is_parsed) or (len(text) > 2 and is_salt_text(text))


def _is_loose_crop(page: Page, crop: Crop, main_box: Box, bond_length: float) -> bool:
    """In a tight crop, whatever touches the border was meant to be included."""
    min_margin = THRESHOLDS.min_loose_margin_bonds * bond_length
    has_margin = max(compute_margins(page, crop, Box(*cv2.boundingRect(crop.ink)))) > min_margin
    return has_margin and sum(margin < min_margin for margin in compute_margins(page, crop, main_box)) < 2


def _is_clipped_neighbour(cluster: Cluster, page: Page, crop: Crop, bond_length: float) -> bool:
    """A whole molecule or counter-ion that merely touches the border is not clipped."""
    if min(compute_margins(page, crop, cluster.box)) > 0 or _has_salt_dot(cluster):
        return False
    if len(cluster.drawing.bonds) + bool(cluster.text) >= THRESHOLDS.min_molecule_element_count:
        return find_clipped_side(page, crop, cluster.drawing) is not None
    return not _is_molecule_text(cluster.text)
