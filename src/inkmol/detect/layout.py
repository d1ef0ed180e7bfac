"""The immutable result of layout detection. Boxes, positions and bond lengths are in page pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkmol.core.geometry import Box
from inkmol.detect.segmentation import SegmentationMap
from inkmol.load import Page


class StructureRegion(NamedTuple):
    """Connected cells of the class STRUCTURE, which have `region_id` in `PageLayout.region_ids`."""

    region_id: int
    box: Box
    bond_length: float


class TextRegion(NamedTuple):
    """Short text, such as a caption, a counter-ion or a reagent, `distance_bonds` from the `nearest` region.

    `is_owned` text is cropped with that region, since only background lies between them.
    `ends_prose` text continues a line of prose, and `is_at_arrow` text holds reaction conditions.
    """

    box: Box
    nearest: StructureRegion
    distance_bonds: float
    is_owned: bool = False
    ends_prose: bool = False
    is_at_arrow: bool = False


class Arrow(NamedTuple):
    """An arrow from `tail` through its `bends` to `head`. An equilibrium `is_reversible`."""

    tail: complex
    head: complex
    bends: tuple[complex, ...] = ()
    is_reversible: bool = False


@dataclass(frozen=True, eq=False)
class PageGraphics:
    """The symbols and lines of `page`.

    `ruling_lines` are horizontal or vertical. A branching arrow is one of `arrows` for each tail and head.
    """

    page: Page
    arrows: tuple[Arrow, ...] = ()
    plus_signs: tuple[complex, ...] = ()
    ruling_lines: tuple[Box, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class PageLayout(PageGraphics):
    """Adds the regions of `page`, and read-only arrays with one value for each cell of `segmentation`.

    `region_ids` holds the structure region that covers a cell, and `owner_ids` the one that its ink is
    cropped with; 0 is none. The masks mark the cells of ruling lines, of arrows and of text.
    """

    segmentation: SegmentationMap
    structure_regions: tuple[StructureRegion, ...]
    text_regions: tuple[TextRegion, ...]
    region_ids: np.ndarray
    owner_ids: np.ndarray
    ruling_mask: np.ndarray
    arrow_mask: np.ndarray
    text_mask: np.ndarray

    def __post_init__(self) -> None:
        for array in (self.region_ids, self.owner_ids, self.ruling_mask, self.arrow_mask, self.text_mask):
            array.flags.writeable = False
