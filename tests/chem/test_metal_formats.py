"""Metal complexes in InChI, CXSMILES and the molfile. The expected InChIKeys are PubChem's."""

import re

import pytest
from drawing_builder import assemble_structure, draw_smiles, get_issue_codes
from indigo import Indigo
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from inkmol.chem import Assembly, Structure
from inkmol.chem.export import to_inchi
from inkmol.core.issues import IssueCode
from inkmol.write.kaggle import KaggleWriter

CISPLATIN = "[NH3]->[Pt](<-[NH3])(Cl)Cl"
COMPLEXES = """
    Cl[Pt]1(Cl)<-N2=CC=CC=C2C2=CC=CC=N->12 O=C1O[Pt]2(<-[NH2][C@@H]3CCCC[C@H]3[NH2]->2)OC1=O CS(C)->[Au]Cl
    [O+]#[C-]->[Ni]<-[C-]#[O+] [OH2]->[Cu+2]<-[OH2] [OH2]->[Mg+2]<-[OH2] C[Mg](Br)<-O(C)C Cl[Sn](Cl)<-O(C)C
    [H][Rh](<-P(C)(C)C)Cl CC1=O->[Cu]OC(C)=C1 CC#N->[Pd](Cl)Cl Cl[Sn]Cl C[Zn]C Cl[Pd]Cl
""".split()


def count_elements(formula):
    return sorted(re.findall(r"[A-Z][a-z]?\d*", formula))


def test_cisplatin_has_standard_inchi_in_kaggle_format():
    structure = assemble_structure(draw_smiles(CISPLATIN))
    assert structure.inchikey == "LXZZYRPGZAFOLE-UHFFFAOYSA-L"
    assert structure.inchi in KaggleWriter().serialise_result(structure)


@pytest.mark.parametrize("smiles", [CISPLATIN, *COMPLEXES])
def test_complex_round_trips_through_indigo_and_rdkit(smiles):
    structure = assemble_structure(draw_smiles(smiles))
    assert structure.inchi
    for text, parse_mol in (
        (structure.cxsmiles, Chem.MolFromSmiles),
        (structure.molfile, Chem.MolFromMolBlock),
    ):
        assert count_elements(Indigo().loadMolecule(text).grossFormula()) == count_elements(structure.formula)
        assert CalcMolFormula(parse_mol(text)) == structure.formula


@pytest.mark.parametrize("smiles", ["Cl[Au]<-[P@](C)(CC)c1ccccc1", "C[P@@](->[Au]Cl)(CC)c1ccccc1"])
def test_inchi_keeps_configuration_of_donor(smiles):
    assert to_inchi(smiles) == to_inchi("C[P@@](CC)c1ccccc1.Cl[Au]")


def test_inchi_failure_is_reported():
    mol = Chem.MolFromSmiles("[U]" + "(F)" * 21)  # InChI allows 20 bonds at an atom
    structure = Structure.from_assembly(Assembly(mol), None, 1.0, None)
    assert (structure.status, get_issue_codes(structure)) == ("uncertain", [IssueCode.INCHI_FAILED])
