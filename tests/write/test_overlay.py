"""Overlay images."""

from dataclasses import replace

import fakes
import numpy as np

from inkmol import Status, Structure
from inkmol.core.drawing import Bond, BondKind, Drawing, Point
from inkmol.load import load_pages
from inkmol.write import draw_overlay

(PAGE,) = load_pages(fakes.make_image(100))


def test_overlay_draws_confident_bond_blue_and_uncertain_bond_orange():
    bond_midpoint = 7 * 40, 7 * 35  # the image is upscaled from 100 to 700 pixels
    red, _, blue = draw_overlay(PAGE, [fakes.make_structure("CC", 0.99)]).getpixel(bond_midpoint)
    assert blue > red + 100
    red, _, blue = draw_overlay(PAGE, [fakes.make_structure("CC", 0.5)]).getpixel(bond_midpoint)
    assert red > blue + 100


def test_overlay_draws_each_bond_kind_differently():
    points = Point(20, 20), Point(60, 50, "N")
    drawings = [Drawing(points, (Bond(0, 1, kind),), ((1,),)) for kind in BondKind]
    overlays = [draw_overlay(PAGE, [Structure(Status.OK, drawing=drawing)]) for drawing in drawings]
    assert len({np.asarray(overlay).tobytes() for overlay in overlays}) == len(BondKind)


def test_enumerated_compounds_are_only_counted():
    scaffold = fakes.make_structure("*C")
    compounds = [replace(fakes.make_structure("CC"), parent="1.1")] * 50
    with_compounds, alone = draw_overlay(PAGE, [scaffold, *compounds]), draw_overlay(PAGE, [scaffold])
    assert with_compounds.size == alone.size and with_compounds != alone
