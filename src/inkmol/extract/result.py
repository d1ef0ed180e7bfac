"""The immutable result of reading one page."""

from typing import NamedTuple

from inkmol.chem import Structure
from inkmol.detect.layout import PageGraphics
from inkmol.extract.content import PageContent
from inkmol.extract.tables.table import Table
from inkmol.extract.text import PageText
from inkmol.load import Page


class PageResult(NamedTuple):
    """At least one of `structures`, in reading order, with the `layout` and `text` that they came from.

    Every position is in the pixels of `Page.ink`. A plain crop has neither.
    """

    structures: tuple[Structure, ...]
    layout: PageGraphics | None = None
    text: PageText | None = None
    tables: tuple[Table, ...] = ()

    def to_content(self, page: Page) -> PageContent:
        """Return what the document needs of this result for `page`, which is all but the images."""
        content = PageContent(
            page.number, self.structures, ink_scale=page.ink_scale, is_in_points=page.is_in_points
        )
        if self.layout is None or self.text is None:
            return content
        return content._replace(
            spans=self.text.spans,
            tables=self.tables,
            arrows=self.layout.arrows,
            plus_signs=self.layout.plus_signs,
            quarter_turns=self.text.quarter_turns,
            exact_bond_lengths=(page.exact_content.bond_length,) if page.exact_content else (),
        )
