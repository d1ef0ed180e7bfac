import dataclasses
import pickle

import pytest
from drawing_builder import assemble_structure, draw_bonded_label, draw_smiles, get_issue_codes
from rdkit import Chem

from inkmol.chem import Assembly, Status, Structure
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode, format_issues


def test_structure_provides_every_format() -> None:
    structure = draw_bonded_label("~OH").to_structure()
    assert (structure.smiles, structure.cxsmiles, structure.formula) == ("CCO", "CCO", "C2H6O")
    assert structure.inchi == "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"
    assert structure.inchikey == "LFQSCWFLJHTTHZ-UHFFFAOYSA-N"
    assert structure.mol_weight == pytest.approx(46.07, abs=0.01)
    assert "V2000" in structure.molfile and "<svg" in structure._repr_svg_()
    assert repr(structure) == "Structure('CCO', ok, confidence=1.00)"


@pytest.mark.parametrize(
    ("issues", "confidence", "status", "expected_confidence", "expected_codes"),
    [
        ((), 0.9, Status.OK, 0.9, []),
        ((), 0.89, Status.UNCERTAIN, 0.89, [IssueCode.LOW_CONFIDENCE]),
        ((Issue(IssueCode.TYPED_FORMULA),), 0.99, Status.UNCERTAIN, 0.5, [IssueCode.TYPED_FORMULA]),
        (
            (Issue(IssueCode.UNKNOWN_LABEL, ("Q",)), Issue(IssueCode.READ_FAILED, ("truncated file",))),
            0.99,
            Status.INVALID,
            0.0,
            [IssueCode.READ_FAILED, IssueCode.UNKNOWN_LABEL],
        ),
    ],
)
def test_from_assembly_derives_status_and_caps_confidence(
    issues: tuple[Issue, ...],
    confidence: float,
    status: Status,
    expected_confidence: float,
    expected_codes: list[IssueCode],
) -> None:
    mol = None if status == Status.INVALID else Chem.MolFromSmiles("CCO")
    structure = Structure.from_assembly(Assembly(mol, issues), None, confidence, Box(1, 2, 3, 4))
    assert (structure.status, structure.confidence) == (status, expected_confidence)
    assert get_issue_codes(structure) == expected_codes
    assert structure.message == format_issues(structure.issues)


def test_formats_are_empty_without_molecule() -> None:
    structure = Structure.from_issue(Status.ERROR, IssueCode.READ_FAILED, "not an image")
    texts = structure.smiles, structure.cxsmiles, structure.inchi, structure.inchikey, structure.molfile
    assert set(texts) == {structure.formula} == {""}
    assert structure.mol is structure.mol_weight is structure.box is structure._repr_svg_() is None


def test_molecule_without_conformer_gets_layout() -> None:
    structure = Structure.from_assembly(Assembly(Chem.MolFromSmiles("C/C=C/[C@H](N)O")), None, 1.0, None)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


@pytest.mark.parametrize("is_mol_cached", [False, True])
def test_pickle_and_replace_preserve_structure(is_mol_cached: bool) -> None:
    for original in (
        draw_bonded_label("~NR1Boc").to_structure(),
        assemble_structure(draw_smiles("C/C=C/[C@H](N)O")),
    ):
        if is_mol_cached:
            assert original.mol is not None
        for copy in (pickle.loads(pickle.dumps(original)), dataclasses.replace(original)):
            assert copy == original
            assert (copy.cxsmiles, copy.molfile) == (original.cxsmiles, original.molfile)
            assert Chem.MolToCXSmiles(copy.mol) == Chem.MolToCXSmiles(original.mol)


def test_mutating_mol_does_not_change_other_formats() -> None:
    structure = draw_bonded_label("~OH").to_structure()
    structure.mol.GetAtomWithIdx(0).SetAtomicNum(16)
    assert structure.smiles == Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == "CCO"
