"""Turns the completed pages of one document into its results, in the input's units."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from io import BytesIO
from itertools import groupby

import numpy as np
from PIL import Image

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.chem.reaction import Participant, Reaction
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.content import PageContent
from inkmol.extract.duplicates import merge_duplicates
from inkmol.extract.source_crops import encode_crop

type Result = Structure | Reaction


class ResultKind(StrEnum):
    """What a row is. All but STRUCTURES need the whole document. The values are stored in resume files."""

    STRUCTURES = "structures"
    UNIQUE_COMPOUNDS = "unique compounds"
    REACTIONS = "reactions"


def collect_results(
    kind: ResultKind, pages: Sequence[PageContent], abbreviations: Abbreviations
) -> Sequence[Result]:
    """Return at least one result of `kind` for `pages`, which are from `DocumentContext.add_page`."""
    if kind is ResultKind.REACTIONS:
        return collect_reactions(pages, abbreviations)
    return collect_structures(pages, unique=kind is ResultKind.UNIQUE_COMPOUNDS)


def collect_structures(pages: Iterable[PageContent], *, unique: bool = False) -> list[Structure]:
    """Return the structures of `pages`; with `unique`, one for each compound."""
    structures = (page.to_input_units(structure) for page in pages for structure in page.structures)
    return merge_duplicates(structures) if unique else list(structures)


def collect_reactions(pages: Sequence[PageContent], abbreviations: Abbreviations) -> list[Reaction]:
    """Return the reactions of `pages`, with an `error` result for each page that could not be read.

    If there is neither, one result says that there is no reaction.
    """
    page_indices: dict[int, int] = {}  # by page number
    page_units: dict[int, PageContent] = {}  # empty pages, which only convert units
    errors, has_arrows = [], False
    for index, page in enumerate(pages):
        page_indices.setdefault(page.number, index)
        page_units.setdefault(
            page.number,
            PageContent(page.number, (), ink_scale=page.ink_scale, is_in_points=page.is_in_points),
        )
        has_arrows |= bool(page.arrows)
        if (first := page.structures[0]).status is Status.ERROR:
            errors.append(Reaction(Status.ERROR, issues=first.issues, file=first.file, page=page.number))
    reactions: list[Reaction] = []
    if has_arrows:
        from inkmol.extract.reactions import extract_reactions  # reading structures never imports it

        for number, group in groupby(extract_reactions(pages, abbreviations), lambda item: item.page):
            reactions += _locate_reactions(group, pages[page_indices[number]])
    if not reactions and not errors:
        first, issues = pages[0].structures[0], (Issue(IssueCode.NO_REACTION),)
        return [Reaction(Status.NO_STRUCTURE, issues=issues, file=first.file, page=first.page)]
    reactions = [_convert_participants(reaction, page_units) for reaction in reactions]
    return sorted(reactions + errors, key=lambda reaction: reaction.page)


def _locate_reactions(reactions: Iterable[Reaction], page: PageContent) -> Iterator[Reaction]:
    """Yield the `reactions` of `page` with their file, their box in the input's units, and their crop."""
    image = np.asarray(Image.open(BytesIO(page.image_png))) if page.image_png else None
    crops: dict[Box | None, bytes] = {}  # the reactions derived from a generic one may share its box
    for reaction in reactions:
        if image is not None and reaction.box and reaction.box not in crops:
            crops[reaction.box] = encode_crop(image, reaction.box, page.quarter_turns)
        box = page.to_input_units(Structure(reaction.status, box=reaction.box)).box
        yield replace(reaction, file=page.structures[0].file, box=box, crop_png=crops.get(reaction.box, b""))


def _convert_participants(reaction: Reaction, page_units: dict[int, PageContent]) -> Reaction:
    """Convert the structures of `reaction` to the input's units, each with the scale of its own page."""

    def convert_member(member: Participant) -> Participant:
        if member.structure is None or member.structure.box is None:
            return member
        return member._replace(structure=page_units[member.structure.page].to_input_units(member.structure))

    reactants, agents, products = (
        tuple(map(convert_member, side)) for side in (reaction.reactants, reaction.agents, reaction.products)
    )
    return replace(reaction, reactants=reactants, agents=agents, products=products)
