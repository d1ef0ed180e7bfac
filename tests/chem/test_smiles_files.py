import gzip

import pytest

from inkmol.chem.smiles_files import read_smiles_records


def write_and_read_smiles(tmp_path, data, max_cid=None):
    (tmp_path / "molecules").write_bytes(data)
    return [record.smiles for record in read_smiles_records(tmp_path / "molecules", max_cid)]


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "data",
    [
        b"CCO ethanol\nC/C=C\\Cl a name, with; signs\n",
        b"\xef\xbb\xbf# a comment\r\rCCO\r\xef\xbb\xbfC/C=C\\Cl |c:1|",
        b'"CCO",\xe9thanol\r\n,\r\nC/C=C\\Cl,\r\n',
        b"1\tCCO\n4\tC/C=C\\Cl\n",
        b'smiles name\nCCO\tethanol\nC/C=C\\Cl "a" b\n',
        b"ID SMILES\nZ1  CCO\nZ2 C/C=C\\Cl\n",
        b'Our SMILES;;\n;;\nFull name;Canonical SMILES;n\n"a;b";CCO;1\n;;\nCO;C/C=C\\Cl;2\n',
        b"ConnectivitySMILES,SMILES\nCCO,CCO\nCC=CCl,C/C=C\\Cl\n",
    ],
)
def test_read_smiles_records_accepts_common_layouts(tmp_path, data, encode):
    assert write_and_read_smiles(tmp_path, encode(data)) == ["CCO", "C/C=C\\Cl"]


def test_title_that_mentions_smiles_is_not_header(tmp_path):
    assert write_and_read_smiles(tmp_path, b"Our SMILES\nCCO ethanol\nCCN amine\n[C-]#[O+] CO\n")[:2] == [
        "CCO",
        "CCN",
    ]


def test_max_cid_applies_below_header(tmp_path):
    assert write_and_read_smiles(tmp_path, b"CID,SMILES\n1,CCO\n9,CCN\n", max_cid=8) == ["CCO"]


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        ("CCO\n".encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"CCO\n" + b"C" * 100_001, "line 2 is too long: the limit is 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_raises_with_cause(tmp_path, data, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        write_and_read_smiles(tmp_path, data)
