"""Dots that are drawn beside an atom."""

import pytest
from drawing_builder import DrawingBuilder, canonicalise_smiles, draw_bonded_label, get_issue_codes
from rdkit import Chem

from inkmol.chem import Status
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode


@pytest.mark.parametrize(
    ("notation", "mark", "x", "y", "smiles"),
    [
        ("~O", "·", 0.1, -0.35, "CC[O]"),
        ("O~", "·", -0.35, 0, "CCC[O]"),
        ("~S", "·", 0.3, -0.2, "CC[S]"),
        ("~CH2", "·", 0, -0.35, "CC[CH2]"),
        ("~OO", "·", 0.6, 0, "CCO[O]"),
        ("~N~", "·", 0, -0.35, "CC[N]CCC"),
        ("~S~", "·+", 0.1, -0.35, "CC[S+]CCC"),
        ("~OH", "·", -1.7, 1.0, "[CH2]CO"),
        ("~OH", "·", -1.1, -0.25, "C[CH]O"),
    ],
)
def test_dot_at_atom_is_a_radical(notation: str, mark: str, x: float, y: float, smiles: str) -> None:
    builder = draw_bonded_label(notation)
    builder.add_label(mark, x, y)
    structure = builder.to_structure()
    is_at_vertex = smiles in ("[CH2]CO", "C[CH]O")  # such a dot could be a speck
    expected_status = Status.UNCERTAIN if is_at_vertex else Status.OK
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), expected_status)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


@pytest.mark.parametrize(
    ("notation", "marks"),
    [
        ("~O", [("·", -0.1, -0.35), ("·", 0.1, -0.35)]),
        ("~O", [("··", 0, -0.35)]),
        ("~O", [(".", 0.3, 0.2)]),
        ("~OH", [("·", 0, -0.35)]),
        ("OH~", [("·", -0.35, 0)]),
        ("~O", [("·", -0.5, -0.2)]),
        ("~OH", [("·", -1, 0)]),
        ("#O", [("·", -1, -0.3)]),
    ],
)
def test_doubtful_dot_is_reported(notation: str, marks: list[tuple[str, float, float]]) -> None:
    builder = draw_bonded_label(notation)
    for mark in marks:
        builder.add_label(*mark)
    assert get_issue_codes(builder.to_structure()) == [IssueCode.RADICAL_DOT]


@pytest.mark.parametrize("notation", ["~NH2·", "~N·"])
def test_dot_before_salt_is_no_radical(notation: str) -> None:
    builder = draw_bonded_label(notation)
    builder.add_label("HCl", 1.2, 0)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("CCN.Cl", Status.OK)


def test_dot_between_double_bonds_is_an_allene_carbon() -> None:
    builder = DrawingBuilder()
    dot = builder.add_label("·", 0, 0)[0]
    for x in (-1, 1):
        builder.add_bond(dot, builder.add_point(x, 0), BondKind.DOUBLE)
    assert (builder.to_structure().smiles, builder.to_structure().status) == ("C=C=C", Status.OK)
