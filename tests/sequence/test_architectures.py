import numpy as np
import pytest
import torch
from tiny_models import LSTM, TINY_OVERRIDES, make_tiny_spec
from torch.nn import functional
from uncached_stepper import UncachedStepper

from inkmol.models.manifest import WEIGHTS_FILE, find_model
from inkmol.models.runtime import RuntimeOptions
from inkmol.nets.sequence.depthwise import apply_wide_depthwise
from inkmol.nets.sequence.mpvit import HEAD_COUNT, PathLayer
from inkmol.recognise.sequence.model import create_torch_stepper, load_model
from inkmol.recognise.sequence.network import OnnxNetwork
from inkmol.recognise.sequence.notation.tokens import END, START
from inkmol.recognise.sequence.search import CombinedStepper, run_beam_search
from inkmol.recognise.sequence.spec import ModelSpec, load_presets
from inkmol.train.sequence.export import save_model


def count_parameters(module):
    return sum(weight.numel() for weight in module.parameters())


def build_full_size(preset):
    with torch.device("meta"):
        return ModelSpec.model_validate({"preset": preset}).build_network()


def build_seeded(spec):
    torch.manual_seed(0)
    return spec.build_network().eval()


def make_images():
    """Return three images, each with a rectangle of noise of a different position and size."""
    ink = torch.zeros(3, 64, 64, dtype=torch.uint8)
    for index, image in enumerate(ink):
        rectangle = image[8 * index : 30 + 16 * index, : 60 - 20 * index]
        rectangle.random_(0, 256, generator=torch.Generator().manual_seed(index))
    return ink


@pytest.mark.parametrize(
    ("preset", "expected_count"),
    [
        ("mpocsr-tiny", 5_843_736),
        ("mpocsr-xsmall", 10_573_448),
        ("mpocsr-small", 22_892_400),
        ("mpocsr", 74_845_976),
    ],
)
def test_mpvit_with_imagenet_head_has_published_parameter_count(preset, expected_count):
    encoder = build_full_size(preset).encoder
    assert count_parameters(encoder) + 1000 * (encoder.width + 1) == expected_count


@pytest.mark.parametrize(
    ("preset", "millions"),
    [("mpocsr", 91.9), ("icmdt", 138.16), ("icmdt-star", 138.16), ("tntd", 114.36), ("tntd-b", 114.36)],
)
def test_full_model_has_published_parameter_count_within_one_percent(preset, millions):
    assert count_parameters(build_full_size(preset)) / 1e6 == pytest.approx(millions, rel=0.01)


@pytest.mark.parametrize(
    ("preset", "millions"),
    [  # as published for ImageNet, minus the classification layers
        ("image2smiles", 25.56 - 2.05),
        ("decimer", 12.23 - 1.54 - 0.59),
        ("decimer-v2", 54.14 - 1.28 - 0.66),
        ("swinocsr", 196.53 - 1.54),
        ("resnet-transformer", 44.57 - 2.05),
        ("resnet-lstm", 25.58 - 2.05),
        ("efficientnet-transformer", 5.29 - 1.28 - 0.41),
        ("efficientnet-lstm", 5.29 - 1.28 - 0.41),
    ],
)
def test_baseline_encoder_has_published_parameter_count(preset, millions):
    assert count_parameters(build_full_size(preset).encoder) / 1e6 == pytest.approx(millions, rel=0.01)


@pytest.mark.parametrize("preset", ["mpocsr-compact", "icmdt-compact"])
def test_compact_model_fits_in_nine_megabytes(preset):
    assert 1e6 < 2 * count_parameters(build_full_size(preset)) < 9e6


def test_tiny_variants_cover_every_architecture():
    assert load_presets().keys() - TINY_OVERRIDES.keys() == {"mpocsr-tiny", "mpocsr-xsmall", "mpocsr-small"}


@pytest.mark.parametrize("preset", TINY_OVERRIDES)
def test_saved_model_gives_same_logits(preset, tmp_path):
    spec, text = make_tiny_spec(preset), torch.tensor([[START, 5, 9, 7]] * 3)
    network = build_seeded(spec)
    save_model(network, spec, tmp_path, with_onnx=False)
    loaded, loaded_spec = load_model(find_model(tmp_path))
    assert loaded_spec == spec
    expected, actual = (
        model.decoder(model.encode_images(make_images()), text).logits for model in (network, loaded)
    )
    torch.testing.assert_close(expected, actual, atol=0.02, rtol=0.02)


@torch.no_grad()
def test_onnx_graphs_give_same_probabilities_as_pytorch(tmp_path):
    spec = make_tiny_spec("resnet-lstm", skip_blank=True, framing={"bond_length": 10})
    network, ink = build_seeded(spec), make_images()[2:]
    save_model(network, spec, tmp_path)
    actual = OnnxNetwork(find_model(tmp_path), spec, RuntimeOptions()).create_stepper(list(ink.numpy()))
    expected = create_torch_stepper(network.decoder, network.encode_images(ink))
    for tokens in map(np.array, ([START], [5, 9], [7, 8])):
        np.testing.assert_allclose(actual.step(tokens), expected.step(tokens), atol=0.02)
        for stepper in actual, expected:
            stepper.reorder_beams(np.array([len(tokens) - 1, 0]))


def test_load_model_rejects_weights_of_another_model(tmp_path):
    for preset in ("icmdt", "tntd"):
        (tmp_path / preset).mkdir()
        save_model(
            build_seeded(make_tiny_spec(preset)), make_tiny_spec(preset), tmp_path / preset, with_onnx=False
        )
    (tmp_path / "tntd" / WEIGHTS_FILE).replace(tmp_path / "icmdt" / WEIGHTS_FILE)
    with pytest.raises(ValueError, match="loading state_dict"):
        load_model(find_model(tmp_path / "icmdt"))


def test_timm_encoder_rejects_option_that_loads_file():
    spec = make_tiny_spec("image2smiles", encoder={"options": {"checkpoint_path": "other.pth"}})
    with pytest.raises(ValueError, match="checkpoint_path"):
        spec.build_network()


@pytest.mark.parametrize("preset", TINY_OVERRIDES)
def test_network_overfits_three_examples(preset):
    network = build_seeded(make_tiny_spec(preset)).train()
    targets = torch.tensor([[5, 6, 7, END], [6, 6, 9, END], [8, 5, 5, END]])
    inputs = functional.pad(targets[:, :-1], (1, 0), value=START)
    optimiser = torch.optim.Adam(network.parameters(), 5e-3)
    for _ in range(300):
        loss = functional.cross_entropy(
            network.decoder(network.encode_images(make_images()), inputs).logits.mT, targets
        )
        if loss < 0.05:
            break
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():  # in training mode: three images give BatchNorm no usable running statistics
        results = run_beam_search(
            create_torch_stepper(network.decoder, network.encode_images(make_images())), 3, 1, 10
        )
    assert [best.tokens for (best,) in results] == targets[:, :-1].tolist()


@pytest.mark.parametrize("beam_count", [1, 5])
@pytest.mark.parametrize(
    "spec",
    [
        *map(make_tiny_spec, ["mpocsr", "icmdt", "tntd", "mpocsr-compact", "icmdt-compact"]),
        make_tiny_spec("mpocsr-compact", decoder=LSTM),
    ],
)
@torch.no_grad()
def test_cached_search_equals_uncached_search(spec, beam_count):
    network = build_seeded(spec)
    memory = network.encode_images(make_images())
    steppers = (
        create_torch_stepper(network.decoder, memory),
        UncachedStepper(network.decoder, memory),
    )
    cached, uncached = (
        [hypothesis for beam in run_beam_search(stepper, 3, beam_count, 40) for hypothesis in beam]
        for stepper in steppers
    )
    assert len(cached) == 3 * beam_count
    assert [hypothesis.tokens for hypothesis in cached] == [hypothesis.tokens for hypothesis in uncached]
    assert cached[-1].log_probabilities == pytest.approx(uncached[-1].log_probabilities, abs=1e-4)


@torch.no_grad()
def test_logits_are_independent_of_other_images_in_batch():
    network, text = build_seeded(make_tiny_spec("icmdt-compact")), torch.tensor([[START, 5, 9]])
    batch_logits = network.decoder(network.encode_images(make_images()), text.expand(3, -1)).logits
    torch.testing.assert_close(
        network.decoder(network.encode_images(make_images()[2:]), text).logits,
        batch_logits[2:],
        atol=1e-4,
        rtol=0,
    )


class ScriptedStepper:
    """Returns the token probabilities that `table` lists for each prefix, and END for any other prefix."""

    def __init__(self, table):
        self.table, self.texts = table, [()]

    def step(self, tokens):
        self.texts = [(*text, token) for text, token in zip(self.texts, tokens.tolist(), strict=True)]
        distributions = (self.table.get(text[1:], {END: 1.0}) for text in self.texts)
        return np.log([[row.get(token, 1e-9) for token in range(6)] for row in distributions])

    def reorder_beams(self, parent_rows):
        self.texts = [self.texts[row] for row in parent_rows]


# The most probable first token, 3, does not start the most probable text, [4].
GREEDY_SUBOPTIMAL = {(): {3: 0.6, 4: 0.4}, (3,): {3: 0.5, 4: 0.3, 5: 0.2}}


def test_beam_search_finds_text_that_greedy_search_misses():
    assert run_beam_search(ScriptedStepper(GREEDY_SUBOPTIMAL), 1, 1, 9)[0][0].tokens == [3, 3]
    (beam,) = run_beam_search(ScriptedStepper(GREEDY_SUBOPTIMAL), 1, 3, 9)
    assert [hypothesis.tokens for hypothesis in beam] == [[4], [3, 3], [3, 4]]
    probabilities = [torch.tensor(hypothesis.log_probabilities).sum().exp() for hypothesis in beam]
    assert probabilities == pytest.approx([0.4, 0.3, 0.18])


def test_beam_search_drops_hypotheses_below_min_ratio():
    (beam,) = run_beam_search(ScriptedStepper(GREEDY_SUBOPTIMAL), 1, 8, 9, min_ratio=0.5)
    assert [hypothesis.tokens for hypothesis in beam] == [[4], [3, 3]]


def test_hypothesis_at_max_length_is_unfinished():
    ((hypothesis,),) = run_beam_search(ScriptedStepper(GREEDY_SUBOPTIMAL), 1, 1, 2)
    assert (hypothesis.tokens, hypothesis.is_finished) == ([3, 3], False)


def test_ensemble_takes_maximum_probability_at_each_step():
    other_table = {(): {3: 0.5, 4: 0.5}, (3,): {5: 0.9, 3: 0.1}}
    ensemble = CombinedStepper([ScriptedStepper(GREEDY_SUBOPTIMAL), ScriptedStepper(other_table)], np.maximum)
    assert run_beam_search(ensemble, 1, 1, 9)[0][0].tokens == [3, 5]


def test_factorised_attention_matches_per_head_equation():
    torch.manual_seed(0)
    layer, (x, relative_encoding), qkv = (
        PathLayer(16, 2, 0.0),
        torch.randn(2, 1, 10, 16),
        torch.randn(1, 10, 48),
    )
    query, key, value = (tensor[0].view(10, HEAD_COUNT, 2).transpose(0, 1) for tensor in qkv.chunk(3, -1))
    heads = query / 2**0.5 @ (key.softmax(1).mT @ value)
    attended = x + layer.out(heads.transpose(0, 1).flatten(1) + qkv[..., :16] * relative_encoding)
    torch.testing.assert_close(
        layer(x, qkv, relative_encoding), attended + layer.feed_forward(layer.norm(attended))
    )


def test_wide_depthwise_gradient_passes_gradcheck():
    torch.manual_seed(0)
    x, kernels = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((2, 3, 4, 9), (3, 1, 7, 7))
    )
    assert torch.autograd.gradcheck(apply_wide_depthwise, (x, kernels), fast_mode=True)
