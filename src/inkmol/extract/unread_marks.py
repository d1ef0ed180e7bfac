"""Flags `ok` structures that lost a mark before recognition, or in which a mark was taken for bonds."""

from collections import defaultdict
from functools import reduce

import numpy as np

from inkmol.chem import Status, Structure
from inkmol.core.drawing import KeypointType
from inkmol.core.geometry import normalise_vector
from inkmol.core.issues import IssueCode
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.load import Page

DIRECTIONS = np.exp(2j * np.pi * np.arange(72) / 72)
RAY_FRACTIONS = np.linspace(0.3, 0.7, 9)  # of a bond
CROSS_SECTION = np.array([-1, -0.25, 0, 0.25, 1])  # a flank, three samples of the line, and the other flank


def flag_straight_isopropyl(structure: Structure) -> Structure:
    """Mark `structure` as uncertain if a bond ends in a T, since a thin wavy line looks straight."""
    if structure.status is not Status.OK or not (drawing := structure.drawing):
        return structure
    neighbours, points = defaultdict(list), drawing.points
    for start, end, *_ in drawing.bonds:
        neighbours[start].append(end)
        neighbours[end].append(start)
    for centre, others in neighbours.items():
        if len(others) == 3 and points[centre].symbol == KeypointType.VERTEX:
            ends = (i for i in others if len(neighbours[i]) == 1 and points[i].symbol == KeypointType.VERTEX)
            arms = [normalise_vector(points[end].position - points[centre].position) for end in ends]
            if len(arms) == 2 and (arms[0] * arms[1].conjugate()).real < THRESHOLDS.max_straight_cosine:
                return structure.mark_uncertain(IssueCode.POSSIBLE_ATTACHMENT)
    return structure


def flag_faint_stroke(structure: Structure, page: Page) -> Structure:
    """Mark `structure` as uncertain if the image of `page` has a line from an atom that its ink lacks.

    Loading omits a very faint line, because it could be a watermark or print on the reverse side.
    """
    drawing = structure.drawing
    bond_length = drawing and drawing.compute_bond_length()
    if structure.status is not Status.OK or not (drawing and bond_length) or page.stretch != 1:
        return structure
    atoms = np.array([drawing.points[index].position for index in drawing.get_bonded_points()])
    rays, min_level = bond_length * DIRECTIONS, THRESHOLDS.min_faint_level
    # One sample at the middle of each ray rejects nearly all of them.
    levels, ink = _sample_page(page, atoms[:, None] + rays / 2)
    atom_indices, ray_indices = np.nonzero((levels < levels.max(1, keepdims=True) - min_level) & (ink == 0))
    if not len(atom_indices):
        return structure
    starts, rays = atoms[atom_indices], rays[ray_indices]
    is_line = _measure_contrasts(page, starts, rays, RAY_FRACTIONS[:1])[:, 0] > min_level
    is_line[is_line] = (
        _measure_contrasts(page, starts[is_line], rays[is_line], RAY_FRACTIONS) > min_level
    ).all(1)
    if not is_line.any():
        return structure
    # The ruling of notepaper continues on the other side of the atom.
    opposite_rays = -rays[is_line, None] * DIRECTIONS[np.arange(-3, 4)]
    opposite_contrasts = _measure_contrasts(page, starts[is_line, None], opposite_rays, RAY_FRACTIONS)
    is_continued = ((opposite_contrasts > min_level / 2).mean(2) > 0.5).any(1)
    return structure if is_continued.all() else structure.mark_uncertain(IssueCode.FAINT_STROKE)


def _measure_contrasts(page: Page, starts: np.ndarray, rays: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """Return by how many levels `page` is darker at `fractions` of `rays` from `starts` than at both flanks.

    The last axis is that of `fractions`. The contrast is 0 at any ink.
    """
    offsets = fractions[:, None] + 1j * THRESHOLDS.faint_flank_bonds * CROSS_SECTION
    levels, ink = _sample_page(page, starts[..., None, None] + rays[..., None, None] * offsets)
    contrasts = np.minimum(levels[..., 0], levels[..., -1]) - levels[..., 1:-1].min(-1)
    return contrasts * ~ink.any(-1)


def _sample_page(page: Page, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the darkest channel of the image of `page`, and its ink, at the complex `positions`."""
    rows = positions.imag.astype(int).clip(0, len(page.ink) - 1)
    columns = positions.real.astype(int).clip(0, page.ink.shape[1] - 1)
    levels = page.image[rows, columns].astype(np.int16)
    return levels if page.image.ndim == 2 else reduce(np.minimum, np.moveaxis(levels, -1, 0)), page.ink[
        rows, columns
    ]
