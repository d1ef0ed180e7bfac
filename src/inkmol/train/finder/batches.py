"""Training batches for the page finder: crops of synthetic pages, at every scale that it must handle."""

import math
from random import Random

import cv2
import numpy as np
import torch

from inkmol.core.geometry import Box
from inkmol.imaging.filters import make_square_kernel
from inkmol.models.layout_spec import BOND_LENGTH_RANGE_PX, STRIDE, Element
from inkmol.render.layout import LayoutFile
from inkmol.render.pages.compose import PageComposer
from inkmol.render.pages.molecules import MoleculeKind, render_molecule_sprite
from inkmol.render.pages.sprite import BOND_LENGTH_PX, INSTANCE_COUNT, Label, Sprite
from inkmol.train.task import Batch, BatchKey

CROP_SIZE_PX = 192
CROPS_PER_PAGE, CROPS_PER_FIGURE = 5, 3
MIN_BOND_LENGTH_PX = 2.0  # below BOND_LENGTH_RANGE_PX, only the absence and the size of structures are learnt
BOUNDARY_RADIUS_BONDS = 0.45
# Rendering a molecule is slow, so each is reused: steps sample from a slowly sliding window of each kind.
MOLECULE_WINDOW_SIZE, NEW_MOLECULES_PER_STEP = 600, 1
ELEMENT_LABELS = {
    Element.PROSE: (Label.PROSE, Label.PROSE),
    Element.FIGURE_TEXT: (Label.FIGURE_TEXT, Label.ANNOTATION),
    Element.RULING_LINE: (Label.RULING_LINE, Label.RULING_LINE),
    Element.PLUS_SIGN: (Label.PLUS_SIGN, Label.PLUS_SIGN),
    Element.ARROW: (Label.ARROW_SHAFT, Label.ARROW_HEAD),
    Element.ARROW_TAIL: (Label.ARROW_TAIL, Label.ARROW_TAIL),
    Element.ARROW_HEAD: (Label.ARROW_HEAD, Label.ARROW_HEAD),
}  # the first and last label of each


class FinderBatches:
    def __init__(self, layouts: LayoutFile) -> None:
        self.layouts = layouts

    def __getitem__(self, key: BatchKey) -> Batch:
        cv2.setNumThreads(1)
        rng, window_start = Random(key.seed), 0 if key.is_validation else key.step * NEW_MOLECULES_PER_STEP

        def sample_molecule(kind: MoleculeKind) -> Sprite:
            index = window_start + rng.randrange(MOLECULE_WINDOW_SIZE)
            return render_molecule_sprite(self.layouts, kind, index, key.is_validation)

        crops: list[dict[str, np.ndarray]] = []
        while len(crops) < key.size:
            composer, selector = PageComposer(sample_molecule, rng), rng.random()
            if selector < 0.45:
                page, count = composer.compose_crop(), 1
            elif selector < 0.83:
                page, count = composer.compose_figure(rng.uniform(20, 42) * BOND_LENGTH_PX), CROPS_PER_FIGURE
            else:
                page, count = composer.compose_page(), CROPS_PER_PAGE
            crops += [_sample_crop(page, rng) for _ in range(min(count, key.size - len(crops)))]
        return {name: torch.from_numpy(np.stack([crop[name] for crop in crops])) for name in crops[0]}


def _sample_crop(page: Sprite, rng: Random) -> dict[str, np.ndarray]:
    """Return a random crop of `page` with its targets."""
    log_range = math.log(MIN_BOND_LENGTH_PX), math.log(BOND_LENGTH_RANGE_PX[1])
    log_lengths = rng.triangular(*log_range, math.log(14)), rng.gauss(math.log(12), 0.25)
    scale = math.exp(rng.choice(log_lengths)) / BOND_LENGTH_PX
    side, half_sizes = CROP_SIZE_PX / scale, (page.width / 2, page.height / 2)
    x, y = (half + rng.uniform(-1, 1) * max(half - 0.4 * side, min(half, 0.1 * side)) for half in half_sizes)
    rows, columns = Box(x, y, 0, 0).expand_by(0.55 * side).to_slices()
    # Area resampling fades thin lines, as in real images.
    ink, labels = (layer[rows, columns] for layer in page)
    size = [max(1, round(length * scale)) for length in ink.shape[::-1]]
    ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    labels = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    angle = rng.choice((0, 0, 0, rng.gauss(0, 2))) + 90 * rng.choices(range(4), (18, 2.5, 0.3, 1.5))[0]
    centre = np.round([(x - columns.start) * scale, (y - rows.start) * scale])
    matrix = cv2.getRotationMatrix2D(centre.tolist(), angle, 1)
    matrix[:, 2] += CROP_SIZE_PX // 2 - centre
    ink = cv2.warpAffine(ink, matrix, (CROP_SIZE_PX,) * 2)
    labels = cv2.warpAffine(labels, matrix, (CROP_SIZE_PX,) * 2, flags=cv2.INTER_NEAREST)
    return {"ink": _degrade_ink(ink, rng), **_compute_targets(labels, scale)}


def _compute_targets(labels: np.ndarray, scale: float) -> dict[str, np.ndarray]:
    """Return each cell's class and element fractions in 255ths, and its log bond length in pixels.

    `labels` is the ground truth of a sprite that was resized by `scale`.
    """

    def pool_cells(layer: np.ndarray) -> np.ndarray:
        return cv2.resize(layer, (CROP_SIZE_PX // STRIDE,) * 2, interpolation=cv2.INTER_AREA)

    def compute_coverage(mask: np.ndarray) -> np.ndarray:
        # A thin element can cover little of a cell that still belongs to it.
        return cv2.convertScaleAbs(pool_cells(mask), alpha=1.6)

    is_structure = cv2.inRange(labels, INSTANCE_COUNT, np.iinfo(np.uint16).max)
    lengths = pool_cells((labels // INSTANCE_COUNT).astype(np.float32)) * scale * 255
    log_bond_length = np.log(np.maximum(lengths / np.maximum(pool_cells(is_structure), 1), 1))
    structure = compute_coverage(is_structure)
    text = np.minimum(compute_coverage(cv2.inRange(labels, *[Label.ANNOTATION] * 2)), 255 - structure)
    kernel = make_square_kernel(2 * max(2, round(BOUNDARY_RADIUS_BONDS * BOND_LENGTH_PX * scale)) + 1)
    highest = cv2.dilate(labels, kernel)
    lowest = cv2.erode(np.where(is_structure, labels, np.iinfo(np.uint16).max), kernel)
    masks = {element: cv2.inRange(labels, *bounds) for element, bounds in ELEMENT_LABELS.items()}
    masks[Element.BOUNDARY] = cv2.compare(lowest, highest, cv2.CMP_LT)
    return {
        "classes": np.stack((255 - text - structure, text, structure)),
        "log_bond_length": log_bond_length.astype(np.float16),
        "elements": np.stack([compute_coverage(masks[element]) for element in Element]),
    }


def _degrade_ink(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Apply random blur, gamma, contrast and speckle noise to `ink`."""
    if rng.random() < 0.2:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.9))
    gamma, gain = rng.uniform(0.7, 1.3), rng.uniform(0.8, 1.5)
    levels = np.linspace(0, 1, 256) ** gamma * 255 * gain * 255 / max(int(ink.max()), 60)
    ink = cv2.LUT(ink, levels.clip(0, 255).astype(np.uint8))
    if rng.random() < 0.25:
        numpy_rng = np.random.default_rng(rng.getrandbits(32))
        speckle_mask = numpy_rng.random(ink.shape, np.float32) < 10 ** rng.uniform(-4, -1.3)
        ink = np.maximum(ink, speckle_mask * np.uint8(rng.randint(30, 255)))
    return ink
