"""Selecting and loading a model by its family."""

import subprocess
import sys

import pytest

import inkmol
from inkmol.models.manifest import PACKAGED_DIRECTORY, find_model


@pytest.mark.parametrize(
    ("model", "expected"),
    [("default", "graph"), ("icmdt", "sequence"), (PACKAGED_DIRECTORY / "finder", "layout-segmentation")],
)
def test_family_is_inferred_from_directory(model, expected):
    assert find_model(model).family == expected


def test_reader_rejects_layout_segmentation_model():
    with pytest.raises(ValueError, match="finder is a layout-segmentation model"):
        inkmol.Reader(PACKAGED_DIRECTORY / "finder")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is not a model"),
        ({"model.json": '{"format": 99}'}, "format 99"),
        ({"model.json": '{"format": 1, "name": "x"}', "survey.onnx": "not ONNX"}, "damaged"),
    ],
)
def test_reader_rejects_invalid_model(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        inkmol.Reader(tmp_path)


def test_package_imports_without_rdkit():
    program = "import sys; sys.modules['rdkit'] = None; from inkmol.recognise import load_recogniser"
    subprocess.run([sys.executable, "-c", program], check=True)
