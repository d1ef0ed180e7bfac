"""RDKit's drawings at their default size, which have small letters and indices on the baseline."""

from types import SimpleNamespace

import numpy as np
import pytest
from rdkit.Chem.Draw import rdMolDraw2D

import inkmol
from inkmol.chem.export import to_cxsmiles
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.models.graph_spec import LINKS, NEXT_CHARACTER, SYMBOLS
from inkmol.recognise.graph.network import GraphProbabilities
from inkmol.recognise.graph.rgroup_indices import correct_rgroup_indices
from inkmol.recognise.graph.voting import select_winner


def read_rdkit_drawing(mol):
    canvas = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol)
    canvas.FinishDrawing()
    return inkmol.read(canvas.GetDrawingText())[0]


@pytest.mark.parametrize(
    "smiles",
    [
        pytest.param("[R20]NC(=S)N/N=C(CC([Y10])[Z7])/C(C)=N/O", id="zero"),
        pytest.param("F[Y5c](F)C(=O)C[X15]", id="five"),
        pytest.param("ClC(Cl)=[Y12b](Cl)C(Cl)(Cl)C(=O)O", id="bonds at digits"),
        pytest.param("[2H]C([2H])([2H])C([2H])([2H])C([2H])([2H])[2H]", id="labels that seem rotated"),
    ],
)
def test_labels_with_digits_are_read_exactly(smiles):
    mol = parse_placeholder_smiles(smiles)
    assert read_rdkit_drawing(mol).cxsmiles == to_cxsmiles(mol)


@pytest.mark.parametrize(("label", "expected"), [("R1O", "*Oc1ccccc1"), ("RS", "*Sc1ccccc1")])
def test_element_after_variable_is_not_read_as_digit(label, expected):
    mol = parse_placeholder_smiles("c1ccccc1*")
    for property_name in ("_displayLabel", "_displayLabelW"):
        mol.GetAtomWithIdx(6).SetProp(property_name, label)
    assert read_rdkit_drawing(mol).smiles == expected


def make_prediction(skeleton, variable_name, scale):
    best = SimpleNamespace(
        skeleton_key=skeleton,
        molecule_key=skeleton + variable_name,
        cost=0,
        posterior_cost=0,
        assembly=SimpleNamespace(issues=()),
    )
    return SimpleNamespace(best=best, weight=0.6, image=SimpleNamespace(scale=scale))


@pytest.mark.parametrize(("skeleton", "expected"), [("*C", "*CR8"), ("*N", "*CR9")])
def test_larger_scale_outvotes_variable_name_but_not_skeleton(skeleton, expected):
    smaller_scales = [make_prediction("*C", "R9", 1), make_prediction("*C", "R9", 1.2)]
    winner, _ = select_winner([*smaller_scales, make_prediction(skeleton, "R8", 1.7)])
    assert winner.best.molecule_key == expected


def encode_one_hot(class_indices, class_count):
    return np.eye(class_count, dtype=np.float32)[class_indices]


@pytest.mark.parametrize(("x_step", "expected_rotation"), [(8, 0), (-8, 2)])
def test_left_to_right_name_overrides_predicted_rotation(x_step, expected_rotation):
    probabilities = GraphProbabilities(
        xy=np.array([(30 + x_step * index, 30) for index in range(3)], np.float32),
        symbols=encode_one_hot([SYMBOLS.index(character) for character in "Z13"], len(SYMBOLS)),
        scripts=encode_one_hot([0] * 3, 3),
        rotations=encode_one_hot([2] * 3, 4),
        pairs=np.array([(0, 1), (1, 2)]),
        links=encode_one_hot([LINKS.index((NEXT_CHARACTER, False))] * 2, len(LINKS)),
    )
    corrected = correct_rgroup_indices(probabilities, np.zeros((64, 64), np.uint8))
    assert corrected.rotations.argmax(1).tolist() == [expected_rotation] * 3
