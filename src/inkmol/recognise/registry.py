"""Maps each model family to its loader. A loader imports its family, with RDKit, when called."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inkmol.models.manifest import ModelDirectory, find_model
from inkmol.recognise.protocol import Recogniser

if TYPE_CHECKING:
    from inkmol.chem import Abbreviations
    from inkmol.models.runtime import RuntimeOptions
    from inkmol.recognise.graph.recogniser import GraphRecogniser

Model = str | Path | Recogniser


def _load_graph(
    model: ModelDirectory, abbreviations: Abbreviations, options: RuntimeOptions
) -> GraphRecogniser:
    from inkmol.recognise.graph.network import GraphNetwork, load_default_network
    from inkmol.recognise.graph.recogniser import GraphRecogniser

    is_packaged = model == find_model(None)
    network = load_default_network(options) if is_packaged else GraphNetwork(model.path, options)
    return GraphRecogniser(network, abbreviations)


def _load_sequence(
    model: ModelDirectory, abbreviations: Abbreviations, options: RuntimeOptions
) -> Recogniser:
    from inkmol.recognise.sequence.recogniser import SequenceRecogniser

    return SequenceRecogniser(model, _load_graph(find_model(None), abbreviations, options), options)


LOADERS = {"graph": _load_graph, "sequence": _load_sequence}


def load_recogniser(
    model: Model | Sequence[Model] | None = None, *, abbreviations: Abbreviations, options: RuntimeOptions
) -> Recogniser:
    """Load `model`: a packaged name (None is "default"), a path, a recogniser, or several of them to fuse.

    `abbreviations` and the runtime `options` apply to each model that is not yet a recogniser. Raises
    ValueError if a model is missing or damaged, is not a recogniser, or needs a missing package.
    """
    if isinstance(model, Recogniser):
        return model
    if isinstance(model, Sequence) and not isinstance(model, str):
        from inkmol.recognise.fusion import FusedRecogniser

        models = model or ["default"]
        members = [load_recogniser(item, abbreviations=abbreviations, options=options) for item in models]
        return members[0] if len(members) == 1 else FusedRecogniser(members)
    directory = find_model(model)
    if (family := directory.family) not in LOADERS:
        raise ValueError(f"{directory.path} is a {family} model, which cannot recognise structures")
    return LOADERS[family](directory, abbreviations, options)
