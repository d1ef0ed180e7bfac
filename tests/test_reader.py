import ast
import subprocess
import sys

import fakes
import numpy as np
import pytest
import variants
from pictures import render_smiles, to_pil_image

import inkmol

READER = inkmol.Reader(fakes.FakeRecogniser())


def test_structure_has_file_page_index_and_model(tmp_path):
    path = tmp_path / "ethanol.png"
    fakes.make_image(fakes.ETHANOL).save(path)
    (structure,) = READER.read(path)
    assert (structure.smiles, structure.status) == ("CCO", inkmol.Status.OK)
    assert (structure.file, structure.page, structure.index, structure.model) == (str(path), 1, 1, "fake")


def test_array_source_has_empty_file():
    (structure,) = READER.read(np.asarray(fakes.make_image(fakes.ETHANOL)))
    assert (structure.smiles, structure.file) == ("CCO", "")


def test_tiff_returns_structure_for_each_page():
    first, *rest = (fakes.make_image(width) for width in (fakes.ETHANOL, fakes.UNCERTAIN_BENZENE))
    tiff = variants.encode_image(first, "TIFF", save_all=True, append_images=rest)
    structures = READER.read(tiff)
    assert [(structure.page, structure.smiles) for structure in structures] == [(1, "CCO"), (2, "c1ccccc1")]
    assert [structure.page for structure in READER.read(tiff, pages=np.int64(2))] == [2]


def test_fax_box_is_in_file_pixels():
    image = fakes.make_image(fakes.ETHANOL)
    (square,), (fax,) = (
        READER.read(image),
        READER.read(variants.encode_image(image, "TIFF", dpi=(204, 98))),
    )
    assert fax.box == pytest.approx(square.box, abs=2)


def test_unreadable_source_returns_error_and_wrong_type_raises():
    (structure,) = READER.read("missing.png")
    assert (structure.status, structure.smiles, structure.file) == (inkmol.Status.ERROR, "", "missing.png")
    assert "No such file" in structure.message
    with pytest.raises(TypeError):
        READER.read(None)


def test_cli_import_loads_no_numerical_library():
    code = "import sys, inkmol.core.drawing, inkmol.cli; "
    code += "print({'numpy', 'onnxruntime', 'rdkit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_unavailable_gpu_raises_without_cpu_fallback(monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ValueError, match="onnxruntime-gpu"):
        inkmol.Reader(gpu=True)


@pytest.mark.parametrize("model", [fakes.FakeRecogniser(), [fakes.FakeRecogniser()]])
def test_loaded_model_rejects_gpu_option(model):
    with pytest.raises(ValueError, match="already loaded"):
        inkmol.Reader(model, gpu=True)


# It has no `__main__` guard. The caller blocks on its first page until a worker has read one.
SHARING_SCRIPT = """
import os, sys, threading
from pathlib import Path
import inkmol.parallel.process

print("started")
os.process_cpu_count = lambda: 2
threading.Thread(target=threading.Event().wait, daemon=True).start()  # prevents forking
has_result, run_task = threading.Event(), inkmol.parallel.process.WorkerProcess.run
inkmol.parallel.process.WorkerProcess.run = lambda *arguments: (run_task(*arguments), has_result.set())[0]
read_content = inkmol.Reader.read_content
inkmol.Reader.read_content = lambda *arguments: has_result.wait(120) and read_content(*arguments)
shared = inkmol.read(Path(sys.argv[1]).read_bytes(), jobs=2)
for structures in shared, inkmol.read(sys.argv[1], jobs=1):
    print([(structure.page, structure.smiles, structure.crop.size) for structure in structures])
"""


def test_unguarded_script_reads_document_in_worker_with_the_same_result(tmp_path):
    molecules = ["Oc1ccccc1", "Clc1ccccc1", "Nc1ccccc1", "Cc1ccccc1"]
    first, *rest = (to_pil_image(render_smiles(smiles).rescale_sample(45)) for smiles in molecules)
    first.save(path := tmp_path / "pages.tif", save_all=True, append_images=rest)
    (script := tmp_path / "script.py").write_text(SHARING_SCRIPT)
    start, shared, serial = subprocess.check_output([sys.executable, script, path], text=True).splitlines()
    assert (start, shared) == ("started", serial)
    assert [page for page, *_ in ast.literal_eval(shared)] == [1, 2, 3, 4]
