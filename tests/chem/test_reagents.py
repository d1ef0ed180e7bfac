"""Reagents and solvents that a text of conditions names."""

import pytest
from rdkit import Chem

from inkmol.chem.reagents import TABLE_PATH, find_reagents
from inkmol.core.table import read_table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1)NaBH4(2 equiv), THF/H2O (2:1)", ["NaBH4", "THF", "H2O"]),
        ("iPr2NEt, Toluene, BF3•OEt2", ["iPr2NEt", "Toluene", "BF3·OEt2"]),
        ("KOᵗBu, 2-MeTHF, DCM, CH2Cl2", ["KOtBu", "2-MeTHF", "DCM"]),
        ("Cu(MeCN)4PF6, Mg(ClO4)2·6H2O, Zn(OTf)2, Co, [Fe(CO)5]", []),
        ("TMSCI, Cul, H20, 12 h", ["TMSCI", "Cul", "H20"]),
        ("pyridine hydrochloride", []),
        ("NaH or K2CO3, DMF", ["DMF"]),
    ],
)
def test_only_whole_and_unambiguous_names_are_found(text, expected):
    assert [reagent.name for reagent in find_reagents(text)] == expected


def test_each_name_gives_its_own_canonical_smiles():
    for _, row in read_table(TABLE_PATH, ("names", "smiles")):
        for name in row["names"].split("|"):
            assert [reagent.smiles for reagent in find_reagents(name)] == [Chem.CanonSmiles(row["smiles"])]
