import pytest
from drawing_builder import DrawingBuilder
from rdkit import Chem

from inkmol.chem import export
from inkmol.chem.markush.placeholders import parse_placeholder_smiles, to_placeholder_smiles
from inkmol.core.drawing import BondKind


def canonicalise_placeholders(smiles):
    return to_placeholder_smiles(parse_placeholder_smiles(smiles))[0]


def canonicalise_cxsmiles(smiles):
    return export.to_cxsmiles(parse_placeholder_smiles(smiles))


@pytest.mark.parametrize("canonicalise", [canonicalise_placeholders, canonicalise_cxsmiles])
@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("[R1]CCC[R2]", "[R2]CCC[R1]", True),
        ("[R1]COC([R2])C", "[R2]COC([R1])C", False),
        ("[R1][C@]([R2])(C)O", "[R1][C@@]([R2])(C)O", False),
        ("[R1][C@]([R1])(C)O", "[R1][C@@]([R1])(C)O", True),
        ("[R1]/C([R2])=C/C", "[R1]/C([R2])=C\\C", False),
        ("C1=C[X]=CC=[Y2]1", "C1=C[X]C=C[Y2]1", False),
        ("[R]C1=C(C)C=CC=C1", "[R]c1ccccc1C", True),
        ("[X3]c1cc[nH]c1", "*C1=CNC=C1 |$X3;;;;;$|", True),
    ],
)
def test_canonical_form_distinguishes_only_different_molecules(canonicalise, first, second, is_same):
    assert (canonicalise(first) == canonicalise(second)) is is_same
    assert canonicalise(canonicalise(first)) == canonicalise(first)


@pytest.mark.parametrize("smiles", ["", " ", "C[R1", "[R1]C(C)(C)(C)C", "[R1]c1cccc1"])
def test_parse_placeholder_smiles_returns_none_if_invalid(smiles):
    assert parse_placeholder_smiles(smiles) is None


def test_stereocentre_with_two_variables_is_kept_in_cxsmiles():
    def assemble_with_bond(kind):
        builder = DrawingBuilder()
        centre = builder.add_point(0, 0)
        builder.add_bond(centre, builder.add_label("R^1", 0.5, -0.87)[0], kind)
        builder.add_bond(centre, builder.add_label("R^2", 0.5, 0.87)[0])
        builder.add_bond(centre, builder.add_label("F", -1, 0)[0])
        return builder.to_structure()

    wedged, hashed = assemble_with_bond(BondKind.WEDGE), assemble_with_bond(BondKind.HASH)
    assert {wedged.cxsmiles, hashed.cxsmiles} == {
        canonicalise_cxsmiles("F[C@H]([R1])[R2]"),
        canonicalise_cxsmiles("F[C@@H]([R1])[R2]"),
    }
    assert wedged.smiles == hashed.smiles == "*C(*)F"


def test_ring_with_variables_keeps_drawn_double_bonds():
    builder = DrawingBuilder()
    builder.add_ring(["X", "", "", "Z", "", ""])
    for index in (1, 4):
        builder.bonds[index] = builder.bonds[index]._replace(kind=BondKind.DOUBLE)
    structure = builder.to_structure()
    assert structure.cxsmiles == canonicalise_cxsmiles("[X]1C=C[Z]C=C1")
    assert Chem.MolFromMolBlock(structure.molfile) is not None
