"""End-to-end tests of the packaged graph model."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import variants
from pictures import make_plain_style, render_smiles, to_pil_image
from PIL import Image, ImageDraw, ImageFont, ImageOps
from rdkit import Chem
from rdkit.Chem import Draw

import inkmol
from inkmol.core.issues import IssueCode
from inkmol.models.manifest import find_model
from inkmol.render.style import DegradationType

EXAMPLE_PATH = Path(__file__).parents[2] / "examples" / "patent-scan.png"
MOLECULES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "C[C@H](N)C(=O)N[C@@H](Cc1ccccc1)C(=O)O",
    "C/C=C/C(=O)Nc1ccc(Br)cc1C#N",
    "O=[N+]([O-])c1ccc(S(=O)(=O)N2CCOCC2)s1",
    "Clc1ccc(C2CC2)c(C(F)(F)F)n1",
    "C[Si](C)(C)c1ccc(B(O)O)cc1",
]


def read_single_structure(source):
    (structure,) = inkmol.read(source)
    return structure


@pytest.mark.parametrize("smiles", MOLECULES)
def test_rdkit_drawing_is_read_as_ok(smiles):
    structure = read_single_structure(variants.draw_molecule(smiles, (500, 350)))
    assert (structure.smiles, structure.status) == (Chem.CanonSmiles(smiles), "ok")
    assert len(structure.atom_confidence) == structure.mol.GetNumAtoms()
    assert len(structure.bond_confidence) == structure.mol.GetNumBonds()


@pytest.mark.parametrize("smiles", MOLECULES)
@pytest.mark.parametrize(
    "style_overrides", [{"degradation": DegradationType.SCAN}, {"circles": True}, {"show_methyls": 1.0}]
)
def test_scans_aromatic_circles_and_explicit_methyls_are_read(smiles, style_overrides):
    structure = read_single_structure(to_pil_image(render_smiles(smiles, **style_overrides)))
    assert structure.smiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("variant", variants.ALIGNED_VARIANTS | variants.TRANSFORMED_VARIANTS)
def test_image_variant_gives_same_molecule(variant):
    file = (variants.ALIGNED_VARIANTS | variants.TRANSFORMED_VARIANTS)[variant](variants.SMILES)
    assert read_single_structure(file).smiles == Chem.CanonSmiles(variants.SMILES)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_rotated_image_gives_same_molecule_and_tight_box(quarter_turns):
    pixels = np.rot90(np.asarray(variants.draw_molecule().convert("L")), quarter_turns)
    structure = read_single_structure(pixels)
    assert structure.smiles == Chem.CanonSmiles(variants.SMILES)
    x, y, width, height = structure.box
    assert (x, y, x + width, y + height) == pytest.approx(Image.fromarray(255 - pixels).getbbox(), abs=5)


def test_caption_is_excluded_and_counterion_is_included():
    molecule_image = variants.draw_molecule("NCCc1ccccc1O", (400, 260))
    image = ImageOps.expand(molecule_image, (0, 0, 220, 90), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(32)
    draw.text((150, 300), "Formula (IV)", "black", font)
    structure = read_single_structure(image)
    assert structure.smiles == "NCCc1ccccc1O"
    assert structure.box.y + structure.box.height < 265
    draw.text((450, 110), "2HCl", "black", font)
    assert read_single_structure(image).smiles == "Cl.Cl.NCCc1ccccc1O"


def test_very_long_bond_is_detected():
    image = Image.new("L", (700, 320), "white")
    zigzag = [(60 + 52 * index, 120 - 30 * (index % 2)) for index in range(11)]
    ImageDraw.Draw(image).line([*zigzag, (560, 180), (80, 180), zigzag[0]], "black", 3, "curve")
    assert read_single_structure(image).smiles == "C1CCCCCCCCCCCC1"


def make_text_image():
    image = Image.new("L", (600, 200), "white")
    paragraph = "The mixture was stirred for 2 h,\nfiltered and dried (yield 84%).\nSee Table 3."
    ImageDraw.Draw(image).text((20, 20), paragraph, "black", ImageFont.load_default(28))
    return image


def make_table_image():
    image = Image.new("L", (620, 330), "white")
    draw = ImageDraw.Draw(image)
    for x in range(10, 600, 150):
        for y in range(10, 300, 60):
            draw.rectangle((x, y, x + 150, y + 60), outline="black", width=2)
            draw.text((x + 30, y + 15), str(x * y % 97), "black", ImageFont.load_default(26))
    return image


def make_noise_image():
    return np.random.default_rng(0).integers(0, 256, (300, 400), np.uint8)


@pytest.mark.parametrize("make_image", [make_text_image, make_table_image, make_noise_image])
def test_image_without_molecule_is_never_ok(make_image):
    assert read_single_structure(make_image()).status != "ok"


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (9000, 2)])
def test_blank_or_single_pixel_image_returns_no_structure(size):
    image = Image.new("L", size, "white")
    assert read_single_structure(image).status == "no_structure"
    image.putpixel((0, 0), 0)
    assert read_single_structure(image).status == "no_structure"


def test_read_command_runs_without_torch():
    program = "import sys; sys.modules['torch'] = None; from inkmol.cli import main; main()"
    process = subprocess.run(
        [sys.executable, "-c", program, "read", EXAMPLE_PATH], capture_output=True, text=True
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout == Chem.CanonSmiles("CC(=O)NC[C@H]1CN(c2ccc(N3CCOCC3)c(F)c2)C(=O)O1") + "\n"


def test_default_weights_are_within_size_limit():
    assert sum(path.stat().st_size for path in find_model("default").path.iterdir()) < 12e6


@pytest.mark.parametrize("angle_degrees", [0, 30, 90])
def test_unbonded_methyls_one_bond_length_apart_are_not_joined(angle_degrees):
    image = Image.new("L", (300, 300), "white")
    hexagon = [(150, 90), (202, 120), (202, 180), (150, 210), (98, 180), (98, 120)]
    ImageDraw.Draw(image).line([hexagon[5], *hexagon[:5]], "black", 3, "curve")
    assert (
        read_single_structure(image.rotate(angle_degrees, Image.Resampling.BICUBIC, fillcolor="white")).smiles
        == "CCCCCC"
    )


@pytest.mark.parametrize("width_px", [150, 300, 800, 2500, 5000])
@pytest.mark.parametrize("smiles", ["CC(=O)Nc1ccc(Cl)cc1", "C[C@H](N)C(=O)O"])
def test_rdkit_default_drawing_is_read_at_any_size(smiles, width_px):
    """RDKit caps its font size at 40 px, and keeps the lines of a hashed bond a few pixels apart."""
    image = Draw.MolToImage(Chem.MolFromSmiles(smiles), (width_px, width_px * 2 // 3))
    assert read_single_structure(image).smiles == Chem.CanonSmiles(smiles)


def test_isolated_pixels_in_wide_margins_are_ignored():
    image = Image.new("L", (7000, 6000), "white")
    image.paste(variants.draw_molecule(MOLECULES[0], (400, 260)), (3000, 2000))
    for corner in ((20, 20), (6900, 5900)):
        image.putpixel(corner, 0)
    assert read_single_structure(image).smiles == MOLECULES[0]


def test_reaction_returns_both_molecules():
    image = Image.new("L", (1000, 260), "white")
    for smiles, x in ((MOLECULES[0], 0), ("OC(=O)c1ccccc1O", 640)):
        image.paste(variants.draw_molecule(smiles, (360, 260)), (x, 0))
    draw = ImageDraw.Draw(image)
    draw.line((420, 130, 580, 130), "black", 2)
    draw.polygon((590, 130, 570, 123, 570, 137), "black")
    expected = [Chem.CanonSmiles(MOLECULES[0]), "O=C(O)c1ccccc1O"]
    assert [structure.smiles for structure in inkmol.read(image)] == expected


def test_chain_of_hundreds_of_atoms_is_read_completely():
    smiles = "C" + "C(=O)Nc1ccc(cc1)[C@@H](O)C" * 60 + "C"
    drawer = Draw.MolDraw2DCairo(-1, -1)
    drawer.drawOptions().scalingFactor = 30
    Draw.rdMolDraw2D.PrepareAndDrawMolecule(drawer, Chem.MolFromSmiles(smiles))
    drawer.FinishDrawing()
    assert read_single_structure(drawer.GetDrawingText()).smiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("salt_name", ["hydrochloride", "tartaric acid", "maleate"])
def test_unknown_salt_name_is_reported(salt_name):
    image = ImageOps.expand(variants.draw_molecule("NCCc1ccccc1O", (400, 260)), (0, 0, 260, 0), "white")
    ImageDraw.Draw(image).text((430, 110), salt_name, "black", ImageFont.load_default(26))
    structure = read_single_structure(image)
    assert structure.status == "uncertain"
    assert IssueCode.UNKNOWN_SALT in {issue.code for issue in structure.issues}


@pytest.mark.parametrize(
    "smiles", ["*OCCO*", "C[In](C)C", "CC[Al](CC)CC", "C[Ge](C)(C)Cl", "C[Tl](C)C", "CC(C)O[Ti](Cl)(Cl)Cl"]
)
def test_small_stars_and_narrow_letters_are_read(smiles):
    font_style = make_plain_style().font_style._replace(cap_height=0.3)
    image = to_pil_image(render_smiles(smiles, font_style=font_style, label_margin=0.02))
    assert read_single_structure(image).smiles == Chem.CanonSmiles(smiles)
