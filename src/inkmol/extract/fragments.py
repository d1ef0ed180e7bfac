"""Decides whether a prediction holds several molecules, and splits its ink among them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import cv2
import numpy as np
from rdkit import Chem

from inkmol.chem import Structure
from inkmol.chem.counterions import is_counterion
from inkmol.chem.cxsmiles_features import connect_variations
from inkmol.core.arrays import Ink
from inkmol.core.components import find_connected_components
from inkmol.core.drawing import Drawing, KeypointType
from inkmol.core.geometry import intersects_segment
from inkmol.detect.crops import Crop
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.imaging.drawing_mask import MaskStyle, rasterise_drawing
from inkmol.imaging.filters import make_square_kernel

MAX_SAMPLED_PIXELS = 5000
EXPLAINED_STYLE = MaskStyle(
    single_bond_width=0.3, other_bond_width=0.6, default_radius=0.4, radii={KeypointType.VERTEX: 0}
)


def has_multiple_molecules(structure: Structure) -> bool:
    """Return whether `structure` has two or more drawn molecules, and nothing makes them one substance."""
    if "." not in structure.smiles:
        return False
    mols = Chem.GetMolFrags(
        connect_variations(Chem.Mol(structure.packed_mol)), asMols=True, sanitizeFrags=False
    )
    distinct = list({Chem.MolToSmiles(mol): mol for mol in mols}.values())
    molecules = [mol for mol in distinct if mol.GetNumAtoms() >= THRESHOLDS.min_molecule_atom_count]
    has_unrelated = bool(molecules) and not any(
        all(mol is parent or is_counterion(mol, parent) for mol in molecules) for parent in molecules
    )
    if not (drawing := structure.drawing):
        return has_unrelated
    if len(fragments := _find_fragments(drawing)) < 2:
        return False
    if any(_find_plus_signs(drawing, fragments)):
        return True
    if {KeypointType.OPEN, KeypointType.CLOSE} <= {point.symbol for point in drawing.points}:
        return False
    if math.gcd(*Counter(map(Chem.MolToSmiles, mols)).values()) > 1:
        return True  # one substance, drawn more than once
    charges = [Chem.GetFormalCharge(mol) for mol in distinct]
    cation_count, anion_count = sum(charge > 0 for charge in charges), sum(charge < 0 for charge in charges)
    if cation_count == 1 and all(charges) and not sum(map(Chem.GetFormalCharge, mols)):
        return False  # one cation and its anions
    # A dot that no typed counter-ion accounts for joins two drawn molecules.
    dot_count = sum(drawing.get_label_text(label).startswith("·") for label in drawing.labels)
    is_joined = max(len(distinct) - len(fragments), 0) < dot_count < len(fragments)
    return not is_joined and (has_unrelated or min(cation_count, anion_count) > 1)


def has_adjacent_fragments(drawing: Drawing) -> bool:
    """Return whether two fragments of `drawing` are so close that a missing bond could join them."""
    max_distance = THRESHOLDS.max_missing_bond_bonds * (drawing.compute_bond_length() or 0)
    pairs = combinations(_find_fragments(drawing), 2)
    return any(np.abs(first[:, None] - second).min() < max_distance for first, second in pairs)


def is_reaction_plus(distances: Sequence[float], min_distance: float) -> bool:
    """Tell a reaction's plus sign from a charge by its `distances` to the molecules, nearest first.

    A reaction's plus sign is further than `min_distance`, in the same unit, from every molecule.
    """
    is_between = len(distances) > 1 and distances[1] < THRESHOLDS.max_plus_distance_ratio * distances[0]
    return is_between and distances[0] > min_distance


def split_crop(crop: Crop, drawing: Drawing) -> list[Crop]:
    """Return one crop for each molecule of `drawing`, or none if it has only one.

    `drawing` is in the pixels of `crop`. Each connected component goes whole to the nearest molecule.
    """
    ink, bond_length, fragments = crop.ink, drawing.compute_bond_length() or 1, _find_fragments(drawing)
    dilated = cv2.dilate(ink, make_square_kernel(round(0.15 * bond_length) | 1))
    unexplained = dilated & ~rasterise_drawing(np.zeros_like(ink), drawing, bond_length, EXPLAINED_STYLE)
    for first, second in combinations(range(len(fragments)), 2):
        pair = fragments[first], fragments[second]
        if all(map(len, pair)) and _has_connecting_stroke(*pair, dilated, unexplained, bond_length):
            fragments[first], fragments[second] = pair[0][:0], np.concatenate(pair)
    fragments = [fragment for fragment in fragments if len(fragment) >= THRESHOLDS.min_molecule_atom_count]
    if len(fragments) < 2:
        return []
    count, labels = cv2.connectedComponents(cv2.inRange(ink, 1, 255))
    foreground = np.flatnonzero(ink)
    first_pixels = foreground[np.unique(labels.ravel()[foreground], return_index=True)[1]]
    samples = np.concatenate((foreground[:: max(1, len(foreground) // MAX_SAMPLED_PIXELS)], first_pixels))
    positions = samples % ink.shape[1] + 1j * (samples // ink.shape[1])
    nearest = np.argmin([np.abs(positions[:, None] - fragment).min(1) for fragment in fragments], 0)
    votes = np.zeros((count, len(fragments)))
    np.add.at(votes, (labels.ravel()[samples], nearest), 1)
    component_owners = votes.argmax(1)
    for sign in _find_plus_signs(drawing, fragments):
        x, y = int(sign.real), int(sign.imag)
        component_owners[labels[y - 1 : y + 2, x - 1 : x + 2]] = -1
    owners, crops = component_owners[labels], []
    kernel = make_square_kernel(round(2 * THRESHOLDS.min_isolation_bonds * bond_length) | 1)
    for index in range(len(fragments)):
        part = ink * (owners == index)
        is_isolated = not cv2.dilate(part, kernel)[(ink > part) & (owners >= 0)].any()
        crops.append(crop._replace(ink=part, is_isolated=is_isolated))
    return crops


def _find_plus_signs(drawing: Drawing, fragments: list[np.ndarray]) -> Iterator[complex]:
    for label in (label for label in drawing.labels if drawing.get_label_text(label) == "+"):
        position = drawing.points[label[0]].position
        distances = sorted(np.abs(fragment - position).min() for fragment in fragments)
        if is_reaction_plus(
            distances, THRESHOLDS.min_plus_to_atom_bonds * (drawing.compute_bond_length() or 1)
        ):
            yield position


def _has_connecting_stroke(
    first: np.ndarray, second: np.ndarray, ink: Ink, unexplained: Ink, bond_length: float
) -> bool:
    """Return whether straight `ink` joins any positions in `first` and `second`, as a missed bond would.

    Some of it must be `unexplained`, since a line can also run through the letters of two long labels.
    """
    pairs = np.argwhere(np.abs(first[:, None] - second) < THRESHOLDS.max_missed_stroke_bonds * bond_length)
    starts, ends = first[pairs[:, 0], None], second[pairs[:, 1], None]
    samples = starts + (ends - starts) * np.linspace(0.25, 0.75, 9)
    rows = samples.imag.astype(int).clip(0, len(ink) - 1)
    pixels = rows, samples.real.astype(int).clip(0, ink.shape[1] - 1)
    return bool((ink[pixels].all(1) & ((unexplained[pixels] > 0).mean(1) > 0.3)).any())


def _find_fragments(drawing: Drawing) -> list[np.ndarray]:
    positions = np.array([point.position for point in drawing.points])
    return [positions[indices] for indices in find_fragment_indices(drawing)]


def find_fragment_indices(drawing: Drawing) -> list[list[int]]:
    """Return the point indices of each connected fragment of `drawing` that has a bond."""
    positions, bonds = [point.position for point in drawing.points], [bond[:2] for bond in drawing.bonds]
    edges = bonds + [pair for label in drawing.labels for pair in pairwise(label)]
    degrees = Counter(end for bond in bonds for end in bond)
    # A bond that ends inside a ring is attached to the ring whose bond it crosses.
    free_end_types = (KeypointType.VERTEX, KeypointType.CIRCLE)
    for start, end in bonds:
        if any(degrees[i] == 1 and drawing.points[i].symbol in free_end_types for i in (start, end)):
            segment = positions[start], positions[end]
            edges += [
                (start, a) for a, b in bonds if intersects_segment(*segment, positions[a], positions[b])
            ]
    neighbours = defaultdict(list)
    for start, end in edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    return find_connected_components((start for start, _ in bonds), neighbours.__getitem__)
