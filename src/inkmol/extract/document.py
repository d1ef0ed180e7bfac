"""Runs the stages that need the pages of one document in order. They use no image and no network."""

from collections.abc import Sequence
from dataclasses import replace

from inkmol.chem import Abbreviations, Structure
from inkmol.core.geometry import AffineTransform
from inkmol.extract.content import PageContent

MAX_REFERENCE_DISTANCE_PAGES = 15  # between a table and the scaffold or the compounds that its labels name


def select_context(content: PageContent, earlier: Sequence[PageContent]) -> list[PageContent]:
    """Return those of the completed pages `earlier` on which `content` can depend. Only tables link pages."""
    min_number = content.number - MAX_REFERENCE_DISTANCE_PAGES
    pages = [page for page in earlier if min_number <= page.number < content.number and _has_results(page)]
    is_linked = content.tables or (_has_results(content) and any(page.tables for page in pages))
    return pages if is_linked or (pages and _is_continuation(content, pages[-1])) else []


class DocumentContext:
    """Holds the completed `pages` of a document on which its next page can depend."""

    def __init__(self, abbreviations: Abbreviations, pages: Sequence[PageContent] = ()) -> None:
        self._abbreviations, self.pages = abbreviations, list(pages)

    def add_page(self, content: PageContent, standalone: PageContent | None = None) -> PageContent:
        """Return `content` with all its compounds. `standalone` is that without earlier pages, if known."""
        earlier = select_context(content, self.pages)
        previous = earlier[-1] if earlier and _is_continuation(content, earlier[-1]) else None
        if previous or standalone is None:
            standalone = _complete_page(content, previous, self._abbreviations)
        completed = standalone
        if earlier:
            from inkmol.extract.compounds.references import resolve_references

            structures = resolve_references(completed, earlier, self._abbreviations)
            completed = completed._replace(structures=structures)
        completed = _copy_parent_images(completed, earlier)
        if _has_results(completed):
            min_number = content.number - MAX_REFERENCE_DISTANCE_PAGES
            self.pages = [page for page in self.pages if page.number > min_number]
            self.pages.append(completed._replace(image_png=b""))
        return completed


def _complete_page(
    content: PageContent, previous: PageContent | None, abbreviations: Abbreviations
) -> PageContent:
    """Return `content` with its tables continued, and its enumerated compounds after the drawn ones.

    `previous` is this function's result for the page before, if a table can continue from it.
    """
    if not (content.spans or content.tables):
        return content
    from inkmol.extract.compounds.pipeline import enumerate_compounds
    from inkmol.extract.tables.continuation import continue_tables

    content = continue_tables(previous, content)
    return content._replace(structures=enumerate_compounds(content, abbreviations))


def _is_continuation(content: PageContent, previous: PageContent | None) -> bool:
    """Return whether a table of the completed page `previous` can continue on `content`."""
    if previous is None or previous.number != content.number - 1 or not previous.tables:
        return False
    return bool(content.tables or content.spans)  # the header may be missing


def _has_results(page: PageContent) -> bool:
    return bool(page.tables) or any(structure.packed_mol for structure in page.structures)


def _copy_parent_images(content: PageContent, earlier: Sequence[PageContent]) -> PageContent:
    """Give each compound its parent's crop and box. The parent can be on one of the `earlier` pages.

    The box is scaled to the pixels of `content`, whose `ink_scale` later converts it to the input's units.
    """
    sources = {
        s.parent or f"{s.page}.{s.index}": (page, s)
        for page in (content, *reversed(earlier))
        for s in reversed(page.structures)
    }

    def copy_images(compound: Structure) -> Structure:
        page, source = sources[compound.parent]
        scales = (new / old for new, old in zip(content.ink_scale, page.ink_scale, strict=True))
        box = source.box
        if box and page.ink_scale != content.ink_scale:
            box = AffineTransform.from_scale(*scales).transform_box(box)
        return replace(compound, crop_png=source.crop_png, box=box)

    return content._replace(structures=tuple(copy_images(s) if s.parent else s for s in content.structures))
