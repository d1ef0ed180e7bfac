"""Builds scaffolds from placeholder SMILES or CXSMILES."""

from rdkit.Chem import rdDepictor

from inkmol.chem import Abbreviations, Assembly, Structure
from inkmol.chem.markush.enumeration import join_substituents
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.chem.markush.substituent import Substituent

ABBREVIATIONS = Abbreviations.load()


def build_structure(smiles: str, confidence: float = 1.0) -> Structure:
    """The molecule is laid out with its first atom to the left of its last."""
    mol = parse_placeholder_smiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    positions = mol.GetConformer().GetPositions()
    mol.GetConformer().SetPositions(
        positions * ((1, 1, 1) if positions[0, 0] < positions[-1, 0] else (-1, -1, 1))
    )
    return Structure.from_assembly(Assembly(mol), None, confidence, None)


def join_values(smiles: str, values: dict[str, str] | None = None, **named_values: str) -> Structure:
    substituents = [Substituent(*item) for item in ((values or {}) | named_values).items()]
    return join_substituents(build_structure(smiles), substituents, ABBREVIATIONS)
