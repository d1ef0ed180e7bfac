"""Composes test pages from clean renderings, text and lines."""

from random import Random

from pictures import render_smiles
from PIL import Image, ImageDraw

from inkmol.render.pages.text import sample_words
from inkmol.render.typeset import load_font

BOND_LENGTH_PX = 40


class PageCanvas:
    def __init__(self, width=1800, height=2300):
        self.image = Image.new("L", (width, height), 255)
        self.draw = ImageDraw.Draw(self.image)

    def draw_molecule(self, smiles, x, y, caption=""):
        """Draw `smiles` centred on (`x`, `y`), and return its left, top, right and bottom."""
        ink = Image.fromarray(render_smiles(smiles).rescale_sample(BOND_LENGTH_PX).ink)
        ink = ink.crop(ink.getbbox())
        left, top = x - ink.width // 2, y - ink.height // 2
        self.image.paste(0, (left, top), ink)
        self.draw_text(caption, x, top + ink.height + 35)
        return left, top, left + ink.width, top + ink.height

    def draw_text(self, text, x, y, anchor="mm"):
        self.draw.text((x, y), text, 0, load_font("grotesque_1.ttf", 17), anchor=anchor)

    def draw_prose(self, top, line_count):
        rng = Random(top)
        for row in range(line_count):
            self.draw_text(" ".join(sample_words(rng, 3) for _ in range(16))[:125], 120, top + 34 * row, "lm")

    def draw_arrow(self, left, right, y):
        self.draw.line((left, y, right, y), 0, 2)
        self.draw.polygon([(right + 6, y), (right - 12, y - 6), (right - 12, y + 6)], 0)
