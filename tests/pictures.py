"""Clean images from the project's own renderer."""

from dataclasses import replace
from random import Random

from PIL import Image

from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import render_molecule
from inkmol.render.style import DegradationType, sample_style
from inkmol.render.typeset import FontStyle


def make_plain_style(**changes):
    style = replace(
        sample_style(Random(0)),
        degradation=DegradationType.CLEAN,
        font_style=FontStyle("grotesque_1.ttf", 0.4, 0.72, 0.3, 0.55, 0.02),
        line_width=0.045,
        double_gap=0.18,
        inner_trim=0.12,
        label_margin=0.08,
        wedge_width=0.22,
        hash_spacing=0.13,
        circles=False,
        show_carbons=0.0,
        show_methyls=0.0,
        loose_charges=0.0,
    )
    return replace(style, **changes)


def render_smiles(smiles, seed=0, **changes):
    rng = Random(seed)
    return render_molecule(generate_layout(smiles, rng), rng, make_plain_style(**changes))


def to_pil_image(sample):
    return Image.fromarray(255 - sample.ink)
