import json
import shutil
import tomllib
from pathlib import Path
from random import Random

import pytest
import torch
from PIL import Image
from rdkit import Chem
from tiny_models import make_tiny_table

import inkmol
from inkmol.core.issues import IssueCode
from inkmol.load import load_pages
from inkmol.models.manifest import WEIGHTS_FILE
from inkmol.nets.tensors import read_tensors
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.recognise.sequence.spec import merge_tables
from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import render_molecule
from inkmol.render.style import sample_toolkit_style
from inkmol.train.checkpoint import CHECKPOINT_FILE
from inkmol.train.run import parse_config, train
from inkmol.train.sequence.row_index import RowIndex
from inkmol.train.sequence.task import SequenceTask
from inkmol.train.task import BatchKey

CONFIGS_DIRECTORY = Path(__file__).parents[2] / "configs"
MOLECULES = ["CCO", "c1ccccc1Cl", "CC(=O)NCCCCS"]
SHORT_RUN = {
    "steps": 3,
    "batch_size": 2,
    "checkpoint_every": 2,
    "compile": False,
    "workers": 0,
    "time_limit": None,
    "onnx": False,
}


def save_image(smiles, path):
    rng = Random(smiles)
    path.parent.mkdir(parents=True, exist_ok=True)
    ink = render_molecule(generate_layout(smiles, rng), rng, sample_toolkit_style(rng)).ink
    Image.fromarray(255 - ink).save(path)


def write_labelled_directory(directory, molecules=MOLECULES):
    for index, smiles in enumerate(molecules):
        save_image(smiles, directory / "images" / f"{index}.png")
    rows = [f"{index}.png,{smiles}\n" for index, smiles in enumerate(molecules)]
    (directory / "labels.csv").write_text("".join(["file,smiles\n", *rows]))
    return directory


def write_kaggle_directory(directory):
    rows = ["image_id,InChI\n"]
    for index, smiles in enumerate(MOLECULES):
        for split in ("train", "test"):
            save_image(smiles, directory / split / "a" / "b" / str(index) / f"ab{index}{split}.png")
        rows.append(f'ab{index}train,"{Chem.MolToInchi(Chem.MolFromSmiles(smiles))}"\n')
    (directory / "train_labels.csv").write_text("".join(rows))


def run_config(name, root, overrides):
    """Train the repository's config `name` for a few steps, as if the repository were at `root`."""
    (root / "configs").mkdir(exist_ok=True)
    table = merge_tables(
        tomllib.loads((CONFIGS_DIRECTORY / f"{name}.toml").read_text()), SHORT_RUN | overrides
    )
    train(config := parse_config(table, root / "configs"))
    return config


def read_history(config):
    return json.loads(read_tensors(config.output / CHECKPOINT_FILE)[1]["history"])


def test_mpocsr_recipe_trains_on_labelled_directories(tmp_path):
    write_labelled_directory(tmp_path / "data" / "pubchem" / "train")
    images = write_labelled_directory(tmp_path / "data" / "pubchem" / "validation") / "images"
    config = run_config("mpocsr-paper", tmp_path, {"model": make_tiny_table("mpocsr")})
    assert (config.model.decoder.pre_norm, [row["step"] for row in read_history(config)]) == (False, [2, 3])
    (structure,) = inkmol.Reader(config.output).read(images / "0.png")
    assert structure.model.startswith("mpocsr-")
    assert structure.status in ("invalid", "uncertain")


def test_icmdt_recipes_train_three_stages_on_kaggle_layout(tmp_path):
    write_kaggle_directory(tmp_path / "data" / "bms-molecular-translation")
    first = run_config("icmdt-paper", tmp_path, {"model": make_tiny_table("icmdt") | {"max_tokens": 60}})
    assert [row["samples"] for row in read_history(first)] == [2 * 2, 2 * 2 + 4]  # the batch size has doubled
    second = run_config(
        "icmdt-paper-384", tmp_path, {"model": {"framing": {"size": 96}}, "data": {"longer_than": 40}}
    )
    third = run_config("icmdt-paper-pseudo", tmp_path, {})
    weights = [read_tensors(config.output / WEIGHTS_FILE)[0] for config in (first, second, third)]
    assert [len(stage["encoder.patch_positions"]) for stage in weights] == [4, 9, 9]
    fixed_encoding = "encoder.child_positions.0"
    assert torch.equal(weights[0][fixed_encoding], weights[2][fixed_encoding])


@pytest.mark.parametrize("name", ["mpocsr-compact", "icmdt-compact", "mpocsr-gpu", "icmdt-gpu"])
def test_compact_recipe_trains_on_rendered_images(name, tmp_path):
    (tmp_path / "molecules.smi").write_text("\n".join(MOLECULES))
    overrides = {"data": {"molecules": ["../molecules.smi"], "layouts": 60}, "replay": {"updates": 1}}
    config = run_config(
        name, tmp_path, overrides | {"model": make_tiny_table(name.replace("gpu", "compact"))}
    )
    assert min(read_history(config)[-1][loss_name] for loss_name in ("attention", "atoms")) > 0


def test_attention_target_atoms_lie_on_foreground(tmp_path):
    table = {"output": ".", "model": {"preset": "mpocsr-compact"}, "data": {"layouts": 60, "max_atoms": 30}}
    batch = SequenceTask(parse_config(table, tmp_path), torch.device("cpu")).batches[BatchKey("test", 0, 2)]
    for ink, positions, atom_indices in zip(
        batch["ink"], batch["atom_positions"], batch["attention_targets"], strict=True
    ):
        for x, y in positions[atom_indices[atom_indices >= 0]].long().tolist():
            assert ink[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5].any()


@pytest.fixture(scope="module")
def overfitted_directory(tmp_path_factory):
    """A directory with three labelled images, and a model overfitted to them in every rotation."""
    root = tmp_path_factory.mktemp("overfitted")
    write_labelled_directory(root / "data")
    model = make_tiny_table("icmdt") | {"notation": "smiles", "max_tokens": 30, "reading": {"beams": 2}}
    table = {
        "output": "model",
        "model": model,
        "data": {"labelled": ["data"]},
        "augment": {"quarter_turns": 1},
    }
    train(
        parse_config(
            table | {"steps": 200, "batch_size": 6, "learning_rate": 0.01, "onnx": False, "compile": False},
            root,
        )
    )
    return root


def test_overfitted_model_reads_training_images(overfitted_directory):
    reader = inkmol.Reader(overfitted_directory / "model")
    structures = [
        reader.read(overfitted_directory / "data" / "images" / f"{index}.png")[0] for index in range(3)
    ]
    expected = [(Chem.CanonSmiles(smiles), "ok") for smiles in MOLECULES]
    assert [(structure.smiles, structure.status) for structure in structures] == expected


def test_overfitted_model_is_not_ok_on_unseen_molecule(overfitted_directory):
    save_image("CC(C)c1ccc(O)cc1", overfitted_directory / "new.png")
    reader = inkmol.Reader(overfitted_directory / "model")
    assert reader.read(overfitted_directory / "new.png")[0].status != "ok"


def test_truncated_text_is_invalid(overfitted_directory):
    reader = inkmol.Reader(overfitted_directory / "model")
    spec = reader.recogniser.spec
    reader.recogniser.spec = spec.model_copy(update={"max_tokens": 5})
    ink = next(load_pages(overfitted_directory / "data" / "images" / "2.png")).ink
    (structure,) = reader.recogniser.recognise_inputs(reader.recogniser.prepare_inputs(ink, 1), 1)
    assert (structure.status, structure.smiles) == ("invalid", "")
    assert IssueCode.TRUNCATED_SEQUENCE in [issue.code for issue in structure.issues]


def test_pseudo_labels_are_predictions_consistent_across_rotations(overfitted_directory, tmp_path):
    (overfitted_directory / "data" / "images" / "broken.png").write_bytes(b"not an image")
    table = {"output": tmp_path, "start_from": "model", "data": {"unlabelled": ["data/images"]}}
    task = SequenceTask(parse_config(table, overfitted_directory), torch.device("cpu"))
    texts = task.batches[BatchKey("test", 0, 3)]["target_tokens"].tolist()
    decode = task.batches.samples.tokeniser.decode
    actual = {Chem.CanonSmiles(decode(token for token in text if token > 2)) for text in texts}
    assert actual == set(map(Chem.CanonSmiles, MOLECULES))


def test_row_index_visits_every_row_once_per_epoch(tmp_path):
    write_labelled_directory(tmp_path / "data", ["C" * length + "O" for length in range(1, 13)])
    table = {"output": ".", "model": make_tiny_table("mpocsr"), "data": {"labelled": ["data"]}}
    rows = RowIndex(parse_config(table, tmp_path), torch.device("cpu"))
    lengths = [len(rows.load_row(index, is_validation=False)[2]) for index in range(24)]
    assert sorted(lengths[:12]) == sorted(lengths[12:]) == list(range(2, 14))
    assert lengths[:12] != lengths[12:]


def test_other_notation_keeps_weights_of_shared_tokens(tmp_path):
    tables = ({}, {"model": {"notation": "inchi-extended"}})
    base = {"output": ".", "start_from": "icmdt", "compile": False, "data": {"layouts": 60}}
    configs = [parse_config(base | table, tmp_path) for table in tables]
    first, second = (
        SequenceTask(config, torch.device("cpu")).network.decoder.embedding.weight[
            Tokeniser(config.model.notation).token_ids["("]
        ]
        for config in configs
    )
    assert torch.equal(first, second)


def test_run_resumes_after_its_start_model_changes_notation(tmp_path):
    def train_model(**settings):
        train(config := parse_config(SHORT_RUN | {"data": {"layouts": 60}} | settings, tmp_path))
        return config

    model = make_tiny_table("icmdt-compact")
    train_model(output="start", model=model)
    train_model(output="run", start_from="start")
    shutil.rmtree(tmp_path / "start")
    train_model(output="start", model=model | {"notation": "inchi-inline"})
    config = train_model(output="run", start_from="start", steps=4)
    assert (config.model.notation, read_history(config)[-1]["step"]) == ("inchi", 4)
