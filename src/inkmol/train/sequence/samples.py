"""Training samples for a sequence model, rendered on demand or loaded from labelled directories."""

import logging
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import PLACEHOLDER
from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.targets import make_layout_target
from inkmol.recognise.sequence.notation.tokens import Tokeniser, map_tokens_to_atoms
from inkmol.recognise.sequence.notation.traversal import Z_OFFSETS
from inkmol.recognise.sequence.resize import find_foreground_patches, resize_image, stack_images
from inkmol.render.layout import LayoutFile
from inkmol.train.sequence.augment import augment_geometry, augment_pixels
from inkmol.train.sequence.config import AugmentationConfig, SequenceConfig
from inkmol.train.sequence.drawing import draw_molecule
from inkmol.train.task import BatchKey

if TYPE_CHECKING:
    from inkmol.train.sequence.molecules import MoleculeSource
    from inkmol.train.sequence.row_index import RowIndex

SYMBOLS = "C N O S F Cl Br I P B Si H R X Y Z".split()  # all other symbols share one more class
INDEX_CHARACTERS, INDEX_LENGTH = "0123456789abcdef", 3
# For the symbol, degree, hydrogen count and charge, then each character of an R-group's index, or none.
ATOM_CLASS_COUNTS = [len(SYMBOLS) + 1, 5, 4, 3, *[len(INDEX_CHARACTERS) + 1] * INDEX_LENGTH]
TOPOLOGY_CLASS_COUNTS = [3, 3]  # for the wedge that starts at the atom, and the count of its rings
MIN_ATOM_COUNT, MODAL_ATOM_FRACTION = 5, 0.45  # of the triangular distribution of fresh layouts' sizes
ATOM_RANGE_WIDTH = 0.1  # relative, on either side of a pool's atom count
MAX_IMAGE_SHAPE_BONDS = 18, 36  # a larger image would inflate the padding of its batch
PATCH_PX, MAX_PATCHES_PER_ATOM = 16, 4.5  # likewise
LOG_SCALE_STD = 0.08  # simulates the error of the bond length that is estimated at inference
MAX_RENDER_ATTEMPTS = 2000
TOKEN_COUNT_SAMPLE_SIZE = 500
NO_POSITIONS = np.zeros((0, 2), np.float32)
RENDERING_ERRORS = ValueError, RuntimeError, ArithmeticError, LookupError, StopIteration, cv2.error

log = logging.getLogger(__name__)


class Sample(NamedTuple):
    ink: Ink
    tokens: list[int]
    atom_positions: Floats = NO_POSITIONS  # in the text's atom order; empty if unknown, like the next two
    atom_classes: Sequence[tuple[int, ...]] = ()
    token_atoms: Sequence[int] = ()  # the atom index at each token


class SampleSource:
    def __init__(
        self, config: SequenceConfig, layouts: "LayoutFile | MoleculeSource | None", rows: "RowIndex | None"
    ) -> None:
        self.config, self.layouts, self.rows = config, layouts, rows
        self.tokeniser = Tokeniser(config.model.notation)

    def generate_sample(self, key: BatchKey, sample_index: int, rng: Random) -> Sample:
        """Return a sample for the batch `key`. `sample_index` selects the row, if it comes from a directory.

        Raises ValueError if no usable molecule is found in MAX_RENDER_ATTEMPTS.
        """
        data, augment = self.config.data, AugmentationConfig() if key.is_validation else self.config.augment
        fraction = 1.0 if key.is_validation and data.validation else data.labelled_share * data.has_images
        if self.rows and (not self.layouts or rng.random() < fraction):
            ink, bond_length, tokens = self.rows.load_row(sample_index, key.is_validation)
            ink, _ = augment_geometry(ink, NO_POSITIONS, augment, rng)
            resized = resize_image(ink, self.config.model.framing, bond_length)
            return Sample(augment_pixels(resized.ink, augment, rng), tokens)
        for _ in range(MAX_RENDER_ATTEMPTS):
            try:
                if sample := self._render_sample(self._sample_layout(key, rng), augment, rng):
                    return sample
            except RENDERING_ERRORS as error:  # one unusual molecule must not end a long run
                log.warning("Skipping a molecule that cannot be rendered: %r", error)
        raise ValueError("too few molecules fit model.notation, model.max_tokens and data.longer_than")

    def count_tokens(self) -> dict[int, int]:
        """Return each token's count in the training data; for rendered data, an estimate for one epoch."""
        if self.rows and not self.layouts:
            return self.rows.count_tokens()
        key, rng = BatchKey("counting", self.config.aids.growing_steps, 1), Random(0)
        samples = (self.generate_sample(key, index, rng) for index in range(TOKEN_COUNT_SAMPLE_SIZE))
        counts = Counter(token for sample in samples for token in sample.tokens)
        return {token: counts[token] * len(self.layouts or ()) // TOKEN_COUNT_SAMPLE_SIZE for token in counts}

    def _sample_layout(self, key: BatchKey, rng: Random) -> Layout | None:
        """Return a layout that the curriculum allows at `key`, or None.

        The fresh layouts of a training `key` have similar sizes, so that its batches need little padding.
        """
        assert self.layouts
        data, aids = self.config.data, self.config.aids
        progress = 1.0 if key.is_validation else min(1.0, (key.step + 1) / (aids.growing_steps + 1))
        limit = data.max_atoms * progress + aids.first_atoms * (1 - progress)
        if isinstance(self.layouts, LayoutFile):
            layout = self.layouts.sample_layout(rng, key.is_validation)
            return layout if len(layout.atoms) <= limit else None
        size_rng = rng if key.is_validation else Random(f"size/{key.seed}")
        count = size_rng.triangular(min(MIN_ATOM_COUNT, limit), limit, limit * MODAL_ATOM_FRACTION)
        atom_range = count * (1 - ATOM_RANGE_WIDTH), min(limit, count * (1 + ATOM_RANGE_WIDTH))
        return self.layouts.sample_layout(rng, key.is_validation, atom_range)

    def _render_sample(
        self, layout: Layout | None, augment: AugmentationConfig, rng: Random
    ) -> Sample | None:
        """Render `layout`. Return None without one, or if its image or its text is unusable."""
        if layout is None:
            return None
        config, spec = self.config, self.config.model
        image = draw_molecule(layout, config.data, rng)
        layout, xy = image.layout, image.xy
        ink, xy = augment_geometry(image.ink, xy, augment, rng)
        resized = resize_image(ink, spec.framing, image.bond_length * rng.lognormvariate(0, LOG_SCALE_STD))
        max_shape = np.multiply(MAX_IMAGE_SHAPE_BONDS, spec.framing.bond_length or np.inf)
        is_oversized = (resized.ink.shape > max_shape).any()
        is_textured = config.data.fresh_layouts and _has_textured_background(resized.ink, len(layout.atoms))
        if is_oversized or is_textured:
            return None
        xy = resized.transform_position(xy)
        positions = xy.view(np.complex64)[:, 0].tolist()
        target = make_layout_target(
            layout, positions, spec.notation, drawing_order=spec.drawing_order, has_circles=image.has_circles
        )
        if not target or not (tokens := config.encode_label(target.text, self.tokeniser)):
            return None
        ink = augment_pixels(resized.ink, augment, rng)
        if not target.atoms:
            return Sample(ink, tokens)
        classes = _classify_atoms(layout)
        for _, (label_atom, *hidden_atoms) in image.abbreviations:
            for atom in hidden_atoms:
                classes[atom] = classes[label_atom]
        token_atoms = map_tokens_to_atoms(self.tokeniser.split(target.text), spec.notation)
        return Sample(ink, tokens, xy[target.atoms], [classes[atom] for atom in target.atoms], token_atoms)


def _has_textured_background(ink: Ink, atom_count: int) -> bool:
    """Return whether `ink` has far more foreground tokens than `atom_count` atoms can explain."""
    patch_count = int(find_foreground_patches(stack_images([ink], PATCH_PX), PATCH_PX).sum())
    return patch_count > MAX_PATCHES_PER_ATOM * (atom_count + 5)


def _classify_atoms(layout: Layout) -> list[tuple[int, ...]]:
    """Return each atom's targets for the auxiliary loss, in the order of both lists of class counts."""
    degrees = Counter(atom_index for bond in layout.bonds for atom_index in bond[:2])
    wedges = {start: 1 + (Z_OFFSETS[kind] > 0) for start, _, kind in layout.bonds if kind in Z_OFFSETS}
    ring_counts, classes = Counter(atom_index for ring, _ in layout.rings for atom_index in ring), []
    for atom_index, (_, _, name, hydrogen_count, charge, _) in enumerate(layout.atoms):
        symbol, suffix = (name[0], name[1:]) if PLACEHOLDER.fullmatch(name) else (name, "")
        symbol_class = SYMBOLS.index(symbol) if symbol in SYMBOLS else len(SYMBOLS)
        counts = min(degrees[atom_index], 4), min(hydrogen_count, 3)
        characters = (1 + INDEX_CHARACTERS.find(char) for char in suffix.ljust(INDEX_LENGTH)[:INDEX_LENGTH])
        topology = wedges.get(atom_index, 0), min(ring_counts[atom_index], 2)
        classes.append((symbol_class, *counts, 1 + (charge > 0) - (charge < 0), *characters, *topology))
    return classes
