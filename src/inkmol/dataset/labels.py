"""Derives a depiction's label from its coordinates and wedges, independently of its source SMILES."""

from typing import NamedTuple

from rdkit import Chem, rdBase

from inkmol.chem import export
from inkmol.chem.comparison import comparison_keys
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.chem.markush.variables import NAME_PROPERTY, assign_stereo, sanitise_mol
from inkmol.core.drawing import PLACEHOLDER, BondKind
from inkmol.core.molecule_layout import Layout
from inkmol.render.layout_generation import BOND_KINDS, BOND_ORDERS

BOND_TYPES = {kind: order for order, kind in BOND_ORDERS.items()}
BOND_DIRECTIONS: dict[BondKind, Chem.BondDir] = {kind: direction for direction, kind in BOND_KINDS.items()}


class Label(NamedTuple):
    """With variables, `inchi` is empty, and `smiles` is CXSMILES if they have names."""

    smiles: str
    inchi: str


def label_layout(layout: Layout) -> Label | None:
    """Return the label of the molecule that `layout` shows, as `label_depiction` does."""
    mol, conformer = Chem.RWMol(), Chem.Conformer(len(layout.atoms))
    conformer.Set3D(False)
    for index, (x, y, element, hydrogens, charge, isotope) in enumerate(layout.atoms):
        is_named = PLACEHOLDER.fullmatch(element) is not None
        atom = Chem.Atom(0) if is_named or element == "*" else Chem.Atom(element)
        if is_named:
            atom.SetProp(NAME_PROPERTY, element)
        atom.SetNumExplicitHs(hydrogens)
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(charge)
        atom.SetIsotope(isotope)
        mol.AddAtom(atom)
        conformer.SetAtomPosition(index, (x, -y, 0.0))
    for index, (start, end, kind) in enumerate(layout.bonds):
        mol.AddBond(start, end, BOND_TYPES.get(kind, Chem.BondType.SINGLE))
        mol.GetBondWithIdx(index).SetBondDir(BOND_DIRECTIONS.get(kind, Chem.BondDir.NONE))
    mol.AddConformer(conformer)
    return label_depiction(mol)


def label_depiction(mol: Chem.Mol) -> Label | None:
    """Return the label of `mol`, with stereo taken only from its 2D conformer and wedged bonds.

    Return None if the label would not parse back to the same molecule.
    """
    mol = Chem.Mol(mol)
    for atom in mol.GetAtoms():
        atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    with rdBase.BlockLogs():
        if not sanitise_mol(mol):
            return None
        Chem.AssignChiralTypesFromBondDirs(mol)
        for bond in mol.GetBonds():
            bond.SetBondDir(Chem.BondDir.NONE)
            bond.SetStereo(Chem.BondStereo.STEREONONE)
        Chem.SetDoubleBondNeighborDirections(mol, mol.GetConformer())
        mol = Chem.RemoveHs(mol, sanitize=False)
        sanitise_mol(mol)
        assign_stereo(mol)
    smiles = export.to_cxsmiles(mol)
    if "*" in smiles and (canonicalise_cxsmiles(smiles) != smiles or comparison_keys(smiles) is None):
        return None
    return Label(smiles, export.to_inchi(smiles))


def canonicalise_cxsmiles(smiles: str) -> str | None:
    """Return the canonical form of `smiles`, including variable names, or None if it is invalid."""
    mol = parse_placeholder_smiles(smiles)
    return None if mol is None else export.to_cxsmiles(mol)
