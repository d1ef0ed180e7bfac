"""ICMDT's pseudo-labels: predictions that are the same for an image and its rotation by 90°."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from inkmol.models.runtime import RuntimeOptions
from inkmol.reader import Reader
from inkmol.recognise.sequence.model import TorchNetwork
from inkmol.recognise.sequence.notation.targets import make_canonical_target
from inkmol.recognise.sequence.recogniser import SequenceRecogniser, UnreadableImageError
from inkmol.train.images import iter_input_files, load_first_page

BATCH_SIZE = 32

log = logging.getLogger(__name__)


def generate_pseudo_labels(
    sources: Sequence[Path], model: str | Path, device: torch.device
) -> Iterator[tuple[Path, str]]:
    """Yield the path and canonical text of each image for which `model` predicts one valid molecule twice.

    Each image in `sources` is read in two rotations, on `device`. Unreadable images are skipped with a
    warning.
    """
    recogniser = Reader(model, threads=torch.get_num_threads()).recogniser
    assert isinstance(recogniser, SequenceRecogniser)
    options = RuntimeOptions(torch.get_num_threads(), gpu=device.type == "cuda")
    recogniser.network = TorchNetwork(recogniser.directory, options)  # which decodes batches
    accepted_count, total_count = 0, 0
    for paths in itertools.batched(iter_input_files(sources), BATCH_SIZE):
        rotations, total_count = {}, total_count + len(paths)
        for path in paths:
            try:
                rotations[path] = recogniser.prepare_inputs(load_first_page(path).ink, 2)
            except (ValueError, UnreadableImageError) as error:
                log.warning("Skipping %s: %s", path.name, error)
        inputs = [ink for pair in rotations.values() for ink in pair]
        predictions = recogniser.recognise_inputs(inputs, 1) if inputs else []
        for path, upright, rotated in zip(rotations, predictions[::2], predictions[1::2], strict=True):
            if upright.smiles and upright.cxsmiles == rotated.cxsmiles:
                target = make_canonical_target(upright.cxsmiles, inchi=recogniser.tokeniser.is_inchi)
                accepted_count += 1
                yield path, target.text if target else ""
    log.info("Pseudo-labelled %d of %d images", accepted_count, total_count)
