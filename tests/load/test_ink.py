import cv2
import numpy as np
import pytest
import variants
from PIL import Image, ImageDraw, ImageOps

from inkmol.load import load_pages


def load_ink(source):
    (page,) = load_pages(source)
    return page.ink


@pytest.fixture(scope="module")
def clean_ink():
    return 255 - np.asarray(variants.draw_molecule().convert("L"))


@pytest.mark.parametrize("variant", variants.ALIGNED_VARIANTS)
def test_variant_matches_clean_ink(variant, clean_ink):
    ink = load_ink(variants.ALIGNED_VARIANTS[variant](variants.SMILES))
    background = cv2.dilate(clean_ink, np.ones((3, 3), np.uint8)) == 0
    assert (ink[clean_ink > 200] > 128).mean() > 0.99
    assert ink[clean_ink > 200].mean() > 220
    assert (ink[background] > 96).sum() < 30
    assert (ink[background] == 0).mean() > 0.998


def test_antialiased_edges_are_preserved(clean_ink):
    is_edge = (clean_ink > 60) & (clean_ink < 200)
    assert np.abs(load_ink(variants.draw_molecule()).astype(int) - clean_ink)[is_edge].max() < 8


def test_bilevel_image_is_unchanged(clean_ink):
    strokes = clean_ink > 127
    strokes[::37, ::41] = True
    assert np.array_equal(load_ink(Image.fromarray(~strokes)), strokes * 255)


@pytest.mark.parametrize("colour", ["#cccc00", "#33cccc", "#90e050", "#8f8fff"])
def test_pale_strokes_and_wedges_get_full_strength(colour):
    image = variants.draw_molecule()
    draw = ImageDraw.Draw(image)
    draw.line([(20, 30), (70, 30)], fill=colour, width=2)
    draw.polygon([(20, 80), (70, 73), (70, 87)], fill=colour)
    ink = load_ink(image)
    assert ink[30, 25:65].min() > 240
    assert ink[78:83, 55:68].min() > 240


@pytest.mark.parametrize("has_fill", [False, True])
def test_hairline_between_pixel_rows_is_not_a_highlight(has_fill):
    image = np.full((200, 300), 255, np.uint8)
    image[50:110, 20:22] = image[50:110, 90:92] = 127
    if has_fill:
        image[40:120, 150:230] = 127
    for y in (50, 110):
        cv2.line(image, (21, y), (220, y + 9), 0, 1, cv2.LINE_AA)
    ink = load_ink(image)
    assert ink[65:100, [20, 21, 90, 91]].min() > 100
    assert not ink[75:95, 170:210].any()


def test_dark_panel_in_wide_margins_is_inverted(clean_ink):
    ink = load_ink(variants.TRANSFORMED_VARIANTS["dark panel in wide margins"](variants.SMILES))
    assert np.array_equal(ink > 0, np.pad(ink[310:-310, 310:-310], 310) > 0)
    assert (ink[300:-300, 300:-300][clean_ink > 200] > 128).all()


@pytest.mark.parametrize("smiles", ["C1CCC1", "C1=CC=C1", "NC1CC1", "c1ccccc1"])
def test_ring_in_tight_crop_is_not_a_frame(smiles):
    image = variants.draw_molecule(smiles).convert("1", dither=Image.Dither.NONE)
    image = image.crop(ImageOps.invert(image).getbbox())
    assert np.array_equal(load_ink(image) > 0, ~np.asarray(image))


@pytest.mark.parametrize("level", [0, 128, 250])
def test_noisy_blank_image_has_no_ink(level):
    background = np.random.default_rng(0).normal(level, 2, (200, 300)).clip(0, 255).astype(np.uint8)
    assert not load_ink(background).any()


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 1, 3), (1, 500), (3, 1, 3), (4, 1), (2, 2, 4), (300, 2, 3), (60, 60, 3)]
)
def test_degenerate_shape_is_preserved(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert load_ink(noise).shape == shape[:2]


def draw_hexagon(decorate):
    image = Image.new("RGB", (300, 200), "white")
    decorate(draw := ImageDraw.Draw(image))
    draw.regular_polygon((100, 100, 50), 6, outline="black", width=2)
    return image


@pytest.mark.parametrize("colour", ["#d8d8d8", "#e8e8e8", "#ffd8d8"])
def test_faint_bond_at_dark_ring_gets_full_strength(colour):
    ink = load_ink(draw_hexagon(lambda draw: draw.line((150, 100, 200, 100), colour, 2)))
    assert ink[98:103, 156:198].max(0).min() > 200


def test_faint_label_beside_dark_ring_gets_full_strength():
    ink = load_ink(draw_hexagon(lambda draw: draw.text((158, 88), "OH", "#d8d8d8", font_size=22)))
    assert (ink[:, 158:] > 200).sum() > 60


def test_faint_line_across_dark_ring_is_background():
    ink = load_ink(draw_hexagon(lambda draw: draw.line((20, 80, 180, 130), "#d8d8d8", 2)))
    assert not ink[:, 155:].any()


@pytest.mark.parametrize(("highlight", "stroke"), [("#2040c0", "#80a0ff"), ("#c04040", "white")])
def test_light_stroke_on_dark_highlight_is_ink(highlight, stroke):
    def decorate(draw):
        draw.circle((190, 90), 38, highlight)
        draw.line((150, 100, 200, 100), "black", 2)
        draw.line((200, 100, 200, 65), stroke, 2)

    ink = load_ink(draw_hexagon(decorate))
    assert ink[68:95, 198:203].max(1).min() > 200
    assert not ink[60:90, 170:190].any()
