"""Tables that name the scaffolds and the compounds of other pages."""

from dataclasses import replace

import pytest
from scaffolds import ABBREVIATIONS, build_structure

from inkmol.chem import Status
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode
from inkmol.extract.collection import collect_structures
from inkmol.extract.content import PageContent
from inkmol.extract.document import MAX_REFERENCE_DISTANCE_PAGES, DocumentContext
from inkmol.extract.pipeline import NO_STRUCTURE
from inkmol.extract.tables.table import Table, TableCell

SUBSTITUENTS = "Compd R Ki / 5a Me 7 / 5b Et >10"
ACTIVITIES = "Compd F / 5a 80 / 6 35"
SERIES = {"5a-b": "[R]Oc1ccccc1", "6a-b": "[R]Sc1ccccc1"}


def make_page(number, drawings=None, table="", title=""):
    """`drawings` maps labels to SMILES. In `table`, `/` divides the rows and a space the cells."""
    structures = tuple(
        replace(
            build_structure(smiles),
            box=Box(250 * index, 0, 200, 150),
            label=label,
            page=number,
            index=index + 1,
        )
        for index, (label, smiles) in enumerate((drawings or {}).items())
    )
    box, (headers, *rows) = Box(0, 200, 600, 400), (row.split() for row in table.split("/"))
    cells = tuple(tuple(TableCell(text, box) for text in row) for row in rows)
    tables = (Table(box, tuple(headers), cells, 0, title),) if table else ()
    return PageContent(number, structures or (replace(NO_STRUCTURE, page=number),), tables=tables)


def read_document(*pages, unique=False):
    return collect_structures(map(DocumentContext(ABBREVIATIONS).add_page, pages), unique=unique)


def list_compounds(*pages):
    return [(s.page, s.parent, s.label, s.smiles, s.message) for s in read_document(*pages) if s.parent]


@pytest.mark.parametrize(("scheme_number", "table_number"), [(1, 4), (4, 1)])
def test_table_is_enumerated_with_series_of_another_page(scheme_number, table_number):
    pages = sorted([make_page(scheme_number, SERIES), make_page(table_number, table=SUBSTITUENTS)])
    assert list_compounds(*pages) == [
        (4, f"{scheme_number}.1", "5a", "COc1ccccc1", ""),
        (4, f"{scheme_number}.1", "5b", "CCOc1ccccc1", ""),
    ]


def test_named_scaffold_replaces_other_series_on_page_of_table():
    pages = make_page(1, SERIES), make_page(3, {"9a-c": "[R]C#N"}, SUBSTITUENTS)
    assert [row[1:4] for row in list_compounds(*pages)] == [
        ("1.1", "5a", "COc1ccccc1"),
        ("1.1", "5b", "CCOc1ccccc1"),
    ]


def test_title_cites_formula():
    table = make_page(3, table=SUBSTITUENTS, title="Table 1. Compounds of formula (I)")
    compounds = list_compounds(make_page(1, {"(I)": "[R]C#N", "(II)": "[R]C=O"}), table)
    assert [row[3:] for row in compounds] == [("CC#N", ""), ("CCC#N", "")]


def test_scaffold_without_label_is_uncertain_and_other_series_is_not_used():
    *_, compound = read_document(make_page(1, {"": "[R]C#N"}), make_page(3, table=SUBSTITUENTS))
    assert [issue.code for issue in compound.issues] == [IssueCode.AMBIGUOUS_SCAFFOLD]
    assert not list_compounds(make_page(1, {"9a-c": "[R]C#N"}), make_page(3, table=SUBSTITUENTS))


def test_distant_scaffold_is_not_used():
    assert not list_compounds(
        make_page(1, SERIES), make_page(MAX_REFERENCE_DISTANCE_PAGES + 2, table=SUBSTITUENTS)
    )


def test_unique_compound_has_values_of_all_tables():
    pages = (
        make_page(1, SERIES),
        make_page(2, table=SUBSTITUENTS),
        make_page(4, table=ACTIVITIES),
        make_page(6, {"6": "CCN"}),
    )
    compounds = {s.label: (s.status, s.properties) for s in read_document(*pages, unique=True)}
    assert compounds["5a"] == (Status.OK, {"R": "Me", "Ki": "7", "F": "80"})
    assert compounds["6"] == (Status.OK, {"F": "35"})


def test_label_of_two_compounds_is_uncertain():
    *_, compound = read_document(
        make_page(1, {"6": "CCN"}), make_page(2, {"6": "CCO"}), make_page(3, table=ACTIVITIES)
    )
    assert (compound.properties, compound.issues[0].code) == ({"F": "35"}, IssueCode.CONFLICTING_LABEL)


@pytest.mark.parametrize(("label", "table"), [("6", "Time F / 6 35"), ("Intermediate 6", ACTIVITIES)])
def test_other_numbers_name_no_compound(label, table):
    assert not list_compounds(make_page(1, {label: "CCN"}), make_page(2, table=table))


def test_compound_has_box_of_its_scaffold_at_any_page_scale():
    table = make_page(2, table=SUBSTITUENTS)._replace(ink_scale=(2.0, 2.0))
    scaffold, *_, compound = read_document(make_page(1, SERIES), table)
    assert compound.box == scaffold.box


def test_example_and_compound_with_one_number_conflict():
    *_, compound = read_document(
        make_page(1, {"Example 6": "CCN", "6": "CCO"}), make_page(2, table=ACTIVITIES)
    )
    assert (compound.smiles, compound.issues[0].code) == ("CCN", IssueCode.CONFLICTING_LABEL)
