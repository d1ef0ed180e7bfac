"""A structure with its position on the page."""

from dataclasses import replace
from typing import NamedTuple, Self

from inkmol.chem import Structure
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.issues import IssueCode
from inkmol.detect.crops import Crop
from inkmol.detect.layout import StructureRegion


class StructureDetection(NamedTuple):
    """A `structure` in page pixels, and the `regions` that it was recognised from."""

    structure: Structure
    regions: tuple[StructureRegion, ...]

    @property
    def box(self) -> Box:
        return self.structure.box or Box.from_union(region.box for region in self.regions)

    @property
    def bond_length(self) -> float:
        return self.regions[0].bond_length

    def mark_uncertain(self, code: IssueCode, *arguments: str) -> Self:
        """Return a copy whose structure is marked uncertain with the issue `code` and its `arguments`."""
        return self._replace(structure=self.structure.mark_uncertain(code, *arguments))


def make_detection(structure: Structure, crop: Crop, bond_length: float) -> StructureDetection:
    """Return the detection of `structure`, which is in the pixels of `crop`, where no region was found."""
    structure = transform_structure(structure, AffineTransform(complex(crop.left, crop.top)))
    box = structure.box or Box(crop.left, crop.top, *crop.ink.shape[::-1])
    return StructureDetection(structure, (StructureRegion(0, box, bond_length),))


def transform_structure(
    structure: Structure, transform: AffineTransform, digits: int | None = None
) -> Structure:
    """Apply `transform` to the drawing and box of `structure`, rounding the box to `digits` decimals."""
    if transform == AffineTransform():
        return structure
    box, drawing = structure.box, structure.drawing
    if box is not None:
        left, top, right, bottom = (round(side, digits) for side in transform.transform_box(box).corners)
        box = Box(left, top, round(right - left, digits) or 1, round(bottom - top, digits) or 1)
    return replace(structure, box=box, drawing=drawing and drawing.transform_points(transform))
