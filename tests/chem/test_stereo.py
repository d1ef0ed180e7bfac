"""Stereochemistry, and its consistency across the output formats."""

import cmath
import random

import pytest
from drawing_builder import (
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_bonded_label,
    draw_smiles,
)
from rdkit import Chem

from inkmol.chem import Status, Structure
from inkmol.core.drawing import BondKind

MOLECULES = [
    "C[C@H](N)C(=O)O",
    "CC(C)[C@@H]1CC[C@@H](C)C[C@H]1O",
    "C[C@H]1CC[C@@H](O)CC1",
    "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
    "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "C/C=C/C=C\\[C@H](C)Cl",
    "CC=CC/C=C/C",
    "C/C(=N\\O)c1ccccc1",
    "C[S@@](=O)c1ccccc1",
    "CN1[C@H]2CC[C@@H]1C[C@H](O)C2",
    "C1CCC/C=C/CCCCC1",
    "[2H][C@@H](C)O",
    "C[N+](C)(C)CC(=O)[O-].Cl.O",
    "O=[N+]([O-])c1ccc2[nH]ccc2c1",
    "[13CH3]C(=O)[O-].[Na+]",
]


def assert_formats_agree(structure: Structure) -> None:
    parsed = Chem.MolFromMolBlock(structure.molfile)
    assert (
        canonicalise_smiles(Chem.MolToSmiles(parsed))
        == structure.smiles
        == canonicalise_smiles(structure.smiles)
    )
    assert Chem.MolToInchi(parsed) == structure.inchi
    assert canonicalise_smiles(Chem.MolToSmiles(structure.mol)) == structure.smiles


def draw_butanol(kind: BondKind, is_reversed: bool = False, label: str = "OH") -> DrawingBuilder:
    """Draw O on top, ethyl at the lower right and methyl at the lower left: R if O is in front."""
    builder = DrawingBuilder()
    chain = [builder.add_point(0.87 * n, -0.5 * (n % 2)) for n in range(4)]
    builder.add_chain(*chain)
    ends = chain[1], builder.add_label(label, 0.87, -1.5)[0]
    builder.add_bond(*(ends[::-1] if is_reversed else ends), kind)
    return builder


def assemble_butene(
    kind: BondKind, last_position: tuple[float, float], last_kind: BondKind = BondKind.SINGLE
) -> Structure:
    builder = DrawingBuilder()
    a, b, c, d = (builder.add_point(*position) for position in ((-0.5, 0.87), (0, 0), (1, 0), last_position))
    builder.add_bond(a, b)
    builder.add_bond(b, c, kind)
    builder.add_bond(c, d, last_kind)
    return builder.to_structure()


@pytest.mark.parametrize("has_explicit_hydrogens", [False, True])
@pytest.mark.parametrize("smiles", MOLECULES)
def test_rotation_preserves_stereo_and_reflection_inverts_it(
    smiles: str, has_explicit_hydrogens: bool
) -> None:
    rng = random.Random(smiles)
    factor = cmath.rect(rng.uniform(0.2, 20), rng.uniform(0, cmath.tau))
    drawing = draw_smiles(smiles, has_explicit_hydrogens)
    rotated = assemble_structure(
        drawing.transform_points(lambda x, y: ((z := complex(x, y) * factor).real, z.imag))
    )
    assert (rotated.smiles, rotated.status) == (canonicalise_smiles(smiles), Status.OK)
    assert_formats_agree(rotated)

    mirror_image = smiles.replace("@", "@@").replace("@@@@", "@")
    structure = assemble_structure(drawing.transform_points(lambda x, y: (x, -y)))
    assert structure.smiles == canonicalise_smiles(mirror_image)


@pytest.mark.parametrize(
    ("kind", "is_reversed", "smiles"),
    [
        (BondKind.WEDGE, False, "CC[C@@H](C)O"),
        (BondKind.HASH, False, "CC[C@H](C)O"),
        (BondKind.HASH, True, "CC[C@H](C)O"),
        (BondKind.DASHED, True, "CC[C@H](C)O"),
        (BondKind.WAVY, False, "CCC(C)O"),
        (BondKind.SINGLE, False, "CCC(C)O"),
    ],
)
def test_stereo_bond_defines_configuration(kind: BondKind, is_reversed: bool, smiles: str) -> None:
    structure = draw_butanol(kind, is_reversed).to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), Status.OK)
    assert_formats_agree(structure)


def test_molfile_keeps_drawn_wedge() -> None:
    assert "  2  5  1  1" in draw_butanol(BondKind.WEDGE).to_structure().molfile


def test_wedge_to_abbreviation_defines_configuration() -> None:
    structure = draw_butanol(BondKind.WEDGE, label="OTBS").to_structure()
    assert structure.smiles == canonicalise_smiles("CC[C@@H](C)O[Si](C)(C)C(C)(C)C")
    assert_formats_agree(structure)


def test_conflicting_wedges_are_reported() -> None:
    builder = draw_butanol(BondKind.WEDGE)
    builder.bonds[0] = builder.bonds[0]._replace(start=1, end=0, kind=BondKind.HASH)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("CCC(C)O", Status.UNCERTAIN)


def test_haworth_front_edge_is_not_stereo_bond() -> None:
    builder = DrawingBuilder()
    ring = builder.add_ring(["", "", "", "", "O", ""])
    for index, (start, end, kind) in enumerate([(0, 1, "wedge"), (1, 2, "bold"), (3, 2, "wedge")]):
        builder.bonds[index] = builder.bonds[index]._replace(
            start=ring[start], end=ring[end], kind=BondKind(kind)
        )
    builder.add_bond(ring[0], builder.add_point(2, 0))
    builder.add_bond(ring[1], builder.add_label("OH", 1, 1.73)[0])
    assert builder.to_structure().smiles == canonicalise_smiles("CC1COCCC1O")


@pytest.mark.parametrize(
    ("kind", "last_position", "last_kind", "smiles"),
    [
        (BondKind.DOUBLE, (1.5, 0.87), BondKind.SINGLE, "C/C=C\\C"),
        (BondKind.DOUBLE, (1.5, -0.87), BondKind.SINGLE, "C/C=C/C"),
        (BondKind.DOUBLE, (2, 0.05), BondKind.SINGLE, "CC=CC"),
        (BondKind.DOUBLE, (1.5, 0.87), BondKind.WAVY, "CC=CC"),
        (BondKind.CROSSED, (1.5, 0.87), BondKind.SINGLE, "CC=CC"),
    ],
)
def test_double_bond_geometry_follows_layout(
    kind: BondKind, last_position: tuple[float, float], last_kind: BondKind, smiles: str
) -> None:
    structure = assemble_butene(kind, last_position, last_kind)
    assert structure.smiles == smiles
    assert_formats_agree(structure)


@pytest.mark.parametrize(
    "notation", ["~CH=CHPh", "#NOH", "~CH(OH)Ph", "~(CH2)5~", "~Ile-Thr~", "~SO2NHMe", "~COONa"]
)
def test_label_expansion_adds_no_stereo_or_overlap(notation: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert "/" not in structure.smiles and ("@" in structure.smiles) == ("Ile" in notation)
    assert_formats_agree(structure)
    distances = Chem.Get3DDistanceMatrix(structure.mol)
    assert min(distances[a, b] for a in range(len(distances)) for b in range(a)) > 0.3


def test_molfile_keeps_layout_with_y_up() -> None:
    builder = draw_butanol(BondKind.WEDGE, label="OBn")
    positions = Chem.MolFromMolBlock(builder.to_structure().molfile).GetConformer().GetPositions()
    for position, point in zip(positions[:5] - positions[0], builder.points, strict=False):
        assert tuple(position[:2]) == pytest.approx((point.x / 20, -point.y / 20), abs=0.02)
