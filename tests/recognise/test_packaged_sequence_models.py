"""The packaged MPOCSR and ICMDT, through the public interfaces."""

import csv
import shutil
import subprocess
import sys
from dataclasses import replace

import fakes
import pytest
from pictures import render_smiles, to_pil_image
from rdkit import Chem
from typer.testing import CliRunner

import inkmol
from inkmol.cli import app
from inkmol.models.manifest import PACKAGED_DIRECTORY
from inkmol.recognise.sequence.attention import render_attention_sheet

SIMPLE_SMILES = ["CC(=O)Oc1ccccc1", "OCCc1ccncc1", "CCOC(=O)CC(C)C"]
OUT_OF_DISTRIBUTION_SMILES = [
    "CC(C)C[C@H](NC(=O)[C@H](Cc1ccccc1)NC(=O)[C@H](CO)NC(=O)[C@H](Cc1c[nH]c2ccccc12)NC(=O)CNC(=O)[C@@H]1CCCN1)C(N)=O",
    "N[Pt](N)(Cl)Cl",
    "[13CH3][Se]c1ccccc1",
    "C" * 70 + "O",
]


@pytest.fixture(scope="module", params=["mpocsr", "icmdt"])
def reader(request):
    return inkmol.Reader(request.param)


@pytest.mark.parametrize("smiles", SIMPLE_SMILES)
def test_small_clean_drawing_gives_every_output(reader, smiles):
    (structure,) = reader.read(to_pil_image(render_smiles(smiles)))
    assert structure.smiles == Chem.CanonSmiles(smiles)
    assert structure.inchi == Chem.MolToInchi(Chem.MolFromMolBlock(structure.molfile))
    assert len(structure.atom_confidence) == structure.mol.GetNumAtoms()
    assert len(structure.bond_confidence) == structure.mol.GetNumBonds()
    assert structure.box == inkmol.read(to_pil_image(render_smiles(smiles)))[0].box


@pytest.mark.parametrize("smiles", OUT_OF_DISTRIBUTION_SMILES)
def test_out_of_distribution_molecule_is_correct_or_not_ok(reader, smiles):
    for structure in reader.read(to_pil_image(render_smiles(smiles))):
        assert structure.status != "ok" or structure.smiles == Chem.CanonSmiles(smiles)


def test_tautomer_of_reference_prediction_is_uncertain(reader):
    ink = render_smiles("Oc1ccccn1").ink
    verified = [
        reader.recogniser.verify_structure(replace(fakes.make_structure(smiles), drawing=None), ink)
        for smiles in ("Oc1ccccn1", "O=c1cccc[nH]1")
    ]
    assert [structure.status for structure in verified] == ["ok", "uncertain"]


def test_wide_search_and_attention_sheet_accept_packaged_model(reader):
    recogniser, ink = reader.recogniser, render_smiles("CCO").ink
    assert recogniser.run_wide_search([recogniser], ink).smiles
    assert render_attention_sheet(recogniser, ink).width


def test_directory_without_onnx_graphs_reads_same_molecule(reader, tmp_path):
    shutil.copytree(
        reader.recogniser.directory.path, tmp_path / "model", ignore=shutil.ignore_patterns("*.onnx")
    )
    (structure,) = inkmol.Reader(tmp_path / "model").read(to_pil_image(render_smiles(SIMPLE_SMILES[0])))
    assert structure.smiles == Chem.CanonSmiles(SIMPLE_SMILES[0])


def test_read_command_fuses_models(scratch):
    to_pil_image(render_smiles(SIMPLE_SMILES[0])).save("a.png")
    options = [argument for model in ("mpocsr", "icmdt", "default") for argument in ("--model", model)]
    result = CliRunner().invoke(app, ["read", "a.png", "--format", "csv", *options])
    (row,) = csv.DictReader(result.stdout.splitlines())
    assert row["smiles"] == Chem.CanonSmiles(SIMPLE_SMILES[0])
    assert [name.split("-")[0] for name in row["model"].split("+")] == ["mpocsr", "icmdt", "graph"]


def test_only_directory_without_onnx_graphs_requires_torch(tmp_path):
    shutil.copy(PACKAGED_DIRECTORY / "mpocsr" / "model.json", tmp_path)
    script = f"""
import sys, inkmol
sys.modules.update(torch=None, onnx=None, safetensors=None)
print(inkmol.Reader(["mpocsr", "icmdt"]) and "loaded")
inkmol.Reader({str(tmp_path)!r})
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "loaded" in process.stdout and "'.[train]'" in process.stderr


def test_packaged_weights_are_within_size_limits():
    sizes = {
        directory.name: sum(file.stat().st_size for file in directory.iterdir())
        for directory in PACKAGED_DIRECTORY.iterdir()
    }
    assert max(sizes["mpocsr"], sizes["icmdt"]) < 14e6
    assert sum(sizes.values()) < 45e6
