"""The limits on the content of an image. Those on files are in tests/load."""

import itertools

import variants
from PIL import Image, ImageDraw

import inkmol
from inkmol.chem import Abbreviations, assemble
from inkmol.core.drawing import Bond, Drawing, Point
from inkmol.core.issues import format_issues


def test_image_with_too_many_points_returns_error(monkeypatch):
    monkeypatch.setattr("inkmol.recognise.graph.network.MAX_POINTS", 3)
    (structure,) = inkmol.read(variants.draw_molecule("CC(=O)Nc1ccc(O)cc1", (300, 200)), single=True)
    assert structure.status is inkmol.Status.ERROR
    assert "more than 3 atoms and characters" in structure.message


def test_overlong_label_becomes_dummy_atom():
    text = "CH2" * 27 + "OH"
    letters = (Point(30 + 8 * index, 0, symbol) for index, symbol in enumerate(text))
    drawing = Drawing((Point(0, 0), *letters), (Bond(0, 1),), (tuple(range(1, len(text) + 1)),))
    assembly = assemble(drawing, Abbreviations())
    assert [atom.GetAtomicNum() for atom in assembly.mol.GetAtoms()] == [6, 0]
    assert text in format_issues(assembly.issues)


def test_lattice_with_too_many_vertices_returns_error_that_names_limit():
    image = Image.new("L", (1600, 1400), 255)
    draw = ImageDraw.Draw(image)
    for row, column in itertools.product(range(42), range(42)):
        centre = 40 + 34.64 * (column + row % 2 / 2), 40 + 30 * row
        draw.regular_polygon((centre, 20.5), 6, rotation=30, outline=0, width=2)
    (structure,) = inkmol.read(image, single=True)
    assert (structure.status, "3,000" in structure.message) == ("error", True)
