"""Training batches for the graph model: crops of rendered and of labelled images."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
import torch

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import Drawing
from inkmol.imaging.circles import find_ink_holes
from inkmol.imaging.pyramid import rotate_sample
from inkmol.models import graph_spec
from inkmol.models.graph_spec import BORDER_PX, SCALE_ESTIMATOR_STRIDE
from inkmol.models.sparse_cells import compute_active_cells
from inkmol.render.layout import LayoutFile
from inkmol.render.picture import RenderedImage, render_training_sample
from inkmol.render.sampling import sample_bernoulli
from inkmol.train.graph.augment import AUGMENTATION_MARGIN_PX, augment_crop
from inkmol.train.graph.targets import make_heatmap, make_pair_targets, make_point_targets
from inkmol.train.task import Batch, BatchKey

CROP_SIZE_PX, SCALE_CROP_SIZE_PX = 160, 96  # for the backbone and for the scale estimator
BOND_LENGTHS_PX = (20, 54, 27)  # minimum, maximum (the largest magnification of an R-group label) and mode
DILATION_CHOICES = (*[graph_spec.NARROW_DILATION_CELLS] * 2, graph_spec.WIDE_DILATION_CELLS)
POINT_JITTER_PX = 0.6  # the typical offset of a detected peak from the true point
ROTATION_WEIGHTS = (92, 2.2, 3.6, 2.2)  # for 0 to 3 quarter turns
RENDERING_ATTEMPT_COUNT = 3

log = logging.getLogger(__name__)


@dataclass
class GraphBatches:
    """A `BatchSource` that takes `labelled_fraction` of its training crops from `labelled_images`.

    Of those, `augmented_fraction` are distorted.
    Point positions ("xy") refer to one tall image, in which the batch's crops are stacked from top to bottom.
    """

    layouts: LayoutFile
    labelled_images: Sequence[RenderedImage]
    labelled_fraction: float
    augmented_fraction: float = 0.0

    def __getitem__(self, key: BatchKey) -> Batch:
        cv2.setNumThreads(1)
        rng = Random(key.seed)
        numpy_rng = np.random.default_rng(rng.getrandbits(32))
        arrays: dict[str, list[np.ndarray]] = defaultdict(list)
        for name in ("pairs", "links"):  # rotated crops add none, and every crop may be rotated
            arrays[name].append(np.zeros((0, 2), np.int64))
        for index in range(key.size):
            ink, drawing = self._sample_crop(rng, key.is_validation)
            quarter_turns = rng.choices(range(graph_spec.ROTATION_COUNT), ROTATION_WEIGHTS)[0]
            ink, drawing = rotate_sample(ink, drawing, quarter_turns)
            xy = _get_positions(drawing)
            visible = np.flatnonzero(((xy > BORDER_PX) & (xy < CROP_SIZE_PX - BORDER_PX)).all(1))
            pairs, links = make_pair_targets(drawing, visible, xy, rng)
            if not quarter_turns:
                arrays["pairs"].append(pairs + sum(map(len, arrays["xy"])))
                arrays["links"].append(links)
            jitter = numpy_rng.normal(0, POINT_JITTER_PX, (len(visible), 2))
            arrays["xy"].append((xy[visible] + jitter + (0, index * CROP_SIZE_PX)).astype(np.float32))
            arrays["points"].append(make_point_targets(drawing, quarter_turns)[visible])
            arrays["ink"].append(ink[None])
            dilation = rng.choice(DILATION_CHOICES)
            arrays["active_cells"].append(compute_active_cells(ink, find_ink_holes(ink), dilation)[None])
            arrays["heatmap"].append(make_heatmap(xy, CROP_SIZE_PX)[None])
        for _ in range(math.ceil(key.size / 16)):
            image = self._sample_labelled_image(rng, key.is_validation)
            image = image or self._render_image(rng, key.is_validation)
            for _ in range(4):
                for name, array in _sample_scale_crop(image, rng).items():
                    arrays[name].append(array[None])
        return {name: torch.from_numpy(np.concatenate(chunks)) for name, chunks in arrays.items()}

    def _sample_labelled_image(self, rng: Random, is_validation: bool) -> RenderedImage | None:
        """Return one of `labelled_images` with probability `labelled_fraction`, except for validation."""
        is_labelled = not is_validation and rng.random() < self.labelled_fraction and self.labelled_images
        return rng.choice(self.labelled_images) if is_labelled else None

    def _sample_crop(self, rng: Random, is_validation: bool) -> tuple[Ink, Drawing]:
        bond_length = math.exp(rng.triangular(*map(math.log, BOND_LENGTHS_PX)))
        if image := self._sample_labelled_image(rng, is_validation):
            if not sample_bernoulli(self.augmented_fraction, rng):
                return _crop_image(image, bond_length, CROP_SIZE_PX, rng)
            crop = _crop_image(image, bond_length, CROP_SIZE_PX + 2 * AUGMENTATION_MARGIN_PX, rng)
            return augment_crop(RenderedImage(*crop, bond_length), rng)[:2]
        image = self._render_image(rng, is_validation, CROP_SIZE_PX / bond_length)
        return _crop_image(image, bond_length, CROP_SIZE_PX, None)

    def _render_image(
        self, rng: Random, is_validation: bool, crop_size: float | None = None
    ) -> RenderedImage:
        """Render a random layout. Random geometry can degenerate, so a failure is logged and resampled."""
        for _ in range(RENDERING_ATTEMPT_COUNT - 1):
            try:
                return render_training_sample(self.layouts.sample_layout(rng, is_validation), rng, crop_size)
            except (ArithmeticError, LookupError, ValueError, StopIteration, cv2.error):
                log.warning("Resampling an image that could not be rendered", exc_info=True)
        return render_training_sample(self.layouts.sample_layout(rng, is_validation), rng, crop_size)


def _crop_image(
    image: RenderedImage, bond_length: float, size: int, rng: Random | None
) -> tuple[Ink, Drawing]:
    """Rescale `image` to `bond_length` pixels per bond, and crop a square of `size` pixels.

    The square is near a random point, or at the centre if `rng` is None.
    """
    ink, drawing, _ = image.rescale_sample(bond_length)
    x, y = ink.shape[1] / 2, ink.shape[0] / 2
    if rng:
        point = rng.choice(drawing.points)
        sigma = min(size, CROP_SIZE_PX) / 6
        x, y = point.x + rng.gauss(0, sigma), point.y + rng.gauss(0, sigma)
    left, top = round(x - size / 2), round(y - size / 2)
    translation = np.array([[1, 0, -left], [0, 1, -top]], np.float32)
    ink = cv2.warpAffine(ink, translation, (size, size), flags=cv2.INTER_NEAREST)
    return ink, drawing.transform_points(lambda x, y: (x - left, y - top))


def _sample_scale_crop(image: RenderedImage, rng: Random) -> dict[str, np.ndarray]:
    """Return a sample for the scale estimator: a crop, its cells near bonded points, and log bond length."""
    log_bond_length = rng.uniform(*map(math.log, graph_spec.SCALE_ESTIMATOR_RANGE_PX))
    ink, drawing = _crop_image(image, math.exp(log_bond_length), SCALE_CROP_SIZE_PX, rng)
    xs, ys = _get_positions(drawing)[[index for bond in drawing.bonds for index in bond[:2]]].T
    centres = (np.arange(SCALE_CROP_SIZE_PX // SCALE_ESTIMATOR_STRIDE) + 0.5) * SCALE_ESTIMATOR_STRIDE
    distances = np.hypot(centres[:, None, None] - ys, centres[:, None] - xs).min(2, initial=1e9)
    structure_mask = distances < 0.6 * math.exp(log_bond_length) + SCALE_ESTIMATOR_STRIDE / 2
    quarter_turns = rng.choice((0, 0, 0, 1, 3))
    return {
        "scale_ink": np.rot90(ink, quarter_turns),
        "scale_mask": np.rot90(structure_mask, quarter_turns).astype(np.float32),
        "log_bond_length": np.array(log_bond_length, np.float32),
    }


def _get_positions(drawing: Drawing) -> Floats:
    return np.array([point[:2] for point in drawing.points], np.float32).reshape(-1, 2)
