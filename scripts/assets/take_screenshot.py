#!/usr/bin/env python3
"""Regenerate the README's docs/web.png from a rendered scheme. `inkmol serve` must be running."""

import argparse
import io
import shutil

from make_examples import ROOT, render_scan
from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import sync_playwright

from inkmol.render.typeset import load_font

ACID = "OC(=O)c1cc(C)n(-c2ccc(Cl)cc2)n1"
AMIDE = "*NC(=O)c1cc(C)n(-c2ccc(Cl)cc2)n1 |atomProp:0.atomLabel.R|"
LEGEND = ("3a, R = Me, 85%", "3b, R = Bn, 72%", "3c, R = Ph, 64%")


def render_scheme() -> bytes:
    """Return a PNG of one generic reaction, whose product has a legend."""
    image = Image.new("L", (1300, 560), 255)
    draw, font = ImageDraw.Draw(image), load_font("grotesque_1.ttf", 17)
    for smiles, x, lines in ((ACID, 250, ("1",)), (AMIDE, 1020, LEGEND)):
        molecule = ImageOps.contain(render_scan(smiles, seed=4).convert("L"), (420, 340))
        image.paste(molecule, (x - molecule.width // 2, 190 - molecule.height // 2))
        for row, text in enumerate(lines):
            draw.text((x, 215 + molecule.height // 2 + 34 * row), text, 0, font, anchor="mm")
    draw.line((510, 190, 750, 190), 0, 2)
    draw.polygon([(756, 190), (738, 184), (738, 196)], 0)
    draw.text((630, 166), "HATU, DMF", 0, font, anchor="mm")
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the server (default: %(default)s)")
    url = parser.parse_args().url
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.goto(url)
        upload = {"name": "scheme.png", "mimeType": "image/png", "buffer": render_scheme()}
        page.set_input_files("#file-input", upload)
        page.locator("#list .compound a").first.click()
        page.click("#show-scaffold")
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(3000)  # until the alternatives have loaded
        Image.open(io.BytesIO(page.screenshot())).save(ROOT / "docs/web.png", optimize=True)


if __name__ == "__main__":
    main()
