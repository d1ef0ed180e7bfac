import hashlib
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from pictures import render_smiles, to_pil_image
from typer.testing import CliRunner

import inkmol
from inkmol.cli import app
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models import graph_spec
from inkmol.models.manifest import WEIGHTS_FILE, find_model
from inkmol.models.runtime import RuntimeOptions, open_session
from inkmol.models.sparse_cells import compute_active_cells, list_cells
from inkmol.nets.graph import GraphNet, SparseBackbone
from inkmol.nets.tensors import read_tensors
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.render.picture import RenderedImage
from inkmol.train.distributed import ProcessContext
from inkmol.train.graph import labelled
from inkmol.train.graph.augment import AUGMENTATION_MARGIN_PX, augment_crop
from inkmol.train.graph.image_archive import load_image_archive, save_image_archive
from inkmol.train.graph.labelled import load_labelled_images
from inkmol.train.graph.pseudo_labels import load_pseudo_labelled_images
from inkmol.train.graph.task import GraphConfig, GraphTask
from inkmol.train.run import read_config
from inkmol.train.task import BatchKey, to_network_input

ASPIRIN, NICOTINE = "CC(=O)Oc1ccccc1C(=O)O", "CN1CCC[C@H]1c1cccnc1"


@pytest.fixture
def labelled_directory(scratch):
    """A labelled directory: a row with a drawing, one with only a SMILES, and one with a wrong label."""
    directory = scratch / "labelled"
    for name in ("images", "drawings"):
        (directory / name).mkdir(parents=True)
    for name, smiles in (("with_drawing", ASPIRIN), ("smiles_only", NICOTINE), ("wrong", ASPIRIN)):
        to_pil_image(render_smiles(smiles)).save(directory / "images" / f"{name}.png")
    (directory / "drawings" / "with_drawing.json").write_text(render_smiles(ASPIRIN).drawing.to_json())
    (directory / "labels.csv").write_text(
        f"file,smiles\nwith_drawing.png,{ASPIRIN}\nsmiles_only.png,{NICOTINE}\nwrong.png,CCCCCl\n"
    )
    return directory


def test_load_labelled_images_keeps_only_rows_that_match_label(labelled_directory):
    with_drawing, smiles_only = load_labelled_images([labelled_directory], find_model("default").path)
    assert (len(with_drawing.drawing.bonds), len(smiles_only.drawing.bonds)) == (13, 13)
    actual, expected = (
        [complex(*point[:2]) for point in drawing.points]
        for drawing in (smiles_only.drawing, render_smiles(NICOTINE).drawing)
    )
    max_error = max(min(abs(position - target) for position in actual) for target in expected)
    assert max_error < 0.1 * smiles_only.bond_length


def test_fine_tuned_model_reads_structure(labelled_directory):
    Path("tune.toml").write_text(
        'output = "tuned"\nsteps = 4\nbatch_size = 4\n[data]\nlayouts = 30\nlabelled = ["labelled"]\n'
    )
    result = CliRunner().invoke(app, ["train", "tune.toml"])
    assert result.exit_code == 0, result.stderr
    assert "wrong.png" in result.stderr
    (structure,) = inkmol.Reader("tuned").read(to_pil_image(render_smiles("Clc1ccc(N)cc1")))
    assert structure.smiles == "Nc1ccc(Cl)cc1"
    assert structure.model != inkmol.Reader().recogniser.name


def test_self_training_matches_image_that_initial_model_missed(labelled_directory, monkeypatch):
    def load_example(example, recogniser):
        is_missed = example.image.name == "smiles_only.png" and not Path("out/self-training").exists()
        return None if is_missed else original(example, recogniser)

    original = labelled._load_example
    monkeypatch.setattr(labelled, "_load_example", load_example)
    monkeypatch.setattr(
        "inkmol.train.graph.export.export_graph_model",
        lambda network, batches, directory, **_: shutil.copytree(find_model("default").path, directory),
    )
    Path("out").mkdir()
    config = GraphConfig(output="out", data={"layouts": 3, "labelled": ["labelled"], "rematch_every": 2})
    process = ProcessContext(torch.device("cpu"))
    task = GraphTask(config, process.device)
    assert (task.extend_data(task.objective, 1, process), len(task.batches.labelled_images)) == (False, 1)
    assert (task.extend_data(task.objective, 2, process), len(task.batches.labelled_images)) == (True, 2)
    assert len(load_image_archive(Path("out/labelled.pictures"))) == 2


def test_loader_workers_keep_unmatched_rows(labelled_directory):
    loader = labelled.LabelledImageLoader(worker_count=2)
    assert len(loader.load_directory(labelled_directory, find_model("default").path)) == 2
    assert [example.image.name for example in loader.unmatched] == ["wrong.png"]


@pytest.mark.parametrize("seed", range(10))
def test_augmented_crop_keeps_points_on_their_pixels(seed):
    size, positions = 160 + 2 * AUGMENTATION_MARGIN_PX, [(70, 70), (140, 80), (100, 135)]
    ink = np.zeros((size, size), np.uint8)
    for x, y in positions:
        ink[y - 3 : y + 3, x - 3 : x + 3] = 255
    drawing = render_smiles("CCC").drawing
    points = [point._replace(x=x, y=y) for point, (x, y) in zip(drawing.points, positions, strict=True)]
    crop = augment_crop(RenderedImage(ink, replace(drawing, points=tuple(points)), 30.0), Random(seed))
    assert crop.ink.shape == (160, 160)
    pixels = np.argwhere(crop.ink > 80)[:, ::-1] + 0.5
    for point in crop.drawing.points:
        nearby = pixels[np.linalg.norm(pixels - point[:2], axis=1) < 10]
        assert nearby.mean(0) == pytest.approx(point[:2], abs=0.7)


def test_cached_layouts_and_image_archive_train_without_rdkit(labelled_directory):
    Path("first.toml").write_text(
        'output = "first"\n[data]\nlayouts = 30\nlabelled = ["labelled"]\nlabelled_share = 1'
    )
    Path("first").mkdir()
    task = GraphTask(read_config(Path("first.toml")), torch.device("cpu"))
    (layouts,) = Path("first").glob("*.layouts")
    Path("second.toml").write_text(
        f'output = "second"\n[data]\nmolecules = ["{layouts.as_posix()}"]\n'
        'labelled = ["first/labelled.pictures"]\nlabelled_share = 1'
    )
    script = """
import sys, pathlib, torch
sys.modules["rdkit"] = None
from inkmol.train.run import GraphTask, read_config
from inkmol.train.task import BatchKey
task = GraphTask(read_config(pathlib.Path("second.toml")), torch.device("cpu"))
print(task.batches[BatchKey("test", 0, 4)]["points"].tolist())
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert json.loads(process.stdout) == task.batches[BatchKey("test", 0, 4)]["points"].tolist()


@pytest.mark.parametrize(
    ("original", "corrupted"), [(b"IDAT", b"IDAX"), (b"truths", b"truthz"), (b'"0":', b'"9":')]
)
def test_load_image_archive_names_corrupt_file(tmp_path, original, corrupted):
    save_image_archive([render_smiles(ASPIRIN)], path := tmp_path / "real.pictures")
    assert np.array_equal(load_image_archive(path)[0].ink, render_smiles(ASPIRIN).ink)
    path.write_bytes(path.read_bytes().replace(original, corrupted))
    with pytest.raises(ValueError, match=r"cannot read the images in .*real\.pictures"):
        load_image_archive(path)


def test_torchrun_with_two_processes_reduces_loss_from_scratch(scratch):
    Path("new.toml").write_text(
        'output = "new"\nstart_from = "scratch"\nsteps = 16\nbatch_size = 2\ncheckpoint_every = 8\n'
        "learning_rate = 3e-3\nwarmup_steps = 0\nint8 = false\n[data]\nlayouts = 30\n"
    )
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    command += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    process = subprocess.run([*command, "-m", "inkmol", "train", "new.toml"], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    first_row, last_row = json.loads(read_tensors(Path("new/checkpoint.safetensors"))[1]["history"])
    assert last_row["loss"] < first_row["loss"]  # on fixed validation batches; training batches vary too much
    assert inkmol.Reader("new").recogniser.name.startswith("graph-")


def test_train_rejects_output_with_model_but_no_checkpoint(scratch):
    Path("old").mkdir()
    Path("old/model.json").write_text("{}")
    Path("a.toml").write_text('output = "old"')
    result = CliRunner().invoke(app, ["train", "a.toml"])
    assert result.exit_code != 0
    assert "would replace" in result.stderr


@pytest.mark.parametrize("dilation_cells", [1, 2])
def test_sparse_backbone_matches_masked_backbone(dilation_cells):
    torch.manual_seed(0)
    backbone = GraphNet().trunk.eval()
    ink = np.pad(ImagePyramid(render_smiles(NICOTINE).ink).resample(0.7).ink, 32)
    cells = list_cells(ink, dilation_cells)
    with torch.no_grad():
        _, dense_features, _ = backbone(
            to_network_input(torch.from_numpy(ink)[None]),
            torch.from_numpy(compute_active_cells(ink, cells.circular_holes, dilation_cells))[None],
        )
        _, sparse_features, _ = SparseBackbone(backbone)(*map(torch.from_numpy, cells.inputs.values()))
    assert len(sparse_features) < cells.cell_ids.size / 4
    assert torch.allclose(sparse_features[cells.cell_ids], dense_features[0], atol=1e-5)


@pytest.mark.parametrize("name", ["default", "mpocsr", "icmdt"])
def test_packaged_model_name_ends_with_weights_hash(name):
    model = find_model(name)
    assert model.name.endswith(hashlib.sha256((model.path / WEIGHTS_FILE).read_bytes()).hexdigest()[:8])


def test_packaged_onnx_matches_packaged_weights():
    network = GraphNet().eval()
    network.load_state_dict(read_tensors(find_model("default").path / WEIGHTS_FILE)[0])
    image = render_smiles(NICOTINE)
    ink = ImagePyramid(image.ink).resample(graph_spec.BOND_LENGTH_PX / image.bond_length).ink
    prediction = GraphNetwork(None, RuntimeOptions()).run_inference(ink)
    with torch.no_grad():
        cells = list_cells(ink, graph_spec.NARROW_DILATION_CELLS)
        _, features, lines = SparseBackbone(network.trunk)(*map(torch.from_numpy, cells.inputs.values()))
        symbols, _, _, links = network.heads(
            features, lines, *map(torch.from_numpy, (cells.cell_ids, prediction.xy, prediction.pairs))
        )
    session = open_session(find_model("default").path / "trunk.onnx", RuntimeOptions())
    quantised = session.run(None, cells.inputs)[1]
    assert np.linalg.norm(quantised - features.numpy()) < 0.08 * np.linalg.norm(features.numpy())
    is_keypoint = prediction.symbols.argmax(1) > 0
    assert np.array_equal(symbols.argmax(1)[is_keypoint], prediction.symbols.argmax(1)[is_keypoint])
    assert np.abs(links.softmax(1).numpy() - prediction.links).mean() < 1e-3


def test_load_labelled_images_rotates_image_upright(labelled_directory):
    image = to_pil_image(render_smiles("FC(F)(F)c1ccc(Cl)cc1CCBr"))
    image.save(labelled_directory / "images" / "upright.png")
    image.rotate(90, expand=True).save(labelled_directory / "images" / "rotated.png")
    rows = (f"{name}.png,FC(F)(F)c1ccc(Cl)cc1CCBr\n" for name in ("upright", "rotated"))
    (labelled_directory / "labels.csv").write_text("file,smiles\n" + "".join(rows))
    upright, rotated = load_labelled_images([labelled_directory], find_model("default").path)
    assert rotated.ink.shape == pytest.approx(upright.ink.shape, abs=3)
    centroids = (np.mean([point[:2] for point in sample.drawing.points], 0) for sample in (rotated, upright))
    assert np.allclose(*centroids, atol=3)


def test_load_labelled_images_rejects_drawing_of_another_molecule(labelled_directory):
    (labelled_directory / "drawings" / "wrong.json").write_text(render_smiles(ASPIRIN).drawing.to_json())
    with pytest.raises(ValueError, match=r"wrong\.json draws"):
        load_labelled_images([labelled_directory], find_model("default").path)


def test_pseudo_labelling_returns_confident_structures_upright(labelled_directory):
    rotated = to_pil_image(render_smiles(ASPIRIN)).rotate(90, expand=True)
    rotated.save(labelled_directory / "images" / "wrong.png")
    (labelled_directory / "images" / "broken.png").write_bytes(b"not an image")
    images = load_pseudo_labelled_images([labelled_directory / "images"], find_model("default").path)
    assert [len(image.drawing.bonds) for image in images] == [13, 13, 13]
    assert images[2].ink.shape == pytest.approx(images[1].ink.shape, abs=6)
    assert all(0 < point.x < image.ink.shape[1] for image in images for point in image.drawing.points)
    with pytest.raises(FileNotFoundError):
        load_pseudo_labelled_images([labelled_directory / "missing"], find_model("default").path)
