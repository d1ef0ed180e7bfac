"""MPOCSR's data split: 10% for testing by MaxMin, a random 10% for validation, and the rest for training."""

from collections.abc import Sequence
from random import Random

from rdkit import DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters import MaxMinPicker

from inkmol.chem.comparison import parse_smiles

SPLITS = TRAIN, VALIDATION, TEST = "train", "validation", "test"
CHUNK_SIZE = 10_000  # MaxMin takes quadratic time, so it picks among this many images at a time

_MORGAN_GENERATOR = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)


def compute_fingerprint(smiles: str) -> DataStructs.ExplicitBitVect:
    """Return the Morgan fingerprint of a valid `smiles`."""
    return _MORGAN_GENERATOR.GetFingerprint(parse_smiles(smiles))


def assign_splits(fingerprints: Sequence[DataStructs.ExplicitBitVect], rng: Random) -> list[str]:
    """Return the name of the split for each of `fingerprints`, using `rng` for every random choice."""
    count = len(fingerprints)
    splits = [TRAIN] * count
    if size := (count + 5) // 10:  # of each held-out split
        for index in MaxMinPicker().LazyBitVectorPick(fingerprints, count, size, seed=rng.getrandbits(30)):
            splits[index] = TEST
        for index in rng.sample([index for index, split in enumerate(splits) if split == TRAIN], size):
            splits[index] = VALIDATION
    return splits
