"""Pages with dark and light regions, each of which has its own polarity."""

import cv2
import numpy as np
import pictures
import pytest
import variants
from documents import make_pdf
from PIL import Image, ImageDraw, ImageFont

import inkmol
from inkmol.load import load_pages

PAGE_SIZE = 1400, 900
OUTSIDE_SMILES, INSIDE_SMILES = "CC(=O)Oc1ccccc1C(=O)O", "COc1ccc(Cl)cc1N"
OUTSIDE_POSITION, INSIDE_POSITION = (150, 350), (900, 250)
PANEL_BOX = 800, 150, 1350, 650


def paste_molecule(page, smiles, position, colour):
    """Draw `smiles` on `page`, and return its expected ink at the size of the page."""
    strokes = Image.fromarray(pictures.render_smiles(smiles).ink)
    scale = 330 / max(strokes.size)
    strokes = strokes.resize([round(side * scale) for side in strokes.size], Image.Resampling.LANCZOS)
    page.paste(colour, position, strokes)
    expected = Image.new("L", page.size)
    expected.paste(strokes, position)
    return np.asarray(expected)


def make_micrograph(size):
    noise = np.random.default_rng(0).normal(size=size[::-1])
    texture = cv2.GaussianBlur(noise, (0, 0), 4)
    return Image.fromarray((90 + 45 * texture / texture.std() + 4 * noise).clip(0, 255).astype(np.uint8))


def load_ink(source):
    return next(load_pages(source)).ink


def assert_ink_matches(ink, expected):
    assert (ink[expected > 200] > 128).mean() > 0.99
    assert (ink[cv2.dilate(expected, np.ones((5, 5), np.uint8)) == 0] > 96).sum() < 30


@pytest.mark.parametrize("file_format", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    ("page_colour", "panel_colour"), [("white", "black"), ("white", "#ed7d31"), ("#14213d", "#fff3d6")]
)
@pytest.mark.parametrize(
    ("shape", "box"),
    [("rectangle", PANEL_BOX), ("rectangle", (600, 0, 1400, 900)), ("ellipse", (750, 80, 1380, 720))],
    ids=["inset", "over half of the page", "ellipse"],
)
def test_panel_and_page_are_both_read(shape, box, page_colour, panel_colour, file_format):
    page = Image.new("RGB", PAGE_SIZE, page_colour)
    getattr(ImageDraw.Draw(page), shape)(box, fill=panel_colour)
    expected = paste_molecule(page, OUTSIDE_SMILES, OUTSIDE_POSITION, panel_colour)
    expected = expected | paste_molecule(page, INSIDE_SMILES, INSIDE_POSITION, page_colour)
    assert_ink_matches(load_ink(variants.encode_image(page, file_format, quality=90)), expected)


@pytest.mark.parametrize("gap_px", [2, 6])
@pytest.mark.parametrize("is_inside", [False, True])
def test_strokes_beside_panel_edge_are_kept(gap_px, is_inside):
    page = Image.new("RGB", PAGE_SIZE, "white")
    strokes = paste_molecule(page.copy(), INSIDE_SMILES, INSIDE_POSITION, "black")
    edge_y = np.flatnonzero((strokes > 32).any(axis=1))[0] - gap_px
    page.paste("#14213d", (800, edge_y, 1350, 750) if is_inside else (0, 0, 1400, edge_y))
    expected = paste_molecule(page, INSIDE_SMILES, INSIDE_POSITION, "white" if is_inside else "black")
    ink = load_ink(page)
    assert ink[expected > 200].min() > 128
    assert_ink_matches(ink, expected)


def test_pale_drawing_beside_black_one_is_kept_but_pale_box_is_not():
    page = Image.new("RGB", PAGE_SIZE, "white")
    ImageDraw.Draw(page).rounded_rectangle((600, 700, 1300, 850), 10, outline="#dddddd", width=2)
    expected = paste_molecule(page, OUTSIDE_SMILES, OUTSIDE_POSITION, "black")
    expected = expected | paste_molecule(page, INSIDE_SMILES, INSIDE_POSITION, "#d8d8d8")
    assert_ink_matches(load_ink(page), expected)


def test_nested_panel_is_read():
    page = Image.new("RGB", PAGE_SIZE, "white")
    page.paste("black", (650, 30, 1390, 870))
    page.paste("white", (850, 200, 1280, 630))
    expected = paste_molecule(page, OUTSIDE_SMILES, OUTSIDE_POSITION, "black")
    expected = expected | paste_molecule(page, INSIDE_SMILES, INSIDE_POSITION, "black")
    assert_ink_matches(load_ink(page), expected)


@pytest.mark.parametrize("stroke_colour", ["black", "#c0c0c0"])
@pytest.mark.parametrize("size", [(130, 100), (600, 400)])
def test_micrographs_have_no_ink_and_keep_page_contrast(size, stroke_colour):
    page = Image.new("RGB", PAGE_SIZE, "white")
    for position in (700, 0), (750, 450):
        page.paste(make_micrograph(size), position)
    expected = paste_molecule(page, OUTSIDE_SMILES, OUTSIDE_POSITION, stroke_colour)
    assert_ink_matches(load_ink(page), expected)


@pytest.mark.parametrize("is_panel_on_top", [False, True])
def test_micrograph_that_overlaps_panel_has_no_ink(is_panel_on_top):
    page = Image.new("RGB", PAGE_SIZE, "white")
    if is_panel_on_top:
        page.paste(make_micrograph((700, 600)), (650, 120))
        page.paste("black", (850, 200, 1280, 630))
    else:
        page.paste("black", (600, 100, 1390, 800))
        page.paste(make_micrograph((200, 500)), (640, 150))
    expected = paste_molecule(page, OUTSIDE_SMILES, OUTSIDE_POSITION, "black")
    expected = expected | paste_molecule(page, INSIDE_SMILES, INSIDE_POSITION, "white")
    assert_ink_matches(load_ink(page), expected)


def test_slide_with_title_bar_gives_every_structure():
    slide = Image.new("RGB", PAGE_SIZE, "white")
    slide.paste("#0868ac", (0, 0, 1400, 100))
    slide.paste("#202020", PANEL_BOX)
    ImageDraw.Draw(slide).text((40, 20), "Lead series", fill="white", font=ImageFont.load_default(48))
    paste_molecule(slide, OUTSIDE_SMILES, OUTSIDE_POSITION, "black")
    paste_molecule(slide, INSIDE_SMILES, INSIDE_POSITION, "white")
    assert {structure.smiles for structure in inkmol.read(slide)} == {OUTSIDE_SMILES, INSIDE_SMILES}


def test_pdf_strokes_are_read_inside_and_outside_panel():
    (page,) = load_pages(make_pdf("150 50 120 100 re f 20 100 m 100 100 l S 1 G 170 100 m 250 100 l S"))
    scale = page.ink_scale[0]
    assert page.ink[round(100 * scale), [round(60 * scale), round(210 * scale)]].min() > 240
    assert not page.ink[: round(95 * scale)].any()


@pytest.mark.parametrize("smiles", ["NC1CC(O)C1", "Cc1ccc2ccccc2c1"])
def test_dark_ring_fill_is_not_a_panel(smiles):
    strokes = np.asarray(variants.draw_molecule(smiles).convert("L")) < 55
    assert (load_ink(variants.draw_molecule(smiles, fill=(0.2, 0.4, 0.9)))[strokes] > 128).mean() > 0.99
