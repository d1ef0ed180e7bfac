"""Runs the segmentation network over a page, at the scale that suits its structures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter

import cv2
import numpy as np
from onnxruntime import InferenceSession

from inkmol.core.arrays import Floats, Ink
from inkmol.core.geometry import AffineTransform, Box
from inkmol.detect.thresholds import THRESHOLDS
from inkmol.imaging.pyramid import SIZE_MULTIPLE, ImagePyramid, ScaledImage
from inkmol.models.layout_spec import NETWORK_FILE, OTHER, STRIDE, STRUCTURE, Element
from inkmol.models.manifest import PACKAGED_DIRECTORY, find_model
from inkmol.models.runtime import RuntimeOptions, open_session, to_input_tensor

MAX_INPUT_PIXELS = 4_000_000
BOND_LENGTH, FIRST_ELEMENT = 3, 4  # the network's channels after the classes


@dataclass(frozen=True, eq=False)
class SegmentationMap:
    """The network's output for `image`, on a grid whose cells are STRIDE pixels of `image` wide.

    `probabilities` is classes × rows × columns, and `bond_lengths` is rows × columns, in cells.
    `elements` holds the probabilities of each `Element`. `has_prose` means that only a PDF's graphics were
    segmented, and that all other cells are OTHER.
    """

    image: ScaledImage
    probabilities: Floats
    bond_lengths: Floats
    elements: Floats
    has_prose: bool = False

    @cached_property
    def to_page(self) -> AffineTransform:
        """The transform from cells to page pixels."""
        to_source = self.image.to_source
        return AffineTransform(to_source.origin, to_source.x_axis * STRIDE, to_source.y_axis * STRIDE)

    @property
    def cell_size_px(self) -> float:
        return STRIDE / self.image.scale

    @cached_property
    def cell_ink(self) -> Ink:
        return cv2.resize(self.image.ink, self.probabilities.shape[:0:-1], interpolation=cv2.INTER_AREA)

    @cached_property
    def foreground_mask(self) -> np.ndarray:
        return self.cell_ink > THRESHOLDS.cell_foreground_level

    @cached_property
    def other_mask(self) -> np.ndarray:
        """The cells of prose, plots, lines and anything else that is no structure or short text."""
        return self.probabilities[OTHER] > 0.5

    @cached_property
    def other_fraction(self) -> float:
        """The fraction of the ink that lies in `other_mask`."""
        return float(self.cell_ink[self.other_mask].sum() / max(self.cell_ink.sum(), 1))

    @cached_property
    def component_count(self) -> int:
        return count_components(self.image.ink)

    @property
    def is_sparse(self) -> bool:
        """Whether the page has too few connected components to be more than one figure."""
        return not self.has_prose and self.component_count < THRESHOLDS.sparse_component_count

    @cached_property
    def bond_range_px(self) -> tuple[float, float] | None:
        """The first and last octile of the bond lengths in pixels of `image`; None without a structure."""
        lengths = np.sort(self.bond_lengths[self.probabilities[STRUCTURE] > 0.7]) * STRIDE
        return (lengths[len(lengths) // 8], lengths[-1 - len(lengths) // 8]) if len(lengths) > 2 else None

    def get_mask(self, element: Element) -> np.ndarray:
        """Return the cells that probably belong to `element`."""
        return self.elements[element] > THRESHOLDS.element_probability

    def compute_cell_indices(self, image: ScaledImage) -> tuple[np.ndarray, np.ndarray]:
        """Return the row of cells at each row of `image`, and the column of cells at each of its columns."""
        to_cells, (height, width) = self.to_page.inverse, self.cell_ink.shape
        first, last = (
            to_cells(*image.to_source(*z)) for z in ((0.5, 0.5), np.array(image.ink.shape[::-1]) - 0.5)
        )
        columns, rows = map(np.linspace, first, last, image.ink.shape[::-1])
        return rows.astype(int).clip(0, height - 1), columns.astype(int).clip(0, width - 1)

    def upsample_cells(self, cells: np.ndarray, left: int, top: int, shape: tuple[int, ...]) -> np.ndarray:
        """Return the value in `cells` at each page pixel of the window of `shape` at (`left`, `top`)."""
        origin, step_x, step_y = self.to_page.origin, self.to_page.x_axis.real, self.to_page.y_axis.imag
        x, y = (left - origin.real + 0.5) / step_x - 0.5, (top - origin.imag + 0.5) / step_y - 0.5
        matrix = np.array(((1 / step_x, 0, x), (0, 1 / step_y, y)))
        return cv2.warpAffine(cells, matrix, shape[::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)


class LayoutSegmenter:
    """The packaged segmentation network. Its session opens on first use, which a plain crop never causes."""

    def __init__(self, options: RuntimeOptions) -> None:
        self._options = options

    @cached_property
    def _session(self) -> InferenceSession:
        return open_session(find_model(PACKAGED_DIRECTORY / "finder").path / NETWORK_FILE, self._options)

    def segment_page(self, pyramid: ImagePyramid, areas: Sequence[Box] | None = None) -> SegmentationMap:
        """Segment a thumbnail of `pyramid`, and rescale until the bond lengths suit the network.

        Unless `areas` is None, the page has only typed text outside them.
        """
        segment_image = partial(self._segment_image, areas=areas)
        result = segment_image(make_thumbnail(pyramid))
        for _ in range(THRESHOLDS.max_rescale_count):
            if 0.8 < (scale := _choose_next_scale(result, pyramid.ink.shape)) / result.image.scale < 1.25:
                break
            level_scale = 2.0 ** round(math.log2(scale))  # a pyramid level is much cheaper to resample
            scale = level_scale if 0.8 < level_scale / scale < 1.2 else scale
            result = segment_image(pyramid.resample(scale))
        if result.other_fraction > THRESHOLDS.cluttered_fraction and result.is_sparse:
            # Bonds that are too long for the network are classified as OTHER.
            scales = (result.image.scale / 2, result.image.scale / 4)
            images = (pyramid.resample(scale) for scale in scales if scale * min(pyramid.ink.shape) > 16)
            return min((result, *map(segment_image, images)), key=attrgetter("other_fraction"))
        return result

    def _segment_image(self, image: ScaledImage, areas: Sequence[Box] | None) -> SegmentationMap:
        if areas is None:
            output = self._run_inference(image.ink)
        else:
            output = np.zeros(
                (FIRST_ELEMENT + len(Element), *np.divmod(image.ink.shape, STRIDE)[0]), np.float32
            )
            output[OTHER] = output[BOND_LENGTH] = 1
            for box in _merge_areas(image, areas):
                rows, columns = Box(*(side / STRIDE for side in box)).to_slices()
                output[:, rows, columns] = self._run_inference(image.ink[box.to_slices()])
        return SegmentationMap(
            image, output[:BOND_LENGTH], output[BOND_LENGTH], output[FIRST_ELEMENT:], areas is not None
        )

    def _run_inference(self, ink: Ink) -> Floats:
        """Return the network's channels for `ink`, as probabilities and as a length in cells."""
        output = self._session.run(None, {"ink": to_input_tensor(ink)})[0][0]
        classes, elements = output[:BOND_LENGTH], output[FIRST_ELEMENT:]
        classes -= classes.max(0)
        np.exp(output[:FIRST_ELEMENT], out=output[:FIRST_ELEMENT])
        classes /= classes.sum(0)
        output[BOND_LENGTH] /= STRIDE
        elements[:] = 0.5 + 0.5 * np.tanh(elements / 2)  # the sigmoid, without overflow
        return output


def _merge_areas(image: ScaledImage, areas: Sequence[Box]) -> list[Box]:
    """Return disjoint boxes of `image`, with sides that the network accepts, around the page's `areas`."""
    boxes, (height, width) = list[Box](), image.ink.shape
    for area in areas:  # from the top, and never side by side
        corners = (
            image.to_source.inverse.transform_box(area).expand_by(THRESHOLDS.graphics_context_px).corners
        )
        aligned = np.round(np.divide(corners, SIZE_MULTIPLE)) * SIZE_MULTIPLE
        box = Box.from_corners(*aligned.clip(0, (width, height) * 2).tolist())
        if box.width and box.height:
            boxes.append(Box.from_union((boxes.pop(), box)) if boxes and box.y < boxes[-1].bottom else box)
    return boxes


def count_components(ink: Ink) -> int:
    """Return the number of connected components of the foreground of `ink`."""
    return cv2.connectedComponents(cv2.inRange(ink, THRESHOLDS.component_level, 255))[0] - 1


def make_thumbnail(pyramid: ImagePyramid) -> ScaledImage:
    """Return a small level of `pyramid`, wide enough that a long chain does not shrink to a line."""
    pixel_count, short_side = pyramid.ink.size, min(pyramid.ink.shape)
    scale = max(
        math.sqrt(THRESHOLDS.thumbnail_pixels / pixel_count), THRESHOLDS.min_thumbnail_side_px / short_side
    )
    scale = min(scale, math.sqrt(MAX_INPUT_PIXELS / pixel_count))
    return pyramid.resample(2.0 ** min(0, math.floor(math.log2(scale))))


def _choose_next_scale(result: SegmentationMap, shape: tuple[int, ...]) -> float:
    target = scale = result.image.scale
    page_scale = min(1.0, THRESHOLDS.page_side_px / max(shape))
    min_bond_px, max_bond_px = THRESHOLDS.bond_range_px
    if (bond_range_px := result.bond_range_px) is None:
        target = max(scale, page_scale)
    elif bond_range_px[0] < min_bond_px:
        target = scale * THRESHOLDS.target_bond_px / bond_range_px[0]
    elif bond_range_px[0] > max_bond_px:
        target = scale * 1.5 * THRESHOLDS.target_bond_px / bond_range_px[0]
    if bond_range_px and result.other_fraction > THRESHOLDS.cluttered_fraction:
        max_zoom = 2 * scale if result.is_sparse else 1
        target = max(target, min(page_scale, scale * max_bond_px / bond_range_px[1], max_zoom))
    if scale < page_scale / 2 < target:  # bond lengths from the thumbnail of a page are unreliable
        target = min(target, page_scale)
    return min(target, THRESHOLDS.max_scale, math.sqrt(MAX_INPUT_PIXELS / math.prod(shape)))
