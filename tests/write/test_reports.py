"""Report entries, and the HTML and Excel reports that are built from them."""

import base64
import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import fakes
import numpy as np
import openpyxl
import pytest
from PIL import Image

from inkmol.chem import Abbreviations, Status, Structure, assemble
from inkmol.core.drawing import Bond, Drawing, Point
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.extract.source_crops import encode_crop
from inkmol.write import COLUMNS, to_record
from inkmol.write.reports import REPORTS, Report
from inkmol.write.reports.entries import make_entry
from inkmol.write.reports.subjects import STRUCTURES

PAGE_IMAGE = np.asarray(fakes.make_image(100))
BOX = Box(20, 20, 40, 30)
BLANK = Structure.from_issue(Status.NO_STRUCTURE, IssueCode.NO_MOLECULE)
FAILED = replace(
    Structure.from_issue(Status.ERROR, IssueCode.READ_FAILED, "the file is empty"), file="failed.png"
)
INVALID = Structure(Status.INVALID, message="a carbon has five bonds", box=BOX)


def make_structure(smiles="CCO", confidence=0.99, **fields):
    return replace(fakes.make_structure(smiles, confidence, BOX), **fields)


def serialise_entry(structure, image=PAGE_IMAGE):
    crop_png = encode_crop(image, structure.box, structure.turn) if structure.box else b""
    return make_entry(replace(structure, crop_png=crop_png))


def decode_image(line, key):
    data = base64.b64decode(json.loads(line)[key]["base64"])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


@pytest.fixture
def build_report(tmp_path):
    def build_report(format_name, rows):
        """Return the path of a report of `rows`, which are Structure objects or serialised entries."""
        report, output_path = REPORTS[format_name], tmp_path / ("out." + format_name)
        lines = [row if isinstance(row, str) else serialise_entry(row) for row in rows]
        report.get_rows_path(output_path).write_text("".join(lines))
        report.finalise_output(output_path)
        return output_path

    return build_report


class ParsedHtml(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def find_elements(self, tag_name):
        return [attributes for tag, attributes in self.tags if tag == tag_name]


def read_worksheet_rows(worksheet):
    header, *rows = worksheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("format_name", REPORTS)
def test_serialised_entry_is_one_ascii_line_and_report_is_picklable(format_name):
    report = pickle.loads(pickle.dumps(REPORTS[format_name]))
    for structure in (make_structure(file="a\nb\u2028\udcff"), FAILED):
        line = report.serialise_result(structure)
        assert line.isascii() and line.endswith("\n") and len(line.splitlines()) == 1


def test_import_does_not_load_drawing_or_workbook_libraries():
    heavy_modules = "{'xlsxwriter', 'rdkit.Chem.Draw'}"
    code = f"import sys, inkmol.write.reports; assert not {heavy_modules} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_crop_has_margin_and_preserves_colour():
    page = np.full((300, 300, 3), 255, np.uint8)
    page[60:150, 40:120] = 255, 0, 0
    crop = decode_image(serialise_entry(make_structure(box=Box(40, 60, 80, 90)), page), "crop")
    is_red = crop[..., 1] < 50
    assert 0.75 < is_red.mean() < 0.9 and (crop[is_red][:, 0] > 200).all()
    assert not is_red[[0, -1]].any() and not is_red[:, [0, -1]].any()


def test_crop_is_clipped_at_image_border_and_none_outside():
    assert decode_image(serialise_entry(make_structure(box=Box(0, 0, 100, 80))), "crop").shape == (
        160,
        200,
        3,
    )
    assert json.loads(serialise_entry(make_structure(box=Box(500, 500, 10, 10))))["crop"] is None


def test_large_noisy_crop_is_compressed():
    photo = np.random.default_rng(0).integers(100, 256, (800, 1200, 3), np.uint8)
    line = serialise_entry(make_structure(box=Box(0, 0, 1200, 800)), photo)
    assert decode_image(line, "crop").shape[1::-1] == STRUCTURES.max_image_size_px and len(line) < 100_000


@pytest.mark.parametrize("quarter_turns", range(4))
def test_crop_is_rotated_to_match_redrawing(quarter_turns):
    points = Point(10, 50), Point(35, 35), Point(60, 50), Point(85, 35, "O"), Point(93, 35, "H")
    drawing = Drawing(points, (Bond(0, 1), Bond(1, 2), Bond(2, 3)), ((3, 4),))
    assembly = assemble(drawing, Abbreviations())
    page = np.full((100, 100), 255, np.uint8)
    page[:30, :30] = 0
    for _ in range(quarter_turns):
        page, drawing = np.rot90(page), drawing.transform_points(lambda x, y: (y, 100 - x))
    structure = replace(
        Structure.from_assembly(assembly, drawing, 0.99, Box(0, 0, 100, 100)), turn=quarter_turns
    )
    assert decode_image(serialise_entry(structure, page), "crop")[10, 10, 0] < 50


def test_redrawing_highlights_only_uncertain_atoms_and_bonds():
    def find_highlighted_columns(atoms, bonds):
        redrawing = decode_image(
            serialise_entry(make_structure("CCCC", atom_confidence=atoms, bond_confidence=bonds)), "redrawing"
        )
        return np.nonzero(redrawing[..., 0] > redrawing[..., 2] + 100)[1] / redrawing.shape[1]

    assert not find_highlighted_columns((1, 1, 1, 0.9), (1, 1, 0.9)).size
    first_atom, last_bond = (
        find_highlighted_columns((0.5, 1, 1, 1), (1, 1, 1)),
        find_highlighted_columns((1,) * 4, (1, 1, 0.5)),
    )
    assert first_atom.max() < 0.5 < last_bond.min()


@pytest.mark.parametrize("format_name", REPORTS)
def test_report_builds_without_rows(format_name, build_report):
    assert build_report(format_name, []).stat().st_size


def test_failed_build_preserves_existing_report_and_leaves_no_files(tmp_path):
    def write_partially(entries_path, output_path, subject):
        output_path.write_text("partial")
        raise OSError("the disk is full")

    (output_path := tmp_path / "out.html").write_text("old")
    with pytest.raises(OSError, match="full"):
        Report(write_partially, STRUCTURES).finalise_output(output_path)
    assert output_path.read_text() == "old" and list(tmp_path.iterdir()) == [output_path]


def test_html_report_is_self_contained_and_sorted_by_confidence(build_report):
    rows = [
        make_structure("CCO", 0.99),
        make_structure("CCN", 0.8999, label="12a", page=7),
        make_structure("CCC", 0.99),
        INVALID,
    ]
    output_path = build_report("html", rows)
    text, html = output_path.read_text(encoding="utf-8"), ParsedHtml(output_path)
    assert re.findall("<code>(.*)</code>", text) == ["", "CCN", "CCO", "CCC"]
    assert "12a" in html.texts and "page 7" in text and "uncertain 0.89" in html.texts
    assert [image["src"][:11] for image in html.find_elements("img")] == ["data:image/"] * 7
    assert not re.search(r"https?:|href=|url\(|@import", text)


def test_html_report_groups_rows_without_structure_by_file(build_report):
    blanks = [replace(BLANK, file="a.pdf", page=page) for page in (1, 2, 3, 5, 8, 9)]
    html = ParsedHtml(build_report("html", [*blanks, FAILED, make_structure()]))
    assert (len(html.find_elements("article")), len(html.find_elements("li"))) == (1, 2)
    assert not any("open" in details for details in html.find_elements("details"))
    assert ", pages 1–3, 5, 8–9: " in html.texts and FAILED.message in html.texts


def test_html_report_escapes_markup(build_report):
    text = "\"><script>alert('&amp;')</script>"
    rows = [replace(row, file=text, label=text, message=text) for row in (make_structure(), BLANK, FAILED)]
    html = ParsedHtml(build_report("html", [*rows, make_structure(file="caf\udce9\x00.png")]))
    assert len(html.find_elements("script")) == 1 and html.texts.count(text) == 7
    assert r"caf\udce9\x00.png" in html.texts


def test_workbook_has_all_columns_and_separates_rows_without_structure(build_report):
    rows = [make_structure("C/C=C\\[C@H](N)O", file="a.pdf", label="007"), BLANK, INVALID, FAILED]
    structure_worksheet, other_worksheet = openpyxl.load_workbook(build_report("xlsx", rows))
    assert (
        next(structure_worksheet.values) == ("crop", "redrawing", *COLUMNS)
        and next(other_worksheet.values) == COLUMNS
    )
    for worksheet, expected in (structure_worksheet, rows[::2]), (other_worksheet, rows[1::2]):
        assert worksheet.freeze_panes == "A2" and worksheet.auto_filter.ref == worksheet.dimensions
        for row, structure in zip(read_worksheet_rows(worksheet), expected, strict=True):
            assert all(
                row[name] == (None if value in ("", {}) else value)
                for name, value in to_record(structure).items()
            )


def test_workbook_anchors_each_image_within_one_cell(build_report):
    tall, wide = make_structure(box=Box(20, 0, 5, 80)), make_structure(box=Box(0, 30, 100, 4))
    worksheet = openpyxl.load_workbook(build_report("xlsx", [tall, INVALID, wide])).active
    anchors = [image.anchor for image in worksheet._images]
    cells = [(anchor._from.row, anchor._from.col) for anchor in anchors]
    assert sorted(cells) == [(1, 0), (1, 1), (2, 0), (3, 0), (3, 1)]
    assert cells == [(anchor.to.row, anchor.to.col) for anchor in anchors]
    assert {anchor.editAs for anchor in anchors} <= {None, "twoCell"}
    assert len({worksheet.row_dimensions[row].height for row in (2, 3, 4)}) == 1


def test_workbook_writes_text_without_formulas_links_or_invalid_xml(build_report):
    texts = ["=1+1", "{=A1}", "@x", "https://example.org/a", "<r><t>a & b</r>", "1e5"]
    rows = [make_structure(file=text, label=text) for text in [*texts, "\x07caf\udce9\uffff"]]
    output_path = build_report("xlsx", rows)
    with zipfile.ZipFile(output_path) as archive:
        for name in filter(lambda name: name.endswith((".xml", ".rels")), archive.namelist()):
            ElementTree.fromstring(archive.read(name))
    cells = openpyxl.load_workbook(output_path).active["C"][1:]
    assert [cell.value for cell in cells] == [*texts, r"\x07caf\udce9\uffff"]
    assert all(cell.data_type == "s" and cell.quotePrefix and not cell.hyperlink for cell in cells)


def test_workbook_truncates_long_text_but_not_smiles(build_report):
    entry = json.loads(serialise_entry(make_structure(message="🧪" * 20_000)))
    entry["record"]["smiles"] = "C" * 40_000
    line = json.dumps(entry) + "\n"
    (row,) = read_worksheet_rows(openpyxl.load_workbook(build_report("xlsx", [line])).active)
    assert row["message"] == "🧪" * 16_383 + "…"
    assert row["smiles"] == "(too long for a cell: 40,000 characters)"
    assert "C" * 40_000 in ParsedHtml(build_report("html", [line])).texts
