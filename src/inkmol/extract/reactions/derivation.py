"""Derives one reaction for each example of a generic reaction: a scope's drawing or a table's row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.markush.enumeration import list_variables
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.reaction import Reaction
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.content import PageContent
from inkmol.extract.reactions.conditions import get_yield_property
from inkmol.extract.reactions.instances import iter_instances
from inkmol.extract.reactions.participants import to_participant
from inkmol.extract.reactions.validation import apply_issues, check_chemistry, describe_participant

_LAYOUT_CODES = {IssueCode.AMBIGUOUS_PARTICIPANT, IssueCode.MISSING_PARTICIPANT}


class Template(NamedTuple):
    """A generic `product` of `reaction`. `legends` has the compounds enumerated from each reactant."""

    reaction: Reaction
    product: Structure
    legends: Sequence[Sequence[Structure]]

    @property
    def key(self) -> str:
        return _get_key(self.product)


def find_templates(reactions: Sequence[Reaction], content: PageContent) -> list[Template]:
    """Return a template for each product with variables of the `reactions` of the page `content`."""
    templates = []
    for reaction in (reaction for reaction in reactions if reaction.reactants):
        keys = [
            _get_key(member.structure) for member in reaction.reactants + reaction.agents if member.structure
        ]
        legends = [[s for s in content.structures if s.parent == key] for key in keys]
        products = (member.structure for member in reaction.products if member.structure)
        templates += [Template(reaction, product, legends) for product in products if list_variables(product)]
    return templates


def derive_reactions(
    content: PageContent,
    reactions: Sequence[Reaction],
    templates: Sequence[Template],
    abbreviations: Abbreviations,
) -> Iterator[Reaction]:
    """Yield a reaction for each compound of `content` that is an example of one of `templates`.

    The page's drawn `reactions` already have their compounds. `templates` may be an earlier page's.
    """
    if not templates:
        return
    sources = (member.structure for r in reactions for member in r.reactants + r.agents)
    excluded = {_get_key(structure) for structure in sources if structure and not structure.parent}
    excluded |= {_get_key(member.structure) for r in reactions for member in r.products if member.structure}
    scaffolds = {structure.parent for structure in content.structures}
    labels = {structure.smiles: structure.label for structure in content.structures if structure.label}
    for compound in content.structures:
        key = _get_key(compound)
        if compound.packed_mol and key not in scaffolds and key not in excluded:
            own = [template for template in templates if template.key == compound.parent]
            candidates = own or (
                [] if compound.parent in excluded else _list_preceding(templates, compound, content)
            )
            derived = (_derive_reaction(template, compound, labels, abbreviations) for template in candidates)
            yield from filter(None, derived if own else [next(filter(None, derived), None)])


def _get_key(structure: Structure) -> str:
    return f"{structure.page}.{structure.index}"


def _list_preceding(
    templates: Sequence[Template], compound: Structure, content: PageContent
) -> list[Template]:
    """Return the `templates` above `compound`, the nearest first. Across pages `_is_example` must hold."""

    def get_position(page: int, box: Box | None) -> tuple[int, float]:
        return page, box.rotate_upright(content.quarter_turns).y if box else 0.0

    limit = get_position(compound.page, compound.box)
    preceding = [
        template
        for template in templates
        if get_position(template.reaction.page, template.reaction.box) < limit
        and (template.reaction.page == compound.page or _is_example(compound, template))
    ]
    return sorted(preceding, key=lambda t: get_position(t.reaction.page, t.reaction.box), reverse=True)


def _is_example(compound: Structure, template: Template) -> bool:
    """Return whether `compound` has a yield, or the scaffold or the number (`3a` for `3`) of `template`."""
    numbers = [re.findall(r"\d+", structure.label)[:1] for structure in (compound, template.product)]
    return bool(
        compound.parent == template.key or get_yield_property(compound) or [] != numbers[0] == numbers[1]
    )


def _iter_defaults(template: Template, compound: Structure) -> Iterator[Substituent]:
    """Yield the table cells of `compound`, then the values of the only row of each legend that fits it."""
    yield from (Substituent(*item) for item in compound.properties.items())
    for legend in template.legends:
        shared = [row for row in legend if not set(row.substituents).isdisjoint(compound.substituents)]
        rows = [row for row in shared if row.properties == compound.properties] or shared or legend
        if len(rows) == 1:
            yield from rows[0].substituents


def _derive_reaction(
    template: Template, compound: Structure, labels: dict[str, str], abbreviations: Abbreviations
) -> Reaction | None:
    """Return the reaction that gives `compound`, or None if it does not fit. `labels` are by SMILES."""
    generic, product = template.reaction, to_participant(compound)
    defaults = list(_iter_defaults(template, compound))
    instances = iter_instances(
        generic.reactants + generic.agents, template.product, compound, defaults, abbreviations
    )
    if (members := next(instances, None)) is None:
        return None
    smiles = {member.smiles for member in members}
    issues = [issue for issue in generic.issues if issue.code in _LAYOUT_CODES]
    if any({member.smiles for member in other} != smiles for other in instances):
        issues.append(Issue(IssueCode.AMBIGUOUS_JOIN, ("the product", "they give different reactants")))
    sources = (member.structure for member in generic.reactants + generic.agents if member.structure)
    new_variables = list_variables(template.product).difference(*map(list_variables, sources))
    issues += [Issue(IssueCode.MISSING_PARTICIPANT, (f"source of {name}",)) for name in sorted(new_variables)]
    if not _is_example(compound, template):
        issues.append(Issue(IssueCode.AMBIGUOUS_PARTICIPANT, (describe_participant(product),)))
    members = tuple(
        member._replace(label=member.label or labels.get(member.smiles, "")) for member in members
    )
    boxes = compound.box, generic.box if generic.page == compound.page else None
    reaction = replace(
        generic,
        reactants=members[: len(generic.reactants)],
        agents=members[len(generic.reactants) :],
        products=(product,),
        yield_=get_yield_property(compound),
        page=compound.page,
        parent=f"{generic.page}.{generic.index}",
        box=Box.from_union(filter(None, boxes)),
    )
    return apply_issues(reaction, [*issues, *check_chemistry(reaction, abbreviations)])
