"""Generation of layouts from SMILES, with RDKit."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdCoordGen, rdDepictor, rdDistGeom

from inkmol.chem.markush.variables import NAME_PROPERTY
from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Atom, Layout
from inkmol.render.depiction import compute_clearances
from inkmol.render.markush import add_variables
from inkmol.render.molecules import (
    generate_cage,
    generate_motif_smiles,
    generate_smiles,
    load_file_samples,
    sample_smiles,
)

MAX_ATOMS = 90
CAGE_PROBABILITY, MAX_CAGE_PROJECTIONS = 0.02, 6
MOTIF_PROBABILITY = 0.08
MIN_CLEARANCE_BONDS, MIN_CAGE_CLEARANCE_BONDS = 0.2, 0.15  # from an atom to a bond between other atoms
MAX_CONSECUTIVE_FAILURES = 1000
MAX_GENERATED_SMILES = 1_000_000
BOND_KINDS = {Chem.BondDir.BEGINWEDGE: BondKind.WEDGE, Chem.BondDir.BEGINDASH: BondKind.HASH}
BOND_ORDERS = {
    Chem.BondType.DOUBLE: BondKind.DOUBLE,
    Chem.BondType.TRIPLE: BondKind.TRIPLE,
    Chem.BondType.DATIVE: BondKind.DATIVE,
}

log = logging.getLogger(__name__)


def generate_layouts(
    sources: Sequence[Path],
    seed: int,
    *,
    max_atoms: int = MAX_ATOMS,
    markush_share: float = 0.0,
    cages: bool = True,
) -> Iterator[Layout]:
    """Yield layouts endlessly, of molecules sampled from `sources` or, if it is empty, generated at random.

    `markush_share` is the probability that a molecule receives variables. With `cages`, projections of random
    3D cages, and small molecules with rare motifs, are interleaved. `seed` determines the sequence. Raises
    ValueError if `sources` has no valid molecule within `max_atoms`.
    """
    rng, failure_count, has_warned = Random(seed), 0, False
    for smiles in sample_smiles(sources, rng) if sources else generate_smiles(rng):
        is_markush = markush_share > 0 and rng.random() < markush_share
        layout = generate_layout(smiles, rng, max_atoms=max_atoms, markush=is_markush)
        failure_count = 0 if layout else failure_count + 1
        if failure_count == MAX_CONSECUTIVE_FAILURES:
            raise ValueError(f"no SMILES of up to {max_atoms} atoms in {', '.join(map(str, sources))}")
        if sources and not layout and not has_warned and _parse_smiles(smiles) is None:
            log.warning("Skipping %r, and any other line that is not a valid SMILES", smiles[:60])
            has_warned = True
        if layout:
            yield layout
            if cages and rng.random() < CAGE_PROBABILITY:
                yield from _project_conformer(generate_cage(rng), rng)
            has_motif = cages and rng.random() < MOTIF_PROBABILITY
            if has_motif and (motif := generate_layout(generate_motif_smiles(rng), rng, max_atoms=max_atoms)):
                yield motif


def iter_layouts(sources: Sequence[Path], *, max_atoms: int, markush_share: float) -> Iterator[Layout]:
    """Yield one layout for each distinct molecule, ignoring stereochemistry, in a fixed shuffled order.

    `max_atoms` and `markush_share` are as in `generate_layouts`. Raises ValueError if the `sources` contain
    no SMILES.
    """
    rng, seen_keys = Random(0), set()
    samples = load_file_samples(sources) if sources else []
    candidates = [smiles for sample in samples for smiles in sample.smiles]
    rng.shuffle(candidates)
    for smiles in candidates or itertools.islice(generate_smiles(rng), MAX_GENERATED_SMILES):
        unsanitised = _parse_smiles(smiles, should_sanitise=False)  # several times faster
        mol = unsanitised and unsanitised.GetNumHeavyAtoms() <= max_atoms and _parse_smiles(smiles)
        if mol and (key := Chem.MolToSmiles(mol, isomericSmiles=False)) not in seen_keys:
            seen_keys.add(key)
            is_markush = rng.random() < markush_share
            if layout := generate_layout(smiles, rng, max_atoms=max_atoms, markush=is_markush):
                yield layout


def generate_layout(
    smiles: str, rng: Random, *, max_atoms: int = MAX_ATOMS, markush: bool = False
) -> Layout | None:
    """Compute a 2D layout of `smiles`; with `markush`, replace random atoms by variables first.

    Return None if the SMILES is invalid, has no bond, exceeds `max_atoms` or has no legible layout.
    """
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
        if mol is not None and markush and mol.GetNumAtoms() <= max_atoms:
            mol = add_variables(mol, rng)
        if mol is None or not mol.GetNumBonds() or mol.GetNumAtoms() > max_atoms:
            return None
        # CoordGen draws macrocycles as chemists do, but can take seconds on large molecules.
        if mol.GetNumAtoms() < 40 and rng.random() < 0.4:
            rdCoordGen.AddCoords(mol)
        else:
            rdDepictor.Compute2DCoords(mol, useRingTemplates=rng.random() < 0.7)
        rdDepictor.StraightenDepiction(mol)
        Chem.WedgeMolBonds(mol, mol.GetConformer())
        return _build_layout(mol, mol.GetConformer().GetPositions()[:, :2] * (1, -1), MIN_CLEARANCE_BONDS)


def _parse_smiles(smiles: str, should_sanitise: bool = True) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles, sanitize=should_sanitise)


def _project_conformer(smiles: str, rng: Random) -> list[Layout]:
    """Return up to MAX_CAGE_PROJECTIONS legible projections of a 3D conformer onto random planes."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
        if mol is None or rdDistGeom.EmbedMolecule(mol, maxAttempts=2, randomSeed=rng.getrandbits(30)) < 0:
            return []
    positions, layouts = mol.GetConformer().GetPositions(), []
    for _ in range(MAX_CAGE_PROJECTIONS * 15):
        axes, _ = np.linalg.qr(np.array([[rng.gauss(0, 1) for _ in range(2)] for _ in range(3)]))
        if layout := _build_layout(mol, positions @ axes, MIN_CAGE_CLEARANCE_BONDS):
            layouts.append(layout)
        if len(layouts) == MAX_CAGE_PROJECTIONS:
            break
    return layouts


def _build_layout(mol: Chem.Mol, coordinates: np.ndarray, min_clearance: float) -> Layout | None:
    """Scale `coordinates` to unit bond length; return None if an atom is within `min_clearance` of a bond."""
    bonds = [mol.GetBondWithIdx(index) for index in range(mol.GetNumBonds())]
    edges = np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds])
    bond_lengths = np.linalg.norm(coordinates[edges[:, 0]] - coordinates[edges[:, 1]], axis=1)
    coordinates = coordinates / max(float(np.median(bond_lengths)), 1e-6)
    if not compute_clearances(coordinates, edges).min() > min_clearance:
        return None
    rings = [
        (list(ring), all(mol.GetAtomWithIdx(index).GetIsAromatic() for index in ring))
        for ring in mol.GetRingInfo().AtomRings()
    ]
    Chem.Kekulize(mol)
    atoms, layout_bonds = [], []
    for index, (x, y) in enumerate(coordinates.round(2).tolist()):
        atom = mol.GetAtomWithIdx(index)
        symbol = atom.GetProp(NAME_PROPERTY) if atom.HasProp(NAME_PROPERTY) else atom.GetSymbol()
        atoms.append(Atom(x, y, symbol, atom.GetTotalNumHs(), atom.GetFormalCharge(), atom.GetIsotope()))
    for (start, end), bond in zip(edges.tolist(), bonds, strict=True):
        kind = BOND_KINDS.get(bond.GetBondDir()) or BOND_ORDERS.get(bond.GetBondType(), BondKind.SINGLE)
        layout_bonds.append((start, end, kind))
    return Layout(atoms, layout_bonds, rings)
