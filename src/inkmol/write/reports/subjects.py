"""The differences between a report of structures and one of reactions."""

from typing import NamedTuple

from inkmol.chem import OK_CONFIDENCE
from inkmol.write.record import COLUMNS, REACTION_COLUMNS


class Subject(NamedTuple):
    """A report's rows are each a `noun`, with `columns` and two images of at most `max_image_size_px`.

    `empty_title` heads the list of inputs without a result, and the HTML `legend` explains the redrawings.
    """

    noun: str
    columns: tuple[str, ...]
    max_image_size_px: tuple[int, int]
    empty_title: str
    legend: str = ""


STRUCTURES = Subject(
    "structure",
    COLUMNS,
    (600, 400),
    "Pages without a structure",
    f"<mark>Orange</mark> marks atoms and bonds with a confidence below {OK_CONFIDENCE}.",
)
REACTIONS = Subject("reaction", REACTION_COLUMNS, (1000, 400), "Files without a reaction")
