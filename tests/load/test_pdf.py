import io
import pickle
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import fakes
import numpy as np
import pypdfium2 as pdfium
import pytest
import variants
from documents import make_pdf

from inkmol import Reader
from inkmol.core.geometry import AffineTransform, Box
from inkmol.load import PageSelection, load_pages
from inkmol.load.limits import MAX_WORKING_PIXELS

READER = Reader(fakes.MethaneRecogniser(), single=True)
STROKE = "60 120 m 100 120 l 100 150 l 99 150 l 99 121 l 60 121 l f"  # 40 by 30 points
CROPPED = "/MediaBox [0 0 400 300] /CropBox [50 20 350 220]"


@pytest.mark.parametrize(
    ("page", "box"),
    [
        ("/MediaBox [0 0 300 200]", (60, 50, 40, 30)),
        (CROPPED, (10, 70, 40, 30)),
        (f"{CROPPED} /Rotate 90", (100, 10, 30, 40)),
        (f"{CROPPED} /Rotate 180", (250, 100, 40, 30)),
        (f"{CROPPED} /Rotate 270", (70, 250, 30, 40)),
    ],
)
def test_boxes_and_text_follow_crop_and_rotation(page, box):
    assert READER.read(make_pdf(STROKE, page=page))[0].box == pytest.approx(box, abs=0.5)
    text = "BT /F 10 Tf 70 130 Td (12a) Tj 150 -80 Td (far) Tj ET"
    (loaded_page,) = load_pages(make_pdf(text, page=page))
    box_px = AffineTransform.from_scale(*loaded_page.ink_scale).transform_box(Box(*box))
    assert [cell.text for cell in loaded_page.text_cells if not cell.box.compute_distance(box_px)] == ["12a"]


def test_drawing_coordinates_are_in_points():
    (structure,) = READER.read(make_pdf(STROKE))
    assert structure.drawing.points[0][:2] == pytest.approx((4.8, 4.8), abs=0.05)


@pytest.mark.parametrize(("dpi", "expected"), [(72, 200), (250, 250), (600, 400)])
def test_scan_resolution_is_clamped(dpi, expected):
    scan = fakes.make_image(100).resize((6 * dpi, dpi)).convert("1")
    (page,) = load_pages(variants.encode_image(scan, "PDF", resolution=dpi))
    assert page.ink.shape == (expected, 6 * expected)


@pytest.mark.parametrize("size", ["30 20", "14400 14400", "14400 3"])
def test_render_size_is_clamped(size):
    (page,) = load_pages(make_pdf("", page=f"/MediaBox [0 0 {size}]"))
    assert max(page.ink.shape) >= 1000
    assert page.ink.size < 1.01 * MAX_WORKING_PIXELS


def test_coloured_stroke_is_ink_and_highlight_is_not():
    content = "1 1 0 rg 50 50 100 30 re f 60 65 m 140 65 l S 0.5 0.9 0.9 RG 60 150 m 140 150 l S"
    (page,) = load_pages(make_pdf(content))
    scale = page.ink_scale[0]
    assert page.ink[round(50 * scale), round(100 * scale)] > 240
    assert cv2.boundingRect(page.ink[round(100 * scale) :])[3] < 3 * scale
    assert next(load_pages(make_pdf(STROKE))).image.ndim == 2


def test_encrypted_pdf_needs_correct_password():
    encrypted = make_pdf(STROKE, password="sesame")
    assert READER.read(encrypted, password="sesame")[0].box == READER.read(make_pdf(STROKE))[0].box
    assert "needs a password" in READER.read(encrypted)[0].message
    assert READER.read(encrypted, password="barley")[0].message == "the PDF's password is wrong"


def test_empty_pdf_ignores_earlier_error_code():
    assert "needs a password" in READER.read(make_pdf(STROKE, password="sesame"))[0].message
    assert READER.read(make_pdf())[0].message == "the PDF has no pages"
    assert READER.read(make_pdf(password="sesame"), password="sesame")[0].message == "the PDF has no pages"


def test_selected_pages_keep_their_numbers():
    document = make_pdf(*[STROKE] * 5)
    assert [structure.page for structure in READER.read(document, pages="4-, 1,4")] == [1, 4, 5]
    assert [structure.page for structure in READER.read(document, pages=range(2, 4))] == [2, 3]
    assert "the last is page 5" in READER.read(document, pages=6)[0].message


@pytest.mark.parametrize("pages", ["", "0", "3-1", "1,,2", "-", "a", "1 2", "1-2-3", [], [-2]])
def test_invalid_selection_is_rejected(pages):
    with pytest.raises(ValueError, match="names no pages"):
        PageSelection.parse(pages)


def test_concurrent_reads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert len({structures[0].box for structures in pool.map(READER.read, [make_pdf(STROKE)] * 12)}) == 1


def test_page_text_outlives_document_and_pickles():
    (page,) = load_pages(make_pdf("BT /F 10 Tf 70 130 Td (Example 7) Tj 0 -12 Td (85%) Tj ET"))
    page = pickle.loads(pickle.dumps(page))
    assert [cell.text for cell in page.text_cells] == ["Example", "7", "85%"]


def test_pdf_over_page_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("inkmol.load.backends.pdf.MAX_PDF_PAGES", 2)
    assert [structure.message for structure in READER.read(make_pdf("", "", ""))] == [
        "the file has too many pages: the limit is 2"
    ]


def test_certificate_encryption_is_named_in_error():
    encrypted = make_pdf(STROKE, password="sesame").replace(b"/Standard", b"/Adobe.PubSec")
    assert "locked by a certificate" in READER.read(encrypted)[0].message


@pytest.mark.parametrize("user_unit", [0.5, 10])
def test_box_is_in_points_with_user_unit(user_unit):
    (structure,) = READER.read(make_pdf(STROKE, page=f"/MediaBox [0 0 300 200] /UserUnit {user_unit}"))
    assert [side / user_unit for side in structure.box] == pytest.approx([60, 50, 40, 30], abs=1)


@pytest.mark.parametrize(
    ("image_filter", "data", "is_valid"),
    [
        ("DCT", bytes(99), False),
        ("Flate", zlib.compress(b"\xff" * 4096), True),
        ("Flate", b"x\x9c\x07", False),
    ],
    ids=["corrupt JPEG", "white image", "corrupt deflate stream"],
)
def test_undecodable_image_gives_error(image_filter, data, is_valid):
    image = f"/Subtype /Image /Width 64 /Height 64 /BitsPerComponent 8 /Filter /{image_filter}Decode"
    pdf = make_pdf("99 0 0 99 0 0 cm /I Do", "#" * len(data))  # object 6, the second content, is the image
    pdf = pdf.replace(b"6 0 obj\n<<", f"6 0 obj\n<< /ColorSpace /DeviceGray {image}".encode())
    pdf = pdf.replace(b"/Resources <<", b"/Resources << /XObject << /I 6 0 R >>")
    (structure,) = READER.read(pdf.replace(b"#" * len(data), data), pages=1)
    assert ("cannot be decoded" not in structure.message) == is_valid


def test_attachments_are_named_after_first_page():
    with pdfium.PdfDocument(make_pdf(STROKE)) as pdf:
        pdf.new_attachment("scheme.pdf").set_data(make_pdf(STROKE))
        pdf.save(file := io.BytesIO())
    cover, error = READER.read(file.getvalue())
    assert (cover.smiles, error.status) == ("C", "error")
    assert "scheme.pdf" in error.message


def test_form_field_is_rendered():
    appearance = "/MK << /BG [0] >> /Rect [50 50 150 53]"
    page = f"/MediaBox [0 0 300 200] /Annots [<< /Subtype /Widget /FT /Tx /T (a) /F 4 {appearance} >>]"
    data = make_pdf("", page=page).replace(b"/Type /Catalog", b"/Type /Catalog /AcroForm << /Fields [] >>")
    assert next(load_pages(data)).ink.any()


def test_figure_among_prose_gets_its_background_removed():
    prose = (
        "BT /F 6 Tf 10 190 Td" + " (one two three four five six seven eight nine ten) Tj 0 -8 Td" * 6 + " ET"
    )
    (page,) = load_pages(make_pdf(f"{prose} 1 1 0.5 rg 40 30 100 40 re f 0 G 50 50 m 130 50 l S"))
    rows = (np.array([10, 140, 150]) * page.ink_scale[1]).astype(int)
    assert [bool(page.ink[row - 1 : row + 1].any()) for row in rows - [6, 0, 0]] == [True, False, True]
    assert [any(box.y < row < box.bottom for box in page.graphics_boxes) for row in rows] == [
        False,
        True,
        True,
    ]
