"""The text, drawings and ruling lines that tables are made of, in the coordinates of the upright page."""

import re
import statistics
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from rdkit import Chem

from inkmol.chem import Structure
from inkmol.chem.cxsmiles_features import get_variations
from inkmol.chem.markush.enumeration import list_variables
from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.extract.tables.thresholds import THRESHOLDS


class Element(NamedTuple):
    """A span of `text`, or a drawn `structure`."""

    box: Box
    text: str = ""
    confidence: float = 1.0
    is_bold: bool = False
    structure: Structure | None = None

    @property
    def centre_x(self) -> float:
        return self.box.x + self.box.width / 2

    @property
    def centre_y(self) -> float:
        return self.box.y + self.box.height / 2

    @property
    def is_prose(self) -> bool:
        return len(re.findall(r"\S*[^\W\d]{2}\S*", self.text)) >= THRESHOLDS.min_prose_word_count


type Cell = list[Element]
type Grid = list[list[Cell]]  # by row and column


class Rulings(NamedTuple):
    """The `horizontal` and `vertical` ruling lines of a page."""

    horizontal: tuple[Box, ...] = ()
    vertical: tuple[Box, ...] = ()

    def find_horizontal(self, x: float, first_y: float, second_y: float) -> list[Box]:
        """Return the lines that pass `x` between `first_y` and `second_y`, from the top."""
        top, bottom = (first_y, second_y) if first_y < second_y else (second_y, first_y)
        lines = [
            line
            for line in self.horizontal
            if top < line.y + line.height / 2 < bottom and line.x < x < line.x + line.width
        ]
        return sorted(lines, key=attrgetter("y"))

    def find_full_width(self, extent: Box, top: float, bottom: float) -> list[Box]:
        """Return the lines between `top` and `bottom` that cross nearly all of `extent`, from the top."""
        min_overlap = THRESHOLDS.min_full_width_fraction * extent.width
        lines = self.find_horizontal(extent.centre.real, top, bottom)
        return [line for line in lines if -line.compute_gaps(extent)[0] > min_overlap]


def make_elements(
    spans: Iterable[TextSpan], structures: Iterable[Structure], quarter_turns: int
) -> list[Element]:
    """Return `spans` and `structures` of a page that is rotated by `quarter_turns`, from the top."""
    elements = [Element(s.box, s.text, s.confidence, bool(s.bold_text)) for s in spans if s.text.strip()]
    elements += [Element(structure.box, structure=structure) for structure in structures if structure.box]
    upright = (element._replace(box=element.box.rotate_upright(quarter_turns)) for element in elements)
    return sorted(upright, key=lambda element: element.box.y)


def make_rulings(lines: Iterable[Box], quarter_turns: int) -> Rulings:
    """Sort the `lines` of a page that is rotated by `quarter_turns` by their upright direction."""
    boxes = [line.rotate_upright(quarter_turns) for line in lines]
    return Rulings(
        tuple(box for box in boxes if box.width > box.height),
        tuple(box for box in boxes if box.width <= box.height),
    )


def count_attachments(structure: Structure) -> int:
    """Return the number of bonds of `structure` that a wavy line, a dashed line or an asterisk cuts off."""
    if "*" not in structure.smiles:
        return 0
    mol = Chem.Mol(structure.packed_mol)
    unnamed = {atom.GetIdx() for atom in find_dummy_atoms(mol) if not atom.HasProp(NAME_PROPERTY)}
    return len(unnamed - {dummy for dummy, _ in get_variations(mol)})


def has_attachment(structure: Structure) -> bool:
    """Return whether `structure` is drawn as a substituent, with a bond that is cut off."""
    return count_attachments(structure) > 0


def is_scaffold(structure: Structure) -> bool:
    """Return whether `structure` is drawn with variables, and is no substituent."""
    return bool(list_variables(structure)) and not has_attachment(structure)


def get_bounds(elements: Iterable[Element]) -> Box:
    """Return the bounding box of `elements`, which must not be empty."""
    return Box.from_union(element.box for element in elements)


def has_x_overlap(first: Box, second: Box, margin: float = 0) -> bool:
    """Return whether the x ranges of the two boxes are closer than `margin`."""
    return first.compute_gaps(second)[0] < margin


def is_on_same_line(first: Element, second: Element) -> bool:
    """Return whether the y ranges overlap by nearly half of the smaller height."""
    (_, y, _, height), (_, other_y, _, other_height) = first.box, second.box
    if y > other_y + other_height or other_y > y + height:  # most pairs, of which a table tests thousands
        return False
    return -first.box.compute_gaps(second.box)[1] > 0.4 * min(height, other_height)


def estimate_text_height(elements: Iterable[Element], origin: Element) -> float:
    """Return the median height of the text among `elements` that is nearest to `origin`."""
    boxes = sorted((e.box for e in elements if e.text), key=origin.box.compute_distance)
    return statistics.median(box.height for box in boxes[: THRESHOLDS.height_sample_count])


def group_lines(elements: Iterable[Element]) -> list[list[Element]]:
    """Group the text of `elements` into lines from the top, each from the left."""
    lines: list[list[Element]] = []
    for element in sorted((e for e in elements if e.text), key=lambda e: e.centre_y):
        if not lines or not any(is_on_same_line(element, other) for other in lines[-1]):
            lines.append([])
        lines[-1].append(element)
    return [sorted(line, key=lambda element: element.box.x) for line in lines]


def join_text(elements: Sequence[Element]) -> str:
    """Join the text of `elements` in reading order, and rejoin the words that a line break divides."""
    text = "\n".join(" ".join(element.text for element in line) for line in group_lines(elements))
    return re.sub(r"(?<=[a-z]{2})-\n(?=[a-z]{3})|(?<=\w-)\n", "", text).replace("\n", " ")
