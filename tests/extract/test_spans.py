"""The text of figures and tables, from a PDF's text layer and by OCR."""

import pytest
from documents import make_pdf
from page_canvas import PageCanvas
from PIL import Image

import inkmol

READER = inkmol.Reader()
ASPIRIN, SCAFFOLD = "CC(=O)Oc1ccccc1C(=O)O", "*c1ccc(cc1)C(=O)OC"
CELLS = [["entry", "solvent", "yield"], ["12", "toluene", "85"], ["13", "water", "47"], ["14", "none", "36"]]


def read_spans(source):
    (content,) = READER.read_contents(source)
    return content.spans


def draw_table(canvas, top, has_grid):
    for row, cells in enumerate(CELLS):
        for column, text in enumerate(cells):
            x, y = 200 + 200 * column, top + 40 * row
            canvas.draw_text(text, x, y)
            if has_grid:
                canvas.draw.rectangle((x - 100, y - 20, x + 100, y + 20), outline=0, width=1)


@pytest.mark.parametrize(("has_grid", "angle"), [(False, 0), (True, 0), (True, 90)])
def test_table_without_structure_gives_cells_but_no_prose(has_grid, angle):
    canvas = PageCanvas(1800, 700)
    canvas.draw_prose(60, 6)
    draw_table(canvas, 450, has_grid)
    spans = read_spans(canvas.image.rotate(angle, expand=True))
    assert sorted(span.text for span in spans) == sorted(text for cells in CELLS for text in cells)


def test_long_line_of_skewed_scan_is_read():
    canvas = PageCanvas(900, 200)
    canvas.draw_text("sodium hydride, toluene, reflux, then water", 450, 100)
    (span,) = read_spans(canvas.image.rotate(3, Image.Resampling.BILINEAR, fillcolor=255))
    assert "toluene" in span.text


def test_text_layer_gives_scripts_and_bold_without_hidden_text():
    line = "20 150 Td 2 Tr (3a) Tj 0 Tr (, R) Tj"
    line += " /F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts ( = CF) Tj /F 7 Tf -2 Ts (3) Tj"
    hidden = "0 Ts 0 -40 Td 3 Tr (invisible) Tj 0 Tr 0 -40 Td 1 g (white) Tj"
    spans = read_spans(make_pdf(f"0.2 w BT /F 10 Tf {line} {hidden} 0 g 200 0 Td (far away) Tj ET"))
    assert [(span.text, span.bold_text, span.confidence) for span in spans] == [
        ("3a, R¹ = CF3", "3a", 1.0),
        ("far away", "", 1.0),
    ]


def test_caption_gives_label_and_properties_without_conditions_or_atoms():
    canvas = PageCanvas(1300, 500)
    first, second = (canvas.draw_molecule(ASPIRIN, x, 200, text) for x, text in ((200, ""), (900, "3b, 82%")))
    canvas.draw_text("94% ee", 900, second[3] + 65)
    canvas.draw_arrow(first[2] + 40, second[0] - 40, 200)
    canvas.draw_text("7 (5 mol%)", 550, 178)
    (content,) = READER.read_contents(canvas.image)
    assert [span.text for span in content.spans] == ["7 (5 mol%)", "3b, 82%", "94% ee"]
    reactant, product = content.structures
    assert (reactant.label, reactant.label_confidence, reactant.caption) == ("", None, "")
    assert (product.label, product.caption) == ("3b", "3b, 82%\n94% ee")
    assert product.properties == {"yield": "82%", "ee": "94%"}
    assert 0 < product.label_confidence < 1


def test_scaffold_has_legend_as_caption_but_not_its_results():
    canvas = PageCanvas(700, 500)
    bottom = canvas.draw_molecule(SCAFFOLD, 350, 150, "3a, R = H, 85%")[3]
    canvas.draw_text("3b, R = Me, 72%", 350, bottom + 65)
    scaffold = READER.read(canvas.image)[0]
    assert (scaffold.caption.count("="), scaffold.properties) == (2, {})
    assert scaffold.label_confidence <= 0.5


def test_claim_goes_to_caption_until_next_claim():
    canvas = PageCanvas(900, 600)
    bottom = canvas.draw_molecule(SCAFFOLD, 450, 150)[3]
    lines = ["wherein R is selected from the group of", "methyl and phenyl.", "2. The compound of that claim"]
    for row, text in enumerate(lines):
        canvas.draw_text(text, 250, bottom + 60 + 50 * row, "lm")
    (scaffold,) = READER.read(canvas.image)
    assert scaffold.label == ""
    assert "methyl and phenyl" in scaffold.caption
    assert "compound" not in scaffold.caption


def test_single_spaced_lines_with_subscripts_stay_apart():
    line = "(Ar = C) Tj /F 7 Tf -2.8 Ts (6) Tj /F 10 Tf 0 Ts (H) Tj 0 -11 Td"
    far = "150 -90 Td (far away) Tj ET"
    spans = read_spans(make_pdf(f"BT /F 10 Tf 20 150 Td {line} (Ar = ) Tj (4) Tj (F) Tj (C) Tj (H) Tj {far}"))
    assert [span.text for span in spans] == ["Ar = C6H", "Ar = 4FCH", "far away"]


def test_cells_without_space_character_stay_apart():
    spans = read_spans(make_pdf("BT /F 10 Tf 20 150 Td 60 Tc (27) Tj ET"))
    assert [span.text for span in spans] == ["2", "7"]
