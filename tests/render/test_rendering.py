"""Rendered images and their ground truth."""

import itertools
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from pictures import make_plain_style, render_smiles
from PIL import Image
from rdkit import Chem
from typer.testing import CliRunner

from inkmol.chem import Abbreviations, Structure, assemble
from inkmol.cli import app
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing
from inkmol.render.augmentation import augment_depiction
from inkmol.render.depiction import build_depiction
from inkmol.render.layout_generation import generate_layout, generate_layouts
from inkmol.render.picture import render_training_sample
from inkmol.render.sampling import DECIMATED_SAMPLING, sample_bernoulli
from inkmol.render.style import STYLES, DegradationType

ABBREVIATIONS = Abbreviations.load()
MOLECULES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "C[C@H](N)C(=O)N[C@@H](Cc1c[nH]c2ccccc12)C(=O)O",
    "C/C=C\\C(=O)/C=C/c1ccc([N+](=O)[O-])cc1",
    "[13CH3]Oc1ccc(C#N)cc1",
    "C[N+](C)(C)CCS(=O)(=O)[O-]",
    "C[C@]12CC[C@H]3[C@@H](CCc4cc(O)ccc43)[C@@H]1CC[C@@H]2O",
]
STYLE_OVERRIDES = [{}, {"circles": True}, {"show_methyls": 1.0, "stacked_label_probability": 0.0}]


@pytest.mark.parametrize("smiles", MOLECULES)
@pytest.mark.parametrize("overrides", STYLE_OVERRIDES)
def test_ground_truth_assembles_to_rendered_molecule(smiles, overrides):
    for seed in range(4):
        drawing = render_smiles(smiles, seed, **overrides).drawing
        structure = Structure.from_assembly(assemble(drawing, ABBREVIATIONS), drawing, 1.0, None)
        assert (structure.smiles, structure.status) == (Chem.CanonSmiles(smiles), "ok")


def test_ground_truth_points_lie_on_foreground():
    for seed, smiles in enumerate(MOLECULES):
        sample = render_smiles(smiles, seed)
        for point in sample.drawing.points:
            radius = round(sample.bond_length * (0.12 if point.symbol in KEYPOINT_TYPES else 0.22))
            x, y = int(point.x), int(point.y)
            assert sample.ink[y - radius : y + radius + 1, x - radius : x + radius + 1].max() > 60


@pytest.mark.parametrize("crop_size", [None, 5.0])
def test_training_samples_are_deterministic_and_serialisable(crop_size):
    layouts = list(itertools.islice(generate_layouts([], seed=0), 60))
    for seed, layout in enumerate(layouts * 2):
        first, second = (render_training_sample(layout, Random(seed), crop_size) for _ in range(2))
        assert np.array_equal(first.ink, second.ink)
        restored = Drawing.from_json(first.drawing.to_json())
        assert (restored.bonds, restored.labels) == (first.drawing.bonds, first.drawing.labels)


@pytest.mark.parametrize("style_name", STYLES)
def test_decimated_sampling_belongs_to_decimated_styles_only(style_name):
    for seed in range(100):
        style = STYLES[style_name](Random(seed))
        assert (style.sampling == DECIMATED_SAMPLING) == (style.degradation is DegradationType.DECIMATED)


@pytest.mark.parametrize("probability", [0, 1])
def test_augmentation_uses_probabilities_of_style(probability):
    style = make_plain_style(sampling=replace(DECIMATED_SAMPLING, highlight_probability=probability))
    for seed in range(10):
        rng = Random(seed)
        depiction = build_depiction(generate_layout(MOLECULES[0], rng), style, rng)
        augment_depiction(depiction, style, rng)
        assert bool(depiction.tinted_rings) == bool(depiction.bold_nodes) == bool(probability)


def test_disabled_feature_leaves_random_state_unchanged():
    rng = Random(0)
    assert not sample_bernoulli(0, rng)
    assert rng.getstate() == Random(0).getstate()


def test_sheet_command_writes_grid_and_refuses_to_overwrite(scratch):
    assert CliRunner().invoke(app, ["sheet", "--count", "4", "--truth"]).exit_code == 0
    assert Image.open("sheet.png").size == (800, 600)
    assert CliRunner().invoke(app, ["sheet"]).exit_code == 2


def test_sheet_command_rejects_file_without_smiles(scratch):
    (scratch / "words.smi").write_text("just words\n")
    result = CliRunner().invoke(app, ["sheet", "words.smi"])
    assert result.exit_code == 2
    assert "no SMILES" in result.stderr
