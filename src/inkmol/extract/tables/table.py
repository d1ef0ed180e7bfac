"""The immutable value of one table."""

from collections.abc import Callable
from typing import NamedTuple, Self

from inkmol.chem import Structure
from inkmol.core.geometry import Box
from inkmol.extract.tables.thresholds import THRESHOLDS


class TableCell(NamedTuple):
    """The `text` of a cell, with its `confidence` (0 to 1), and the `Structure.index` of a drawing in it."""

    text: str
    box: Box
    confidence: float = 1.0
    structure_index: int | None = None

    @property
    def is_ambiguous(self) -> bool:
        """Whether the cell has several drawings or illegible text, or its drawing may be another row's."""
        return self.confidence <= THRESHOLDS.ambiguous_cell_confidence


class Table(NamedTuple):
    """Each of `rows` has one cell for each of `headers`, and a cell that spans rows is repeated in each.

    A merged header is joined to the headers below it, as in `IC50 (nM) JAK1`. `label_column` is the index of
    the column of compound labels. `title` and `footnotes` are the text above and below the table.
    `box` starts at the header, so a scaffold is above it. A continued table whose scaffold is not repeated
    has the `scaffolds` of an earlier page.
    """

    box: Box
    headers: tuple[str, ...]
    rows: tuple[tuple[TableCell, ...], ...]
    label_column: int | None = None
    title: str = ""
    footnotes: str = ""
    scaffolds: tuple[Structure, ...] = ()

    def transform_boxes(self, transform: Callable[[Box], Box]) -> Self:
        """Return a copy with `transform` applied to its own box and to those of its cells."""
        rows = (tuple(cell._replace(box=transform(cell.box)) for cell in row) for row in self.rows)
        return self._replace(box=transform(self.box), rows=tuple(rows))

    def rotate_upright(self, quarter_turns: int) -> Self:
        """Return a copy that is rotated clockwise about the origin by `quarter_turns`."""
        return self.transform_boxes(lambda box: box.rotate_upright(quarter_turns))
