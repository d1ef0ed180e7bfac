"""Reactions that are derived from a generic reaction and its examples."""

from dataclasses import replace

import pytest
from rdkit import Chem
from scheme_builder import ABBREVIATIONS, extract_page, make_arrow, make_page, make_span, make_structure

from inkmol.chem import Status
from inkmol.chem.markush.enumeration import join_substituents
from inkmol.chem.markush.substituent import Substituent
from inkmol.core.issues import IssueCode
from inkmol.extract.reactions import extract_reactions

AMIDATION = "OC(=O)[R1]", "[R2]N[R3]", "[R1]C(=O)N([R2])[R3]"
BENZAMIDE = "CNC(=O)c1ccccc1"


def make_scheme(first, second, product, y=0j):
    """Return the items of `first` + `second` → `product`, whose label is 3, on the line `y`."""
    structures = make_structure(first, y), make_structure(second, 6 + y), make_structure(product, 18 + y, "3")
    return *structures, 3 + y, make_arrow(9 + y, 15 + y), make_span("rt, 2 h", 12 - 0.7j + y)


def make_example(smiles, centre=8j):
    return make_structure(smiles, centre, "3a", properties={"yield": "85%"})


def list_reactants(reaction):
    return [member.smiles for member in reaction.reactants]


@pytest.mark.parametrize(
    ("scheme", "product", "expected"),
    [
        (AMIDATION, BENZAMIDE, "OC(=O)c1ccccc1 CN"),
        (AMIDATION, "CC(=O)N1CCOCC1", "CC(=O)O C1COCCN1"),
        (("[R1]C(=O)C[R2]", "BrBr", "[R1]C(=O)C([R2])Br"), "O=C1C(Br)CCOC1(C)C", "O=C1CCCOC1(C)C BrBr"),
        (("[R1]C(=O)C[R2]", "BrBr", "[R2]C(Br)C(=O)[R1]"), "O=C1C(Br)CCOC1(C)C", "O=C1CCCOC1(C)C BrBr"),
        (AMIDATION, "C/C=C/C(=O)N[C@@H](C)c1ccccc1", "C/C=C/C(=O)O N[C@@H](C)c1ccccc1"),
        (("*Br |$Ar;$|", "[R]O", "*O* |$Ar;;R$|"), "CCOc1cccnc1", "Brc1cccnc1 CCO"),
        (("CC(=O)O", "N1CC[X]CC1", "CC(=O)N1CC[X]CC1"), "CC(=O)N1CCSCC1", "CC(=O)O C1CSCCN1"),
        (
            (
                "CC(C)=O",
                "NNc1ccccc1.** |$;;;;;;;;;R$,m:8:3.4.5.6.7|",
                "Cc1cc2ccccc2[nH]1.** |$;;;;;;;;;;;R$,m:10:4.5.6.7|",
            ),
            "Cc1cc2cc(F)cc(Cl)c2[nH]1",
            "CC(C)=O NNc1ccc(F)cc1Cl",
        ),
    ],
)
def test_example_gives_its_reactants(scheme, product, expected):
    generic, derived = extract_page(*make_scheme(*scheme), make_example(product))
    assert list_reactants(derived) == [Chem.CanonSmiles(smiles) for smiles in expected.split()]
    assert (derived.status, derived.parent, derived.index, generic.parent) == (Status.OK, "1.1", 2, "")
    assert (derived.conditions, derived.yield_, derived.products[0].label) == (("rt, 2 h",), "85%", "3a")


def test_enumerated_product_gives_its_reactants():
    page = make_page(*make_scheme("[R1][X]", "[R2]O", "[R1]O[R2]"))
    values = [Substituent("R1", "Bn"), Substituent("R2", "Ph")]
    row = join_substituents(page.structures[2], values, ABBREVIATIONS)
    row = replace(row, index=4, properties={"X": "Br", "Yield (%)": "71"})
    _, derived = extract_reactions([page._replace(structures=(*page.structures, row))], ABBREVIATIONS)
    assert (list_reactants(derived), derived.yield_, derived.status) == (
        ["BrCc1ccccc1", "Oc1ccccc1"],
        "71",
        "ok",
    )


@pytest.mark.parametrize(
    ("scheme", "example", "expected"),
    [
        (("[R1]Br", "[R2]O", "[R1]O[R2]"), make_example("CCOCc1ccccc1"), IssueCode.AMBIGUOUS_JOIN),
        (("[R][X]", "CO", "[R]OC"), make_example("COCc1ccccc1"), IssueCode.UNCERTAIN_PARTICIPANT),
        (AMIDATION, make_structure(BENZAMIDE, 8j, "L1"), IssueCode.AMBIGUOUS_PARTICIPANT),
    ],
)
def test_reactants_that_are_not_fixed_are_uncertain(scheme, example, expected):
    _, derived = extract_page(*make_scheme(*scheme), example)
    assert (derived.status, [issue.code for issue in derived.issues]) == (Status.UNCERTAIN, [expected])


def test_other_compounds_give_no_reaction():
    unrelated, above = make_example("COC(=O)c1ccccc1"), make_example(BENZAMIDE, -8j)
    assert len(extract_page(*make_scheme(*AMIDATION), unrelated, above)) == 1


def test_example_belongs_to_the_nearest_reaction_above_it():
    second_scheme = make_scheme("ClC(=O)[R1]", *AMIDATION[1:], y=16j)
    examples = make_example(BENZAMIDE), make_example(BENZAMIDE, 24j)
    reactions = extract_page(*make_scheme(*AMIDATION), *second_scheme, *examples)
    assert [reaction.parent for reaction in reactions] == ["", "", "1.1", "1.2"]


def test_examples_continue_until_a_page_has_none():
    items = [make_scheme(*AMIDATION), [make_example(BENZAMIDE)], [], [make_example(BENZAMIDE)]]
    pages = [make_page(*page_items, number=number) for number, page_items in enumerate(items, 1)]
    reactions = extract_reactions(pages, ABBREVIATIONS)
    assert [(r.page, r.index, r.parent) for r in reactions] == [(1, 1, ""), (2, 1, "1.1")]


def test_generic_formula_in_the_conditions_is_an_agent():
    structures = make_structure("OC(=O)c1ccccc1", 0), make_structure("[R]NC(=O)c1ccccc1", 12)
    conditions = make_arrow(3, 9), make_span("RNH2, DMF", 6 - 0.7j)
    _, derived = extract_page(*structures, *conditions, make_example(BENZAMIDE))
    assert (derived.reaction_smiles, derived.status) == (f"O=C(O)c1ccccc1>CN.CN(C)C=O>{BENZAMIDE}", Status.OK)


def test_arrow_between_legend_lines_joins_their_compounds():
    legend = make_span("11 R = Boc", 3j), make_span("12 R = H", 4.5j), make_span("TFA", 4.5 + 3.7j)
    page = make_page(
        make_structure("[R]N1CCOCC1", 0), *legend, make_arrow(2 + 3j, 3.5 + 3j, 3.5 + 4.5j, 2 + 4.5j)
    )
    rows = [
        replace(join_substituents(page.structures[0], [Substituent("R", text)], ABBREVIATIONS), label=label)
        for label, text in (("11", "Boc"), ("12", "H"))
    ]
    (reaction,) = extract_reactions([page._replace(structures=(*page.structures, *rows))], ABBREVIATIONS)
    assert reaction.reaction_smiles == "CC(C)(C)OC(=O)N1CCOCC1>O=C(O)C(F)(F)F>C1COCCN1"


def test_reactants_legend_gives_a_variable_that_the_product_lacks():
    page = make_page(*make_scheme("[R][X]", "CO", "[R]OC"))
    legend = [
        [Substituent("R", group), Substituent("X", halogen)] for group, halogen in (("Et", "I"), ("Bn", "Cl"))
    ]
    rows = [join_substituents(page.structures[i], values, ABBREVIATIONS) for i in (0, 2) for values in legend]
    rows = [replace(row, index=index) for index, row in enumerate(rows, 4)]
    _, *derived = extract_reactions([page._replace(structures=(*page.structures, *rows))], ABBREVIATIONS)
    assert [list_reactants(reaction) for reaction in derived] == [["CCI", "CO"], ["ClCc1ccccc1", "CO"]]
