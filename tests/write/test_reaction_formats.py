"""Reactions in every format. Indigo is the independent parser of RDfiles."""

import csv
import io
import json
from dataclasses import replace

import fakes
import numpy as np
import openpyxl
import pytest
from indigo import Indigo
from rdkit import Chem

from inkmol import Reaction, Status
from inkmol.chem.reaction import Participant
from inkmol.core.issues import Issue, IssueCode
from inkmol.imaging.encoding import encode_image
from inkmol.write import REACTION_WRITERS
from inkmol.write.record import REACTION_COLUMNS

ALANINE, ESTER = "C[C@H](N)C(=O)O", "COC(=O)[C@H](C)N"
REACTION = Reaction(
    Status.OK,
    0.95,
    reactants=(Participant(ALANINE, "1", fakes.make_structure(ALANINE)), Participant("CO", "MeOH")),
    agents=(Participant("O=S(Cl)Cl", "SOCl2"),),
    products=(Participant(ESTER, "2"), Participant("", "7")),
    conditions=("-78 °C,", "<b>SOCl2"),
    yield_="85%",
    file="a.png",
    crop_png=encode_image(np.zeros((20, 90), np.uint8)),
)
EMPTY = Reaction(Status.NO_STRUCTURE, issues=(Issue(IssueCode.NO_REACTION),), file="b.png")


@pytest.fixture
def write_reactions(tmp_path):
    def write_reactions(format_name, *reactions):
        writer, path = REACTION_WRITERS[format_name], tmp_path / f"out.{format_name}"
        rows = "".join(map(writer.serialise_result, reactions))
        writer.get_rows_path(path).write_text(writer.format_header(REACTION_COLUMNS) + rows, "utf-8")
        writer.finalise_output(path)
        return path

    return write_reactions


def list_smiles(molecules):
    return [Chem.CanonSmiles(molecule.smiles().split()[0]) for molecule in molecules]


def test_jsonl_and_csv_have_the_same_record(write_reactions):
    record = json.loads(write_reactions("jsonl", REACTION).read_text())
    assert tuple(record) == REACTION_COLUMNS
    assert record["reaction_smiles"] == f"{ALANINE}.CO>O=S(Cl)Cl>{ESTER}"
    assert record["products"] == [{"smiles": ESTER, "label": "2"}, {"smiles": "", "label": "7"}]
    assert (record["conditions"], record["yield"]) == ("-78 °C; <b>SOCl2", "85%")
    (row,) = csv.DictReader(io.StringIO(write_reactions("csv", REACTION).read_text("utf-8")))
    assert (json.loads(row["products"]), row["conditions"]) == (record["products"], "'-78 °C; <b>SOCl2")


@pytest.mark.parametrize("agent", ["O=S(Cl)Cl", "N->[Pt](Cl)Cl"], ids=["V2000", "V3000"])
def test_rdfile_keeps_roles_stereo_and_rows_without_a_reaction(write_reactions, agent):
    reaction = replace(REACTION, agents=(Participant(agent),))
    path = write_reactions("rdf", reaction, EMPTY, replace(reaction, agents=()))
    first, empty, last = Indigo().iterateRDFile(str(path))
    for parsed in (first, last):
        assert list_smiles(parsed.iterateReactants()) == [ALANINE, "CO"]
        assert (list_smiles(parsed.iterateProducts()), parsed.getProperty("yield")) == ([ESTER], "85%")
    assert [parsed.countCatalysts() for parsed in (first, last)] == [1, 0]
    assert (empty.countMolecules(), empty.getProperty("message")) == (0, "no reaction was found")


@pytest.mark.parametrize("text", ["$MFMT", "a\n$RFMT\n$RXN", "$DTYPE yield", "M  V30 V3000"])
def test_text_cannot_change_structure_of_rdfile(write_reactions, text):
    reaction = replace(REACTION, file=text, conditions=(text,))
    records = Indigo().iterateRDFile(str(write_reactions("rdf", reaction, reaction)))
    assert [(record.countMolecules(), record.getProperty("yield")) for record in records] == [(4, "85%")] * 2


def test_workbook_has_scheme_and_redrawing(write_reactions):
    reactions, others = openpyxl.load_workbook(write_reactions("xlsx", REACTION, EMPTY))
    row = dict(zip(*reactions.values, strict=True))
    assert (row["reactants"], row["products"]) == (f"1: {ALANINE}\nMeOH: CO", f"2: {ESTER}\n7")
    assert (len(reactions._images), others.title, others["A2"].value) == (2, "No reaction", "b.png")


def test_html_has_scheme_and_redrawing(write_reactions):
    html = write_reactions("html", REACTION, EMPTY).read_text("utf-8")
    assert html.count("<img ") == 2 and "&lt;b&gt;SOCl2" in html and "Files without a reaction: 1" in html


def test_rdfile_keeps_valence_of_metal_with_dative_bonds(write_reactions):
    reaction = replace(REACTION, agents=(Participant("C[NH2]->[Ni](Br)(Br)<-[NH2]C"),))
    (record,) = Indigo().iterateRDFile(str(write_reactions("rdf", reaction)))
    (agent,) = record.iterateCatalysts()
    assert [atom.countImplicitHydrogens() for atom in agent.iterateAtoms() if atom.symbol() == "Ni"] == [0]
