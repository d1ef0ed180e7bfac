"""Legends, bullet points and molecular formulas beside a structure."""

import pytest
from drawing_builder import DrawingBuilder, draw_bonded_label, get_issue_codes

from inkmol.chem import Status
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

LINE_PITCH_BONDS = 0.8


def add_text(builder: DrawingBuilder, text: str, x: float, y: float) -> None:
    """Add the lines of `text`. A word `#` or `~` is a double or single bond between the adjacent words."""
    for row, line in enumerate(text.split("\n")):
        left, kind = x, None
        for word in line.split():
            if word in ("#", "~"):
                kind, left = BondKind.DOUBLE if word == "#" else BondKind.SINGLE, left + 0.4
                continue
            label = builder.add_label(word, left, y + row * LINE_PITCH_BONDS)
            if kind:
                builder.add_bond(builder.labels[-2][-1], label[0], kind)
            left, kind = left + 0.28 * len(word) + 0.35, None


@pytest.mark.parametrize(
    "text",
    [
        "R1 = OH",
        "R1 # Cl,Br,OH\nR2=Me,Et",
        "1R1 OH, R2 # H\n2R1 H, R2 ~ OH",
        "5R1=Br,R2 # H\n6R1=OH, R2 ~ Me",
        "L1,R=3,5 ~ tBu2 ~ C6H3",
        "R1= Me, Et,\nNH2, HCl",
        "·IC50=12nM\n·Selective\n·Stable in H2O",
        "· Potent inhibitor\n· Orally active",
    ],
)
def test_legend_or_bullet_list_is_omitted(text: str) -> None:
    builder = draw_bonded_label("~R1")
    add_text(builder, text, -1, 1.6)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("*CC", Status.OK)


@pytest.mark.parametrize(
    ("text", "smiles", "status"),
    [
        ("R1 = H\nHCl", "*CC.Cl", Status.OK),
        ("·HCl\n·H2O", "*CC.Cl.O", Status.OK),
        ("·maleate\n·C4H4O4", "*CC", Status.UNCERTAIN),
        ("X # C # O", "*=C=O.*CC", Status.OK),
    ],
)
def test_chemistry_resembling_a_legend_is_kept(text: str, smiles: str, status: Status) -> None:
    builder = draw_bonded_label("~R1")
    add_text(builder, text, -1, 1.6)
    assert (builder.to_structure().smiles, builder.to_structure().status) == (smiles, status)


@pytest.mark.parametrize(
    ("text", "smiles", "codes"),
    [
        ("C2H5Cl", "CCCl", []),
        ("Formula:C2H5Cl", "CCCl", []),
        ("C2H7ClO\nH2O", "CCCl.O", []),
        ("C2H5Cl\nH2O", "CCCl.O", []),
        ("C3H7Cl", "CCCl", [IssueCode.FORMULA_CAPTION_MISMATCH]),
        ("C10H8", "CCCl", [IssueCode.FORMULA_CAPTION_MISMATCH]),
    ],
)
def test_formula_caption_is_compared_with_structure(text: str, smiles: str, codes: list[IssueCode]) -> None:
    builder = draw_bonded_label("~Cl")
    add_text(builder, text, -1, 2.6)
    assert (builder.to_structure().smiles, get_issue_codes(builder.to_structure())) == (smiles, codes)
