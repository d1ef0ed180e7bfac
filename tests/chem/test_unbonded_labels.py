"""Labels without a bond: charges, salts, multipliers, brackets and captions."""

import pytest
from drawing_builder import DrawingBuilder, canonicalise_smiles, draw_bonded_label, get_issue_codes

from inkmol.chem import Status
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.issues import IssueCode

SALTS = {
    "Cl": "HCl ClH ·HCl .HCl H-Cl HCl, (HCl)",
    "Cl.Cl": "·2HCl 2HCl .2HCl (HCl)_2",
    "[Br-].[Br-]": "2Br- 2Br^-",
    "[Na+]": "Na+ +Na Na^+ Na⊕",
    "[Ca+2]": "Ca2+ Ca++ Ca^2^+ Ca^+^2",
    "[Pb+2]": "Pb2+",
    "O": "H2O H_2O OH2",
    "O.O.O": "3H2O",
    "Cl.O.O": "·HCl·2H2O HCl.2H2O",
    "CCN.O": "1/2H2O ½H2O ·0.5H2O",
    "CCN.O.O.O": "1.5H2O 1½H2O 3/2H2O",
    "CCN.OS(=O)(=O)O": "0.5H2SO4",
    "CS(=O)(=O)O": "CH3SO3H MsOH MeSO3H",
    "OC(=O)C(F)(F)F": "CF3COOH CF3CO2H TFA",
    "Cc1ccc(S(=O)(=O)O)cc1": "TsOH p-TsOH",
    "F[B-](F)(F)F": "BF4- BF^-_4 ^-BF4 [BF4]-",
    "F[P-](F)(F)(F)(F)F": "PF6-",
    "[O-]Cl(=O)(=O)=O": "ClO4-",
    "[O-]S(=O)(=O)[O-]": "SO42- SO_4^2^- SO^2^-_4 SO_4^-^2",
    "[O-][N+](=O)[O-]": "NO3-",
    "OP(=O)(O)O": "H3PO4",
    "O[N+](=O)[O-]": "HNO3",
    "[NH4+]": "NH4+",
    "[I-]": "I- I^-",
    "I": "HI",
    "[OH-]": "OH- -OH HO^-",
    "CCO": "EtOH C2H5OH",
    "[O-]S(=O)(=O)C(F)(F)F": "TfO- ^-OTf CF3SO3-",
    "[*-]": "X^-",
}
CAPTIONS = (
    "(I) II I V IV IX 12a (C) C B S FormulaI Chiral (R) (S) 7 12 ? ??? I-1 A-12 (Ia) (+) (-) "
    "R=H X=Cl R1=COOH Scheme1 and wherein Example12 No. (1) [II] , . ; H2 E Z cis"
)


def draw_tetramethylammonium() -> DrawingBuilder:
    builder = DrawingBuilder()
    nitrogen = builder.add_label("N", 0, 0)[0]
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        builder.add_bond(nitrogen, builder.add_point(x, y))
    return builder


def add_brackets(builder: DrawingBuilder, left: float, right: float, half_height: float = 1.5) -> None:
    for y in (-half_height, half_height):
        builder.add_point(left, y, KeypointType.OPEN)
        builder.add_point(right, y, KeypointType.CLOSE)


def get_smiles_and_status(builder: DrawingBuilder) -> tuple[str, Status]:
    structure = builder.to_structure()
    return structure.smiles, structure.status


@pytest.mark.parametrize(
    ("text", "salt"), [(text, salt) for salt, spellings in SALTS.items() for text in spellings.split()]
)
def test_salt_label_is_added_to_molecule(text: str, salt: str) -> None:
    builder = draw_bonded_label("~NH2")
    label = builder.add_label(text, 3, 0)
    assert get_smiles_and_status(builder) == (canonicalise_smiles(f"CCN.{salt}"), Status.OK)
    assert set(label[:-1]) <= set(builder.to_assembly().point_indices)


@pytest.mark.parametrize("text", CAPTIONS.split())
def test_caption_is_omitted_without_issue(text: str) -> None:
    builder = draw_bonded_label("~NH2")
    label = builder.add_label(text, 0, 1.2)
    assert get_smiles_and_status(builder) == ("CCN", Status.OK)
    assert set(label).isdisjoint(builder.to_assembly().point_indices)


@pytest.mark.parametrize(
    "text",
    [
        "OH",
        "NH2",
        "CH3",
        "Cl",
        "O",
        "N",
        "F",
        "Me",
        "R",
        "R1",
        "HC1",
        "CIH",
        "·C4H4O4",
        "xHCl",
        "·maleate",
        "hydrochloride",
        "Cltrate",
    ],
)
def test_unbonded_chemical_label_is_reported(text: str) -> None:
    builder = draw_bonded_label("~NH2")
    label = builder.add_label(text, 0, 1.2)
    assert [issue.point_indices for issue in builder.to_assembly().issues] == [label]


def test_dot_multiplier_and_formula_combine_across_labels() -> None:
    builder = draw_bonded_label("~NH2")
    for text, x in (("·", 2), ("2", 2.6), ("HCl", 3.2)):
        builder.add_label(text, x, 0)
    assert get_smiles_and_status(builder) == ("CCN.Cl.Cl", Status.OK)
    assert builder.to_assembly().point_indices == tuple(range(len(builder.points)))


@pytest.mark.parametrize(
    ("text", "smiles"), [("·2", "CCN.C1CC1.C1CC1"), ("2", "CCN.C1CC1"), ("·½", "CCN.CCN.C1CC1")]
)
def test_number_multiplies_fragment_only_after_dot(text: str, smiles: str) -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label(text, 2, 0)
    builder.add_ring([""] * 3, 3.3, 0)
    assert get_smiles_and_status(builder) == (canonicalise_smiles(smiles), Status.OK)


def test_bracket_multiplier_applies_to_enclosed_fragment() -> None:
    builder = draw_bonded_label("~O-")
    add_brackets(builder, -2, 1)
    builder.add_label("2", 1.3, 1.6)
    builder.add_label("Ca2+", 2.5, 0)
    assert get_smiles_and_status(builder) == (canonicalise_smiles("CC[O-].CC[O-].[Ca+2]"), Status.OK)


def test_bracket_charge_goes_to_overvalent_atom() -> None:
    builder = draw_tetramethylammonium()
    add_brackets(builder, -2, 2)
    builder.add_label("+", 2.3, -1.5)
    assert get_smiles_and_status(builder) == ("C[N+](C)(C)C", Status.OK)


def test_repeat_unit_makes_structure_uncertain() -> None:
    builder = DrawingBuilder()
    builder.add_chain(*(builder.add_point(0.87 * n, 0.5 * (n % 2)) for n in range(5)))
    add_brackets(builder, 1.3, 2.2, half_height=0.8)
    structure = builder.to_structure()
    assert (structure.cxsmiles, structure.status) == ("CCCCC |Sg:n:2:n:ht|", Status.UNCERTAIN)


@pytest.mark.parametrize("sign", ["+", "⊕"])
def test_charge_sign_prefers_overvalent_atom(sign: str) -> None:
    builder = draw_tetramethylammonium()
    builder.add_label(sign, 0.65, -0.3)
    assert get_smiles_and_status(builder) == ("C[N+](C)(C)C", Status.OK)


def test_charge_signs_apply_to_bonded_label_and_ion() -> None:
    builder = draw_bonded_label("~COO")
    builder.add_label("⊖", 0.9, -0.4)
    builder.add_label("Na", 2.5, 0)
    builder.add_label("⊕", 3.1, -0.4)
    assert get_smiles_and_status(builder) == ("CCC(=O)[O-].[Na+]", Status.OK)


def test_four_bonded_nitrogen_requires_charge_or_anion() -> None:
    builder = draw_tetramethylammonium()
    assert [(issue.point_indices, issue.is_fatal) for issue in builder.to_assembly().issues] == [((0,), True)]
    builder.add_label("Br-", 3, 0)
    assert get_smiles_and_status(builder) == ("C[N+](C)(C)C.[Br-]", Status.OK)


def test_isolated_line_is_omitted_and_reported() -> None:
    builder = draw_bonded_label("~OH")
    line = builder.add_point(0, 3), builder.add_point(1, 3)
    builder.add_bond(*line)
    assert get_smiles_and_status(builder) == ("CCO", Status.UNCERTAIN)
    assert builder.to_assembly().issues[0].point_indices == line


def test_drawing_without_bonds_has_no_structure() -> None:
    builder = DrawingBuilder()
    builder.add_label("HCl", 0, 0)
    builder.add_point(2, 2)
    assert get_smiles_and_status(builder) == ("", Status.NO_STRUCTURE)
    assert DrawingBuilder().to_drawing() == Drawing() and DrawingBuilder().to_assembly().mol is None


@pytest.mark.parametrize("word", ["+", "or"])
def test_conjunction_between_fragments_reports_multiple_molecules(word: str) -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label(word, 3, 0)
    builder.add_ring([""] * 3, 6, 0)
    assert IssueCode.MULTIPLE_MOLECULES in get_issue_codes(builder.to_structure())


@pytest.mark.parametrize(
    "text", ["[BF4]2", "(BF4)2", "2[BF4]", "[BF4-]2", "[BF4]^-_2", "2[BF4]-", "BF4^-]_2", "(BF4^-)_2"]
)
def test_bracketed_counterion_is_multiplied(text: str) -> None:
    builder = draw_bonded_label("~NH3^+")
    builder.add_bond(len(builder.points) - 1, builder.add_label("^+H3N", -2.4, 1.4, anchor_index=-1)[-1])
    builder.add_label(text, 4, 0)
    expected = canonicalise_smiles("[NH3+]CC[NH3+]" + ".F[B-](F)(F)F" * 2)
    assert get_smiles_and_status(builder) == (expected, Status.OK)


@pytest.mark.parametrize(("notation", "text"), [("~NH2", "[PF6]2"), ("~NH3^+", "NTf2"), ("~NH3^+", "(OTf)3")])
def test_unbalanced_ion_without_charge_is_named(notation: str, text: str) -> None:
    builder = draw_bonded_label(notation)
    builder.add_label(text, 4, 0)
    assert [issue[:2] for issue in builder.to_structure().issues] == [(IssueCode.UNKNOWN_SALT, (text,))]


@pytest.mark.parametrize(
    ("text", "tip_type", "x"),
    [("[K^+", KeypointType.CLOSE, 4.9), ("K^+", KeypointType.OPEN, 3.6), ("K^+]", KeypointType.OPEN, 3.6)],
)
def test_ion_with_one_tall_bracket_is_multiplied(text: str, tip_type: KeypointType, x: float) -> None:
    builder = draw_bonded_label("~PO_3^2^-")
    builder.add_label(text, 4, 0)
    builder.add_point(x, -0.5, tip_type)
    builder.add_point(x, 0.5, tip_type)
    builder.add_label("2", 5.2, 0.5)
    assert get_smiles_and_status(builder) == ("CCP(=O)([O-])[O-].[K+].[K+]", Status.OK)


@pytest.mark.parametrize("text", ["*", "'", "?", "?+", ":", "a", "S", "°"])
def test_mark_at_atom_is_named(text: str) -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label(text, -1, -0.4)
    assert [issue[:2] for issue in builder.to_structure().issues] == [(IssueCode.UNINTERPRETED_MARK, (text,))]


@pytest.mark.parametrize(
    ("text", "codes"),
    [(text, [IssueCode.TEXT_IN_RING]) for text in ("Ar", "Het", "A", "N", "Ar^1")]
    + [(text, []) for text in ("1", "II", "(R)")],
)
def test_text_in_ring_is_reported_unless_it_is_a_number(text: str, codes: list[IssueCode]) -> None:
    builder = DrawingBuilder()
    builder.add_ring([""] * 6)
    builder.add_label(text, -0.1, 0)
    assert get_issue_codes(builder.to_structure()) == codes


@pytest.mark.parametrize(("substituent", "status"), [("OH", Status.OK), ("R1", Status.UNCERTAIN)])
def test_ring_letters_are_names_only_without_variables(substituent: str, status: Status) -> None:
    builder = DrawingBuilder()
    rings = [builder.add_ring([""] * 6, 3 * index, 0) for index in range(3)]
    for index, letter in enumerate("ABC"):
        builder.add_label(letter, 3 * index, 0)
        builder.add_bond(
            rings[index][0], rings[index + 1][3] if index < 2 else builder.add_label(substituent, 8, 0)[0]
        )
    assert builder.to_structure().status == status


def test_unknown_formula_after_dot_is_uncertain() -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label("·", 2, 0)
    builder.add_label("C4H4O4", 3, 0)
    assert get_smiles_and_status(builder) == ("CCN", Status.UNCERTAIN)


def test_oxide_without_minus_sign_is_charged_and_uncertain() -> None:
    builder = DrawingBuilder()
    nitrogen = builder.add_label("N^+", 0, 0)[0]
    for neighbour in (
        builder.add_point(-1, 0),
        builder.add_point(0, 1),
        builder.add_point(0, -1),
        builder.add_label("O", 1.3, 0)[0],
    ):
        builder.add_bond(nitrogen, neighbour)
    assert IssueCode.MISSING_NEGATIVE_CHARGE in get_issue_codes(builder.to_structure())
    assert get_smiles_and_status(builder) == ("C[N+](C)(C)[O-]", Status.UNCERTAIN)


@pytest.mark.parametrize(("notation", "status"), [("~NH3^+", Status.UNCERTAIN), ("~NH2", Status.OK)])
def test_unbonded_i_is_caption_unless_cation_lacks_counterion(notation: str, status: Status) -> None:
    builder = draw_bonded_label(notation)
    builder.add_label("I", 4, 0)
    assert get_smiles_and_status(builder)[1] == status


@pytest.mark.parametrize(
    ("word", "status"),
    [("tartatieacld", Status.UNCERTAIN), ("ma1cate", Status.UNCERTAIN), ("intermediate", Status.OK)],
)
def test_salt_name_matches_despite_homoglyphs(word: str, status: Status) -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label(word, 3, 0)
    assert get_smiles_and_status(builder) == ("CCN", status)


@pytest.mark.parametrize("text", ["n", ")n", "("])
def test_unbonded_bracket_or_count_is_reported_as_repeat(text: str) -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label(text, -0.5, 0.5)
    assert IssueCode.REPEAT_WITHOUT_BRACKETS in get_issue_codes(builder.to_structure())


@pytest.mark.parametrize("notation", ["~SO3NH4", "H4NO3S~"])
def test_ammonium_salt_label_is_ion_pair(notation: str) -> None:
    assert draw_bonded_label(notation).to_structure().smiles.endswith("S(=O)(=O)[O-].[NH4+]")


def test_salt_split_by_missing_letter_is_uncertain() -> None:
    builder = draw_bonded_label("~NH2")
    builder.add_label("C", 4, 0)
    builder.add_label("H", 4.6, 0)
    assert get_smiles_and_status(builder) == ("CCN", Status.UNCERTAIN)


@pytest.mark.parametrize("texts", [["·HOOCCH", "CHCOOH"], ["·(CHCOOH)_2"], ["·(CHCOOm2"]])
def test_broken_formula_of_unsaturated_acid_is_reported(texts):
    builder = draw_bonded_label("~NH_2")
    for index, text in enumerate(texts):
        builder.add_label(text, 2 + 2.4 * index, 0)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("CCN", "uncertain")


def test_typed_acid_with_dot_and_double_bond_is_read():
    builder = draw_bonded_label("~NH_2")
    left, right = builder.add_label("·HOOCCH", 2, 0), builder.add_label("CHCOOH", 4.4, 0)
    builder.add_bond(left[-1], right[0], BondKind.DOUBLE)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("CCN.O=C(O)C=CC(=O)O", "ok")


@pytest.mark.parametrize(
    ("text", "smiles", "codes"),
    [
        ("BnOH", "CCN", [IssueCode.COMPOUND_CAPTION]),
        ("BnBn", "CCN", [IssueCode.COMPOUND_CAPTION]),
        ("·BnOH", "CCN.OCc1ccccc1", []),
        ("EtOH", "CCN.CCO", []),
        ("PhCOOH", "CCN.O=C(O)c1ccccc1", []),
    ],
)
def test_compound_below_structure_is_caption_unless_acid_or_solvate(text, smiles, codes):
    builder = draw_bonded_label("~NH_2")
    builder.add_label(text, -1, 2.5)
    structure = builder.to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == (smiles, codes)


@pytest.mark.parametrize(
    ("distance", "smiles", "status"), [(0.35, "C[CH+]C", "ok"), (0.7, "CCC", "uncertain")]
)
def test_plus_sign_charges_only_adjacent_carbon(distance, smiles, status):
    builder = DrawingBuilder()
    builder.add_chain(builder.add_point(-0.87, 0.5), builder.add_point(0, 0), builder.add_point(0.87, 0.5))
    builder.add_label("+", 0, -distance)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == (smiles, status)


def test_asterisk_at_labelled_stereocentre_is_reported_as_mark():
    builder = draw_bonded_label("~P*~")
    builder.add_bond(0, builder.add_point(0, -1))
    structure = builder.to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == ("CCCP(C)CC", [IssueCode.UNINTERPRETED_MARK])


@pytest.mark.parametrize("notation", ["~OTIM", "~TT"])
def test_unknown_acronym_is_reported(notation):
    assert get_issue_codes(draw_bonded_label(notation).to_structure()) == [IssueCode.AMBIGUOUS_LABEL]


@pytest.mark.parametrize("notation", ["~OTBDMS", "~OTIB", "~TT^+", "~TT^⊕", "~COOM", "~NR1R2"])
def test_known_acronym_or_variable_is_not_ambiguous(notation):
    assert draw_bonded_label(notation).to_structure().status == "ok"


def test_full_stop_after_bare_oxygen_is_reported_as_possible_radical():
    structure = draw_bonded_label("~O.").to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == ("CC[O]", [IssueCode.RADICAL_DOT])


def test_formula_that_parses_as_alkyne_is_reported():
    builder = draw_bonded_label("~NH_2")
    builder.add_label("MeCCMe", 4, 0)
    assert get_issue_codes(builder.to_structure()) == [IssueCode.UNKNOWN_SALT]
