"""Captions, properties and input columns in every format. Text from a document always stays text."""

import csv
import io
import json
from dataclasses import replace

import fakes
import openpyxl
import pytest
from indigo import Indigo
from rdkit import Chem

import inkmol
from inkmol.write import COLUMNS, WRITERS
from inkmol.write.reports.html_articles import render_article
from inkmol.write.reports.subjects import STRUCTURES
from inkmol.write.reports.workbook import build_workbook

PROPERTIES = {"IC50 (µM)": ">10", "Ki": "0.010", "SMILES": "n.d.", "=1+1": "=2+2"}
COMPOUND = replace(
    fakes.make_structure("CCO"),
    label="3a",
    label_confidence=0.97,
    caption="=3a, R = H",
    properties=PROPERTIES,
    parent="1.1",
)
OTHER = replace(fakes.make_structure("CCN"), file="a.png", properties={"yield": "85%", "Ki": "-1"})
STRUCTURAL_TEXTS = ["$$$$", "> <smiles>", "a\n\n> <x>\n$$$$\n", "M  END", "$MFMT", "<b>&", " "]


def serialise_results(format_name, *structures):
    writer = WRITERS[format_name]
    return writer.format_header(COLUMNS) + "".join(map(writer.serialise_result, structures))


def test_csv_has_properties_as_json_and_no_formula():
    row, _ = csv.DictReader(io.StringIO(serialise_results("csv", COMPOUND, OTHER)))
    assert json.loads(row["properties"]) == PROPERTIES
    assert (row["label_confidence"], row["caption"], row["parent"]) == ("0.97", "'=3a, R = H", "1.1")


def test_jsonl_has_properties_as_object():
    assert json.loads(serialise_results("jsonl", COMPOUND))["properties"] == PROPERTIES


def test_sdf_has_label_as_title_and_a_field_for_each_property():
    compound, other = Chem.ForwardSDMolSupplier(
        io.BytesIO(serialise_results("sdf", COMPOUND, OTHER).encode())
    )
    assert [mol.GetProp("_Name") for mol in (compound, other)] == ["3a", "a.png"]
    names = "IC50 (µM)", "Ki", "property_SMILES", "smiles"
    assert [compound.GetProp(name) for name in names] == [">10", "0.010", "n.d.", "CCO"]


@pytest.mark.parametrize("text", [*STRUCTURAL_TEXTS, ">10"])
def test_text_cannot_change_structure_of_sdf(text, tmp_path):
    structure = replace(COMPOUND, label=text, caption=text, properties={text: text, "last": ">1"})
    (path := tmp_path / "a.sdf").write_text(serialise_results("sdf", structure, structure), "utf-8")
    expected = [("CCO", "1.1", ">1")] * 2
    names = "smiles", "parent", "last"
    assert [tuple(map(mol.GetProp, names)) for mol in Chem.SDMolSupplier(path)] == expected
    records = [(mol.countAtoms(), *map(mol.getProperty, names)) for mol in Indigo().iterateSDFile(str(path))]
    assert records == [(3, *values) for values in expected]


def test_workbook_has_a_text_column_for_each_property():
    data = build_workbook(serialise_results("xlsx", COMPOUND, OTHER).splitlines())
    worksheet = openpyxl.load_workbook(io.BytesIO(data)).active
    assert [row[2 + len(COLUMNS) :] for row in worksheet.values] == [
        ("IC50 (µM)", "Ki", "property_SMILES", "=1+1", "yield"),
        (">10", "0.010", "n.d.", "=2+2", None),
        (None, "-1", None, None, "85%"),
    ]
    assert all(cell.data_type != "f" for row in worksheet.rows for cell in row)


def test_html_shows_parent_and_properties_as_text():
    structure = replace(COMPOUND, caption="<i>", properties={"<script>": "<b>&"})
    html = render_article(json.loads(serialise_results("html", structure)), STRUCTURES)
    assert "enumerated from structure 1.1" in html and "&lt;script&gt;" in html and "&lt;b&gt;&amp;" in html
    assert "<script>" not in html and "<i>" not in html


def test_dataframe_has_a_column_for_each_property():
    pytest.importorskip("pandas")
    frame = inkmol.to_dataframe(iter([COMPOUND, OTHER]))
    assert (list(frame["Ki"]), list(frame["smiles"])) == (["0.010", "-1"], ["CCO", "CCN"])
    assert tuple(frame.columns[: len(COLUMNS)]) == tuple(inkmol.to_dataframe([]).columns) == COLUMNS
