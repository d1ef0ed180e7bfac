"""Builds the reactions that the arrows of one page draw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from inkmol.chem import Abbreviations, Status
from inkmol.chem.reaction import Reaction
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.compounds.label_index import LabelIndex
from inkmol.extract.content import PageContent
from inkmol.extract.reactions.conditions import find_yield, get_yield_property
from inkmol.extract.reactions.footnotes import expand_keys, find_footnotes
from inkmol.extract.reactions.membership import correct_sides
from inkmol.extract.reactions.participants import ParticipantResolver
from inkmol.extract.reactions.scheme import build_scheme, compute_arrow_box, list_drawn_nodes
from inkmol.extract.reactions.steps import Step, find_steps
from inkmol.extract.reactions.validation import (
    apply_issues,
    check_chemistry,
    describe_participant,
    is_reaction_like,
)


def iter_drawn_reactions(
    content: PageContent, following: PageContent | None, labels: LabelIndex, abbreviations: Abbreviations
) -> Iterator[Reaction]:
    """Yield the reactions of `content`, and both directions of an equilibrium, without their indices.

    A product may be on the `following` page. Compound numbers are resolved with `labels`, and typed
    formulas with `abbreviations`.
    """
    scheme = build_scheme(content, abbreviations)
    resolver = ParticipantResolver(scheme, content.number, labels, abbreviations)
    footnotes = find_footnotes(scheme.nodes)
    next_page = list_drawn_nodes(following) if following and following.number == content.number + 1 else []
    for step in correct_sides(find_steps(scheme), scheme, next_page):
        reaction = _build_reaction(step, expand_keys(step.lines, step.arrow.head, footnotes), resolver)
        has_smiles = [
            any(member.smiles for member in side) for side in (reaction.reactants, reaction.products)
        ]
        if all(has_smiles) or (any(has_smiles) and is_reaction_like(reaction)):
            issues = [*_check_sides(step, resolver), *check_chemistry(reaction, abbreviations)]
            yield apply_issues(reaction, issues)
            if step.arrow.is_reversible:
                reverse = replace(
                    reaction, reactants=reaction.products, products=reaction.reactants, yield_=""
                )
                yield apply_issues(reverse, issues)


def _build_reaction(step: Step, lines: Sequence[str], resolver: ParticipantResolver) -> Reaction:
    """Return the unchecked reaction of `step`, whose conditions are `lines`."""
    reactants, products = (resolver.resolve_side(side.nodes) for side in (step.reactants, step.products))
    member_smiles = {member.smiles for member in reactants + products if member.smiles}
    agents = resolver.resolve_agents(step.annotations, lines, products)
    yields = (get_yield_property(member.structure) for member in products if member.structure)
    nodes = {*step.members, *step.annotations}
    boxes = [node.box for node in resolver.scheme.nodes if node in nodes or node.owner in nodes]
    return Reaction(
        Status.UNCERTAIN,
        reactants=reactants,
        agents=tuple(agent for agent in agents if agent.smiles not in member_smiles),
        products=products,
        conditions=tuple(lines),
        yield_=find_yield(lines) or ", ".join(filter(None, yields)),
        page=resolver.page_number,
        box=resolver.scheme.to_page.transform_box(Box.from_union([compute_arrow_box(step.arrow), *boxes])),
    )


def _check_sides(step: Step, resolver: ParticipantResolver) -> Iterator[Issue]:
    for side in (step.reactants, step.products):
        if side.is_incomplete:
            yield Issue(IssueCode.MISSING_PARTICIPANT, ("compound beside a plus sign",))
        for member in resolver.resolve_side(side.ambiguous):
            yield Issue(IssueCode.AMBIGUOUS_PARTICIPANT, (describe_participant(member),))
