"""Tests of review items, edits and exports, through the routes that the page uses."""

import base64
import csv
import io
import math
import random
import zipfile

import openpyxl
import pytest
from pictures import render_smiles, to_pil_image
from PIL import Image
from rdkit import Chem
from web_helpers import encode_pages, read_review_pages, render_image, render_page, render_png, run_server

from inkmol.chem import Abbreviations, assemble
from inkmol.core.drawing import BondKind, Drawing
from inkmol.dataset.reader import read_labelled_directory
from inkmol.models.manifest import find_model
from inkmol.train.graph.labelled import load_labelled_images

PHENOL, CHIRAL = "Oc1ccc(Cl)cc1", "C[C@H](O)c1ccccc1"


@pytest.fixture(scope="module")
def client():
    with run_server() as client:
        yield client


@pytest.fixture(scope="module")
def phenol(client):
    return read_item(client, render_image(PHENOL))


def read_item(client, image):
    ((item,),) = (page["items"] for page in read_review_pages(client, encode_pages(image)))
    return item


def apply_edit(client, item, action, **fields):
    response = client.post("/api/correct", json=item | {"edit": {"action": action, **fields}})
    assert response.status_code == 200, response.text
    return item | {"revision": response.json()}


def replace_label(client, item, old_text, new_text):
    return apply_edit(client, item, "label", point_index=find_atom(item, old_text)["point"], text=new_text)


def export_items(client, name, *items):
    return client.post(f"/api/export/{name}", json={"items": items})


def get_record(item):
    return item["revision"]["record"]


def get_smiles(item):
    return get_record(item)["smiles"]


def get_drawing(item):
    return Drawing.from_dict(item["revision"]["drawing"])


def find_atom(item, text):
    return next(atom for atom in item["revision"]["sketch"]["atoms"] if atom["text"] == text)


def find_bond_index(item, atom_text):
    atom, bonds = find_atom(item, atom_text), item["revision"]["sketch"]["bonds"]
    return next(index for index, bond in enumerate(bonds) if [atom["x"], atom["y"]] in bond["ends"])


@pytest.mark.parametrize("quarter_turns", range(4))
def test_item_is_upright_and_its_drawing_matches_its_molecule(client, quarter_turns):
    smiles = "COC(=O)[C@H](N)Cc1ccc(Br)cc1"
    item = read_item(client, render_image(smiles).rotate(90 * quarter_turns, expand=True))
    drawing = get_drawing(item)
    assembled_smiles = Chem.MolToSmiles(assemble(drawing, Abbreviations()).mol)
    assert assembled_smiles == get_smiles(item) == Chem.CanonSmiles(smiles)
    first, second = find_atom(item, "Br")["letters"]
    assert second["x"] - first["x"] > abs(second["y"] - first["y"])
    assert all(0 < point.x < item["width"] and 0 < point.y < item["height"] for point in drawing.points)


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("Br", "Br"),
        ("", "C"),
        ("OMe", "OC"),
        ("CF3", "C(F)(F)F"),
        ("CF₃", "C(F)(F)F"),
        ("N H2", "N"),
        ("NH3+", "[NH3+]"),
        ("O−", "[O-]"),
        ("13CH3", "[13CH3]"),
        ("^18F", "[18F]"),
        ("Boc", "C(=O)OC(C)(C)C"),
        ("R1", "*"),
        ("attachment", "*"),
    ],
)
def test_typed_label_is_parsed_like_a_recognised_label(client, phenol, text, group):
    assert get_smiles(replace_label(client, phenol, "Cl", text)) == Chem.CanonSmiles(f"Oc1ccc({group})cc1")


@pytest.mark.parametrize("printed_text", ["F", "I", "Br"])
def test_typed_count_stays_a_subscript_on_mismatched_glyphs(client, printed_text):
    item = read_item(client, render_image(f"Oc1ccc({printed_text})cc1"))
    for text, group in {"NH3+": "[NH3+]", "BF3-": "[B-](F)(F)F"}.items():
        edited = replace_label(client, item, printed_text, text)
        assert get_smiles(edited) == Chem.CanonSmiles(f"Oc1ccc({group})cc1")


@pytest.mark.parametrize("seed", range(4))
def test_typed_characters_are_positioned_on_their_glyphs(client, phenol, seed):
    smiles = "NC(=O)c1cc(Br)c(O)cc1CCl"
    sample = render_smiles(smiles, seed, label_margin=0.15).rescale_sample(45)
    (page,) = read_review_pages(client, encode_pages(to_pil_image(sample)))
    expected = sample.drawing
    original = {"picture": page["picture"], "revision": phenol["revision"] | {"drawing": expected.to_dict()}}
    for label in expected.labels:
        item = apply_edit(client, original, "label", point_index=label[0], text="")
        last_index = len(get_drawing(item).points) - 1
        item = apply_edit(client, item, "label", point_index=last_index, text=expected.get_label_text(label))
        drawing = get_drawing(item)
        for old_index, new_index in zip(label, drawing.labels[-1], strict=True):
            assert drawing.points[new_index][2:4] == expected.points[old_index][2:4]
            assert math.dist(drawing.points[new_index][:2], expected.points[old_index][:2]) < 3
        assert get_smiles(item) == Chem.CanonSmiles(smiles)


def test_edits_add_change_and_remove_atoms_and_bonds(client, phenol):
    def get_edited_smiles(item, action, **fields):
        return get_smiles(apply_edit(client, item, action, **fields))

    chlorine, bond_length = find_atom(phenol, "Cl"), phenol["revision"]["sketch"]["unit"]
    assert get_edited_smiles(phenol, "remove-atom", point_index=chlorine["point"]) == "Oc1ccccc1"
    cresol = replace_label(client, phenol, "Cl", "")
    assert get_edited_smiles(cresol, "remove-bond", bond_index=find_bond_index(phenol, "Cl")) == "Oc1ccccc1"

    methyl = len(get_drawing(cresol).points) - 1
    endpoint = {"x": chlorine["x"], "y": chlorine["y"] + bond_length}
    ethyl = apply_edit(client, cresol, "add-bond", point_index=methyl, target=endpoint)
    assert get_smiles(ethyl) == "CCc1ccc(O)cc1"
    last_bond = len(get_drawing(ethyl).bonds) - 1
    assert get_edited_smiles(ethyl, "bond", bond_index=last_bond, kind="triple") == "C#Cc1ccc(O)cc1"
    assert get_edited_smiles(ethyl, "move", point_index=methyl + 1, target=methyl) == "Cc1ccc(O)cc1"
    midpoint = {"x": chlorine["x"], "y": chlorine["y"] + bond_length / 2}
    assert get_edited_smiles(ethyl, "add-atom", position=midpoint, text="S") == "CSCc1ccc(O)cc1"


def test_setting_a_wedge_to_its_current_kind_reverses_it(client):
    item = read_item(client, render_image(CHIRAL))
    opposites = {"wedge": "hash", "hash": "wedge"}
    index, bond = next((i, b) for i, b in enumerate(get_drawing(item).bonds) if b.kind in opposites)
    enantiomer = apply_edit(client, item, "bond", bond_index=index, kind=opposites[bond.kind])
    assert (get_smiles(item), get_smiles(enantiomer)) == (CHIRAL, CHIRAL.replace("@", "@@"))
    edited = apply_edit(client, item, "bond", bond_index=index, kind=bond.kind)
    assert get_drawing(edited).bonds[index][:2] == (bond.end, bond.start)


def test_edited_item_is_ok_only_when_confirmed_and_without_issues(client, phenol):
    fluoride = replace_label(client, phenol, "Cl", "F")
    assert get_record(fluoride)["status"] == "uncertain"
    assert get_record(apply_edit(client, fluoride, "confirm"))["status"] == "ok"
    unknown = apply_edit(client, replace_label(client, phenol, "Cl", "qqq"), "confirm")
    assert get_record(unknown)["status"] == "uncertain" and find_atom(unknown, "qqq")["is_doubtful"]
    invalid = apply_edit(client, phenol, "bond", bond_index=find_bond_index(phenol, "Cl"), kind="triple")
    assert get_record(invalid)["status"] == "invalid"
    assert client.post("/api/correct", json=invalid | {"edit": {"action": "confirm"}}).status_code == 422


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_keep_the_drawing_valid(client, phenol, seed):
    actions = "label add-atom move remove-atom add-bond add-bond bond remove-bond".split()
    rng, item = random.Random(seed), phenol
    for _ in range(30):
        drawing = get_drawing(item)
        point_index, target_index = (rng.randrange(len(drawing.points) or 1) for _ in range(2))
        position = {"x": rng.uniform(0, item["width"]), "y": rng.uniform(0, item["height"])}
        edit = {
            "action": rng.choice(actions),
            "point_index": point_index,
            "bond_index": rng.randrange(len(drawing.bonds) or 1),
            "position": position,
            "target": rng.choice((position, target_index)),
            "text": rng.choice(["", "C", "N", "CO2Et", "+", "^", "circle", "é😀", "HCl"]),
            "kind": rng.choice(list(BondKind)),
        }
        if drawing.bonds or edit["action"] == "add-atom":
            item = apply_edit(client, item, **edit)
            bonds = get_drawing(item).bonds  # raises ValueError for an invalid drawing
            assert len({frozenset(bond[:2]) for bond in bonds}) == len(bonds)


@pytest.mark.parametrize(
    ("drawing_fields", "edit", "detail"),
    [
        ({}, {"action": "remove-bond", "bond_index": 999}, "no bond 999"),
        ({}, {"action": "label", "point_index": 999, "text": "N"}, "no point 999"),
        ({}, {"action": "label", "point_index": 0, "text": "N" * 81}, "at most 80"),
        ({"labels": [[999]]}, {"action": "confirm"}, "exactly one label"),
        (
            {"points": [{"x": 1, "y": 1, "symbol": "vertex"}] * 3001, "labels": []},
            {"action": "confirm"},
            "too large",
        ),
    ],
)
def test_invalid_edit_returns_422_with_detail(client, phenol, drawing_fields, edit, detail):
    revision = phenol["revision"] | {"drawing": phenol["revision"]["drawing"] | drawing_fields}
    response = client.post("/api/correct", json={"revision": revision, "edit": edit})
    assert response.status_code == 422 and detail in response.json()["detail"]


def test_alternatives_to_a_wrong_revision_start_with_the_correct_molecule(client, phenol):
    alternatives = client.post("/api/alternatives", json=replace_label(client, phenol, "Cl", "F")).json()
    molecules = [revision["record"]["cxsmiles"] for revision in alternatives]
    assert molecules[0] == PHENOL and len(set(molecules)) == len(molecules)
    assert {revision["record"]["status"] for revision in alternatives} == {"uncertain"}


def test_read_box_returns_coordinates_in_page_units(client):
    pdf = encode_pages(render_page(PHENOL, CHIRAL), file_format="PDF")
    (page,) = read_review_pages(client, pdf, "a.pdf")
    request = {"picture": page["picture"], "scale": page["scale"], "file": "a.pdf", "page": 1, "index": 3}
    corners = 0, page["height"] * 0.49, page["width"], page["height"]
    item = client.post("/api/box", json=request | {"corners": corners}).json()
    record, expected = get_record(item), get_record(page["items"][1])
    assert (record["smiles"], record["file"], record["index"]) == (CHIRAL, "a.pdf", 3)
    assert all(abs(record[side] - expected[side]) < 3 for side in ("x", "y", "width", "height"))
    response = client.post("/api/box", json=request | {"corners": (0, 0, 50, 50)})
    assert response.json() == {"detail": "the box is blank"}


def test_exports_match_the_records_and_escape_formulas(client, phenol):
    (page,) = read_review_pages(client, render_png(CHIRAL), "=1+1.png")
    items = page["items"][0], replace_label(client, phenol, "Cl", "Ph")
    expected = [CHIRAL, "Oc1ccc(-c2ccccc2)cc1"]

    rows = list(csv.DictReader(io.StringIO(export_items(client, "csv", *items).text)))
    assert [row["smiles"] for row in rows] == expected and rows[0]["file"] == "./=1+1.png"
    for row, record in zip(rows, map(get_record, items), strict=True):
        assert row["status"] == record["status"]
        assert (float(row["confidence"]), float(row["x"])) == (record["confidence"], record["x"])
    molecules = Chem.ForwardSDMolSupplier(io.BytesIO(export_items(client, "sdf", *items).content))
    assert list(map(Chem.MolToSmiles, molecules)) == expected
    worksheet = openpyxl.load_workbook(io.BytesIO(export_items(client, "xlsx", *items).content)).active
    assert [cell.value for cell in worksheet["G"][1:]] == expected and worksheet["C2"].data_type == "s"
    assert len(worksheet._images) == 4


def test_training_export_has_only_confirmed_drawings_and_erases_neighbours(client, phenol, tmp_path):
    assert "been confirmed" in export_items(client, "training", phenol).json()["detail"]
    item = read_item(client, render_image(CHIRAL))
    image_with_neighbour = Image.open(io.BytesIO(base64.b64decode(item["picture"].partition(",")[2])))
    image_with_neighbour.paste(0, (2, 2, 16, 16))
    (page,) = read_review_pages(client, encode_pages(image_with_neighbour))
    item = apply_edit(client, item | {"picture": page["picture"]}, "confirm")
    zipfile.ZipFile(io.BytesIO(export_items(client, "training", phenol, item).content)).extractall(tmp_path)

    (example,) = read_labelled_directory(tmp_path)
    assert example.smiles == CHIRAL and Image.open(example.image).getpixel((8, 8)) == 255
    (sample,) = load_labelled_images([tmp_path], find_model(None).path)
    assert example.drawing and len(sample.drawing.bonds) == 9
