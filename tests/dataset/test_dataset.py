import csv
import gzip
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from inkmol.chem import Abbreviations, assemble
from inkmol.chem.export import to_cxsmiles
from inkmol.cli import app
from inkmol.core.drawing import Drawing
from inkmol.dataset.build import build_dataset
from inkmol.dataset.config import DatasetConfig
from inkmol.dataset.examples import compute_molecule_key
from inkmol.dataset.labels import canonicalise_cxsmiles, label_layout
from inkmol.dataset.reader import read_labelled_directory
from inkmol.dataset.split import assign_splits, compute_fingerprint
from inkmol.render.layout_generation import generate_layout

pytestmark = pytest.mark.usefixtures("scratch")

CORES = "c1ccncc1 c1cc[nH]c1 C=CC [C@H](C)O c1ccc2occc2c1 C(=O)[O-] [C@@H]1CCCO1 C#N".split()
MOLECULES = [prefix + core for prefix in "Cl FCC NC(=O)C CSC BrC=C".split() for core in CORES]


def write_source(lines=MOLECULES, name="molecules.smi"):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def run_dataset_command(*arguments):
    return CliRunner().invoke(app, ("dataset", "-j", "1", *arguments), catch_exceptions=False)


def read_rows(directory):
    with Path(directory, "labels.csv").open() as file:
        return list(csv.DictReader(file))


def read_files(directory):
    return {
        path.relative_to(directory): path.read_bytes()
        for path in Path(directory).rglob("*")
        if path.is_file()
    }


def test_splits_are_stratified_and_disjoint(monkeypatch):
    monkeypatch.setattr("inkmol.dataset.build.CHUNK_SIZE", 20)
    monkeypatch.setattr("inkmol.dataset.writer.SHARD_SIZE", 10)
    result = run_dataset_command(write_source([*MOLECULES, "Cl[C@@H](C)O", "OC(C)Cl"]), "-o", "out")
    assert result.exit_code == 0
    assert "2 skipped, repeated" in result.stderr
    molecules = []
    for split, count in (("train", 16), ("validation", 2), ("test", 2)):
        rows = read_rows(f"out/{split}")
        assert sorted(bool(row["inchi"]) for row in rows) == [False] * count + [True] * count
        assert all(bool(row["parent"]) == ("|$" in row["smiles"]) != bool(row["inchi"]) for row in rows)
        assert len(read_labelled_directory(f"out/{split}")) == 2 * count
        molecules += [compute_molecule_key(row["parent"] or row["smiles"]) for row in rows]
    assert sorted(molecules) == sorted(map(compute_molecule_key, MOLECULES))
    assert len(list(Path("out/train/images").iterdir())) == 4
    assert sorted(path.name for path in Path().iterdir()) == ["molecules.smi", "out"]


def test_maxmin_assigns_outliers_to_test_split():
    similar = [f"{'C' * length}O" for length in range(8, 35)]
    splits = assign_splits([*map(compute_fingerprint, [*similar, "c1ccncc1", "FS(F)(F)(F)(F)F"])], Random(0))
    assert splits[-2:] == ["test", "test"]


@pytest.mark.parametrize("style", ["toolkit", "degraded", "all"])
def test_labels_match_drawings(style):
    run_dataset_command(
        write_source(), "-o", "out", "--no-split", "--drawings", "--style", style, "--count", "16"
    )
    abbreviations = Abbreviations.load()
    for example in read_labelled_directory("out"):
        mol = assemble(Drawing.from_json(example.drawing.read_text()), abbreviations).mol
        assert to_cxsmiles(mol) == example.smiles == canonicalise_cxsmiles(example.smiles)
        assert example.get_label_keys()


def test_label_has_only_drawn_stereo():
    def get_label_smiles(smiles):
        return label_layout(generate_layout(smiles, Random(0))).smiles

    assert get_label_smiles("CC=CC(N)O") in ("C/C=C/C(N)O", "C/C=C\\C(N)O")
    assert get_label_smiles("C/C=C\\[C@H](N)O") == "C/C=C\\[C@H](N)O"


def test_output_depends_only_on_seed():
    sources = [Path(write_source())]
    for name, seed, processes in (("one", 0, 1), ("two", 0, 2), ("other", 1, 1)):
        build_dataset(sources, Path(name), DatasetConfig(count=36, seed=seed), processes=processes)
    assert read_files("one") == read_files("two") != read_files("other")


def test_pubchem_file_is_read_up_to_max_cid():
    Path("CID-SMILES.gz").write_bytes(gzip.compress(b"1\tCCO\n4\tCCN\n9\tCCS\n"))
    result = run_dataset_command("CID-SMILES.gz", "-o", "out", "--no-split", "--markush=0", "--max-cid=8")
    assert [row["smiles"] for row in read_rows("out")] == ["CCO", "CCN"]
    assert "--max-cid" not in result.stderr


def test_max_cid_warns_once_for_source_without_cids():
    source = write_source(["CCO", "CCN"])
    result = run_dataset_command(source, "-o", "out", "--no-split", "--markush=0", "--max-cid=1")
    assert result.stderr.count(f"--max-cid does not apply to {source}") == 1
    assert len(read_rows("out")) == 2


def test_exclude_covers_files_labels_and_parents():
    run_dataset_command(write_source(MOLECULES[:10], "first.smi"), "-o", "first")
    excluded_file = write_source(["FCC[C@@H](C)O"], "excluded.smi")
    result = run_dataset_command(
        write_source(MOLECULES[:13]),
        "-o",
        "out",
        "--no-split",
        "--exclude",
        "first",
        "--exclude",
        excluded_file,
    )
    assert "11 skipped, excluded" in result.stderr
    assert len(read_rows("out")) == 2


def test_skipped_records_are_counted_and_first_is_named():
    Path("in.smi").write_bytes(b"CCO ethanol\n\nC1CC\nCC\xff\n[Na+]\nC[CH]C\nCCCCCCCCC\n")
    result = run_dataset_command("in.smi", "-o", "out", "--no-split", "--max-atoms", "8", "--count", "5")
    assert result.stderr.splitlines() == [
        "out: 1 plain, 0 Markush",
        "2 skipped, not a valid SMILES (first: in.smi, line 3: 'C1CC')",
        "2 skipped, no faithful drawing (first: in.smi, line 5: '[Na+]')",
        "1 skipped, too many atoms (first: in.smi, line 7: 'CCCCCCCCC')",
        "the sources gave only 1 of the 5 images",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("molecules.smi -o existing", "existing exists"),
        ("missing.smi -o out", "missing.smi does not exist"),
        ("existing -o out", "is a directory"),
        ("bad.smi -o out", "no molecule to draw in bad.smi; 1 skipped, not a valid SMILES"),
        ("cut.gz -o out", "cut.gz is damaged"),
        ("molecules.smi -o out --style comic", "no style 'comic'"),
        ("molecules.smi -o out --exclude existing", "existing has no labels.csv"),
        ("molecules.smi -o out --exclude bad.smi", "bad.smi, line 1"),
    ],
)
def test_invalid_input_is_rejected_without_output(arguments, cause):
    write_source(), write_source(["nonsense"], "bad.smi"), Path("existing").mkdir()
    Path("cut.gz").write_bytes(gzip.compress(b"CCO\nCCN\n")[:-9])
    initial_paths = set(Path().iterdir())
    result = run_dataset_command(*arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr
    assert set(Path().iterdir()) == initial_paths
