"""The result of recognising one reaction."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from rdkit import Chem
from rdkit.Chem import rdDepictor

from inkmol.chem.source_data import SourceData
from inkmol.chem.structure import Status, Structure
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, format_issues

if TYPE_CHECKING:
    from rdkit.Chem.rdChemReactions import ChemicalReaction


class Participant(NamedTuple):
    """A reactant, agent or product. `smiles` is empty if it could not be resolved.

    `structure` is None for a reagent that the conditions name, and has no drawing for a typed formula.
    """

    smiles: str
    label: str = ""
    structure: Structure | None = None

    @property
    def mol(self) -> Chem.Mol | None:
        """A new molecule with 2D coordinates, the drawing's if there is one; None without `smiles`."""
        if self.structure and self.structure.mol:
            return Chem.Mol(self.structure.mol)
        if mol := Chem.MolFromSmiles(self.smiles) if self.smiles else None:
            rdDepictor.Compute2DCoords(mol)
        return mol


@dataclass(frozen=True)
class Reaction(SourceData):
    """One step of a scheme, with its location in the input and its confidence (0 to 1).

    Attributes:
        conditions: The lines of text at the arrow, in reading order.
        yield_: As printed, such as `85%`.
        parent: `PAGE.INDEX` of the generic reaction that this one was derived from.
        box: Encloses the arrow, its text and the participants that are drawn there.
    """

    status: Status
    confidence: float = 0.0
    reactants: tuple[Participant, ...] = ()
    agents: tuple[Participant, ...] = ()
    products: tuple[Participant, ...] = ()
    conditions: tuple[str, ...] = ()
    yield_: str = ""
    issues: tuple[Issue, ...] = ()
    file: str = ""
    page: int = 1
    index: int = 1
    parent: str = ""
    box: Box | None = None

    @property
    def message(self) -> str:
        return format_issues(self.issues)

    @property
    def reaction_smiles(self) -> str:
        """`reactants>agents>products`; empty if no participant has a SMILES."""
        sides = (self.reactants, self.agents, self.products)
        texts = [".".join(member.smiles for member in side if member.smiles) for side in sides]
        return ">".join(texts) if any(texts) else ""

    @property
    def rxn(self) -> "ChemicalReaction | None":
        """A new RDKit reaction with one template for each participant that has a SMILES; None if none has."""
        from rdkit.Chem.rdChemReactions import ChemicalReaction  # reading structures never needs this import

        rxn = ChemicalReaction()
        for side, add_template in (
            (self.reactants, rxn.AddReactantTemplate),
            (self.agents, rxn.AddAgentTemplate),
            (self.products, rxn.AddProductTemplate),
        ):
            for mol in filter(None, (member.mol for member in side)):
                add_template(mol)
        return rxn if self.reaction_smiles else None
