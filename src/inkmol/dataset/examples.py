"""Generates the image and label of one SMILES record."""

from enum import StrEnum
from random import Random
from typing import NamedTuple

import cv2
from rdkit import Chem, DataStructs, rdBase

from inkmol.chem.comparison import comparison_keys
from inkmol.chem.smiles_files import SmilesRecord
from inkmol.core.drawing import PLACEHOLDER
from inkmol.dataset.config import DatasetConfig
from inkmol.dataset.labels import Label, label_layout
from inkmol.dataset.split import compute_fingerprint
from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import render_molecule
from inkmol.render.style import STYLES

MAX_ATTEMPTS = 4  # another layout, or other positions for the variables, often succeeds


class SkipReason(StrEnum):
    INVALID = "not a valid SMILES"
    TOO_LARGE = "too many atoms"
    UNDRAWABLE = "no faithful drawing"
    REPEATED = "repeated"
    EXCLUDED = "excluded"


class SkippedRecord(NamedTuple):
    record: SmilesRecord
    reason: SkipReason


class Sample(NamedTuple):
    """A generated image.

    `parent` is the SMILES from which a Markush structure was derived, and is empty for a plain one. `keys`
    has the `compute_molecule_key` of the label and the parent. `drawing` is JSON, or empty if not requested.
    """

    record: SmilesRecord
    label: Label
    parent: str
    keys: frozenset[str]
    fingerprint: DataStructs.ExplicitBitVect
    png: bytes
    drawing: str


def compute_molecule_key(smiles: str) -> str | None:
    """Return a key that ignores stereo, most tautomerism and variable names; None for an invalid `smiles`."""
    keys = comparison_keys(smiles) if smiles.isascii() else None
    return keys and keys.graph


def generate_sample(config: DatasetConfig, task: tuple[int, SmilesRecord]) -> Sample | SkippedRecord:
    """Render one record. The result depends only on `config` and on `task`, its index and record."""
    index, record = task
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(record.smiles) if record.smiles.isascii() else None
    if mol is not None and mol.GetNumAtoms() > config.max_atoms:
        return SkippedRecord(record, SkipReason.TOO_LARGE)
    if mol is None or (source_key := compute_molecule_key(record.smiles)) is None:
        return SkippedRecord(record, SkipReason.INVALID)
    if any(map(_has_ambiguous_depiction, mol.GetAtoms())):
        return SkippedRecord(record, SkipReason.UNDRAWABLE)

    rng, is_markush = Random(f"{config.seed} {index}"), config.is_markush(index)
    for _ in range(MAX_ATTEMPTS):
        layout = generate_layout(record.smiles, rng, max_atoms=config.max_atoms, markush=is_markush)
        if not layout or not (label := label_layout(layout)) or (is_markush and label.inchi):
            continue
        if label_key := compute_molecule_key(label.smiles):
            rendering = render_molecule(layout, rng, STYLES[config.style](rng))
            parent, keys = Chem.MolToSmiles(mol) if is_markush else "", frozenset((source_key, label_key))
            png = cv2.imencode(".png", 255 - rendering.ink)[1].tobytes()
            drawing = rendering.drawing.to_json() if config.drawings else ""
            return Sample(record, label, parent, keys, compute_fingerprint(label.smiles), png, drawing)
    return SkippedRecord(record, SkipReason.UNDRAWABLE)


def _has_ambiguous_depiction(atom: Chem.Atom) -> bool:
    """A carbon radical is drawn like any carbon, and yttrium like the variable Y."""
    is_radical = atom.GetAtomicNum() == 6 and atom.GetNumRadicalElectrons() > 0
    return is_radical or PLACEHOLDER.fullmatch(atom.GetSymbol()) is not None
