"""Scores one trial of a study on rendered images of held-out molecules."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import torch

from inkmol.chem.comparison import ComparisonKeys, comparison_keys
from inkmol.chem.export import to_smiles
from inkmol.core.arrays import Ink
from inkmol.evaluate import judge, summarise
from inkmol.reader import Reader
from inkmol.recognise.fusion import fuse_predictions
from inkmol.recognise.sequence.model import load_model
from inkmol.recognise.sequence.notation.molecules import parse_sequence
from inkmol.recognise.sequence.notation.targets import make_layout_target
from inkmol.recognise.sequence.reading_spec import DecodingConfig
from inkmol.recognise.sequence.recogniser import SequenceRecogniser
from inkmol.recognise.sequence.resize import denoise_image
from inkmol.render.layout import LayoutFile
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.sequence.drawing import draw_molecule
from inkmol.train.study.config import Trial


def evaluate_trial(trial: Trial, configs: Sequence[SequenceConfig], image_count: int) -> dict[str, Any]:
    """Return the metrics of `summarise` on up to `image_count` images, and the parameter count as "weights".

    `configs` are those of `trial.runs`. A single prediction is scored without the wide search of fusion.
    """
    decoding, recognisers, results = (
        DecodingConfig(beams=trial.beams, turns=trial.turns, vote="plain"),
        [],
        [],
    )
    for config in configs:
        recogniser = Reader(config.output).recogniser
        assert isinstance(recogniser, SequenceRecogniser)
        recogniser.spec = recogniser.spec.model_copy(update={"reading": decoding})
        recognisers.append(recogniser)
    is_fused = len(recognisers) * trial.turns > 1
    for ink, ground_truth in islice(_render_test_images(configs[0], 20 * image_count), image_count):
        ink = denoise_image(ink) if trial.denoise else ink
        result = fuse_predictions(recognisers, ink) if is_fused else recognisers[0].predict_candidates(ink)[0]
        results.append(judge(result.cxsmiles, ground_truth))
    return dict(summarise(results)) | {"weights": sum(map(_count_used_parameters, recognisers))}


def _count_used_parameters(recogniser: SequenceRecogniser) -> int:
    """Count the parameters that get a gradient: timm's encoders keep the stages after the selected one."""
    network, size = load_model(recogniser.directory)[0], recogniser.spec.framing.size or 64
    memory = network.encode_images(torch.full((1, size, size), 255, dtype=torch.uint8))
    network.decoder(memory, torch.ones(1, 1, dtype=torch.long)).logits.sum().backward()
    return sum(weight.numel() for weight in network.parameters() if weight.grad is not None)


def _render_test_images(config: SequenceConfig, attempt_count: int) -> Iterator[tuple[Ink, ComparisonKeys]]:
    """Yield images of held-out molecules that survive a round trip through the model's notation."""
    layouts, rng, spec = LayoutFile(config.data.molecules[0]), Random(0), config.model
    for _ in range(attempt_count):
        layout = layouts.sample_layout(rng, is_held_out=True)
        positions = [complex(atom.x, atom.y) for atom in layout.atoms]
        smiles = make_layout_target(layout, positions, "smiles", drawing_order=True)
        target = make_layout_target(layout, positions, spec.notation, drawing_order=spec.drawing_order)
        mol = target and parse_sequence(target.text, spec.notation, drawing_order=spec.drawing_order).mol
        if smiles and mol and (keys := comparison_keys(smiles.text)) and judge(to_smiles(mol), keys).exact:
            yield draw_molecule(layout, config.data, rng).ink, keys
