"""A tiny variant of every sequence architecture, small enough to train in a test."""

from inkmol.recognise.sequence.spec import ModelSpec


def make_tnt_levels(*patch_sizes):
    return [
        {"pixels": size, "width": 8 * (index + 1), "hidden": 32, "heads": 2}
        for index, size in enumerate(patch_sizes)
    ]


def make_tnt_table(*patch_sizes):
    return {"blocks": 2, "levels": make_tnt_levels(*patch_sizes)}


TRANSFORMER = {"kind": "transformer", "width": 32, "hidden": 64, "heads": 2, "layers": 2, "dropout": 0.0}
TRANSFORMER_WITH_ENCODER = TRANSFORMER | {"encoder_layers": 1}
LSTM = {"kind": "lstm", "width": 64, "embedding": 16, "attention": 16, "dropout": 0.0}
MPVIT = {"widths": [16, 16, 24, 32], "layers": [1, 1, 2, 1], "drop_path": 0.1}
RESNET = {"options": {"layers": [1, 1, 1, 1], "channels": [8, 8, 8, 8]}}
EFFICIENTNET = {"stage": 2}
EFFICIENTNET_V2 = {"stage": 3, "options": {"channel_multiplier": 0.15, "depth_multiplier": 0.1}}
SWIN = {
    "options": {"embed_dim": 8, "depths": [1] * 4, "num_heads": [1] * 4, "img_size": 64, "window_size": 2}
}
COMPACT_TNT = {
    "exterior_only_layers": 1,
    "levels": [*make_tnt_levels(4, 8), {"pixels": 16, "width": 32, "hidden": 32, "heads": 2}],
}
# The encoder and decoder overrides for each preset.
TINY_OVERRIDES = {
    "mpocsr": (MPVIT, TRANSFORMER_WITH_ENCODER),
    "image2smiles": (RESNET, TRANSFORMER_WITH_ENCODER),
    "decimer": (EFFICIENTNET, TRANSFORMER_WITH_ENCODER),
    "decimer-v2": (EFFICIENTNET_V2, TRANSFORMER_WITH_ENCODER),
    "swinocsr": (SWIN, TRANSFORMER_WITH_ENCODER),
    "icmdt": (make_tnt_table(4, 16, 32), TRANSFORMER | {"embedding": 16}),
    "icmdt-star": (make_tnt_table(4, 16, 32), TRANSFORMER),
    "tntd": (make_tnt_table(4, 16), TRANSFORMER),
    "tntd-b": (make_tnt_table(8, 32), TRANSFORMER),
    "resnet-transformer": (RESNET, TRANSFORMER_WITH_ENCODER),
    "efficientnet-transformer": (EFFICIENTNET, TRANSFORMER_WITH_ENCODER),
    "resnet-lstm": (RESNET, LSTM),
    "efficientnet-lstm": (EFFICIENTNET, LSTM),
    "mpocsr-compact": ({"widths": [16, 24]}, TRANSFORMER_WITH_ENCODER),
    "icmdt-compact": (COMPACT_TNT, TRANSFORMER),
}


def make_tiny_table(preset):
    """Return the `model` table of a training config for the tiny variant of `preset`."""
    encoder, decoder = TINY_OVERRIDES[preset]
    framing = {"bond_length": 10} if "compact" in preset else {"size": 64}
    return {"preset": preset, "encoder": encoder, "decoder": decoder, "framing": framing}


def make_tiny_spec(preset, **overrides):
    return ModelSpec.model_validate(make_tiny_table(preset) | overrides)
