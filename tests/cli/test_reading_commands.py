"""The `inkmol read` and `inkmol evaluate` commands, with a fake recogniser."""

import csv
import io
import json
import os
import sys
from pathlib import Path

import fakes
import pytest
import variants
from fakes import save_image
from PIL import Image
from typer.testing import CliRunner

import inkmol
from inkmol.cli import app
from inkmol.core.issues import IssueCode

WATER_INCHI, ETHANOL_INCHI = "InChI=1S/H2O/h1H2", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"


pytestmark = pytest.mark.usefixtures("fake_model")


def run_cli(*arguments, stdin=None):
    return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)


def parse_columns(text, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(io.StringIO(text))]


def test_version_option_prints_version():
    assert run_cli("--version").stdout == f"inkmol {inkmol.__version__}\n"


def test_read_single_image_prints_only_smiles():
    result = run_cli("read", save_image("a.png"))
    assert (result.exit_code, result.stdout, result.stderr) == (0, "CCO\n", "")


def test_read_accepts_standard_input():
    assert (
        run_cli("read", "-", stdin=variants.encode_image(fakes.make_image(fakes.ETHANOL))).stdout == "CCO\n"
    )


def test_read_prints_non_ok_status_to_stderr():
    result = run_cli("read", save_image("[bold]a.png", fakes.UNCERTAIN_BENZENE))
    assert (result.exit_code, result.stdout) == (0, "c1ccccc1\n")
    assert result.stderr.startswith("[bold]a.png: uncertain: ")
    Image.new("L", (50, 50), 255).save("blank.png")
    result = run_cli("read", "blank.png")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no_structure" in result.stderr


def test_read_directories_in_order_and_continues_after_errors():
    save_image("in/b/x.PNG", fakes.UNCERTAIN_BENZENE)
    save_image("in/c.png", fakes.CRASH)
    save_image("in/d.jpg")
    save_image("in/notes.txt")
    Path("in/a.png").touch()
    Path("empty").mkdir()
    result = run_cli("read", "in", "missing.png", "empty")
    assert [
        (Path(file).as_posix(), status) for file, status in parse_columns(result.stdout, "file", "status")
    ] == [
        ("in/a.png", "error"),
        ("in/b/x.PNG", "uncertain"),
        ("in/c.png", "error"),
        ("in/d.jpg", "ok"),
        ("missing.png", "error"),
        ("empty", "error"),
    ]
    assert result.exit_code == 1
    assert "the file is empty" in result.stderr
    assert "1 ok, 1 uncertain, 4 error; 1 skipped" in result.stderr


def test_read_directory_of_one_image_prints_table():
    save_image("in/a.png")
    assert parse_columns(run_cli("read", "in").stdout, "smiles") == [("CCO",)]


def test_read_infers_format_from_extension_unless_specified():
    assert run_cli("read", save_image("a.png"), "-o", "new/out.JSONL").stdout == ""
    assert json.loads(Path("new/out.JSONL").read_text())["smiles"] == "CCO"
    run_cli("read", "a.png", "-o", "out.csv", "--format", "smi")
    assert Path("out.csv").read_text() == "CCO\ta.png\n"


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "out.txt"),
        ("-o", "out.csv", "--format", "xml"),
        ("-o", "out.csv", "--jobs", "0"),
        ("-o", "out.csv", "--timeout", "0"),
        ("-o", "out.csv", "--pages", "3-1"),
        ("-o", "out.csv", "--from-list", "missing.txt"),
        ("-o", "out.csv", "--resume", "--overwrite"),
        ("--resume",),
        ("--format", "xlsx"),
        ("-o", "out.csv", "--model", "missing"),
        ("-o", "out.csv", "--abbreviations", "missing.csv"),
        ("-o", "out.csv", "--overlay", "a.png"),
        ("-o", "a.png/out.csv"),
        ("-o", "./a.png", "--format", "csv", "--overwrite"),
    ],
)
def test_read_usage_error_modifies_no_file(options, scratch):
    original_bytes = Path(save_image("a.png")).read_bytes()
    result = run_cli("read", "a.png", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert [path.read_bytes() for path in scratch.iterdir()] == [original_bytes]


def test_read_requires_overwrite_for_existing_output():
    Path("out.smi").write_text("existing")
    assert run_cli("read", save_image("a.png"), "-o", "out.smi").exit_code == 2
    assert Path("out.smi").read_text() == "existing"
    assert run_cli("read", "a.png", "-o", "out.smi", "--overwrite").exit_code == 0
    assert Path("out.smi").read_text() == "CCO\ta.png\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject such file names")
def test_read_escapes_non_utf8_file_name():
    save_image(os.fsdecode(b"in/caf\xe9.png"))
    assert run_cli("read", "in", "-o", "out.csv", "--overlay", "overlays").exit_code == 0
    assert parse_columns(Path("out.csv").read_text(), "file", "smiles") == [("in/caf\\udce9.png", "CCO")]


def test_overlays_overwrite_neither_each_other_nor_inputs():
    inputs = save_image("first/a.png"), save_image("second/a.png"), save_image("overlays/a.p1.overlay.png")
    original_bytes = Path(inputs[-1]).read_bytes()
    assert run_cli("read", *inputs, "--overlay", "overlays").exit_code == 0
    assert len(list(Path("overlays").iterdir())) == 4
    assert Path(inputs[-1]).read_bytes() == original_bytes


@pytest.fixture
def labelled_directory():
    save_image("set/images/correct.png"), save_image("set/images/a&b.png", fakes.ALANINE)
    Path("set/labels.csv").write_text("file,smiles\nimages/correct.png,OCC\nimages/a&b.png,CC(N)C(=O)O <i>\n")
    return "set"


def test_evaluate_prints_scores_and_writes_gallery(labelled_directory):
    result = run_cli("evaluate", labelled_directory)
    scores = json.loads(result.stdout)
    assert (result.exit_code, scores["n"], scores["exact"], scores["graph"]) == (0, 2, 50, 100)
    html = Path("set-misses.html").read_text()
    assert html.count('src="data:image/') == 3
    assert "a&amp;b.png" in html
    assert "<i>" not in html
    assert "correct.png" not in html


def test_evaluate_overwrites_only_existing_gallery(labelled_directory):
    assert [
        run_cli("evaluate", labelled_directory, "--gallery", "out/page.html").exit_code for _ in range(2)
    ] == [0, 0]
    assert run_cli("evaluate", labelled_directory, "--gallery", "set/labels.csv").exit_code == 2
    assert Path("set/labels.csv").read_text().startswith("file,smiles")


def test_evaluate_requires_labels_file():
    result = run_cli("evaluate", "missing")
    assert result.exit_code == 2
    assert "labels.csv" in result.stderr


def test_evaluate_compare_scores_each_model_and_tests_difference(labelled_directory):
    baseline_scores = json.loads(run_cli("evaluate", labelled_directory).stdout)
    result = run_cli("evaluate", labelled_directory, "--compare", "methane", "--compare", "methane")
    scores = json.loads(result.stdout)
    assert baseline_scores.items() <= scores.items()
    assert [(entry["model"], entry["exact"]) for entry in scores["compared"]] == [("<methane>", 0)] * 2
    assert scores["friedman"] == {"statistic": 4, "p_value": 0.135, "mean_ranks": [1, 2.5, 2.5]}
    assert "p = 0.135" in result.stderr
    html = Path("set-misses.html").read_text()
    assert html.count("<table>") == 3
    assert "<methane>" not in html


def test_evaluate_compare_rejects_invalid_model_before_scoring(labelled_directory):
    result = run_cli("evaluate", labelled_directory, "--compare", "missing")
    assert (result.exit_code, result.stdout) == (2, "")


def test_evaluate_limit_applies_to_kaggle_layout():
    save_image("bms/train/0/a/1/0a1f.png"), save_image("bms/train/0/a/2/0a2f.png")
    Path("bms/train_labels.csv").write_text(
        f'image_id,InChI\n0a1f,"{ETHANOL_INCHI}"\n0a2f,{WATER_INCHI}\n0a3f,{WATER_INCHI}\n'
    )
    scores = json.loads(run_cli("evaluate", "bms", "--limit", "2").stdout)
    assert (scores["n"], scores["exact"], scores["named"]) == (2, 50, 50)
    result = run_cli("evaluate", "bms")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "line 4" in result.stderr


def test_kaggle_format_writes_one_inchi_per_image():
    save_image("test/0/00.png"), save_image("test/0/01.png", fakes.MARKUSH_SALT), save_image("test/1/=1.png")
    Image.new("L", (50, 50), 255).save("test/1/10.png")
    pages = [fakes.make_image(width) for width in (fakes.MARKUSH_SALT, fakes.ETHANOL, fakes.ALANINE)]
    pages[0].save("test/1/11.tif", save_all=True, append_images=pages[1:])
    result = run_cli("read", "test", "-o", "submission.csv", "--format", "kaggle")
    assert result.exit_code == 0
    assert Path("submission.csv").read_text().splitlines() == [
        "image_id,InChI",
        f'00,"{ETHANOL_INCHI}"',
        f"01,{WATER_INCHI}",
        f"10,{WATER_INCHI}",
        f'11,"{ETHANOL_INCHI}"',
        f'\'=1,"{ETHANOL_INCHI}"',
    ]
    assert result.stderr.count(IssueCode.MISSING_INCHI.template) == 2
    assert IssueCode.STRUCTURES_OMITTED.template.format(3) in result.stderr


def test_kaggle_format_writes_row_for_unreadable_image():
    Path("a.png").touch()
    result = run_cli("read", "a.png", "--format", "kaggle")
    assert (result.exit_code, result.stdout) == (1, f"image_id,InChI\na,{WATER_INCHI}\n")


def test_kaggle_format_rejects_duplicate_image_id():
    result = run_cli("read", save_image("first/a.png"), save_image("second/a.png"), "--format", "kaggle")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "image_id 'a'" in result.stderr


def test_evaluate_attention_requires_sequence_model(labelled_directory):
    result = run_cli("evaluate", labelled_directory, "--attention", "maps")
    assert (result.exit_code, result.stdout, Path("maps").exists()) == (2, "", False)
    assert "sequence model" in result.stderr
