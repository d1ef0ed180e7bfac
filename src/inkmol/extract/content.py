"""What one page contributes to its document."""

from typing import NamedTuple

from inkmol.chem import Structure
from inkmol.core.geometry import AffineTransform
from inkmol.core.text import TextSpan
from inkmol.detect.layout import Arrow
from inkmol.extract.detection import transform_structure
from inkmol.extract.tables.table import Table


class PageContent(NamedTuple):
    """The drawn `structures` of page `number`, in reading order, and what lies around them.

    It holds no pixels, so a worker can return it cheaply. Positions are in the pixels of `Page.ink`.
    The page is `quarter_turns` anticlockwise from upright. `ink_scale` and `is_in_points` are as in `Page`.
    `image_png` is the encoded page, if the crops of its reactions are needed.
    `exact_bond_lengths` has one length for each ChemDraw object, whose structures have no drawing.
    """

    number: int
    structures: tuple[Structure, ...]
    spans: tuple[TextSpan, ...] = ()
    tables: tuple[Table, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    plus_signs: tuple[complex, ...] = ()
    quarter_turns: int = 0
    ink_scale: tuple[float, float] = (1.0, 1.0)
    is_in_points: bool = False
    image_png: bytes = b""
    exact_bond_lengths: tuple[float, ...] = ()

    def to_input_units(self, structure: Structure) -> Structure:
        """Return `structure`, which is on this page, in the input's pixels, or in points for a PDF."""
        to_input = AffineTransform.from_scale(*self.ink_scale).inverse
        return transform_structure(structure, to_input, digits=2 if self.is_in_points else None)
