"""Builds the reactions of a document from the contents of its pages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from inkmol.chem import Abbreviations
from inkmol.chem.reaction import Reaction
from inkmol.extract.compounds.label_index import LabelIndex
from inkmol.extract.content import PageContent
from inkmol.extract.reactions.derivation import Template, derive_reactions, find_templates
from inkmol.extract.reactions.drawn import iter_drawn_reactions


def extract_reactions(pages: Sequence[PageContent], abbreviations: Abbreviations) -> tuple[Reaction, ...]:
    """Return the reactions of `pages`, which are one document's in order, with their enumerated structures.

    On each page the drawn reactions precede the derived ones. Typed formulas may use `abbreviations`.
    Each box is in the pixels of its page's ink.
    """
    labels, reactions, templates = LabelIndex(pages), list[Reaction](), list[Template]()
    all_templates, seen = list[Template](), set[tuple[str, str]]()
    for content, following in pairwise(chain(pages, [None])):
        assert content is not None
        found = iter_drawn_reactions(content, following, labels, abbreviations) if content.arrows else ()
        drawn = _assign_indices(found, 1)
        new_templates = find_templates(drawn, content)
        # A table can name a scaffold of any earlier page, and can repeat compounds for their activities.
        scaffolds = {structure.parent for structure in content.structures}
        named = [
            template for template in all_templates if template.key in scaffolds and template not in templates
        ]
        derived = list(derive_reactions(content, drawn, named + templates + new_templates, abbreviations))
        derived = [
            reaction for reaction in derived if (reaction.parent, reaction.reaction_smiles) not in seen
        ]
        seen.update((reaction.parent, reaction.reaction_smiles) for reaction in derived)
        all_templates += new_templates
        reactions += drawn + _assign_indices(derived, len(drawn) + 1)
        # The examples of a reaction can continue on the next page.
        parents = {reaction.parent for reaction in derived}
        templates = new_templates + [
            t for t in templates if f"{t.reaction.page}.{t.reaction.index}" in parents
        ]
    return tuple(reactions)


def _assign_indices(reactions: Iterable[Reaction], start: int) -> list[Reaction]:
    return [replace(reaction, index=index) for index, reaction in enumerate(reactions, start)]
