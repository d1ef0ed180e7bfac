"""Haworth and Fischer projections and chair conformations. The expected molecules are PubChem's."""

from dataclasses import replace

import pytest
from drawing_builder import (
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_smiles,
    get_issue_codes,
)
from indigo import Indigo
from rdkit import Chem

from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

BETA_GLUCOSE = "C([C@@H]1[C@H]([C@@H]([C@H]([C@@H](O1)O)O)O)O)O"
ALPHA_GLUCOSE = "C([C@@H]1[C@H]([C@@H]([C@H]([C@H](O1)O)O)O)O)O"
BETA_RIBOSE = "C([C@@H]1[C@H]([C@H]([C@@H](O1)O)O)O)O"
UP, DOWN = -0.7j, 0.7j
# Ring vertices: the oxygen, then the carbons from the anomeric one.
PYRANOSE = (0.6 - 0.9j, 1.3, 0.6 + 0.9j, -0.6 + 0.9j, -1.3, -0.6 - 0.9j)
FURANOSE = (-0.6j, 1.2, 0.7 + 0.9j, -0.7 + 0.9j, -1.2)
CHAIR = (1.93, 2.43 + 0.87j, 1.47 + 0.61j, 0.5 + 0.87j, 0, 0.97 + 0.26j)
EQUATORIAL = (0.97 - 0.26j, 0.5 + 0.87j, -0.97 - 0.26j, -0.97 + 0.26j, -0.5 - 0.87j)


def draw_sugar(vertices, substituent_vectors, *, has_bold_front=False, has_hydrogens=False):
    builder = DrawingBuilder()
    ring = [builder.add_label("O", vertices[0].real, vertices[0].imag)[0]]
    ring += [builder.add_point(position.real, position.imag) for position in vertices[1:]]
    builder.add_chain(*ring, ring[0])
    if has_bold_front:
        del builder.bonds[1:4]
        for start, end, kind in ((1, 2, BondKind.WEDGE), (2, 3, BondKind.BOLD), (4, 3, BondKind.WEDGE)):
            builder.add_bond(ring[start], ring[end], kind)
    for atom, position, vector in zip(ring[1:], vertices[1:], substituent_vectors, strict=True):
        text = "CH_2OH" if atom == ring[-1] else "OH"
        end, opposite = position + vector, position - vector
        builder.add_bond(atom, builder.add_label(text, end.real, end.imag)[0])
        if has_hydrogens:
            builder.add_bond(atom, builder.add_label("H", opposite.real, opposite.imag)[0])
    return builder


@pytest.mark.parametrize("options", [{}, {"has_bold_front": True}, {"has_hydrogens": True}])
@pytest.mark.parametrize(
    ("vertices", "substituent_vectors", "smiles"),
    [
        (PYRANOSE, (UP, DOWN, UP, DOWN, UP), BETA_GLUCOSE),
        (PYRANOSE, (DOWN, DOWN, UP, DOWN, UP), ALPHA_GLUCOSE),
        (FURANOSE, (UP, DOWN, DOWN, UP), BETA_RIBOSE),
    ],
)
def test_haworth_projection_defines_stereo(vertices, substituent_vectors, smiles, options):
    structure = draw_sugar(vertices, substituent_vectors, **options).to_structure()
    assert read_with_indigo(structure.molfile) == structure.smiles
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), "ok")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


@pytest.mark.parametrize(
    ("anomeric_vector", "smiles"), [(EQUATORIAL[0], BETA_GLUCOSE), (DOWN, ALPHA_GLUCOSE)]
)
def test_chair_defines_stereo_and_reflection_inverts_it(anomeric_vector, smiles):
    drawing = draw_sugar(CHAIR, (anomeric_vector, *EQUATORIAL[1:])).to_drawing()
    assert assemble_structure(drawing).smiles == canonicalise_smiles(smiles)
    mirrored = smiles.replace("@@", "!").replace("@", "@@").replace("!", "@")
    structure = assemble_structure(drawing.transform_points(lambda x, y: (-x, y)))
    assert structure.smiles == canonicalise_smiles(mirrored)


@pytest.mark.parametrize(
    "smiles", ["OCC1OC(O)C(O)C(O)C1O", "OCC1OC(O)C(O)C1O", "OCC1(C)OC(C)(O)C(C)(O)C1(C)O"]
)
def test_flat_ring_has_no_stereo_at_any_rotation(smiles):
    for degrees in range(0, 360, 3):
        structure = assemble_structure(rotate_drawing(draw_smiles(smiles), degrees))
        assert structure.smiles == canonicalise_smiles(smiles)


def rotate_drawing(drawing, degrees):
    return drawing.transform_points(
        lambda x, y: ((position := complex(x, y) * 1j ** (degrees / 90)).real, position.imag)
    )


@pytest.mark.parametrize("degrees", range(0, 360, 15))
@pytest.mark.parametrize(
    ("vertices", "substituent_vectors"),
    [(PYRANOSE, (DOWN, DOWN, UP, DOWN, UP)), (CHAIR, (DOWN, *EQUATORIAL[1:]))],
)
def test_bold_edges_define_front_at_any_rotation(vertices, substituent_vectors, degrees):
    drawing = draw_sugar(vertices, substituent_vectors, has_bold_front=True).to_drawing()
    assert assemble_structure(rotate_drawing(drawing, degrees)).smiles == canonicalise_smiles(ALPHA_GLUCOSE)


@pytest.mark.parametrize("degrees", range(-35, 40, 10))
def test_tilted_chair_keeps_anomer(degrees):
    drawing = rotate_drawing(draw_sugar(CHAIR, (DOWN, *EQUATORIAL[1:])).to_drawing(), degrees)
    assert assemble_structure(drawing).smiles == canonicalise_smiles(ALPHA_GLUCOSE)


def test_horizontal_substituent_is_reported():
    structure = draw_sugar(PYRANOSE, (1, DOWN, UP, DOWN, UP)).to_structure()
    assert IssueCode.AMBIGUOUS_PROJECTION in get_issue_codes(structure)


def test_flat_ring_with_drawn_hydrogens_has_no_stereo():
    drawing = draw_smiles(BETA_GLUCOSE, has_explicit_hydrogens=True)
    flat = replace(drawing, bonds=tuple(bond._replace(kind=BondKind.SINGLE) for bond in drawing.bonds))
    assert not any(
        "@" in assemble_structure(rotate_drawing(flat, degrees)).smiles for degrees in range(0, 360, 5)
    )


def read_with_indigo(molfile):
    return canonicalise_smiles(Indigo().loadMolecule(molfile).smiles().split()[0])


def draw_chair(substituents, heteroatom=""):
    """Draw CHAIR with the {vertex index: (label, vector)} `substituents`, and `heteroatom` at vertex 0."""
    builder = DrawingBuilder()
    ring = [
        builder.add_label(heteroatom, z.real, z.imag)[0]
        if heteroatom and not index
        else builder.add_point(z.real, z.imag)
        for index, z in enumerate(CHAIR)
    ]
    builder.add_chain(*ring, ring[0])
    for index, (text, vector) in substituents.items():
        end = CHAIR[index] + vector
        builder.add_bond(ring[index], builder.add_label(text, end.real, end.imag)[0])
    return builder.to_structure()


@pytest.mark.parametrize(
    ("substituents", "heteroatom", "smiles"),
    [
        ({1: ("OH", EQUATORIAL[0]), 4: ("Me", EQUATORIAL[3])}, "", "O[C@H]1CC[C@H](C)CC1"),  # trans
        ({1: ("OH", DOWN), 4: ("Me", EQUATORIAL[3])}, "", "O[C@H]1CC[C@@H](C)CC1"),
        ({1: ("Cl", EQUATORIAL[0]), 2: ("Cl", EQUATORIAL[1])}, "", "Cl[C@@H]1CCCC[C@H]1Cl"),
        ({5: ("CH_2OH", EQUATORIAL[4])}, "NH", "OC[C@@H]1CCCCN1"),
        ({1: ("OH", 0.7 + 0.7j)}, "", "OC1CCCCC1"),
    ],
)
def test_substituted_chair_defines_stereo(substituents, heteroatom, smiles):
    structure = draw_chair(substituents, heteroatom)
    assert read_with_indigo(structure.molfile) == structure.smiles
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), "ok")


def test_tilted_haworth_ring_without_bold_edges_is_reported():
    drawing = rotate_drawing(draw_sugar(PYRANOSE, (UP, DOWN, UP, DOWN, UP)).to_drawing(), 20)
    assert get_issue_codes(assemble_structure(drawing)) == [IssueCode.AMBIGUOUS_PROJECTION]


def draw_fischer(top, rows, bottom, centre=""):
    """Draw a vertical chain. Each of `rows` is `left|right`, and `centre` is the label of each cross."""
    builder = DrawingBuilder()
    chain = [builder.add_label(top, 0, 0)[0]]
    for y, row in enumerate(rows.split(), 1):
        chain.append(builder.add_label(centre, 0, y)[0] if centre else builder.add_point(0, y))
        for text, x, anchor in zip(row.split("|"), (-1, 1), (-1, 0), strict=True):
            if text:
                builder.add_bond(chain[-1], builder.add_label(text, x, y, anchor)[anchor])
    builder.add_chain(*chain, builder.add_label(bottom, 0, len(chain))[0])
    return builder


GLUCOSE, ALANINE = "O=C[C@H](O)[C@@H](O)[C@H](O)[C@H](O)CO", "C[C@H](N)C(=O)O"


@pytest.mark.parametrize(
    ("arguments", "smiles"),
    [
        (("COOH", "H_2N|H", "CH_3"), ALANINE),
        (("COOH", "H_2N|H", "CH_3", "C"), ALANINE),
        (("H", "H_3C|COOH", "NH_2"), ALANINE),
        (("CHO", "H|OH HO|H H|OH H|OH", "CH_2OH"), GLUCOSE),
        (("CHO", "H|OH HO|H H|OH H|OH", "CH_2OH", "C"), GLUCOSE),
        (("CHO", "|OH HO| |OH |OH", "CH_2OH"), GLUCOSE),
        (("CH_2OH", "H|OH", "CH_2OH"), "OCC(O)CO"),
    ],
)
def test_fischer_projection_defines_stereo(arguments, smiles):
    structure = draw_fischer(*arguments).to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), "ok")
    assert read_with_indigo(structure.molfile) == structure.smiles
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        (("H", "H_2N|COOH", "CH_3", "C"), []),
        (("CH_3", "HO|CH_2Cl", "Et", "C"), []),
        (("CH_3", "H|OH", "Et", "C"), [IssueCode.AMBIGUOUS_FISCHER_PROJECTION]),
        (("R^1", "H_2N|COOH", "R^2"), [IssueCode.AMBIGUOUS_FISCHER_PROJECTION]),
    ],
)
def test_formula_with_right_angles_has_no_stereo(arguments, codes):
    structure = draw_fischer(*arguments).to_structure()
    assert "@" not in structure.cxsmiles and get_issue_codes(structure) == codes


def draw_tropane(substituent):
    """Draw a chair whose atoms 0 and 4 are bridged, with `substituent` on atom 1."""
    builder = DrawingBuilder()
    ring = [builder.add_point(position.real, position.imag) for position in CHAIR[:5]]
    ring.append(builder.add_label("N", CHAIR[5].real, CHAIR[5].imag)[0])
    builder.add_chain(*ring, ring[0])
    builder.add_chain(ring[0], builder.add_point(1.5, -0.9), builder.add_point(0.5, -0.9), ring[4])
    if substituent:
        builder.add_bond(ring[1], builder.add_label(substituent, 2.43, 1.87)[0])
    return builder.to_structure()


def test_substituent_on_bridged_chair_is_reported():
    assert get_issue_codes(draw_tropane("OH")) == [IssueCode.BRIDGED_PROJECTION]
    assert draw_tropane("").status == "ok"
