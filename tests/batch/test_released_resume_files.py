"""Batches that inkmol 0.1.0 left unfinished can be resumed.

Commit 097ddbf wrote `released_resume_files/`, with the fake recogniser, the inputs of `create_inputs` and
the options of `READ_ARGUMENTS`. Each batch was interrupted after page 2 of the TIFF inside the archive.
"""

import csv
import os
import re
import shutil
from pathlib import Path

import fakes
import pytest
from documents import make_archive
from typer.testing import CliRunner

import inkmol
from inkmol.cli import app
from inkmol.write import COLUMNS

FIXTURE_DIRECTORY = Path(__file__).with_name("released_resume_files")
READ_ARGUMENTS = ["read", "in", "empty", "--single", "--pages", "2-", "--resume", "-o"]
MODIFICATION_TIME = 1_700_000_000
ETHANOL, ALANINE = "CCO", "C[C@H](N)C(=O)O"


def create_inputs():
    """Resuming compares file sizes, so use formats whose size is fixed: BMP, and tar with its padding."""
    Path("in").mkdir(), Path("empty").mkdir()
    tiff = Path(fakes.save_tiff("pages.tif", [fakes.ETHANOL, fakes.ALANINE, fakes.ETHANOL])).read_bytes()
    fakes.make_image(fakes.ETHANOL).save("in/a.bmp")
    Path("in/b.tar").write_bytes(make_archive({"0.bmp": Path("in/a.bmp").read_bytes(), "1.tif": tiff}, ""))
    fakes.make_image(fakes.ALANINE).save("in/c.bmp")
    for path in Path("in").iterdir():
        os.utime(path, (MODIFICATION_TIME, MODIFICATION_TIME))


@pytest.fixture(autouse=True)
def unfinished_batches(fake_model, monkeypatch):
    monkeypatch.setattr(inkmol, "__version__", "0.1.0")  # resuming requires the same version
    create_inputs()
    shutil.copytree(FIXTURE_DIRECTORY, Path(), dirs_exist_ok=True)


def resume_batch(output_name):
    stderr = CliRunner().invoke(app, [*READ_ARGUMENTS, output_name], catch_exceptions=False).stderr
    assert "Resuming after 3 pages" in stderr
    assert "6 pages of 5 files" in stderr and "5 ok, 1 error" in stderr
    assert [path.name for path in Path().glob(f"{output_name}*")] == [output_name]
    return Path(output_name).read_text(encoding="utf-8")


def test_resume_continues_released_csv():
    text = resume_batch("out.csv")
    header, *rows = csv.reader(text.splitlines())
    released = list(csv.reader((FIXTURE_DIRECTORY / "out.csv").read_text(encoding="utf-8").splitlines()))
    assert tuple(header) == COLUMNS and {len(row) for row in rows} == {len(COLUMNS)}
    assert rows[:3] == [[*row, "", "", "{}", ""] for row in released[1:]]
    assert [(row["file"], row["page"], row["smiles"]) for row in csv.DictReader(text.splitlines())] == [
        ("in/a.bmp", "1", ETHANOL),
        ("in/b.tar/0.bmp", "1", ETHANOL),
        ("in/b.tar/1.tif", "2", ALANINE),
        ("in/b.tar/1.tif", "3", ETHANOL),
        ("in/c.bmp", "1", ALANINE),
        ("empty", "1", ""),
    ]


def test_resume_continues_released_report():
    html = resume_batch("out.html")
    assert re.findall("<code>(.*)</code>", html) == [ALANINE] * 2 + [ETHANOL] * 3
    assert html.count("<img ") == 10
