from dataclasses import replace

import pytest
from rdkit import Chem
from scaffolds import ABBREVIATIONS, build_structure

from inkmol.chem import Status, Structure, assemble
from inkmol.core.drawing import Bond, Drawing, KeypointType, Point
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.core.text import TextSpan
from inkmol.detect.layout import Arrow
from inkmol.extract.compounds.pipeline import enumerate_compounds
from inkmol.extract.compounds.thresholds import THRESHOLDS
from inkmol.extract.content import PageContent
from inkmol.extract.tables.rows import apply_table_rows
from inkmol.extract.tables.table import Table, TableCell

LINE_HEIGHT_PX = 20
AMINE, ETHER = "[R1]N([R2])C(C)=O", "c1ccccc1O[R]"


def position_structure(smiles: str, x: float = 0, y: float = 0, label: str = "") -> Structure:
    return replace(build_structure(smiles), box=Box(x, y, 200, 150), label=label)


def draw_chain(symbols: str, x: float, y: float, label: str = "") -> Structure:
    """Draw a zigzag chain, in which `.` is a vertex and `~` an attachment mark."""
    types = {".": KeypointType.VERTEX, "~": KeypointType.ATTACHMENT}
    points = [Point(x + 26 * i, y + 15 * (i % 2), types.get(s, s)) for i, s in enumerate(symbols)]
    labels = [(index,) for index, symbol in enumerate(symbols) if symbol not in types]
    drawing = Drawing(tuple(points), tuple(Bond(i - 1, i) for i in range(1, len(points))), tuple(labels))
    box = Box.from_points(point[:2] for point in points).expand_by(5)
    return replace(Structure.from_assembly(assemble(drawing, ABBREVIATIONS), drawing, 1.0, box), label=label)


def type_lines(text: str, x: float = 0, y: float = 170) -> list[TextSpan]:
    """Each `/` of `text` starts a line, and each `|` a span."""
    spans = []
    for row, line in enumerate(text.split(" / ")):
        left = x
        for words in line.split(" | "):
            spans.append(TextSpan(words, Box(left, y + 26 * row, 9 * len(words), LINE_HEIGHT_PX)))
            left = spans[-1].box.right + 2 * LINE_HEIGHT_PX
    return spans


def build_table(*rows: list[str | int], label_column: int | None = 0) -> Table:
    """An integer is the index of a drawing."""
    box = Box(0, 200, 600, 400)
    cells = [
        [TableCell(c, box) if isinstance(c, str) else TableCell("", box, 1.0, c) for c in r] for r in rows[1:]
    ]
    return Table(box, tuple(rows[0]), tuple(map(tuple, cells)), label_column)


def enumerate_page(structures, spans=(), tables=(), arrows=()) -> tuple[Structure, ...]:
    structures = tuple(replace(structure, index=index) for index, structure in enumerate(structures, 1))
    structures = apply_table_rows(structures, tables)
    return enumerate_compounds(PageContent(1, structures, tuple(spans), tuple(tables), arrows), ABBREVIATIONS)


def assert_compounds(structures, expected: str) -> None:
    """`expected` lists `label:SMILES` of each enumerated compound, which must be `ok`."""
    pairs = [item.split(":") for item in expected.split()]
    assert [(s.label, s.smiles, s.message) for s in structures if s.parent] == [
        (label, Chem.CanonSmiles(smiles), "") for label, smiles in pairs
    ]


@pytest.mark.parametrize(
    "legend",
    [
        "3a, R = H, 85% / 3b, R = 4-ClC6H4, 70%",
        "3a: R = H (85%) / 3b: R = 4-ClC6H4 (70%)",
        "R = H, 3a, 85% / R = 4-ClC6H4, 3b, 70%",
        "R = H, 85% (3a) / R = 4-ClC6H4, 70% (3b)",
        "R=H 3a 85% / R=4-ClC6H4 3b 70%",
        "3a (R = H), 85% / 3b (R = 4-ClC6H4), 70%",
        "3a: R = H, 85%; 3b: R = 4-ClC6H4, 70%",
        "R = H (3a, 85%), 4-ClC6H4 (3b, 70%)",
        "3a, R = H, 85% / 3b, 4-ClC6H4, 70%",
        "R = H, 3a, 85% / = 4-ClC6H4, 3b, 70%",
        "3a | R = H | 85% / 3b | R = 4-ClC6H4 | 70%",
        "3a, R = H, 85% | 3b, R = 4-ClC6H4, 70%",
        "3a, 85% / R = H / 3b, 70% / R = 4-ClC6H4",
        "a, R = H, 85% / b, R = 4-ClC6H4, 70%",
        "a R = H 85% / b R = 4-ClC6H4 70%",
        "3a, H, 85% / 3b, 4-ClC6H4, 70%",
    ],
)
def test_legend_styles(legend):
    scaffold, *compounds = enumerate_page([position_structure(ETHER, label="3")], type_lines(legend))
    assert_compounds(compounds, "3a:Oc1ccccc1 3b:Clc1ccc(Oc2ccccc2)cc1")
    assert [(s.index, s.parent, s.properties["yield"]) for s in compounds] == [
        (2, "1.1", "85%"),
        (3, "1.1", "70%"),
    ]
    assert scaffold.status is Status.OK and "4-ClC6H4" in compounds[1].caption


@pytest.mark.parametrize(
    "legend",
    [
        "5a: R¹ = R² = Me / 5b: R¹ = Me; R² = H",
        "5a R1,R2 = Me / 5b Rl = Me, R2 = H",
        "5a: R1 = Me, / R2 = Me / 5b: R1 = Me, / R2 = H",
        "R1 = Me / 5a: R2 = Me / 5b: R2 = H",
        "5a, NR1R2 = NMe2 / 5b, NR1R2 = NHMe",
        "5a, R1, R2 = Me, Me / 5b, R1, R2 = Me, H",
    ],
)
def test_legend_with_several_variables(legend):
    assert_compounds(
        enumerate_page([position_structure(AMINE)], type_lines(legend)), "5a:CN(C)C(C)=O 5b:CNC(C)=O"
    )


@pytest.mark.parametrize(
    "claim",
    [
        "R = H, Me, Et",
        "R = H or alkyl",
        "R = alkyl, aryl",
        "R = C1-C6 alkyl",
        "R = aryl",
        "R = H, / Me, Et",
        "R = Me, etc.",
    ],
)
def test_alternatives_are_not_enumerated(claim):
    (scaffold,) = enumerate_page([position_structure(ETHER)], type_lines(claim))
    assert scaffold.status is Status.OK


@pytest.mark.parametrize(
    "legend",
    [
        "R = a: H; b: 4-FC6H4",
        "R = 5a: H; 5b: 4-FC6H4",
        "R = (a) H, (b) 4-FC6H4",
        "R: a = H, b = 4-FC6H4",
        "R: a, H; b, 4-FC6H4",
        "R: H (5a), 4-FC6H4 (5b)",
        "5a-b: R = H (a), 4-FC6H4 (b)",
        "5a, R: H / 5b, R: 4-FC6H4",
        "5a - R = H / 5b - R = 4-FC6H4",
        "5a = H / 5b = 4-FC6H4",
    ],
)
def test_legend_punctuation(legend):
    structures = enumerate_page([position_structure("[R]C#N", label="5a-b")], type_lines(legend))
    assert_compounds(structures, "5a:C#N 5b:N#Cc1ccc(F)cc1")


@pytest.mark.parametrize(
    "legend",
    [
        "5a: R1 = Me, / R2 = Me; 5b: R1 = Me, R2 = H",
        "5a: R1 = Me, R2 = Me; 5b: / R1 = Me, R2 = H",
        "5a: R1 = Me, R2 = / Me; 5b: R1 = Me, R2 = H",
        "R1 = Me, R2 = Me (5a); R1 = Me, / R2 = H (5b)",
        "R2 = Me / 5a: R1 = Me / R2 = H / 5b: R1 = Me",
    ],
)
def test_wrapped_legend(legend):
    assert_compounds(
        enumerate_page([position_structure(AMINE)], type_lines(legend)), "5a:CN(C)C(C)=O 5b:CNC(C)=O"
    )


def test_cell_can_hold_definitions_and_measurements_are_no_variables():
    table = build_table(
        ["No.", "Substituents", "Rf", "Y79", "R² (fit)"], ["5a", "R1 = H, R2 = Me", "0.4", "12", "0.98"]
    )
    assert_compounds(enumerate_page([position_structure(AMINE)], tables=[table]), "5a:CNC(C)=O")


def test_each_legend_belongs_to_its_scaffold():
    scaffolds = [position_structure(ETHER), position_structure("CCS[R]", x=300)]
    spans = type_lines("1, R = Me / 2, R = Et") + type_lines("3, R = Ph", x=300)
    assert_compounds(enumerate_page(scaffolds, spans), "1:COc1ccccc1 2:CCOc1ccccc1 3:CCSc1ccccc1")
    *_, between = enumerate_page(scaffolds, type_lines("3, R = Ph", x=210))
    assert [issue.code for issue in between.issues] == [IssueCode.AMBIGUOUS_SCAFFOLD]


def test_series_share_a_legend():
    scaffolds = [position_structure("[R]C=O", label="3a-c"), position_structure("[R]CO", x=400, label="4a,b")]
    structures = enumerate_page(scaffolds, type_lines("a: R = Me / c: R = Ph"))
    assert_compounds(structures, "3a:CC=O 3c:O=Cc1ccccc1 4a:CCO")
    assert_compounds(enumerate_page(scaffolds, type_lines("3a, 4a: R = Me")), "3a:CC=O 4a:CCO")


def test_constant_completes_every_scaffold():
    scaffolds = [
        position_structure(f"{group}* |$;;Ar$|", x, 0, group) for group, x in (("CO", 0), ("CS", 300))
    ]
    assert_compounds(enumerate_page(scaffolds, type_lines("Ar = p-Tol")), "CO:COc1ccc(C)cc1 CS:CSc1ccc(C)cc1")


def test_definition_within_a_footnote():
    spans = type_lines("room temperature, 24 h. R = 2-furyl. Isolated yields are given")
    assert_compounds(enumerate_page([position_structure(ETHER, label="3")], spans), "3:c1ccccc1Oc1ccco1")


def test_drawn_value_and_its_alias():
    structures = [position_structure(ETHER), draw_chain("~..N", 50, 400), draw_chain("..B", 900, 0, "9")]
    structures = enumerate_page(structures, type_lines("7, R = B") + type_lines("B =", y=400))
    assert_compounds(structures, "7:NCCOc1ccccc1 9:CCCCN")
    assert structures[1].issues[0].code is IssueCode.SUBSTITUENT_DRAWING


def test_framed_word_joins_two_structures():
    parts = [draw_chain("F...", 0, 50), draw_chain("..O", 220, 50), draw_chain("~N..~", 0, 200, "12")]
    structures = enumerate_page(parts, [TextSpan("Linker", Box(120, 48, 60, LINE_HEIGHT_PX))])
    assert (structures[-1].label, structures[-1].smiles) == ("12", Chem.CanonSmiles("FCCNCCCO"))


def test_table_rows_become_compounds():
    table = build_table(
        ["Compd", "R¹", "R²", "IC50 (nM)"],
        ["1", "H", "c-Pr", ">10"],
        ["2", '"', 2, "n.d."],
        ["aspirin", "-", "-", "5"],
    )
    structures = enumerate_page([position_structure(AMINE), draw_chain("~..O", 300, 300)], tables=[table])
    assert_compounds(structures, "1:CC(=O)NC1CC1 2:CC(=O)NCCO")
    assert structures[2].properties == {"R¹": "H", "R²": "c-Pr", "IC50 (nM)": ">10"}


def test_drawing_without_the_mark_of_its_column_is_uncertain():
    drawings = [draw_chain("~..O", 300, 300), draw_chain("...N", 300, 400)]
    table = build_table(["No.", "R"], ["1", 2], ["2", 3])
    structures = enumerate_page([position_structure(ETHER), *drawings], tables=[table])
    assert [s.status for s in structures if s.parent] == [Status.OK, Status.UNCERTAIN]


def test_numbered_row_without_a_value_is_reported():
    table = build_table(["No.", "R"], ["1", "Me"], ["2", ""])
    *_, compound = enumerate_page([position_structure(ETHER)], tables=[table])
    assert (compound.label, compound.issues[0].code) == ("2", IssueCode.UNKNOWN_SUBSTITUENT)


def test_row_selects_one_of_several_scaffolds():
    scaffolds = [position_structure(ETHER, label="4a-b"), position_structure("CCS[R]", x=300, label="5-7")]
    table = build_table(["Compd", "R", "Config."], ["4b", "Me", "-"], ["6", "CH(Me)Ph", "S"])
    assert_compounds(enumerate_page(scaffolds, tables=[table]), "4b:COc1ccccc1 6:CCS[C@@H](C)c1ccccc1")


def test_table_under_a_reaction_gives_reactants_and_products():
    scaffolds = [
        position_structure("[R1]N[R2]", label="1a-c"),
        position_structure(AMINE, x=400, label="2a-c"),
    ]
    table = build_table(
        ["Entry", "1 (R1, R2)", "2", "Yield"], ["1", "1a Et, H", "2a", "90"], label_column=None
    )
    structures = enumerate_page(scaffolds, tables=[table], arrows=(Arrow(220 + 70j, 380 + 70j),))
    assert_compounds(structures, "1a:CCN 2a:CCNC(C)=O")
    assert [s.properties.get("Yield") for s in structures[2:]] == [None, "90"]


def test_continued_table_uses_the_earlier_scaffold():
    table = build_table(["No.", "R"], ["8", "Me"])._replace(scaffolds=(position_structure(ETHER),))
    content = PageContent(2, (replace(position_structure("CCO", y=700), page=2),), tables=(table,))
    _, compound = enumerate_compounds(content, ABBREVIATIONS)
    assert (compound.page, compound.index, compound.parent, compound.smiles) == (2, 2, "1.1", "COc1ccccc1")


def test_compounds_of_one_scaffold_are_limited(monkeypatch):
    thresholds = replace(THRESHOLDS, max_compounds_per_scaffold=2)
    monkeypatch.setattr("inkmol.extract.compounds.pipeline.THRESHOLDS", thresholds)
    table = build_table(["No.", "R"], ["1", "Me"], ["2", "Et"], ["3", "Pr"])
    scaffold, *compounds = enumerate_page([position_structure(ETHER)], tables=[table])
    assert len(compounds) == 2 and scaffold.issues[0].code is IssueCode.TOO_MANY_COMPOUNDS


@pytest.mark.parametrize(
    "legend",
    ["3a, 4a: R = Me / 3b, 4b: R = Et", "3a/4a: R = Me / 3b/4b: R = Et", "3a-4a: R = Me / 3b-4b: R = Et"],
)
def test_legend_line_names_a_member_of_each_series(legend):
    scaffolds = [position_structure(ETHER, label="3a-b"), position_structure("CCS[R]", x=400, label="4a-b")]
    expected = "3a:COc1ccccc1 3b:CCOc1ccccc1 4a:CCSC 4b:CCSCC"
    assert_compounds(enumerate_page(scaffolds, type_lines(legend)), expected)


@pytest.mark.parametrize("legend", ["5a-b: R1 = Me / 6a-b: R1 = Et", "5: R1 = Me / 6: R1 = Et"])
def test_definition_for_a_series_completes_its_rows(legend):
    table = build_table(["No.", "R2"], ["5a", "H"], ["6b", "Me"])
    structures = enumerate_page([position_structure(AMINE)], type_lines(legend, 220, 50), [table])
    assert_compounds([s for s in structures if s.label[1:]], "5a:CNC(C)=O 6b:CCN(C)C(C)=O")


def test_definition_for_a_series_excludes_other_rows():
    table = build_table(["No.", "R2"], ["5a", "H"], ["6a", "Me"])
    *_, member, other = enumerate_page(
        [position_structure(AMINE)], type_lines("5a-b: R1 = Me", 220, 50), [table]
    )
    assert member.status is Status.OK and other.issues[0].code is IssueCode.UNDEFINED_VARIABLE


def test_caption_lists_the_members_of_a_scaffold():
    first = replace(position_structure(ETHER, label="5-7"), caption="5-7, 12")
    table = build_table(["No.", "R"], ["12", "Me"], ["8", "Et"])
    structures = enumerate_page([first, position_structure("CCS[R]", x=300, label="8-11")], tables=[table])
    assert_compounds(structures, "12:COc1ccccc1 8:CCSCC")


def test_row_outside_the_series_of_its_scaffold_is_uncertain():
    table = build_table(["No.", "R"], ["5a", "Me"], ["6a", "Et"])
    _, member, other = enumerate_page([position_structure(ETHER, label="5a-c")], tables=[table])
    assert member.status is Status.OK and other.issues[0].code is IssueCode.AMBIGUOUS_SCAFFOLD


def test_two_labels_with_one_structure_are_uncertain():
    table = build_table(["No.", "R"], ["1", "Me"], ["2", "Me"], ["3", "Et"])
    _, *compounds = enumerate_page([position_structure(ETHER)], tables=[table])
    assert [s.status for s in compounds] == [Status.UNCERTAIN, Status.UNCERTAIN, Status.OK]


def test_salt_in_a_label_is_reported():
    table = build_table(["No.", "R"], ["5f", "Me"], ["5g·HCl", "Et"])
    _, base, salt = enumerate_page([position_structure(ETHER)], tables=[table])
    assert (base.status, salt.status) == (Status.OK, Status.UNCERTAIN)
    assert [(issue.code, issue.arguments) for issue in salt.issues] == [(IssueCode.UNKNOWN_SALT, ("HCl",))]


def test_unlabelled_rows_with_one_structure_keep_their_data():
    table = build_table(["Entry", "R", "Yield"], ["1", "Me", "10"], ["2", "Me", "90"], label_column=None)
    _, *compounds = enumerate_page([position_structure(ETHER)], tables=[table])
    assert [s.properties["Yield"] for s in compounds] == ["10", "90"]


@pytest.mark.parametrize("label, descriptor", [("(R)-5a", ""), ("R-5a", ""), ("5a (R)", ""), ("5a", "R")])
def test_row_gives_the_configuration(label, descriptor):
    table = build_table(["No.", "R", "*"], [label, "Me", descriptor])
    _, compound = enumerate_page([position_structure("c1ccccc1C(C)O[R]")], tables=[table])
    assert (compound.smiles, compound.status) == ("CO[C@H](C)c1ccccc1", Status.OK)


def test_legend_label_gives_the_configuration():
    structures = enumerate_page([position_structure("c1ccccc1C(C)O[R]")], type_lines("(R)-3a: R = Me"))
    assert_compounds(structures, "(R)-3a:CO[C@H](C)c1ccccc1")


@pytest.mark.parametrize("label", ["ent-5", "(1R,2S)-5", "cis-5"])
def test_descriptor_that_is_not_applied_is_reported(label):
    table = build_table(["No.", "R"], [label, "Me"])
    _, compound = enumerate_page([position_structure("c1ccccc1[C@H](C)O[R]")], tables=[table])
    assert compound.status is Status.UNCERTAIN


def test_bridge_spans_two_columns_and_ditto_marks_repeat():
    rows = ["1", "-(CH2)4-", ""], ["2", "Me", "Et"], ["3", "″", "H"]
    structures = enumerate_page([position_structure(AMINE)], tables=[build_table(["No.", "R1", "R2"], *rows)])
    assert_compounds(structures, "1:CC(=O)N1CCCC1 2:CCN(C)C(C)=O 3:CNC(C)=O")


def test_column_groups_share_the_variables_on_their_left():
    scaffolds = [position_structure(ETHER, label="5a-b"), position_structure("CCS[R]", x=400, label="6a-b")]
    left = build_table(["R", "No.", "Ki"], ["Me", "5a", "1"], label_column=1)
    right = build_table(["No.", "Ki"], ["6a", "2"])._replace(box=Box(600, 200, 200, 400))
    structures = enumerate_page(scaffolds, tables=[left, right])
    assert_compounds(structures, "5a:COc1ccccc1 6a:CCSC")
    assert structures[-1].properties == {"R": "Me", "Ki": "2"}


def test_section_heading_defines_a_variable():
    table = build_table(["No.", "R1"], ["1", "H"])._replace(title="Table 1. Amides\nR2 = Et")
    assert_compounds(enumerate_page([position_structure(AMINE)], tables=[table]), "1:CCNC(C)=O")


@pytest.mark.parametrize("text", ["n = 1, 2, 3", "n = 1-3"])
def test_alternative_counts_are_not_enumerated(text):
    assert len(enumerate_page([position_structure("OCC |Sg:n:1:n:ht|")], type_lines(text))) == 1


def test_page_that_only_continues_a_table_has_only_compounds():
    table = build_table(["No.", "R"], ["8", "Me"])._replace(scaffolds=(position_structure(ETHER),))
    content = PageContent(2, (Structure(Status.NO_STRUCTURE, page=2),), tables=(table,))
    assert [(s.index, s.label) for s in enumerate_compounds(content, ABBREVIATIONS)] == [(1, "8")]


def test_element_letters_are_variables_where_they_are_defined():
    scaffold, table = draw_chain("F.A.B.", 0, 50), build_table(["No.", "A/B"], ["1", "O/NH"])
    assert_compounds(enumerate_page([scaffold], tables=[table]), "1:FCOCNC")
    assert_compounds(enumerate_page([scaffold], type_lines("1: A = O, B = NH", y=90)), "1:FCOCNC")


def test_letter_above_measurements_is_no_variable():
    table = build_table(["No.", "B"], ["1", "0.05"], ["2", "ND"])
    assert [s.smiles for s in enumerate_page([draw_chain("..B.", 0, 50)], tables=[table])] == ["CBCC"]


def test_scaffold_does_not_get_the_data_of_a_row():
    table = build_table(["No.", "R", "Ki"], ["6a", "Me", "1"])
    scaffold, compound = enumerate_page([position_structure(ETHER, label="6a")], tables=[table])
    assert not scaffold.properties and compound.properties["Ki"] == "1"


def test_scaffold_of_another_figure_is_uncertain():
    table, distant = build_table(["No.", "R"], ["1", "Me"]), position_structure(ETHER, y=-600)
    for drawings, spans in ([position_structure("CCO")], []), ([], type_lines("Table 2. Ethers", y=-20)):
        *_, compound = enumerate_page([distant, *drawings], spans, [table])
        assert compound.issues[0].code is IssueCode.AMBIGUOUS_SCAFFOLD


def test_row_is_reported_if_no_column_fits_the_scaffold():
    table = build_table(["No.", "R1", "R2", "Ki"], ["1", "Me", "H", "5"], ["control", "NA", "NA", "9"])
    _, compound = enumerate_page([position_structure("[R]CCO[R]")], tables=[table])
    assert (compound.label, compound.status, compound.properties["Ki"]) == ("1", Status.UNCERTAIN, "5")


@pytest.mark.parametrize("text", ["10¹⁵", "10 [12]"])
def test_citation_is_no_part_of_a_row_label(text):
    table = build_table(["No.", "R"], [text, "Me"])
    assert_compounds(enumerate_page([position_structure(ETHER)], tables=[table]), "10:COc1ccccc1")


def test_legend_between_two_series_is_shared_or_goes_to_its_own():
    scaffolds = [position_structure("[R]C=O", label="3a-b"), position_structure("[R]CO", x=300, label="4a-b")]
    assert_compounds(
        enumerate_page(scaffolds, type_lines("a: R = Me / b: R = Et", x=210)),
        "3a:CC=O 3b:CCC=O 4a:CCO 4b:CCCO",
    )
    columns = type_lines("4a: R = Me", x=100) + type_lines("4b: R = Et", x=320)
    assert_compounds(enumerate_page(scaffolds, columns), "3a:CC=O 3b:CCC=O 4a:CCO 4b:CCCO")


def test_descriptor_beside_drawn_substituent_is_applied():
    table = build_table(["No.", "R"], ["7", 2])
    label, cell = table.rows[0]
    drawing = draw_chain("~..", 0, 300)
    structures = [position_structure("[R]C(O)c1ccccc1"), drawing]
    *_, compound = enumerate_page(
        structures, tables=[table._replace(rows=((label, cell._replace(text="(S)")),))]
    )
    assert_compounds([compound], "7:CC[C@H](O)c1ccccc1")
    *_, compound = enumerate_page(
        structures, tables=[table._replace(rows=((label, cell._replace(confidence=0.1)),))]
    )
    assert compound.status is Status.UNCERTAIN
