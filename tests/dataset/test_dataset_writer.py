from contextlib import closing
from zipfile import ZipFile

from inkmol.dataset.reader import Example, read_labelled_directory
from inkmol.dataset.writer import DatasetWriter


def test_archive_unpacks_to_labelled_directory(tmp_path):
    smiles = "FCCC* |$;;;;R1$,Sg:n:2:n:ht|"  # its comma must be quoted
    with ZipFile(tmp_path / "a.zip", "w") as archive, closing(DatasetWriter(archive)) as writer:
        writer.add_example("a", b"png", (smiles, ""), drawing="{}")
    with ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path)
    expected = Example(tmp_path / "images/a.png", smiles, drawing=tmp_path / "drawings/a.json")
    assert read_labelled_directory(tmp_path) == [expected]
