"""Drawings that the image's border or a page break cuts off, and pieces of their neighbours."""

import io
from dataclasses import replace

import pytest
from page_canvas import PageCanvas
from rdkit import Chem

import inkmol
from inkmol.core.issues import IssueCode

PROCAINE, IBUPROFEN = "CCN(CC)CCOC(=O)c1ccc(N)cc1", "CC(C)Cc1ccc(C(C)C(=O)O)cc1"
TERPHENYL = "c1ccc(cc1)-c1ccc(cc1)-c1ccccc1"


def draw_tight_crop(smiles):
    canvas = PageCanvas(800, 600)
    return canvas.image.crop(canvas.draw_molecule(smiles, 400, 300))


def cut_last_ring(image):
    return image.crop((0, 0, image.width - 20, image.height))


def get_clipped_sides(structure):
    return [issue.arguments[0] for issue in structure.issues if issue.code is IssueCode.CLIPPED]


@pytest.mark.parametrize(("angle", "side"), [(0, "right"), (90, "top"), (180, "left"), (270, "bottom")])
@pytest.mark.parametrize("single", [False, True])
def test_cut_drawing_is_uncertain_and_names_the_side(angle, side, single):
    image = cut_last_ring(draw_tight_crop(TERPHENYL)).rotate(angle, expand=True)
    (structure,) = inkmol.read(image, single=single)
    assert (structure.status, get_clipped_sides(structure)) == ("uncertain", [side])


def test_cut_drawing_is_uncertain_if_the_recogniser_predicts_no_drawing():
    class SequenceRecogniser:
        name = "sequence"

        def recognise(self, ink):
            return replace(inkmol.read(draw_tight_crop(IBUPROFEN))[0], drawing=None)

    (structure,) = inkmol.Reader(SequenceRecogniser()).read(cut_last_ring(draw_tight_crop(TERPHENYL)))
    assert get_clipped_sides(structure) == ["right"]


@pytest.mark.parametrize("smiles", [PROCAINE, IBUPROFEN, TERPHENYL, "COc1ccccc1OC", f"{PROCAINE}.Cl"])
def test_tight_crop_is_not_clipped(smiles):
    (structure,) = inkmol.read(draw_tight_crop(smiles))
    assert (structure.smiles, get_clipped_sides(structure)) == (Chem.CanonSmiles(smiles), [])


def test_page_break_flags_both_parts():
    image = draw_tight_crop(TERPHENYL).rotate(90, expand=True)
    pages, split = [PageCanvas(1240, 1754).image for _ in range(2)], image.height // 2 + 6
    pages[0].paste(image.crop((0, 0, image.width, split)), (500, 1630 - split))
    pages[1].paste(image.crop((0, split, image.width, image.height)), (500, 124))
    pages[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    assert [get_clipped_sides(s) for s in inkmol.read(file.getvalue())] == [["bottom"], ["top"]]


@pytest.mark.parametrize("visible_px", [12, 30, 55])
def test_clipped_neighbour_is_not_joined(visible_px):
    canvas = PageCanvas(1200, 400)
    left, top, right, bottom = canvas.draw_molecule(PROCAINE, 300, 200)
    neighbour_left = canvas.draw_molecule(IBUPROFEN, right + 220, 200)[0]
    image = canvas.image.crop((left - 20, top - 40, neighbour_left + visible_px, bottom + 40))
    structure, *pieces = inkmol.read(image)
    assert (structure.smiles, structure.status) == (Chem.CanonSmiles(PROCAINE), "ok")
    assert all(map(get_clipped_sides, pieces))
