"""Groups and pads a sequence model's samples into batches."""

import itertools
import math
from random import Random

import cv2
import numpy as np
import torch

from inkmol.core.arrays import Ink
from inkmol.nets.sequence.protocols import round_up
from inkmol.recognise.sequence.notation.tokens import END, PAD, START
from inkmol.recognise.sequence.resize import find_foreground_patches, stack_images
from inkmol.train.sequence.augment import replace_random_element
from inkmol.train.sequence.samples import ATOM_CLASS_COUNTS, TOPOLOGY_CLASS_COUNTS, Sample, SampleSource
from inkmol.train.task import Batch, BatchKey

MAX_LENGTH_BUCKETS, HEIGHT_BUCKETS, WIDTH_BUCKETS = 4, 4, 3
SHAPE_BUCKETS = HEIGHT_BUCKETS * WIDTH_BUCKETS
TARGET_POOL_SIZE = 1536  # samples; larger batches get fewer length buckets, to limit the first batch's delay
MAX_CACHED_POOLS = 4
PADDING_POSITION_PX = -1e3
SHAPE_MULTIPLES_STRIDES = 2, 4  # of a batch's height and width, since a kernel is built for each shape
SHIFTED_TOKEN_FACTOR = 1.1  # how many more tokens a shift can bring into the foreground


class SequenceBatches:
    """A `BatchSource`. Images of varying size are generated in pools and bucketed, to reduce padding.

    A pool has one batch for each combination of buckets of text length, height and width. Fresh layouts need
    only one length bucket. Image sides are padded to multiples of `stride`. The length of "token_slots" is a
    bound on the foreground tokens of an image, which the device would otherwise have to report.
    """

    def __init__(self, samples: SampleSource, stride: int) -> None:
        self.samples, self.stride, self.config = samples, stride, samples.config
        self._pools: dict[BatchKey, list[Sample]] = {}

    def __getitem__(self, key: BatchKey) -> Batch:
        cv2.setNumThreads(1)
        rng = Random(key.seed)
        if self.config.model.framing.size or key.is_validation:
            indices = range(key.sample_offset, key.sample_offset + key.size)
            samples = [self.samples.generate_sample(key, index, rng) for index in indices]
        else:
            worker_count = max(1, self.config.workers)  # they alternate steps
            length_buckets = math.ceil(TARGET_POOL_SIZE / (SHAPE_BUCKETS * key.size))
            max_length_buckets = 1 if self.config.data.fresh_layouts else MAX_LENGTH_BUCKETS
            batch_count = SHAPE_BUCKETS * min(max_length_buckets, length_buckets)
            index = key.step // worker_count % batch_count
            pool_key = key._replace(step=key.step - index * worker_count, sample_offset=0)
            samples = _bucket_samples(self._fill_pool(pool_key, batch_count), pool_key)[index]
            if self.config.workers:  # generate the next pool gradually, so that batches arrive evenly
                self._fill_pool(pool_key._replace(step=pool_key.step + batch_count * worker_count), index + 1)
        noisy_fraction = 0.0 if key.is_validation else self.config.augment.noisy_labels
        return self._collate_samples(samples, noisy_fraction, rng)

    def _fill_pool(self, key: BatchKey, batch_count: int) -> list[Sample]:
        """Return the cached pool that starts at `key`, extended to the samples of `batch_count` batches."""
        if key not in self._pools:
            self._pools = dict(list(self._pools.items())[1 - MAX_CACHED_POOLS :]) | {key: []}
        pool = self._pools[key]
        for index in range(len(pool), batch_count * key.size):
            rng = Random(f"{key.seed}/{index}")
            pool.append(self.samples.generate_sample(key, rng.getrandbits(40), rng))
        return pool

    def _collate_samples(self, samples: list[Sample], noisy_fraction: float, rng: Random) -> Batch:
        """Pad `samples` into a batch, with one wrong element in `noisy_fraction` of the decoder inputs."""
        length = round_up(1 + max(len(sample.tokens) for sample in samples))
        max_atom_count = max(1, *(len(sample.atom_positions) for sample in samples))
        inputs, targets = np.full((2, len(samples), length), PAD)
        positions = np.full((len(samples), max_atom_count, 2), PADDING_POSITION_PX, np.float32)
        classes = np.zeros(
            (len(samples), max_atom_count, len(ATOM_CLASS_COUNTS + TOPOLOGY_CLASS_COUNTS)), np.int64
        )
        attention_targets = np.full((len(samples), 2, length), -1)
        elements = self.samples.tokeniser.get_element_ids()
        for row, sample in enumerate(samples):
            tokens, end = sample.tokens, len(sample.tokens) + 1
            is_noisy = rng.random() < noisy_fraction
            inputs[row, :end] = (
                START,
                *(replace_random_element(tokens, elements, rng) if is_noisy else tokens),
            )
            targets[row, :end] = *tokens, END
            if atom_count := len(sample.atom_classes):
                positions[row, :atom_count] = sample.atom_positions
                classes[row, :atom_count] = sample.atom_classes
                current_atoms = [-1, *sample.token_atoms]
                attention_targets[row, :, :end] = current_atoms, _find_next_atoms(current_atoms)
        ink = self._stack_images([sample.ink for sample in samples])
        arrays = {"ink": ink, "input_tokens": inputs, "target_tokens": targets, "atom_positions": positions}
        arrays |= {"atom_classes": classes, "attention_targets": attention_targets}
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        token_count = int(find_foreground_patches(ink, self.stride).sum(1).max())
        token_count = math.ceil(token_count * (SHIFTED_TOKEN_FACTOR if self.config.augment.shift else 1))
        return batch | {"token_slots": torch.zeros(round_up(token_count), dtype=torch.bool)}

    def _stack_images(self, images: list[Ink]) -> Ink:
        """Stack `images`. With `augment.shift`, leave a margin for it and round to fewer shapes."""
        if not self.config.augment.shift:
            return stack_images(images, self.stride)
        multiples = [self.stride * multiple for multiple in SHAPE_MULTIPLES_STRIDES]
        return stack_images(images, multiples, self.stride - 1)


def _bucket_samples(pool: list[Sample], key: BatchKey) -> list[list[Sample]]:
    """Split `pool` into shuffled batches of `key.size`, by text length, then height, then width."""
    batches: list[list[Sample]] = []
    for bucket in itertools.batched(
        sorted(pool, key=lambda sample: len(sample.tokens)), SHAPE_BUCKETS * key.size
    ):
        by_height = sorted(bucket, key=lambda sample: sample.ink.shape[0])
        for row in itertools.batched(by_height, WIDTH_BUCKETS * key.size):
            batches += map(
                list, itertools.batched(sorted(row, key=lambda sample: sample.ink.shape[1]), key.size)
            )
    Random(key.seed).shuffle(batches)
    return batches


def _find_next_atoms(atoms: list[int]) -> list[int]:
    """Return, for each entry of `atoms`, the next different entry, or -1 if there is none."""
    return [next((later for later in atoms[index:] if later != atom), -1) for index, atom in enumerate(atoms)]
