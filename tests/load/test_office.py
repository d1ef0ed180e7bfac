"""The images of Word and PowerPoint files."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from documents import make_archive
from fakes import ANSWERS, ETHANOL, FakeRecogniser, make_image
from office_files import (
    EMF,
    encode_png,
    make_alternatives,
    make_docx,
    make_frame,
    make_group,
    make_ole,
    make_picture,
    make_pptx,
    make_word_object,
    make_word_picture,
)
from typer.testing import CliRunner

import inkmol
from inkmol.cli import app
from inkmol.load import load_pages

READER = inkmol.Reader(FakeRecogniser(), single=True)
MEDIA = {"a.png": encode_png(make_image(ETHANOL)), "b.emf": EMF, "linked.png": None}


def test_word_images_are_pages_in_document_order():
    widths = [101, 102, 103, 104, 105]
    media = {f"{width}.png": encode_png(make_image(width)) for width in widths} | {"x.bin": make_ole(b"x")}
    vml = '<w:pict><v:shape><v:imagedata r:id="101.png"/></v:shape></w:pict>'
    body = (
        make_word_picture("104.png")
        + f"<w:del>{make_word_picture('105.png')}</w:del>"
        + f'<w:tbl><w:tblGrid><w:gridCol w:w="90"/></w:tblGrid><w:tr><w:tc>{vml}</w:tc></w:tr></w:tbl>'
        + make_alternatives(make_word_picture("103.png"), vml)
        + make_word_object("x.bin", "102.png")
    )
    pages = load_pages(make_docx(body, media, footnotes=make_word_picture("105.png")))
    assert [(page.number, page.image.shape[1]) for page in pages] == [
        *enumerate([104, 101, 103, 102, 105], 1)
    ]


@pytest.mark.parametrize(
    ("options", "transform"),
    [
        ({"crop": 'l="10000" b="25000" r="-5000"'}, lambda image: image[:60, 10:]),
        ({"orientation": 'rot="5400000"'}, lambda image: np.rot90(image, -1)),
        ({"orientation": 'flipH="1"'}, np.fliplr),
        ({"orientation": 'rot="5400000" flipV="1"'}, lambda image: np.rot90(np.flipud(image), -1)),
    ],
)
def test_image_is_loaded_as_displayed(options, transform):
    image = make_image(100)
    (page,) = load_pages(make_docx(make_word_picture("a.png", **options), {"a.png": encode_png(image)}))
    assert np.array_equal(page.image, transform(np.asarray(image)))


def test_oblique_rotation_extends_the_background():
    (page,) = load_pages(make_docx(make_word_picture("a.png", orientation='rot="-1800000"'), MEDIA))
    assert page.image[0, 0] == 255 and len(np.flatnonzero(page.ink.max(axis=1) > 128)) < 15


def test_slides_have_boxes_in_points():
    group = make_group(make_picture("a.png", (10, 0, 50, 40)), (400, 200, 200, 200), (0, 0, 100, 100))
    cells = '<a:tc/><a:tc><a:tcPr><a:blipFill><a:blip r:embed="a.png"/></a:blipFill></a:tcPr></a:tc>'
    columns = '<a:gridCol w="1270000"/>' * 2
    table = make_frame(
        f'<a:tbl><a:tblGrid>{columns}</a:tblGrid><a:tr h="1016000">{cells}</a:tr></a:tbl>', (0, 0, 200, 80)
    )
    structures = READER.read(make_pptx(["", group + table], MEDIA))
    assert [(s.page, s.index, s.smiles) for s in structures] == [(1, 1, ""), (2, 1, "CCO"), (2, 2, "CCO")]
    assert structures[1].box == pytest.approx((440, 220, 41, 31), abs=2.5)
    assert structures[2].box == pytest.approx((120, 20, 41, 31), abs=2.5)


def test_covered_image_is_read_below_the_slide():
    other_width = next(width for width in ANSWERS if width != ETHANOL)
    media = MEDIA | {"c.png": encode_png(make_image(other_width))}
    covered, top = READER.read(make_pptx([make_picture("a.png") + make_picture("c.png")], media))
    assert covered.smiles == "CCO" != top.smiles and top.box.y < 540 < covered.box.y


def test_unreadable_images_get_error_rows():
    names = ["b.emf", "a.png", "linked.png"]
    for file in (
        make_docx("".join(map(make_word_picture, names)), MEDIA),
        make_pptx(["".join(map(make_picture, names))], MEDIA),
    ):
        structures = READER.read(file)
        emf, link = (s.message for s in structures if s.status == "error")
        assert emf.startswith("b.emf: an EMF or WMF image") and link.startswith(
            "linked.png: it is only linked"
        )
        assert [s.smiles for s in structures if s.status != "error"] == ["CCO"]


@pytest.mark.parametrize(
    ("make_file", "expected"),
    [
        (lambda: make_docx("<w:p/>", {}), "contains no images"),
        (lambda: make_docx("<w:p>", {}), "XML is broken"),
        (lambda: make_docx(make_word_picture("absent"), {}), "it lacks absent"),
        (lambda: make_docx("<a>" * 1000 + "</a>" * 1000, {}), "nested more than"),
        (lambda: make_docx("<a/>" * 4_000_000, {}), "tags and attributes"),
        (lambda: make_docx("", {})[:-40], "broken or truncated"),
        (lambda: make_pptx([], {}), "has no slides"),
        (lambda: make_ole(b"x", "EncryptedPackage"), "old format or with a password"),
    ],
)
def test_bad_file_is_refused(make_file, expected):
    (structure,) = READER.read(make_file())
    assert structure.status == "error" and expected in structure.message


def test_zip_bomb_is_refused_by_its_declared_size():
    data = bytearray(make_docx(make_word_picture("a.png"), MEDIA))
    size_offset = data.rindex(b"PK\1\2") + 24
    data[size_offset : size_offset + 4] = (2_000_000_000).to_bytes(4, "little")
    assert "it unpacks to more than" in READER.read(data)[0].message


@pytest.mark.usefixtures("fake_model")
def test_command_reads_directories_and_archives():
    document = make_docx(make_word_picture("a.png"), MEDIA)
    Path("in").mkdir()
    Path("in/a.docx").write_bytes(document)
    Path("in/~$a.docx").write_bytes(b"lock")
    Path("in/b.zip").write_bytes(make_archive({"c.pptx": make_pptx([make_picture("a.png")] * 2, MEDIA)}))
    result = CliRunner().invoke(app, ["read", "in", "--single", "--overlay", "out"], catch_exceptions=False)
    rows = [(row["file"], row["page"], row["smiles"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert rows == [
        ("in/a.docx", "1", "CCO"),
        ("in/b.zip/c.pptx", "1", "CCO"),
        ("in/b.zip/c.pptx", "2", "CCO"),
    ]
