"""Builds the content of a page with a scheme. Positions are complex numbers, in bond lengths."""

from dataclasses import replace

from inkmol.chem import Abbreviations, Assembly, Structure
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.drawing import Bond, BondKind, Drawing, Point
from inkmol.core.geometry import Box
from inkmol.core.text import TextSpan
from inkmol.detect.layout import Arrow
from inkmol.extract.content import PageContent
from inkmol.extract.reactions import extract_reactions

BOND_LENGTH_PX = 20
ABBREVIATIONS = Abbreviations.load()
ONE_BOND = Drawing((Point(0, 0), Point(BOND_LENGTH_PX, 0)), (Bond(0, 1, BondKind.SINGLE),))


def make_box(centre, width, height):
    left, top = centre.real - width / 2, centre.imag - height / 2
    return Box(*(BOND_LENGTH_PX * value for value in (left, top, width, height)))


def make_structure(smiles, centre, label="", confidence=0.99, **fields):
    """Return a drawing of placeholder `smiles` that is 4 bonds wide and 3 high."""
    assembly = Assembly(parse_placeholder_smiles(smiles))
    structure = Structure.from_assembly(assembly, ONE_BOND, confidence, make_box(centre, 4, 3))
    return replace(structure, label=label, **fields)


def make_span(text, centre, bold_text=""):
    return TextSpan(text, make_box(centre, 0.35 * len(text), 0.7), bold_text=bold_text)


def make_arrow(*points, is_reversible=False):
    tail, *bends, head = (complex(point) * BOND_LENGTH_PX for point in points)
    return Arrow(tail, head, tuple(bends), is_reversible)


def make_page(*items, number=1):
    """Return a page of `items`: structures, spans, arrows, and the positions of plus signs."""
    structures = [item for item in items if isinstance(item, Structure)]
    return PageContent(
        number,
        tuple(replace(item, page=number, index=index) for index, item in enumerate(structures, 1)),
        spans=tuple(item for item in items if isinstance(item, TextSpan)),
        arrows=tuple(item for item in items if isinstance(item, Arrow)),
        plus_signs=tuple(complex(item) * BOND_LENGTH_PX for item in items if isinstance(item, complex | int)),
    )


def extract_page(*items):
    """Return the reactions of one page of `items`."""
    return extract_reactions([make_page(*items)], ABBREVIATIONS)


def list_sides(reactions):
    """Return the SMILES of the reactants and of the products of each of `reactions`."""
    return [([m.smiles for m in r.reactants], [m.smiles for m in r.products]) for r in reactions]
