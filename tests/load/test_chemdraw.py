"""ChemDraw objects in Office files are read exactly, or flagged."""

import base64

import pytest
from fakes import MethaneRecogniser
from indigo import Indigo
from office_files import (
    EMF,
    make_cdx,
    make_cdx_fragment,
    make_cdx_graphic,
    make_cdx_object,
    make_cdx_text,
    make_chemdraw_docx,
    make_docx,
    make_ole,
    make_pptx,
    make_slide_object,
    make_word_object,
    make_word_picture,
)
from rdkit import Chem

import inkmol
from inkmol.core.issues import IssueCode

UNSPECIFIED, GENERIC, VARIABLE_ATTACHMENT = 0, 7, 11
READER = inkmol.Reader(MethaneRecogniser())
ESTERIFICATION = (
    make_cdx_fragment("OC(=O)c1ccccc1", 50, 50),
    make_cdx_text("+", 100, 50),
    make_cdx_fragment("CCO", 130, 50),
    make_cdx_graphic((230, 50), (160, 50)),
    make_cdx_text("H2SO4", 195, 42),
    make_cdx_text("85%", 195, 58),
    make_cdx_fragment("CCOC(=O)c1ccccc1", 290, 50),
    make_cdx_text("3a", 290, 82, is_bold=True),
)


def read_objects(*objects):
    return READER.read(make_chemdraw_docx(*objects))


def embed_indigo_object(item):
    item.layout()
    media = {"a.bin": make_ole(base64.b64decode(item.b64cdx())), "a.emf": EMF}
    return make_docx(make_word_object(*media), media)


@pytest.mark.parametrize(
    "smiles", ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "C/C=C\\c1cc[nH]c1", "O=[N+]([O-])c1ccccc1"]
)
def test_molecule_is_exact(smiles):
    (structure,) = read_objects(make_cdx_fragment(smiles))
    assert (structure.smiles, structure.status, structure.confidence) == (Chem.CanonSmiles(smiles), "ok", 1)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles
    assert structure.crop.getextrema() == (0, 255)


def test_file_of_another_toolkit_is_read():
    smiles = "C[C@H]1CC[C@@H](O)C(=O)N1"
    (structure,) = READER.read(embed_indigo_object(Indigo().loadMolecule(smiles)))
    assert structure.smiles == Chem.CanonSmiles(smiles)


def test_reaction_of_another_toolkit_is_read():
    (reaction,) = READER.read_reactions(embed_indigo_object(Indigo().loadReaction("CCO.CC(=O)O>>CCOC(C)=O")))
    assert (reaction.reaction_smiles, reaction.status) == ("CCO.CC(=O)O>>CCOC(C)=O", "ok")


def test_abbreviations_are_expanded():
    labels = [("Boc", "*C(=O)OC(C)(C)C"), ("Ph", "*c1ccccc1")]
    (structure,) = read_objects(make_cdx_fragment("*N1CCC(*)CC1", labels=labels))
    assert (structure.smiles, structure.status) == ("CC(C)(C)OC(=O)N1CCC(c2ccccc2)CC1", "ok")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile)) == structure.smiles


def test_variables_keep_their_names_and_are_enumerated():
    scaffold = make_cdx_fragment("*C(=O)N*", labels=[("Ar", GENERIC), ("R1", UNSPECIFIED)])
    (structure,) = read_objects(scaffold)
    assert (structure.cxsmiles, structure.status) == ("*C(=O)N* |$Ar;;;;R1$|", "ok")
    legend = make_cdx_text("1a: Ar = Ph, R1 = Me\r1b: Ar = Ph, R1 = Et", 0, 40)
    compounds = [(s.label, s.smiles) for s in read_objects(scaffold, legend)[1:]]
    assert compounds == [("1a", "CNC(=O)c1ccccc1"), ("1b", "CCNC(=O)c1ccccc1")]


def test_ions_are_joined():
    structures = read_objects(make_cdx_fragment("CC(=O)[O-]"), make_cdx_fragment("[Na+]", 35))
    assert [(s.smiles, s.status) for s in structures] == [("CC(=O)[O-].[Na+]", "ok")]


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([make_cdx_fragment("CC*", labels=[("resin", UNSPECIFIED)])], IssueCode.UNKNOWN_LABEL),
        ([make_cdx_fragment("CC*", labels=[("", VARIABLE_ATTACHMENT)])], IssueCode.BOND_TO_RING_CENTRE),
        ([make_cdx_fragment("CC(C)(C)(C)C")], IssueCode.SANITISATION_FAILED),
        ([make_cdx_fragment("C[N+](C)(C)C")], IssueCode.MISSING_COUNTERION),
        ([make_cdx_fragment("CCN"), make_cdx_text("HCl", 30)], IssueCode.UNKNOWN_SALT),
        ([make_cdx_fragment("CCOCC"), make_cdx_graphic((5, -9), (5, 9), 6, 0)], IssueCode.UNINTERPRETED_MARK),
        (
            [make_cdx_fragment("C1CCCCC1"), make_cdx_graphic((8, 0), (0, 0), 4, 0)],
            IssueCode.UNINTERPRETED_MARK,
        ),
        ([make_cdx_fragment("CO"), make_cdx_text("Me", 13)], IssueCode.UNINTERPRETED_MARK),
        ([make_cdx_fragment("C1CCCCC1"), make_cdx_fragment("CCl", 10, 3)], IssueCode.ADJACENT_MOLECULE),
    ],
)
def test_unsupported_notation_is_not_ok(objects, code):
    structure = read_objects(*objects)[0]
    assert structure.status != "ok" and code in [issue.code for issue in structure.issues]


def test_scheme_on_a_slide_gives_labels_and_a_reaction():
    media = {"a.bin": make_ole(make_cdx(*ESTERIFICATION)), "a.emf": EMF}
    presentation = make_pptx(["", make_slide_object(*media, (100, 100, 700, 200))], media)
    structures = READER.read(presentation, pages=2)
    assert [(s.page, s.index, s.label) for s in structures] == [(2, 1, ""), (2, 2, ""), (2, 3, "3a")]
    (reaction,) = READER.read_reactions(presentation)
    assert reaction.reaction_smiles == "O=C(O)c1ccccc1.CCO>O=S(=O)(O)O>CCOC(=O)c1ccccc1"
    assert (reaction.page, reaction.yield_, reaction.status) == (2, "85%", "ok")


def test_metafile_with_chemdraw_data_is_exact():
    media = {"a.emf": EMF + b"CDIF\0" + make_cdx(make_cdx_fragment("CCO")) + bytes(20)}
    assert READER.read(make_docx(make_word_picture("a.emf"), media))[0].smiles == "CCO"


def test_property_of_the_wrong_size_is_an_error():
    (structure,) = read_objects(make_cdx_object(0x8005, {0x0605: bytes(255)}))
    assert structure.status == "error" and "0x0605 has 255 bytes" in structure.message


def test_truncated_object_is_an_error():
    media = {"a.emf": EMF + make_cdx(make_cdx_fragment("CCO"))[:-30]}
    (structure,) = READER.read(make_docx(make_word_picture("a.emf"), media))
    assert (structure.status, structure.message) == (
        "error",
        "a.emf: the ChemDraw object is broken or truncated",
    )
