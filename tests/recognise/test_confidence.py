"""The confidence model: its storage, its features, and the hints that explain a low confidence."""

import json
import shutil

import cv2
import pytest
from pictures import render_smiles, to_pil_image
from rdkit import Chem

import inkmol
from inkmol.core.issues import Issue, IssueCode
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.confidence import (
    load_confidence_model,
    load_default_confidence_model,
    save_confidence_model,
)
from inkmol.models.manifest import MANIFEST_FILE, find_model
from inkmol.recognise.graph.confidence.features import compute_drawing_features
from inkmol.recognise.graph.confidence.plausibility import describe_group, measure_rarity
from inkmol.recognise.graph.thresholds import THRESHOLDS

SMILES = "CCc1ccc(Cl)cc1"


@pytest.fixture
def released_directory(tmp_path):
    """A model directory as the first release wrote it, without coefficients."""
    shutil.copytree(find_model(None).path, directory := tmp_path / "model")
    (directory / MANIFEST_FILE).write_text('{"format": 1, "name": "graph-released"}')
    return directory


def recognise_ink(ink):
    return inkmol.Reader().recogniser.recognise_with_features(ImagePyramid(ink), is_upright=True)


def test_released_model_gets_packaged_coefficients(released_directory):
    image = to_pil_image(render_smiles(SMILES))
    (structure,), (expected,) = inkmol.Reader(released_directory).read(image), inkmol.read(image)
    assert (structure.smiles, structure.status, structure.model) == (SMILES, "ok", "graph-released")
    assert structure.confidence == expected.confidence < 1


def test_reader_uses_stored_coefficients_and_names_rare_group(released_directory):
    confidence_model = load_default_confidence_model()._replace(misread={"intercept": -3, "rare_group": 0.4})
    save_confidence_model(confidence_model, released_directory)
    assert load_confidence_model(released_directory) == confidence_model
    reader = inkmol.Reader(released_directory)
    (common,), (rare,) = (reader.read(to_pil_image(render_smiles(s))) for s in (SMILES, "CCCCOCl"))
    assert (common.status, common.confidence) == ("ok", pytest.approx(0.9526, abs=1e-4))
    assert (rare.smiles, rare.status) == ("CCCCOCl", "uncertain")
    assert rare.issues[0].code is IssueCode.IMPLAUSIBLE_GROUP
    assert "Cl" in rare.issues[0].arguments[0]


@pytest.mark.parametrize(
    "stored", [[], {"misread": {}}, *({"misread": {"a": v}, "not_molecule": {}} for v in ("x", "nan", None))]
)
def test_reader_rejects_malformed_coefficients(released_directory, stored):
    (released_directory / MANIFEST_FILE).write_text(json.dumps({"format": 1, "confidence": stored}))
    with pytest.raises(ValueError, match=r"model\.json is damaged"):
        inkmol.Reader(released_directory)


def test_packaged_model_has_coefficient_for_every_feature():
    structure, features = recognise_ink(render_smiles(SMILES).ink)
    assert features.keys() == load_default_confidence_model().misread.keys()
    assert compute_drawing_features(structure).keys() == load_default_confidence_model().not_molecule.keys()


@pytest.mark.parametrize(
    ("smiles", "expected"), [("[C-]#[N+]c1ccccc1", "[N+]"), ("CC[BrH+]", "[BrH+]"), ("CC[Ce]C", "[Ce]")]
)
def test_measure_rarity_finds_rare_group(smiles, expected):
    rarity, atom_index = measure_rarity(mol := Chem.MolFromSmiles(smiles))
    assert rarity > THRESHOLDS.min_reported_rarity
    assert expected in describe_group(mol, atom_index)


@pytest.mark.parametrize("smiles", ["N#Cc1ccccc1", "O=[N+]([O-])c1ccncc1", "*N(*)S(C)(=O)=O", "CCN.Cl", "CC"])
def test_measure_rarity_is_zero_for_common_groups(smiles):
    assert measure_rarity(Chem.MolFromSmiles(smiles))[0] == 0


def test_border_contact_distinguishes_clipping_from_tight_crop():
    image = render_smiles("CCCCCCCC")
    ink = ImagePyramid(image.ink).ink
    assert recognise_ink(ink)[1]["border_contact"] == 0
    cut_px = round(0.35 * image.drawing.compute_bond_length())
    clipped = ink[:, cut_px:] if ink.shape[1] > len(ink) else ink[cut_px:]
    assert recognise_ink(clipped.copy())[1]["border_contact"] > 0


def test_unexplained_ink_is_uncertain_at_any_confidence(released_directory):
    save_confidence_model(
        load_default_confidence_model()._replace(misread={"intercept": -9}), released_directory
    )
    ink, drawing, bond_length = render_smiles("c1ccccc1Cl")
    right = max(drawing.points, key=lambda point: point.x)
    cv2.circle(ink, (round(right.x), round(right.y + 1.1 * bond_length)), round(0.45 * bond_length), 255, -1)
    structure = inkmol.Reader(released_directory).recogniser.recognise(ink)
    assert structure.status == "uncertain"
    assert IssueCode.UNEXPLAINED_INK in [issue.code for issue in structure.issues]


@pytest.mark.parametrize(
    ("smiles", "is_expected"), [("CCCCO", True), ("CCCC(=O)O", False), ("CCCC[O-]", False)]
)
def test_second_molecule_is_named_unless_acid_or_ion(smiles, is_expected):
    inks = [render_smiles(part).rescale_sample(30).ink for part in (SMILES, smiles)]
    height = max(map(len, inks))
    padded = [cv2.copyMakeBorder(ink, 0, height - len(ink), 0, 0, cv2.BORDER_CONSTANT) for ink in inks]
    structure, features = recognise_ink(cv2.hconcat(padded))
    hint = Issue(IssueCode.UNCERTAIN_ELEMENT, (f"the fragment {smiles}", "beside the structure"))
    assert features["second_molecule"] == (hint in structure.issues) == is_expected
