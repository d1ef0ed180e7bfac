"""Assembles a sequence model, its data and its loss into a training task."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import nn

from inkmol.models.manifest import find_model
from inkmol.nets.sequence.layers import compile_layers
from inkmol.nets.sequence.tnt import resize_positions
from inkmol.recognise.sequence.notation.tokens import END, Notation, Tokeniser
from inkmol.train.layouts import load_layouts
from inkmol.train.sequence.batches import SequenceBatches
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.sequence.export import save_model
from inkmol.train.sequence.losses import ClassBalancedLoss
from inkmol.train.sequence.objective import SequenceObjective
from inkmol.train.sequence.samples import SampleSource
from inkmol.train.task import load_initial_weights

if TYPE_CHECKING:
    from inkmol.render.layout import LayoutFile
    from inkmol.train.sequence.molecules import MoleculeSource

POSITIONS_KEY = "encoder.patch_positions"
VOCABULARY_KEYS = {"decoder.embedding.weight", "decoder.classes.weight", "decoder.classes.bias"}


class SequenceTask:
    def __init__(self, config: SequenceConfig, device: torch.device) -> None:
        self.config, self.network = config, config.model.build_network()
        if config.start_from != "scratch":
            start_model = find_model(config.start_from)
            notations = (start_model.spec or {})["notation"], config.model.notation
            with (
                self.network.register_load_state_dict_pre_hook(_resize_position_embedding),
                self.network.register_load_state_dict_pre_hook(partial(_map_vocabulary, *notations)),
            ):
                load_initial_weights(self.network, start_model.path)
        samples = _open_samples(config, device)
        token_counts = torch.zeros(len(samples.tokeniser.tokens))
        if isinstance(config.loss, ClassBalancedLoss):
            for token, count in samples.count_tokens().items():
                token_counts[token] = count
            token_counts[END] = token_counts.max()  # every text has one
        self.objective = SequenceObjective(self.network, config, token_counts)
        self.objective.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if config.compile:
            compile_layers(self.network)
        self.batches = SequenceBatches(samples, self.network.encoder.stride)

    def export_model(self, directory: Path) -> None:
        save_model(self.network, self.config.model, directory, with_onnx=self.config.onnx)


def _resize_position_embedding(network: nn.Module, weights: dict[str, torch.Tensor], *_: object) -> None:
    """Adapt the learned patch positions in `weights` to the image size of `network`."""
    if POSITIONS_KEY in weights and POSITIONS_KEY in (state := network.state_dict()):
        weights[POSITIONS_KEY] = resize_positions(weights[POSITIONS_KEY], len(state[POSITIONS_KEY]))


def _map_vocabulary(
    source: Notation, target: Notation, network: nn.Module, weights: dict[str, torch.Tensor], *_: object
) -> None:
    """Adapt `weights` from the notation `source` to `target`. New tokens keep the values of `network`."""
    source_ids, target_ids, state = (
        Tokeniser(source).token_ids,
        Tokeniser(target).token_ids,
        network.state_dict(),
    )
    for key in VOCABULARY_KEYS & weights.keys() & state.keys():
        if weights[key].shape[1:] == state[key].shape[1:]:
            rows = state[key].clone()
            for token in source_ids.keys() & target_ids.keys():
                rows[target_ids[token]] = weights[key][source_ids[token]]
            weights[key] = rows


def _open_samples(config: SequenceConfig, device: torch.device) -> SampleSource:
    data = config.data
    layouts: LayoutFile | MoleculeSource | None = None
    if data.fresh_layouts and data.molecules:
        from inkmol.train.sequence import molecules

        layouts = molecules.MoleculeSource(data)
    elif data.molecules or not data.has_images:
        layouts = load_layouts(config, markush_share=data.markush_share, cages=False)
    if not (data.has_images or data.validation):
        return SampleSource(config, layouts, None)
    from inkmol.train.sequence.row_index import RowIndex

    return SampleSource(config, layouts, RowIndex(config, device))
