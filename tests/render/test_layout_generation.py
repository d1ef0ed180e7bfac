"""Generation of layouts from SMILES files, and layouts files."""

import gzip
import itertools
import subprocess
import sys

from inkmol.render import molecules
from inkmol.render.layout import LayoutFile, save_layouts
from inkmol.render.layout_generation import generate_layouts, iter_layouts

TRAINING_WITHOUT_RDKIT = """
import pathlib, sys
sys.modules["rdkit"] = None
from inkmol.render.layout import LayoutFile
from inkmol.train.graph.batches import GraphBatches
from inkmol.train.run import SequenceTask, parse_config
from inkmol.train.task import BatchKey
key, data = BatchKey("seed", 0, 2), {"molecules": ["a.layouts"]}
model = {"preset": "mpocsr-compact", "framing": {"size": 64}, "max_tokens": 999}
SequenceTask(parse_config({"output": ".", "model": model, "data": data}, pathlib.Path()), "cpu").batches[key]
print(tuple(GraphBatches(LayoutFile(pathlib.Path("a.layouts")), [], 0)[key]["ink"].shape))
"""


def test_generate_layouts_accepts_header_names_and_invalid_lines(tmp_path):
    content = b"smiles name\r\nCCS thiol\r\n\r\nC(( broken\r\n"
    (tmp_path / "input.smi.gz").write_bytes(gzip.compress(content))
    layouts = itertools.islice(generate_layouts([tmp_path], seed=0), 5)
    assert ["C", "C", "S"] in [[atom.element for atom in layout.atoms] for layout in layouts]


def test_iter_layouts_yields_each_molecule_once(tmp_path):
    (tmp_path / "input.smi").write_text("CCO\nOCC\nC[C@H](N)O\nC[C@@H](N)O\nCCCCCC\nC((\n")
    layouts = iter_layouts([tmp_path], max_atoms=5, markush_share=0)
    assert sorted(len(layout.atoms) for layout in layouts) == [3, 4]


def test_iter_layouts_samples_whole_of_long_pubchem_file(tmp_path, monkeypatch):
    monkeypatch.setattr(molecules, "MAX_SMILES_PER_FILE", 5)
    (tmp_path / "CID-SMILES").write_text("".join(f"{cid}\t{'C' * cid}O\n" for cid in range(1, 41)))
    layouts = iter_layouts([tmp_path / "CID-SMILES"], max_atoms=50, markush_share=0)
    atom_counts = [len(layout.atoms) for layout in layouts]
    assert len(atom_counts) == 5 and max(atom_counts) > 20


def test_layouts_file_renders_without_rdkit(tmp_path):
    layouts = list(itertools.islice(generate_layouts([], seed=0), 60))
    save_layouts(layouts, tmp_path / "a.layouts")
    assert LayoutFile(tmp_path / "a.layouts")[7] == layouts[7]
    command = [sys.executable, "-c", TRAINING_WITHOUT_RDKIT]
    process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert process.stdout.strip() == "(2, 160, 160)", process.stderr
