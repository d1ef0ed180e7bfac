from pathlib import Path

import pytest
from drawing_builder import canonicalise_smiles, draw_bonded_label
from rdkit import Chem

from inkmol.chem import Abbreviations, Status
from inkmol.chem.labels.abbreviations import PACKAGED_TABLE_PATH
from inkmol.core.table import read_table

ROWS = [row for _, row in read_table(PACKAGED_TABLE_PATH, ["name", "smiles", "meaning"])]


def write_table(tmp_path: Path, data: bytes) -> Path:
    path = tmp_path / "abbreviations.csv"
    path.write_bytes(data)
    return path


def test_packaged_abbreviation_expands_to_its_smiles() -> None:
    assert len({row["smiles"] for row in ROWS}) >= 200
    for row in ROWS:
        name, smiles = row["name"], row["smiles"]
        if "*" in smiles:
            builder = draw_bonded_label("~" + name + "~" * (smiles.count("*") - 1))
            expected = smiles.replace("*", "CC", 1) if smiles[0] == "*" else smiles.replace("*", "CC")
            expected = expected.replace("*", "CCC")
        else:
            builder, expected = draw_bonded_label("~OH"), f"CCO.{smiles}"
            builder.add_label(name, 4, 0)
        structure = builder.to_structure()
        status = Status.UNCERTAIN if name in ("Np", "Ns") else Status.OK
        assert (name, structure.smiles, structure.status) == (name, canonicalise_smiles(expected), status)


def test_ambiguous_abbreviation_is_certain_once_user_defines_it(tmp_path: Path) -> None:
    assert "Ns has several meanings" in draw_bonded_label("~NHNs").to_structure().message
    abbreviations = Abbreviations.load(write_table(tmp_path, b"name,smiles\nNp,*c1cccc2ccccc12\n"))
    assert [abbreviations.find_ambiguous_name(text) for text in ("ONp", "ONs")] == ["", "Ns"]


def test_amino_acid_residues_have_natural_configuration() -> None:
    natural = {Chem.MolToSmiles(Chem.MolFromSequence(letter)) for letter in "ACDEFGHIKLMNPQRSTVWY"}
    names = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"
    capped = [row["smiles"][1:].replace("*", "O") for row in ROWS if row["name"] in names.split()]
    inchis = [
        {Chem.MolToInchi(Chem.MolFromSmiles(smiles)) for smiles in smiles_set}
        for smiles_set in (capped, natural)
    ]
    assert inchis[0] == inchis[1]


@pytest.mark.parametrize(
    "data",
    [
        b"name,smiles\nCin,*C/C=C/c1ccccc1\nPh,*C1CC1\n",
        b"\xef\xbb\xbfName;SMILES;Note\r\n\r\n Cin ; *C/C=C/c1ccccc1 ;a, b\r\n;;\r\nPh;*C1CC1\r\n",
        b'SMILES\tNAME\r"*C/C=C/c1ccccc1"\tCin\r*C1CC1\tPh',
    ],
)
def test_user_table_adds_and_overrides_names(tmp_path: Path, data: bytes) -> None:
    abbreviations = Abbreviations.load(write_table(tmp_path, data))
    structure = draw_bonded_label("CinO~").to_structure(abbreviations)
    assert structure.smiles == canonicalise_smiles("CCCOC/C=C/c1ccccc1")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles
    assert draw_bonded_label("~OPh").to_structure(abbreviations).smiles == "CCOC1CC1"
    assert draw_bonded_label("~OPh").to_structure().smiles == "CCOc1ccccc1"


@pytest.mark.parametrize(
    ("name", "smiles"), [("Pr", "*C(C)C"), ("t-Bu", "*CF"), ("X", "*Cl"), ("CO2H", "*F")]
)
def test_user_abbreviation_overrides_rule(tmp_path: Path, name: str, smiles: str) -> None:
    abbreviations = Abbreviations.load(write_table(tmp_path, f"name,smiles\n{name},{smiles}".encode()))
    structure = draw_bonded_label(f"~{name}").to_structure(abbreviations)
    assert structure.smiles == canonicalise_smiles(smiles.replace("*", "CC"))


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"", "is empty"),
        (b"Cin,*CC\n", "no column 'name'"),
        (b"name,smiles\n\nCin,*C(C\n", "line 3: .* not a valid SMILES"),
        (b"name,smiles\nCin,\n", "line 2: both a name and a SMILES"),
        (b"name,smiles\nCin,C*C\n", "line 2: each \\*"),
        (b"name,smiles\n2,4-Dnp,*CC\n", "line 2: 3 cells for 2 columns"),
        (b'name,smiles\n"Cin,*CC\n', "quotation marks"),
        (b"name,smiles\n\xe9,*CC\n", "line 2: not UTF-8"),
        ("name,smiles\n".encode("utf-16"), "not UTF-8"),
        (b"name,smiles\nCin,*CC\nCin,*CCC", "line 3: Cin is already defined as '.CC' on line 2"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_invalid_table_raises_with_cause(tmp_path: Path, data: bytes, expected_message: str) -> None:
    with pytest.raises(ValueError, match=expected_message):
        Abbreviations.load(write_table(tmp_path, data))


def test_missing_table_raises_with_path(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match=r"cannot read .*absent\.csv"):
        Abbreviations.load(tmp_path / "absent.csv")
