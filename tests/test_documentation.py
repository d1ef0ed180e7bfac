"""Runs the Python examples of the current docs and of the released ones."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from documents import make_archive, make_pdf
from PIL import Image

import inkmol
from inkmol.models.manifest import find_model

ROOT = Path(__file__).parents[1]
EXAMPLE_IMAGE = ROOT / "examples" / "patent-scan.png"
RELEASE_COMMIT = "097ddbf"

pytestmark = pytest.mark.parametrize("commit", [None, RELEASE_COMMIT], ids=["current", "released"])


def read_document(path, commit):
    if commit is None:
        return (ROOT / path).read_text("utf-8")
    result = subprocess.run(
        ["git", "show", f"{commit}:{path}"], cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    if result.returncode:
        pytest.skip(f"git history lacks commit {commit}")
    return result.stdout


def run_examples(path, commit):
    """Run the Python blocks of the Markdown file `path` as one script, and return its global variables."""
    blocks = re.findall(r"```python\n(.*?)```", read_document(path, commit), re.DOTALL)
    namespace = {"__name__": "__main__", "inkmol": inkmol}
    exec("\n".join(blocks), namespace)
    return namespace


@pytest.fixture
def example_smiles(scratch):
    """Create the files that the examples name, and return the SMILES that their images show."""
    for name in (
        "drawing.png",
        "crop.png",
        "patents/a.png",
        "labelled/images/a.png",
        "examples/patent-scan.png",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(EXAMPLE_IMAGE, name)
    Image.open(EXAMPLE_IMAGE).save("scan.tif")
    Path("patent.pdf").write_bytes(make_pdf(*[""] * 9, password="secret"))
    Path("scans.zip").write_bytes(make_archive({"b.png": EXAMPLE_IMAGE.read_bytes()}))
    Path("ours.csv").write_text("name,smiles\nCin,*C/C=C/c1ccccc1\n")
    shutil.copytree(find_model("default").path, "my-model")
    smiles = inkmol.read(EXAMPLE_IMAGE)[0].smiles
    Path("labelled/labels.csv").write_text(f"file,smiles\na.png,{smiles}\n")
    return smiles


def test_readme_example_runs(commit, example_smiles):
    assert run_examples("README.md", commit)["structure"].formula == "C16H20FN3O4"


def test_python_page_examples_run(commit, example_smiles):
    namespace = run_examples("docs/python.md", commit)
    assert [record["smiles"] for record in namespace["records"]] == [example_smiles]
    assert example_smiles in Path("found.csv").read_text()
    assert Path("page1.png").exists()


def test_evaluation_page_examples_run(commit, example_smiles):
    namespace = run_examples("docs/evaluation.md", commit)
    assert (namespace["scores"]["exact"], namespace["verdict"].exact) == (100, True)


def test_sequence_model_examples_run(commit, example_smiles, monkeypatch):
    structures, read = [], inkmol.Reader.read
    monkeypatch.setattr(inkmol.Reader, "read", lambda *arguments: structures.extend(read(*arguments)))
    run_examples("docs/papers.md", commit)
    assert [structure.model.count("+") for structure in structures] == [0, 2]
    assert all(structure.status != "error" for structure in structures)


def test_notebook_runs(commit, monkeypatch, tmp_path):
    monkeypatch.chdir(EXAMPLE_IMAGE.parent)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    namespace = {}
    for cell in json.loads(read_document("examples/tour.ipynb", commit))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert [structure.formula for structure in namespace["found"]] == ["C16H20FN3O4"] * 4
    assert namespace["done"].pages == 2
