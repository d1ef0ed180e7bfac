"""Scheme symbols, legends, lists and logos, which are no part of a molecule."""

import pytest
from page_canvas import PageCanvas
from PIL import ImageOps
from rdkit import Chem

import inkmol
from inkmol.core.issues import IssueCode

ASPIRIN, ALCOHOL, ALDEHYDE = "CC(=O)Oc1ccccc1C(=O)O", "OCc1ccccc1", "O=Cc1ccccc1"


def read_smiles(canvas, **options):
    return [structure.smiles for structure in inkmol.read(canvas.image, **options)]


@pytest.mark.parametrize("length_px", [28, 38])
def test_short_arrow_is_no_fragment(length_px):
    canvas = PageCanvas(620, 240)
    right = canvas.draw_molecule(ALCOHOL, 130, 120)[2]
    canvas.draw_arrow(right + 30, right + 30 + length_px, 120)
    canvas.draw_molecule(ALDEHYDE, right + 180, 120)
    assert read_smiles(canvas) == [ALCOHOL, ALDEHYDE]


@pytest.mark.parametrize("single", [False, True])
def test_plus_sign_is_no_charge(single):
    canvas = PageCanvas(340, 200)
    canvas.draw_text("+", canvas.draw_molecule("C=CC(=O)OC", 190, 100)[0] - 28, 100)
    assert read_smiles(canvas, single=single) == ["C=CC(=O)OC"]


def test_molecule_above_arrow_is_found_without_reagents():
    canvas = PageCanvas(320, 240)
    bottom = canvas.draw_molecule("CCOC(=O)CBr", 160, 80)[3]
    canvas.draw_arrow(30, 290, bottom + 14)
    canvas.draw_text("Zn, THF", 160, bottom + 38)
    assert read_smiles(canvas) == ["CCOC(=O)CBr"]


@pytest.mark.parametrize("lines", [["R = OH, Cl"], ["1 R = Br, X = H", "2 R = OH, X = Me"]])
@pytest.mark.parametrize("single", [False, True])
def test_legend_is_no_fragment(lines, single):
    canvas = PageCanvas(400, 360)
    bottom = canvas.draw_molecule("*c1ccc(C(N)=O)cc1", 200, 120)[3]
    for row, line in enumerate(lines):
        canvas.draw_text(line, 80, bottom + 36 + 32 * row, "lm")
    assert read_smiles(canvas, single=single) == [Chem.CanonSmiles("*c1ccc(C(N)=O)cc1")]


def test_bullet_points_are_no_salt():
    canvas = PageCanvas(700, 320)
    right = canvas.draw_molecule(ASPIRIN, 160, 160)[2]
    for row, line in enumerate(["Potent", "Orally active", "Low clearance"]):
        canvas.draw.circle((right + 80, 110 + 45 * row), 3, 0)
        canvas.draw_text(line, right + 94, 110 + 45 * row, "lm")
    assert [(s.smiles, s.status) for s in inkmol.read(canvas.image)] == [(ASPIRIN, "ok")]


@pytest.mark.parametrize(
    ("name", "caption", "is_logo"), [("Norland Labs", "", True), ("", "12a", False), ("", "", False)]
)
def test_polygon_beside_a_name_is_a_possible_logo(name, caption, is_logo):
    canvas = PageCanvas(400, 220)
    canvas.draw_text(name, canvas.draw_molecule("C1CCCCC1", 80, 80, caption)[2] + 30, 80, "lm")
    (structure,) = inkmol.read(canvas.image)
    assert any(issue.code is IssueCode.POSSIBLE_LOGO for issue in structure.issues) == is_logo


@pytest.mark.parametrize(
    ("text", "is_at_border"), [("TsOH", True), ("HOOCCH=CHCOOH", False), ("+   HCl", False)]
)
def test_typed_molecule_is_never_erased_silently(text, is_at_border):
    canvas, amine = PageCanvas(640, 240), "CN(C)CCOCc1ccccc1"
    canvas.draw_text(text, canvas.draw_molecule(amine, 180, 120)[2] + 40, 120, "lm")
    right = ImageOps.invert(canvas.image).getbbox()[2] if is_at_border else canvas.image.width
    (structure,) = inkmol.read(canvas.image.crop((0, 0, right, 240)))
    assert "." in structure.smiles or structure.status == "uncertain"
