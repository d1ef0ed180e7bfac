"""A hand-built document with a table over three pages, and a reaction that names an earlier compound."""

from dataclasses import replace
from types import SimpleNamespace

import fakes

from inkmol.chem import Assembly, Structure
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.drawing import Bond, Drawing, Point
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.detect.layout import Arrow
from inkmol.extract.content import PageContent
from inkmol.extract.pipeline import NO_STRUCTURE, PagePipeline
from inkmol.extract.tables.table import Table, TableCell

ONE_BOND = Drawing((Point(0, 0), Point(20, 0)), (Bond(0, 1),))


def make_structure(smiles, x, label=""):
    structure = Structure.from_assembly(
        Assembly(parse_placeholder_smiles(smiles)), ONE_BOND, 0.99, Box(x, 0, 80, 60)
    )
    return replace(structure, label=label)


def make_table(*rows):
    cells = tuple(
        tuple(TableCell(text, Box(60 * column, 100 + 20 * index, 50, 14)) for column, text in enumerate(row))
        for index, row in enumerate(rows)
    )
    return Table(Box(0, 80, 180, 20 + 20 * len(rows)), ("Compound", "R", "Ki"), cells, 0)


PAGES = (
    PageContent(
        1,
        (make_structure("*c1ccccc1 |$R$|", 10),),
        tables=(make_table(("1a", "Me", "5"), ("1b", "Cl", "6")),),
    ),
    PageContent(2, (NO_STRUCTURE,), tables=(make_table(("1c", "Br", "7"), ("1d", "F", "8")),)),
    PageContent(3, (NO_STRUCTURE,), tables=(make_table(("1e", "CHO", ">10"), ("1f", "OH", "9")),)),
    PageContent(4, (make_structure("OCc1ccccc1", 10, "2"),)),
    PageContent(
        5,
        (make_structure("O=Cc1ccccc1", 200, "3"),),
        spans=(TextSpan("2", Box(30, 23, 8, 14), bold_text="2"), TextSpan("MnO2", Box(105, 8, 30, 14))),
        arrows=(Arrow(60 + 30j, 180 + 30j),),
    ),
)


def process_page(pipeline, page):
    """Stand in for `PagePipeline.process_page`."""
    return SimpleNamespace(to_content=lambda _: PAGES[page.number - 1])


class ScriptedRecogniser(fakes.FakeRecogniser):
    """A worker process that unpickles it reads PAGES from any file."""

    def __reduce__(self):
        return _install_script, ()


def _install_script():
    PagePipeline.process_page = process_page
    return ScriptedRecogniser()
