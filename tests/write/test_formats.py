"""The text formats, including the escaping of untrusted file names."""

import csv
import io
import json
from dataclasses import replace

import fakes
import pytest
from rdkit import Chem

from inkmol import Box, Status, Structure
from inkmol.core.issues import IssueCode
from inkmol.write import COLUMNS, FORMATS

ALANINE = replace(fakes.make_structure("C[C@H](N)C(=O)O", box=Box(1, 2, 30, 40)), file="a.png", model="fake")
FAILED = replace(Structure.from_issue(Status.ERROR, IssueCode.READ_FAILED, "the file is empty"), file="b.png")
SPECIAL_FILE_NAMES = ['a,"b"\t.png', "two\nlines\r.png", "$$$$", "x\n$$$$$$$\n.png", "M  END", "构造.png"]


def serialise_structures(format_name, *structures):
    writer = FORMATS[format_name]
    return writer.format_header(COLUMNS) + "".join(map(writer.serialise_result, structures))


def parse_table(format_name, *structures):
    """Serialise `structures` as CSV or TSV, and parse the result."""
    text = io.StringIO(serialise_structures(format_name, *structures), newline="")
    return list(csv.DictReader(text, delimiter="," if format_name == "csv" else "\t"))


def parse_sdf(*structures):
    """Serialise `structures` as SDF, and parse the result."""
    return list(Chem.ForwardSDMolSupplier(io.BytesIO(serialise_structures("sdf", *structures).encode())))


def test_csv_header_lists_all_columns():
    assert serialise_structures("csv") == (
        "file,page,index,label,smiles,cxsmiles,inchi,inchikey,formula,mol_weight,"
        "confidence,status,message,x,y,width,height,model,label_confidence,caption,properties,parent\n"
    )


@pytest.mark.parametrize("format_name", ["csv", "tsv"])
def test_table_formats_write_values_and_empty_cells(format_name):
    ok_row, error_row = parse_table(format_name, ALANINE, FAILED)
    assert (ok_row["inchikey"], ok_row["formula"], ok_row["width"]) == (
        "QNAYBMKLOCPYGJ-REOHCLBHSA-N",
        "C3H7NO2",
        "30",
    )
    assert (error_row["status"], error_row["smiles"], error_row["x"], error_row["mol_weight"]) == (
        "error",
        "",
        "",
        "",
    )


def test_jsonl_preserves_numeric_types():
    ok_row, error_row = map(json.loads, serialise_structures("jsonl", ALANINE, FAILED).splitlines())
    assert tuple(ok_row) == COLUMNS
    assert (ok_row["page"], ok_row["height"], ok_row["confidence"], error_row["x"]) == (1, 40, 0.99, None)


def test_sdf_includes_all_columns_and_error_rows():
    error_row, ok_row = parse_sdf(FAILED, ALANINE)
    assert (error_row.GetNumAtoms(), error_row.GetProp("status")) == (0, "error")
    assert tuple(ok_row.GetPropNames()) == COLUMNS
    assert Chem.MolToSmiles(ok_row) == ok_row.GetProp("smiles") == ALANINE.smiles


def test_smi_title_includes_page_after_first():
    lines = serialise_structures("smi", ALANINE, replace(FAILED, page=2)).splitlines()
    assert lines == [f"{ALANINE.smiles}\ta.png", "\tb.png#2.1"]


@pytest.mark.parametrize("file_name", SPECIAL_FILE_NAMES)
def test_formats_escape_special_characters_in_file_name(file_name):
    structure = replace(ALANINE, file=file_name)
    assert [row["file"] for format_name in ("csv", "tsv") for row in parse_table(format_name, structure)] == [
        file_name,
        file_name,
    ]
    assert json.loads(serialise_structures("jsonl", structure))["file"] == file_name
    assert [mol.GetProp("model") for mol in parse_sdf(structure, structure)] == ["fake", "fake"]
    assert serialise_structures("sdf", structure).count("$$$$") == 1
    assert [line.count("\t") for line in serialise_structures("smi", structure).splitlines()] == [1]


def test_csv_escapes_spreadsheet_formulas_but_not_smiles():
    salt = replace(fakes.make_structure("*C(=O)[O-].[Na+]"), file="=1+1.png", label="+5", message="@SUM(A1)")
    (row,) = parse_table("csv", salt)
    assert (row["file"], row["label"], row["message"]) == ("./=1+1.png", "'+5", "'@SUM(A1)")
    assert row["smiles"] == salt.smiles


def test_confidence_is_rounded_down():
    (row,) = parse_table("csv", fakes.make_structure("CCO", 0.899999))
    assert (row["status"], row["confidence"]) == ("uncertain", "0.8999")
