#!/usr/bin/env python3
"""Regenerate examples/patent-scan.png, the web page's copy of it, and the README's docs/reading.png."""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random

from PIL import Image, ImageOps
from rdkit.Chem import Draw

import inkmol
from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import render_molecule
from inkmol.render.style import DegradationType, sample_style
from inkmol.render.typeset import FontStyle
from inkmol.write import draw_overlay

ROOT = Path(__file__).parents[2]
LINEZOLID = "CC(=O)NC[C@H]1CN(c2ccc(N3CCOCC3)c(F)c2)C(=O)O1"
PANEL_SIZE_PX = (480, 300)


def render_scan(smiles: str, seed: int) -> Image.Image:
    """Return a black-and-white image of `smiles` in the style of a render_scan patent."""
    rng = Random(seed)
    font = FontStyle("roman_1.ttf", 0.42, 0.72, 0.3, 0.55, 0.02)
    style = replace(
        sample_style(rng), degradation=DegradationType.SCAN, font_style=font, line_width=0.05, double_gap=0.18
    )
    layout = generate_layout(smiles, rng)
    assert layout is not None
    ink = render_molecule(layout, rng, replace(style, show_methyls=1.0, show_carbons=0.0, circles=False)).ink
    return Image.fromarray(ink < 128)


def draw_prediction_figure(scan_path: Path, output_path: Path) -> None:
    """Save three panels to `output_path`: the image `scan_path`, its overlay, and the predicted molecule."""
    page, structures = next(inkmol.Reader().read_pages(scan_path))
    assert page is not None
    molecule_image = Draw.MolToImage(structures[0].mol, PANEL_SIZE_PX)
    panels = [Image.open(scan_path), draw_overlay(page, structures), molecule_image]
    width, height = PANEL_SIZE_PX
    figure = Image.new("RGB", (width * len(panels), height))
    for index, panel in enumerate(panels):
        figure.paste(ImageOps.pad(panel.convert("RGB"), PANEL_SIZE_PX, color="white"), (index * width, 0))
    figure.save(output_path, optimize=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    scan = render_scan(LINEZOLID, seed=4)
    scan.save(ROOT / "examples/patent-scan.png")
    scan.save(ROOT / "src/inkmol/web/page/example.png")
    draw_prediction_figure(ROOT / "examples/patent-scan.png", ROOT / "docs/reading.png")


if __name__ == "__main__":
    main()
