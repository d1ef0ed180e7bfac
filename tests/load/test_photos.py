from pathlib import Path

import cv2
import fakes
import numpy as np
import photos
import pytest
import variants
from PIL import Image

from inkmol import Reader
from inkmol.load import load_pages

SIZE = 1200, 1500


@pytest.mark.parametrize(
    "options",
    [
        {"table_colour": (30, 30, 32), "skew": -5, "scale": 0.75, "shadow_softness": 0.002},
        {"table_colour": (215, 205, 190), "shadow_softness": 0.005},
        {"scale": 1.15, "skew": 2, "shadow_gain": 0.4, "shadow_softness": 0.1},
    ],
    ids=["dark table and hard shadow", "pale textured table", "close up"],
)
def test_photo_matches_page_ink(options):
    page = np.pad(
        np.tile(np.asarray(variants.draw_molecule().convert("L")), (3, 1)), 130, constant_values=255
    )
    expected = 255 - photos.transform_page(
        page, SIZE, options.get("skew", 3), options.get("scale", 0.85), 255
    )
    (loaded_page,) = load_pages(
        variants.encode_image(
            Image.fromarray(photos.simulate_photo(page, SIZE, **options)), "JPEG", quality=85
        )
    )
    background = cv2.dilate(expected, np.ones((5, 5), np.uint8)) == 0
    assert (loaded_page.ink[expected > 200] > 128).mean() > 0.98
    assert (loaded_page.ink[background] > 96).sum() < 0.02 * (expected > 128).sum()


def test_heic_is_read_upright():
    """The file comes from the renderer, and is stored rotated, as phones store it."""
    (structure,) = Reader(single=True).read(Path(__file__).with_name("acetic-acid.heic"))
    assert structure.smiles == "CC(=O)O"


def test_truncated_heic_gives_error():
    data = Path(__file__).with_name("acetic-acid.heic").read_bytes()
    assert "broken" in Reader(fakes.MethaneRecogniser(), single=True).read(data[:-200])[0].message
