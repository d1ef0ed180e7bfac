"""The stages that a crop with a caption and a page of text do not need, and what must not be skipped."""

import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from documents import make_pdf
from page_canvas import PageCanvas

import inkmol
from inkmol.detect.layout import PageLayout
from inkmol.load import load_pages

READER = inkmol.Reader(jobs=1)
PARACETAMOL = "CC(=O)Nc1ccc(O)cc1"
LETTER_PAGE = "/MediaBox [0 0 612 792]"


def write_text(text, x, y, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


PROSE = "".join(
    write_text("lorem ipsum dolor sit amet " * 2, 50 + 260 * (row % 2), 400 - 12 * (row // 2))
    for row in range(50)
)


def add_image(data, image):
    """Return the PDF `data` with `image` at 300 dpi, and its bottom left corner at (100, 500) points."""
    with pdfium.PdfDocument(data) as pdf:
        page, item = pdf[0], pdfium.PdfImage.new(pdf)
        item.set_bitmap(pdfium.PdfBitmap.from_pil(image))
        item.set_matrix(pdfium.PdfMatrix().scale(*np.multiply(image.size, 72 / 300)).translate(100, 500))
        page.insert_obj(item)
        page.gen_content()
        pdf.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("has_arrow", [False, True])
def test_crop_with_only_caption_skips_layout_detection(has_arrow):
    canvas = PageCanvas(700, 300)
    canvas.draw_molecule(PARACETAMOL, 220, 120, "12a")
    if has_arrow:
        canvas.draw_arrow(480, 640, 120)
    result = READER.pipeline.process_page(next(load_pages(canvas.image)))
    assert [(s.smiles, s.label) for s in result.structures] == [(PARACETAMOL, "12a")]
    assert isinstance(result.layout, PageLayout) == has_arrow


@pytest.mark.parametrize(("graphics", "dpi"), [("", 150), ("300 450 m 340 470 l S", 300)])
def test_page_of_text_has_lower_resolution_and_keeps_its_table(graphics, dpi):
    rows = [("Compd", "IC50 [nM]"), ("7a", "12"), ("7b", "340")]
    cells = (
        write_text(t, 100 + 90 * i, 600 - 16 * j) for j, row in enumerate(rows) for i, t in enumerate(row)
    )
    data = make_pdf(f"{PROSE}{''.join(cells)} 90 595 m 260 595 l S {graphics}", page=LETTER_PAGE)
    (content,) = READER.read_contents(data)
    assert content.ink_scale[0] == pytest.approx(dpi / 72, rel=0.01)
    assert [tuple(cell.text for cell in row) for row in content.tables[0].rows] == rows[1:]


def test_legend_far_below_scaffold_in_figure_is_read():
    canvas = PageCanvas(1200, 500)
    bottom = canvas.draw_molecule("*c1ccc(C(=O)O)cc1", 300, 150)[3]
    canvas.draw_text("85% ee", 300, bottom + 120)
    caption = write_text("Figure 1.", 100, 605 - (bottom + 120) * 72 / 300)
    (content,) = READER.read_contents(add_image(make_pdf(PROSE + caption, page=LETTER_PAGE), canvas.image))
    assert any("85" in span.text for span in content.spans)


def test_table_in_figure_without_structure_is_read():
    canvas, rows = PageCanvas(700, 200), [("Compd", "IC50 (nM)"), ("7a", "12"), ("7b", "340")]
    for row_index, row in enumerate(rows):
        for column_index, text in enumerate(row):
            canvas.draw_text(text, 150 + 250 * column_index, 50 + 55 * row_index)
    canvas.draw.line((60, 78, 520, 78), 0, 2)
    data = add_image(make_pdf(PROSE + write_text("Figure 1.", 100, 485), page=LETTER_PAGE), canvas.image)
    (content,) = READER.read_contents(data)
    assert [[tuple(cell.text for cell in row) for row in table.rows] for table in content.tables] == [
        rows[1:]
    ]


@pytest.mark.parametrize("matrix", ["1 0 0 1 60 500", "0.7 0.7 -0.7 0.7 60 410"])
def test_molecule_under_watermark_is_found(matrix):
    canvas = PageCanvas(300, 300)
    canvas.draw_molecule(PARACETAMOL, 150, 150)
    watermark = f"q 0.9 g BT /F 120 Tf {matrix} Tm (Preprint) Tj ET Q "
    data = add_image(make_pdf(PROSE + watermark, page=LETTER_PAGE), canvas.image)
    assert PARACETAMOL in [structure.smiles for structure in READER.read(data)]


def test_typed_counterion_far_below_drawing_is_included():
    canvas = PageCanvas(400, 300)
    bottom = canvas.draw_molecule("CN1CCN(CC1)c1ccccc1", 200, 150)[3]
    salt = write_text(r"\267 2 CF3CO2H \267 H2O", 115, 572 - (bottom + 170) * 72 / 300, size=7)
    (structure,) = READER.read(add_image(make_pdf(PROSE + salt, page=LETTER_PAGE), canvas.image))
    assert structure.smiles.count(".") == 3
