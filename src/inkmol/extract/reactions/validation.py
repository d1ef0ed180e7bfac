"""Decides a reaction's status from its participants and from the conservation of their atoms."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from inkmol.chem import Abbreviations, Status
from inkmol.chem.conservation import compute_shared_fraction, count_carbons
from inkmol.chem.reaction import Participant, Reaction
from inkmol.chem.reagents import find_reagents
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.reactions.conditions import has_chemical_text, has_design_text, iter_formulas
from inkmol.extract.reactions.thresholds import THRESHOLDS


def apply_issues(reaction: Reaction, issues: Iterable[Issue]) -> Reaction:
    """Return `reaction` with `issues` after those of its participants, and the status that they imply."""
    all_issues = tuple(dict.fromkeys((*_check_participants(reaction), *issues)))
    members = reaction.reactants + reaction.agents + reaction.products
    confidence = math.prod(member.structure.confidence for member in members if member.structure)
    if all_issues:
        confidence = min(confidence, MAX_CONFIDENCE_WITH_WARNING)
    status = Status.UNCERTAIN if all_issues else Status.OK
    return replace(reaction, status=status, confidence=confidence, issues=all_issues)


def check_chemistry(reaction: Reaction, abbreviations: Abbreviations) -> Iterator[Issue]:
    """Yield the reasons why the two sides of `reaction` may not form a reaction."""
    reactants, products = (
        [member.smiles for member in side] for side in (reaction.reactants, reaction.products)
    )
    if not (reactants and products and all(reactants + products)):
        return
    sources = [*reactants, *_iter_reagent_smiles(reaction, abbreviations)]
    shared_fraction = max(compute_shared_fraction(smiles, sources) for smiles in products)
    if set(products) <= set(reactants):
        yield Issue(IssueCode.AMBIGUOUS_ARROW, ("its product is also a reactant",))
    elif shared_fraction < THRESHOLDS.min_related_shared_fraction:
        yield Issue(IssueCode.AMBIGUOUS_ARROW, ("its reactants and products have little in common",))
    carbon_count, source_count = max(map(count_carbons, products)), sum(map(count_carbons, sources))
    has_hidden_source = "".join(sources).count("*") > max(smiles.count("*") for smiles in products)
    if carbon_count > source_count and not has_hidden_source:
        yield Issue(IssueCode.MISSING_PARTICIPANT, ("source of some of the product's carbon atoms",))
    # The product of a synthesis may have its activity below it.
    members = reaction.reactants + (() if reaction.agents or reaction.yield_ else reaction.products)
    captions = (member.structure.caption for member in members if member.structure)
    if has_design_text(" ".join((*reaction.conditions, *captions))):
        yield Issue(IssueCode.AMBIGUOUS_ARROW, ("its text is about design or activity",))
    elif not is_reaction_like(reaction):
        yield Issue(IssueCode.AMBIGUOUS_ARROW, ("it has no reagent and no conditions",))


def is_reaction_like(reaction: Reaction) -> bool:
    """Return whether `reaction` has what other arrows lack: conditions, a yield, an agent or a plus sign."""
    has_operands = len(reaction.reactants) > 1 or len(reaction.products) > 1
    return bool(has_operands or reaction.agents or reaction.yield_ or has_chemical_text(reaction.conditions))


def describe_participant(member: Participant) -> str:
    """Return the name of `member` for a message."""
    return member.label or member.smiles or "drawing"


def _check_participants(reaction: Reaction) -> Iterator[Issue]:
    for role, side in (
        ("reactant", reaction.reactants),
        ("agent", reaction.agents),
        ("product", reaction.products),
    ):
        if not side and role != "agent":
            yield Issue(IssueCode.MISSING_PARTICIPANT, (role,))
        for member in side:
            if not member.smiles:
                yield Issue(IssueCode.UNRESOLVED_PARTICIPANT, (role, describe_participant(member)))
            elif member.structure and member.structure.status is not Status.OK:
                yield Issue(IssueCode.UNCERTAIN_PARTICIPANT, (role, describe_participant(member)))


def _iter_reagent_smiles(reaction: Reaction, abbreviations: Abbreviations) -> Iterator[str]:
    """Yield the agents of `reaction`, and the formulas in its conditions, that can enter a product."""
    yield from (agent.smiles for agent in reaction.agents if agent.structure)
    text = "\n".join(reaction.conditions)
    yield from (reagent.smiles for reagent in find_reagents(text) if not reagent.is_inert)
    yield from (s.smiles for _, s in iter_formulas(reaction.conditions, abbreviations) if "*" not in s.smiles)
