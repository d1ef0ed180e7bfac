"""Whole pages through the reader, composed here from clean drawings."""

import numpy as np
import onnxruntime
import pytest
from page_canvas import PageCanvas
from pictures import make_plain_style, render_smiles
from PIL import Image
from rdkit import Chem

import inkmol
from inkmol.load import load_pages
from inkmol.recognise.graph.network import load_default_network
from inkmol.render.pages.text import render_line

ASPIRIN, CAFFEINE = "CC(=O)Oc1ccccc1C(=O)O", "Cn1c(=O)c2c(ncn2C)n(C)c1=O"
AMINE, IBUPROFEN = "CCN(CC)CCOC(=O)c1ccc(N)cc1", "CC(C)Cc1ccc(C(C)C(=O)O)cc1"
MOLECULES = [ASPIRIN, CAFFEINE, AMINE, IBUPROFEN]


def to_canonical(*smiles):
    return [Chem.CanonSmiles(text) for text in smiles]


@pytest.fixture(scope="module")
def page():
    canvas = PageCanvas()
    canvas.draw_prose(120, 12)
    centres = [(500, 800), (1300, 800), (500, 1400), (1300, 1400)]
    captions = ["12a", "(IV)", "Example 7", "35"]
    boxes = [
        canvas.draw_molecule(smiles, *centre, caption)
        for smiles, centre, caption in zip(MOLECULES, centres, captions, strict=True)
    ]
    canvas.draw_prose(1800, 12)
    return canvas.image, boxes, captions


def test_page_returns_each_structure_with_box_and_label(page):
    image, boxes, captions = page
    structures = inkmol.read(image)
    assert [(s.index, s.smiles, s.label, s.status) for s in structures] == [
        (index, smiles, caption, "ok")
        for index, (smiles, caption) in enumerate(zip(to_canonical(*MOLECULES), captions, strict=True), 1)
    ]
    assert np.abs(np.array([s.box.corners for s in structures]) - boxes).max() < 8


@pytest.mark.parametrize(
    "transform",
    [
        lambda image: image.rotate(90, expand=True),
        lambda image: image.rotate(-90, expand=True),
        lambda image: image.rotate(3, Image.Resampling.BILINEAR, fillcolor=255),
        lambda image: image.resize((4500, 5750)),
    ],
)
def test_page_result_is_invariant_to_rotation_skew_and_scale(page, transform):
    structures = inkmol.read(transform(page[0]))
    assert [(s.smiles, s.label) for s in structures] == list(
        zip(to_canonical(*MOLECULES), page[2], strict=True)
    )


def test_single_returns_one_structure(page):
    assert len(inkmol.read(page[0], single=True)) == 1


def test_prose_and_plot_return_no_structure():
    canvas = PageCanvas()
    canvas.draw_prose(120, 30)
    canvas.draw.line([(300, 1300), (300, 2000), (1500, 2000)], 0, 3)
    canvas.draw.line([(300 + x, 1990 - 600 / (1 + ((x - 500) / 60) ** 2)) for x in range(0, 1200, 5)], 0, 2)
    assert [s.status for s in inkmol.read(canvas.image)] == ["no_structure"]


def test_page_filling_molecule_is_recognised():
    ink = render_smiles(CAFFEINE).rescale_sample(420).ink
    assert [s.smiles for s in inkmol.read(255 - ink)] == to_canonical(CAFFEINE)


def test_scheme_returns_molecules_without_reagents():
    canvas = PageCanvas(1900, 500)
    first, second, third = (
        canvas.draw_molecule(s, x, 250) for s, x in ((AMINE, 300), ("CC(=O)O", 720), (ASPIRIN, 1350))
    )
    canvas.draw_text("+", (first[2] + second[0]) / 2, 250)
    canvas.draw_arrow(second[2] + 40, third[0] - 40, 250)
    canvas.draw_text("HCl", (second[2] + third[0]) / 2, 226)
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical(AMINE, "CC(=O)O", ASPIRIN)


def test_typed_reactant_after_plus_sign_is_no_counterion():
    canvas = PageCanvas(1500, 500)
    reactant, product = canvas.draw_molecule(AMINE, 300, 250), canvas.draw_molecule(ASPIRIN, 1200, 250)
    canvas.draw_text("+", reactant[2] + 45, 250)
    canvas.draw_text("HCl", reactant[2] + 110, 250)
    canvas.draw_arrow(reactant[2] + 180, product[0] - 40, 250)
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical(AMINE, ASPIRIN)


def test_ruled_table_returns_each_row_with_label():
    canvas, y = PageCanvas(1300, 1700), 100
    for label, smiles in enumerate(MOLECULES, 101):
        height = np.ptp(np.flatnonzero(render_smiles(smiles).rescale_sample(40).ink.any(1))) + 14
        canvas.draw_molecule(smiles, 620, y + height // 2)
        canvas.draw_text(str(label), 170, y + height // 2)
        canvas.draw_text(f"{label / 7:.2f}", 1100, y + height // 2)
        for left, right in ((100, 240), (240, 1000), (1000, 1200)):
            canvas.draw.rectangle((left, y, right, y + height), outline=0, width=2)
        y += height - 1
    assert [(s.smiles, s.label) for s in inkmol.read(canvas.image)] == [
        (smiles, str(label)) for label, smiles in enumerate(to_canonical(*MOLECULES), 101)
    ]


def test_salt_components_are_merged():
    canvas = PageCanvas()
    canvas.draw_prose(120, 10)
    canvas.draw_text("· HCl", canvas.draw_molecule(AMINE, 500, 750)[2] + 70, 750)
    canvas.draw_molecule("Cc1ccc(cc1)S(=O)(=O)O", canvas.draw_molecule(CAFFEINE, 500, 1250)[2] + 190, 1250)
    canvas.draw_molecule("CC(=O)[O-]", canvas.draw_molecule("C[N+](C)(C)Cc1ccccc1", 500, 1750)[2] + 130, 1750)
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical(
        f"{AMINE}.Cl", f"{CAFFEINE}.Cc1ccc(cc1)S(=O)(=O)O", "C[N+](C)(C)Cc1ccccc1.CC(=O)[O-]"
    )


def test_adjacent_molecules_are_separate_structures():
    canvas = PageCanvas(900, 400)
    canvas.draw_molecule(CAFFEINE, canvas.draw_molecule(ASPIRIN, 220, 200)[2] + 170, 200)
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical(ASPIRIN, CAFFEINE)


@pytest.mark.parametrize(
    ("cation", "text", "anion"), [("C[N+](C)(C)Cc1ccccc1", "Br^-", "[Br-]"), (AMINE, "IH", "I")]
)
@pytest.mark.parametrize("gap", [15, 40, 70])
def test_typed_counterion_is_included_or_result_is_uncertain(cation, text, anion, gap):
    canvas = PageCanvas(1800, 1300)
    canvas.draw_prose(100, 10)
    right = canvas.draw_molecule(cation, 700, 650)[2]
    ion = Image.fromarray(render_line(text, make_plain_style().font_style._replace(cap_height=0.7)).ink)
    canvas.image.paste(0, (right + gap, 640), ion)
    canvas.draw_prose(900, 10)
    (structure,) = inkmol.read(canvas.image)
    assert structure.smiles == Chem.CanonSmiles(f"{cation}.{anion}") or structure.status == "uncertain"
    assert structure.label == ""


@pytest.mark.parametrize("captions", [("1", "2"), ("benzoic acid", "procaine")])
def test_captioned_counterion_is_separate_compound(captions):
    canvas = PageCanvas(1100, 450)
    canvas.draw_molecule(
        AMINE, canvas.draw_molecule("OC(=O)c1ccccc1", 200, 200, captions[0])[2] + 260, 200, captions[1]
    )
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical("OC(=O)c1ccccc1", AMINE)


def test_adjacent_salts_are_separate_structures():
    canvas = PageCanvas(1700, 450)
    for smiles, x in ((AMINE, 300), (CAFFEINE, 1100)):
        canvas.draw_text("· HCl", canvas.draw_molecule(smiles, x, 200)[2] + 60, 200)
    assert [s.smiles for s in inkmol.read(canvas.image)] == to_canonical(f"{AMINE}.Cl", f"{CAFFEINE}.Cl")


def test_plain_crop_skips_layout_detection():
    (page,) = load_pages(255 - render_smiles(CAFFEINE).ink)
    result = inkmol.Reader().pipeline.process_page(page)
    assert ([s.smiles for s in result.structures], result.layout) == (to_canonical(CAFFEINE), None)


def test_page_result_keeps_recognised_text(page):
    result = inkmol.Reader().pipeline.process_page(next(load_pages(page[0])))
    assert {line.label for line in result.text.lines} >= set(page[2])


def test_recognition_and_text_share_one_session_for_each_network(page, monkeypatch):
    session_class, models = onnxruntime.InferenceSession, []

    def open_session(model, *arguments, **options):
        models.append(model)
        return session_class(model, *arguments, **options)

    monkeypatch.setattr(onnxruntime, "InferenceSession", open_session)
    load_default_network.cache_clear()
    inkmol.Reader().read(page[0])
    assert len(models) == len(set(models)) >= 4  # the text network may be open already


def test_sideways_stamp_in_the_margin_does_not_outvote_the_captions():
    page, stamp = PageCanvas(1200, 1300), PageCanvas(1000, 60)
    labels = [str(number) for number in range(68, 77)]
    for index, label in enumerate(labels):
        page.draw_molecule("CCOc1ccccc1", 260 + index % 3 * 370, 200 + index // 3 * 400, label)
    for x, text in ((150, "2011229423"), (500, "26 Jun 2015"), (850, "2004259738")):
        stamp.draw_text(text, x, 30)
    page.image.paste(stamp.image.rotate(90, expand=True), (30, 100))
    assert [structure.label for structure in inkmol.read(page.image)] == labels


def test_wide_compound_in_a_table_is_not_cut_at_a_hashed_bond():
    smiles = (
        "OC[C@H]1O[C@H](C#Cc2ccc(C#C[C@H]3O[C@H](CO)[C@@H](O)[C@H](O)[C@@H]3O)cc2)[C@@H](O)[C@@H](O)[C@@H]1O"
    )
    page = PageCanvas(1300, 1200)
    for x, header in ((100, "No."), (420, "Structure")):
        page.draw_text(header, x, 60)
    page.draw.line((40, 90, 1260, 90), 0, 2)
    for row in range(3):
        page.draw_text(str(110 + row), 100, 270 + 340 * row)
        page.draw_molecule(smiles, 700, 270 + 340 * row)
    structures = inkmol.read(page.image)
    assert [(s.label, s.formula) for s in structures] == [(str(110 + row), "C22H26O10") for row in range(3)]
