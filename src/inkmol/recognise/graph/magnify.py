"""Enlarges labels that are very small relative to the bonds.

Toolkits cap their font size, so in a large image no single scale suits both the letters and the bonds.
"""

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box
from inkmol.imaging.filters import estimate_stroke_width, threshold_above
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.recognise.graph.thresholds import THRESHOLDS

MAX_COMPONENTS, MAX_LETTERS = 3000, 300  # an image with more is a page, not a structure


def magnify_labels(pyramid: ImagePyramid, bond_length: float) -> ImagePyramid:
    """Return a pyramid with each label enlarged about its bonded atom, in the same coordinates.

    Returns `pyramid` itself if its letters are large enough for `bond_length`, which is in pixels.
    """
    ink, tiny_height = pyramid.ink, THRESHOLDS.tiny_letter_height_bonds * bond_length
    if tiny_height < 2 * THRESHOLDS.noise_height_range_px[0]:
        return pyramid
    mask = threshold_above(ink, THRESHOLDS.letter_level)
    min_height = THRESHOLDS.min_letter_height_strokes * estimate_stroke_width(mask)
    min_height = float(np.clip(min_height, *THRESHOLDS.noise_height_range_px))
    if tiny_height < 1.5 * min_height:
        return pyramid
    skeleton, letters, strokes = _classify_components(mask, bond_length, min_height)
    if len(letters) + len(strokes) > MAX_COMPONENTS:
        return pyramid
    letters += [box for box in strokes if box.height >= min_height and _is_iodine(box, [*letters, *strokes])]
    height = float(np.percentile([box.height for box in letters], 80)) if letters else bond_length
    if height >= tiny_height or len(letters) > MAX_LETTERS:
        return pyramid

    glyphs = letters + [box for box in strokes if box not in letters and _is_thin_glyph(box, letters, height)]
    canvas = ink.copy()
    for box in glyphs:
        canvas[box.expand_by(1).to_slices()] = 0
    background = ~threshold_above(canvas, THRESHOLDS.letter_level)
    distance_map = cv2.distanceTransform(background, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    bond_distances = {box: int(distance_map[int(box.centre.imag), int(box.centre.real)]) for box in glyphs}
    if min(bond_distances.values()) > max(2 * height, THRESHOLDS.max_label_gap_bonds * bond_length):
        return pyramid  # only a caption is small

    # Such drawings also have hairline bonds, which would be much fainter than the enlarged letters, and
    # hashes so dense that they would blur into a grey wedge.
    line_width = max(1, round(THRESHOLDS.redrawn_line_width_bonds * bond_length) - 2)
    hashes = {box: contour for box, contour in strokes.items() if box not in glyphs}
    cv2.drawContours(canvas, list(hashes.values()), -1, 0, 3)
    sparse_hashes = _subsample_boxes(list(hashes), THRESHOLDS.redrawn_hash_spacing_bonds * bond_length)
    cv2.drawContours(canvas, skeleton + [hashes[box] for box in sparse_hashes], -1, 255, line_width)
    zoom, labels = THRESHOLDS.target_letter_height_bonds * bond_length / height, _group_glyphs(glyphs, height)
    border = round(min(zoom * height * max(map(len, labels)), 2 * bond_length))
    canvas = cv2.copyMakeBorder(canvas, border, border, border, border, cv2.BORDER_CONSTANT)
    margin = round(THRESHOLDS.label_margin_bonds * bond_length)
    for label in labels:
        # The bonded atom is the capital letter that is nearest to a bond.
        atom = min(label, key=lambda box: (box.height < 0.85 * height, bond_distances[box]))
        _paste_label(canvas, ink, label, atom.centre * (1 - zoom) + border * (1 + 1j), zoom, margin)
    return ImagePyramid(canvas, pyramid.origin - border * (1 + 1j))


def _classify_components(
    mask: Ink, bond_length: float, min_height: float
) -> tuple[list[np.ndarray], list[Box], dict[Box, np.ndarray]]:
    """Return the skeleton, the boxes of letters from `min_height` pixels, and other contours by box."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    skeleton, letters, strokes = [], list[Box](), {}
    for index, contour in enumerate(contours):
        box = Box(*cv2.boundingRect(contour))
        if max(box.width, box.height) > THRESHOLDS.max_glyph_size_bonds * bond_length:
            skeleton.append(contour)
        elif hierarchy[0, index, 3] < 0:  # not a hole
            if box.height >= min_height and not _is_stroke(contour):
                letters.append(box)
            else:
                strokes[box] = contour
    return skeleton, letters, strokes


def _subsample_boxes(boxes: list[Box], min_distance: float) -> list[Box]:
    """Return a subset of `boxes` whose centres are more than `min_distance` pixels apart."""
    kept: list[Box] = []
    for box in boxes:
        if all(abs(box.centre - other.centre) > min_distance for other in kept):
            kept.append(box)
    return kept


def _is_stroke(contour: np.ndarray) -> bool:
    thickness, length = sorted(cv2.minAreaRect(contour)[1])
    return bool(thickness < THRESHOLDS.max_stroke_thickness_fraction * length)


def _is_iodine(box: Box, components: list[Box]) -> bool:
    """Return whether `box` is a vertical stroke that, unlike a line of a hashed bond, has no neighbour."""
    is_vertical = box.height >= 4 * box.width
    gaps = (max(box.compute_gaps(other)) for other in components if other is not box)
    return is_vertical and all(gap > 1.5 * box.height for gap in gaps)


def _is_thin_glyph(box: Box, letters: list[Box], height: float) -> bool:
    """Return whether `box` is an l or a minus, which differs from a hash line by its adjacent letter."""
    thickness, length = sorted((box.width, box.height))
    is_thin = thickness < THRESHOLDS.max_stroke_thickness_fraction * height and length < 1.2 * height
    return is_thin and _has_neighbour(box, letters, THRESHOLDS.max_thin_glyph_gap_fraction * height)


def _has_neighbour(box: Box, others: list[Box], max_gap: float) -> bool:
    return any(max(box.compute_gaps(other)) < max_gap for other in others)


def _group_glyphs(glyphs: list[Box], height: float) -> list[list[Box]]:
    """Group adjacent `glyphs` into labels; `height` is the letter height in pixels."""
    labels: list[list[Box]] = []
    max_gap = THRESHOLDS.max_glyph_gap_fraction * height
    for box in glyphs:
        adjacent = [label for label in labels if _has_neighbour(box, label, max_gap)]
        labels = [label for label in labels if label not in adjacent]
        labels.append([box, *(other for label in adjacent for other in label)])
    return labels


def _paste_label(canvas: Ink, ink: Ink, label: list[Box], offset: complex, zoom: float, margin: int) -> None:
    """Copy the glyphs of `label` from `ink` to `position * zoom + offset`, and clear `margin` around them."""
    corners = [(round(box.x * zoom + offset.real), round(box.y * zoom + offset.imag)) for box in label]
    glyphs = [cv2.resize(ink[box.to_slices()], None, fx=zoom, fy=zoom) for box in label]
    for (x, y), glyph in zip(corners, glyphs, strict=True):
        bottom_right = x + glyph.shape[1] + margin, y + len(glyph) + margin
        cv2.rectangle(canvas, (x - margin, y - margin), bottom_right, 0, cv2.FILLED)
    for (x, y), glyph in zip(corners, glyphs, strict=True):
        target = canvas[y : y + len(glyph), x : x + glyph.shape[1]]
        if target.shape == glyph.shape:
            np.maximum(target, glyph, out=target)
