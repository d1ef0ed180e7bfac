"""The position and the counts of a batch."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Position(NamedTuple):
    """The position of a page in its batch. Positions sort in output order.

    `input_index` is into the listing and `member_index` into an archive, both from 0. `page_number`
    starts at 1, so the default position precedes every page.
    """

    input_index: int = 0
    member_index: int = 0
    page_number: int = 0


@dataclass(frozen=True)
class Progress:
    """The work completed, including that before a resume. The field names are keys in resume files.

    `position` is that of the last completed page. `files` counts images and PDFs, including archive
    members, `pages` counts their pages, and `statuses` counts the rows by status. The rest of the file at
    `position` depends on its completed pages from `context_page_number` on, or on none if that is 0.
    """

    position: Position = field(default_factory=Position)
    files: int = 0
    pages: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    context_page_number: int = 0

    def add_page(
        self, position: Position, statuses: Iterable[str], ends_file: bool, context_page_number: int
    ) -> "Progress":
        """Add the page at `position`, whose rows have `statuses`, and its file too if `ends_file`."""
        counts = self.files + ends_file, self.pages + 1, self.statuses + Counter(statuses)
        return Progress(position, *counts, context_page_number)

    def is_context(self, position: Position) -> bool:
        """Return whether a resumed batch must read the completed page at `position` again."""
        start = self.position._replace(page_number=self.context_page_number)
        return self.context_page_number > 0 and start <= position <= self.position
