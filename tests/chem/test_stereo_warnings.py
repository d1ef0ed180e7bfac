"""Stereochemistry that plain SMILES loses: chiral axes, highlights, unused wedges, marks and metals."""

from dataclasses import replace

import pytest
from drawing_builder import assemble_structure, draw_smiles, get_issue_codes
from rdkit import Chem

from inkmol.core.drawing import Bond, BondKind, Point
from inkmol.core.issues import IssueCode

BINOL = "c1(c(O)ccc2ccccc12)-c1c(O)ccc2ccccc12"  # the axis joins atoms 0 and 11
WEDGE, HASH, BOLD, DASHED = BondKind.WEDGE, BondKind.HASH, BondKind.BOLD, BondKind.DASHED


def draw_with_bonds(smiles, *bonds):
    """Draw `smiles`, with each (start atom, end atom, kind) of `bonds` in place of a single bond."""
    drawing = draw_smiles(smiles)
    points = sorted(drawing.get_bonded_points())
    new_bonds = {frozenset((points[a], points[b])): Bond(points[a], points[b], kind) for a, b, kind in bonds}
    assert all(bond.kind is BondKind.SINGLE for bond in drawing.bonds if frozenset(bond[:2]) in new_bonds)
    return replace(drawing, bonds=tuple(new_bonds.get(frozenset(bond[:2]), bond) for bond in drawing.bonds))


def find_single_ring_bond(atom):
    mol = Chem.MolFromSmiles(BINOL)
    Chem.Kekulize(mol)
    bonds = mol.GetAtomWithIdx(atom).GetBonds()
    return atom, next(b.GetOtherAtomIdx(atom) for b in bonds if b.IsInRing() and b.GetBondTypeAsDouble() == 1)


@pytest.mark.parametrize("kind", [WEDGE, HASH, BOLD])
@pytest.mark.parametrize("atom", [0, 11])
def test_biaryl_axis_agrees_with_rdkit_in_molfile_and_cxsmiles(atom, kind):
    start, end = find_single_ring_bond(atom)
    structure = assemble_structure(draw_with_bonds(BINOL, (start, end, kind)))
    assert (structure.status, get_issue_codes(structure)) == ("uncertain", [IssueCode.NEEDS_CXSMILES])

    flat_molfile = assemble_structure(draw_with_bonds(BINOL, (start, end, BondKind.SINGLE))).molfile
    expected = Chem.MolFromMolBlock(flat_molfile, sanitize=False)
    Chem.Kekulize(reference := Chem.MolFromSmiles(BINOL), clearAromaticFlags=True)
    lines = flat_molfile.splitlines()[: 4 + expected.GetNumAtoms()]
    for bond in reference.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        first, second, code = (
            (start, end, 6 if kind is HASH else 1) if set(ends) == {start, end} else (*ends, 0)
        )
        lines.append(f"{first + 1:3}{second + 1:3}{int(bond.GetBondTypeAsDouble()):3}{code:3}")
    expected = Chem.MolFromMolBlock("\n".join([*lines, "M  END"]))
    parsed = Chem.MolFromMolBlock(structure.molfile), Chem.MolFromSmiles(structure.cxsmiles)
    assert {write_axis(mol) for mol in parsed} == {write_axis(expected)}
    assert "|w" in write_axis(expected)


def write_axis(mol):
    return Chem.MolToCXSmiles(mol, Chem.SmilesWriteParams(), Chem.CXSmilesFields.CX_BOND_ATROPISOMER)


@pytest.mark.parametrize(
    ("smiles", "bonds", "codes"),
    [
        ("CC(Cl)=C=C(C)F", [(1, 0, WEDGE), (1, 2, HASH)], [IssueCode.AXIAL_CHIRALITY]),
        (BINOL, [(0, 11, WEDGE)], [IssueCode.AXIAL_CHIRALITY]),
        (BINOL, [(0, 11, BOLD)], []),
        ("CCC(C)c1ccncc1", [(2, 4, BOLD)], [IssueCode.AMBIGUOUS_BOLD_BOND]),
        ("CN1CCCC1c1ccccc1", [(5, 6, BOLD)], [IssueCode.AMBIGUOUS_BOLD_BOND]),
        ("CC1CCC(O)CO1", [(1, 2, BOLD)], [IssueCode.AMBIGUOUS_BOLD_BOND]),
        ("CCCc1ccccc1", [(2, 3, BOLD)], []),
        ("CCC(C)O", [(4, 2, WEDGE)], [IssueCode.UNUSED_STEREO_BOND]),
        ("CC(C)O", [(1, 3, WEDGE)], [IssueCode.UNUSED_STEREO_BOND]),
        ("CC1(C)CCCO1", [(1, 0, WEDGE), (1, 2, HASH)], []),
        ("C1CCCOC1", [(0, 1, WEDGE)], []),
        ("[NH3]->[Pt](<-[NH3])(Cl)Cl", [], [IssueCode.METAL_GEOMETRY]),
        ("[NH3]->[Pt-](Cl)(Cl)Cl", [], []),
        ("Cl[Pt]1(Cl)<-[NH2]CC[NH2]->1", [], []),
        ("Cl[Ti](Cl)(OC)OC", [], []),
    ],
)
def test_drawn_stereo_is_reported_only_if_lost(smiles, bonds, codes):
    structure = assemble_structure(draw_with_bonds(smiles, *bonds))
    assert "@" not in structure.smiles and get_issue_codes(structure) == codes


@pytest.mark.parametrize(
    ("smiles", "bonds"), [("OCC1CCCN1", [(2, 1, BOLD)]), ("OC(C)C(C)N", [(1, 0, BOLD), (3, 5, DASHED)])]
)
def test_bold_bond_means_up_at_ring_or_beside_dashed_bond(smiles, bonds):
    structure = assemble_structure(draw_with_bonds(smiles, *bonds))
    wedges = [(start, end, WEDGE if kind is BOLD else HASH) for start, end, kind in bonds]
    assert structure.status == "ok" and "@" in structure.smiles
    assert structure.smiles == assemble_structure(draw_with_bonds(smiles, *wedges)).smiles


def mark_butanol(smiles, text):
    drawing = draw_smiles(smiles)
    centre, count = drawing.points[2], len(drawing.points)
    characters = tuple(
        Point(centre.x + 6 * index, centre.y + 10, symbol) for index, symbol in enumerate(text)
    )
    labels = (*drawing.labels, tuple(range(count, count + len(text))))
    return assemble_structure(replace(drawing, points=drawing.points + characters, labels=labels))


@pytest.mark.parametrize("text", ["*S", "(*R)", "R*", "(S*)"])
def test_starred_descriptor_makes_stereo_relative(text):
    structure = mark_butanol("CC[C@H](C)O", text)
    assert structure.status == "uncertain" and "|o1:" in structure.cxsmiles


@pytest.mark.parametrize("text", ["*S", "(R)", "*", "&1"])
def test_mark_at_centre_without_wedge_is_reported(text):
    assert mark_butanol("CCC(C)O", text).status == "uncertain"


def test_wedge_at_variable_is_reported_and_defines_no_centre():
    drawing = draw_smiles("C[Si@](F)(Cl)O")
    points = tuple(p._replace(symbol={"S": "X", "i": "1"}.get(p.symbol, p.symbol)) for p in drawing.points)
    structure = assemble_structure(replace(drawing, points=points))
    assert "@" not in structure.cxsmiles
    assert get_issue_codes(structure) == [IssueCode.UNUSED_STEREO_BOND]
