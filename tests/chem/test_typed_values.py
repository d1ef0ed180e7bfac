import pytest
from drawing_builder import ABBREVIATIONS, canonicalise_smiles, draw_bonded_label, get_issue_codes
from scaffolds import join_values

from inkmol.chem import Status
from inkmol.chem.markush.enumeration import parse_compound
from inkmol.core.issues import IssueCode

# Each row has a group, without the atom that it is bonded to, and its spellings.
SPELLINGS = """
    c1ccc(OC)cc1  4-MeOC6H4 p-MeO-C6H4 4-OMeC6H4 4-methoxyphenyl
    c1ccc(OC)cc1  4-MeO-Ph (4-MeO)Ph C6H4-4-OMe Ph(4-OMe) p-anisyl
    c1ccc(C(=O)OC)cc1  4-CO2MeC6H4 4-MeO2CC6H4 4-methoxycarbonylphenyl 4-carbomethoxyphenyl
    c1ccc(C#N)cc1  4-NCC6H4 4-CNC6H4 4-cyanophenyl
    c1cc(Cl)c(Cl)cc1  3,4-Cl2C6H3 3,4-diClPh 3,4-di-Cl-Ph 3,4-dichlorophenyl 3-Cl-4-Cl-Ph m,p-Cl2C6H3
    c1cc(C(F)(F)F)cc(C(F)(F)F)c1  3,5-(CF3)2C6H3 3,5-bis(trifluoromethyl)phenyl
    c1cc2OCOc2cc1  3,4-(OCH2O)C6H3 3,4-methylenedioxyphenyl benzo[d][1,3]dioxol-5-yl
    c1cccs1  2-thienyl thiophen-2-yl thien-2-yl 2-Thiophene
    c1cnc(Cl)cc1  6-Cl-3-Py 6-chloropyridin-3-yl 6-chloro-3-pyridyl
    c1cn(C)nc1  1-methyl-1H-pyrazol-4-yl N-Me-pyrazol-4-yl
    N1CCOCC1  morpholin-4-yl morpholino 4-morpholinyl
    N1CCN(C)CC1  4-methylpiperazin-1-yl N-methylpiperazinyl 4-Me-piperazine
    Cc1ccc(F)cc1  4-F-Bn 4-fluorobenzyl CH2(4-FC6H4) 4-FC6H4CH2 (4-fluorophenyl)methyl
    C1CCOCC1  4-THP tetrahydro-2H-pyran-4-yl
    CC1CC1  cyclopropylmethyl CH2-c-Pr CH2-cyclopropyl
    OCC(F)(F)F  OCH2CF3 CF3CH2O 2,2,2-trifluoroethoxy
    CCN(C)C  2-(dimethylamino)ethyl (CH2)2NMe2 Me2NCH2CH2
    CSc1ccccc1  PhSCH2 CH2SPh phenylthiomethyl
    CCC=C  but-3-en-1-yl 3-butenyl —CH2CH2CH═CH2
    C(C)C  ⁱPr i-Prᵃ C3H7-i isopropyl propan-2-yl
    S(=O)(=O)N1CCCC1  SO2-pyrrolidine pyrrolidin-1-ylsulfonyl
    /C=C/c1ccccc1  (E)-PhCH=CH styryl
    /C=C\\C  (Z)-CH=CHMe
    [C@@H](C)c1ccccc1  (S)-CH(Me)Ph (S)-1-phenylethyl
    c1ccc(Cl)cc1  4-CIC6H4 4-C1C6H4
    [N+](=O)[O-]  N02
    C(=O)OC  Co2Me C02Me
    I  l
"""


@pytest.mark.parametrize("row", SPELLINGS.strip().splitlines())
def test_spellings_of_one_group_agree(row):
    smiles, *spellings = row.split()
    for text in spellings:
        compound = join_values("C[Si](C)(C)O[R]", R=text)
        expected = canonicalise_smiles("C[Si](C)(C)O" + smiles)
        assert (text, compound.smiles, compound.status) == (text, expected, Status.OK)


@pytest.mark.parametrize(
    "text", ["naphthyl", "chlorophenyl", "4-ClC6H3", "7-thienyl", "2,3-diCl-4-yl", "85%"]
)
def test_incomplete_name_is_not_guessed(text):
    assert get_issue_codes(join_values("CC[R]", R=text)) == [IssueCode.UNKNOWN_SUBSTITUENT]


@pytest.mark.parametrize("text", ["trans-4-hydroxycyclohexyl", "(R)-Et", "p-BrC6H4e"])
def test_ignored_text_makes_a_value_uncertain(text):
    compound = join_values("CC[R]", R=text)
    assert "*" not in compound.smiles and get_issue_codes(compound) == [IssueCode.UNCERTAIN_SUBSTITUENT]


def test_name_is_understood_as_an_atom_label():
    assert draw_bonded_label("~3,5-Me_2C_6H_3").to_structure().smiles == "CCc1cc(C)cc(C)c1"


@pytest.mark.parametrize(
    ("text", "smiles"),
    [("PhB(OH)2", "OB(O)c1ccccc1"), ("3-Cl-4-FC6H3CHO", "O=Cc1ccc(F)c(Cl)c1"), ("reflux", None)],
)
def test_typed_compound(text, smiles):
    compound = parse_compound(text, ABBREVIATIONS)
    assert (compound and compound.smiles) == smiles


@pytest.mark.parametrize(
    "scaffold, text, expected",
    [
        ("Cc1cc[X]cc1", "CCN", "Cc1ccc(C#N)cc1"),
        ("CC[X]c1ccccc1", "trans-CH=CH", "CC/C=C/c1ccccc1"),
        ("*[X].c1ccccc1C(N)=O |m:0:2.3.4.5.6|", "2-F/4-Cl", "NC(=O)c1ccc(Cl)cc1F"),
    ],
)
def test_value_is_read_for_its_site(scaffold, text, expected):
    compound = join_values(scaffold, X=text)
    assert (compound.smiles, compound.status) == (expected, Status.OK)


@pytest.mark.parametrize(
    "scaffold, text", [("Cc1cc[X]cc1", "N-O"), ("*[X].c1ccccc1C |m:0:2.3.4.5.6|", "4-N")]
)
def test_ring_atom_is_never_an_ok_chain_or_substituent(scaffold, text):
    assert join_values(scaffold, X=text).status is Status.UNCERTAIN
