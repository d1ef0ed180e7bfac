"""Draws a layout with RDKit's own renderer, whose lettering differs from that of every imitated style."""

from random import Random

import cv2
import numpy as np
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from inkmol.core.arrays import Floats, Ink
from inkmol.core.drawing import PLACEHOLDER, BondKind
from inkmol.core.molecule_layout import Layout
from inkmol.imaging.filters import compute_channel_min
from inkmol.render.layout_generation import BOND_KINDS, BOND_ORDERS

RDKIT_BOND_LENGTH = 1.5
EFFECTIVE_BOND_FRACTION = 0.92  # of the drawn length: what the default reader estimates for RDKit's images
BOND_TYPES = {kind: order for order, kind in BOND_ORDERS.items()} | {BondKind.CROSSED: Chem.BondType.DOUBLE}
BOND_DIRECTIONS = {kind: direction for direction, kind in BOND_KINDS.items()}
BOND_DIRECTIONS[BondKind.CROSSED] = Chem.BondDir.EITHERDOUBLE


def draw_with_rdkit(layout: Layout, rng: Random) -> tuple[Ink, Floats, float]:
    """Return an image of `layout`, its atoms' pixel coordinates (n × 2) and its effective bond length."""
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.prepareMolsBeforeDrawing = options.includeMetadata = options.includeRadicals = False
    if rng.random() < 0.3:
        options.scalingFactor *= rng.uniform(0.9, 1.4)
        options.baseFontSize *= rng.uniform(0.95, 1.25)
        options.bondLineWidth = rng.uniform(1, 2.5)
    drawer.DrawMolecule(_build_mol(layout))
    drawer.FinishDrawing()
    ink = ~compute_channel_min(
        cv2.imdecode(np.frombuffer(drawer.GetDrawingText(), np.uint8), cv2.IMREAD_COLOR)
    )
    points = map(drawer.GetDrawCoords, range(len(layout.atoms)))
    xy = np.array([(point.x, point.y) for point in points], np.float32)
    bond_length = np.ptp(xy, axis=0).max() / np.ptp([atom[:2] for atom in layout.atoms], axis=0).max()
    return ink, xy, float(bond_length) * EFFECTIVE_BOND_FRACTION


def _build_mol(layout: Layout) -> Chem.Mol:
    mol, conformer = Chem.RWMol(), Chem.Conformer(len(layout.atoms))
    conformer.Set3D(False)
    for index, (x, y, element, hydrogens, charge, isotope) in enumerate(layout.atoms):
        is_variable = PLACEHOLDER.fullmatch(element)
        atom = Chem.Atom("*" if is_variable else element)
        if is_variable:
            atom.SetProp("atomLabel", element)
        atom.SetNumExplicitHs(hydrogens)
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(charge)
        atom.SetIsotope(isotope)
        mol.AddAtom(atom)
        conformer.SetAtomPosition(index, (x * RDKIT_BOND_LENGTH, -y * RDKIT_BOND_LENGTH, 0.0))
    for index, (start, end, kind) in enumerate(layout.bonds):
        mol.AddBond(start, end, BOND_TYPES.get(kind, Chem.BondType.SINGLE))
        if kind in BOND_DIRECTIONS:
            mol.GetBondWithIdx(index).SetBondDir(BOND_DIRECTIONS[kind])
    mol.AddConformer(conformer)
    mol.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(mol)
    return mol
