"""SVG files are rendered from their own content alone."""

import base64

import pytest
from office_files import encode_png
from PIL import Image
from rdkit import Chem

import inkmol
from inkmol.chem.export import to_svg
from inkmol.load import LoadError, load_pages


def make_svg(content, prolog="", size='width="100" height="50"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"{prolog}<svg {namespaces} {size}>{content}</svg>".encode()


def make_embedded_image(data, media_type="image/png"):
    url = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    return f'<image width="50" height="50" xlink:href="{url}"/>'


def test_molecule_is_read():
    smiles = "CC(=O)Nc1ccc(O)cc1"
    assert [s.smiles for s in inkmol.read(to_svg(Chem.MolFromSmiles(smiles)).encode())] == [smiles]


@pytest.mark.parametrize(
    "size", ['width="100" height="50"', 'viewBox="0 0 100 50" width="100%"', 'width="75pt" height="37.5pt"']
)
def test_units_are_css_pixels(size):
    (page,) = load_pages(make_svg('<path d="M40.5 9v30l20-9" fill="none" stroke="black"/>', size=size))
    assert page.ink.shape == (500, 1000) and page.image_scale == pytest.approx((10, 10))
    assert page.ink[:, 405].any()


@pytest.mark.parametrize("family", ["", "Absent", "sans-serif", "Arial, monospace"])
def test_text_needs_no_installed_font(family):
    attribute = family and f'font-family="{family}" font-weight="bold"'
    assert next(load_pages(make_svg(f'<text x="9" y="30" {attribute}>OH</text>'))).ink.any()


def test_embedded_image_and_plain_entity_are_accepted():
    prolog = '<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY name "text">]>'
    image = make_embedded_image(encode_png(Image.new("RGB", (9, 9), "red")))
    (page,) = load_pages(make_svg(f"<title>&name;</title>{image}", prolog))
    assert page.image[250, 250].tolist() == [255, 0, 0]


def test_local_files_are_not_loaded(tmp_path):
    Image.new("RGB", (9, 9)).save(path := tmp_path / "outside.png")
    link = f'<image width="50" height="50" href="{path}"/>'
    for content in (
        link,
        link.replace("href", "xlink:href"),
        make_embedded_image(make_svg(link), "image/svg+xml"),
    ):
        with pytest.raises(LoadError, match="not an embedded"):
            next(load_pages(make_svg(content)))
    (other := tmp_path / "outside.svg").write_bytes(make_svg('<rect id="a" width="9" height="9"/>'))
    content = f'<use href="{other}#a"/>' + make_embedded_image(make_svg(link))
    assert not next(load_pages(make_svg(content))).ink.any()
    with pytest.raises(LoadError, match="is external"):
        next(load_pages(make_svg("&a;", f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{other}">]>')))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (make_svg("&b;", '<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), "contains markup"),
        (make_svg("&a;" * 20_000, f'<!DOCTYPE svg [<!ENTITY a "{"x" * 20_000}">]>'), "too large"),
        (make_svg("<g>"), "broken or truncated"),
        (make_svg("", size='width="0" height="0"'), "cannot be rendered"),
        (b'<?xml version="1.0"?><html/>', "not SVG"),
    ],
    ids=["nested entity", "repeated entity", "malformed", "empty", "other XML"],
)
def test_bad_file_is_refused(data, expected):
    with pytest.raises(LoadError, match=expected):
        next(load_pages(data))
