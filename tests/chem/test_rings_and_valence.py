"""Aromatic circles, attachment marks, dative bonds and valence errors."""

import random

import pytest
from drawing_builder import (
    ABBREVIATIONS,
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_bonded_label,
)
from rdkit import Chem

from inkmol.chem import Status, assemble
from inkmol.core.drawing import Bond, BondKind, Drawing, KeypointType, Point, Script
from inkmol.core.issues import Issue, IssueCode


@pytest.mark.parametrize(
    ("atoms", "smiles"),
    [
        ("C C C C C C", "c1ccccc1"),
        ("N C C C C C", "n1ccccc1"),
        ("N C N C C C", "n1cnccc1"),
        ("N C C C C", "[nH]1cccc1"),
        ("NH C N C C", "[nH]1cncc1"),
        ("S C N C C", "s1cncc1"),
        ("CH C C C C C", "c1ccccc1"),
        ("X C C C C C", "*1=CC=CC=C1"),
    ],
)
def test_aromatic_circle_is_kekulised(atoms: str, smiles: str) -> None:
    builder = DrawingBuilder()
    builder.add_ring(["" if atom == "C" else atom for atom in atoms.split()])
    builder.add_point(0, 0, KeypointType.CIRCLE)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), Status.OK)


@pytest.mark.parametrize(("circle_count", "smiles"), [(2, "c1ccc2ccccc2c1"), (1, "c1ccc2CCCCc2c1")])
def test_fused_ring_is_aromatic_only_with_its_own_circle(circle_count: int, smiles: str) -> None:
    builder = DrawingBuilder()
    ring = builder.add_ring([""] * 6)
    outer_vertices = [builder.add_point(x, y) for x, y in ((2, 0), (2.5, 0.87), (2, 1.73), (1, 1.73))]
    builder.add_chain(ring[0], *outer_vertices, ring[1])
    for x, y in [(0, 0), (1.5, 0.87)][:circle_count]:
        builder.add_point(x, y, KeypointType.CIRCLE)
    assert builder.to_structure().smiles == canonicalise_smiles(smiles)


def test_circled_ring_leaves_substituted_nitrogen_unmatched() -> None:
    builder = DrawingBuilder()
    builder.add_bond(builder.add_ring(["N", "", "N", "", ""])[0], builder.add_point(1.85, 0))
    builder.add_point(0, 0, KeypointType.CIRCLE)
    assert builder.to_structure().smiles == "Cn1ccnc1"


def test_circled_five_carbon_ring_requires_charge() -> None:
    builder = DrawingBuilder()
    builder.add_ring([""] * 5)
    builder.add_point(0, 0, KeypointType.CIRCLE)
    assert builder.to_structure().status == Status.INVALID
    builder.add_label("-", 0, 0)
    assert builder.to_structure().smiles == "c1cc[cH-]c1"


def test_attachment_mark_becomes_dummy_atom_without_stub() -> None:
    builder = DrawingBuilder()
    builder.add_chain(
        builder.add_ring([""] * 3)[0],
        builder.add_point(1.4, 0, KeypointType.ATTACHMENT),
        builder.add_point(1.8, 0),
    )
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == ("*C1CC1", Status.OK)


def test_bond_into_ring_is_position_variation() -> None:
    builder = DrawingBuilder()
    builder.add_ring([""] * 6)
    builder.add_bond(builder.add_point(0.1, 0.1), builder.add_label("Cl", 1.4, 0.8)[0])
    structure = builder.to_structure()
    assert structure.issues == (Issue(IssueCode.NEEDS_CXSMILES, ("a bond to any position of a ring",)),)


@pytest.mark.parametrize("kind", [BondKind.DOUBLE, BondKind.DATIVE])
def test_amine_oxide_is_charge_separated(kind: BondKind) -> None:
    builder = DrawingBuilder()
    nitrogen = builder.add_label("N", 0, 0)[0]
    for x, y in ((-1, 0), (0, 1), (0, -1)):
        builder.add_bond(nitrogen, builder.add_point(x, y))
    builder.add_bond(nitrogen, builder.add_label("O", 1, 0)[0], kind)
    assert builder.to_structure().smiles == "C[N+](C)(C)[O-]"


@pytest.mark.parametrize("kind", [BondKind.SINGLE, BondKind.DASHED, BondKind.DATIVE])
def test_neutral_ligand_gets_dative_bond(kind: BondKind) -> None:
    builder = DrawingBuilder()
    metal = builder.add_label("Pt", 0, 0)[0]
    for text, x, y in (("NH3", 1, 1), ("NH3", 1, -1), ("Cl", -1, 1), ("R1", -1, -1)):
        builder.add_bond(builder.add_label(text, x, y)[0], metal, kind if text == "NH3" else BondKind.SINGLE)
    structure = builder.to_structure()
    assert (structure.smiles, structure.status) == (
        canonicalise_smiles("[NH3]->[Pt](<-[NH3])(Cl)*"),
        Status.UNCERTAIN,  # SMILES does not say whether it is cis or trans
    )
    assert "R1" in structure.molfile
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


def test_assemble_reports_every_overvalent_atom() -> None:
    builder = DrawingBuilder()
    first, second = builder.add_point(0, 0), builder.add_label("F", 1, 0)[0]
    builder.add_bond(first, second, BondKind.TRIPLE)
    builder.add_bond(first, builder.add_point(-1, 0), BondKind.DOUBLE)
    assembly = builder.to_assembly()
    assert assembly.mol is None
    assert {issue.point_indices for issue in assembly.issues if issue.is_fatal} == {(first,), (second,)}


def test_assemble_propagates_confidence_to_atoms_and_bonds() -> None:
    builder = draw_bonded_label("~OMe")
    builder.points[2] = builder.points[2]._replace(confidence=0.7)
    builder.bonds[1] = builder.bonds[1]._replace(confidence=0.6)
    builder.add_bond(3, builder.add_label("H", -1, -1)[0])
    builder.bonds[-1] = builder.bonds[-1]._replace(confidence=0.8)
    assembly = builder.to_assembly()
    assert assembly.atom_confidence == (0.7, 0.7, 0.8, 1.0)
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in assembly.mol.GetBonds()]
    assert dict(zip(ends, assembly.bond_confidence, strict=True)) == {(0, 1): 0.7, (2, 0): 1.0, (2, 3): 0.6}


@pytest.mark.parametrize(("atom_count", "status"), [(1023, Status.OK), (1024, Status.INVALID)])
def test_assemble_accepts_up_to_inchi_atom_limit(atom_count: int, status: Status) -> None:
    builder = DrawingBuilder()
    builder.add_chain(*(builder.add_point(0.87 * n, n % 2 / 2) for n in range(atom_count)))
    structure = builder.to_structure()
    assert structure.status == status
    if status == Status.OK:
        assert structure.inchi
    else:
        assert (IssueCode.TOO_MANY_ATOMS, (1023,)) in [issue[:2] for issue in structure.issues]


def generate_random_drawing(seed: int) -> Drawing:
    rng = random.Random(seed)
    vocabulary = (
        "C H O N S 2 3 4 R 1 ( ) [ ] + - = ≡ . · ' * / ½ ⊕ ⊖ ? n x 0 Me Cl Na Pt Ala C6H4 p- HCl D , ;"
    )
    points, labels = [], []
    for _ in range(rng.randint(2, 14)):
        x, y = rng.randint(0, 8) * 15.0, rng.randint(0, 8) * 15.0
        if rng.random() < 0.6:
            points.append(Point(x, y, rng.choice([KeypointType.VERTEX] * 12 + list(KeypointType))))
            continue
        text = "".join(rng.choices(vocabulary.split(), k=rng.choice([1, 1, 1, 2, 2, 3, 6])))
        labels.append(tuple(range(len(points), len(points) + len(text))))
        scripts = rng.choices(list(Script), [6, 1, 1], k=len(text))
        points += [Point(x + 8 * n, y, text[n], scripts[n]) for n in range(len(text))]
    kinds = [BondKind.SINGLE] * 6 + list(BondKind)
    bonds = [Bond(*rng.sample(range(len(points)), 2), rng.choice(kinds)) for _ in range(rng.randint(1, 9))]
    return Drawing(tuple(points), tuple(bonds), tuple(labels))


def test_assemble_random_drawing_neither_raises_nor_logs(capfd: pytest.CaptureFixture[str]) -> None:
    for seed in range(400):
        drawing = generate_random_drawing(seed)
        structure = assemble_structure(drawing)
        issues = assemble(drawing, ABBREVIATIONS).issues
        assert all(index < len(drawing.points) for issue in issues for index in issue.point_indices)
        assert all(issue.point_indices for issue in issues if issue.is_fatal)
        if structure.mol is not None:
            assert structure.cxsmiles and structure.formula
            assert Chem.MolFromMolBlock(structure.molfile, sanitize=False) is not None
            assert bool(structure.inchi) == bool(structure.inchikey)
            assert len(structure.atom_confidence) == structure.mol.GetNumAtoms()
            assert len(structure.bond_confidence) == structure.mol.GetNumBonds()
            assert Chem.MolFromSmiles(structure.smiles, sanitize=False) is not None
    assert capfd.readouterr().err == ""
