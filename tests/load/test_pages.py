import io
import struct
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import variants
from PIL import Image, PngImagePlugin, TiffImagePlugin

from inkmol.load import MAX_BYTES, LoadError, Page, TooLargeError, load_pages, try_load_pages

IMAGE = variants.draw_molecule("CCO", (200, 120))
GREY = np.asarray(IMAGE.convert("L"))
PNG = variants.encode_image(IMAGE)
(REFERENCE,) = load_pages(PNG)


def make_png_with_declared_size(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


def make_three_page_tiff():
    pages = [IMAGE.resize((width, 100)) for width in (100, 110, 120)]
    return variants.encode_image(pages[0], "TIFF", save_all=True, append_images=pages[1:])


SOURCES = {
    "bytearray": bytearray(PNG),
    "file": io.BytesIO(PNG),
    "image": IMAGE,
    "grey": GREY,
    "one channel": GREY[..., None],
    "rgb": np.asarray(IMAGE),
    "reversed view": np.asarray(IMAGE)[..., ::-1],
    "rgba": np.asarray(variants.make_transparent(IMAGE, "black")),
    "float rgba": np.asarray(variants.make_transparent(IMAGE, "black")) / 255,
    "uint16": GREY.astype(np.uint16) * 257,
    "int64": GREY.astype(np.int64),
    "float to 1": GREY / 255,
    "float to 255": GREY.astype(np.float32),
}


@pytest.mark.parametrize("source_type", SOURCES)
def test_every_source_type_gives_same_ink(source_type):
    (page,) = load_pages(SOURCES[source_type])
    assert np.abs(page.ink.astype(int) - REFERENCE.ink).max() <= 2


@pytest.mark.parametrize("array", [GREY > 127, GREY <= 127, (GREY > 127).astype(np.uint8)])
def test_mask_polarity_is_detected(array):
    (page,) = load_pages(array)
    assert np.array_equal(page.ink, (GREY <= 127) * 255)


def test_file_type_ignores_extension(tmp_path):
    path = tmp_path / "image.jpg"
    path.write_bytes(PNG)
    assert np.array_equal(next(load_pages(str(path))).ink, REFERENCE.ink)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"CCO ethanol", "not a PNG"),
        (variants.encode_image(IMAGE, "PPM"), "not a PNG"),
        (PNG[: len(PNG) // 2], "truncated"),
        (variants.encode_image(IMAGE, "JPEG")[:900], "truncated"),
        (b"%PDF-1.7\n", "PDF is broken"),
        (make_png_with_declared_size(10_000, 10_000), "too large"),
        (make_png_with_declared_size(50_000, 50_000), "too large"),
        ("no/such/file.png", "No such file"),
        (np.zeros((0, 5)), "empty"),
        (np.zeros((3, 50, 50)), "shape"),
        (np.full((5, 5), np.nan), "finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("error")
def test_invalid_input_error_names_cause(source, cause):
    with pytest.raises(LoadError, match=cause):
        list(load_pages(source))


@pytest.mark.parametrize("source", [None, 5, [PNG], io.StringIO("text")])
def test_unsupported_source_raises_type_error(source):
    with pytest.raises(TypeError):
        list(load_pages(source))


def test_tiff_loads_every_page():
    pages = list(load_pages(make_three_page_tiff()))
    assert [(page.number, page.ink.shape[1]) for page in pages] == [(1, 100), (2, 110), (3, 120)]


@pytest.mark.parametrize("kept_fraction", [0.32, 0.5, 0.9])
def test_truncated_tiff_ends_with_error(kept_fraction):
    data = make_three_page_tiff()
    pages = list(try_load_pages(data[: int(kept_fraction * len(data))]))
    assert isinstance(pages[0], Page)
    assert isinstance(pages[-1], LoadError)
    assert pages[-1].page == len(pages)


@pytest.mark.skipif(sys.platform == "win32", reason="libtiff cannot be silenced there")
def test_corrupt_tiff_prints_nothing(capfd):
    data = variants.encode_image(IMAGE, "TIFF", compression="tiff_lzw")
    with pytest.raises(LoadError, match="broken"):
        list(load_pages(data[:100] + b"\xff" * 50 + data[150:]))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("file_format", ["GIF", "PNG", "WEBP"])
def test_animation_loads_each_distinct_frame(file_format):
    first = IMAGE.convert("L").convert("RGB")
    frames = [Image.new("RGB", IMAGE.size, "white"), first]
    data = variants.encode_image(first, file_format, save_all=True, append_images=frames, lossless=True)
    assert [(page.number, page.ink.any()) for page in load_pages(data)] == [(1, True), (2, False)]


@pytest.mark.parametrize("file_format", ["AVIF", "JPEG2000"])
def test_avif_and_jpeg_2000_are_loaded(file_format):
    (page,) = load_pages(variants.encode_image(IMAGE, file_format))
    assert (page.ink[REFERENCE.ink > 200] > 128).mean() > 0.95


@pytest.mark.parametrize("is_big_tiff", [False, True])
def test_tiff_thumbnail_is_not_a_page(is_big_tiff):
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as writer:
        for image, subfile_type in (IMAGE.reduce(4), 1), (IMAGE, 0), (IMAGE.reduce(2), 2):
            image.save(writer, "TIFF", tiffinfo={254: subfile_type}, big_tiff=is_big_tiff)
            writer.newFrame()
    assert [page.ink.shape for page in load_pages(file.getvalue())] == [(120, 200), (60, 100)]


def test_bilevel_image_has_higher_pixel_limit(monkeypatch):
    monkeypatch.setattr("inkmol.load.limits.MAX_PIXELS", 1000)
    assert next(load_pages(variants.encode_image(IMAGE.convert("1"), "TIFF"))).ink.any()
    with pytest.raises(TooLargeError):
        next(load_pages(variants.encode_image(IMAGE.convert("RGB"), "TIFF")))


def test_fax_is_stretched_to_square_pixels():
    (page,) = load_pages(variants.encode_image(IMAGE, "TIFF", dpi=(200, 100)))
    assert (page.image.shape[:2], page.ink.shape, page.stretch) == ((120, 200), (240, 200), 2)


def test_file_over_byte_limit_is_rejected(tmp_path):
    with (tmp_path / "large.png").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TooLargeError, match="500 MB"):
        next(load_pages(tmp_path / "large.png"))


def test_tiff_over_page_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("inkmol.load.limits.MAX_TIFF_PAGES", 2)
    with pytest.raises(TooLargeError, match="too many pages: the limit is 2"):
        next(load_pages(make_three_page_tiff()))


def test_png_over_metadata_limit_is_rejected():
    info = PngImagePlugin.PngInfo()
    info.add_text("note", "x" * 2_000_000, zip=True)
    with pytest.raises(TooLargeError, match="metadata"):
        next(load_pages(variants.encode_image(IMAGE, pnginfo=info)))


def test_concurrent_loading_preserves_warning_filters():
    original_filters = list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda data: next(load_pages(data)), [PNG] * 200))
    assert warnings.filters == original_filters
