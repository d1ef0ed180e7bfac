"""The files and configs of the first release still work. The release's own source writes the files."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_models import make_tiny_table

import inkmol
from inkmol.models.manifest import WEIGHTS_FILE, find_model
from inkmol.nets.tensors import read_tensors
from inkmol.render.layout import LayoutFile
from inkmol.train.checkpoint import CHECKPOINT_FILE, TrainingState
from inkmol.train.graph.image_archive import load_image_archive
from inkmol.train.run import TASK_TYPES, parse_config, train
from inkmol.train.study.run import read_study

RELEASE_COMMIT = "097ddbf"
REPOSITORY = Path(__file__).parents[2]
SMILES = "CC(=O)Oc1ccccc1C(=O)O"
SHORT_RUN = {"steps": 2, "batch_size": 2}
DATA = {"layouts": 10, "max_atoms": 20}
TABLES = {
    "graph": SHORT_RUN | {"output": "graph", "data": DATA | {"labelled": ["labelled"]}},
    "sequence": SHORT_RUN
    | {
        "output": "sequence",
        "model": make_tiny_table("mpocsr") | {"max_tokens": 30},
        "aids": {"attention": 0.2, "atoms": 0.3},
        "data": DATA | {"molecules": ["molecules.smi"]},
    },
}
# Runs on the release's source, so it uses the release's names.
RELEASE_PROGRAM = """
import json, sys
from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image

import inkmol
from inkmol.render.depict import lay_out
from inkmol.render.layout import LayoutFile
from inkmol.render.picture import render_molecule
from inkmol.render.style import toolkit_style
from inkmol.train.graph.packed import load_pictures
from inkmol.train.run import config_from, train

assert Path(inkmol.__file__).is_relative_to(Path.cwd()), inkmol.__file__
torch.set_num_threads(1)
smiles, tables, rng = sys.argv[1], json.loads(sys.argv[2]), Random(0)
image = render_molecule(lay_out(smiles, rng), rng, toolkit_style(rng))
for name in ("images", "drawings"):
    Path("labelled", name).mkdir(parents=True)
Image.fromarray(255 - image.ink).save("labelled/images/molecule.png")
Path("labelled/drawings/molecule.json").write_text(image.drawing.to_json())
Path("molecules.smi").write_text("CCO\\nClc1ccccc1\\nCC(=O)NC\\n")
Path("labelled/labels.csv").write_text(f"file,smiles\\nmolecule.png,{smiles}\\n")
for table in tables.values():
    train(config_from(table, Path.cwd()), quiet=True)

(archived,) = load_pictures(Path("graph/labelled.pictures"))
np.save("archived_ink.npy", archived.ink)
expected = {
    "layouts": list(LayoutFile(next(Path("graph").glob("*.layouts")))),
    "drawing": archived.drawing.to_dict(),
    "bond_length": archived[2],
}
Path("expected.json").write_text(json.dumps(expected))
"""


@pytest.fixture(scope="module")
def release_directory(tmp_path_factory):
    """The release's `src` and `configs`, and the output directories of its runs of TABLES."""
    git = ["git", "-C", REPOSITORY]
    lookup = [*git, "cat-file", "-e", f"{RELEASE_COMMIT}^{{commit}}"]
    if not shutil.which("git") or subprocess.run(lookup, capture_output=True).returncode:
        pytest.skip(f"the git history lacks the release commit {RELEASE_COMMIT}: use a full clone")
    directory = tmp_path_factory.mktemp("release").resolve()
    archive = subprocess.check_output([*git, "archive", RELEASE_COMMIT, "src", "configs"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(directory, filter="data")
    environment = os.environ | {"PYTHONPATH": str(directory / "src"), "ORT_DISABLE_TELEMETRY": "1"}
    command = [sys.executable, "-c", RELEASE_PROGRAM, SMILES, json.dumps(TABLES)]
    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return directory


def read_expected(release_directory):
    return json.loads((release_directory / "expected.json").read_text())


def read_structure(model_directory, release_directory):
    (structure,) = inkmol.Reader(model_directory).read(release_directory / "labelled/images/molecule.png")
    return structure


def copy_run(name, release_directory, directory, **overrides):
    """Copy the released run `name` to `directory`, and return its config with `overrides`."""
    shutil.copytree(release_directory / name, directory / name)
    return parse_config(TABLES[name] | {"output": directory / name} | overrides, release_directory)


def test_released_graph_model_reads_structure(release_directory):
    structure = read_structure(release_directory / "graph", release_directory)
    assert (structure.smiles, structure.model) == (SMILES, find_model(release_directory / "graph").name)


def test_released_sequence_model_reads_image(release_directory):
    structure = read_structure(release_directory / "sequence", release_directory)
    assert structure.model == find_model(release_directory / "sequence").name
    assert structure.status in ("invalid", "uncertain")  # after two steps of training


@pytest.mark.parametrize("name", TABLES)
def test_released_checkpoint_restores_every_tensor(name, release_directory, tmp_path):
    config = copy_run(name, release_directory, tmp_path)
    state = TrainingState(TASK_TYPES[type(config)](config, torch.device("cpu")).objective, config)
    state.restore_checkpoint(config.output / CHECKPOINT_FILE)
    state.save_checkpoint(tmp_path / "saved")
    expected_tensors, _ = read_tensors(config.output / CHECKPOINT_FILE)
    torch.testing.assert_close(read_tensors(tmp_path / "saved")[0], expected_tensors, rtol=0, atol=0)
    for weight, momentum in state.optimisers[0].state.items():
        assert momentum["momentum"].shape == weight.shape


@pytest.mark.parametrize(("name", "overrides"), [("graph", {"int8": False}), ("sequence", {"onnx": False})])
def test_released_checkpoint_resumes(name, overrides, release_directory, tmp_path):
    config = copy_run(name, release_directory, tmp_path, steps=3, **overrides)
    (released_row,) = json.loads(read_tensors(config.output / CHECKPOINT_FILE)[1]["history"])
    train(config, quiet=True)
    first_row, last_row = json.loads(read_tensors(config.output / CHECKPOINT_FILE)[1]["history"])
    assert json.dumps(first_row) == json.dumps(released_row)  # as text, since a metric can be NaN
    assert (last_row["step"], last_row["samples"], last_row.keys()) == (3, 6, released_row.keys())
    assert len(list(config.output.glob("*.layouts"))) == 1  # the cache is reused
    assert find_model(config.output).name != find_model(release_directory / name).name


@pytest.mark.parametrize("name", TABLES)
def test_released_model_fine_tunes_on_released_data(name, release_directory, tmp_path):
    source = release_directory / name
    data = {"molecules": list(source.glob("*.layouts")), "labelled": list(source.glob("*.pictures"))}
    table = {"output": "tuned", "start_from": source, "steps": 1, "batch_size": 2, "data": data}
    train(
        parse_config(table | ({"int8": False} if name == "graph" else {"onnx": False}), tmp_path), quiet=True
    )
    initial, tuned = (read_tensors(path / WEIGHTS_FILE)[0] for path in (source, tmp_path / "tuned"))
    for key in (key for key in initial if key.endswith("weight")):
        torch.testing.assert_close(tuned[key], initial[key], atol=0.01, rtol=0.01)
    if name == "graph":
        assert read_structure(tmp_path / "tuned", release_directory).smiles == SMILES


def test_released_layouts_file_loads_completely(release_directory):
    (path,) = (release_directory / "graph").glob("*.layouts")
    layouts = list(LayoutFile(path))
    assert len(layouts) == DATA["layouts"]
    assert json.loads(json.dumps(layouts)) == read_expected(release_directory)["layouts"]


def test_released_image_archive_loads_completely(release_directory):
    (image,) = load_image_archive(release_directory / "graph" / "labelled.pictures")
    expected = read_expected(release_directory)
    assert np.array_equal(image.ink, np.load(release_directory / "archived_ink.npy"))
    assert json.loads(image.drawing.to_json()) == expected["drawing"]
    assert image.bond_length == expected["bond_length"]


def test_released_configs_load(release_directory):
    """A packaged model substitutes for the output of an earlier stage, which `start_from` must find."""
    paths = set((release_directory / "configs").glob("*.toml")) - {release_directory / "configs/study.toml"}
    assert len(paths) == 16
    for path in paths:
        table = tomllib.loads(path.read_text("utf-8"))
        if table.get("start_from", "").startswith("../runs/"):
            family = path.name.split("-")[0]
            table["start_from"] = "default" if family == "graph" else family
            if "paper" in path.name:
                table["model"] = {"drawing_order": False} | table.get("model", {})
        assert parse_config(table, path.parent).steps > 0
    assert read_study(release_directory / "configs" / "study.toml")[1]
