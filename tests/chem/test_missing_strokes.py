"""Missing strokes and characters, and lines that are not bonds."""

import pytest
from drawing_builder import (
    ABBREVIATIONS,
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_bonded_label,
    get_issue_codes,
)

from inkmol.chem import Structure, assemble
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode


def assemble_degraded(builder):
    return Structure.from_assembly(
        assemble(builder.to_drawing(), ABBREVIATIONS, is_degraded=True), None, 1.0, None
    )


def draw_ethyl_with_label(text, x, y):
    builder = DrawingBuilder()
    builder.add_chain(
        builder.add_point(-0.5, 0.87), builder.add_point(0, 0), builder.add_label(text, x, y)[0]
    )
    return builder


@pytest.mark.parametrize(
    ("text", "position", "smiles"),
    [("O", (0.87, 0.5), "CCOC"), ("O", (1, 0), "CC=O"), ("N", (0.8, 0.2), "CCN")],
)
def test_degraded_image_restores_only_axis_aligned_strokes(text, position, smiles):
    structure = assemble_degraded(draw_ethyl_with_label(text, *position))
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), "uncertain")


@pytest.mark.parametrize("position", [(0.87, 0.5), (1, 0)])
def test_restored_stroke_is_added_to_drawing(position):
    restored = assemble(
        draw_ethyl_with_label("O", *position).to_drawing(), ABBREVIATIONS, is_degraded=True
    ).restored_drawing
    structure = assemble_structure(restored)
    assert structure.smiles == assemble_degraded(draw_ethyl_with_label("O", *position)).smiles != "CCO"


def test_written_hydrogen_or_intact_image_restores_nothing():
    structure = assemble_degraded(draw_ethyl_with_label("OH", 1, 0))
    assert (structure.smiles, structure.status) == ("CCO", "ok")
    assert draw_ethyl_with_label("O", 1, 0).to_structure().smiles == "CCO"


@pytest.mark.parametrize(
    ("text", "smiles"), [("#NOMe", "CC=NOC"), ("#NOCH_3", "CC=NOC"), ("#NOBn", "CC=NOCc1ccccc1")]
)
def test_oxime_ether_is_not_nitrone(text, smiles):
    assert draw_bonded_label(text).to_structure().smiles == canonicalise_smiles(smiles)


def test_oxygens_stacked_under_sulfur_join_its_label():
    builder = draw_bonded_label("~S~")
    builder.add_label("O_2", 0, 0.5)
    assert builder.to_structure().smiles == canonicalise_smiles("CCS(=O)(=O)CCC")


@pytest.mark.parametrize(("text", "count"), [("CH", 1), ("CHCH", 2)])
def test_unbonded_ch_is_uncertain_hydrochloride(text, count):
    builder = draw_bonded_label("~NH_2")
    builder.add_label(text, 3, 0)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("CCN" + ".Cl" * count, "uncertain")


def test_dash_in_compound_number_is_not_bond():
    builder = draw_bonded_label("~OH")
    builder.add_bond(builder.add_label("(Y", 4, 0)[-1], builder.add_label("1)", 5.3, 0)[0])
    assert (builder.to_structure().smiles, builder.to_structure().status) == ("CCO", "ok")


@pytest.mark.parametrize(("y_offset", "smiles"), [(0, "*CC"), (0.5, "CCC(C)C")])
def test_collinear_dashed_bonds_are_attachment_mark(y_offset, smiles):
    builder = DrawingBuilder()
    builder.add_chain(builder.add_point(0.87, 1.5), builder.add_point(0, 1), end := builder.add_point(0, 0))
    for side in (1, -1):
        builder.add_bond(end, builder.add_point(side * 0.87, -y_offset), BondKind.DASHED)
    assert builder.to_structure().smiles == smiles


def test_charge_on_variable_is_reported():
    assert IssueCode.CHARGED_VARIABLE in get_issue_codes(draw_bonded_label("~R^+").to_structure())


def test_drawing_of_only_compound_numbers_is_uncertain():
    builder = DrawingBuilder()
    for y in (0, 3):
        builder.add_bond(builder.add_label("Y", 0, y)[0], builder.add_label("1", 1, y)[0])
    assert builder.to_structure().status == "uncertain"


def test_dash_in_text_line_is_not_bond():
    builder = draw_bonded_label("~OH")
    builder.add_bond(builder.add_label("S", 3, 4)[0], builder.add_label("SH", 4, 4)[0])
    for x in (0, 1.5, 6, 7.5):
        builder.add_label("??", x, 4)
    assert builder.to_structure().smiles == "CCO"


def test_three_consecutive_oxygens_are_unknown_label():
    assert IssueCode.UNKNOWN_LABEL in get_issue_codes(draw_bonded_label("HOOO~").to_structure())


def test_b_among_variables_is_variable():
    builder = DrawingBuilder()
    builder.add_chain(
        builder.add_label("A", 0, 0)[0], builder.add_point(0.87, 0.5), builder.add_label("B", 1.74, 0)[0]
    )
    assert (builder.to_structure().cxsmiles, builder.to_structure().status) == ("*C* |$A;;B$|", "ok")


def test_collinear_carbon_is_reported():
    structure = draw_ethyl_with_label("OH", 0.5, -0.87).to_structure()
    assert IssueCode.COLLINEAR_CARBON in get_issue_codes(structure)


def test_arrow_with_free_end_is_attachment_point():
    builder = draw_ethyl_with_label("O", 1, 0)
    builder.add_bond(2, builder.add_point(1.5, 0.87), BondKind.DATIVE)
    assert (builder.to_structure().smiles, builder.to_structure().status) == ("*OCC", "ok")


@pytest.mark.parametrize(("name", "status"), [("R", "uncertain"), ("M", "ok")])
def test_six_valent_variable_is_uncertain_unless_metal(name, status):
    builder = draw_ethyl_with_label(name, 1, 0)
    builder.add_bond(2, builder.add_point(2, 0))
    for y in (-1, 1):
        builder.add_bond(2, builder.add_label("O", 1, y)[0], BondKind.DOUBLE)
    assert builder.to_structure().status == status


def test_reaction_arrow_is_omitted():
    builder = draw_bonded_label("~OH")
    builder.add_bond(builder.add_point(3, 0), builder.add_point(5, 0), BondKind.DATIVE)
    assert (builder.to_structure().smiles, builder.to_structure().status) == ("CCO", "uncertain")


def test_sulfonyl_with_single_bonds_is_restored_and_uncertain():
    builder = draw_ethyl_with_label("S", 1, 0)
    for text, x, y in (("O", 1, 1), ("O", 1, -1), ("Cl", 2, 0)):
        builder.add_bond(2, builder.add_label(text, x, y)[0])
    assert (builder.to_structure().smiles, builder.to_structure().status) == ("CCS(=O)(=O)Cl", "uncertain")


def test_charge_on_attachment_point_is_reported():
    assert IssueCode.CHARGED_ATTACHMENT in get_issue_codes(draw_bonded_label("~*^-").to_structure())


@pytest.mark.parametrize("atom", ["N^2^+", "B^2^-", "S^3^+"])
def test_multiple_charge_in_aromatic_ring_is_invalid(atom):
    builder = DrawingBuilder()
    builder.add_ring([atom, "", "", "", "", ""])
    builder.bonds[::2] = [bond._replace(kind=BondKind.DOUBLE) for bond in builder.bonds[::2]]
    structure = builder.to_structure()
    assert (structure.status, structure.molfile) == ("invalid", "")
    assert IssueCode.CHARGE_TOO_HIGH in get_issue_codes(structure)


@pytest.mark.parametrize(("notation", "status"), [("~N^+~", "uncertain"), ("~NH_2^+~", "ok")])
def test_cation_without_written_hydrogen_is_reported(notation, status):
    structure = draw_bonded_label(notation).to_structure()
    assert (structure.smiles, structure.status) == ("CCC[NH2+]CC", status)


@pytest.mark.parametrize(
    ("second_label", "kind", "expected_codes"),
    [
        ("N", BondKind.SINGLE, [IssueCode.MISSING_SECOND_LINE]),
        ("N", BondKind.DOUBLE, []),
        ("NH", BondKind.SINGLE, []),
        ("O", BondKind.SINGLE, []),
    ],
)
def test_single_bond_between_bare_nitrogens_is_reported(second_label, kind, expected_codes):
    builder = draw_ethyl_with_label("N", 1, 0)
    builder.add_bond(2, second := builder.add_label(second_label, 1.5, 0.87)[0], kind)
    builder.add_bond(second, builder.add_point(1, 1.73))
    assert get_issue_codes(builder.to_structure()) == expected_codes
