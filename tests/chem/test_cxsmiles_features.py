"""Repeat units, position variation, and racemic or relative stereo."""

import cmath
import pickle
from random import Random

import pytest
from drawing_builder import (
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_bonded_label,
    draw_smiles,
    get_issue_codes,
)
from rdkit import Chem

from inkmol import Status
from inkmol.chem.comparison import comparison_keys
from inkmol.chem.export import to_cxsmiles
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.issues import IssueCode
from inkmol.evaluate import judge
from inkmol.extract.captions import parse_compound_label
from inkmol.extract.false_positives import is_false_positive


def canonicalise_cxsmiles(text):
    return to_cxsmiles(parse_placeholder_smiles(text))


def draw_chain(*atoms):
    builder = DrawingBuilder()
    positions = [(0.87 * n, 0.5 * (n % 2)) for n in range(len(atoms))]
    builder.add_chain(
        *(
            builder.add_label(atom, *position)[0] if atom else builder.add_point(*position)
            for atom, position in zip(atoms, positions, strict=True)
        )
    )
    return builder


def add_repeat_brackets(builder, first, last, count):
    for x, tip_type in ((0.87 * (first - 0.5), KeypointType.OPEN), (0.87 * (last + 0.5), KeypointType.CLOSE)):
        builder.add_point(x, -0.2, tip_type)
        builder.add_point(x, 0.7, tip_type)
    if count:
        builder.add_label(count, x + 0.2, 0.95)
    return builder


def test_molfile_has_bracket_across_each_bond_of_repeat_unit():
    structure = add_repeat_brackets(draw_chain("Cl", "", "", "O", "", "Br"), 2, 3, "n").to_structure()
    mol = Chem.MolFromMolBlock(structure.molfile)
    (group,) = Chem.GetMolSubstanceGroups(mol)
    xs = sorted(mol.GetConformer().GetPositions()[:, 0])
    centres = sorted((first.x + second.x) / 2 for first, second, _ in group.GetBrackets())
    assert centres == pytest.approx([(xs[1] + xs[2]) / 2, (xs[3] + xs[4]) / 2], abs=0.01)


def draw_benzene_with_variation(text, inner_end=0.1 + 0.05j):
    builder = DrawingBuilder()
    ring = builder.add_ring([""] * 6)
    builder.bonds[::2] = [bond._replace(kind=BondKind.DOUBLE) for bond in builder.bonds[::2]]
    builder.add_bond(ring[3], builder.add_label("F", -2, 0)[0])
    builder.add_bond(builder.add_point(inner_end.real, inner_end.imag), builder.add_label(text, 1.5, 0.87)[0])
    return builder


FEATURE_CASES = [
    (add_repeat_brackets(draw_chain("Cl", "", "", "", "F"), 2, 2, "_n"), "ClCCCF |Sg:n:2:n:ht|"),
    (
        add_repeat_brackets(draw_chain("Cl", "", "", "O", "", "F"), 1, 3, "_1_-_3"),
        "ClCCOCF |Sg:n:1,2,3:1-3:ht|",
    ),
    (add_repeat_brackets(draw_chain("", "", "", "O", ""), 1, 3, "_n"), "*CCO* |Sg:n:1,2,3:n:ht|"),
    (
        add_repeat_brackets(
            add_repeat_brackets(draw_chain("F", "", "O", "", "S", "", "I"), 1, 2, "_m"), 4, 5, "_p"
        ),
        "FCOCSCI |Sg:n:1,2:m:ht,Sg:n:4,5:p:ht|",
    ),
    (draw_bonded_label("~(CH_2)_n~"), "CCCCCC |Sg:n:2:n:ht|"),
    (draw_bonded_label("~O(CH_2CH_2O)_mCH_3"), "CCOCCOC |Sg:n:3,4,5:m:ht|"),
    (draw_benzene_with_variation("Cl"), "*Cl.Fc1ccccc1 |m:0:4.5.6.7.8|"),
    (draw_benzene_with_variation("R^1"), "**.Fc1ccccc1 |$;R1;;;;;;;$,m:0:4.5.6.7.8|"),
    (draw_benzene_with_variation("(R^1)_n"), "**.Fc1ccccc1 |$;R1;;;;;;;$,m:0:4.5.6.7.8,Sg:n:1:n:ht|"),
    (draw_benzene_with_variation("(CH_3)_2"), "*C.Fc1ccccc1 |m:0:4.5.6.7.8,Sg:n:1:2:ht|"),
]


@pytest.mark.parametrize(("builder", "expected"), FEATURE_CASES, ids=[text for _, text in FEATURE_CASES])
def test_feature_is_exported_and_makes_structure_uncertain(builder, expected):
    structure = pickle.loads(pickle.dumps(builder.to_structure()))
    assert builder.to_assembly().issues == ()
    assert structure.cxsmiles == canonicalise_cxsmiles(expected) == canonicalise_cxsmiles(structure.cxsmiles)
    assert (structure.status, structure.inchi, structure.mol_weight) == (Status.UNCERTAIN, "", None)
    assert IssueCode.NEEDS_CXSMILES in get_issue_codes(structure)
    assert structure.molfile.count("SRU") == expected.count("Sg:")
    assert structure.molfile.count("ENDPTS=(5 ") == expected.count("m:0:")


@pytest.mark.parametrize("text", [text for _, text in FEATURE_CASES])
def test_cxsmiles_is_independent_of_point_order(text):
    drawing, rng = (
        next(builder for builder, expected in FEATURE_CASES if expected == text).to_drawing(),
        Random(0),
    )
    for _ in range(5):
        order = rng.sample(range(len(drawing.points)), len(drawing.points))
        bonds = [
            bond._replace(start=order.index(bond.start), end=order.index(bond.end)) for bond in drawing.bonds
        ]
        labels = tuple(tuple(map(order.index, label)) for label in drawing.labels)
        shuffled = Drawing(
            tuple(drawing.points[n] for n in order), tuple(rng.sample(bonds, len(bonds))), labels
        )
        assert assemble_structure(shuffled).cxsmiles == canonicalise_cxsmiles(text)


@pytest.mark.parametrize("degrees", [0, 20, -30, 60, 90])
def test_brackets_are_detected_at_any_rotation(degrees):
    drawing = add_repeat_brackets(draw_chain("", "", "", "", "", ""), 2, 2, "4").to_drawing()
    rotated = drawing.transform_points(
        lambda x, y: ((position := complex(x, y) * cmath.rect(1, degrees / 57.3)).real, position.imag)
    )
    assert assemble_structure(rotated).smiles == "C" * 9


def test_repeat_with_numeric_count_is_expanded():
    structure = add_repeat_brackets(draw_chain("Cl", "", "", "O", "", "F"), 1, 3, "_3").to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles("ClCCOCCOCCOCF"), Status.OK)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles
    assert len(structure.atom_confidence) == structure.mol.GetNumAtoms()


def test_repeat_with_wedge_is_not_expanded():
    builder = add_repeat_brackets(draw_chain("Cl", "", "", "O", "", "F"), 1, 3, "_3")
    builder.add_bond(builder.bonds[2].start, builder.add_point(1.74, -1), BondKind.WEDGE)
    assert builder.to_structure().cxsmiles.endswith(":3:ht|")


def test_letter_sized_brackets_define_repeat():
    builder = draw_chain("Cl", "", "", "", "F")
    builder.add_label("(", 1.4, 0.2)
    builder.add_label(")_n", 2.1, 0.2)
    assert builder.to_structure().cxsmiles == canonicalise_cxsmiles("ClCCCF |Sg:n:2:n:ht|")


def test_unpaired_bracket_and_repeated_substituent_are_reported():
    builder = add_repeat_brackets(draw_chain("Cl", "", "", "", "F"), 2, 2, "")
    del builder.points[-2:]
    assert IssueCode.UNPAIRED_BRACKET in get_issue_codes(builder.to_structure())
    assert IssueCode.NONLINEAR_REPEAT in get_issue_codes(draw_bonded_label("~(R^1)_n").to_structure())


def assemble_annotated_alcohol(*annotations):
    """`annotations` are (text, index of the adjacent atom); the index None makes a caption."""
    drawing, builder = draw_smiles("C[C@H](O)C[C@@H](F)CC"), DrawingBuilder()
    builder.points, builder.bonds, builder.labels = map(list, (drawing.points, drawing.bonds, drawing.labels))
    for text, atom in annotations:
        x, y = (0, 4) if atom is None else (drawing.points[atom].x / 30, drawing.points[atom].y / 30 + 0.3)
        builder.add_label(text, x, y)
    return builder.to_structure()


@pytest.mark.parametrize(
    ("annotations", "groups"),
    [
        *(
            ([(text, None)], "&1:1,4")
            for text in (
                "rac",
                "(±)-3a",
                "rac-12",
                "(racemic)",
                "(+/-)",
                "ANDEnantiomer",
                "transracemic",
                "(2RS,4SR)",
                "dl-3",
            )
        ),
        *(([(text, None)], "o1:1,4") for text in ("rel", "rel-(1R,3S)-7")),
        ([("&1", 1), ("or1", 5)], "&1:1,o1:4"),
        ([("&1", 1), ("&2", 5)], "&1:1,&2:4"),
        ([("abs", 1), ("rac", None)], "a:1,&1:4"),
    ],
)
def test_stereo_annotation_becomes_stereo_group(annotations, groups):
    structure = assemble_annotated_alcohol(*annotations)
    assert structure.cxsmiles == canonicalise_cxsmiles(f"C[C@H](O)C[C@@H](F)CC |{groups}|")
    assert structure.status is Status.UNCERTAIN
    assert len(Chem.MolFromMolBlock(structure.molfile).GetStereoGroups()) == groups.count(":")


@pytest.mark.parametrize("text", ["trace", "release", "anthracene", "Structure", "(+)-3", "92±2%"])
def test_other_caption_keeps_stereo_absolute(text):
    structure = assemble_annotated_alcohol((text, None))
    assert (structure.cxsmiles, structure.status) == (assemble_annotated_alcohol().smiles, Status.OK)
    assert assemble_annotated_alcohol().apply_label(text).status is Status.OK


def test_apply_label_with_racemic_prefix_adds_stereo_group():
    assert (
        assemble_annotated_alcohol().apply_label("(±)-12").cxsmiles
        == assemble_annotated_alcohol(("rac", None)).cxsmiles
    )
    assert assemble_structure(draw_smiles("CCO")).apply_label("rac-1").status is Status.OK


def test_judge_named_compares_repeat_count_and_atoms():
    expected_keys = comparison_keys("*CCCF |$R1;;;;$,Sg:n:2:n:ht|")
    assert judge("FCCC* |$;;;;R1$,Sg:n:2:n:ht|", expected_keys).named
    for wrong_extension in ("|$R1;;;;$|", "|$R1;;;;$,Sg:n:2:m:ht|", "|$R1;;;;$,Sg:n:1,2:n:ht|"):
        result = judge(f"*CCCF {wrong_extension}", expected_keys)
        assert (result.exact, result.named) == (True, False)


def test_brackets_that_graze_terminal_bonds_are_multiplier():
    builder = draw_chain("", "", "N", "", "")
    for x, tip_type in ((0.05, KeypointType.OPEN), (3.43, KeypointType.CLOSE)):
        builder.add_point(x, -1.2, tip_type)
        builder.add_point(x, 1.7, tip_type)
    builder.add_label("_2", 3.7, 1.8)
    assert builder.to_structure().smiles == "CCNCC.CCNCC"


@pytest.mark.parametrize(
    ("count", "annotation", "x", "y"), [("_n_+_1", "3", 2.3, -0.45), ("", "12", 2.3, 1.4)]
)
def test_nearby_number_is_not_used_as_repeat_count(count, annotation, x, y):
    builder = add_repeat_brackets(draw_chain("Cl", "", "", "", "F"), 2, 2, count)
    builder.add_label(annotation, x, y)
    assert builder.to_structure().cxsmiles == canonicalise_cxsmiles("ClCCCF |Sg:n:2:n:ht|")
    assert IssueCode.AMBIGUOUS_REPEAT_COUNT in get_issue_codes(builder.to_structure())


@pytest.mark.parametrize("text", ["~N((CH_2)_nOH)_2", "~((CH_2)_nO)_m~"])
def test_nested_repeat_count_is_unsupported(text):
    assert any(issue.is_unsupported for issue in draw_bonded_label(text).to_structure().issues)


@pytest.mark.parametrize(
    "caption", ["(+/-)-12", "(±)-trans-3a", "rac 12", "12 (rac)", "rel-12", "rac-Compound 4"]
)
def test_compound_label_keeps_stereo_prefix(caption):
    assert assemble_annotated_alcohol().apply_label(parse_compound_label(caption)).mol.GetStereoGroups()


def test_small_polymer_and_molecule_touching_ink_are_not_false_positives():
    assert not is_false_positive(add_repeat_brackets(draw_chain("", "", "", ""), 1, 2, "_n").to_structure())
    structure = assemble_structure(draw_smiles("C1CCCC1"))
    assert not is_false_positive(structure.mark_uncertain(IssueCode.TOUCHING_INK))


def draw_bracketed_branch(centre, count):
    builder = draw_chain(centre, "O", "", "")
    return add_repeat_brackets(builder, 1, 3.3, count)


@pytest.mark.parametrize(
    ("centre", "count", "smiles"), [("P", "_3", "CCOP(OCC)OCC"), ("Si", "_4", "CCO[Si](OCC)(OCC)OCC")]
)
def test_bracketed_branch_is_multiplied(centre, count, smiles):
    structure = draw_bracketed_branch(centre, count).to_structure()
    assert (structure.smiles, structure.status) == (smiles, Status.OK)


@pytest.mark.parametrize(
    ("centre", "count"), [("P", "_n"), ("Cl", "_3"), ("Si", "_3"), ("O", "_3"), ("P", ""), ("", "_2")]
)
def test_branch_count_that_leaves_valence_incomplete_is_uncertain(centre, count):
    assert draw_bracketed_branch(centre, count).to_structure().status == Status.UNCERTAIN


def test_double_prime_equals_two_primes():
    assert (
        draw_bonded_label('~OR"').to_structure().cxsmiles
        == draw_bonded_label("~OR''").to_structure().cxsmiles
    )
