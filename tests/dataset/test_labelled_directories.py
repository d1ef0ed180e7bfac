import pytest

from inkmol.chem.comparison import comparison_keys
from inkmol.dataset.reader import Example, read_labelled_directory, stream_examples

ETHANOL_INCHI = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"


def test_label_inchi_overrides_exact_key(tmp_path):
    assert Example(tmp_path, "CCO", "InChI=1S/CH4/h1H4").get_label_keys().exact == comparison_keys("C").exact


@pytest.fixture
def directory(tmp_path):
    for name in ("images/a.png", "images/b.png", "drawings/b.json", "train/0/1/f/01f9.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize("prefix", ["images/", "images\\", ""])
def test_labelled_directory_resolves_paths(directory, prefix):
    (directory / "labels.csv").write_text(f"file,smiles\n{prefix}a.png,CCO\n{prefix}b.png,CN\n")
    assert read_labelled_directory(directory) == [
        Example(directory / "images/a.png", "CCO"),
        Example(directory / "images/b.png", "CN", drawing=directory / "drawings/b.json"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Set 2, checked; by file\n\nFile\tSMILES\na.png\tCCO\nb.png\tCN\n",
        '\ufeffsep=;\r\n"FILE";"Smiles";\r\n;;\r\na.png;CCO;\r\nb.png;CN\r\n',
        "file|smiles\na.png|CCO\n\ufefffile|smiles\nb.png|CN\n",
    ],
)
def test_labels_accept_common_table_dialects(directory, text):
    (directory / "labels.csv").write_bytes(text.encode())
    assert [example.smiles for example in read_labelled_directory(directory)] == ["CCO", "CN"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\nfile,smile\n", "no column 'smiles'.*line 2 is 'file,smile'"),
        ("Title\n\nfile,smiles\nc.png,C\n", "line 4.*no image"),
    ],
)
def test_error_line_numbers_include_title(directory, text, cause):
    (directory / "labels.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_labelled_directory(directory)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.png,C(", "line 2.*not a valid SMILES"),
        ("a.png,C\nc.png,C", "line 3.*no image"),
        ("a.png,C,N/A", "line 2.*not a valid InChI"),
        ("", "no rows"),
    ],
)
def test_invalid_label_error_names_line(directory, rows, cause):
    (directory / "labels.csv").write_text(f"file,smiles,inchi\n{rows}\n")
    with pytest.raises(ValueError, match=cause):
        read_labelled_directory(directory)


def test_labels_accept_bracketed_variables(directory):
    (directory / "labels.csv").write_text("file,smiles\na.png,CC(=[Y18d])[R]\n")
    assert read_labelled_directory(directory)[0].get_label_keys().names == {"Y18d", "R"}


def test_kaggle_layout_is_read(directory):
    (directory / "train_labels.csv").write_text(f'image_id,InChI\n01f9,"{ETHANOL_INCHI}"\n')
    (example,) = stream_examples(directory)
    assert (example.image, example.smiles, example.inchi) == (
        directory / "train/0/1/f/01f9.png",
        "CCO",
        ETHANOL_INCHI,
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f'1f9,"{ETHANOL_INCHI}"', "no image"),
        ("01f9,CCO", "not a valid InChI"),
        ("01f9,InChI=1S/C2/c1-5", "not a valid InChI"),
        (f"01f9,{ETHANOL_INCHI}", "quotation marks"),
    ],
)
def test_invalid_kaggle_label_error_names_line(directory, row, cause):
    (directory / "train_labels.csv").write_text(f"image_id,InChI\n{row}\n")
    with pytest.raises(ValueError, match=f"line 2.*{cause}"):
        read_labelled_directory(directory)


def test_stream_examples_is_lazy(directory):
    (directory / "labels.csv").write_bytes(b"\r\nfile;smiles\r\na.png;CCO\r\nb\xe9.png;C\r\n")
    examples = stream_examples(directory)
    assert next(examples).smiles == "CCO"
    with pytest.raises(ValueError, match="line 4: not UTF-8"):
        next(examples)
