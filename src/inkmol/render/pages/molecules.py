"""The structures on a page: whole molecules, small reactants, and the substituents of tables."""

from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from random import Random

import cv2
import numpy as np

from inkmol.core.drawing import KEYPOINT_TYPES, BondKind, Drawing, KeypointType
from inkmol.core.molecule_layout import Layout
from inkmol.render import lexicon
from inkmol.render.augmentation import augment_depiction, relabel_nodes
from inkmol.render.depiction import Depiction, Edge, Node, build_depiction
from inkmol.render.layout import LayoutFile
from inkmol.render.pages.sprite import BOND_LENGTH_PX, INSTANCE_COUNT, Sprite
from inkmol.render.picture import RenderedImage, render_augmented, render_depiction
from inkmol.render.style import DegradationType, Style, sample_style
from inkmol.render.training_styles import sample_thumbnail_style

MASK_THICKNESS_PX = round(0.38 * BOND_LENGTH_PX)  # of a structure's ground truth, along bonds and labels
FRAGMENT_ATOM_COUNTS = range(2, 15)


class MoleculeKind(Enum):
    ANY = auto()  # in any printed style, with rare notation
    PRODUCT = auto()  # in the style of journals
    REACTANT = auto()  # small, and often generic
    SUBSTITUENT = auto()  # small, with one or two marked or open bonds


@lru_cache(maxsize=6000)
def render_molecule_sprite(layouts: LayoutFile, kind: MoleculeKind, seed: int, is_held_out: bool) -> Sprite:
    """Render a structure of `kind` from `layouts`, determined by `seed`.

    `is_held_out` selects the validation split in place of the training split.
    """
    rng = Random(f"{kind.name}/{seed}/{is_held_out}")
    # The minimum favours small molecules, which are commoner on pages than in data sets.
    candidates = [layouts.sample_layout(rng, is_held_out) for _ in range(rng.choice((1, 1, 3, 12)))]
    layout = min(candidates, key=lambda layout: len(layout.atoms))
    image = render_augmented(layout, rng) if kind is MoleculeKind.ANY else _render_member(layout, kind, rng)
    image = image._replace(bond_length=image.drawing.compute_bond_length() or image.bond_length)
    ink, drawing, _ = image.rescale_sample(BOND_LENGTH_PX)
    mask = _rasterise_drawing(drawing, ink.shape)
    ground_truth = mask * np.uint16(BOND_LENGTH_PX * INSTANCE_COUNT + rng.randrange(INSTANCE_COUNT))
    # A copy releases the margins, which are larger than most structures.
    return Sprite(*map(np.copy, Sprite(ink, ground_truth).trim_margins()))


def _render_member(layout: Layout, kind: MoleculeKind, rng: Random) -> RenderedImage:
    """Render a member of a scheme or table: `layout`, or a fragment of it if `kind` is a small one."""
    style = sample_style(rng)
    if rng.random() < 0.7:
        style = replace(sample_thumbnail_style(rng), degradation=DegradationType.CLEAN, circles=False)
    depiction = build_depiction(layout, style, rng)
    if kind is MoleculeKind.REACTANT and rng.random() < 0.07:
        depiction = _build_alkyne(rng)
    elif kind is not MoleculeKind.PRODUCT:
        depiction = _cut_fragment(depiction, kind, rng)
    if kind is MoleculeKind.PRODUCT and rng.random() < 0.4:
        augment_depiction(depiction, style, rng)
    else:
        _relabel_terminal_nodes(depiction, style, rng)
    return render_depiction(depiction, style, rng)


def _build_alkyne(rng: Random) -> Depiction:
    """Return a horizontal alkyne, which is as thin as a line of text."""
    depiction = Depiction([Node(0j, lexicon.sample_end_group(rng))])
    depiction.add_node(Node(1 + 0j), 0)
    depiction.add_node(Node(2 + 0j), 1, BondKind.TRIPLE)
    if rng.random() < 0.6:
        depiction.add_node(Node(3 + 0j, lexicon.sample_end_group(rng)), 2)
    return depiction


def _relabel_terminal_nodes(depiction: Depiction, style: Style, rng: Random) -> None:
    sampling = replace(style.sampling, has_abbreviations=True, markush_probability=0.4)
    relabel_nodes(depiction, replace(style, sampling=sampling), rng, rate=rng.choice((0, 0.3, 0.8)))


def _cut_fragment(depiction: Depiction, kind: MoleculeKind, rng: Random) -> Depiction:
    """Return a small branch of `depiction` with its cut bond, or `depiction` if it has none."""
    bonds = [(edge.start, edge.end) for edge in depiction.edges if edge.kind is BondKind.SINGLE]
    bonds += [(end, start) for start, end in bonds]
    for root, first in rng.sample(bonds, len(bonds)):
        if len(branch := depiction.find_branch(root, first) or ()) in FRAGMENT_ATOM_COUNTS:
            break
    else:
        return depiction
    indices = {old: new for new, old in enumerate((root, *branch))}
    edges = (edge for edge in depiction.edges if edge.start in indices and edge.end in indices)
    rings, circled_rings = (
        [[indices[index] for index in ring] for ring in source if set(ring) <= indices.keys()]
        for source in (depiction.rings, depiction.circled_rings)
    )
    fragment = Depiction(
        [depiction.nodes[index] for index in indices],
        [Edge(indices[edge.start], indices[edge.end], edge.kind) for edge in edges],
        rings,
        circled_rings,
    )
    ends = [
        node
        for node, others in zip(fragment.nodes, fragment.get_neighbours(), strict=True)
        if len(others) == 1
    ]
    is_substituent = kind is MoleculeKind.SUBSTITUENT
    is_marked = is_substituent and rng.random() < 0.65
    for node in (ends[0], ends[-1])[: rng.choice((1, 1, 1, 2))]:
        labels = (
            ([], [], ["*"])
            if is_substituent
            else ([lexicon.sample_variable(rng)], lexicon.sample_end_group(rng))
        )
        node.parts, node.charge, node.attachment = [] if is_marked else rng.choice(labels), 0, is_marked
        node.is_oversampled = True  # exempts a bare end from relabelling
    return fragment


def _rasterise_drawing(drawing: Drawing, shape: tuple[int, ...]) -> np.ndarray:
    """Return a mask that is 1 on the bonds, labels and circle centres of `drawing`."""
    coordinates = np.array([point[:2] for point in drawing.points]).round().astype(np.int32)
    skipped_types = KEYPOINT_TYPES - {KeypointType.CIRCLE}
    dots = [(index, index) for index, point in enumerate(drawing.points) if point.symbol not in skipped_types]
    bonds = [bond[:2] for bond in drawing.bonds]
    paths = [coordinates[list(indices)] for indices in (*bonds, *drawing.labels, *dots)]
    return cv2.polylines(np.zeros(shape, np.uint8), paths, False, 1, MASK_THICKNESS_PX)
