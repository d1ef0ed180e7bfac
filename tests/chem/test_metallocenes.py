"""Haptic bonds from a metal to a whole ring, and neutral ligands."""

import pytest
from drawing_builder import DrawingBuilder, canonicalise_smiles, get_issue_codes
from rdkit import Chem

from inkmol.core.drawing import BondKind, KeypointType
from inkmol.core.issues import IssueCode
from inkmol.extract.fragments import has_multiple_molecules


def draw_metallocene(metal, *ring_sizes, is_circled=True, ligands=()):
    builder, rings = DrawingBuilder(), []
    centre = builder.add_label(metal, 0, 0)[0]
    for ring_size, y in zip(ring_sizes, (-1.8, 1.8), strict=False):
        rings.append(builder.add_ring([""] * ring_size, 0, y))
        if not is_circled:
            for bond in range(-ring_size + 1, 0, 2):
                builder.bonds[bond] = builder.bonds[bond]._replace(kind=BondKind.DOUBLE)
        builder.add_bond(
            centre, builder.add_point(0, y, KeypointType.CIRCLE if is_circled else KeypointType.VERTEX)
        )
    for ligand, y in zip(ligands, (-0.5, 0.5, 1.5), strict=False):
        builder.add_bond(centre, builder.add_label(ligand, 1.3, y)[0])
    return builder, rings


@pytest.mark.parametrize("is_circled", [True, False])
@pytest.mark.parametrize(
    ("metal", "ring_sizes", "ligands", "smiles"),
    [
        ("Fe", (5, 5), (), "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1"),
        ("Zr", (5, 5), ("Cl", "Cl"), "Cl[Zr+2]Cl.c1cc[cH-]c1.c1cc[cH-]c1"),
        ("Ti", (5,), ("Cl", "Cl", "Cl"), "Cl[Ti+](Cl)Cl.c1cc[cH-]c1"),
        ("Cr", (6, 6), (), "[Cr].c1ccccc1.c1ccccc1"),
        ("Mn", (5,), ("CO", "CO", "CO"), "[O+]#[C-]->[Mn+](<-[C-]#[O+])<-[C-]#[O+].c1cc[cH-]c1"),
    ],
)
def test_metallocene_is_written_as_ions(metal, ring_sizes, ligands, smiles, is_circled):
    structure = draw_metallocene(metal, *ring_sizes, is_circled=is_circled, ligands=ligands)[0].to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), "ok")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles
    assert not has_multiple_molecules(structure)


def test_carbonyls_in_metal_label_equal_drawn_carbonyls():
    with_drawn_carbonyls = draw_metallocene("Mn", 5, ligands=("CO",) * 3)[0].to_structure()
    assert draw_metallocene("Mn(CO)3", 5)[0].to_structure().smiles == with_drawn_carbonyls.smiles


def test_bond_towards_two_collinear_rings_is_not_ok():
    builder = DrawingBuilder()
    builder.add_bond(builder.add_label("Fe", 0, 0)[0], builder.add_point(0, 0.5))
    for y in (1.0, 2.7):
        builder.add_ring([""] * 5, 0, y)
        builder.add_point(0, y, KeypointType.CIRCLE)
    assert builder.to_structure().status != "ok"


def test_ring_charge_is_on_substituted_atom():
    builder, rings = draw_metallocene("Fe", 5, 5)
    builder.add_bond(rings[0][0], builder.add_label("CHO", 1.9, -1.8)[0])
    assert builder.to_structure().smiles == canonicalise_smiles("O=C[c-]1cccc1.[Fe+2].c1cc[cH-]c1")


def test_unexpected_metal_charge_is_uncertain():
    structure = draw_metallocene("Fe^+", 5, 5)[0].to_structure()
    assert (structure.smiles.count("[Fe+3]"), structure.status) == (1, "uncertain")


@pytest.mark.parametrize(("metal", "ring_size"), [("Sn", 6), ("Fe", 4)])
def test_unsupported_bond_from_metal_into_ring_is_uncertain(metal, ring_size):
    structure = draw_metallocene(metal, ring_size, is_circled=False, ligands=("Cl",))[0].to_structure()
    assert structure.status == "uncertain"


def test_bond_to_circle_centre_is_position_variation():
    builder = DrawingBuilder()
    builder.add_ring([""] * 6)
    builder.add_bond(builder.add_point(0, 0, KeypointType.CIRCLE), builder.add_label("Cl", 0, 1.8)[0])
    assert builder.to_structure().cxsmiles == "Cl*.c1ccccc1 |m:1:2.3.4.5.6.7|"


def shorten_metal_bonds(builder, bond_length):
    """Replace the bonds to the ring centres by bonds that end at y = ±`bond_length`, or by none if 0."""
    ends = [bond for bond in builder.bonds if bond.start == 0]
    builder.bonds = [bond for bond in builder.bonds if bond not in ends]
    for y in (-bond_length, bond_length) if bond_length else ():
        builder.add_bond(0, builder.add_point(0, y))
    return builder


FERROCENE = canonicalise_smiles("[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1")


@pytest.mark.parametrize("bond_length", [0, 0.9])
def test_bonds_to_circled_rings_may_be_short_or_absent(bond_length):
    structure = shorten_metal_bonds(draw_metallocene("Fe", 5, 5)[0], bond_length).to_structure()
    assert (structure.smiles, structure.status) == (FERROCENE, "ok")


def test_consistent_drawn_charges_are_accepted():
    builder = draw_metallocene("Fe^2^+", 5, 5)[0]
    for y in (-1.9, 1.9):
        builder.add_label("⊖", 0.25, y)
    assert (builder.to_structure().smiles, builder.to_structure().status) == (FERROCENE, "ok")


def test_metallocene_with_different_rings_is_one_molecule():
    builder, rings = draw_metallocene("Fe", 5, 5)
    for ring, text, y in zip(rings, ("CHO", "Br"), (-1.8, 1.8), strict=True):
        builder.add_bond(ring[0], builder.add_label(text, 1.9, y)[0])
    assert not has_multiple_molecules(builder.to_structure())


def draw_plus_sign_in_ring():
    builder = draw_metallocene("Fe", 5, 5)[0]
    builder.add_label("+", 0.25, -1.9)
    return builder


def draw_saturated_ligand():
    builder = draw_metallocene("Fe", 6, is_circled=False, ligands=("Cl",))[0]
    builder.bonds = [bond._replace(kind=BondKind.SINGLE) for bond in builder.bonds]
    return builder


def draw_unbonded_second_ring():
    builder = draw_metallocene("Fe", 5, 5, is_circled=False)[0]
    builder.bonds.pop()
    return builder


def draw_two_bonds_to_circle():
    builder = DrawingBuilder()
    builder.add_ring([""] * 6)
    builder.add_chain(
        builder.add_label("Cl", 0, 1.8)[0],
        builder.add_point(0, 0, KeypointType.CIRCLE),
        builder.add_label("Br", 0, -1.8)[0],
    )
    return builder


def draw_multiplied_ring():
    builder = DrawingBuilder()
    builder.add_ring([""] * 5, 2, 0)
    builder.add_bond(builder.add_label("Cl_2Zr", 0, 0, -1)[-1], builder.add_point(2, 0, KeypointType.CIRCLE))
    for x, tip_type in ((0.6, KeypointType.OPEN), (3.2, KeypointType.CLOSE)):
        builder.add_point(x, -1, tip_type)
        builder.add_point(x, 1, tip_type)
    builder.add_label("_2", 3.4, 1.1)
    return builder


def draw_carbene_complex():
    builder = DrawingBuilder()
    builder.add_bond(builder.add_ring(["", "N", "", "", "N"])[0], builder.add_label("AuCl", 1.9, 0)[0])
    return builder


@pytest.mark.parametrize(
    "draw",
    [
        draw_plus_sign_in_ring,
        draw_saturated_ligand,
        draw_unbonded_second_ring,
        draw_two_bonds_to_circle,
        draw_multiplied_ring,
        draw_carbene_complex,
        lambda: draw_metallocene("SnMe_3", 5, is_circled=False)[0],
        lambda: shorten_metal_bonds(draw_metallocene("Fe", 5, 5, is_circled=False)[0], 0),
    ],
)
def test_ambiguous_complex_is_not_ok(draw):
    assert draw().to_structure().status != "ok"


@pytest.mark.parametrize(
    ("metal", "ligand", "ligand_count", "formula"),
    [("Ni", "CO", 4, "C4NiO4"), ("W", "CO", 6, "C6O6W"), ("Pd", "PCy_3", 2, "C36H66P2Pd")],
)
def test_neutral_ligands_are_dative_without_arrows(metal, ligand, ligand_count, formula):
    builder = DrawingBuilder()
    centre = builder.add_label(metal, 0, 0)[0]
    for index in range(ligand_count):
        builder.add_bond(centre, builder.add_label(ligand, 1.5, index - ligand_count / 2)[0])
    assert (builder.to_structure().formula, builder.to_structure().status) == (formula, "ok")


@pytest.mark.parametrize("metal", ["Pd", "M"])
@pytest.mark.parametrize("tip_y", [0, 0.3, 0.6], ids=["central atom", "inside", "opening"])
def test_allyl_ligand_is_reported(metal, tip_y):
    builder = DrawingBuilder()
    centre, metal_point = builder.add_point(0, 0), builder.add_label(metal, 0, 1.6)[0]
    builder.add_chain(builder.add_point(-0.87, 0.5), centre, builder.add_point(0.87, 0.5))
    builder.add_bond(metal_point, builder.add_point(0, tip_y) if tip_y else centre)
    builder.add_bond(metal_point, builder.add_label("Cl", 0, 2.6)[0])
    assert IssueCode.HAPTIC_BOND in get_issue_codes(builder.to_structure())
