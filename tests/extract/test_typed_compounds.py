"""Images that hold only a typed compound."""

import pytest
from PIL import Image, ImageDraw

import inkmol
from inkmol.core.issues import IssueCode


def draw_lines(*lines):
    image = Image.new("L", (260, 50 + 50 * len(lines)), 255)
    ImageDraw.Draw(image).multiline_text((40, 25), "\n".join(lines), 0, font_size=28, spacing=22)
    return image


def test_typed_compound_is_read_as_uncertain_with_its_label():
    (structure,) = inkmol.read(draw_lines("PhCHO", "12a"))
    assert (structure.smiles, structure.status, structure.label) == ("O=Cc1ccccc1", "uncertain", "12a")
    assert structure.issues[0].code is IssueCode.TYPED_COMPOUND


@pytest.mark.parametrize("lines", [["Results"], ["PhCHO", "PhBr"]])
def test_word_or_list_of_formulas_has_no_structure(lines):
    assert [structure.status for structure in inkmol.read(draw_lines(*lines))] == ["no_structure"]
