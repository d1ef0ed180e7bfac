"""Reactions from hand-built pages: arrangements of arrows, kinds of participant, and statuses."""

from dataclasses import replace

import pytest
from scheme_builder import (
    ABBREVIATIONS,
    extract_page,
    list_sides,
    make_arrow,
    make_page,
    make_span,
    make_structure,
)

from inkmol.chem import Status
from inkmol.core.issues import IssueCode
from inkmol.detect.layout import Arrow
from inkmol.extract.reactions import extract_reactions

ALCOHOL, ALDEHYDE, ACID = "OCc1ccccc1", "O=Cc1ccccc1", "O=C(O)c1ccccc1"
AMINE, AMIDE = "NC1CCCCC1", "O=C(NC1CCCCC1)c1ccccc1"
LIGAND = "CC(C)(C)P(C(C)(C)C)C(C)(C)C"
OXIDATION = [([ALCOHOL], [ALDEHYDE])]
COUPLING = [([ACID, AMINE], [AMIDE])]
TWO_STEPS = [*OXIDATION, ([ALDEHYDE], [ACID])]


def list_codes(reaction):
    return [issue.code for issue in reaction.issues]


def make_oxidation(*lines):
    """Return the items of a one-line scheme with `lines` of text stacked above its arrow."""
    spans = [make_span(text, 6 + (row - len(lines)) * 0.9j) for row, text in enumerate(lines)]
    return make_structure(ALCOHOL, 0, "1"), make_arrow(3, 9), make_structure(ALDEHYDE, 12, "2"), *spans


def make_coupling(*second_reactant):
    """Return the items of a coupling whose `second_reactant` is at position 6."""
    ends = make_structure(ACID, 0), make_structure(AMIDE, 18)
    return *ends, 3, *second_reactant, make_arrow(9, 15), make_span("HATU", 12 - 0.7j)


def test_one_line_has_its_participants_conditions_and_yield():
    below = make_span("DMF, 25 °C,", 5 + 0.7j), make_span("2 h", 8 + 0.7j), make_span("85%", 6 + 1.6j)
    title = make_span("Table 1. Optimisation of the oxidation of benzyl alcohol", 6 - 2.7j)
    (reaction,) = extract_page(*make_oxidation("MnO2 (2 equiv)", "10% Pd/C"), *below, title)
    assert reaction.status is Status.OK
    assert reaction.conditions == ("MnO2 (2 equiv)", "10% Pd/C", "DMF, 25 °C, 2 h", "85%")
    assert reaction.yield_ == "85%"
    assert [member.label for member in reaction.reactants + reaction.products] == ["1", "2"]
    assert reaction.reaction_smiles == f"{ALCOHOL}>[O]=[Mn]=[O].[Pd].CN(C)C=O>{ALDEHYDE}"
    assert (reaction.rxn.GetNumReactantTemplates(), reaction.rxn.GetNumAgentTemplates()) == (1, 3)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("THF, 72% yield", "72%"),
        ("61-99%", "61-99%"),
        ("2 steps, 45%", "45%"),
        ("quant.", "quant."),
        ("92% ee", ""),
        ("Pd (5 mol%)", ""),
        ("37% HCl", ""),
    ],
)
def test_yield_is_no_amount_or_selectivity(line, expected):
    assert extract_page(*make_oxidation(line))[0].yield_ == expected


def test_yield_can_come_from_the_products_caption():
    reactant, arrow, product = make_oxidation()
    assert extract_page(reactant, arrow, replace(product, properties={"yield": "91%"}))[0].yield_ == "91%"


@pytest.mark.parametrize("direction", [1, -1, 1j, -1j, (1 + 1j) / 2**0.5])
def test_steps_follow_their_arrows_in_any_direction(direction):
    structures = [make_structure(s, 11 * i * direction) for i, s in enumerate((ALCOHOL, ALDEHYDE, ACID))]
    arrows = [make_arrow(start * direction, (start + 5) * direction) for start in (3, 14)]
    spans = [make_span(text, (x + 1j) * direction) for text, x in (("(a)", 5.5), ("(b)", 16.5))]
    reactions = sorted(extract_page(*structures, *arrows, *spans), key=lambda reaction: reaction.conditions)
    assert list_sides(reactions) == TWO_STEPS
    assert [(r.conditions, r.status) for r in reactions] == [(("(a)",), "ok"), (("(b)",), "ok")]


def test_rotated_page_gives_the_upright_result():
    page = make_page(*make_oxidation("MnO2", "DCM"))
    rotated = page._replace(
        structures=tuple(replace(s, box=s.box.rotate_upright(-1)) for s in page.structures),
        spans=tuple(span._replace(box=span.box.rotate_upright(-1)) for span in page.spans),
        arrows=tuple(Arrow(arrow.tail * -1j, arrow.head * -1j) for arrow in page.arrows),
        quarter_turns=1,
    )
    (upright,), (reaction,) = (extract_reactions([content], ABBREVIATIONS) for content in (page, rotated))
    assert (reaction.reaction_smiles, reaction.conditions) == (upright.reaction_smiles, ("MnO2", "DCM"))
    assert reaction.box.rotate_upright(1) == pytest.approx(upright.box)


def test_line_can_wrap_after_an_arrow():
    first_line = make_structure(ALCOHOL, 0), make_arrow(3, 9)
    second_line = make_structure(ALDEHYDE, 6j), make_arrow(3 + 6j, 7 + 6j), make_structure(ACID, 10 + 6j)
    other_column = make_structure(LIGAND, 22 + 4j)
    assert list_sides(extract_page(*first_line, *second_line, other_column)) == TWO_STEPS


def test_line_can_wrap_before_an_arrow():
    assert (
        list_sides(extract_page(*make_oxidation(), make_arrow(6j, 6 + 6j), make_structure(ACID, 9 + 6j)))
        == TWO_STEPS
    )


def test_line_can_wrap_after_a_plus_sign():
    second_line = make_structure(AMINE, 5j), make_arrow(3 + 5j, 9 + 5j), make_structure(AMIDE, 12 + 5j)
    assert list_sides(extract_page(make_structure(ACID, 0), 3, *second_line)) == COUPLING


def test_reactants_can_be_stacked():
    reactants = make_structure(ACID, -2.5j), 0, make_structure(AMINE, 2.5j)
    assert list_sides(extract_page(*reactants, make_arrow(3, 9), make_structure(AMIDE, 12))) == COUPLING


def test_branches_have_their_own_conditions():
    arrows = [make_arrow(3, 5, 5 + y, 10 + y) for y in (-3j, 3j)]
    structures = make_structure(ALCOHOL, 0), make_structure(ALDEHYDE, 13 - 3j), make_structure(ACID, 13 + 3j)
    reactions = extract_page(
        *structures, *arrows, make_span("MnO2", 7.5 - 3.7j), make_span("KMnO4", 7.5 + 2.3j)
    )
    assert list_sides(reactions) == [*OXIDATION, ([ALCOHOL], [ACID])]
    assert [reaction.conditions for reaction in reactions] == [("MnO2",), ("KMnO4",)]


def test_converging_arrows_are_one_reaction():
    arrows = [make_arrow(3 + y, 5 + y, 5, 10) for y in (-3j, 3j)]
    structures = make_structure(ACID, -3j), make_structure(AMINE, 3j), make_structure(AMIDE, 13)
    assert list_sides(extract_page(*structures, *arrows)) == COUPLING


def test_arrows_in_series_are_one_reaction():
    spans = make_span("NaBH4", 5 - 0.7j), make_span("MeOH", 5 + 0.7j), make_span("MnO2", 10 - 0.7j)
    ends = make_structure(ACID, 0), make_structure(ALDEHYDE, 15)
    (reaction,) = extract_page(*ends, make_arrow(3, 7), make_arrow(8, 12), *spans)
    assert (list_sides([reaction]), reaction.conditions) == (
        [([ACID], [ALDEHYDE])],
        ("NaBH4", "MeOH", "MnO2"),
    )


def test_equilibrium_gives_both_directions():
    reactant, _, product = make_oxidation()
    reactions = extract_page(reactant, make_arrow(3, 9, is_reversible=True), product)
    assert list_sides(reactions) == [*OXIDATION, ([ALDEHYDE], [ALCOHOL])]


def test_reactant_of_the_next_step_is_no_product():
    first_step = make_structure(ALDEHYDE, -12), make_arrow(-9, -3)
    reactions = extract_page(*first_step, *make_coupling(make_structure(AMINE, 6)))
    assert list_sides(reactions) == [([ALDEHYDE], [ACID]), *COUPLING]


def test_drawing_above_the_arrow_is_an_agent():
    ends = make_structure(ACID, 0), make_structure(AMIDE, 12)
    (reaction,) = extract_page(*ends, make_arrow(3, 9), make_structure(AMINE, 6 - 2j, "7"))
    assert (reaction.reaction_smiles, reaction.status) == (f"{ACID}>{AMINE}>{AMIDE}", Status.OK)


def test_catalyst_beside_the_product_is_an_agent():
    (reaction,) = extract_page(*make_oxidation("L1 (5 mol%)"), make_structure(LIGAND, 17, "L1"))
    assert reaction.reaction_smiles == f"{ALCOHOL}>{LIGAND}>{ALDEHYDE}"


def test_reactant_needs_no_plus_sign_if_the_product_has_its_carbons():
    (reaction,) = extract_page(*(item for item in make_coupling(make_structure(AMINE, 6)) if item != 3))
    assert (list_sides([reaction]), reaction.status) == (COUPLING, Status.OK)


def test_product_without_a_plus_sign_is_uncertain():
    (reaction,) = extract_page(*make_oxidation("MnO2"), make_structure(ACID, 17))
    assert list_sides([reaction]) == [([ALCOHOL], [ALDEHYDE, ACID])]
    assert list_codes(reaction) == [IssueCode.AMBIGUOUS_PARTICIPANT]


@pytest.mark.parametrize(
    "spans", [[make_span("CyNH2 (2a)", 6)], [make_span("H2NCy", 6), make_span("2a", 6 + 1.5j)]]
)
def test_reactant_can_be_typed(spans):
    (reaction,) = extract_page(*make_coupling(*spans))
    assert (list_sides([reaction]), reaction.reactants[1].label, reaction.status) == (
        COUPLING,
        "2a",
        Status.OK,
    )


@pytest.mark.parametrize("page_number", [1, 9])
def test_number_names_a_compound_on_another_page(page_number):
    pages = [make_page(*make_coupling(make_span("7", 6)), number=5)]
    pages.insert(page_number > 5, make_page(make_structure(AMINE, 0, "7"), number=page_number))
    (reaction,) = extract_reactions(pages, ABBREVIATIONS)
    assert (list_sides([reaction]), reaction.page, reaction.status) == (COUPLING, 5, Status.OK)


def test_number_of_two_compounds_is_uncertain():
    pages = [make_page(make_structure(smiles, 0, "7"), number=n) for n, smiles in ((1, LIGAND), (2, AMINE))]
    (reaction,) = extract_reactions(
        [*pages, make_page(*make_coupling(make_span("7", 6)), number=3)], ABBREVIATIONS
    )
    assert (list_sides([reaction]), list_codes(reaction)) == (COUPLING, [IssueCode.UNCERTAIN_PARTICIPANT])


@pytest.mark.parametrize(
    ("second_reactant", "expected"),
    [
        ([make_span("amine", 6)], IssueCode.UNRESOLVED_PARTICIPANT),
        ([make_span("12", 6)], IssueCode.UNRESOLVED_PARTICIPANT),
        ([make_structure(AMINE, 6, confidence=0.6)], IssueCode.UNCERTAIN_PARTICIPANT),
        ([make_structure("CN", 6)], IssueCode.MISSING_PARTICIPANT),
    ],
)
def test_doubtful_reactant_makes_the_reaction_uncertain(second_reactant, expected):
    (reaction,) = extract_page(*make_coupling(*second_reactant))
    assert (reaction.status, list_codes(reaction)) == (Status.UNCERTAIN, [expected])


@pytest.mark.parametrize("lines", [(), ("optimisation",), ("acid bioisostere",), ("IC50 ↓ 10×",)])
def test_arrow_without_conditions_is_uncertain(lines):
    assert list_codes(extract_page(*make_oxidation(*lines))[0]) == [IssueCode.AMBIGUOUS_ARROW]


def test_flow_chart_and_pointer_give_no_reaction():
    assert not extract_page(make_span("Training", 0), make_arrow(2, 6), make_span("Model", 8))
    assert not extract_page(make_span("hinge binder", 0), make_arrow(3, 6), make_structure(AMIDE, 9))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("(a)", ("(a) NaBH4, MeOH",)),
        ("b", ("(b) (i) MnO2; (ii) DCM, 64%",)),
        ("a–c", ("(a) NaBH4, MeOH", "(b) (i) MnO2; (ii) DCM, 64%", "(c) HCl")),
        ("(d)", ("(d)",)),
    ],
)
def test_key_is_replaced_by_its_footnote_entry(keys, expected):
    first_line = make_span("ᵃReagents and conditions: (a) NaBH4, MeOH; (b) (i) MnO2;", 8 + 6j)
    footnote = first_line, make_span("(ii) DCM, 64%; (c) HCl.", 3 + 6.9j), make_span("Results", 12j)
    assert extract_page(*make_oxidation(keys), *footnote)[0].conditions == expected


def test_line_number_of_a_patent_is_no_product():
    numbers = [make_span(str(5 * row), 11 + (row - 1) * 5j) for row in range(1, 6)]
    assert (
        list_sides(extract_page(*make_oxidation()[:2], make_structure(ALDEHYDE, 6j), *numbers)) == OXIDATION
    )


def test_product_can_be_on_the_next_page():
    pages = (
        make_page(*make_oxidation()[:2], make_span("MnO2", 6 - 1j)),
        make_page(make_structure(ALDEHYDE, 0), number=2),
    )
    (reaction,) = extract_reactions(pages, ABBREVIATIONS)
    assert (list_sides([reaction]), list_codes(reaction)) == (OXIDATION, [IssueCode.AMBIGUOUS_PARTICIPANT])


def test_symbols_within_text_are_ignored():
    title = make_span("The key (3 + 2) step at 0 → 20 °C", 6 - 3j)
    assert list_sides(extract_page(*make_oxidation(), title, 4 - 3j, make_arrow(8 - 3j, 9 - 3j))) == OXIDATION


@pytest.mark.parametrize(
    "key, footnote, expected",
    [
        ("b", "Reagents and conditions: a) Fe, 85% b) HCl, 70%", "70%"),
        ("a", "Reagents and conditions (a) Fe, 85%; (b) HCl, 70%.", "85%"),
        ("a, b", "Reagents and conditions: (a) Fe, 85%; (b) HCl, 70%.", "85%, 70%"),
        ("a, b", "Reagents and conditions: (a) Fe, 85%; (b) HCl, 60% over two steps.", "60%"),
        ("a", "Reagents and conditions: (a) H2, Pd/C (10%); (b) HCl.", ""),
        ("a", "Reagents and conditions: (a) NaOH (10%), Fe; (b) HCl.", ""),
    ],
)
def test_yield_comes_from_the_entries_of_its_keys(key, footnote, expected):
    compounds = make_structure("c1ccccc1[N+](=O)[O-]", 0), make_structure("c1ccccc1N", 10)
    [reaction] = extract_page(
        *compounds, make_arrow(3, 7), make_span(key, 5 - 0.6j), make_span(footnote, 8 + 5j)
    )
    assert reaction.yield_ == expected and reaction.conditions[0].startswith("(")


@pytest.mark.parametrize("text, caption", [("ligand efficiency", ""), ("step 1", "IC50 = 5 nM")])
def test_design_arrow_with_a_chemical_word_is_uncertain(text, caption):
    compounds = make_structure("c1ccccc1CCN", 0), make_structure("c1ccccc1CCO", 10, caption=caption)
    [reaction] = extract_page(*compounds, make_arrow(3, 7), make_span(text, 5 - 0.6j))
    assert reaction.status is Status.UNCERTAIN


def test_typed_alkyne_is_a_reactant():
    items = make_span("Ph—≡", 1), make_arrow(3, 7), make_structure("c1ccccc1CC", 10)
    assert list_sides(extract_page(*items)) == [(["C#Cc1ccccc1"], ["CCc1ccccc1"])]
