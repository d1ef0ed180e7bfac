import io

import fakes
import numpy as np
import pytest
import variants
from PIL import ExifTags, Image

from inkmol import Reader
from inkmol.load.downscaling import downscale_image

READER = Reader(fakes.MethaneRecogniser(), single=True)


@pytest.mark.parametrize("is_rotated", [False, True])
@pytest.mark.parametrize(
    "mode_and_format", ["1 TIFF", "P PNG", "RGB PNG", "RGBA PNG", "I;16 PNG", "RGB JPEG"]
)
def test_downscaled_scan_keeps_its_box(mode_and_format, is_rotated, monkeypatch):
    mode, file_format = mode_and_format.split()
    image, exif = fakes.make_image(100).resize((1000, 800), Image.Resampling.NEAREST), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6 if is_rotated else 1
    data = variants.encode_image(image.convert(mode), file_format, exif=exif)
    (original,) = READER.read(data)
    monkeypatch.setattr("inkmol.load.limits.MAX_UNSCALED_PIXELS", 100_000)
    monkeypatch.setattr("inkmol.load.limits.MAX_WORKING_PIXELS", 100_000)
    ((page, (downscaled,)),) = READER.read_pages(data)
    assert page.ink.size < 100_000
    assert downscaled.box == pytest.approx(original.box, abs=6)
    assert all(isinstance(value, int) for value in downscaled.box)


@pytest.mark.parametrize("channels", [3, 4])
def test_png_decoded_in_strips_matches_whole_png(channels):
    pixels = np.random.default_rng(0).integers(0, 9, (701, 203, channels)).cumsum(0).astype(np.uint8)
    data = variants.encode_image(Image.fromarray(pixels))
    image = Image.open(file := io.BytesIO(data))
    assert downscale_image(image, 2, file) == downscale_image(Image.fromarray(pixels), 2, None)
    assert image.tile  # Pillow clears `tile` when it loads the pixels
    with pytest.raises(OSError, match="ends before row"):
        downscale_image(Image.open(file := io.BytesIO(data[: len(data) // 2])), 2, file)
