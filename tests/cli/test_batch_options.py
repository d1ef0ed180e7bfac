"""The options of `inkmol read` for documents, lists, resuming and reports."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import fakes
import pytest
import variants
from documents import make_archive, make_pdf
from fakes import save_image, save_tiff
from PIL import Image
from typer.testing import CliRunner

from inkmol import Batch
from inkmol.cli import app
from inkmol.recognise import load_recogniser
from inkmol.write import WRITERS

pytestmark = pytest.mark.usefixtures("fake_model")
ETHANOL_PNG = variants.encode_image(fakes.make_image(fakes.ETHANOL))
PDF_LINE = "60 120 m 100 150 l S"


def run_read(*arguments):
    return CliRunner().invoke(app, ["read", "--single", *arguments], catch_exceptions=False)


def parse_page_statuses(result):
    return [
        (row["file"], int(row["page"]), row["status"]) for row in csv.DictReader(io.StringIO(result.stdout))
    ]


def interrupt_batch(output, inputs="in", **options):
    """Run a batch, and interrupt it after its first page."""
    batch_run = Batch(inputs, single=True, **options).open_output(
        Path(output), None, resume=False, overwrite=False
    )
    with pytest.raises(KeyboardInterrupt), batch_run as (_, pages):
        next(pages)
        raise KeyboardInterrupt


@pytest.fixture
def two_molecule_png(fake_model, monkeypatch):
    """A page with two structures. This also restores the packaged model, which is needed to separate them."""
    monkeypatch.setattr("inkmol.reader.api.load_recogniser", load_recogniser)
    page = Image.new("RGB", (1100, 300), "white")
    for x, smiles in (0, "CC(=O)Oc1ccccc1C(=O)O"), (700, "CC(=O)Nc1ccc(O)cc1"):
        page.paste(variants.draw_molecule(smiles, (400, 300)), (x, 0))
    return variants.encode_image(page)


def test_pages_option_applies_within_directories_and_archives():
    save_image("in/a.png"), save_tiff("in/b.tif", [100] * 3)
    members = {
        "x/d.pdf": make_pdf(*[PDF_LINE] * 3),
        "short.pdf": make_pdf(PDF_LINE),
        "bad.pdf": b"%PDF-",
        "n.txt": b"x",
    }
    Path("in/c.tgz").write_bytes(make_archive(members, "gz"))
    result = run_read("in", "--pages", "2-", "--model", "methane", "--overlay", "in/overlays")
    assert parse_page_statuses(result) == [
        ("in/a.png", 1, "ok"),
        *((name, page, "ok") for name in ("in/b.tif", "in/c.tgz/x/d.pdf") for page in (2, 3)),
        ("in/c.tgz/short.pdf", 1, "error"),
        ("in/c.tgz/bad.pdf", 1, "error"),
    ]
    assert "7 pages of 5 files" in result.stderr
    assert "1 skipped" in result.stderr
    assert Path("in/overlays/c/1-d.p3.overlay.png").exists()
    assert (
        run_read("in", "--pages", "2-", "--model", "methane", "--overlay", "in/overlays").stdout
        == result.stdout
    )


def test_pdf_prints_table_with_box_in_points():
    Path("a.pdf").write_bytes(make_pdf(PDF_LINE))
    (row,) = csv.DictReader(io.StringIO(run_read("a.pdf", "--model", "methane").stdout))
    assert (float(row["x"]), float(row["y"])) == pytest.approx((60, 50), abs=1)


@pytest.mark.parametrize(
    "text",
    [
        "b c.png\nin\n",
        '\ufeff"b c.png"\r\n\r\n in \r\n',
        "b c.png\rin",
        "'b c.png'\nin\t\n\n",
        "To read;\n;\nNote;File\nx;b c.png\n;\n;in\n",
        "Path\nb c.png\nin",
    ],
)
def test_from_list_accepts_common_encodings_and_layouts(text):
    Path("list.txt").write_bytes(text.encode())
    save_image("b c.png"), save_image("in/é.png")
    result = run_read(save_image("a.png"), "--from-list", "list.txt")
    assert parse_page_statuses(result) == [(name, 1, "ok") for name in ("a.png", "b c.png", "in/é.png")]


@pytest.mark.parametrize(
    "text", ["File name\n2,4-dinitro.png", 'path\n"2,4-dinitro.png"', "n;path\n1;2,4-dinitro.png"]
)
def test_from_list_preserves_comma_in_path(text):
    Path("list.txt").write_text(text)
    save_image("2,4-dinitro.png")
    assert parse_page_statuses(run_read("--from-list", "list.txt")) == [("2,4-dinitro.png", 1, "ok")]


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        ("a.png".encode("utf-16"), "not UTF-8"),
        (b"\n", "no paths"),
        (b"File,Path\na.png,in", "keep one"),
        (b"image;note\na.png;x", "without a column 'path'"),
        (b"note,path\nx,2,4-dinitro.png", "line 2: 3 cells"),
        (b'note,path\nx,"a.png\nx,a.png\nx,a.png', "line 2: check the quotation"),
    ],
)
def test_from_list_rejects_invalid_file(data, expected_message):
    save_image("a.png")
    Path("list.txt").write_bytes(data)
    result = run_read("--from-list", "list.txt")
    assert (result.exit_code, expected_message in result.stderr) == (2, True)


def test_from_list_copies_other_columns_to_every_row_of_its_input():
    Path("list.csv").write_text("Compound ID,File,SMILES,logP,=A1,logP\nX-1,in,CC,-1.5,=A2,2\n")
    Path("in").mkdir(), Path("in/a.zip").write_bytes(make_archive({"b.png": ETHANOL_PNG}))
    expected = {"Compound ID": "X-1", "input_SMILES": "CC", "logP": "-1.5", "'=A1": "'=A2", "logP (6)": "2"}
    result = run_read(save_image("c.png"), "--from-list", "list.csv")
    argument_row, listed_row = (
        dict(list(row.items())[-5:]) for row in csv.DictReader(result.stdout.splitlines())
    )
    assert (argument_row, listed_row) == (dict.fromkeys(expected, ""), expected)
    (structure,) = Batch(from_list="list.csv", single=True).structures()
    assert structure.input_columns["SMILES"] == "CC"


def test_from_list_escapes_header_that_is_not_utf8():
    Path("list.csv").write_bytes(f"file,Größe\n{save_image('a.png')},1\n".encode("latin-1"))
    assert run_read("--from-list", "list.csv", "-o", "out.csv").exit_code == 0
    assert ",Gr\\udcf6\\udcdfe\n" in Path("out.csv").read_text()


def test_resume_rejects_changed_columns_of_list():
    Path("list.csv").write_text(f"file,id\n{save_image('a.png')},1\n{save_image('b.png')},2\n")
    interrupt_batch("out.csv", (), from_list="list.csv")
    Path("list.csv").write_text("file,id\na.png,1\nb.png,3\n")
    assert (
        "columns of --from-list changed"
        in run_read("--from-list", "list.csv", "-o", "out.csv", "--resume").stderr
    )


def test_password_is_neither_stored_nor_printed():
    Path("a.pdf").write_bytes(make_pdf(PDF_LINE, PDF_LINE, password="sesame"))
    interrupt_batch("out.csv", "a.pdf", model="methane", password="sesame")
    resume_text = Path("out.csv.resume").read_text()
    result = run_read("a.pdf", "-o", "out.csv", "--resume", "--model", "methane", "--password", "sesame")
    assert "2 ok" in result.stderr
    assert "sesame" not in resume_text + result.stderr + Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("modify_files", "options", "expected_message"),
    [
        (None, ("--model", "methane"), "the model changed"),
        (None, ("--pages", "1"), "--pages changed"),
        (None, ("--format", "tsv"), "--format changed"),
        (lambda: save_image("in/c.png"), (), "the inputs changed"),
        (lambda: Path("in/b.png").write_bytes(b"x"), (), "the inputs changed"),
        (lambda: Path("out.csv").write_text("x" * 1000), (), "edited"),
        (lambda: Path("out.csv.resume").write_text("?" * 600 + "\n"), (), "corrupt"),
        (lambda: Path("out.csv.resume").write_text("{}".ljust(600) + '\n{"format": 9}\n'), (), "format 9"),
        (lambda: Path("out.csv.resume").unlink(), (), "nothing to resume"),
    ],
)
def test_resume_rejects_changed_inputs_settings_or_output(modify_files, options, expected_message):
    save_image("in/a.png"), save_image("in/b.png")
    interrupt_batch("out.csv")
    if modify_files:
        modify_files()
    original_bytes = Path("out.csv").read_bytes()
    result = run_read("in", "-o", "out.csv", "--resume", *options)
    assert (result.exit_code, Path("out.csv").read_bytes()) == (2, original_bytes)
    assert expected_message in result.stderr
    assert run_read("in", "-o", "out.csv", "--overwrite").exit_code in (0, 1)
    assert not Path("out.csv.resume").exists()


def test_resume_without_output_starts_new_batch():
    assert run_read(save_image("a.png"), "-o", "out.jsonl", "--resume").exit_code == 0
    assert json.loads(Path("out.jsonl").read_text())["smiles"] == "CCO"


def test_report_rejects_too_many_pages_before_reading(monkeypatch, scratch):
    monkeypatch.setitem(WRITERS, "html", replace(WRITERS["html"], max_rows=2))
    Path("a.pdf").write_bytes(make_pdf(*[PDF_LINE] * 3))
    result = run_read("a.pdf", "-o", "out.html")
    assert (result.exit_code, "at most 2 rows" in result.stderr) == (2, True)
    assert [path.name for path in scratch.iterdir()] == ["a.pdf"]


def test_report_at_row_limit_keeps_earlier_pages(monkeypatch, two_molecule_png):
    monkeypatch.setitem(WRITERS, "html", replace(WRITERS["html"], max_rows=3))
    for name in ("first.png", "second.png"):
        Path(name).write_bytes(two_molecule_png)
    result = CliRunner().invoke(app, ["read", "first.png", "second.png", "-o", "out.html"])
    assert result.exit_code == 1
    assert "before page 1 of second.png" in result.stderr
    html = Path("out.html").read_text()
    assert (html.count("first.png"), html.count("second.png")) == (2, 0)


def test_kaggle_format_reads_archive_members_as_single_structures(two_molecule_png):
    def read_inchis(column, *options):
        result = CliRunner().invoke(app, ["read", "test.zip", *options], catch_exceptions=False)
        return [row[column] for row in csv.DictReader(io.StringIO(result.stdout))]

    Path("test.zip").write_bytes(make_archive({"0/a.png": two_molecule_png}))
    (inchi,) = read_inchis("InChI", "--format", "kaggle")
    assert [inchi] == read_inchis("inchi", "--single")
    assert inchi not in read_inchis("inchi")


def test_kaggle_format_rejects_duplicate_image_id_in_archive():
    Path("test.zip").write_bytes(make_archive({"0/a.png": ETHANOL_PNG, "1/a.png": ETHANOL_PNG}))
    result = CliRunner().invoke(app, ["read", "test.zip", "--format", "kaggle"])
    assert (result.exit_code, "image_id 'a'" in result.stderr) == (2, True)
