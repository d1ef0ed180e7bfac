"""Results for ambiguous images, and for images without a structure."""

import io
import zipfile

import numpy as np
import pytest
import variants
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFilter

import inkmol
from inkmol.core.issues import IssueCode

SMILES = "NCCc1ccc(Cl)cc1"
DRAWN_SMILES = "Clc1ccc(CCN)cc1"  # the same molecule; the atom order determines the layout


@pytest.fixture(scope="module")
def reader():
    return inkmol.Reader()


@pytest.fixture(scope="module")
def low_resolution_image():
    """An image whose letters are too small for a confident prediction."""
    return variants.draw_molecule(DRAWN_SMILES, (500, 300)).resize((80, 48), Image.Resampling.BILINEAR)


def draw_toluene(radius_fraction, grey_level=0, line_width=3):
    """Draw toluene with an aromatic circle whose radius is `radius_fraction` of the ring's inner radius."""
    image = Image.new("L", (300, 200), 255)
    draw = ImageDraw.Draw(image)
    draw.circle((100, 100), 52 * radius_fraction, outline=grey_level, width=line_width)
    draw.regular_polygon((100, 100, 60), 6, outline=0, width=3)
    draw.line((160, 100, 220, 100), 0, 3)
    return image


def list_results(structures):
    return [(structure.smiles, structure.status) for structure in structures]


@pytest.mark.parametrize("radius_fraction", [0.5, 0.7, 0.85, 0.9])
def test_aromatic_circle_is_detected_at_any_radius(reader, radius_fraction):
    assert reader.read(draw_toluene(radius_fraction))[0].smiles == "Cc1ccccc1"


@pytest.mark.parametrize("grey_level", [120, 170, 195, 215, 235])
@pytest.mark.parametrize(("radius_fraction", "line_width"), [(0.6, 4), (0.85, 2)])
def test_aromatic_circle_is_detected_at_low_contrast(reader, grey_level, radius_fraction, line_width):
    assert reader.read(draw_toluene(radius_fraction, grey_level, line_width))[0].smiles == "Cc1ccccc1"


@pytest.mark.parametrize("ring_size", [6, 7, 8])
@pytest.mark.parametrize("blur_radius", [0.5, 2])
def test_blurred_ring_is_not_aromatic(reader, ring_size, blur_radius):
    image = Image.new("L", (260, 260), 255)
    ImageDraw.Draw(image).regular_polygon((130, 130, 100), ring_size, outline=0, width=3)
    (structure,) = reader.read(image.filter(ImageFilter.GaussianBlur(blur_radius)))
    assert structure.smiles == f"C1{'C' * (ring_size - 1)}1"


def draw_shaded_sphere(draw):
    for radius in range(44, 0, -1):
        draw.circle((100, 100), radius, fill=255 - radius**3 // 3000)


def draw_watermark(draw):
    draw.circle((100, 100), 36, outline=225, width=3)
    draw.arc((80, 80, 120, 120), 40, 320, fill=225, width=4)


DECORATIONS = {
    "shaded sphere": draw_shaded_sphere,
    "watermark": draw_watermark,
    "enclosing circle": lambda draw: draw.circle((130, 100), 97, outline=220, width=2),
    "adjacent circle": lambda draw: draw.circle((200, 150), 20, outline=220, width=2),
}


@pytest.mark.parametrize("draw_decoration", DECORATIONS.values(), ids=DECORATIONS)
def test_pale_decoration_is_not_aromatic_circle(reader, draw_decoration):
    image = draw_toluene(0.7, grey_level=255)
    draw_decoration(ImageDraw.Draw(image))
    # A separate pale figure is kept, since it could be a second structure, and is then unexplained ink.
    expected_status = "uncertain" if draw_decoration is DECORATIONS["adjacent circle"] else "ok"
    assert list_results(reader.read(image)) == [("CC1CCCCC1", expected_status)]


def test_pale_aromatic_circle_is_detected_in_very_wide_image(reader):
    image = Image.new("L", (33_000, 200), 255)
    image.paste(draw_toluene(0.7, grey_level=220), (32_600, 0))
    assert reader.read(image)[0].smiles == "Cc1ccccc1"


def test_read_two_bond_chain_returns_uncertain_unless_single(reader):
    image = Image.new("L", (200, 120), 255)
    ImageDraw.Draw(image).line((48, 80, 100, 50, 152, 80), 0, 3)
    assert list_results(reader.read(image)) == [("CCC", "uncertain")]
    assert list_results(inkmol.read(image, single=True)) == [("CCC", "ok")]


def test_uncertain_result_locates_its_cause(reader, low_resolution_image):
    (structure,) = reader.read(low_resolution_image)
    assert structure.status == "uncertain"
    assert structure.issues[-1].code is IssueCode.UNCERTAIN_ELEMENT
    assert structure.issues[-1].arguments[-1].startswith("at the ")


def test_likeliest_returns_distinct_molecules_by_decreasing_confidence(reader, low_resolution_image):
    alternatives = reader.likeliest(low_resolution_image, 3)
    confidences = [structure.confidence for structure in alternatives]
    assert len({structure.smiles for structure in alternatives}) == 3
    assert confidences == sorted(confidences, reverse=True)
    assert {structure.status for structure in alternatives} == {"uncertain"}


def test_likeliest_reads_rotated_image(reader):
    image = variants.draw_molecule(DRAWN_SMILES).rotate(90, expand=True)
    assert reader.likeliest(image)[0].smiles == SMILES


def test_likeliest_reads_first_image_of_archive(reader, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, archive.open("a.png", "w") as member:
        variants.draw_molecule(DRAWN_SMILES).save(member, "PNG")
    assert reader.likeliest(tmp_path / "a.zip")[0].smiles == SMILES


def test_likeliest_raises_for_empty_file(reader):
    with pytest.raises(ValueError, match="empty"):
        reader.likeliest(b"")


@pytest.mark.parametrize("plot_method", ["plot", "bar", "step"])
def test_chart_returns_no_structure(reader, plot_method):
    figure, values = Figure((4, 3)), np.random.default_rng(0).uniform(1, 9, 9)
    getattr(figure.subplots(), plot_method)(range(9), values, color="k")
    figure.savefig(file := io.BytesIO(), format="png")
    assert [structure.status for structure in reader.read(file.getvalue())] == ["no_structure"]


def test_two_bond_chain_beside_other_ink_is_read_only_if_single():
    draw = ImageDraw.Draw(image := Image.new("L", (260, 160), 255))
    draw.line([(30, 100), (82, 70), (134, 100)], 0, 3)
    draw.ellipse((150, 30, 240, 130), 0)
    assert [structure.status for structure in inkmol.read(image)] == ["no_structure"]
    assert inkmol.read(image, single=True)[0].smiles
