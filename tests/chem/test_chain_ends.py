"""Atom numbers at a chain's end, and bonds that stop short of their target."""

import pytest
from drawing_builder import DrawingBuilder, draw_bonded_label, get_issue_codes

from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode


@pytest.mark.parametrize(
    ("text", "numbers", "smiles", "codes"),
    [
        ("1", "23", "CCC", []),
        ("I", "23", "CCC", [IssueCode.AMBIGUOUS_LABEL]),
        ("I", "21", "CCI", []),
        ("I", "32", "CCI", []),
        ("1", "", "*CC", [IssueCode.UNKNOWN_LABEL]),
    ],
)
def test_atom_number_at_chain_end_is_a_carbon(
    text: str, numbers: str, smiles: str, codes: list[IssueCode]
) -> None:
    builder = draw_bonded_label(f"~{text}")
    for number, position in zip(numbers, [(-1.1, -0.3), (-1.7, 1.1)], strict=False):
        builder.add_label(number, *position)
    assert (builder.to_structure().smiles, get_issue_codes(builder.to_structure())) == (smiles, codes)


@pytest.mark.parametrize(
    ("notation", "smiles"), [("O~", "CCCOCC"), ("S~", "CCCSCC"), ("NH~", "CCCNCC"), ("OH", "CCO")]
)
def test_bond_is_extended_across_gap(notation: str, smiles: str) -> None:
    builder = draw_bonded_label(notation)
    builder.add_chain(builder.add_point(-0.6, 0), builder.add_point(-1.3, 0), builder.add_point(-1.8, 0.87))
    structure = builder.to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == (smiles, [IssueCode.AMBIGUOUS_LABEL])


def test_bond_that_retraces_another_is_no_methyl() -> None:
    builder = draw_bonded_label("~OH")
    builder.add_bond(2, builder.add_point(-0.5, 0))
    structure = builder.to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == ("CCO", [IssueCode.AMBIGUOUS_LABEL])


def test_methyl_that_points_at_complete_label_is_kept() -> None:
    builder = draw_bonded_label("OH~")
    builder.add_chain(builder.add_point(-0.6, 0), builder.add_point(-1.6, 0), builder.add_point(-2.1, 0.87))
    assert (builder.to_structure().smiles, builder.to_structure().issues) == ("CCC.CCCO", ())


def test_metal_bond_to_middle_of_alkene_is_reported() -> None:
    builder = DrawingBuilder()
    builder.add_chain(builder.add_point(-1, 0), (metal := builder.add_label("Pt", 0, 0))[0])
    builder.add_bond(metal[1], builder.add_label("Cl", 1.3, 0)[0])
    top, bottom = builder.add_point(-1.2, -0.5), builder.add_point(-1.2, 0.5)
    builder.add_bond(top, bottom, BondKind.DOUBLE)
    builder.add_bond(top, builder.add_point(-2, -1))
    assert get_issue_codes(builder.to_structure()) == [IssueCode.HAPTIC_BOND]
