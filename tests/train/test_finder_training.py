from random import Random

import numpy as np
import onnxruntime
import pytest
from pictures import render_smiles

from inkmol.models import layout_spec
from inkmol.models.manifest import find_model
from inkmol.nets.finder import OPTIONAL_LAYERS, FinderNet
from inkmol.render.pages.compose import PageComposer
from inkmol.render.pages.sprite import BOND_LENGTH_PX, INSTANCE_COUNT, Label, Sprite, pack_row
from inkmol.train.run import parse_config, train


@pytest.fixture(scope="module")
def molecule():
    ink = render_smiles("CCOc1ccccc1").rescale_sample(BOND_LENGTH_PX).ink
    return Sprite(ink, (ink > 0) * np.uint16(BOND_LENGTH_PX * INSTANCE_COUNT)).trim_margins()


def test_composed_pages_have_structures_and_every_label(molecule):
    pages = [PageComposer(lambda kind: molecule, Random(seed)).compose_page() for seed in range(8)]
    labels = np.concatenate([page.ground_truth[page.ink > 128] for page in pages])
    assert set(Label) - {Label.NONE} <= set(labels.tolist())
    assert (labels >= INSTANCE_COUNT).mean() > 0.005


def test_packed_sprites_do_not_overlap(molecule):
    row = pack_row([molecule, molecule, molecule.flip_horizontally()], gap=0.1)
    assert row.occupancy_mask.sum() == 3 * molecule.occupancy_mask.sum()


def test_finder_loads_weights_without_optional_layers():
    weights = FinderNet().state_dict()
    network = FinderNet()
    network.load_state_dict({name: weights[name] for name in weights if not name.startswith(OPTIONAL_LAYERS)})
    assert network.classes.weight.equal(weights["classes.weight"])


def test_finder_training_exports_network_that_segments_page(tmp_path):
    table = {"output": ".", "model": "finder", "steps": 1, "batch_size": 2, "data": {"layouts": 20}}
    train(parse_config(table, tmp_path))
    session = onnxruntime.InferenceSession(tmp_path / layout_spec.NETWORK_FILE)
    assert session.run(None, {"ink": np.zeros((1, 1, 32, 48), np.float32)})[0].shape == (1, 12, 8, 12)


def test_finder_training_rejects_weights_of_graph_model(tmp_path):
    table = {"output": ".", "model": "finder", "start_from": find_model("default").path}
    with pytest.raises(ValueError, match=r"start_from=.* do not fit this model"):
        train(parse_config(table, tmp_path))
