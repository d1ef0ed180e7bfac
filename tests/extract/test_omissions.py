"""Whatever is drawn on or beside a structure is either read, or makes it uncertain."""

import cv2
import numpy as np
import page_canvas
import pytest
from page_canvas import PageCanvas
from PIL import Image, ImageDraw
from rdkit import Chem

import inkmol
from inkmol.core.issues import IssueCode
from inkmol.load import load_pages

AMINE, ASPIRIN = "CC(C)NCc1ccccc1", "CC(=O)Oc1ccccc1C(=O)O"


def get_codes(structure):
    return {issue.code for issue in structure.issues}


def draw_methylcyclohexane():
    image = Image.new("L", (400, 300), 255)
    draw = ImageDraw.Draw(image)
    ring = [(150 + 50 * np.cos(np.pi / 3 * i), 150 + 50 * np.sin(np.pi / 3 * i)) for i in range(7)]
    draw.line(ring, 0, 2)
    draw.line((100, 150, 50, 150), 0, 2)
    return image, draw


def test_molecule_on_one_line_is_found_beside_plus_sign():
    canvas = PageCanvas(1100, 400)
    right = canvas.draw_molecule("O=Cc1ccccc1", 150, 200)[2]
    for text, offset, anchor in (("+", 40, "lm"), ("Br", 120, "rm"), ("CN", 150, "lm")):
        canvas.draw_text(text, right + offset, 200, anchor)
    canvas.draw.line((right + 124, 200, right + 146, 200), 0, 2)
    canvas.draw_arrow(right + 240, right + 360, 200)
    canvas.draw_molecule("CNCc1ccccc1", right + 520, 200)
    assert "N#CBr" in [structure.smiles for structure in inkmol.read(canvas.image)]


def test_acid_after_plus_sign_without_arrow_is_flagged():
    canvas = PageCanvas(900, 900)
    right = canvas.draw_molecule(AMINE, 300, 170)[2]
    canvas.draw_text("+  HCl", right + 70, 170, "lm")
    canvas.draw_prose(450, 10)
    (structure,) = inkmol.read(canvas.image)
    assert IssueCode.OPERAND_OR_SALT in get_codes(structure)


def test_structures_with_very_different_bond_lengths_are_all_found(monkeypatch):
    canvas = PageCanvas(1800, 1000)
    for smiles, x, y, length in (("Oc1ccccc1Cl", 550, 500, 100), (ASPIRIN, 1400, 300, 20)):
        monkeypatch.setattr(page_canvas, "BOND_LENGTH_PX", length)
        canvas.draw_molecule(smiles, x, y)
    assert {s.smiles for s in inkmol.read(canvas.image)} == {"Oc1ccccc1Cl", Chem.CanonSmiles(ASPIRIN)}


@pytest.mark.parametrize(("level", "expected_status"), [(255, "ok"), (220, "uncertain")])
def test_faint_bond_on_scanned_paper_is_flagged(level, expected_status):
    image, draw = draw_methylcyclohexane()
    draw.line((202, 150, 250, 150), level, 2)
    noise = np.random.default_rng(0).normal(0, 3, (300, 400))
    scan = (0.9 * cv2.GaussianBlur(np.array(image), (3, 3), 0.6) + noise).clip(0, 255).astype(np.uint8)
    assert [structure.status for structure in inkmol.read(scan)] == [expected_status]


def test_faint_hairline_between_two_strokes_is_ink():
    image = np.full((60, 60), 255, np.uint8)
    image[20, 10:32] = image[32, 10:32] = 0
    image[21:32, 30:32] = 223
    (page,) = load_pages(image)
    assert page.ink[26, 30] > 100


def test_line_across_end_of_bond_is_no_certain_isopropyl():
    image, draw = draw_methylcyclohexane()
    draw.line((50, 105, 50, 195), 0, 2)
    (structure,) = inkmol.read(image)
    assert "*" in structure.smiles or structure.status == "uncertain"
