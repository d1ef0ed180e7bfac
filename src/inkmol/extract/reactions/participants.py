"""Converts the nodes of a step to reactants, agents and products."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from inkmol.chem import OK_CONFIDENCE, Abbreviations, Status, Structure
from inkmol.chem.markush.enumeration import list_variables
from inkmol.chem.reaction import Participant
from inkmol.chem.reagents import find_reagents
from inkmol.core.issues import IssueCode
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.compounds.label_index import LabelIndex
from inkmol.extract.reactions.conditions import iter_compound_labels, iter_formulas
from inkmol.extract.reactions.scheme import Node, Scheme, group_lines
from inkmol.extract.reactions.terms import parse_terms


class ParticipantResolver(NamedTuple):
    """Resolves the nodes of `scheme`, on page `page_number`, with the document's `labels`."""

    scheme: Scheme
    page_number: int
    labels: LabelIndex
    abbreviations: Abbreviations

    def resolve_side(self, nodes: Iterable[Node]) -> tuple[Participant, ...]:
        """Return the compounds of `nodes` in reading order. One that is unknown has its text as its label."""
        return tuple(
            member for line in group_lines(nodes) for node in line for member in self._resolve_node(node)
        )

    def resolve_agents(
        self, annotations: Sequence[Node], lines: Sequence[str], products: Sequence[Participant]
    ) -> tuple[Participant, ...]:
        """Return the drawn `annotations`, the compounds that they number, and the reagents of `lines`.

        A formula such as `RNH2` is a reagent if its variables are those of `products`.
        """
        variables = {
            name for member in products if member.structure for name in list_variables(member.structure)
        }
        formulas = iter_formulas(lines, self.abbreviations) if variables else ()
        generic = [
            Participant(s.smiles, word, s) for word, s in formulas if set() < list_variables(s) <= variables
        ]
        drawn = self.resolve_side(node for node in annotations if node.structure)
        labels = (label for node in annotations if node.span for label in iter_compound_labels(node.span))
        structures = (self.labels.find_structure(label, self.page_number) for label in labels)
        numbered = [to_participant(s) for s in structures if s and s.status is Status.OK]
        named = [Participant(reagent.smiles, reagent.name) for reagent in find_reagents("\n".join(lines))]
        agents: dict[str, Participant] = {}
        for agent in (*drawn, *numbered, *generic, *named):
            agents.setdefault(agent.smiles, agent)
        return tuple(agents.values())

    def _resolve_node(self, node: Node) -> Iterator[Participant]:
        if node.structure:
            yield to_participant(node.structure)
            return
        captions = (parse_compound_label(other.text) for other in self.scheme.nodes if other.owner is node)
        caption_label = next(captions, "")
        for term in parse_terms(node.text, self.abbreviations):
            label = term.label or caption_label
            structure = term.structure or self.labels.find_structure(label, self.page_number)
            if structure and node.span and node.span.confidence < OK_CONFIDENCE:
                structure = structure.mark_uncertain(IssueCode.UNCERTAIN_TEXT, term.text)
            yield Participant(structure.smiles, label, structure) if structure else Participant("", term.text)


def to_participant(structure: Structure) -> Participant:
    """Return the participant that has the SMILES and the label of `structure`."""
    return Participant(structure.smiles, structure.label, structure)
