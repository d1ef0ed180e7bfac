"""In these tables `|` divides the columns, `/` the lines of a cell, and `<SMILES>` is a drawing."""

from dataclasses import replace
from itertools import accumulate

import pytest
from page_canvas import PageCanvas
from scaffolds import build_structure

from inkmol import Reader, Status
from inkmol.chem import Structure
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.core.text import TextSpan
from inkmol.extract.content import PageContent
from inkmol.extract.tables.continuation import continue_tables
from inkmol.extract.tables.elements import make_elements
from inkmol.extract.tables.extraction import extract_tables
from inkmol.extract.tables.misread_scaffolds import (
    find_misread_scaffold,
    list_header_variables,
    select_scaffold,
)
from inkmol.extract.tables.rows import apply_table_rows, find_scaffolds, get_row_label, get_row_properties

COLUMN_WIDTH_PX, LINE_HEIGHT_PX, DRAWING_HEIGHT_PX, PADDING_PX = 200, 24, 80, 20
SCAFFOLD = "[R1]c1ccc(cc1)C(=O)Nc1ccccc1"
HEADER = "Compd | R¹ | IC50/(nM)ᵃ"
ROWS = ("7a | <*C1CC1> | >10", "7bᶜ | 2-Cl/4-Me | n.d.", "7c | H | 0.001")


def make_span(text, x, y):
    return TextSpan(text, Box(x - 5 * len(text), y, 10 * len(text), 20))


def make_drawing(smiles, x, y):
    return replace(build_structure(smiles), box=Box(x - 60, y, 120, DRAWING_HEIGHT_PX))


def measure_height(cell):
    return DRAWING_HEIGHT_PX if cell.startswith("<") else LINE_HEIGHT_PX * len(cell.split("/"))


def lay_out(*rows, top=200, left=0, is_top_aligned=False, ruled_rows=()):
    """Return the spans, drawings and ruling lines of `rows`, with a line above each of `ruled_rows`."""
    grid = [[cell.strip() for cell in row.split("|")] for row in rows]
    heights = [max(map(measure_height, row)) + PADDING_PX for row in grid]
    ys, items = list(accumulate(heights, initial=top)), []
    for row, row_y, height in zip(grid, ys, heights, strict=False):
        for index, cell in enumerate(row):
            x = left + COLUMN_WIDTH_PX * (index + 0.5)
            y = row_y + (PADDING_PX if is_top_aligned else height - measure_height(cell)) / 2
            if cell.startswith("<"):
                items.append(make_drawing(cell[1:-1], x, y))
            elif cell:
                items += [make_span(t, x, y + LINE_HEIGHT_PX * n) for n, t in enumerate(cell.split("/"))]
    return items + [Box(left, ys[index], COLUMN_WIDTH_PX * len(grid[0]), 2) for index in ruled_rows]


def read_page(*items, number=1, quarter_turns=0):
    spans = [item for item in items if isinstance(item, TextSpan)]
    spans = tuple(span._replace(box=span.box.rotate_upright(-quarter_turns)) for span in spans)
    structures = [
        replace(
            item, index=index, page=number, box=item.box.rotate_upright(-quarter_turns), turn=quarter_turns
        )
        for index, item in enumerate((item for item in items if isinstance(item, Structure)), 1)
    ]
    lines = [item.rotate_upright(-quarter_turns) for item in items if isinstance(item, Box)]
    tables = extract_tables(spans, structures, lines, quarter_turns)
    return PageContent(
        number, apply_table_rows(structures, tables), spans, tables, quarter_turns=quarter_turns
    )


def list_cells(table):
    return [[cell.structure_index or cell.text for cell in row] for row in table.rows]


@pytest.mark.parametrize("quarter_turns", [0, 1])
@pytest.mark.parametrize("is_top_aligned", [False, True])
@pytest.mark.parametrize("ruled_rows", [(), (0, 1, 4), range(5)])
def test_cells_are_recovered_in_every_style(ruled_rows, is_top_aligned, quarter_turns):
    items = lay_out(HEADER, *ROWS, is_top_aligned=is_top_aligned, ruled_rows=ruled_rows)
    title = make_span("Table 2. Inhibitors", 300, 50)
    footnote = make_span("ᵃMean of three runs in buffer.", 300, 490)
    [table] = read_page(*items, title, footnote, quarter_turns=quarter_turns).tables
    assert table.headers == ("Compd", "R¹", "IC50 (nM)")
    assert list_cells(table) == [["7a", 1, ">10"], ["7bᶜ", "2-Cl 4-Me", "n.d."], ["7c", "H", "0.001"]]
    assert [get_row_label(table, row) for row in table.rows] == ["7a", "7b", "7c"]
    assert (table.title, table.footnotes) == (title.text, footnote.text)


@pytest.mark.parametrize("underline", [[], [Box(210, 200, 580, 2)]])
def test_merged_header_is_joined_to_each_header_below_it(underline):
    items = lay_out("No. | JAK1 | JAK2 | TYK2 | logD", "1 | 5 | 6 | 7 | 2.1", "2 | 8 | 9 | 10 | 3.0")
    [table] = read_page(*items, make_span("IC50 (nM)", 500, 176), *underline).tables
    assert table.headers == ("No.", "IC50 (nM) JAK1", "IC50 (nM) JAK2", "IC50 (nM) TYK2", "logD")


def test_side_by_side_column_groups_are_separate_tables():
    page = read_page(*lay_out("Compd | Ki | Cmpd | Ki", "1 | 5 | 3 | 7", "2 | 6 | 4 | 8"))
    assert list(map(list_cells, page.tables)) == [[["1", "5"], ["2", "6"]], [["3", "7"], ["4", "8"]]]


@pytest.mark.parametrize("scaffold", [SCAFFOLD, SCAFFOLD.replace("[R1]", "Br")])
def test_scaffold_or_subheading_between_rows_starts_a_section(scaffold):
    rows = ("1 | H | 5", f"| <{scaffold}> |", "2 | F | 6", "Series B | |", "3 | Cl | 7")
    page = read_page(*lay_out(HEADER, *rows))
    assert [[row[0].text for row in table.rows] for table in page.tables] == [["1"], ["2"], ["3"]]
    assert page.tables[1].box.y > page.structures[0].box.bottom
    assert page.tables[2].title == "Series B"


def test_centred_cell_is_repeated_in_its_rows_but_a_measure_is_not():
    [table] = read_page(*lay_out("Compd | X | R | Ki", "1 | | H |", "2 | N | F | 6", "3 | | Cl |")).tables
    assert list_cells(table) == [["1", "N", "H", ""], ["2", "N", "F", "6"], ["3", "N", "Cl", ""]]


def test_ruling_lines_show_a_merged_cell():
    items = lay_out("Compd | Ki | Assay", "1 | 5 | FP", "2 | 6 |", "3 | 7 | SPR", ruled_rows=(0, 1, 3, 4))
    [table] = read_page(*items, Box(0, 288, 400, 2)).tables
    assert [row[2].text for row in table.rows] == ["FP", "FP", "SPR"]


def test_unheaded_column_holds_the_labels():
    labels = make_span("3a", 20, 254), make_span("3b", 20, 298)
    [table] = read_page(*labels, *lay_out("R¹ | R²", "H | Me", "F | Et")).tables
    assert [get_row_label(table, row) for row in table.rows] == ["3a", "3b"]


def test_compounds_in_columns_become_rows():
    [table] = read_page(*lay_out("Compound | 12 | 13a", "R | <*CC> | H", "Ki (nM)ᵃ | 5 | 6")).tables
    assert table.headers == ("Compound", "R", "Ki (nM)")
    assert list_cells(table) == [["12", 1, "5"], ["13a", "H", "6"]]


def test_reference_compound_after_a_ruling_line_does_not_end_the_table():
    rows = ("7 | H | F | 5", "8 | H | Cl | 5", "gefitinib | | | 4", "9/(CCT123) | H | Br | 1")
    [table] = read_page(*lay_out("No. | R¹ | R² | Ki", *rows, ruled_rows=(0, 1, 3, 5))).tables
    assert [get_row_label(table, row) for row in table.rows] == ["7", "8", "gefitinib", "9"]


def test_whole_analogue_among_marked_substituents_is_a_compound():
    rows = ("7 | <*CC> | 5", "8 | <Clc1ccc(cn1)C(=O)Nc1ccccc1> | 6")
    analogue = read_page(make_drawing(SCAFFOLD, 300, 100), *lay_out(HEADER, *rows)).structures[-1]
    assert (analogue.label, analogue.status) == ("8", Status.OK)


def test_entry_numbers_are_no_labels():
    [table] = read_page(*lay_out("Entry | Base | Yield (%)", "1 | NaH | 85", "2 | KOH | trace")).tables
    assert table.label_column is None
    assert get_row_properties(table, table.rows[1]) == {"Entry": "2", "Base": "KOH", "Yield (%)": "trace"}


def test_misread_letter_of_a_series_is_corrected():
    items = [span._replace(confidence=0.9) for span in lay_out("Compd | Ki", "7k | 5", "71 | 6", "72 | 7")]
    assert [row[0].text for row in read_page(*items).tables[0].rows] == ["7k", "7l", "72"]


@pytest.mark.parametrize(
    "rows",
    [
        ("reagents | yield", *["<CCO> | <CCN>", "3a/85% yield | 3b/70% yield"] * 2),
        ("R = H | R = Me", "3a, 85% | 3b, 70%", "3c, 60% | 3d, 50%"),
    ],
)
def test_scope_grid_is_no_table(rows):
    assert not read_page(*lay_out(*rows, ruled_rows=(1,))).tables


def test_prose_in_two_columns_is_no_table():
    line = "of the compound was lower than that of the lead"
    spans = [make_span(line, x, 100 + 24 * row) for x in (300, 900) for row in range(1, 6)]
    assert not read_page(make_span("compound", 100, 100), make_span(line, 900, 100), *spans).tables


def test_whole_compound_gets_the_label_and_values_of_its_row():
    page = read_page(*lay_out("Compd | Structure | Ki (nM)", "12ᵇ | <c1ccccc1O> | >10", "13 | <CCN> | 0.10"))
    assert [(s.label, s.properties, s.status) for s in page.structures] == [
        ("12", {"Ki (nM)": ">10"}, Status.OK),
        ("13", {"Ki (nM)": "0.10"}, Status.OK),
    ]


def test_compound_outside_a_table_gets_the_values_of_its_label():
    compound = replace(make_drawing("c1ccccc1O", 200, 50), label="13")
    page = read_page(compound, *lay_out("Compd | Ki (nM)", "12 | 5", "13 | 6"))
    assert page.structures[0].properties == {"Ki (nM)": "6"}


@pytest.mark.parametrize(
    ("header", "smiles"), [("R¹", "CC1CC1"), ("Structure", "CC1CC1"), ("Compound", "*CC")]
)
def test_drawn_substituent_is_never_ok(header, smiles):
    page = read_page(
        make_drawing(SCAFFOLD, 300, 100), *lay_out(f"No. | {header} | Ki", f"7 | <{smiles}> | 5")
    )
    substituent = page.structures[1]
    assert (substituent.status, substituent.label) == (Status.UNCERTAIN, "")
    assert substituent.issues[0].code is IssueCode.SUBSTITUENT_DRAWING


@pytest.mark.parametrize("repeated_header", [(), (HEADER,)])
def test_table_continues_over_several_pages(repeated_header):
    page = read_page(make_drawing(SCAFFOLD, 300, 100), *lay_out(HEADER, *ROWS))
    for number in (2, 3):
        rows = (f"1{number}a | <CC1CCC1> | 5", f"1{number}b | Cl | 6")
        items = lay_out(*repeated_header, *rows, left=30 * number)
        page = continue_tables(page, read_page(make_span("1553", 300, 20), *items, number=number))
        [table] = page.tables
        assert table.headers == ("Compd", "R¹", "IC50 (nM)")
        assert list_cells(table) == [[f"1{number}a", 1, "5"], [f"1{number}b", "Cl", "6"]]
        assert [scaffold.page for scaffold in table.scaffolds] == [1]
        assert page.structures[0].status is Status.UNCERTAIN


@pytest.mark.parametrize("heading", [make_span("Table 2.", 300, 20), make_drawing("CCO", 300, 100)])
def test_another_table_does_not_inherit_the_scaffold(heading):
    first = read_page(
        make_span("Table 1.", 300, 20), make_drawing(SCAFFOLD, 300, 100), *lay_out(HEADER, *ROWS)
    )
    second = read_page(heading, *lay_out(HEADER, *ROWS), number=2)
    assert continue_tables(first, second) == second


def test_compounds_in_an_image_of_a_table_get_their_rows():
    canvas, compounds = PageCanvas(1200, 900), {"21": "Oc1ccccc1C(=O)O", "22": "CC(=O)Nc1ccc(O)cc1"}
    for y in (100, 170, 800):
        canvas.draw.line((100, y, 1100, y), 0, 2)
    for text, x in (("Compound", 200), ("Structure", 600), ("Activity", 1000)):
        canvas.draw_text(text, x, 135)
    for (label, smiles), y in zip(compounds.items(), (330, 630), strict=True):
        canvas.draw_text(label, 200, y)
        canvas.draw_molecule(smiles, 600, y)
        canvas.draw_text(str(y), 1000, y)
    rows = [(structure.label, structure.properties) for structure in Reader().read(canvas.image)]
    assert rows == [("21", {"Activity": "330"}), ("22", {"Activity": "630"})]


def test_section_under_a_subheading_keeps_the_scaffold():
    rows = "series one | |", "7a | F | 1", "7b | Cl | 2", "series two | |", "8a | Me | 3", "8b | Et | 4"
    content = read_page(make_drawing(SCAFFOLD, 300, 80), *lay_out(HEADER, *rows))
    found = [find_scaffolds(table, content.structures, content.tables) for table in content.tables]
    assert found == [content.structures] * 2


@pytest.mark.parametrize(
    "rows",
    [
        ("# | | # |", "1 | <CCO> | 3 | <CCN>", "2 | <CCCO> | 4 | <CCCN>"),
        ("Ligand | Formula | Ligand | Formula", "1a | <CCO> | 1c | <CCN>", "1b | <CCCO> | 1d | <CCCN>"),
    ],
    ids=["no header above drawings", "no key word"],
)
def test_side_by_side_tables_keep_their_labels(rows):
    content = read_page(*lay_out(*rows, ruled_rows=(0, 1, 3)))
    assert [s.label for s in content.structures] == [
        text for row in rows[1:] for text in row.split(" | ")[::2]
    ]


def test_ruled_row_keeps_all_its_lines():
    rows = ("Ex | Name | NMR", *(f"{n} | ab/cd/ef | 7.1/7.2/7.3" for n in (4, 5)))
    (table,) = read_page(*lay_out(*rows, ruled_rows=range(4))).tables
    assert [(row[0].text, row[2].text) for row in table.rows] == [("4", "7.1 7.2 7.3"), ("5", "7.1 7.2 7.3")]


def test_atom_numbers_of_nmr_table_are_no_labels():
    (table,) = read_page(*lay_out("No. | δH | δC", "2 | 7.10 | 128.1", "3 | 6.52 | 110.4")).tables
    assert table.label_column is None


def test_scaffold_can_be_in_header():
    content = read_page(*lay_out(f"Compd | <{SCAFFOLD}> | IC50", "7a | <*C1CC1> | 5", "7b | <*CCO> | 6"))
    assert find_scaffolds(content.tables[0], content.structures, content.tables) == content.structures[:1]


def test_scaffold_without_variable_of_its_table_is_replaced_or_uncertain():
    items = make_span("Table 1", 100, 60), make_drawing("Pc1ccccc1", 300, 100), *lay_out(HEADER, *ROWS)
    content = read_page(*items)
    (table,), elements = content.tables, make_elements(content.spans, content.structures, 0)
    misread, variables = find_misread_scaffold(table, elements), list_header_variables(table)
    alternative = replace(build_structure("[R1]c1ccccc1"), uncapped_confidence=0.2)
    assert select_scaffold(misread, [misread, alternative], variables) is alternative
    assert select_scaffold(misread, [misread], variables).message == "R1 is not a variable of the scaffold"


def test_merged_header_above_gap_applies_to_both_columns():
    rows = lay_out("Compd | MCF7 | A549", "7a | 1.5 | 2.5", "7b | 3.5 | 4.5")
    (table,) = read_page(make_span("IC50", 400, 180), *rows).tables
    assert table.headers == ("Compd", "IC50 MCF7", "IC50 A549")


def test_header_keeps_top_line_that_resembles_labels():
    items = lay_out("Compd | (nM) | (nM)", "7a | 12 | 30", "7b | 4 | 50")
    top_line = [make_span(text, COLUMN_WIDTH_PX * x, 186) for text, x in (("KP1", 1.5), ("KE1", 2.5))]
    assert read_page(*items, *top_line).tables[0].headers == ("Compd", "KP1 (nM)", "KE1 (nM)")
