"""Parses the text that a sequence model generates."""

from rdkit import Chem, rdBase

from inkmol.chem import Assembly
from inkmol.chem.export import to_numbered_inchi
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.issues import Issue, IssueCode
from inkmol.recognise.sequence.notation.bond_orders import assign_bond_orders, complete_hydrogens
from inkmol.recognise.sequence.notation.drawn_inchi import Skeleton, parse_skeleton
from inkmol.recognise.sequence.notation.inline_inchi import InlineLayers, parse_inline_layers
from inkmol.recognise.sequence.notation.tokens import Notation, Tokeniser


def parse_sequence(text: str, notation: Notation, *, drawing_order: bool) -> Assembly:
    """Parse `text` in `notation`. An InChI may be numbered in `drawing_order`.

    The atoms keep the order of `text`. An invalid text gives the fatal issue INVALID_SEQUENCE.
    """
    with rdBase.BlockLogs():
        if notation == "smiles":
            assembly = Assembly(parse_placeholder_smiles(text))
        elif notation == "inchi-inline":
            assembly = _parse_inline_inchi(text)
        else:
            assembly = _parse_drawn_inchi(text) if drawing_order else _parse_standard_inchi(text)
    return assembly if assembly.mol else Assembly(issues=(Issue(IssueCode.INVALID_SEQUENCE, (text,)),))


def _parse_standard_inchi(text: str) -> Assembly:
    """The InChI library silently ignores some errors, so `text` must also survive a round trip."""
    try:
        mol = Chem.rdinchi.InchiToMol(text, True, True)[0]
    except (ValueError, RuntimeError):
        return Assembly()
    return Assembly(mol if mol and to_numbered_inchi(mol)[0] == text else None)


def _parse_drawn_inchi(text: str) -> Assembly:
    if not (skeleton := parse_skeleton(text)) or not (mol := _build_mol(skeleton)):
        return Assembly()
    matches_formula = sum(skeleton.hydrogen_counts) == skeleton.formula_hydrogen_count
    return Assembly(mol, () if matches_formula else (Issue(IssueCode.FORMULA_MISMATCH),))


def _parse_inline_inchi(text: str) -> Assembly:
    layers = parse_inline_layers(Tokeniser("inchi-inline").split(text))
    if layers is None:
        return Assembly()
    issues = () if (mol := _build_mol(layers.skeleton)) else (Issue(IssueCode.ADDED_HYDROGENS),)
    if not (mol := mol or _build_mol(complete_hydrogens(layers.skeleton))):
        return Assembly()
    for index, isotope in layers.isotopes.items():
        mol.GetAtomWithIdx(index).SetIsotope(isotope)
    _apply_parities(mol, layers)
    return Assembly(Chem.RemoveHs(mol), issues)


def _apply_parities(mol: Chem.Mol, layers: InlineLayers) -> None:
    """Set the stereochemistry of `mol` from `layers`, and drop any that is not stereogenic."""
    tags = Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW
    for index, is_anticlockwise in layers.is_anticlockwise.items():
        mol.GetAtomWithIdx(index).SetChiralTag(tags[is_anticlockwise])
    for index, is_trans in layers.is_trans.items():
        for bond in mol.GetAtomWithIdx(index).GetBonds():
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            neighbours = ({atom.GetIdx() for atom in mol.GetAtomWithIdx(end).GetNeighbors()} for end in ends)
            substituents = [indices.difference(ends) for indices in neighbours]
            if bond.GetBondType() == Chem.BondType.DOUBLE and ends[1] == index and all(substituents):
                bond.SetStereoAtoms(*map(min, substituents))
                bond.SetStereo(Chem.BondStereo.STEREOTRANS if is_trans else Chem.BondStereo.STEREOCIS)
    Chem.SetDoubleBondNeighborDirections(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)


def _build_mol(skeleton: Skeleton) -> Chem.Mol | None:
    """Return `skeleton` with bond orders, or None if none satisfy its valences."""
    if not (orders := assign_bond_orders(skeleton)):
        return None
    mol = Chem.RWMol()
    try:
        for element, hydrogen_count in zip(skeleton.elements, skeleton.hydrogen_counts, strict=True):
            atom = Chem.Atom(element)
            atom.SetNumExplicitHs(hydrogen_count)
            mol.AddAtom(atom)
        for (start, end), order in zip(skeleton.bonds, orders, strict=True):
            mol.AddBond(start, end, Chem.BondType.values[order])
        Chem.SanitizeMol(mol)
    except (ValueError, RuntimeError):
        return None
    return mol.GetMol()
